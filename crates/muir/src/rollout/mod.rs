//! Rollouts: a task and a controller stepped together, one (genome, episode) pair per lane.

mod block;
mod erased;
mod errand;
mod kernel;
mod lockstep;
mod outcomes;
mod replay;
mod rival;
mod scaling;
mod schedule;
mod world;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use erased::AnyTask;
pub use errand::serve;
pub use outcomes::Outcomes;
pub use replay::Replay;
pub use world::World;

use rival::Rival;
use scaling::Scaling;

use crate::controller::{AnyController, Controller, Layout};
use crate::error::{Error, Result};
use crate::interface::Interface;
use crate::lanes::InstructionSet;
use crate::limits;
use crate::optimizer::Space;
use crate::task::Spec;
use crate::text::grouped;

/// A task with a controller: it scores genomes.
#[derive(Clone)]
pub struct Simulator {
    task: AnyTask,
    controller: AnyController,
    layout: Layout,
    rival: Option<Rival>,
    instructions: InstructionSet,
    cancel: Arc<AtomicBool>,
    /// The steps in an epoch, if running totals are kept for each.
    epoch: Option<u32>,
    /// For an outside task: its normalisation now, and a champion that names its task and controller.
    scaling: Scaling,
    recipe: Arc<str>,
}

impl Simulator {
    /// Joins a task and a controller that was built for its interface.
    pub fn new(task: AnyTask, controller: AnyController) -> Result<Self> {
        Self::against(task, controller, None)
    }

    /// The same for a task that has an [`Opposition`](crate::task::Opposition), with its controller and genes.
    pub fn against(
        task: AnyTask,
        controller: AnyController,
        rival: Option<(AnyController, Vec<f32>)>,
    ) -> Result<Self> {
        let fits = rival
            .as_ref()
            .is_none_or(|(controller, genes)| controller.layout().genes == genes.len());
        if rival.is_some() != task.spec().opposition.is_some() || !fits {
            return Err(Error::Input(
                "a task has an opponent, with all its genes, just when it has two sides".into(),
            ));
        }
        let rival = rival.map(|(controller, genes)| Rival::new(controller, genes.into()));
        let layout = controller.layout();
        let genes = layout.genes + task.spec().body_genes;
        if genes > limits::GENES {
            let (genes, limit) = (grouped(genes as u64), grouped(limits::GENES as u64));
            let problem = format!("{genes} genes is past the limit of {limit}; use fewer nodes");
            return Err(Error::setting("controller", problem));
        }
        let instructions = InstructionSet::selected()?;
        let scaling = Scaling::new(&task.spec().normalized, &[]);
        Ok(Self {
            scaling,
            recipe: "".into(),
            task,
            controller,
            layout,
            rival,
            instructions,
            cancel: Arc::default(),
            epoch: None,
        })
    }

    /// The same, on other vector instructions.
    #[must_use]
    pub fn with_instructions(&self, instructions: InstructionSet) -> Self {
        Self { instructions, ..self.clone() }
    }

    /// The same, but it gives up with [`Error::Interrupted`] soon after `cancel` is set.
    #[must_use]
    pub fn with_cancel(&self, cancel: Arc<AtomicBool>) -> Self {
        Self { cancel, ..self.clone() }
    }

    /// The same, with learning and exploration off.
    #[must_use]
    pub fn frozen(&self) -> Self {
        Self { layout: Layout { learns: false, inherits: false, ..self.layout }, ..self.clone() }
    }

    /// The same, but its outcomes have [`Outcomes::totals`] for epochs of this many steps.
    pub(crate) fn with_epochs(&self, steps: u32) -> Self {
        Self { epoch: Some(steps), ..self.clone() }
    }

    /// For a controller that brings its own scaling.
    pub(crate) fn without_normalization(self) -> Self {
        Self { scaling: Scaling::default(), ..self }
    }

    /// For an outside task, notes what other processes need to play its episodes.
    pub(crate) fn with_recipe(&self, recipe: impl FnOnce() -> String) -> Self {
        Self {
            recipe: self.task.outside().map_or_else(String::new, |_| recipe()).into(),
            ..self.clone()
        }
    }

    /// The same, with the normalisation that goes with this state of its own.
    pub(crate) fn under(&self, state: &[f64]) -> Self {
        Self {
            scaling: Scaling::new(&self.spec().normalized[..self.scaling.0.len()], state),
            ..self.clone()
        }
    }

    /// Makes an interface do what its normalisation does.
    pub(crate) fn fold_scaling(&self, interface: &mut Interface) {
        let scalings = self.scaling.0.iter().zip(&self.spec().normalized);
        for (observation, (&[offset, scale], _)) in
            interface.observations.iter_mut().zip(scalings).filter(|(_, (_, is_on))| **is_on)
        {
            (observation.offset, observation.scale) = (offset, scale);
        }
    }

    /// Whether the controller learns and explores.
    pub fn learns(&self) -> bool {
        self.layout.learns
    }

    /// Whether episodes differ from each other, by the task's chance or by exploration.
    pub fn is_random(&self) -> bool {
        self.spec().random || self.learns()
    }

    pub(crate) fn cancel(&self) -> &Arc<AtomicBool> {
        &self.cancel
    }

    /// The task's description of itself.
    pub fn spec(&self) -> &Spec {
        self.task.spec()
    }

    /// The controller.
    pub fn controller(&self) -> &AnyController {
        &self.controller
    }

    /// Genes in a genome: the controller's, then the body's.
    pub fn genes(&self) -> usize {
        self.layout.genes + self.spec().body_genes
    }

    /// What an optimiser may know about this problem.
    pub fn space(&self) -> Space {
        let Layout { bits, learns, inherits, wiring, .. } = self.layout;
        let (noisy, descriptor) = (self.is_random(), self.spec().descriptor.clone());
        Space {
            genes: self.genes(),
            bits,
            noisy,
            learns,
            inherits,
            wiring,
            descriptor,
            start: None,
        }
    }
}
