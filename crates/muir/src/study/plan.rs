//! A study before it runs: its experiments, its sweeps and its seeds.

use std::ops::Range;
use std::path::Path;

use super::Seeds;
use crate::error::{Error, Result};
use crate::experiment::{Experiment, Registry, Setup};
use crate::presets::{Preset, STUDIES};
use crate::search::StopSettings;
use crate::settings::layer::{Layer, place};
use crate::settings::{Base, Limit, Settings, Table, Toml, Value};
use crate::text::grouped;
use crate::{limits, settings};

settings! {
    /// The keys at the top of a study file.
    pub(crate) struct StudySettings {
        /// Names the folder and the page. Unset: the name of the file.
        name: Option<String> = None;
        /// The seeds of every experiment, as "FIRST..END" with the end left out.
        seeds: Seeds = Seeds(0..20);
        /// One budget of evaluations that replaces each experiment's limits. Unset: they keep theirs.
        evaluations: Option<Limit> = None;
        /// The same, in steps of training episodes.
        steps: Option<Limit> = None;
        /// Settings for every experiment.
        set: Table = Table::new();
        /// Lists of values. Every experiment runs with each combination of them.
        sweep: Table = Table::new();
        /// The experiments, each under [[experiment]].
        experiment: Vec<Table> = Vec::new();
    }
}

settings! {
    /// One [[experiment]] of a study file.
    pub(crate) struct EntrySettings {
        /// The preset or experiment file that it starts from. Unset: `set` gives everything.
        from: Option<String> = None;
        /// Its name in tables and charts. Unset: the name of that preset or file.
        label: Option<String> = None;
        /// Settings for this experiment.
        set: Table = Table::new();
        /// Lists of values. This experiment runs with each combination of them.
        sweep: Table = Table::new();
    }
}

/// Experiments to compare over many seeds.
#[derive(Clone)]
pub struct Plan {
    pub(super) name: String,
    pub(super) seeds: Range<u64>,
    entries: Vec<(String, Experiment)>,
    /// The keys that sweeps vary, and those that the seeds, the budget and overrides fix.
    swept: Vec<String>,
    fixed: Vec<String>,
}

/// An experiment of a study, checked.
#[derive(Clone)]
pub(super) struct Entry {
    pub label: String,
    pub setup: Setup,
}

impl Plan {
    /// These experiments, each with its label, over seeds 0 to 19.
    pub fn new(name: &str, entries: Vec<(String, Experiment)>) -> Self {
        Self {
            name: name.into(),
            seeds: StudySettings::default().seeds.0,
            entries,
            swept: Vec::new(),
            fixed: Vec::new(),
        }
    }

    /// One built-in study or study file, or else any number of presets and experiment files.
    pub fn open(names_or_paths: &[impl AsRef<Path>]) -> Result<Self> {
        if let [path] = names_or_paths {
            let path = path.as_ref();
            if let Some(Preset { name, text }) =
                STUDIES.iter().find(|study| path == Path::new(study.name))
            {
                return Self::of_layer(name, Layer::parse(&format!("study {name}"), text)?);
            }
            if let Some(layer) =
                path.is_file().then(|| Layer::read(path)).transpose()?.filter(is_study)
            {
                return Self::of_layer(
                    &path.file_stem().unwrap_or_default().to_string_lossy(),
                    layer,
                );
            }
        }
        let experiments: Vec<_> =
            names_or_paths.iter().map(Experiment::open).collect::<Result<_>>()?;
        let label = |(experiment, path): (&Experiment, &_)| {
            let namesakes =
                experiments.iter().filter(|other| other.name() == experiment.name()).count();
            let path: &Path = AsRef::as_ref(path);
            (
                if namesakes > 1 { path.display().to_string() } else { experiment.name().into() },
                experiment.clone(),
            )
        };
        let name = if let [only] = &experiments[..] { only.name() } else { "comparison" };
        Ok(Self::new(name, experiments.iter().zip(names_or_paths).map(label).collect()))
    }

    pub(super) fn of_layer(name: &str, file: Layer) -> Result<Self> {
        Self::read(name, &file).map_err(|error| place(error, &[file]))
    }

    fn read(name: &str, file: &Layer) -> Result<Self> {
        let study = StudySettings::from_table(&file.table)?;
        let layer = |settings: Vec<(String, Toml)>| {
            let mut layer = Layer { table: Table::new(), text: String::new(), ..file.clone() };
            settings.into_iter().for_each(|(key, value)| layer.set(&key, value));
            layer
        };
        let budget = budget(&study)?;
        let (mut entries, mut swept) = (Vec::new(), Vec::new());
        for (index, table) in study.experiment.iter().enumerate() {
            let within = |error: Error| error.within(&format!("experiment.{}", index + 1));
            let entry = EntrySettings::from_table(table).map_err(within)?;
            let experiment = match (&entry.from, &file.base) {
                (Some(from), Base::Folder(folder)) => Experiment::open_from(folder, from.as_ref())?,
                _ => Experiment::new(&format!("experiment {}", index + 1), layer(Vec::new())),
            };
            let label = entry.label.unwrap_or_else(|| experiment.name().into());
            let sweeps = [dotted(&study.sweep), dotted(&entry.sweep)].concat();
            swept.extend(sweeps.iter().map(|(key, _)| key.clone()));
            for choice in combinations(sweeps, entries.len())? {
                let label =
                    Vec::from_iter([label.clone()].into_iter().chain(choice.iter().map(describe)))
                        .join(", ");
                // One layer, so that a kind drops only keys of the experiment, and none of the study's.
                let settings =
                    [dotted(&study.set), dotted(&entry.set), choice, budget.clone()].concat();
                entries.push((label, experiment.clone().with_layer(layer(settings))));
            }
        }
        let fixed = budget.into_iter().map(|(key, _)| key).chain(["seed".into()]).collect();
        let name = study.name.unwrap_or_else(|| name.into());
        Ok(Self { name, seeds: study.seeds.0, entries, swept, fixed })
    }

