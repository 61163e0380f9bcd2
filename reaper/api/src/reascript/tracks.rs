//! Tracks: finding, adding and moving them, and their properties.

use crate::signature::reascript;
use crate::{MediaTrack, ReaProject};

reascript! {
    /// The functions about tracks.
    trait Tracks {
        Read fn CountTracks(project: ReaProject) -> i64;
        Read fn GetTrack(project: ReaProject, index: i64) -> Option<MediaTrack>;
        Read fn GetMasterTrack(project: ReaProject) -> MediaTrack;
        Read fn GetParentTrack(track: MediaTrack) -> Option<MediaTrack>;
        Read fn GetLastTouchedTrack() -> Option<MediaTrack>;
        Read fn GetTrackGUID(track: MediaTrack) -> String;
        Read fn GetTrackName(track: MediaTrack) -> (bool, String);
        Read fn GetMediaTrackInfo_Value(track: MediaTrack, key: String) -> f64;
        Edit fn SetMediaTrackInfo_Value(track: MediaTrack, key: String, value: f64) -> bool;
        Edit(set) fn GetSetMediaTrackInfo_String(track: MediaTrack, key: String, text: String, set: bool) -> (bool, String);
        Read fn CountSelectedTracks(project: ReaProject) -> i64;
        Read fn GetSelectedTrack(project: ReaProject, index: i64) -> Option<MediaTrack>;
        Read fn AnyTrackSolo(project: ReaProject) -> bool;
        Read fn IsTrackVisible(track: MediaTrack, mixer: bool) -> bool;
        Read fn GetMasterTrackVisibility() -> i64;
        Edit fn SetMasterTrackVisibility(flags: i64) -> i64;
        Edit fn TrackList_AdjustWindows(minor: bool);
        Read fn ColorToNative(red: i64, green: i64, blue: i64) -> i64;
        Read fn GetTrackMIDINoteNameEx(project: ReaProject, track: MediaTrack, pitch: i64, channel: i64) -> Option<String>;
        Edit fn SetTrackMIDINoteNameEx(project: ReaProject, track: MediaTrack, pitch: i64, channel: i64, name: String) -> bool;
        Read fn GetMixerScroll() -> Option<MediaTrack>;
        Control fn SetMixerScroll(leftmost: MediaTrack) -> Option<MediaTrack>;
        Edit fn InsertTrackAtIndex(index: i64, defaults: bool);
        Edit fn DeleteTrack(track: MediaTrack);
        Edit fn ReorderSelectedTracks(before: i64, folder_mode: i64) -> bool;
        Read fn GetTrackStateChunk(track: MediaTrack, buffer: String, for_undo: bool) -> (bool, Vec<u8>);
        Edit fn SetTrackStateChunk(track: MediaTrack, chunk: Vec<u8>, for_undo: bool) -> bool;
    }
}
