//! Holds a signal back, to line it up with one that a plug-in has delayed.

#[derive(Default)]
pub(super) struct Delay {
    frames: usize,
    held: Vec<Vec<f32>>,
}

impl Delay {
    pub(super) fn new(frames: usize) -> Self {
        Self { frames, held: Vec::new() }
    }

    pub(super) fn is_idle(&self) -> bool {
        self.frames == 0
    }

    pub(super) fn apply(&mut self, planes: &mut [Vec<f32>]) {
        if self.is_idle() {
            return;
        }
        self.held.resize_with(planes.len(), || vec![0.0; self.frames]);
        for (plane, held) in planes.iter_mut().zip(&mut self.held) {
            let count = plane.len();
            held.append(plane);
            plane.extend(held.drain(..count));
        }
    }
}
