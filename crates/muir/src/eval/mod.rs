//! Scoring a champion on fresh episodes.

mod life;
mod robustness;
mod trace;

pub use life::Life;
pub use robustness::Condition;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};

use crate::champion::Champion;
use crate::controller::Controller;
use crate::error::{Error, Result};
use crate::evaluator::{Episodes, Purpose};
use crate::experiment::{Model, Registry};
use crate::search::EpisodeSettings;
use crate::settings::layer::Layer;
use crate::settings::{Settings, Table, Toml};

/// How to evaluate a champion.
#[derive(Clone, Default)]
pub struct EvalOptions {
    /// Unset: 100 where episodes are random, or else 1.
    pub episodes: Option<u64>,
    /// Unset: the seed of its run, which gives the episodes of that run's test.
    pub seed: Option<u64>,
    /// Turns learning and exploration off.
    pub frozen: bool,
    /// Changes to the task, by dotted keys.
    pub overrides: Vec<(String, Toml)>,
    /// Set it to give up on the episodes.
    pub cancel: Arc<AtomicBool>,
    /// The kinds that the champion may name.
    pub registry: Registry,
}

/// A champion and the episodes to try it on.
#[derive(Clone)]
pub struct Evaluation {
    /// Its task and controller.
    pub model: Model,
    pub(crate) genome: Vec<f32>,
    pub(crate) episodes: Episodes,
}

/// A champion's results on fresh episodes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// How many.
    pub episodes: usize,
    /// Their mean fitness.
    pub fitness: f64,
    /// Its standard error; none for one episode.
    pub fitness_error: Option<f64>,
    /// Episodes whose fitness was not finite, as when a learner diverges. They count as the worst of the others.
    pub non_finite: usize,
    /// The share that were successes.
    pub success_rate: f64,
    /// Their mean length.
    pub steps: f64,
    /// The means of the task's other measurements.
    pub metrics: BTreeMap<String, f64>,
    /// For a controller that can learn, how it did in each epoch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub life: Option<Life>,
    /// The number of the first episode with the lowest fitness among the failures, if there are any.
    pub worst_episode: usize,
    /// The seed that they came from.
    pub seed: u64,
}

impl Evaluation {
    /// Rebuilds the champion's task and controller.
    pub fn new(champion: &Champion, options: &EvalOptions) -> Result<Self> {
        let mut overrides = Layer::new(Table::new());
        for (key, value) in &options.overrides {
            if !matches!(key.split('.').next(), Some("task" | "controller")) {
                return Err(Error::setting(
                    key,
                    "only the keys of `task`, and a learner's rule, can change for an evaluation",
                ));
            }
            overrides.set(key, value.clone());
        }
        let mut model = Model::of_champion(champion, &options.registry, overrides)?;
        model.simulator = model.simulator.with_cancel(options.cancel.clone());

        if options.frozen {
            model.simulator = model.simulator.frozen();
        }
        let mut counts = EpisodeSettings::default();
        if let Some(count) = options.episodes {
            let checked = counts.set("test", &Toml::Integer(count.try_into().unwrap_or(i64::MAX)));
            checked.transpose().map_err(|error| error.within("episodes"))?;
        }
        counts.complete(model.simulator.is_random());
        let (seed, count) = (options.seed.unwrap_or(champion.seed), counts.test.unwrap_or(1));
        let episodes = Episodes { seed, purpose: Purpose::Test, count, frozen: 0 };
        Ok(Self { model, genome: champion.parameters.clone(), episodes })
    }

    /// Plays the episodes.
    pub fn run(&self) -> Result<Results> {
        let Episodes { seed, count, .. } = self.episodes;
        let (simulator, genome) = (&self.model.simulator, &self.genome);
        let outcomes = simulator.play(genome, self.episodes)?;
        let finite = (0..count)
            .map(|episode| outcomes.fitness(episode))
            .filter(|fitness| fitness.is_finite());
        let lowest = finite
            .clone()
            .reduce(f32::min)
            .ok_or_else(|| Error::Failed("no episode had a finite fitness".into()))?;
        let fitness_of = |episode| {
            f64::from(
                Some(outcomes.fitness(episode))
                    .filter(|fitness| fitness.is_finite())
                    .unwrap_or(lowest),
            )
        };
        let mean = |value: &dyn Fn(usize) -> f64| (0..count).map(value).sum::<f64>() / count as f64;
        let (score, fitness) = (outcomes.score(0..count), mean(&fitness_of));
        let spread = mean(&|episode| (fitness_of(episode) - fitness).powi(2));
        let metrics = simulator.spec().metrics.iter().enumerate();
        let metrics =
            metrics.map(|(i, name)| (name.clone(), mean(&|e| outcomes.metrics(e)[i].into())));
        let (controller, layout) = (simulator.controller(), simulator.controller().layout());
        let measures = controller.measures(&genome[..layout.genes]).into_iter();
        let worse = |&a: &usize, &b: &usize| {
            outcomes
                .success(a)
                .cmp(&outcomes.success(b))
                .then(fitness_of(a).total_cmp(&fitness_of(b)))
        };
        Ok(Results {
            episodes: count,
            worst_episode: (0..count).min_by(worse).unwrap_or(0),
            fitness,
            fitness_error: (count > 1).then(|| (spread / (count - 1) as f64).sqrt()),
            non_finite: count - finite.count(),
            success_rate: score.success_rate,
            steps: score.steps as f64 / count as f64,
            metrics: metrics.chain(measures.map(|(name, value)| (name.into(), value))).collect(),
            life: layout
                .learns
                .then(|| Life::measure(simulator, genome, self.episodes))
                .transpose()?,
            seed,
        })
    }
}
