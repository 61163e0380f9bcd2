//! Items.

use crate::signature::reascript;
use crate::{MediaItem, MediaTrack, ReaProject};

reascript! {
    /// The functions about items.
    trait Items {
        Read fn CountMediaItems(project: ReaProject) -> i64;
        Read fn GetMediaItem(project: ReaProject, index: i64) -> Option<MediaItem>;
        Read fn CountSelectedMediaItems(project: ReaProject) -> i64;
        Read fn GetSelectedMediaItem(project: ReaProject, index: i64) -> Option<MediaItem>;
        Read fn CountTrackMediaItems(track: MediaTrack) -> i64;
        Read fn GetTrackMediaItem(track: MediaTrack, index: i64) -> Option<MediaItem>;
        Read fn GetMediaItem_Track(item: MediaItem) -> MediaTrack;
        Read fn GetMediaItemInfo_Value(item: MediaItem, key: String) -> f64;
        Edit fn SetMediaItemInfo_Value(item: MediaItem, key: String, value: f64) -> bool;
        Edit(set) fn GetSetMediaItemInfo_String(item: MediaItem, key: String, text: String, set: bool) -> (bool, String);
        Edit fn AddMediaItemToTrack(track: MediaTrack) -> MediaItem;
        Edit fn CreateNewMIDIItemInProj(track: MediaTrack, start: f64, end: f64, in_quarter_notes: bool) -> MediaItem;
        Edit fn DeleteTrackMediaItem(track: MediaTrack, item: MediaItem) -> bool;
        Edit fn MoveMediaItemToTrack(item: MediaItem, track: MediaTrack) -> bool;
        Edit fn SplitMediaItem(item: MediaItem, position: f64) -> Option<MediaItem>;
        Edit fn MarkTrackItemsDirty(track: MediaTrack, item: MediaItem);
        Read fn GetItemStateChunk(item: MediaItem, buffer: String, for_undo: bool) -> (bool, Vec<u8>);
        Edit fn SetItemStateChunk(item: MediaItem, chunk: Vec<u8>, for_undo: bool) -> bool;
    }
}
