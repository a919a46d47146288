//! Rollouts: a task and a controller stepped together, one (genome, episode) pair per lane.

mod block;
mod erased;
mod kernel;
mod replay;

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rayon::prelude::*;

pub use block::Outcomes;
pub use erased::AnyTask;
pub use replay::Replay;

use crate::controller::{AnyController, Controller, Layout};
use crate::error::{Error, Result};
use crate::evaluator::{Episodes, Evaluator, Sampler};
use crate::lanes::{Backend, Buffer, InstructionSet};
use crate::limits;
use crate::optimizer::{Batch, Part, Space};
use crate::task::Spec;
use crate::text::grouped;

/// A wide block is used while its genes take no more than this. Past it, one vector at a time
/// keeps more of them in the cache.
const WIDE_GENE_BYTES: usize = 512 << 10;

thread_local! {
/// A block's memory stays with its thread, and so in that core's cache.
static SCRATCH: Cell<Buffer> = Cell::default();
}

/// A task with a controller: it scores genomes.
#[derive(Clone)]
pub struct Simulator {
    task: AnyTask,
    controller: AnyController,
    layout: Layout,
    instructions: InstructionSet,
    cancel: Arc<AtomicBool>,
}

impl Simulator {
    /// Joins a task and a controller that was built for its interface.
    pub fn new(task: AnyTask, controller: AnyController) -> Result<Self> {
        let layout = controller.layout();
        let genes = layout.genes + task.spec().body_genes;
        if genes > limits::GENES {
            let (genes, limit) = (grouped(genes as u64), grouped(limits::GENES as u64));
            let problem = format!("{genes} genes is past the limit of {limit}; use fewer nodes");
            return Err(Error::setting("controller", problem));
        }
        let instructions = InstructionSet::selected()?;
        Ok(Self { task, controller, layout, instructions, cancel: Arc::default() })
    }

    /// The same, on other vector instructions.
    #[must_use]
    pub fn with_instructions(&self, instructions: InstructionSet) -> Self {
        Self { instructions, ..self.clone() }
    }

    /// The same, but it gives up with [`Error::Interrupted`] soon after `cancel` is set.
    #[must_use]
    pub fn with_cancel(&self, cancel: Arc<AtomicBool>) -> Self {
        Self { cancel, ..self.clone() }
    }

    /// The task's description of itself.
    pub fn spec(&self) -> &Spec {
        self.task.spec()
    }

    /// The controller.
    pub fn controller(&self) -> &AnyController {
        &self.controller
    }

    /// Genes in a genome: the controller's, then the body's.
    pub fn genes(&self) -> usize {
        self.layout.genes + self.spec().body_genes
    }

    /// What an optimiser may know about this problem.
    pub fn space(&self) -> Space {
        let Layout { bits, learns, .. } = self.layout;
        let (noisy, descriptor) = (self.spec().random, self.spec().descriptor.clone());
        Space { genes: self.genes(), bits, noisy, learns, descriptor, start: None }
    }

    /// The result of each episode of one genome.
    ///
    /// # Panics
    /// If the genome does not have [`Simulator::genes`] genes.
    pub fn play(&self, genome: &[f32], episodes: Episodes) -> Result<Outcomes> {
        assert_eq!(genome.len(), self.genes(), "the genome has the wrong length");
        self.play_all(genome, 1, episodes, self.widest(episodes.count))
    }

    /// The backend for the bulk of `pairs` pairs.
    fn widest(&self, pairs: usize) -> Backend {
        let (narrow, wide) = (self.instructions.narrow(), self.instructions.wide());
        let spills = self.genes() * wide.lanes() * size_of::<f32>() > WIDE_GENE_BYTES;
        let idles_threads = pairs <= narrow.lanes() * rayon::current_num_threads();
        if spills || idles_threads { narrow } else { wide }
    }

    /// Plays every episode with each of `count` genomes. Pair `p` is episode `p / count` of genome
    /// `p % count`, so a full block is all in one episode.
    fn play_all(
        &self,
        genomes: &[f32],
        count: usize,
        episodes: Episodes,
        wide: Backend,
    ) -> Result<Outcomes> {
        let (pairs, narrow) = (count * episodes.count, self.instructions.narrow());
        let (mut blocks, mut first) = (Vec::new(), 0);
        while first < pairs {
            // A wide block costs about as much as two narrow ones, which wait on latency.
            let backend = if pairs - first > 2 * narrow.lanes() { wide } else { narrow };
            let pairs = first..pairs.min(first + backend.lanes());
            first = pairs.end;
            blocks.push(block::Block { backend, genomes, count, pairs, episodes });
        }
        let play = |block: &block::Block| {
            let mut buffer = SCRATCH.take();
            let outcomes = block.play(self, &mut buffer);
            SCRATCH.set(buffer);
            outcomes
        };
        let outcomes: Result<Vec<_>> = blocks.par_iter().map(play).collect();
        Ok(outcomes?.into_iter().reduce(Outcomes::join).unwrap_or_default())
    }

    /// Sums each genome's episodes in order, so that the result does not depend on the blocks.
    fn score(&self, part: &mut Part, episodes: Episodes, wide: Backend) -> Result<()> {
        let count = part.scores.len();
        let outcomes = self.play_all(part.genes, count, episodes, wide)?;
        let axes = part.shape.descriptor;
        for (genome, score) in part.scores.iter_mut().enumerate() {
            let pairs = || (0..episodes.count).map(|episode| episode * count + genome);
            *score = outcomes.score(pairs());
            for axis in 0..axes {
                let sum: f32 = pairs().map(|pair| outcomes.descriptor(pair)[axis]).sum();
                part.descriptors[genome * axes + axis] = sum / episodes.count as f32;
            }
        }
        part.learned.copy_from_slice(&outcomes.learned[..part.learned.len()]);
        Ok(())
    }
}

impl Evaluator for Simulator {
    fn evaluate(&self, batch: &mut Batch, sample: &Sampler, episodes: Episodes) -> Result<()> {
        let wide = self.widest(batch.len() * episodes.count);
        // A part's results are held until they are summed, so parts shrink as episodes multiply.
        let size = wide.lanes().min(limits::EPISODES / episodes.count).max(1);
        batch.parts(size).into_par_iter().with_max_len(1).try_for_each(|mut part| {
            sample(part.candidates());
            self.score(&mut part, episodes, wide)
        })
    }
}
