//! The kinds of task, controller and optimiser that an experiment can name.

use std::sync::{Arc, LazyLock};

use super::section::Section;
use crate::controller::{self, AnyController, ControllerSettings, Parts, scripted, team};
use crate::error::{Error, Result};
use crate::interface::Interface;
use crate::optimizer::{self, AnyOptimizer, Optimizer, Space};
use crate::presets::Preset;
use crate::rollout::AnyTask;
use crate::settings::{Field, Inputs, Settings, Table, Toml, one_line};
use crate::task::arena::{self, ArenaSettings};
use crate::task::{self, TaskSettings, classic};
use crate::text::suggest;

/// Builds a thing from its settings, and gives those back with none left unset.
type Built<T> = Result<(T, Vec<Field>)>;
type BuildTask = dyn Fn(&Table, &mut Inputs) -> Built<AnyTask> + Send + Sync;
type BuildController =
    dyn Fn(&Table, &Interface, &mut dyn Parts) -> Built<AnyController> + Send + Sync;
type BuildOptimizer = dyn Fn(&Table, Space) -> Built<AnyOptimizer> + Send + Sync;

/// The kinds that an experiment can name. The default has all that are built in.
#[derive(Clone)]
pub struct Registry {
    tasks: Vec<(Arc<Kind>, Arc<BuildTask>)>,
    controllers: Vec<(Arc<Kind>, Arc<BuildController>)>,
    optimizers: Vec<(Arc<Kind>, Arc<BuildOptimizer>)>,
}

impl Default for Registry {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Registry> = LazyLock::new(Registry::built_in);
        BUILT_IN.clone()
    }
}

impl Registry {
    fn built_in() -> Self {
        Self { tasks: Vec::new(), controllers: Vec::new(), optimizers: Vec::new() }
            .with_task::<task::ant::AntSettings>("ant")
            .with_task::<classic::cartpole::CartPole>("cartpole")
            .with_task::<classic::acrobot::Acrobot>("acrobot")
            .with_task::<classic::pendulum::Pendulum>("pendulum")
            .with_task::<classic::mountain_car::MountainCar>("mountain-car")
            .with_task::<classic::double_pole::DoublePole>("double-pole")
            .with_task_variant::<ArenaSettings>("avoid", include_str!("../../tasks/avoid.toml"))
            .with_task_variant::<ArenaSettings>(
                "approach",
                include_str!("../../tasks/approach.toml"),
            )
            .with_task_variant::<ArenaSettings>("collect", include_str!("../../tasks/collect.toml"))
            .with_task_variant::<ArenaSettings>(
                "navigate",
                include_str!("../../tasks/navigate.toml"),
            )
            .with_task_variant::<ArenaSettings>("roam", include_str!("../../tasks/roam.toml"))
            .with_task::<arena::maze::MazeSettings>("maze")
            .with_task::<task::fit::FitSettings>("fit")
            .with_task::<task::football::solo::Football>("football")
            .with_task::<task::football::soccer::SoccerSettings>("soccer")
            .with_controller::<controller::rnn::RnnSettings>("rnn")
            .with_controller::<controller::mlp::MlpSettings>("mlp")
            .with_controller::<controller::topology::TopologySettings>("topology")
            .with_controller::<controller::pnn::PnnSettings>("pnn")
            .with_controller::<controller::learner::QTableSettings>("q-table")
            .with_controller::<controller::learner::QNetworkSettings>("q-network")
            .with_controller::<controller::modules::ModulesSettings>("modules")
            .with_controller::<controller::switch::SwitchSettings>("switch")
            .with_controller::<scripted::Braitenberg>("braitenberg")
            .with_controller::<scripted::GoToGoal>("go-to-goal")
            .with_controller::<scripted::WallFollow>("wall-follow")
            .with_controller::<scripted::BehaviourNetwork>("behaviour-network")
            .with_controller::<team::LayeredSettings>("layered")
            .with_controller::<team::ScriptedTeam>("scripted-team")
            .with_controller::<team::LongBallTeam>("long-ball-team")
            .with_controller::<team::ChasingTeam>("chasing-team")
            .with_optimizer::<optimizer::fcea::Fcea>("fcea")
            .with_optimizer::<optimizer::cma_es::CmaEs>("cma-es")
            .with_optimizer::<optimizer::openai_es::OpenAiEs>("openai-es")
            .with_optimizer::<optimizer::snes::Snes>("snes")
            .with_optimizer::<optimizer::map_elites::MapElites>("map-elites")
            .with_optimizer::<optimizer::plateau::PlateauSearch>("plateau")
            .with_optimizer::<optimizer::genetic::real::RealGa>("ga")
            .with_optimizer::<optimizer::genetic::bits::BitGa>("bit-ga")
            .with_optimizer::<optimizer::random::RandomSearch>("random")
            .with_optimizer::<optimizer::structure::StructureSearch>("structure")
            .with_optimizer::<optimizer::gnarl::Gnarl>("gnarl")
            .with_optimizer::<optimizer::lifelong::Lifelong>("none")
    }
}

/// A kind, described.
#[derive(Clone, Debug)]
pub struct Kind {
    /// The value of `kind` that picks it.
    pub name: String,
    /// What it is.
    pub doc: String,
    /// Its settings, with their defaults.
    pub fields: Vec<Field>,
}

impl Kind {
    pub(super) fn of<S: Settings>(name: &str) -> Self {
        Self { name: name.into(), doc: one_line(S::DOC), fields: S::default().fields() }
    }
}

crate::settings! {
    /// A task that the program defines.
    struct NoSettings {}
}

