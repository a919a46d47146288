//! `champion.json`: an evolved controller that stands alone.

use std::ops::RangeInclusive;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::controller::{AnyController, Controller};
use crate::error::{Error, Result};
use crate::experiment::parts::Workshop;
use crate::experiment::{Registry, Section};
use crate::interface::Interface;
use crate::settings::{Base, Copies, Inputs, Table};
use crate::stored::{Current, Format};
use crate::{files, limits};

pub(crate) const FORMAT: Current = ("muir-champion", 1);

/// An evolved controller, with the task that it was trained on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Champion {
    #[serde(flatten)]
    pub(crate) format: Format,
    /// The seed of its run.
    pub seed: u64,
    /// Evaluations spent when it was found.
    pub evaluations: u64,
    /// Its fitness in training.
    pub fitness: f64,
    /// Its fitness on the validation episodes.
    pub validation_fitness: f64,
    /// Whether it solved the task on those.
    pub solved: bool,
    /// The task's settings.
    pub task: Table,
    /// The controller's settings.
    pub controller: Table,
    /// Its inputs and outputs, with their scaling.
    pub interface: Interface,
    /// Its genes.
    pub parameters: Vec<f32>,
    /// The files that the task read.
    pub(crate) inputs: Copies,
}

impl Champion {
    /// Reads a champion file, or the champion of a run folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let path = if path.is_dir() { &path.join(Self::FILE) } else { path };
        Self::parse(&files::read_text(path, limits::CHAMPION_BYTES)?)
            .map_err(|problem| Error::in_file(path, problem))
    }

    /// The same for a path in a setting, keeping a copy.
    pub fn read(inputs: &mut Inputs, key: &str, path: &mut String) -> Result<Self> {
        if inputs.locate(key, path).is_dir() {
            *path = format!("{path}/{}", Self::FILE);
        }
        inputs.read(key, path, Self::parse)
    }

    /// Its name in a run folder.
    pub const FILE: &str = "champion.json";

    /// Writes it, replacing the file atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::replace(path.as_ref(), self.to_json())
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key of a champion is text") + "\n"
    }

    /// `depth` counts the champions that this one is a part of.
    pub(crate) fn build_controller(
        &self,
        registry: &Registry,
        depth: usize,
    ) -> Result<(AnyController, Section)> {
        let copies = Base::Copies(self.inputs.clone());
        registry.controller(
            self.controller.clone(),
            &self.interface,
            &mut Workshop::of_champion(registry, &copies, depth),
        )
    }

    /// Its controller, and the genes that are the controller's own.
    pub(crate) fn controller(
        &self,
        registry: &Registry,
        depth: usize,
    ) -> Result<(AnyController, Vec<f32>)> {
        let (controller, _) = self.build_controller(registry, depth)?;
        let genes = controller.layout().genes;
        self.check_length(genes..=usize::MAX)?;
        Ok((controller, self.parameters[..genes].to_vec()))
    }

    /// Reads the text of its file.
    pub fn parse(text: &str) -> Result<Self, String> {
        let champion: Self = Format::parse(FORMAT, text)?;
        champion
            .interface
            .fault()
            .map_or(Ok(champion), |fault| Err(format!("its interface is unusable: {fault}")))
    }

    pub(crate) fn check_length(&self, needed: RangeInclusive<usize>) -> Result<()> {
        let (has, needs) = (self.parameters.len(), needed.start());
        match needed.contains(&has) {
            true => Ok(()),
            false => Err(Error::Input(format!(
                "the champion has {has} parameters, but its controller needs {needs}"
            ))),
        }
    }
}
