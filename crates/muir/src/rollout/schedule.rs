//! Packs (genome, episode) pairs into blocks, and shares the blocks among the threads.

use std::cell::Cell;

use rayon::prelude::*;

use super::block::{Block, Pair};
use super::{Outcomes, Simulator};
use crate::controller::Controller;
use crate::error::Result;
use crate::evaluator::{Episodes, Evaluator, Sampler};
use crate::lanes::{Backend, Buffer};
use crate::limits;
use crate::optimizer::{Batch, Part};

/// A wide block is used while its genes take no more than this. Past it, one vector at a time
/// keeps more of them in the cache.
const WIDE_GENE_BYTES: usize = 512 << 10;

/// With fewer episodes than this, the stragglers of all parts of a batch are finished together.
const POOLED_EPISODES: usize = 8;

thread_local! {
/// A block's memory stays with its thread, and so in that core's cache.
static SCRATCH: Cell<Buffer> = Cell::default();
}

impl Simulator {
    /// The result of each episode of one genome.
    ///
    /// # Panics
    /// If the genome does not have [`Simulator::genes`] genes.
    pub fn play(&self, genome: &[f32], episodes: Episodes) -> Result<Outcomes> {
        assert_eq!(genome.len(), self.genes(), "the genome has the wrong length");
        let mut outcomes = self.play_all(genome, 1, episodes, self.widest(episodes.count))?;
        self.finish(&mut [(genome, 1, &mut outcomes)], episodes)?;
        Ok(outcomes)
    }

    /// The backend for the bulk of `pairs` pairs.
    fn widest(&self, pairs: usize) -> Backend {
        let (narrow, wide) = (self.instructions.narrow(), self.instructions.wide());
        let spills = self.genes() * wide.lanes() * size_of::<f32>() > WIDE_GENE_BYTES;
        let idles_threads = pairs <= narrow.lanes() * rayon::current_num_threads();
        if spills || idles_threads { narrow } else { wide }
    }

    /// Plays every episode with each of `count` genomes, but for stragglers. Outcome `p` is episode
    /// `p / count` of genome `p % count`, so a full block is all in one episode.
    fn play_all(
        &self,
        genomes: &[f32],
        count: usize,
        episodes: Episodes,
        wide: Backend,
    ) -> Result<Outcomes> {
        let genes = self.genes();
        let of_episode = |episode| {
            (0..count).map(move |i| Pair { genome: &genomes[i * genes..][..genes], episode })
        };
        let pairs: Vec<_> = (0..episodes.count).flat_map(of_episode).collect();
        if !self.learns() {
            return self.play_pairs(&pairs, episodes, wide, true);
        }
        let (learning, frozen) = pairs.split_at((episodes.count - episodes.frozen) * count);
        let frozen = self.frozen().play_pairs(frozen, episodes, wide, false)?;
        Ok(match learning {
            [] => Outcomes { learned: genomes.to_vec(), ..frozen },
            _ => self.play_pairs(learning, episodes, wide, false)?.join(frozen),
        })
    }

    /// Plays the stragglers of several calls of `play_all` again from the start, packed together.
    /// Waiting for one long episode would leave the other lanes of its block idle.
    fn finish(
        &self,
        begun: &mut [(&[f32], usize, &mut Outcomes)],
        episodes: Episodes,
    ) -> Result<()> {
        let (genes, mut places, mut pairs) = (self.genes(), Vec::new(), Vec::new());
        for (call, &(genomes, count, ref outcomes)) in begun.iter().enumerate() {
            for index in outcomes.stragglers() {
                places.push((call, index));
                pairs.push(Pair {
                    genome: &genomes[index % count * genes..][..genes],
                    episode: index / count,
                });
            }
        }
        let finished = self.play_pairs(&pairs, episodes, self.widest(pairs.len()), false)?;
        for (from, (call, index)) in places.into_iter().enumerate() {
            begun[call].2.copy(index, &finished, from);
        }
        Ok(())
    }

