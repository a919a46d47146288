//! Moves genomes into lanes, and results out of them.

use super::kernel::{Job, Rows};
use super::{Outcomes, Simulator};
use crate::error::Result;
use crate::evaluator::Episodes;
use crate::lanes::{Backend, Buffer};

const STRETCH: usize = 128;

/// The work of one lane.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub genome: &'a [f32],
    pub episode: usize,
}

/// As many pairs as one backend has lanes, or fewer.
pub(super) struct Block<'a> {
    pub backend: Backend,
    pub pairs: &'a [Pair<'a>],
    pub episodes: Episodes,
    /// How many long episodes it may leave unfinished.
    pub stragglers: usize,
}

impl Block<'_> {
    /// Lays the block out in `buffer`, ready for the kernel.
    pub fn load<'a>(&self, simulator: &'a Simulator, buffer: &'a mut Buffer) -> Job<'a> {
        let lanes = self.backend.lanes();
        let floats = buffer.floats(Rows::<f32>::count(simulator) * lanes);
        let rows = Rows::split(simulator, floats, lanes);
        for lane in 0..lanes {
            // Spare lanes repeat the last pair, so that they hold nothing that a task could trip on.
            let Pair { episode, .. } = self.pairs[lane.min(self.pairs.len() - 1)];
            (rows.episode[lane], rows.live[lane]) =
                (episode as f32, f32::from(lane < self.pairs.len()));
            for (index, &gene) in
                simulator.rival.iter().flat_map(|rival| rival.genome(episode)).enumerate()
            {
                rows.rival_genes[index * lanes + lane] = gene;
            }
        }
        // A stretch of genes at a time, so that the rows that are written stay in the cache.
        for (stretch, genes) in rows.genes.chunks_mut(STRETCH * lanes).enumerate() {
            for lane in 0..lanes {
                let genome =
                    &self.pairs[lane.min(self.pairs.len() - 1)].genome[stretch * STRETCH..];
                genes.chunks_exact_mut(lanes).zip(genome).for_each(|(row, &gene)| row[lane] = gene);
            }
        }
        Job { simulator, episodes: self.episodes, stragglers: self.stragglers, floats }
    }

    pub fn play(&self, simulator: &Simulator, buffer: &mut Buffer) -> Result<Outcomes> {
        let mut job = self.load(simulator, buffer);
        simulator.task.inside()?.play(self.backend, &mut job)?;
        Ok(self.unload(job))
    }

    pub fn unload(&self, job: Job) -> Outcomes {
        let (simulator, lanes) = (job.simulator, self.backend.lanes());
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
        let in_first_episode = self.pairs.partition_point(|pair| pair.episode == 0);
        Outcomes {
            moments: Vec::new(),
            values: unload(rows.results, self.pairs.len()),
            metrics: simulator.spec().metrics.len(),
            axes: simulator.spec().descriptor.len(),
            width: rows.results.len() / lanes,
            learned: unload(rows.learned, in_first_episode),
        }
    }
}
