//! Finds the behaviours that a controller is made of: scripted, saved, or evolved on the spot.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::{Experiment, Registry};
use crate::champion::Champion;
use crate::controller::{Behaviour, Controller, Parts};
use crate::error::{Error, Result};
use crate::interface::Interface;
use crate::presets::PRESETS;
use crate::search::Best;
use crate::settings::layer::Layer;
use crate::settings::{Base, Inputs, Table};

/// Champions may hold champions, to this depth.
const DEEPEST: usize = 8;
/// The keys of a task that a behaviour's own task takes over, so that it is for the same robot.
const INHERITED: [&str; 2] = ["robot", "control_period"];

/// What it takes to evolve a behaviour that is named by its preset.
#[derive(Clone)]
pub(crate) struct Stage {
    pub seed: u64,
    pub cancel: Arc<AtomicBool>,
}

pub(crate) struct Workshop<'a> {
    pub registry: &'a Registry,
    pub inputs: Inputs<'a>,
    /// The task's settings and files.
    pub task: Option<(Table, Base)>,
    /// Unset while an experiment is only being checked. An untrained stand-in is then used.
    pub stage: Option<&'a Stage>,
    /// Whether a stand-in was used.
    pub is_staged: bool,
    pub depth: usize,
}

impl<'a> Workshop<'a> {
    /// For a champion's own controller, all of whose parts it carries.
    pub fn of_champion(registry: &'a Registry, copies: &'a Base, depth: usize) -> Self {
        let inputs = Inputs { otherwise: Some(copies), ..Inputs::default() };
        Self { registry, inputs, task: None, stage: None, is_staged: false, depth }
    }

    fn evolve(&mut self, preset: &str, (mut task, base): (Table, Base)) -> Result<Champion> {
        task.retain(|key, _| INHERITED.contains(&key));
        let inherited =
            Layer { base, ..Layer::new(Table::from_iter([("task".into(), task.into())])) };
        let setup = Experiment::preset(preset)?
            .with_registry(self.registry.clone())
            .with_layer(inherited)
            .build()?;
        let Some(Stage { seed, cancel }) = self.stage else {
            self.is_staged = true;
            let genes = vec![0.0; setup.model.simulator.genes()];
            return Ok(setup.model.champion(&Best { genes, ..Best::default() }, 0));
        };
        Ok(setup.with_seed(*seed).with_cancel(cancel.clone()).evolve()?.champion)
    }
}

impl Parts for Workshop<'_> {
    fn behaviour(
        &mut self,
        key: &str,
        name: &mut String,
        interface: &Interface,
    ) -> Result<Behaviour> {
        let refuse = |problem: String| Error::setting(key, problem);
        if self.depth == DEEPEST {
            return Err(refuse(format!("switches are nested more than {DEEPEST} deep")));
        }
        let [_, (_, controllers), _] = self.registry.kinds();
        if controllers.iter().any(|kind| kind.name == *name) {
            let table = Table::from_iter([("kind".into(), name.as_str().into())]);
            let (controller, _) = self
                .registry
                .controller(table, interface, &mut ())
                .map_err(|error| refuse(format!("{name}: {error}")))?;
            if controller.layout().genes > 0 {
                return Err(refuse(format!(
                    "{name} has genes; evolve it first, and name its champion"
                )));
            }
            return Ok(Behaviour {
                name: name.clone(),
                controller,
                genes: Vec::new(),
                interface: interface.clone(),
            });
        }

        let champion = match self
            .task
            .clone()
            .filter(|_| PRESETS.iter().any(|preset| preset.name == name))
        {
            Some(task) => {
                let champion = self
                    .evolve(name, task)
                    .map_err(|error| error.in_context(&format!("behaviour {name}")))?;
                if self.stage.is_some() {
                    *name =
                        self.inputs.keep(key, &format!("{name}.json"), champion.to_json().into());
                }
                champion
            }
            None => {
                let known = controllers
                    .iter()
                    .map(|kind| kind.name.as_str())
                    .chain(PRESETS.iter().map(|preset| preset.name));
                self.inputs.require_file(key, name, known)?;
                Champion::read(&mut self.inputs, key, name)?
            }
        };
        let (controller, genes) = champion.controller(self.registry, self.depth + 1)?;
        let name =
            champion.task.get("kind").and_then(|kind| kind.as_str()).unwrap_or_default().into();
        Ok(Behaviour { name, controller, genes, interface: champion.interface })
    }
}
