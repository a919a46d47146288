//! A search with a folder: history, checkpoints, the champion and the report.

pub(crate) mod checkpoint;
pub(crate) mod folder;
mod history;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::champion::Champion;
use crate::error::{Error, Result};
use crate::experiment::{Experiment, Registry, Setup};
use crate::files;
use crate::outcome::Outcome;
use crate::search::{Progress, Search, StopReason};
use crate::settings::Toml;
use checkpoint::{Checkpoint, Timer};
use folder::Folder;
use history::History;

const EXPERIMENT: &str = "experiment.toml";
const HISTORY: &str = "history.csv";
const CHECKPOINT: &str = "checkpoint.bin";

/// Where a new run or study goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// A new `NAME-N` inside this folder.
    Inside(PathBuf),
    /// This folder, which must not hold earlier results.
    At(PathBuf),
    /// This folder, replacing the results that it holds.
    Overwrite(PathBuf),
}

/// A search with its folder, which no other process can use meanwhile.
pub struct Run {
    setup: Setup,
    search: Search,
    folder: Folder,
    history: History,
}

impl Run {
    /// The report's name in a run folder.
    pub const REPORT: &str = "report.html";

    /// What it keeps in its folder, besides the copies of its inputs.
    const FILES: [&str; 5] = [CHECKPOINT, Champion::FILE, HISTORY, Self::REPORT, EXPERIMENT];

    /// Makes the folder of a new run.
    pub fn create(setup: Setup, destination: &Destination) -> Result<Self> {
        let setup = setup.with_behaviours(&Arc::default())?;
        let folder = Folder::create(destination, setup.name())?;
        let results = [CHECKPOINT, Champion::FILE, HISTORY];
        let own = || Self::FILES.into_iter().chain(setup.copies().keys().map(String::as_str));
        // Without results beside it, an experiment file is the user's own and is never replaced.
        if results.iter().any(|name| folder.join(name).exists()) {
            if !matches!(destination, Destination::Overwrite(_)) {
                let problem = "already holds a run; go on with `muir resume`, choose another folder, or pass --overwrite";
                return Err(Error::in_file(folder.path(), problem));
            }
            let earlier = Checkpoint::read(&folder.join(CHECKPOINT));
            folder.remove(earlier.iter().flat_map(Checkpoint::copies).chain(own()))?;
        }
        folder.require_absent(own())?;

        let (search, mut history) = (setup.search(), History::open(&folder.join(HISTORY), 0)?);
        save(&setup, &search, &folder, &mut history)?;
        folder.write_experiment("", &setup)?;
        Ok(Self { setup, search, folder, history })
    }

    /// Whether a file is one that a run keeps in its folder.
    pub fn owns(path: &Path) -> bool {
        Self::FILES.iter().any(|name| path.ends_with(name))
            && path.with_file_name(CHECKPOINT).exists()
    }

    /// Opens a run to go on from its checkpoint. `overrides` may change `stop.*` alone.
    pub fn resume(
        path: impl AsRef<Path>,
        overrides: &[(String, Toml)],
        registry: Registry,
    ) -> Result<Self> {
        let path = path.as_ref();
        if let Some(name) = [EXPERIMENT, CHECKPOINT].iter().find(|name| !path.join(name).is_file())
        {
            return Err(Error::in_file(path, format!("not a run folder: it has no {name}")));
        }
        let folder = Folder::lock(path)?;
        let stored = Experiment::from_file(folder.join(EXPERIMENT))?.with_registry(registry);
        if let Some((key, _)) =
            overrides.iter().find(|(key, _)| key.split('.').next() != Some("stop"))
        {
            return Err(Error::setting(
                key,
                "only the keys of `stop` can change when a run resumes",
            ));
        }
        let setup = stored.set_all(overrides).build()?;

        let search = Checkpoint::read(&folder.join(CHECKPOINT))?.restore(&setup)?;

        // A champion from the last, partial round is not in the checkpoint. It has to be found again.
        let found_at =
            Champion::load(folder.join(Champion::FILE)).map_or(0, |champion| champion.evaluations);
        if search.last_evaluation().is_some_and(|last| last < found_at) {
            let problem = format!(
                "this would end the run before evaluation {found_at}, where its champion was found"
            );
            return Err(Error::setting("stop", problem));
        }
        let history = History::open(&folder.join(HISTORY), search.progress().generations)?;
        if !overrides.is_empty() {
            files::replace(&folder.join(EXPERIMENT), setup.record())?;
        }
        Ok(Self { setup, search, folder, history })
    }

    /// Its folder.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Its experiment.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Searches until a limit is reached or `cancel` is set, then writes the champion and the
    /// report. `on_progress` is called after every round.
    ///
    /// Once the checkpoint is safe `cancel` is cleared, and setting it again gives up on the report.
    pub fn execute(
        mut self,
        cancel: Arc<AtomicBool>,
        mut on_progress: impl FnMut(&Progress) + Send,
    ) -> Result<Outcome> {
        let Self { setup, search, folder, history } = &mut self;
        let (mut timer, setup) = (Timer::start(), &setup.with_cancel(cancel.clone()));
        let reason = search.run(&setup.model.simulator, |search, row| {
            row.map(|row| history.push(row)).transpose()?;
            timer.when_due(|| save(setup, search, folder, history))?;
            on_progress(search.progress());
            Ok(())
        });
        // After a failed write the history may lack a row, and the last checkpoint must stand.
        if !matches!(reason, Err(Error::Write { .. })) {
            save(setup, search, folder, history)?;
        }

        if matches!(reason, Ok(StopReason::Interrupted)) {
            cancel.store(false, Ordering::Relaxed);
        }

        // What follows the checkpoint is dropped and done again by a resumed run.
        let conclusion = search.conclude(&setup.model.simulator, reason?)?;
        conclusion.partial_row.as_ref().map(|row| history.push(row)).transpose()?;
        history.sync()?;
        let outcome = Outcome::new(setup, conclusion)?;
        outcome.champion.save(folder.join(Champion::FILE))?;
        outcome.write_report(folder.join(Self::REPORT))?;
        Ok(outcome)
    }
}

fn save(setup: &Setup, search: &Search, folder: &Folder, history: &mut History) -> Result<()> {
    history.sync()?;
    Checkpoint::new(setup, search)?.write(&folder.join(CHECKPOINT))?;
    match &search.progress().champion {
        Some(best) => {
            setup.model.champion(best, setup.rules.seed).save(folder.join(Champion::FILE))
        }
        None => Ok(()),
    }
}
