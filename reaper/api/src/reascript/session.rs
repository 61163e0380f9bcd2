//! The transport, a project's settings, and the program itself.

use crate::signature::reascript;
use crate::{ActionSection, MediaTrack, ReaProject};

reascript! {
    /// The functions about the transport, settings and windows.
    trait Session {
        Read fn GetPlayState() -> i64;
        Read fn GetPlayPosition() -> f64;
        Read fn GetCursorPosition() -> f64;
        Control fn SetEditCurPos(time: f64, move_view: bool, seek_play: bool);
        Control fn GetSetRepeat(value: i64) -> i64;
        Control(set) fn GetSet_LoopTimeRange(set: bool, is_loop: bool, start: f64, end: f64, autoseek: bool) -> (f64, f64);
        Read fn Audio_IsRunning() -> i64;
        Read fn GetProjectPathEx(project: ReaProject) -> String;
        Edit(set) fn GetSetProjectInfo(project: ReaProject, key: String, value: f64, set: bool) -> f64;
        Edit(set) fn GetSetProjectInfo_String(project: ReaProject, key: String, text: String, set: bool) -> (bool, String);
        Probe fn Track_GetPeakInfo(track: MediaTrack, channel: i64) -> f64;
        Probe fn Track_GetPeakHoldDB(track: MediaTrack, channel: i64, clear: bool) -> f64;
        Edit(set) fn GetSetProjectNotes(project: ReaProject, set: bool, notes: String) -> String;
        Edit(set) fn GetSetProjectGrid(
            project: ReaProject, set: bool, division: Option<f64>, swing_mode: Option<i64>, swing: Option<f64>,
        ) -> (i64, Option<f64>, Option<i64>, Option<f64>);
        Read fn APIExists(function: String) -> bool;
        Read fn GetLastColorThemeFile() -> String;
        Read fn GetToggleCommandState(command: i64) -> i64;
        Read fn NamedCommandLookup(name: String) -> i64;
        Read fn SectionFromUniqueID(id: i64) -> ActionSection;
        Read fn kbd_getTextFromCmd(command: i64, section: ActionSection) -> Option<String>;
        Read fn DB2SLIDER(db: f64) -> f64;
        Read fn SLIDER2DB(position: f64) -> f64;
        Control fn UpdateArrange();
        Control fn UpdateTimeline();
        Control fn ShowConsoleMsg(message: String);
        Control fn ClearConsole();
    }
}
