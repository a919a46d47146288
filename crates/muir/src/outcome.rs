//! What a finished search gives, and the shortest way to get it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::champion::Champion;
use crate::error::{Error, Result};
use crate::eval::{Evaluation, Life, Results};
use crate::evaluator::Purpose;
use crate::experiment::{Experiment, Setup};
use crate::search::{Conclusion, Curve, StopReason};

/// The figures of a run: what `muir run --json` prints.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The champion's fitness in training.
    pub fitness: f64,
    /// Its fitness on the validation episodes that picked it.
    pub validation_fitness: f64,
    /// Its mean fitness on fresh episodes: the score to quote.
    pub test_fitness: f64,
    /// The share of those that were successes.
    pub test_success_rate: f64,
    /// The means of the task's other measurements on them.
    pub test_metrics: BTreeMap<String, f64>,
    /// For a controller that can learn, how it did in each epoch of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test_life: Option<Life>,
    /// Whether it solved the task on the validation episodes.
    pub solved: bool,
    /// The evaluations spent when a champion first did.
    pub solved_evaluations: Option<u64>,
    /// The steps spent by then.
    pub solved_steps: Option<u64>,
    /// Why the run stopped.
    pub stop: StopReason,
    /// Candidates scored in training.
    pub evaluations: u64,
    /// Steps of their episodes.
    pub steps: u64,
    /// Steps of validation episodes.
    pub validation_steps: u64,
    /// Generations completed.
    pub generations: u64,
    /// Times that the optimiser started afresh.
    pub restarts: u64,
    /// Candidates whose fitness was not finite.
    pub non_finite: u64,
    /// Time spent searching, validation included.
    pub seconds: f64,
    /// The seed.
    pub seed: u64,
}

/// A finished search.
#[derive(Clone)]
pub struct Outcome {
    /// Its figures.
    pub summary: Summary,
    /// Its champion.
    pub champion: Champion,
    /// Its learning curve.
    pub curve: Curve,
    /// The champion's results on fresh episodes.
    pub test: Results,
    pub(crate) evaluation: Evaluation,
    pub(crate) setup: Setup,
    pub(crate) milestones: Vec<(u64, Vec<f32>)>,
}

impl Outcome {
    /// Tests the champion of a concluded search.
    pub fn new(setup: &Setup, conclusion: Conclusion) -> Result<Self> {
        let Conclusion { reason, champion: best, progress, .. } = conclusion;
        let (seed, episodes) = (setup.rules.seed, setup.rules.episodes_for(Purpose::Test));
        let mut model = setup.model.clone();
        model.simulator = model.simulator.under(&best.state);
        if setup.rules.episodes.frozen_test {
            model.simulator = model.simulator.frozen();
        }
        let evaluation = Evaluation { model, genome: best.genes.clone(), episodes };
        let test = evaluation.run()?;
        let summary = Summary {
            fitness: best.fitness,
            validation_fitness: best.validation_fitness,
            test_fitness: test.fitness,
            test_success_rate: test.success_rate,
            test_metrics: test.metrics.clone(),
            test_life: test.life.clone(),
            solved: best.solved,
            solved_evaluations: progress.solved_at.map(|at| at.0),
            solved_steps: progress.solved_at.map(|at| at.1),
            stop: reason,
            evaluations: progress.evaluations,
            steps: progress.steps,
            validation_steps: progress.validation_steps,
            generations: progress.generations,
            restarts: progress.restarts,
            non_finite: progress.non_finite,
            seconds: progress.seconds,
            seed,
        };
        let champion = setup.model.champion(&best, seed);
        Ok(Self {
            summary,
            champion,
            curve: progress.curve,
            milestones: progress.milestones,
            test,
            evaluation,
            setup: setup.clone(),
        })
    }
}

impl Setup {
    /// Runs to the end in memory. For a folder with checkpoints, see [`Run`](crate::Run).
    pub fn evolve(&self) -> Result<Outcome> {
        let cancel = self.model.simulator.cancel();
        let setup = self.with_behaviours(cancel)?.with_cancel(cancel.clone());
        let (mut search, simulator) = (setup.search(), &setup.model.simulator);
        match search.run(simulator, |_, _| Ok(()))? {
            StopReason::Interrupted => Err(Error::Interrupted),
            reason => Outcome::new(&setup, search.conclude(simulator, reason)?),
        }
    }
}

impl Experiment {
    /// [`Experiment::build`], then [`Setup::evolve`].
    pub fn evolve(&self) -> Result<Outcome> {
        self.build()?.evolve()
    }
}
