//! A champion at work outside any task.

use crate::champion::Champion;
use crate::controller::{AnyController, Controller};
use crate::error::{Error, Result};
use crate::experiment::Registry;

/// One agent's controller: observations in, actions out, with the same bits as in training.
#[derive(Clone)]
pub struct Policy {
    controller: AnyController,
    genes: Vec<f32>,
    observations: usize,
    memory: Vec<f32>,
    action: Vec<f32>,
}

impl Champion {
    /// Its controller, ready for a first episode.
    pub fn policy(&self) -> Result<Policy> {
        Policy::new(self, &Registry::default())
    }
}

impl Policy {
    /// A champion's controller, whose kind may be one of your own.
    pub fn new(champion: &Champion, registry: &Registry) -> Result<Self> {
        let (controller, genes) = champion.controller(registry, 0)?;
        let layout = controller.layout();
        Ok(Self {
            controller,
            genes,
            observations: champion.interface.observations.len(),
            memory: vec![0.0; layout.memory],
            action: vec![0.0; champion.interface.actions.len()],
        })
    }

    /// Forgets the episode so far.
    pub fn reset(&mut self) {
        self.memory.fill(0.0);
    }

    /// The actions for this observation. A discrete action is its index.
    pub fn act(&mut self, observation: &[f32]) -> Result<&[f32]> {
        let (given, needed) = (observation.len(), self.observations);
        if given != needed {
            return Err(Error::Input(format!(
                "the observation has {given} values, but the policy takes {needed}"
            )));
        }
        self.controller.act(&self.genes, &mut self.memory, observation, &mut self.action);
        Ok(&self.action)
    }
}
