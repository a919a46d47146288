//! `runs.jsonl`: a header, then a line for each finished run. It is only ever appended to.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::plan::Entry;
use crate::error::{Error, Result};
use crate::outcome::{Outcome, Summary};
use crate::run::checkpoint::Timer;
use crate::stored::{Current, Format};
use crate::{files, limits};

const FORMAT: Current = ("muir-study", 1);

/// A finished run of a study.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The index of its experiment.
    pub experiment: usize,
    /// Its figures.
    pub summary: Summary,
    /// The evaluations, the steps and the champion's fitness, each time that changed.
    pub curve: Vec<(u64, u64, f64)>,
}

impl Record {
    pub(super) fn new(experiment: usize, outcome: Outcome) -> Self {
        let points = outcome
            .curve
            .rows()
            .filter_map(|row| Some((row.evaluations, row.steps, row.champion?)));
        let mut curve: Vec<_> = points.collect();
        curve.dedup_by(|later, earlier| later.2 == earlier.2);
        Self { experiment, summary: outcome.summary, curve }
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(flatten)]
    format: Format,
    /// Each experiment's label, and the settings and files that its runs used.
    experiments: Vec<(String, BTreeMap<String, String>)>,
}

pub(super) struct Log {
    path: PathBuf,
    file: File,
    timer: Timer,
}

impl Log {
    pub fn create(path: &Path, entries: &[Entry]) -> Result<()> {
        let experiments = entries
            .iter()
            .map(|entry| (entry.label.clone(), entry.setup.identity(VARIES)))
            .collect();
        files::replace(
            path,
            line(&Header { format: Format::new(FORMAT), experiments })
                .map_err(Error::writing(path))?,
        )
    }

    /// Reads the finished runs, provided that they are runs of these experiments.
    pub fn open(path: &Path, entries: &[Entry]) -> Result<(Self, Vec<Record>)> {
        let bytes = files::read(path, limits::SEARCH_BYTES as u64)?;
        // A last line with no end was cut off by a kill. That run is done again.
        let whole = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let text = String::from_utf8_lossy(&bytes[..whole]);
        let mut lines = (1..).zip(text.lines());

        let first = lines.next().map_or("", |(_, line)| line);
        let header: Header =
            Format::parse(FORMAT, first).map_err(|problem| Error::in_file(path, problem))?;
        let labels = header.experiments.iter().map(|(label, _)| label);
        if !labels.clone().eq(entries.iter().map(|entry| &entry.label)) {
            return Err(Error::in_file(
                path,
                format!("it holds runs of other experiments: {:?}", Vec::from_iter(labels)),
            ));
        }
        for (entry, (label, identity)) in entries.iter().zip(&header.experiments) {
            entry
                .setup
                .check_identity(identity)
                .map_err(|error| error.in_context(&format!("experiment {label:?}")))?;
        }

        let record = |(number, line)| {
            let record = serde_json::from_str(line)
                .ok()
                .filter(|record: &Record| record.experiment < entries.len());
            record.ok_or_else(|| {
                Error::in_file(
                    path,
                    format!("line {number} is damaged; delete it to do that run again"),
                )
            })
        };
        let records = lines.map(record).collect::<Result<_>>()?;
        files::shorten(path, whole as u64)?;
        let file = File::options().append(true).open(path).map_err(Error::writing(path))?;
        Ok((Self { path: path.into(), file, timer: Timer::start() }, records))
    }

    pub fn push(&mut self, record: &Record) -> Result<()> {
        line(record)
            .and_then(|line| self.file.write_all(line.as_bytes()))
            .map_err(Error::writing(&self.path))?;
        self.timer.when_due(|| self.file.sync_data().map_err(Error::writing(&self.path)))
    }

    pub fn sync(&mut self) -> Result<()> {
        self.file.sync_data().map_err(Error::writing(&self.path))
    }
}

/// What may differ between the runs of one experiment.
const VARIES: &str = "seed";

fn line(value: &impl Serialize) -> std::io::Result<String> {
    Ok(serde_json::to_string(value)? + "\n")
}
