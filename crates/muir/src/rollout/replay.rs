//! One episode, step by step.

use std::ops::ControlFlow;

use serde::Serialize;

use super::Simulator;
use super::block::{Block, Pair};
use crate::controller::{Controller, Graph};
use crate::error::Result;
use crate::evaluator::Episodes;
use crate::lanes::{Buffer, Math};
use crate::task::Spec;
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

impl Replay {
    /// With only the last agent's actions and memory, and poses no more exact than a screen can show.
    pub(crate) fn for_page(mut self, spec: &Spec) -> Self {
        let (last, actions) = (spec.agents - 1, spec.interface.actions.len());
        let span = self.scene.as_ref().map_or(1.0, |scene| scene.max[0] - scene.min[0]);
        let scale = 10f32.powi(4 - span.log10().floor() as i32).max(1.0);
        for frame in &mut self.frames {
            frame.action = frame.action[last * actions..][..actions].into();
            frame.memory.drain(..frame.memory.len() / spec.agents * last);
            for Pose { x, y, heading } in &mut frame.poses {
                [*x, *y, *heading] = [(*x, scale), (*y, scale), (*heading, 1e3)]
                    .map(|(value, scale)| (value * scale).round() / scale);
            }
        }
        self
    }
}

fn one_lane<'a>(pair: &'a [Pair; 1], episodes: Episodes) -> Block<'a> {
    Block { backend: f32::BACKEND, pairs: pair, episodes, stragglers: 0 }
}

impl Simulator {
    /// Reads the initial of every agent's role off a lane's memory; a space for one that has none.
    pub(super) fn roles(&self) -> impl Fn(&[f32]) -> String + use<> {
        let rival = self.rival.iter().map(|rival| (&rival.controller, rival.layout));
        let (mut places, mut first) = (Vec::new(), 0);
        for (controller, layout) in [(&self.controller, self.layout)].into_iter().chain(rival) {
            let graph = self.rival.as_ref().map(|_| controller.graph(&vec![0.0; layout.genes]));
            let Graph { roles, role_slot, .. } = graph.unwrap_or_default();
            for _ in 0..self.spec().agents {
                places.push((roles.clone(), first + role_slot));
                first += layout.memory;
            }
        }
        move |memory| {
            let role = |(roles, slot): &(Vec<&str>, usize)| {
                roles.get(*memory.get(*slot)? as usize)?.chars().next()
            };
            String::from_iter(places.iter().map(|place| role(place).unwrap_or(' ')))
                .trim_end()
                .to_uppercase()
        }
    }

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
        match self.task.outside() {
            Some(outside) => outside.record(job, episode, &mut watch),
            None => self.task.inside()?.record(&mut job, &mut watch),
        }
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
        let (start, scene) = self
            .task
            .inside()
            .map_or(Ok(Default::default()), |task| task.draw(&mut job, &frames))?;
        Ok(Replay { start, frames, scene })
    }
}
