//! How a robot's champion fares as its robot gets worse.

use serde::Serialize;

use super::{EvalOptions, Evaluation};
use crate::champion::Champion;
use crate::error::{Error, Result};
use crate::interface::Role;
use crate::settings::parse_assignment;
use crate::study::statistics::rate_interval;
use crate::text::rounded;

const UNSEEN: &str = "task.layout=0";

/// The results under one condition.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Condition {
    /// What is different.
    pub name: String,
    /// The setting that makes it so, as `KEY=VALUE`.
    pub set: String,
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
    /// each range sensor dead in turn.
    pub fn check(champion: &Champion, options: &EvalOptions) -> Result<Vec<Self>> {
        if !champion.task.contains_key("robot") {
            return Err(Error::Input(
                "a robustness check is for the champion of a robot's task".into(),
            ));
        }
        let mut changes = vec![("unseen layouts".to_owned(), UNSEEN.to_owned())];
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

        let check = |(name, set): (String, String)| {
            let (key, value) = parse_assignment(&set)?;
            let mut options = options.clone();
            options.overrides.extend([("task.layout".into(), 0.into()), (key.into(), value)]);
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
        changes.into_iter().map(check).collect()
    }

    /// A heading and a row for each condition.
    pub fn table(conditions: &[Self]) -> Vec<[String; 5]> {
        let row = |one: &Self| {
            let [low, high] = one.success_interval.map(|end| 100.0 * end);
            let unseen = if one.set == UNSEEN { String::new() } else { format!("--set {UNSEEN} ") };
            let replay = format!("{unseen}--set '{}' --replay {}", one.set, one.worst_episode);
            [
                one.name.clone(),
                format!("{:.1}%", 100.0 * one.success_rate),
                format!("{low:.0}% to {high:.0}%"),
                rounded(one.fitness),
                replay,
            ]
        };
        let heading = ["condition", "successes", "95% interval", "fitness", "its worst episode"]
            .map(Into::into);
        [heading].into_iter().chain(conditions.iter().map(row)).collect()
    }
}
