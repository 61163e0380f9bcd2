//! Reads and edits PowerPoint decks in place.
