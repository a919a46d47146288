//! A study's results as tables: in words for people, and as CSV for programs.

use std::path::Path;

use serde::Serialize;

use super::{Comparison, Contender, Pair};
use crate::error::{Error, Result};
use crate::files;
use crate::text::{grouped, percent_interval, rounded};

/// With more experiments than this, people are shown only the pairs that hold the leader.
const ALL_PAIRS: usize = 5;
const SIGNIFICANT: f64 = 0.05;

impl Comparison {
    /// A heading and a row for each experiment.
    pub fn summary_table(&self) -> Vec<[String; 8]> {
        let per_success = format!("{} per success", self.unit());
        let heading = [
            "experiment",
            "solved",
            "95% interval",
            "mean",
            "95% interval",
            "median",
            "best",
            &per_success,
        ];
        let row = |one: &Contender| {
            let cost = if self.in_steps { one.expected_steps } else { one.expected_evaluations };
            [
                one.name.clone(),
                format!("{} of {}", one.solved, one.runs.len()),
                percent_interval(one.success_interval),
                rounded(one.mean),
                one.mean_interval.map_or("–".into(), |ends| ends.map(rounded).join(" to ")),
                rounded(one.median),
                rounded(one.best),
                cost.map_or("–".into(), |cost| grouped(cost.round() as u64)),
            ]
        };
        [heading.map(Into::into)].into_iter().chain(self.experiments.iter().map(row)).collect()
    }

    /// A heading and a row for each pair, naming the better side where the difference is significant.
    pub fn pair_table(&self) -> Vec<[String; 5]> {
        let merit = |one: &Contender| (-one.expected_evaluations.unwrap_or(f64::MAX), one.mean);
        let leader = self.experiments.iter().reduce(|a, b| if merit(b) > merit(a) { b } else { a });
        let shown = |pair: &&Pair| {
            self.experiments.len() <= ALL_PAIRS
                || leader.is_some_and(|one| [&pair.a, &pair.b].contains(&&one.name))
        };
        let rate = |name: &str| {
            self.experiments.iter().find(|one| one.name == name).map(|one| one.success_rate)
        };
        let verdict = |a_wins: bool, p: f64| {
            let side = if p >= SIGNIFICANT {
                "–"
            } else if a_wins {
                "A"
            } else {
                "B"
            };
            if p < 0.001 { format!("{side}  p < 0.001") } else { format!("{side}  p = {p:.3}") }
        };
        let row = |pair: &Pair| {
            [
                pair.a.clone(),
                pair.b.clone(),
                verdict(pair.a_fitter > 0.5, pair.fitness_p),
                verdict(rate(&pair.a) > rate(&pair.b), pair.success_p),
                verdict(pair.a_sooner > 0.5, pair.cost_p),
            ]
        };
        let heading = ["A", "B", "fitter", "solves more often", "solves sooner"].map(Into::into);
        [heading].into_iter().chain(self.pairs.iter().filter(shown).map(row)).collect()
    }

    pub(super) fn write_tables(&self, folder: &Path) -> Result<()> {
        let path = folder.join("results.json");
        files::replace(
            &path,
            serde_json::to_string_pretty(self).map_err(Error::writing(&path))? + "\n",
        )?;

        let heading = "experiment,runs,solved,success_rate,success_low,success_high,mean,mean_low,mean_high,\
            median,best,expected_evaluations,expected_steps";
        let rows = self.experiments.iter().map(|one| {
            let successes = (one.runs.len(), one.solved, one.success_rate, one.success_interval);
            let fitness = (
                one.mean,
                one.mean_interval.map_or([None; 2], |ends| ends.map(Some)),
                one.median,
                one.best,
            );
            (cell(&one.name), successes, fitness, one.expected_evaluations, one.expected_steps)
        });
        write_csv(&folder.join("summary.csv"), heading, rows)?;

        let heading = "experiment,seed,solved,fitness,validation_fitness,test_fitness,test_success_rate,\
            evaluations,steps,solved_evaluations,solved_steps,generations,restarts,seconds";
        let rows = self.experiments.iter().flat_map(|one| {
            one.runs.iter().map(|run| {
                let scores =
                    (run.fitness, run.validation_fitness, run.test_fitness, run.test_success_rate);
                let costs = (run.evaluations, run.steps, run.solved_evaluations, run.solved_steps);
                (
                    cell(&one.name),
                    run.seed,
                    run.solved,
                    scores,
                    costs,
                    run.generations,
                    run.restarts,
                    run.seconds,
                )
            })
        });
        write_csv(&folder.join("runs.csv"), heading, rows)?;

        let rows =
            self.pairs.iter().map(|pair| Pair { a: cell(&pair.a), b: cell(&pair.b), ..*pair });
        write_csv(
            &folder.join("pairs.csv"),
            "a,b,a_fitter,fitness_p,success_p,a_sooner,cost_p",
            rows,
        )
    }
}

/// A label that a spreadsheet will not take for a formula.
pub(super) fn cell(label: &str) -> String {
    let is_formula = label.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{label}") } else { label.into() }
}

pub(super) fn write_csv(
    path: &Path,
    heading: &str,
    mut rows: impl Iterator<Item: Serialize>,
) -> Result<()> {
    files::replace_with(path, |file| {
        let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(file);
        csv.write_record(heading.split(','))
            .and_then(|()| rows.try_for_each(|row| csv.serialize(row)))
            .map_err(Error::writing(path))?;
        csv.flush().map_err(Error::writing(path))
    })
}
