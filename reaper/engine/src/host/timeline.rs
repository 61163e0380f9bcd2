//! The functions about the tempo map, markers and regions.

use std::sync::Arc;

use reaper_api::reascript::Timeline;
use reaper_api::{Handle, ReaProject};
use reaper_rpp::marker::{Marker, MarkerList};
use reaper_rpp::tempo::{TempoMap, TempoPoint, TimeSignature};
use reaper_rpp::tempo_edit::TempoEdit;
use reaper_rpp::{Block, project};
use saaga_core::Result;

use super::integer;
use super::session::CURSOR;
use crate::Engine;

const SHOWN_COLOR: i64 = 0x100_0000;

fn color_of(native: i64) -> Option<[u8; 3]> {
    let [red, green, blue, ..] = native.to_le_bytes();
    (native & SHOWN_COLOR != 0).then_some([red, green, blue])
}

impl Engine {
    pub(crate) fn tempo(&self, project: ReaProject) -> Result<Arc<TempoMap>> {
        let tab = self.tab(project)?;
        Ok(Arc::clone(tab.derived.tempo.get_or_init(|| TempoMap::read(tab.root()).into())))
    }

    /// The tempo map of the project that holds an object.
    pub(crate) fn tempo_of(&self, object: impl Into<Handle>) -> Result<Arc<TempoMap>> {
        self.tempo(self.project_of(object)?)
    }

    fn markers(&self, project: ReaProject) -> Result<&MarkerList> {
        let tab = self.tab(project)?;
        Ok(tab.derived.markers.get_or_init(|| MarkerList::read(tab.root())))
    }

    /// The list follows the edit, so that many edits need not read it many times.
    fn edit_markers<T>(
        &mut self,
        project: ReaProject,
        edit: impl FnOnce(&mut MarkerList, &mut Block) -> T,
    ) -> Result<T> {
        let tab = self.tab_mut(project)?;
        let mut list = tab.derived.markers.take().unwrap_or_else(|| MarkerList::read(tab.root()));
        let result = edit(&mut list, tab.root_mut());
        tab.derived.markers = list.into();
        Ok(result)
    }
}

impl Timeline for Engine {
    fn GetProjectLength(&mut self, project: ReaProject) -> Result<f64> {
        self.root(project).map(project::length)
    }

    fn TimeMap_GetTimeSigAtTime(&mut self, project: ReaProject, time: f64) -> Result<(i64, i64, f64)> {
        let tempo = self.tempo(project)?;
        let signature = tempo.signature_at(time);
        Ok((signature.numerator(), signature.denominator(), tempo.bpm_at(time)))
    }

    fn TimeMap2_QNToTime(&mut self, project: ReaProject, quarters: f64) -> Result<f64> {
        Ok(self.tempo(project)?.seconds_at(quarters))
    }

    fn TimeMap2_timeToQN(&mut self, project: ReaProject, time: f64) -> Result<f64> {
        Ok(self.tempo(project)?.quarters_at(time))
    }

    fn TimeMap_GetMeasureInfo(&mut self, project: ReaProject, measure: i64) -> Result<(f64, f64, f64, i64, i64, f64)> {
        let tempo = self.tempo(project)?;
        let bar = tempo.bar(measure);
        let start = tempo.seconds_at(bar.start);
        Ok((start, bar.start, bar.end, bar.signature.numerator(), bar.signature.denominator(), tempo.bpm_at(start)))
    }

    /// With tempo markers, it changes the one in force at the edit cursor.
    fn SetCurrentBPM(&mut self, project: ReaProject, bpm: f64, _own_undo_point: bool) -> Result<()> {
        let (tempo, root) = (self.tempo(project)?, self.root_mut(project)?);
        let in_force = tempo.points().iter().enumerate().rfind(|(_, point)| point.time <= root.get(CURSOR));
        let change = |(index, old): (usize, &TempoPoint)| TempoEdit::Set {
            index: Some(index),
            point: TempoPoint { bpm, ..*old },
            on_beat: true,
        };
        in_force.map_or(TempoEdit::BaseTempo(bpm), change).apply(root);
        Ok(())
    }

    fn CountTempoTimeSigMarkers(&mut self, project: ReaProject) -> Result<i64> {
        Ok(integer(self.tempo(project)?.points().len()))
    }

