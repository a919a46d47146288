//! Experiments: what to evolve and how, from a preset, a file or code.

mod model;
pub(crate) mod parts;
mod reference;
mod registry;
mod section;
mod setup;

use std::path::Path;

pub use model::Model;
pub use registry::{Kind, Registry};
pub use section::Section;
pub(crate) use section::Shown;
pub use setup::Setup;

use crate::error::{Error, Result};
use crate::presets::{PRESETS, STUDIES};
use crate::rollout::AnyTask;
use crate::settings::layer::{self, Layer};
use crate::settings::{Table, Toml};
use crate::task::Task;
use crate::text::suggest;

/// Settings that have not been checked yet. [`Experiment::build`] does that.
#[derive(Clone)]
pub struct Experiment {
    name: String,
    /// Later ones win. The last holds the overrides.
    layers: Vec<Layer>,
    registry: Registry,
}

impl Experiment {
    pub(crate) fn new(name: &str, layer: Layer) -> Self {
        let layers = vec![layer, Layer::new(Table::new())];
        Self { name: name.into(), layers, registry: Registry::default() }
    }

    /// A built-in experiment.
    pub fn preset(name: &str) -> Result<Self> {
        let preset = PRESETS.iter().find(|preset| preset.name == name).ok_or_else(|| {
            let hint = match STUDIES.iter().any(|study| study.name == name) {
                true => "it is a study, which runs alone with `muir compare`".into(),
                false if name.rsplit_once("-v").is_some_and(|(_, version)| version.parse::<u32>().is_ok()) => {
                    "for a Gymnasium id, give the Python package's command a file with task.kind = \"gymnasium\" and task.id".into()
                }
                false => suggest(name, PRESETS.iter().chain(STUDIES).map(|preset| preset.name)),
            };
            Error::Input(format!("no preset is named {name:?}; {hint}"))
        })?;
        Ok(Self::new(name, Layer::parse(&format!("preset {name}"), preset.text)?))
    }

    /// An experiment file. Paths in it start at its folder.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self::new(&path.file_stem().unwrap_or_default().to_string_lossy(), Layer::read(path)?))
    }

    /// The text of an experiment file. Paths in it start at the working folder.
    pub fn from_toml(name: &str, text: &str) -> Result<Self> {
        Ok(Self::new(name, Layer::parse(name, text)?))
    }

    /// The preset of this name, or else the file at this path.
    pub fn open(name_or_path: impl AsRef<Path>) -> Result<Self> {
        Self::open_from("".as_ref(), name_or_path.as_ref())
    }

    pub(crate) fn open_from(folder: &Path, name_or_path: &Path) -> Result<Self> {
        let path = &folder.join(name_or_path);
        let is_preset = |name: &str| PRESETS.iter().any(|preset| preset.name == name);
        let is_bare = |name: &str| !name.contains(['.', '/', '\\']) && !path.is_file();
        match name_or_path.to_str() {
            Some(name) if is_preset(name) || is_bare(name) => Self::preset(name),
            _ => Self::from_file(path),
        }
    }

    /// An experiment on a task of your own, with the defaults that its [`Spec`](crate::task::Spec) gives.
    pub fn for_task(name: &str, task: impl Task) -> Result<Self> {
        let registry = Registry::default().with_fixed_task(name, AnyTask::new(task)?);
        Ok(Self::new(name, Layer::new(Table::new())).with_registry(registry).set("task.kind", name))
    }

    /// Lets it name the kinds of another registry.
    #[must_use]
    pub fn with_registry(self, registry: Registry) -> Self {
        Self { registry, ..self }
    }

    /// What its runs are called, unless its settings say otherwise.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Adds settings that win over all but the overrides.
    pub(crate) fn with_layer(mut self, layer: Layer) -> Self {
        self.layers.insert(self.layers.len() - 1, layer);
        self
    }

    /// Overrides the setting at a dotted key. A path starts at the working folder.
    #[must_use]
    pub fn set(mut self, key: &str, value: impl Into<Toml>) -> Self {
        if let Some(overrides) = self.layers.last_mut() {
            overrides.set(key, value.into());
        }
        self
    }

    /// Overrides several settings.
    #[must_use]
    pub fn set_all(self, overrides: &[(String, Toml)]) -> Self {
        overrides.iter().fold(self, |experiment, (key, value)| experiment.set(key, value.clone()))
    }

    /// Checks every setting, reads the files they name and fills in the defaults.
    pub fn build(&self) -> Result<Setup> {
        self.build_stage(None)
    }

    /// With a stage, behaviours that are named by their presets are evolved.
    fn build_stage(&self, stage: Option<&parts::Stage>) -> Result<Setup> {
        Setup::new(self, stage).map_err(|error| layer::place(error, &self.layers))
    }
}
