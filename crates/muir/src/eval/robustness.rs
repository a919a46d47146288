//! How a robot's champion fares as its robot gets worse.

use serde::Serialize;

use super::{EvalOptions, Evaluation};
use crate::champion::Champion;
use crate::error::{Error, Result};
use crate::interface::Role;
use crate::settings::{Settings, parse_assignment, to_table};
use crate::study::statistics::rate_interval;
use crate::task::arena::Ranges;
use crate::text::{percent_interval, rounded};

/// The results under one condition.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Condition {
    /// What is different.
    pub name: String,
    /// The settings that make it so, each as `KEY=VALUE`.
    pub set: Vec<String>,
    /// The share of successes, and Wilson's 95% interval.
    pub success_rate: f64,
    #[allow(missing_docs)]
    pub success_interval: [f64; 2],
    /// The mean fitness.
    pub fitness: f64,
    /// The number of its worst episode.
    pub worst_episode: usize,
}

impl Condition {
    /// Tries a champion on unseen layouts, then with more noise, mismatched motors, latency, and
    /// each range sensor dead in turn. The ranges that it trained with are off, so that any two
    /// champions meet the same conditions.
    pub fn check(champion: &Champion, options: &EvalOptions) -> Result<Vec<Self>> {
        if !champion.task.contains_key("robot") {
            return Err(Error::Input(
                "a robustness check is for the champion of a robot's task".into(),
            ));
        }
        let mut base = vec!["task.layout=0".to_owned()];
        for (key, exact) in to_table(&Ranges::default().fields()) {
            let trained = champion.task.get("ranges").and_then(|ranges| ranges.get(&key));
            let key = format!("task.ranges.{key}");
            let is_given =
                options.overrides.iter().any(|(given, _)| *given == key || given == "task.ranges");
            if trained.is_some_and(|range| *range != exact) && !is_given {
                base.push(format!("{key}={exact}").replace(' ', ""));
            }
        }
        let mut changes = Vec::new();
        changes.extend(
            [2, 3, 5].map(|times| (format!("noise × {times}"), format!("task.noise={times}"))),
        );
        let mismatch = |share: f64| {
            (
                format!("motors {}% apart", rounded(100.0 * share)),
                format!("task.ranges.motor_mismatch=[{share},{share}]"),
            )
        };
        changes.extend([0.05, 0.15, 0.3].map(mismatch));
        changes.extend([1, 2, 4].map(|steps| {
            (format!("latency of {steps}"), format!("task.ranges.latency=[{steps},{steps}]"))
        }));
        let sensors = champion
            .interface
            .observations
            .iter()
            .filter(|o| matches!(o.role, Some(Role::Range { .. })));
        changes.extend(sensors.enumerate().map(|(index, sensor)| {
            (format!("{} dead", sensor.name), format!("task.dead_sensors={index}"))
        }));

        let check = |name: String, change: Option<String>| {
            let (set, mut options) =
                (Vec::from_iter(base.iter().cloned().chain(change)), options.clone());
            for assignment in &set {
                let (key, value) = parse_assignment(assignment)?;
                options.overrides.push((key.into(), value));
            }
            let results = Evaluation::new(champion, &options)?.run()?;
            let successes = (results.success_rate * results.episodes as f64).round() as usize;
            let (success_rate, success_interval) =
                (results.success_rate, rate_interval(successes, results.episodes));
            Ok(Self {
                name,
                set,
                success_rate,
                success_interval,
                fitness: results.fitness,
                worst_episode: results.worst_episode,
            })
        };
        let changed = changes.into_iter().map(|(name, change)| check(name, Some(change)));
        [check("unseen layouts".into(), None)].into_iter().chain(changed).collect()
    }

    /// Says how to watch the worst episode of a row of the table.
    pub fn how_to_replay(conditions: &[Self]) -> String {
        let shared = as_options(conditions.first().map_or(&[], |first| &first.set));
        format!(
            "To watch a row's worst episode, replace --robustness with {shared}--report FILE.html and the row's options."
        )
    }

    /// A heading and a row for each condition.
    pub fn table(conditions: &[Self]) -> Vec<[String; 5]> {
        let row = |one: &Self| {
            let own = as_options(&one.set[conditions[0].set.len()..]);
            let replay = format!("{own}--replay {}", one.worst_episode);
            [
                one.name.clone(),
                format!("{:.1}%", 100.0 * one.success_rate),
                percent_interval(one.success_interval),
                rounded(one.fitness),
                replay,
            ]
        };
        let heading = ["condition", "successes", "95% interval", "fitness", "its worst episode"]
            .map(Into::into);
        [heading].into_iter().chain(conditions.iter().map(row)).collect()
    }
}

fn as_options(assignments: &[String]) -> String {
    assignments.iter().map(|assignment| format!("--set \"{assignment}\" ")).collect()
}
