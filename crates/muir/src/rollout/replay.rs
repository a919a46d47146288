//! One episode, step by step.

use std::ops::ControlFlow;

use serde::Serialize;

use super::Simulator;
use super::block::{Block, Pair};
use crate::error::Result;
use crate::evaluator::Episodes;
use crate::lanes::{Buffer, Math};
use crate::task::scene::{Frame, Pose, Scene};

/// A recorded episode and its picture.
#[derive(Clone, Debug, Serialize)]
pub struct Replay {
    /// Where each body began.
    pub start: Vec<Pose>,
    /// The steps.
    pub frames: Vec<Frame>,
    /// The picture, if the task draws one.
    pub scene: Option<Scene>,
}

fn one_lane<'a>(pair: &'a [Pair; 1], episodes: Episodes) -> Block<'a> {
    Block { backend: f32::BACKEND, pairs: pair, episodes, stragglers: 0 }
}

impl Simulator {
    /// Plays one of the episodes, handing each step to `watch` until that breaks off.
    pub fn record(
        &self,
        genome: &[f32],
        episodes: Episodes,
        episode: usize,
        mut watch: impl FnMut(Frame) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut buffer = Buffer::default();
        let mut job = one_lane(&[Pair { genome, episode }], episodes).load(self, &mut buffer);
        self.task.0.record(&mut job, &mut watch)
    }

    /// Records and draws the first `most_steps` steps of one of the episodes.
    pub fn replay(
        &self,
        genome: &[f32],
        episodes: Episodes,
        episode: usize,
        most_steps: usize,
    ) -> Result<Replay> {
        let mut frames = Vec::new();
        self.record(genome, episodes, episode, |frame| {
            frames.push(frame);
            if frames.len() < most_steps {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        let mut buffer = Buffer::default();
        let mut job = one_lane(&[Pair { genome, episode }], episodes).load(self, &mut buffer);
        let (start, scene) = self.task.0.draw(&mut job, &frames)?;
        Ok(Replay { start, frames, scene })
    }
}
