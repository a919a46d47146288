//! A task behind `dyn`, with the episode loop compiled for it on every backend.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::kernel::{self, Job, Rows};
use crate::error::{Error, Result};
use crate::lanes::{Backend, dispatch};
use crate::limits;
use crate::settings::Table;
use crate::task::scene::{Frame, Pose, Scene};
use crate::task::{Spec, Task};

/// Any task.
#[derive(Clone)]
pub struct AnyTask(pub(super) Arc<dyn Erased>, Arc<Spec>);

impl AnyTask {
    /// Checks the task's description of itself, and hides its type.
    pub fn new(task: impl Task) -> Result<Self> {
        let spec = task.spec();
        let limits = [spec.steps, spec.trial_steps.unwrap_or(1)];
        let fault = if limits.iter().any(|steps| !(1..=limits::STEPS).contains(steps)) {
            Some(format!("its step limit must be from 1 to {}", limits::STEPS))
        } else if spec.agents == 0 {
            Some("it has no agent".into())
        } else {
            spec.interface.fault()
        };
        match fault {
            Some(fault) => Err(Error::Input(format!("the task cannot run: {fault}"))),
            None => Ok(Self(Arc::new(task), Arc::new(spec))),
        }
    }

    /// The same task, with these sections of an experiment as its defaults.
    pub(crate) fn with_defaults(self, defaults: Table) -> Self {
        Self(self.0, Arc::new(Spec { defaults, ..Spec::clone(&self.1) }))
    }

    /// Its description of itself.
    #[inline]
    pub fn spec(&self) -> &Spec {
        &self.1
    }
}

pub(super) type Watcher<'a> = dyn FnMut(Frame) -> ControlFlow<()> + 'a;

pub(super) trait Erased: Send + Sync {
    fn play(&self, backend: Backend, job: &mut Job) -> Result<()>;
    /// Plays a job of one lane, handing over each step.
    fn record(&self, job: &mut Job, watch: &mut Watcher) -> Result<()>;
    /// The first poses and the picture of a recorded episode.
    fn draw(&self, job: &mut Job, frames: &[Frame]) -> Result<(Vec<Pose>, Option<Scene>)>;
}

impl<T: Task> Erased for T {
    fn play(&self, backend: Backend, job: &mut Job) -> Result<()> {
        dispatch!(backend, L => kernel::play::<T, L>(self, job, |_, _, _| ControlFlow::Continue(())))
    }

    fn record(&self, job: &mut Job, watch: &mut Watcher) -> Result<()> {
        let (memory, roles) =
            (job.simulator.spec().agents * job.simulator.layout.memory, job.simulator.roles());
        watch_one_lane(self, job, &mut |state, rows, reward| match reward {
            None => ControlFlow::Continue(()),
            Some(reward) => {
                let (observation, action, memory) = (
                    rows.observation.to_vec(),
                    rows.action.to_vec(),
                    rows.memory[..memory].to_vec(),
                );
                let mut frame = Frame {
                    observation,
                    action,
                    reward,
                    poses: self.poses(state),
                    memory,
                    ..Frame::default()
                };
                frame.roles = roles(rows.memory);
                self.annotate(state, &mut frame);
                watch(frame)
            }
        })
    }

    fn draw(&self, job: &mut Job, frames: &[Frame]) -> Result<(Vec<Pose>, Option<Scene>)> {
        let mut drawing = Default::default();
        watch_one_lane(self, job, &mut |start, _, _| {
            drawing = (self.poses(start), self.scene(start, frames));
            ControlFlow::Break(())
        })?;
        Ok(drawing)
    }
}

type LaneWatcher<'a, S> = dyn FnMut(&S, &Rows<f32>, Option<f32>) -> ControlFlow<()> + 'a;

fn watch_one_lane<T: Task>(
    task: &T,
    job: &mut Job,
    watch: &mut LaneWatcher<T::State<f32>>,
) -> Result<()> {
    kernel::play::<T, f32>(task, job, watch)
}
