//! Sends and receives.

use crate::signature::reascript;
use crate::{MediaTrack, Value};

reascript! {
    /// The functions about routing. Category -1 is receives, 0 sends and 1 hardware outputs.
    trait Sends {
        Read fn GetTrackNumSends(track: MediaTrack, category: i64) -> i64;
        Read fn GetTrackSendInfo_Value(track: MediaTrack, category: i64, index: i64, key: String) -> Value;
        Edit fn SetTrackSendInfo_Value(track: MediaTrack, category: i64, index: i64, key: String, value: f64) -> bool;
        Edit fn CreateTrackSend(source: MediaTrack, destination: MediaTrack) -> i64;
        Edit fn RemoveTrackSend(track: MediaTrack, category: i64, index: i64) -> bool;
    }
}
