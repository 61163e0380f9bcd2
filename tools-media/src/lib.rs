//! Media Items & Takes.

mod arranging;
mod items;
mod properties;
mod takes;

const CATEGORY: &str = "Media Items & Takes";