    fn GetTempoTimeSigMarker(
        &mut self,
        project: ReaProject,
        index: i64,
    ) -> Result<(bool, f64, i64, f64, f64, i64, i64, bool)> {
        let tempo = self.tempo(project)?;
        let Some(point) = tempo.points().get(index as usize) else { return Ok(Default::default()) };
        let (bar, beat) = tempo.bar_and_beat_at(point.time);
        let (numerator, denominator) = point.signature.map_or((0, 0), |own| (own.numerator(), own.denominator()));
        Ok((true, point.time, bar.index, beat, point.bpm, numerator, denominator, point.ramps))
    }

    fn SetTempoTimeSigMarker(
        &mut self,
        project: ReaProject,
        index: i64,
        time: f64,
        measure: i64,
        beat: f64,
        bpm: f64,
        numerator: i64,
        denominator: i64,
        ramps: bool,
    ) -> Result<bool> {
        let tempo = self.tempo(project)?;
        if index >= integer(tempo.points().len()) {
            return Ok(false);
        }
        let (bar, on_beat) = (tempo.bar(measure), time < 0.0);
        let time = if on_beat { tempo.seconds_at(bar.start + beat * bar.signature.beat_quarters()) } else { time };
        let point = TempoPoint { time, bpm, signature: TimeSignature::new(numerator, denominator), ramps };
        TempoEdit::Set { index: usize::try_from(index).ok(), point, on_beat }.apply(self.root_mut(project)?);
        Ok(true)
    }

    fn DeleteTempoTimeSigMarker(&mut self, project: ReaProject, index: i64) -> Result<bool> {
        let exists = self.tempo(project)?.points().get(index as usize).is_some();
        if exists {
            TempoEdit::Delete(index as usize).apply(self.root_mut(project)?);
        }
        Ok(exists)
    }

    fn CountProjectMarkers(&mut self, project: ReaProject) -> Result<(i64, i64, i64)> {
        let all = self.markers(project)?.all();
        let regions = all.iter().filter(|stored| stored.marker.is_region()).count();
        Ok((integer(all.len()), integer(all.len() - regions), integer(regions)))
    }

    fn EnumProjectMarkers3(
        &mut self,
        project: ReaProject,
        index: i64,
    ) -> Result<(i64, bool, f64, f64, String, i64, i64)> {
        let Some(stored) = self.markers(project)?.all().get(index as usize) else { return Ok(Default::default()) };
        let Marker { number, start, end, name, color } = stored.marker.clone();
        let color =
            color.map_or(0, |[red, green, blue]| SHOWN_COLOR | i64::from(u32::from_le_bytes([red, green, blue, 0])));
        Ok((index + 1, end.is_some(), start, end.unwrap_or_default(), name, number, color))
    }

    fn AddProjectMarker2(
        &mut self,
        project: ReaProject,
        is_region: bool,
        start: f64,
        end: f64,
        name: String,
        number: i64,
        color: i64,
    ) -> Result<i64> {
        self.edit_markers(project, |list, root| {
            let is_free = number >= 0 && list.find(number, is_region).is_none();
            let number = if is_free { number } else { list.free_number(is_region) };
            list.insert(root, &Marker { number, start, end: is_region.then_some(end), name, color: color_of(color) });
            number
        })
    }

    fn SetProjectMarker4(
        &mut self,
        project: ReaProject,
        number: i64,
        is_region: bool,
        start: f64,
        end: f64,
        name: String,
        color: i64,
        flags: i64,
    ) -> Result<bool> {
        let update = |list: &mut MarkerList, root: &mut Block| {
            let index = list.find(number, is_region)?;
            let old = list.all().get(index)?.marker.clone();
            let name = if name.is_empty() && flags & 1 == 0 { old.name } else { name };
            let color = if color == 0 { old.color } else { color_of(color) };
            list.update(root, index, &Marker { number, start, end: is_region.then_some(end), name, color });
            Some(())
        };
        Ok(self.edit_markers(project, update)?.is_some())
    }

    fn DeleteProjectMarker(&mut self, project: ReaProject, number: i64, is_region: bool) -> Result<bool> {
        self.edit_markers(project, |list, root| {
            list.find(number, is_region).map(|index| list.remove(root, index)).is_some()
        })
    }
}
