//! Exports a champion whose task is not at hand, such as a Python environment.

use std::path::{Path, PathBuf};

use super::Target;
use crate::champion::Champion;
use crate::error::Result;
use crate::eval::{EvalOptions, Evaluation};
use crate::experiment::Registry;
use crate::interface::Interface;
use crate::lanes::Rng;
use crate::rollout::AnyTask;
use crate::settings::Toml;
use crate::task::{Scalar, ScalarTask, Spec, Step};

/// Random observations of the usual size, for the self-test.
struct StandIn(Interface);

impl ScalarTask for StandIn {
    type State = Rng;

    fn spec(&self) -> Spec {
        Spec::new(self.0.observations.clone(), self.0.actions.clone(), super::TEST_STEPS as u32)
    }

    fn reset(&self, rng: &mut Rng) -> Rng {
        rng.clone()
    }

    fn observe(&self, rng: &Rng, observation: &mut [f32]) {
        let mut rng = rng.clone();
        for (value, scaling) in observation.iter_mut().zip(&self.0.observations) {
            *value = scaling.offset + rng.between(-1.0, 1.0) / scaling.scale.abs().max(1e-9);
        }
    }

    fn step(&self, rng: &mut Rng, _: &[f32], _: &mut Rng) -> Step {
        (0..self.0.observations.len()).for_each(|_| _ = rng.word());
        Step { reward: 0.0, done: false }
    }
}

impl Champion {
    /// [`Evaluation::export`], for a built-in kind of controller on any task.
    pub fn export(
        &self,
        target: Target,
        folder: &Path,
        name: &str,
        overwrite: bool,
    ) -> Result<Vec<PathBuf>> {
        let (mut champion, mut registry) = (self.clone(), Registry::default());
        let kind = self.task.get("kind").and_then(Toml::as_str).unwrap_or_default();
        if !registry.kinds()[0].1.iter().any(|known| known.name == kind) {
            champion.parameters = self.controller(&registry, 0)?.1;
            champion.task.retain(|key, _| key == "kind");
            registry = registry
                .with_fixed_task(kind, AnyTask::new(Scalar(StandIn(self.interface.clone())))?);
        }
        Evaluation::new(&champion, &EvalOptions { registry, ..Default::default() })?
            .export(target, folder, name, overwrite)
    }
}
