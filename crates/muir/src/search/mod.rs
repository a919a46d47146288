//! The search loop: ask, evaluate, tell, keep the champion, and know when to stop.

mod curve;
mod progress;
mod rules;
mod validation;

use std::time::Instant;

pub use curve::{Curve, Row};
pub use progress::{Best, Progress};
pub use rules::{EpisodeSettings, Rules, StopReason, StopSettings};

use crate::error::{Error, Result};
use crate::evaluator::{Episodes, Evaluator, Purpose, variation_key};
use crate::optimizer::{AnyOptimizer, Batch, RestartSettings, Session};

/// A search in progress. Between any two steps it can be saved, and go on to the same result.
pub struct Search {
    session: Session,
    rules: Rules,
    progress: Progress,
    batch: Batch,
}

/// How a search ended.
#[derive(Clone, Debug)]
pub struct Conclusion {
    /// Why it stopped.
    pub reason: StopReason,
    /// The champion.
    pub champion: Best,
    /// The counters and the curve.
    pub progress: Progress,
    /// The part of a generation that it stopped in, if it did.
    pub partial_row: Option<Row>,
}

impl Search {
    /// A search that has not begun.
    pub fn new(optimizer: AnyOptimizer, restart: RestartSettings, rules: Rules) -> Self {
        let session = Session::new(optimizer, restart, variation_key(rules.seed));
        Self { session, rules, progress: Progress::default(), batch: Batch::default() }
    }

    /// The counters and the champion so far.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Goes on until a limit is reached or the evaluator is interrupted. `observe` is called after
    /// every step, with a row whenever a generation has ended.
    pub fn run(
        &mut self,
        evaluator: &dyn Evaluator,
        mut observe: impl FnMut(&Self, Option<&Row>) -> Result<()> + Send,
    ) -> Result<StopReason> {
        let mut work = || {
            let (started, before) = (Instant::now(), self.progress.seconds);
            loop {
                self.session.check()?;
                self.progress.seconds = before + started.elapsed().as_secs_f64();
                let step = if self.progress.closing {
                    self.close_generation(evaluator).map(Some)
                } else if let Some(reason) =
                    self.rules.reason_to_stop(&self.progress, self.next_cost())
                {
                    return Ok(reason);
                } else if self.begins_with_start() {
                    self.score_start(evaluator).map(|()| None)
                } else {
                    self.round(evaluator).map(|()| None)
                };
                match step {
                    Err(Error::Interrupted) => return Ok(StopReason::Interrupted),
                    step => observe(self, step?.as_ref())?,
                }
            }
        };
        // Inside the pool this thread is a worker too, so a small round needs no hand-over.
        if evaluator.is_threaded() { rayon::scope(|_| work()) } else { work() }
    }

    /// Spends what is left of the evaluations on part of a round, and validates the last
    /// challenger. The search itself is unchanged, so a larger budget goes on as if it never stopped.
    pub fn conclude(
        &mut self,
        evaluator: &dyn Evaluator,
        mut reason: StopReason,
    ) -> Result<Conclusion> {
        let (started, mut progress) = (Instant::now(), self.progress.clone());
        let left = self.rules.stop.evaluations.0.saturating_sub(progress.evaluations);
        if reason == StopReason::Evaluations && left > 0 {
            self.evaluate(evaluator, left as usize)?;
            let validated = self.is_validated();
            progress.count(&mut self.batch, &self.rules, validated);
        }
        if !self.rules.is_reached(&progress) {
            self.validate(evaluator, true, &mut progress)?;
        }
        progress.seconds += started.elapsed().as_secs_f64();
        if reason != StopReason::Interrupted && self.rules.is_reached(&progress) {
            reason = StopReason::Target;
        }
        let champion = progress.champion.clone().ok_or_else(|| match reason {
            StopReason::Interrupted => Error::Interrupted,
            _ => Error::Failed(format!(
                "the search ended with no candidate of finite fitness{}",
                self.hint()
            )),
        })?;
        let partial_row = progress.partial_row(self.session.restarts());
        progress.curve.finish(partial_row.clone(), champion.validation_fitness);
        Ok(Conclusion { reason, champion, progress, partial_row })
    }

