//! A search with a folder: history, checkpoints, the champion and the report.

pub(crate) mod checkpoint;
pub(crate) mod folder;
mod history;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use crate::champion::Champion;
use crate::error::{Error, Result};
use crate::experiment::{Experiment, Registry, Setup};
use crate::files;
use crate::outcome::Outcome;
use crate::search::{Progress, Search};
use crate::settings::Toml;
use checkpoint::Checkpoint;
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

    /// Makes the folder of a new run.
    pub fn create(setup: Setup, destination: &Destination) -> Result<Self> {
        let folder = Folder::create(destination, setup.name())?;
        let own = [CHECKPOINT, Champion::FILE, Self::REPORT, HISTORY, EXPERIMENT];
        let names = own.into_iter().chain(setup.copies().keys().map(String::as_str));
        folder.clear(names, destination, "go on with `muir resume`")?;

        folder.write_copies(setup.copies())?;
        files::replace(&folder.join(EXPERIMENT), setup.record())?;
        Self::begin(setup, folder)
    }

    fn begin(setup: Setup, folder: Folder) -> Result<Self> {
        let history = History::create(&folder.join(HISTORY))?;
        let mut run = Self { search: setup.search(), setup, folder, history };
        save(&run.setup, &run.search, &run.folder, &mut run.history)?;
        Ok(run)
    }

    /// Opens a run to go on from its checkpoint. `overrides` may change `stop.*` alone.
    pub fn resume(
        path: impl AsRef<Path>,
        overrides: &[(String, Toml)],
        registry: Registry,
    ) -> Result<Self> {
        let path = path.as_ref();
        if !path.join(EXPERIMENT).is_file() {
            return Err(Error::in_file(path, format!("not a run folder: it has no {EXPERIMENT}")));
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

        let run = if [CHECKPOINT, Champion::FILE].iter().any(|name| folder.join(name).exists()) {
            let checkpoint = Checkpoint::read(&folder.join(CHECKPOINT))?;
            let search = checkpoint.restore(&setup)?;
            let history = History::reopen(&folder.join(HISTORY), checkpoint.history_bytes)?;
            Self { setup, search, folder, history }
        } else if folder.join(HISTORY).metadata().is_ok_and(|history| history.len() > 0) {
            return Err(Error::in_file(
                path,
                format!("it has a history but no {CHECKPOINT} to go on from"),
            ));
        } else {
            // It was stopped before its first checkpoint.
            Self::begin(setup, folder)?
        };
        if !overrides.is_empty() {
            files::replace(&run.folder.join(EXPERIMENT), run.setup.record())?;
        }
        Ok(run)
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
    pub fn execute(
        mut self,
        cancel: Arc<AtomicBool>,
        mut on_progress: impl FnMut(&Progress) + Send,
    ) -> Result<Outcome> {
        let Self { setup, search, folder, history } = &mut self;
        let mut saved = Instant::now();
        let reason = search.run(&setup.model.simulator.with_cancel(cancel), |search, row| {
            row.map(|row| history.push(row)).transpose()?;
            if saved.elapsed() >= checkpoint::INTERVAL {
                save(setup, search, folder, history)?;
                saved = Instant::now();
            }
            on_progress(search.progress());
            Ok(())
        });
        // After a failed write the history may lack a row, and the last checkpoint must stand.
        if !matches!(reason, Err(Error::Write { .. })) {
            save(setup, search, folder, history)?;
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
    Checkpoint::new(setup, search, history.sync()?)?.write(&folder.join(CHECKPOINT))?;
    match &search.progress().champion {
        Some(best) => {
            setup.model.champion(best, setup.rules.seed).save(folder.join(Champion::FILE))
        }
        None => Ok(()),
    }
}
