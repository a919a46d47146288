//! A task behind `dyn`, with the episode loop compiled for it on every backend.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::Rival;
use super::errand::Outside;
use super::kernel::{self, Job, Rows};
use super::lockstep::Relay;
use super::world::{Episode, World};
use crate::error::{Error, Result};
use crate::evaluator::Episodes;
use crate::lanes::{Backend, dispatch};
use crate::limits;
use crate::settings::Table;
use crate::task::outside::Environments;
use crate::task::scene::{Frame, Pose, Scene};
use crate::task::{Spec, Task};

/// Any task.
#[derive(Clone)]
pub struct AnyTask(Body, Arc<Spec>);

#[derive(Clone)]
enum Body {
    Inside(Arc<dyn Erased>),
    Outside(Arc<Outside>),
}

impl AnyTask {
    /// Checks the task's description of itself, and hides its type.
    pub fn new(task: impl Task) -> Result<Self> {
        Self::checked(task.spec(), Body::Inside(Arc::new(task)))
    }

    /// The same for a task whose episodes run outside the crate.
    pub fn of_environments(environments: impl Environments) -> Result<Self> {
        let spec = Spec { agents: 1, opposition: None, ..environments.spec() };
        Self::checked(
            spec.clone(),
            Body::Outside(Arc::new(Outside {
                environments: Box::new(environments),
                relay: Relay(spec),
            })),
        )
    }

    pub(super) fn inside(&self) -> Result<&Arc<dyn Erased>> {
        match &self.0 {
            Body::Inside(task) => Ok(task),
            Body::Outside(_) => Err(Error::Input("this needs one of Muir's own tasks".into())),
        }
    }

    pub(super) fn outside(&self) -> Option<&Outside> {
        if let Body::Outside(outside) = &self.0 { Some(outside) } else { None }
    }

    fn checked(spec: Spec, body: Body) -> Result<Self> {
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
            None => Ok(Self(body, Arc::new(spec))),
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
    fn world(
        self: Arc<Self>,
        spec: &Spec,
        rival: Option<Rival>,
        episodes: Episodes,
    ) -> Box<dyn World>;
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

    fn world(
        self: Arc<Self>,
        spec: &Spec,
        rival: Option<Rival>,
        episodes: Episodes,
    ) -> Box<dyn World> {
        Box::new(Episode::begin(self, spec, rival, episodes))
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
