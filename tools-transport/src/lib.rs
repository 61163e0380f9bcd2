//! Transport & Playback, Time Selection & Navigation, and Markers & Regions.

mod many;
mod markers;
mod navigation;
mod playback;

const CATEGORY: &str = "Transport & Playback";
const MARKERS: &str = "Markers & Regions";
