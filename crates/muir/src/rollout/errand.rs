//! The episodes of an outside task, in groups that this process or another can play.

use serde::{Deserialize, Serialize};

use super::block::{Block, Pair};
use super::erased::Watcher;
use super::lockstep::{self, Relay};
use super::scaling::Scaling;
use super::{Outcomes, Simulator};
use crate::error::{Error, Result};
use crate::evaluator::Episodes;
use crate::lanes::Buffer;
use crate::task::outside::Environments;

pub(super) struct Outside {
    pub environments: Box<dyn Environments>,
    pub relay: Relay,
}

/// All that a group needs besides its task and controller.
#[derive(Serialize, Deserialize)]
struct Errand {
    genomes: Vec<(Vec<f32>, usize)>,
    episodes: Episodes,
    learns: bool,
    epoch: Option<u32>,
    scaling: Scaling,
}

fn garbled(cause: postcard::Error) -> Error {
    Error::Failed(format!(
        "a message between workers is garbled; do they run the same release? {cause}"
    ))
}

/// What an outside environment seeds this episode with.
fn seed(episodes: Episodes, episode: usize) -> u32 {
    episodes.key().rng(episode as u64).word() >> 1
}

impl Outside {
    pub fn play(
        &self,
        simulator: &Simulator,
        pairs: &[Pair],
        episodes: Episodes,
    ) -> Result<Outcomes> {
        let size = pairs
            .len()
            .div_ceil(self.environments.errands())
            .next_multiple_of(self.environments.width());
        let errand = |group: &[Pair]| {
            let genomes = group.iter().map(|pair| (pair.genome.to_vec(), pair.episode)).collect();
            let (learns, epoch, scaling) =
                (simulator.learns(), simulator.epoch, simulator.scaling.clone());
            let message =
                (&*simulator.recipe, Errand { genomes, episodes, learns, epoch, scaling });
            postcard::to_stdvec(&message).expect("numbers and text can be written")
        };
        let Some(answers) = self
            .environments
            .delegate(&|| pairs.chunks(size).map(errand).collect(), &simulator.cancel)
        else {
            return self.play_here(simulator, pairs, episodes);
        };
        let outcomes: Result<Vec<Outcomes>> =
            answers?.iter().map(|answer| postcard::from_bytes(answer).map_err(garbled)).collect();
        Ok(outcomes?.into_iter().reduce(Outcomes::join).unwrap_or_default())
    }

    fn play_here(
        &self,
        simulator: &Simulator,
        pairs: &[Pair],
        episodes: Episodes,
    ) -> Result<Outcomes> {
        let groups = pairs.chunks(self.environments.width());
        let outcomes: Result<Vec<_>> =
            groups.map(|group| self.play_group(simulator, group, episodes)).collect();
        Ok(outcomes?.into_iter().reduce(Outcomes::join).unwrap_or_default())
    }

    fn play_group(
        &self,
        simulator: &Simulator,
        pairs: &[Pair],
        episodes: Episodes,
    ) -> Result<Outcomes> {
        let backend = simulator.instructions.narrow();
        let blocks = Vec::from_iter(pairs.chunks(backend.lanes()).map(|pairs| Block {
            backend,
            pairs,
            episodes,
            stragglers: 0,
        }));
        let mut buffers = Vec::from_iter(blocks.iter().map(|_| Buffer::default()));
        let mut jobs = Vec::from_iter(
            blocks.iter().zip(&mut buffers).map(|(block, buffer)| block.load(simulator, buffer)),
        );
        let seeds = Vec::from_iter(pairs.iter().map(|pair| seed(episodes, pair.episode)));
        let mut moments = vec![0.0; pairs.len() * simulator.scaling.moments()];
        lockstep::play_on(
            backend,
            (&*self.environments, &self.relay),
            &mut jobs,
            &seeds,
            &mut moments,
        )?;
        let outcomes =
            blocks.iter().zip(jobs).map(|(block, job)| block.unload(job)).reduce(Outcomes::join);
        Ok(Outcomes { moments, ..outcomes.unwrap_or_default() })
    }

    pub fn record(
        &self,
        job: super::kernel::Job,
        episode: usize,
        watch: &mut Watcher,
    ) -> Result<()> {
        let (seeds, mut moments) =
            ([seed(job.episodes, episode)], vec![0.0; job.simulator.scaling.moments()]);
        lockstep::play::<f32>(
            (&*self.environments, &self.relay),
            &mut [job],
            &seeds,
            &mut moments,
            Some(watch),
        )
    }
}

/// Plays an errand that [`Environments::delegate`] handed out, and gives its answer. `simulator` gets
/// the text of a champion, and gives the simulator of that champion's task and controller.
pub fn serve(errand: &[u8], simulator: impl FnOnce(&str) -> Result<Simulator>) -> Result<Vec<u8>> {
    let (recipe, Errand { genomes, episodes, learns, epoch, scaling }) =
        postcard::from_bytes(errand).map_err(garbled)?;
    let simulator = Simulator { epoch, scaling, ..simulator(recipe)? };
    let simulator = if learns { simulator } else { simulator.frozen() };
    let outside = simulator
        .task
        .outside()
        .ok_or_else(|| Error::Failed("an errand is for an outside task".into()))?;
    let pairs =
        Vec::from_iter(genomes.iter().map(|(genome, episode)| Pair { genome, episode: *episode }));
    postcard::to_stdvec(&outside.play_here(&simulator, &pairs, episodes)?).map_err(garbled)
}
