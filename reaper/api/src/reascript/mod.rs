//! The signature table: every ReaScript function that saaga calls, in sections.
//!
//! It is the one source of the typed calls on [`Reaper`](crate::Reaper), the bridge's allow-list and the engine's
//! dispatch. Names are REAPER's own, so that they can be looked up in its documentation.

use crate::Signature;

macro_rules! sections {
    ($($module:ident::$section:ident,)+) => {
        $(pub use $module::$section;)+

        /// Whatever plays REAPER's part for every section.
        pub trait Host: $($section +)+ {}

        impl<T: $($section +)+> Host for T {}

        /// The whole table.
        pub fn functions() -> impl Iterator<Item = &'static Signature> {
            [$($module::FUNCTIONS),+].into_iter().flatten().copied()
        }
    };
}

mod effects;
mod envelopes;
pub(crate) mod items;
mod midi;
pub(crate) mod projects;
mod sends;
pub(crate) mod session;
mod takes;
mod timeline;
pub(crate) mod tracks;

sections! {
    effects::Effects,
    envelopes::Envelopes,
    items::Items,
    midi::Midi,
    projects::Projects,
    sends::Sends,
    session::Session,
    takes::Takes,
    timeline::Timeline,
    tracks::Tracks,
}
