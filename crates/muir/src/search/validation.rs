//! Picks the champion on episodes that training never saw.

use super::{Best, Progress, Search};
use crate::error::Result;
use crate::evaluator::{Episodes, Evaluator, Purpose};
use crate::optimizer::{Batch, Candidates, Score};

/// A challenger that reached the target in training is validated this many times sooner.
const PROMISING: f64 = 10.0;

/// A genome to validate, the evaluator's state for it, and its training fitness if that is known.
type Entrant = (Vec<f32>, Vec<f64>, Option<f64>);

impl Search {
    /// Noisy tasks are validated at ever longer intervals, which keeps the cost a small share of
    /// training and the champion never much behind it.
    pub(super) fn is_validation_due(&self) -> bool {
        let Some(challenger) = &self.progress.challenger else { return false };
        let promising = self.rules.reaches_target(challenger.fitness, challenger.solved);
        let spacing =
            self.rules.episodes.validation_spacing / if promising { PROMISING } else { 1.0 };
        !self.session.space().noisy
            || self.progress.evaluations as f64
                >= self.progress.validated_at as f64 * (1.0 + spacing)
    }

    /// Tries the latest generation's best, and the optimiser's centre, for champion.
    pub(super) fn validate(
        &self,
        evaluator: &dyn Evaluator,
        is_last: bool,
        progress: &mut Progress,
    ) -> Result<()> {
        let Some(challenger) = progress.challenger.take() else { return Ok(()) };
        progress.validated_at = progress.evaluations;
        let noisy = self.session.space().noisy;
        // The best of many noisy scores flatters. If even that is no better, it is not worth trying.
        let hopeless = noisy
            && !self.rules.trial
            && progress.champion.as_ref().is_some_and(|c| {
                (challenger.solved, challenger.fitness) <= (c.solved, c.validation_fitness)
            });
        let best =
            (!hopeless).then_some((challenger.genes, challenger.state, Some(challenger.fitness)));
        let centre = self
            .session
            .centre()
            .filter(|_| noisy)
            .map(|genes| (genes, progress.state.clone(), None));

        let entrants = Vec::from_iter(best.into_iter().chain(centre));
        for (genes, state, fitness) in self.screen(evaluator, entrants, is_last, progress)? {
            let score = |episodes| {
                self.score(evaluator, &genes, &state, episodes).map(|batch| batch.scores()[0])
            };
            let validation = score(self.rules.episodes_for(Purpose::Validation))?;
            progress.validation_steps += validation.steps;
            let (validation_fitness, solved) =
                (validation.fitness, self.rules.is_solved_by(&validation));
            // Of two learners that score alike, the later has learned more.
            let edge = if self.session.space().learns {
                validation_fitness.next_up()
            } else {
                validation_fitness
            };
            if validation_fitness.is_finite() && progress.would_be_champion(edge, solved) {
                let fitness =
                    fitness.map_or_else(|| score(self.training()).map(|s| s.fitness), Ok)?;
                // A file cannot hold a score that is not finite.
                let fitness = if fitness.is_finite() { fitness } else { validation_fitness };
                let evaluations = progress.evaluations;
                progress.crown(Best {
                    genes,
                    state,
                    fitness,
                    validation_fitness,
                    solved,
                    evaluations,
                });
            }
        }
        Ok(())
    }

    /// Where episodes are dear, a few of them pick the one entrant that is worth them all. Until the
    /// evaluations are four times the champion's, only one that looks like reaching the target is.
    fn screen(
        &self,
        evaluator: &dyn Evaluator,
        entrants: Vec<Entrant>,
        is_last: bool,
        progress: &mut Progress,
    ) -> Result<Vec<Entrant>> {
        let (count, whole) =
            (self.rules.episodes.screening, self.rules.episodes_for(Purpose::Validation));
        if !(1..whole.count).contains(&count) {
            return Ok(entrants);
        }
        let (episodes, mut leader) =
            (Episodes { count, frozen: whole.frozen * count / whole.count, ..whole }, None);
        // A centre comes last, and nearly always beats the luckiest sample.
        let skipped = if is_last { 0 } else { entrants.len().saturating_sub(1) };
        for entrant in entrants.into_iter().skip(skipped) {
            let score = self.score(evaluator, &entrant.0, &entrant.1, episodes)?.scores()[0];
            progress.validation_steps += score.steps;
            if leader.as_ref().is_none_or(|(best, _): &(Score, _)| {
                score.fitness >= best.fitness || best.fitness.is_nan()
            }) {
                leader = Some((score, entrant));
            }
        }

        let is_worth = |(score, _): &(Score, _)| {
            progress.champion.as_ref().is_none_or(|champion| {
                let is_due = is_last || progress.evaluations >= 4 * champion.evaluations;
                let is_promising = self.rules.reaches_target(
                    score.fitness,
                    self.rules.is_solved_by(&Score { error: score.error / 4.0, ..*score }),
                );
                (is_promising || is_due)
                    && score.fitness + score.error >= champion.validation_fitness
            })
        };
        Ok(Vec::from_iter(leader.filter(is_worth).map(|(_, entrant)| entrant)))
    }

    pub(super) fn score(
        &self,
        evaluator: &dyn Evaluator,
        genes: &[f32],
        state: &[f64],
        episodes: Episodes,
    ) -> Result<Batch> {
        let mut batch = Batch::default();
        batch.reshape(1, self.session.space().shape());
        batch.state = state.to_vec();
        evaluator.evaluate(
            &mut batch,
            &|one: Candidates| one.genes.copy_from_slice(genes),
            episodes,
        )?;
        Ok(batch)
    }
}
