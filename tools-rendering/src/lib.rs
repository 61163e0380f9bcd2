//! Rendering & Freezing, and measuring audio files.

mod analysis;
mod jobs;
mod options;
mod render;
mod renderer;
mod stems;

const CATEGORY: &str = "Rendering & Freezing";
