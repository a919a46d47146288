//! A study's charts, and the page that shows them.

use std::collections::BTreeSet;

use askama::Template;

use super::chart::{Axis, Chart, Series};
use super::statistics::{quartiles, rate_interval};
use super::tables::{cell, write_csv};
use super::{Comparison, Contender};
use crate::error::Result;
use crate::files;
use crate::report::render;
use crate::run::folder::{Folder, file_name};
use crate::search::StopReason;

/// Budgets at which each line is drawn.
const POINTS: u32 = 200;
const STYLE: &str =
    concat!(include_str!("../../templates/page.css"), include_str!("../../templates/study.css"));

#[derive(Template)]
#[template(path = "study.html")]
struct Page<'a> {
    comparison: &'a Comparison,
    summary: Vec<[String; 8]>,
    pairs: Vec<[String; 5]>,
    figures: Vec<Figure>,
}

struct Figure {
    title: String,
    caption: &'static str,
    file: String,
    svg: String,
}

impl Comparison {
    pub(super) fn write(&self, folder: &Folder) -> Result<()> {
        self.write_tables(folder.path())?;
        let budget = self.budget_axis();
        let mut figures = Vec::new();
        let mut add =
            |[title, file]: [&str; 2], caption, labels: [&str; 2], axes, series: &[Series]| {
                let svg = render(&Chart::new(title, labels, axes, series))?;
                files::replace(&folder.prepare(&format!("charts/{file}.svg"))?, &svg)?;
                let rows = series.iter().flat_map(|line| {
                    line.points.iter().map(|&(x, y)| (cell(line.label), x as u64, y))
                });
                let heading = format!("experiment,{},low,value,high", labels[0]);
                write_csv(&folder.join(&format!("charts/{file}.csv")), &heading, rows)?;
                figures.push(Figure { title: title.into(), caption, file: file.into(), svg });
                Ok::<_, crate::Error>(())
            };

        let lives = self.experiments.iter().filter_map(|one| one.runs.first()?.test_life.as_ref());
        for name in BTreeSet::from_iter(lives.flat_map(|life| life.series.keys())) {
            let lines = Vec::from_iter(
                self.experiments
                    .iter()
                    .map(|one| Series { label: &one.name, points: one.by_epoch(name) }),
            );
            let points = lines.iter().flat_map(|line| &line.points);
            let axes = [
                Axis::around(points.clone().map(|point| point.0)),
                Axis::around(points.flat_map(|point| point.1).chain([0.0])),
            ];
            let file = format!("life-{}", file_name(name).trim_matches('-').replace("--", "-"));
            let caption = "The champions' mean on fresh episodes, with its 95% interval over the seeds shaded.";
            add(
                [&format!("Through life: {name}"), &file],
                caption,
                ["epoch", &format!("{name} per epoch")],
                axes,
                &lines,
            )?;
        }

        let curves = self.series(budget, |one, spent| {
            let so_far = |curve: &Vec<(u64, u64, f64)>| {
                let reached = curve.partition_point(|point| {
                    (if self.in_steps { point.1 } else { point.0 }) as f64 <= spent
                });
                Some(curve[reached.checked_sub(1)?].2)
            };
            one.curves
                .iter()
                .map(so_far)
                .collect::<Option<Vec<_>>>()
                .map(|values| quartiles(&values))
        });
        let range =
            Axis::around(curves.iter().flat_map(|line| &line.points).flat_map(|point| point.1));
        let caption =
            "The median of the champions so far, with the middle half of the runs shaded.";
        add(
            ["Learning curves", "curves"],
            caption,
            [self.unit(), &self.fitness],
            [budget, range],
            &curves,
        )?;

        if self.experiments.iter().any(|one| one.solved > 0) {
            let successes = self.series(budget, |one, spent| {
                let solved =
                    one.costs(self.in_steps).into_iter().filter(|&cost| cost <= spent).count();
                let [low, high] = rate_interval(solved, one.runs.len());
                Some([low, solved as f64 / one.runs.len() as f64, high].map(|share| 100.0 * share))
            });
            let caption =
                "The share of runs that had solved the task, with its 95% interval shaded.";
            add(
                ["Success over budget", "success"],
                caption,
                [self.unit(), "runs solved (%)"],
                [budget, Axis::around([0.0, 100.0].into_iter())],
                &successes,
            )?;
        }

        let page = Page {
            comparison: self,
            summary: self.summary_table(),
            pairs: self.pair_table(),
            figures,
        };
        files::replace(&folder.join(Self::REPORT), render(&page)?)
    }

    /// The most that any of an experiment's runs spent.
    fn spent(&self, one: &Contender) -> f64 {
        one.runs
            .iter()
            .map(|run| if self.in_steps { run.steps } else { run.evaluations })
            .max()
            .unwrap_or(1) as f64
    }

    /// Logarithmic where the experiments' costs differ too much to share a linear axis.
    fn budget_axis(&self) -> Axis {
        let high = self.experiments.iter().map(|one| self.spent(one)).fold(1.0, f64::max);
        let typical = |one: &Contender| {
            let spent = self.spent(one);
            quartiles(&Vec::from_iter(one.costs(self.in_steps).iter().map(|cost| cost.min(spent))))
                [1]
        };
        let log = self.experiments.iter().any(|one| 12.0 * typical(one) < high);
        let firsts =
            self.experiments.iter().flat_map(|one| &one.curves).filter_map(|curve| curve.first());
        let first =
            firsts.map(|point| if self.in_steps { point.1 } else { point.0 }).min().unwrap_or(1);
        Axis { low: if log { (first as f64).min(high / 12.0) } else { 0.0 }, high, log }
    }

    /// Each experiment's line, up to where its budget ended. One whose runs all reached their
    /// target goes on to the edge.
    fn series(
        &self,
        budget: Axis,
        value: impl Fn(&Contender, f64) -> Option<[f64; 3]>,
    ) -> Vec<Series<'_>> {
        let mut lines = Vec::new();
        for one @ Contender { name, runs, .. } in &self.experiments {
            let end = if runs.iter().all(|run| run.stop == StopReason::Target) {
                budget.high
            } else {
                self.spent(one)
            };
            let grid =
                (0..POINTS).map(|index| budget.at(f64::from(index) / f64::from(POINTS)).round());
            let mut budgets: Vec<f64> = grid.filter(|&spent| spent < end).chain([end]).collect();
            budgets.dedup();
            let points = budgets.into_iter().filter_map(|spent| Some((spent, value(one, spent)?)));
            lines.push(Series { label: name, points: points.collect() });
        }
        lines
    }
}