    fn play_pairs(
        &self,
        mut pairs: &[Pair],
        episodes: Episodes,
        wide: Backend,
        may_leave: bool,
    ) -> Result<Outcomes> {
        if let Some(outside) = self.task.outside().filter(|_| !pairs.is_empty()) {
            return outside.play(self, pairs, episodes);
        }
        let (narrow, mut blocks) = (self.instructions.narrow(), Vec::new());
        while !pairs.is_empty() {
            // A wide block costs about as much as two narrow ones, which wait on latency.
            let backend = if pairs.len() > 2 * narrow.lanes() { wide } else { narrow };
            let (taken, rest) = pairs.split_at(backend.lanes().min(pairs.len()));
            let stragglers = if may_leave && backend != narrow { narrow.lanes() } else { 0 };
            blocks.push(Block { backend, pairs: taken, episodes, stragglers });
            pairs = rest;
        }
        let play = |block: &Block| {
            let mut buffer = SCRATCH.take();
            let outcomes = block.play(self, &mut buffer);
            SCRATCH.set(buffer);
            outcomes
        };
        let outcomes: Result<Vec<_>> = blocks.par_iter().map(play).collect();
        Ok(outcomes?.into_iter().reduce(Outcomes::join).unwrap_or_default())
    }

    /// Finishes the stragglers of these parts, and fills in their results.
    fn score(&self, parts: &mut [(Part, Outcomes)], episodes: Episodes) -> Result<()> {
        let begun =
            parts.iter_mut().map(|(part, outcomes)| (&*part.genes, part.scores.len(), outcomes));
        self.finish(&mut Vec::from_iter(begun), episodes)?;
        for (part, outcomes) in parts {
            outcomes.sum_into(part);
            for (score, genome) in
                part.scores.iter_mut().zip(part.genes.chunks(self.genes().max(1)))
            {
                score.cost = self.controller.cost(&genome[..self.layout.genes]);
                score.fitness -= score.cost;
            }
        }
        Ok(())
    }
}

impl Evaluator for Simulator {
    fn is_threaded(&self) -> bool {
        self.task.outside().is_none()
    }

    fn evaluate(&self, batch: &mut Batch, sample: &Sampler, episodes: Episodes) -> Result<()> {
        if self.task.outside().is_some() {
            return self.under(&batch.state).play_whole(batch, sample, episodes);
        }
        match self.hall(&batch.state, episodes) {
            Some(hall) => {
                Self { rival: Some(hall), ..self.clone() }.play_batch(batch, sample, episodes)?
            }
            None => self.play_batch(batch, sample, episodes)?,
        }
        batch.next_state = self.next_hall(batch, episodes);
        Ok(())
    }
}

impl Simulator {
    /// An outside task gets all of a batch's episodes at once, to group as suits it.
    fn play_whole(&self, batch: &mut Batch, sample: &Sampler, episodes: Episodes) -> Result<()> {
        let (width, mut state) = (self.scaling.moments(), batch.state.clone());
        let mut part = batch.whole();
        sample(part.candidates());
        let outcomes =
            self.play_all(part.genes, part.scores.len(), episodes, self.instructions.narrow())?;
        state.resize(width, 0.0);
        for moments in outcomes.moments.chunks(width.max(1)) {
            state.iter_mut().zip(moments).for_each(|(sum, more)| *sum += more);
        }
        self.score(&mut [(part, outcomes)], episodes)?;
        batch.next_state = Some(state);
        Ok(())
    }

    fn play_batch<'a>(
        &self,
        batch: &'a mut Batch,
        sample: &Sampler,
        episodes: Episodes,
    ) -> Result<()> {
        let wide = self.widest(batch.len() * episodes.count);
        // A part's results are held until they are summed, so parts shrink as episodes multiply.
        let size = wide.lanes().min(limits::EPISODES / episodes.count).max(1);
        let play = |mut part: Part<'a>| {
            sample(part.candidates());
            let outcomes = self.play_all(part.genes, part.scores.len(), episodes, wide)?;
            let waits = episodes.count < POOLED_EPISODES && outcomes.stragglers().next().is_some();
            let mut played = [(part, outcomes)];
            if waits {
                Ok(played.into_iter().next())
            } else {
                self.score(&mut played, episodes).map(|()| None)
            }
        };
        let parts = batch.parts(size).into_par_iter().with_max_len(1);
        let mut waiting: Vec<_> =
            parts.map(play).filter_map(Result::transpose).collect::<Result<_>>()?;
        self.score(&mut waiting, episodes)
    }
}
