//! What episodes came to.

use serde::{Deserialize, Serialize};

use super::kernel::RESULT_FIELDS;
use crate::optimizer::{Part, Score};

/// The results of episodes, one after another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcomes {
    /// Per episode: fitness, success, steps, the metrics, the descriptor, any running totals.
    pub(super) values: Vec<f32>,
    pub(super) metrics: usize,
    pub(super) axes: usize,
    pub(super) width: usize,
    /// For a controller that learns, each genome at the end of its first episode.
    pub(super) learned: Vec<f32>,
    /// Per episode, what it adds to the running normalisation.
    pub(super) moments: Vec<f64>,
}

impl Outcomes {
    fn row(&self, episode: usize) -> &[f32] {
        &self.values[episode * self.width..][..self.width]
    }

    /// An episode's fitness.
    pub fn fitness(&self, episode: usize) -> f32 {
        self.row(episode)[0]
    }

    /// Whether it was a success.
    pub fn success(&self, episode: usize) -> bool {
        self.row(episode)[1] > 0.0
    }

    /// The steps it took.
    pub fn steps(&self, episode: usize) -> u32 {
        self.row(episode)[2] as u32
    }

    /// Its metrics, in the order of the task's names.
    pub fn metrics(&self, episode: usize) -> &[f32] {
        &self.row(episode)[RESULT_FIELDS..][..self.metrics]
    }

    /// Its behaviour.
    pub fn descriptor(&self, episode: usize) -> &[f32] {
        &self.row(episode)[RESULT_FIELDS + self.metrics..][..self.axes]
    }

    /// For each epoch that it reached, its reward and the task's tallies up to that epoch's end.
    pub(crate) fn totals(&self, episode: usize) -> &[f32] {
        &self.row(episode)[RESULT_FIELDS + self.metrics + self.axes..]
    }

    /// The mean result of these episodes.
    pub fn score(&self, episodes: impl ExactSizeIterator<Item = usize>) -> Score {
        let (count, mut sum, mut squares) = (episodes.len() as f64, Score::default(), 0.0);
        for episode in episodes {
            let fitness = f64::from(self.fitness(episode));
            (sum.fitness, squares) = (sum.fitness + fitness, squares + fitness * fitness);
            sum.success_rate += f64::from(self.success(episode));
            sum.steps += u64::from(self.steps(episode));
        }
        let fitness = sum.fitness / count;
        let error = if count > 1.0 {
            ((squares / count - fitness * fitness).max(0.0) / (count - 1.0)).sqrt()
        } else {
            0.0
        };
        Score { fitness, error, success_rate: sum.success_rate / count, ..sum }
    }

    /// The episodes that their block left unfinished.
    pub(super) fn stragglers(&self) -> impl Iterator<Item = usize> {
        (0..self.values.len() / self.width.max(1)).filter(|&episode| self.steps(episode) == 0)
    }

    pub(super) fn copy(&mut self, to: usize, other: &Self, from: usize) {
        self.values[to * self.width..][..self.width].copy_from_slice(other.row(from));
    }

    /// Sums each genome's episodes in order, so that the result does not depend on the blocks.
    pub(super) fn sum_into(&self, part: &mut Part) {
        let (count, axes) = (part.scores.len(), part.shape.descriptor);
        let episodes = self.values.len() / self.width / count;
        for (genome, score) in part.scores.iter_mut().enumerate() {
            let own = || (0..episodes).map(|episode| episode * count + genome);
            *score = self.score(own());
            for axis in 0..axes {
                let sum: f32 = own().map(|index| self.descriptor(index)[axis]).sum();
                part.descriptors[genome * axes + axis] = sum / episodes as f32;
            }
        }
        part.learned.copy_from_slice(&self.learned);
    }

    pub(super) fn join(mut self, next: Self) -> Self {
        self.values.extend(next.values);
        self.learned.extend(next.learned);
        self.moments.extend(next.moments);
        self
    }
}
