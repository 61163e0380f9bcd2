//! Media Items & Takes.

mod arranging;
mod items;
mod listening;
mod properties;
mod takes;

const CATEGORY: &str = "Media Items & Takes";
