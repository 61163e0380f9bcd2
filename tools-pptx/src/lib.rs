//! PowerPoint: reading, editing, building and drawing decks. A deck is addressed by its path.

mod building;
mod content;
mod editing;
mod gathering;
mod health;
mod notes;
mod offers;
mod reading;
mod replacing;
mod seeing;
mod shapes;
mod slides;
mod store;

const CATEGORY: &str = "PowerPoint";