    /// Runs these seeds instead.
    #[must_use]
    pub fn with_seeds(self, seeds: Seeds) -> Self {
        Self { seeds: seeds.0, ..self }
    }

    /// Lets every experiment name the kinds of another registry.
    #[must_use]
    pub fn with_registry(self, registry: &Registry) -> Self {
        self.map(|experiment| experiment.with_registry(registry.clone()))
    }

    /// Overrides settings in every experiment.
    #[must_use]
    pub fn set_all(mut self, overrides: &[(String, Toml)]) -> Self {
        self.fixed.extend(overrides.iter().map(|(key, _)| key.clone()));
        self.map(|experiment| experiment.set_all(overrides))
    }

    fn map(self, change: impl Fn(Experiment) -> Experiment) -> Self {
        let entries =
            self.entries.into_iter().map(|(label, experiment)| (label, change(experiment)));
        Self { entries: entries.collect(), ..self }
    }

    /// Checks every experiment, before any is run.
    pub(super) fn build(&self) -> Result<Vec<Entry>> {
        let is_fixed = |key: &&String| {
            self.fixed.iter().any(|fixed| {
                fixed == *key
                    || fixed.strip_suffix("kind").is_some_and(|section| key.starts_with(section))
            })
        };
        if let Some(key) = self.swept.iter().find(is_fixed) {
            return Err(Error::setting(
                key,
                "it is swept, so the seeds, the budget or --set cannot fix it or its kind too",
            ));
        }
        let runs = (self.seeds.end - self.seeds.start).saturating_mul(self.entries.len() as u64);
        if !(1..=limits::STUDY_RUNS).contains(&runs)
            || self.entries.len() > limits::STUDY_EXPERIMENTS
        {
            let (experiments, most) = (limits::STUDY_EXPERIMENTS, grouped(limits::STUDY_RUNS));
            return Err(Error::Input(format!(
                "a study has from 1 to {experiments} experiments and at most {most} runs; this has {} and {}",
                self.entries.len(),
                grouped(runs)
            )));
        }
        let entry = |(index, (label, experiment)): (usize, &(String, Experiment))| {
            if self.entries[..index].iter().any(|(earlier, _)| earlier == label) {
                return Err(Error::Input(format!(
                    "two experiments are labelled {label:?}; give each its own label"
                )));
            }
            let setup = experiment
                .build()
                .map_err(|error| error.in_context(&format!("experiment {label:?}")))?;
            Ok(Entry { label: label.clone(), setup })
        };
        self.entries.iter().enumerate().map(entry).collect()
    }
}

fn is_study(file: &Layer) -> bool {
    ["experiment", "experiments", "seeds", "sweep"].iter().any(|&key| file.table.contains_key(key))
}

/// The study's budget, as the limits of an experiment.
fn budget(study: &StudySettings) -> Result<Vec<(String, Toml)>> {
    let (unit, limit) = match (study.evaluations, study.steps) {
        (None, None) => return Ok(Vec::new()),
        (Some(limit), None) => ("evaluations", limit),
        (None, Some(limit)) => ("steps", limit),
        _ => return Err(Error::setting("steps", "a study has one budget: evaluations or steps")),
    };
    let limits = StopSettings::LIMITS
        .iter()
        .map(|&key| (key, if key == unit { limit } else { Limit::NONE }));
    Ok(limits.filter_map(|(key, limit)| Some((format!("stop.{key}"), limit.write()?))).collect())
}

/// The values of nested tables, by their dotted keys.
fn dotted(table: &Table) -> Vec<(String, Toml)> {
    let flatten = |(key, value): (&String, &Toml)| match value {
        Toml::Table(inner) => dotted(inner)
            .into_iter()
            .map(|(rest, value)| (format!("{key}.{rest}"), value))
            .collect(),
        _ => vec![(key.clone(), value.clone())],
    };
    table.iter().flat_map(flatten).collect()
}

/// Every way to take one value from each list.
fn combinations(sweeps: Vec<(String, Toml)>, earlier: usize) -> Result<Vec<Vec<(String, Toml)>>> {
    let mut all = vec![Vec::new()];
    for (key, values) in sweeps {
        let refuse = |problem: String| Error::setting(format!("sweep.{key}"), problem);
        let values = values.as_array().filter(|values| !values.is_empty());
        let values = values.ok_or_else(|| refuse("expected a list of the values to try".into()))?;
        if earlier + all.len() * values.len() > limits::STUDY_EXPERIMENTS {
            return Err(refuse(format!(
                "this makes more than {} experiments",
                limits::STUDY_EXPERIMENTS
            )));
        }
        let extend = |choice: &Vec<_>| -> Vec<_> {
            values
                .iter()
                .map(|value| [&choice[..], &[(key.clone(), value.clone())]].concat())
                .collect()
        };
        all = all.iter().flat_map(extend).collect();
    }
    Ok(all)
}

/// A swept value, for a label: `population 50`, or just `cma-es` for a kind.
fn describe((key, value): &(String, Toml)) -> String {
    let value = value.as_str().map_or_else(|| value.to_string(), Into::into);
    match key.rsplit('.').next() {
        Some("kind") | None => value,
        Some(name) => format!("{name} {value}"),
    }
}