impl Registry {
    /// Adds a kind of task. It hides an earlier one of the same name, as do the others below.
    #[must_use]
    pub fn with_task<S: TaskSettings>(self, kind: &str) -> Self {
        self.with_task_builder(kind, |settings: &mut S, inputs| {
            AnyTask::new(settings.build(inputs)?)
        })
    }

    /// Adds a kind of task that this function builds from its settings.
    #[must_use]
    pub fn with_task_builder<S: Settings>(
        mut self,
        kind: &str,
        builder: impl Fn(&mut S, &mut Inputs) -> Result<AnyTask> + Send + Sync + 'static,
    ) -> Self {
        let build = move |table: &Table, inputs: &mut Inputs| {
            let mut settings = S::from_table(table)?;
            Ok((builder(&mut settings, inputs)?, settings.fields()))
        };
        self.tasks.push((Kind::of::<S>(kind).into(), Arc::new(build)));
        self
    }

    /// Adds a kind of task whose description and defaults are those of a built-in experiment file.
    fn with_task_variant<S: TaskSettings>(
        mut self,
        name: &'static str,
        text: &'static str,
    ) -> Self {
        let mut defaults: Table = text.parse().expect("a built-in file is TOML");
        let own = defaults.remove("task").and_then(|task| S::from_table(task.as_table()?).ok());
        let own = own.expect("a built-in file has the settings of its task");
        let kind =
            Kind { name: name.into(), doc: Preset { name, text }.summary(), fields: own.fields() };
        let build = move |table: &Table, inputs: &mut Inputs| {
            let mut settings = own.clone().with_table(table)?;
            Ok((
                AnyTask::new(settings.build(inputs)?)?.with_defaults(defaults.clone()),
                settings.fields(),
            ))
        };
        self.tasks.push((kind.into(), Arc::new(build)));
        self
    }

    /// Adds a task that has no settings.
    #[must_use]
    pub fn with_fixed_task(self, kind: &str, task: AnyTask) -> Self {
        self.with_task_builder(kind, move |_: &mut NoSettings, _| Ok(task.clone()))
    }

    /// Adds a kind of controller.
    #[must_use]
    pub fn with_controller<S: ControllerSettings>(mut self, kind: &str) -> Self {
        let build = |table: &Table, interface: &Interface, parts: &mut dyn Parts| {
            let mut settings = S::from_table(table)?;
            Ok((AnyController::new(settings.build(interface, parts)?), settings.fields()))
        };
        self.controllers.push((Kind::of::<S>(kind).into(), Arc::new(build)));
        self
    }

    /// Adds a kind of optimiser.
    #[must_use]
    pub fn with_optimizer<O: Optimizer>(self, kind: &str) -> Self {
        self.with_optimizer_like(kind, O::default())
    }

    /// Adds a kind of optimiser whose settings start from these.
    #[must_use]
    pub fn with_optimizer_like<O: Optimizer>(mut self, kind: &str, first: O) -> Self {
        let build = move |table: &Table, space: Space| {
            let optimizer = AnyOptimizer::new(first.clone().with_table(table)?, space)?;
            let fields = optimizer.fields();
            Ok((optimizer, fields))
        };
        self.optimizers.push((Kind::of::<O>(kind).into(), Arc::new(build)));
        self
    }

    /// The kinds of `task`, `controller` and `optimizer`.
    pub fn kinds(&self) -> [(&'static str, Vec<&Kind>); 3] {
        [
            ("task", self.tasks.iter().map(|entry| &*entry.0).collect()),
            ("controller", self.controllers.iter().map(|entry| &*entry.0).collect()),
            ("optimizer", self.optimizers.iter().map(|entry| &*entry.0).collect()),
        ]
    }

    /// Whether the kind of this task works the setting out when it is left unset.
    pub(super) fn is_derivable(&self, task: &Table, key: &str) -> bool {
        let kind = self
            .tasks
            .iter()
            .rfind(|entry| task.get("kind").and_then(Toml::as_str) == Some(&entry.0.name));
        kind.is_some_and(|(kind, _)| {
            kind.fields.iter().any(|field| field.key == key && field.value.is_none())
        })
    }

    pub(crate) fn task(&self, table: Table, inputs: &mut Inputs) -> Result<(AnyTask, Section)> {
        build("task", &self.tasks, table, |build, table| build(table, inputs))
    }

    pub(crate) fn controller(
        &self,
        table: Table,
        interface: &Interface,
        parts: &mut dyn Parts,
    ) -> Result<(AnyController, Section)> {
        build("controller", &self.controllers, table, |build, table| build(table, interface, parts))
    }

    /// Builds the optimiser that a table like `[optimizer]` describes, for any space.
    pub fn optimizer(&self, table: Table, space: Space) -> Result<(AnyOptimizer, Section)> {
        build("optimizer", &self.optimizers, table, |build, table| build(table, space))
    }
}

fn build<B: ?Sized, T>(
    section: &'static str,
    entries: &[(Arc<Kind>, Arc<B>)],
    mut table: Table,
    call: impl FnOnce(&B, &Table) -> Built<T>,
) -> Result<(T, Section)> {
    let name = table.remove("kind");
    let text = name.as_ref().and_then(Toml::as_str);
    let Some((kind, builder)) = entries.iter().rfind(|entry| Some(&*entry.0.name) == text) else {
        let hint = suggest(text.unwrap_or(""), entries.iter().map(|entry| &*entry.0.name));
        let problem = name.map_or("missing".into(), |name| format!("unknown kind {name}"));
        return Err(Error::setting("kind", format!("{problem}; {hint}")).within(section));
    };
    let (thing, fields) = call(builder, &table).map_err(|error| error.within(section))?;
    Ok((thing, Section::of_kind(section, kind, fields, &table)))
}
