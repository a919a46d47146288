//! Optimisers: they propose genomes and are told the scores, blind to tasks and controllers.
//!
//! A round is one ask and one tell. A generation is one or more rounds.

mod batch;
mod erased;
pub mod fcea;
mod session;

pub use batch::{Batch, Candidates, Part, Score, Shape};
pub use erased::AnyOptimizer;
pub use session::{RestartSettings, Session};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::lanes::Key;
use crate::settings::Settings;

/// A method, as its settings. All that changes during a search is in its [`Optimizer::State`].
///
/// Only `tell` changes the state. `sample` is a pure function of the state, the round's key and a
/// candidate's index, so that workers can call it for any part of a round, in any order.
pub trait Optimizer: Settings {
    /// What a checkpoint holds.
    type State: Serialize + DeserializeOwned + Send + Sync + 'static;

    /// What a restart multiplies the population by, unless the user says otherwise.
    const RESTART_GROWTH: f64 = 1.0;

    /// Checks the settings against the space, fills in those left unset, and gives the population.
    fn prepare(&mut self, space: &Space) -> Result<usize>;

    /// About how many bytes its state and its largest round take.
    fn bytes(&self, genes: f64, population: f64) -> f64;

    /// The state before the first round.
    fn start(&self, context: &Context) -> Self::State;

    /// The size of the next round.
    fn ask(&self, state: &Self::State, context: &Context) -> Round;

    /// Writes the genes and notes of some of the round's candidates.
    fn sample(&self, state: &Self::State, context: &Context, candidates: Candidates);

    /// Learns from the scored round.
    fn tell(&self, state: &mut Self::State, context: &Context, batch: &Batch) -> Told;

    /// The middle of the search distribution, if it has one. In noisy tasks it often beats the
    /// best sample, so it is validated too.
    fn centre(&self, _state: &Self::State) -> Option<Vec<f32>> {
        None
    }
}

/// All that an optimiser may know about its problem.
#[derive(Clone, Debug, Default)]
pub struct Space {
    /// Genes in a genome.
    pub genes: usize,
    /// Whether each gene is a bit, held as 0 or 1.
    pub bits: bool,
    /// Whether a genome's score changes from round to round. If so, old scores must not be kept.
    pub noisy: bool,
    /// Whether genomes change as they are scored; see [`Batch::learned`].
    pub learns: bool,
    /// The ranges of the numbers that describe a behaviour.
    pub descriptor: Vec<[f32; 2]>,
    /// A genome to search around; otherwise the search is around zero.
    pub start: Option<Vec<f32>>,
}

impl Space {
    /// Genomes of real numbers, with exact scores.
    pub fn new(genes: usize) -> Self {
        Self { genes, ..Self::default() }
    }

    /// The shape of a batch with no notes.
    pub fn shape(&self) -> Shape {
        let learned = if self.learns { self.genes } else { 0 };
        Shape { genes: self.genes, notes: 0, descriptor: self.descriptor.len(), learned }
    }

    /// The genome to search around.
    pub fn origin(&self) -> Vec<f32> {
        self.start.clone().unwrap_or_else(|| vec![0.0; self.genes])
    }

    /// Refuses a space that a method for real numbers cannot search.
    pub fn require_reals(&self) -> Result<()> {
        match self {
            Self { bits: true, .. } => {
                Err(Error::setting("kind", "this method needs real genes, but these are bits"))
            }
            Self { genes: 0, .. } => Err(Error::setting("kind", "there are no genes to search")),
            _ => Ok(()),
        }
    }
}

/// What every call to an optimiser is given.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    /// The problem.
    pub space: &'a Space,
    /// The population that `prepare` gave, after any growth by restarts.
    pub population: usize,
    /// The source of this round's random numbers.
    pub key: Key,
}

impl Context<'_> {
    /// Samples a first population: uniform within `range` of the origin. A given start is its first
    /// member, unchanged.
    pub fn scatter(&self, range: f32, mut candidates: Candidates) {
        self.key.fill_uniform(candidates.position(), candidates.genes);
        let origin = self.space.origin();
        for (index, genes) in candidates.genomes() {
            let range = if index == 0 && self.space.start.is_some() { 0.0 } else { range };
            for (gene, centre) in genes.iter_mut().zip(&origin) {
                *gene = centre + range * (2.0 * *gene - 1.0);
            }
        }
    }
}

/// The size of a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Round {
    /// Genomes to score.
    pub candidates: usize,
    /// Numbers that `sample` passes to `tell` with each, such as its step sizes.
    pub notes: usize,
}

/// Where a search stands after a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Told {
    /// The generation has more rounds.
    MidGeneration,
    /// The generation is over.
    Generation,
    /// The generation is over, and more would find nothing new: the search must restart.
    Converged,
}
