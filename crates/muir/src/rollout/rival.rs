//! The other side of a match: a fixed opponent, or a hall of past champions.

use std::sync::Arc;

use super::Simulator;
use crate::controller::{AnyController, Controller, Layout};
use crate::evaluator::{Episodes, Purpose};
use crate::optimizer::Batch;

/// The best candidate of every this-many-th round enters the hall.
const HALL_INTERVAL: u64 = 10;

/// It never learns.
#[derive(Clone)]
pub(super) struct Rival {
    pub controller: AnyController,
    pub layout: Layout,
    /// One genome after another. Episodes take them in turn.
    genomes: Arc<[f32]>,
    first: usize,
}

impl Rival {
    pub fn new(controller: AnyController, genomes: Arc<[f32]>) -> Self {
        Self { layout: controller.layout(), controller, genomes, first: 0 }
    }

    pub fn genome(&self, episode: usize) -> &[f32] {
        let count = self.genomes.len().checked_div(self.layout.genes).unwrap_or(1);
        &self.genomes[(self.first + episode) % count * self.layout.genes..][..self.layout.genes]
    }
}

impl Simulator {
    /// The hall as the rival, if these episodes are self-play. Validation and tests never are, so that
    /// their scores stay comparable.
    pub(super) fn hall(&self, state: &[f64], episodes: Episodes) -> Option<Rival> {
        let (Purpose::Training(round), share) =
            (episodes.purpose, self.spec().opposition.as_ref()?.self_play)
        else {
            return None;
        };
        let played = |rounds: u64| (rounds as f64 * share) as usize;
        (played(round + 1) > played(round) && !state.is_empty()).then(|| Rival {
            first: played(round) * episodes.count,
            ..Rival::new(self.controller.clone(), state.iter().map(|&gene| gene as f32).collect())
        })
    }

    /// The hall after this scored batch, if that changes it. The oldest champion leaves a full one.
    pub(super) fn next_hall(&self, batch: &Batch, episodes: Episodes) -> Option<Vec<f64>> {
        let opposition =
            self.spec().opposition.as_ref().filter(|opposition| opposition.self_play > 0.0)?;
        matches!(episodes.purpose, Purpose::Training(round) if round.is_multiple_of(HALL_INTERVAL))
            .then(|| {
                let kept = batch.state.len().min((opposition.hall - 1) * self.layout.genes);
                let newest = batch.genes(batch.best())[..self.layout.genes]
                    .iter()
                    .map(|&gene| f64::from(gene));
                batch.state[batch.state.len() - kept..].iter().copied().chain(newest).collect()
            })
    }
}
