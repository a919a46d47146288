//! A task with a controller, and the settings that made them.

use super::parts::{Stage, Workshop};
use super::{Registry, Section};
use crate::champion::{self, Champion};
use crate::controller::{AnyController, Controller};
use crate::error::{Error, Result};
use crate::interface::Interface;
use crate::rollout::Simulator;
use crate::search::Best;
use crate::settings::layer::{Layer, merge};
use crate::settings::{Base, Copies, Table};
use crate::stored::Format;
use crate::task::Opponent;

/// A task with a controller, and the settings that made them.
#[derive(Clone)]
pub struct Model {
    /// Scores genomes.
    pub simulator: Simulator,
    /// The task's settings.
    pub task: Section,
    /// The controller's settings.
    pub controller: Section,
    interface: Interface,
    pub(super) copies: Copies,
    /// Whether some of the controller's behaviours are untrained stand-ins.
    pub(super) is_staged: bool,
}

impl Model {
    /// With a `champion`, the controller is that champion's, scaling included.
    pub(crate) fn new(
        registry: &Registry,
        layers: &[Layer],
        champion: Option<&Champion>,
        stage: Option<&Stage>,
    ) -> Result<Self> {
        let (table, mut inputs) = merge("task", layers)?;
        let (task, task_section) = registry.task(table, &mut inputs)?;

        let needed = &task.spec().interface;
        let interface = champion.map_or(needed, |champion| &champion.interface).clone();
        let is_alike = task.spec().takes_any_range && interface.outputs().eq(needed.outputs());
        let actions = if is_alike { &interface.actions } else { &needed.actions }.clone();
        interface.check_fit(&Interface { actions, ..needed.clone() }).map_err(|problem| {
            Error::Input(format!("the champion does not fit this task or robot: {problem}"))
        })?;

        let mut defaults = vec![Layer::new(toml::toml! { controller = { kind = "mlp" } })];
        defaults.push(Layer::new(task.spec().defaults.clone()));
        defaults.extend(champion.map(|champion| Layer {
            base: Base::Copies(champion.inputs.clone()),
            ..Layer::new(Table::from_iter([(
                "controller".into(),
                champion.controller.clone().into(),
            )]))
        }));
        let (table, own_inputs) = merge("controller", defaults.iter().chain(layers))?;
        let of_task = Some((task_section.table(), Base::Copies(inputs.copies.clone())));
        let mut workshop = Workshop {
            registry,
            inputs: own_inputs,
            task: of_task,
            stage,
            is_staged: false,
            depth: 0,
        };
        let (controller, controller_section) =
            registry.controller(table, &interface, &mut workshop)?;
        let rival = task
            .spec()
            .opposition
            .as_ref()
            .map(|opposition| opponent(&opposition.opponent, needed, registry));
        let rival = rival
            .transpose()
            .map_err(|error| Error::setting("task.opponent", error.to_string()))?;
        let mut simulator = Simulator::against(task, controller, rival)?;
        if let Some(champion) = champion {
            simulator = simulator.without_normalization();
            check_champion(champion, registry, &controller_section, &simulator)?;
        }
        let (copies, is_staged) =
            (inputs.copies.into_iter().chain(workshop.inputs.copies).collect(), workshop.is_staged);
        let model = Self {
            simulator,
            task: task_section,
            controller: controller_section,
            interface,
            copies,
            is_staged,
        };
        let recipe = || {
            model
                .champion(&Best { genes: vec![0.0; model.simulator.genes()], ..Best::default() }, 0)
                .to_json()
        };
        Ok(Self { simulator: model.simulator.with_recipe(recipe), ..model })
    }

    /// The model that a champion was trained in, with some of the task's settings changed.
    pub(crate) fn of_champion(
        champion: &Champion,
        registry: &Registry,
        overrides: Layer,
    ) -> Result<Self> {
        let stored = |task: Table| Layer {
            base: Base::Copies(champion.inputs.clone()),
            ..Layer::new(Table::from_iter([("task".into(), task.into())]))
        };
        let mut task = champion.task.clone();
        if overrides.table.contains_key("task") {
            // A value that followed from the other settings, such as a step limit, follows them anew.
            task.retain(|key, value| {
                if !registry.is_derivable(&champion.task, key) {
                    return true;
                }
                let mut without = champion.task.clone();
                without.remove(key);
                let layer = stored(without);
                let rebuilt = merge("task", [&layer])
                    .and_then(|(table, mut inputs)| registry.task(table, &mut inputs));
                !rebuilt.is_ok_and(|(_, section)| section.table().get(key) == Some(value))
            });
            // A picture's width says nothing of another map.
            task.retain(|key, _| key != "map_width" || overrides.get("task.map").is_none());
        }
        Self::new(registry, &[stored(task), overrides], Some(champion), None)
    }

    /// The controller's inputs and outputs, with their scaling.
    pub fn interface(&self) -> &Interface {
        &self.interface
    }

    /// A genome with all that it needs to stand alone.
    pub fn champion(&self, best: &Best, seed: u64) -> Champion {
        let mut interface = self.interface.clone();
        self.simulator.under(&best.state).fold_scaling(&mut interface);
        Champion {
            format: Format::new(champion::FORMAT),
            seed,
            evaluations: best.evaluations,
            fitness: best.fitness,
            validation_fitness: best.validation_fitness,
            solved: best.solved,
            task: self.task.table(),

            controller: self.controller.table(),
            interface,
            parameters: best.genes.clone(),
            inputs: self.copies.clone(),
        }
    }
}

/// An opponent's controller and genes.
fn opponent(
    opponent: &Opponent,
    needed: &Interface,
    registry: &Registry,
) -> Result<(AnyController, Vec<f32>)> {
    match opponent {
        Opponent::Scripted(kind) => {
            let table = Table::from_iter([("kind".into(), kind.as_str().into())]);
            Ok((registry.controller(table, needed, &mut ())?.0, Vec::new()))
        }
        Opponent::Saved(champion) if champion.interface.check_fit(needed).is_ok() => {
            champion.controller(registry, 0)
        }
        Opponent::Saved(_) => Err(Error::Input(
            "this champion was trained on another task, or with another number of players".into(),
        )),
    }
}

fn check_champion(
    champion: &Champion,
    registry: &Registry,
    built: &Section,
    simulator: &Simulator,
) -> Result<()> {
    let (_, stored) = champion.build_controller(registry, 0)?;
    if let Some((stored, _)) = stored
        .fields
        .iter()
        .zip(&built.fields)
        .find(|(a, b)| a != b && !simulator.controller().loose_settings().contains(&a.key))
    {
        let value = stored.value.as_ref().map(ToString::to_string).unwrap_or_default();
        let problem =
            format!("the champion was trained with {value}, and its genes fit nothing else");
        return Err(Error::setting(built.dotted(stored.key), problem));
    }
    champion.check_length(simulator.genes()..=simulator.genes())
}
