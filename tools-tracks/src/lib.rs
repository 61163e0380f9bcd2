//! Track Management: the track list, each track's settings, folders and routing.

mod appearance;
mod chunks;
mod folders;
mod lookup;
mod many;
mod meters;
mod mixing;
mod recording;
mod routing;
mod selection;
mod sends;
mod track_list;
mod video;

const CATEGORY: &str = "Track Management";
