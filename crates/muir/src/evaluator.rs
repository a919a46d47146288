//! The one thing that a search needs from its problem: scores for genomes.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::lanes::Key;
use crate::optimizer::{Batch, Candidates};

/// Writes the genes and notes of some candidates.
pub type Sampler<'a> = dyn Fn(Candidates) + Sync + 'a;

/// Scores genomes. [`Simulator`](crate::rollout::Simulator) does so for tasks; implement this for
/// anything else.
pub trait Evaluator: Sync {
    /// Calls `sample` on each part of the batch, on any threads, and fills in the results.
    fn evaluate(&self, batch: &mut Batch, sample: &Sampler, episodes: Episodes) -> Result<()>;

    /// Whether it shares its work among the threads of the pool. If not, a search stays on the thread
    /// that runs it.
    fn is_threaded(&self) -> bool {
        true
    }
}

/// Why episodes are run. No two purposes share an episode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// To score the candidates of this round.
    Training(u64),
    /// To pick the champion and decide whether it has solved the task.
    Validation,
    /// To give the champion a score that nothing was chosen by.
    Test,
}

/// The episodes that each genome of a batch is scored on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Episodes {
    /// The experiment's seed.
    pub seed: u64,
    /// Why they are run.
    pub purpose: Purpose,
    /// How many; at least 1.
    pub count: usize,
    /// How many of them, the last, a controller that learns plays with learning and exploration off.
    pub frozen: usize,
}

impl Episodes {
    /// The source of their random numbers.
    pub fn key(self) -> Key {
        let root = Key::new(self.seed);
        match self.purpose {
            Purpose::Training(round) => root.child(1).child(round),
            Purpose::Validation => root.child(2),
            Purpose::Test => root.child(3),
        }
    }
}

/// The source of an optimiser's random numbers, apart from that of any episode.
pub(crate) fn variation_key(seed: u64) -> Key {
    Key::new(seed).child(0)
}
