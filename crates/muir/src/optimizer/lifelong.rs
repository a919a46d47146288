//! No evolution: one learner, which begins each episode with what it learned in the one before.

use super::{Batch, Candidates, Context, Optimizer, Round, Space, Told};
use crate::error::{Error, Result};
use crate::settings;

settings! {
    /// No evolution, for plain reinforcement learning. One learner lives one episode in each
    /// generation, and keeps what it learns.
    pub struct Lifelong {
        /// The first genes are uniform within plus or minus this.
        initial_range: f32 = 0.5, in 0.0..=1e6;
    }
}

impl Optimizer for Lifelong {
    /// What it has learned, once it has lived.
    type State = Option<Vec<f32>>;
    const KEEPS_GENOMES: bool = true;

    fn prepare(&mut self, space: &Space) -> Result<usize> {
        let problem =
            "with no optimiser, the controller must learn: use \"q-table\" or \"q-network\"";
        if space.learns { Ok(1) } else { Err(Error::setting("kind", problem)) }
    }

    fn bytes(&self, space: &Space, _: f64) -> f64 {
        12.0 * space.genes as f64
    }

    fn start(&self, _: &Context) -> Self::State {
        None
    }

    fn ask(&self, _: &Self::State, _: &Context) -> Round {
        Round { candidates: 1, notes: 0 }
    }

    fn sample(&self, learned: &Self::State, context: &Context, candidates: Candidates) {
        match learned {
            Some(genes) => candidates.genes.copy_from_slice(genes),
            None => context.scatter(self.initial_range, candidates),
        }
    }

    fn tell(&self, learned: &mut Self::State, _: &Context, batch: &Batch) -> Told {
        if batch.fitness(0).is_finite() {
            *learned = Some(batch.learned(0).to_vec());
        }
        Told::Generation
    }

    fn centre(&self, learned: &Self::State) -> Option<Vec<f32>> {
        learned.clone()
    }
}
