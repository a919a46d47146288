//! Moves genomes into lanes, and results out of them.

use std::ops::Range;

use super::Simulator;
use super::kernel::{Job, RESULT_FIELDS, Rows};
use crate::error::Result;
use crate::evaluator::Episodes;
use crate::lanes::{Backend, Buffer};
use crate::optimizer::Score;

/// The results of episodes, one after another.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcomes {
    /// Per episode: fitness, success, steps, the metrics, the descriptor.
    values: Vec<f32>,
    metrics: usize,
    width: usize,
    /// For a controller that learns, each genome at the end of its first episode.
    pub(super) learned: Vec<f32>,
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
        &self.row(episode)[RESULT_FIELDS + self.metrics..]
    }

    /// The mean result of these episodes.
    pub fn score(&self, episodes: impl ExactSizeIterator<Item = usize>) -> Score {
        let (count, mut sum) = (episodes.len() as f64, Score::default());
        for episode in episodes {
            sum.fitness += f64::from(self.fitness(episode));
            sum.success_rate += f64::from(self.success(episode));
            sum.steps += u64::from(self.steps(episode));
        }
        Score { fitness: sum.fitness / count, success_rate: sum.success_rate / count, ..sum }
    }

    pub(super) fn join(mut self, next: Self) -> Self {
        self.values.extend(next.values);
        self.learned.extend(next.learned);
        self
    }
}

/// As many (genome, episode) pairs as one backend has lanes, or fewer.
pub(super) struct Block<'a> {
    pub backend: Backend,
    pub genomes: &'a [f32],
    /// Number of genomes.
    pub count: usize,
    pub pairs: Range<usize>,
    pub episodes: Episodes,
}

impl Block<'_> {
    /// Lays the block out in `buffer`, ready for the kernel.
    pub fn load<'a>(&self, simulator: &'a Simulator, buffer: &'a mut Buffer) -> Job<'a> {
        let (lanes, genes) = (self.backend.lanes(), simulator.genes());
        let floats = buffer.floats(Rows::<f32>::count(simulator) * lanes);
        let rows = Rows::split(simulator, floats, lanes);
        let (mut episode, mut genome) =
            (self.pairs.start / self.count, self.pairs.start % self.count);
        let mut starts = Vec::with_capacity(lanes);
        for lane in 0..lanes {
            rows.episode[lane] = episode as f32;
            rows.live[lane] = f32::from(lane < self.pairs.len());
            starts.push(genome * genes);
            // Spare lanes repeat the last pair, so that they hold nothing that a task could trip on.
            if lane + 1 < self.pairs.len() {
                (episode, genome) =
                    if genome + 1 < self.count { (episode, genome + 1) } else { (episode + 1, 0) };
            }
        }
        for (gene, row) in rows.genes.chunks_exact_mut(lanes).enumerate() {
            for (value, start) in row.iter_mut().zip(&starts) {
                *value = self.genomes[start + gene];
            }
        }
        Job { simulator, episodes: self.episodes, floats }
    }

    pub fn play(&self, simulator: &Simulator, buffer: &mut Buffer) -> Result<Outcomes> {
        let mut job = self.load(simulator, buffer);
        simulator.task.0.play(self.backend, &mut job)?;

        let lanes = self.backend.lanes();
        let rows = Rows::split(simulator, job.floats, lanes);
        let unload = |rows: &[f32], used: usize| {
            let width = rows.len() / lanes;
            let mut values = vec![0.0; used * width];
            for (field, row) in rows.chunks_exact(lanes).enumerate() {
                for (lane, &value) in row[..used].iter().enumerate() {
                    values[lane * width + field] = value;
                }
            }
            values
        };
        let in_first_episode = self.count.saturating_sub(self.pairs.start).min(self.pairs.len());
        Ok(Outcomes {
            values: unload(rows.results, self.pairs.len()),
            metrics: simulator.spec().metrics.len(),
            width: rows.results.len() / lanes,
            learned: unload(rows.learned, in_first_episode),
        })
    }
}