    /// The state, for [`Search::restore`].
    pub fn save(&self) -> Result<Vec<u8>> {
        self.session.check()?;
        postcard::to_stdvec(&(&self.progress, self.session.save()?))
            .map_err(|cause| Error::Failed(format!("cannot save the search: {cause}")))
    }

    /// Goes back to a state that a search with the same settings saved.
    pub fn restore(&mut self, saved: &[u8]) -> Result<()> {
        let (progress, session): (Progress, &[u8]) = postcard::from_bytes(saved)
            .map_err(|cause| Error::Input(format!("the search's state is damaged: {cause}")))?;
        self.session.restore(session)?;
        self.progress = progress;
        Ok(())
    }

    /// If the search has no whole round left to run, the evaluations that it will end with.
    pub(crate) fn last_evaluation(&self) -> Option<u64> {
        let reason = self.rules.reason_to_stop(&self.progress, self.next_cost())?;
        let limit =
            if reason == StopReason::Evaluations { self.rules.stop.evaluations.0 } else { 0 };
        Some(limit.max(self.progress.evaluations))
    }

    /// Whether a training score is not enough to make a champion.
    fn is_validated(&self) -> bool {
        self.session.space().noisy || self.rules.trial
    }

    /// What may lie behind scores that are not finite.
    fn hint(&self) -> &'static str {
        if self.session.space().learns {
            "; the learning diverged, so lower controller.rate"
        } else {
            ""
        }
    }

    fn begins_with_start(&self) -> bool {
        self.progress.evaluations == 0 && self.session.space().start.is_some()
    }

    /// Evaluations that the next step takes.
    fn next_cost(&self) -> u64 {
        if self.begins_with_start() { 1 } else { self.session.ask().0 as u64 }
    }

    fn training(&self) -> Episodes {
        self.rules.episodes_for(Purpose::Training(self.session.rounds()))
    }

    /// A given start is scored first, so that the champion is never worse than it.
    fn score_start(&mut self, evaluator: &dyn Evaluator) -> Result<()> {
        let mut batch =
            self.score(evaluator, &self.session.space().origin(), &[], self.training())?;
        let mut progress = self.progress.clone();
        progress.count(&mut batch, &self.rules, self.is_validated());
        self.validate(evaluator, false, &mut progress)?;
        self.progress = progress;
        Ok(())
    }

    /// Scores the next round, or its first `most` candidates.
    fn evaluate(&mut self, evaluator: &dyn Evaluator, most: usize) -> Result<()> {
        let ((candidates, shape), episodes) = (self.session.ask(), self.training());
        self.batch.reshape(candidates.min(most), shape);
        self.batch.state.clone_from(&self.progress.state);
        evaluator.evaluate(&mut self.batch, &|candidates| self.session.sample(candidates), episodes)
    }

    fn round(&mut self, evaluator: &dyn Evaluator) -> Result<()> {
        self.evaluate(evaluator, usize::MAX)?;
        let validated = self.is_validated();
        self.progress.count(&mut self.batch, &self.rules, validated);
        if let Some(state) = self.batch.next_state.take() {
            self.progress.state = state;
        }
        if self.session.space().inherits {
            self.batch.inherit();
        }
        self.progress.closing = self.session.tell(&self.batch);
        Ok(())
    }

    fn close_generation(&mut self, evaluator: &dyn Evaluator) -> Result<Row> {
        self.progress.mark_milestone();
        if self.is_validation_due() {
            let mut progress = self.progress.clone();
            self.validate(evaluator, false, &mut progress)?;
            self.progress = progress;
        }
        let hint = self.hint();
        self.progress.close_generation(self.session.restarts()).ok_or_else(|| {
            let generation = self.progress.generations + 1;
            Error::Failed(format!(
                "no candidate of generation {generation} had a finite fitness{hint}"
            ))
        })
    }
}
