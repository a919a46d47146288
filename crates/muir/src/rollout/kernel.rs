//! The episode loop. Training, evaluation, traces and the replay all run this one function.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering;

use super::{Rival, Simulator};
use crate::controller::{Controller, Feedback};
use crate::error::{Error, Result};
use crate::evaluator::{Episodes, Purpose};
use crate::lanes::{Key, Lanes, Noise};
use crate::task::{Step, Task, Tick, Verdict};

/// Fitness, success and steps.
pub(super) const RESULT_FIELDS: usize = 3;
/// Steps between looks at the cancel flag.
const CANCEL_INTERVAL: u32 = 256;

/// A learner with a gene past this size has diverged.
const DIVERGED: f32 = 1e18;

/// A loaded block.
pub(super) struct Job<'a> {
    pub simulator: &'a Simulator,
    pub episodes: Episodes,
    /// How many long episodes it may leave unfinished, with 0 as their steps.
    pub stragglers: usize,
    pub floats: &'a mut [f32],
}

/// The parts of a block's memory. A row holds one number for every lane.
pub(super) struct Rows<'a, T> {
    pub episode: &'a mut [T],
    pub live: &'a mut [T],
    pub genes: &'a mut [T],
    pub learned: &'a mut [T],
    pub rival_genes: &'a mut [T],
    pub memory: &'a mut [T],
    pub observation: &'a mut [T],
    pub action: &'a mut [T],
    pub results: &'a mut [T],
    /// The results if every lane ended now.
    pending: &'a mut [T],
}

impl<'a, T> Rows<'a, T> {
    #[inline(always)]
    fn sizes(simulator: &Simulator) -> [usize; 10] {
        let (spec, layout, genes) = (simulator.spec(), simulator.layout, simulator.genes());
        let learned = if layout.learns { genes } else { 0 };
        let rival = simulator.rival.as_ref().map(|rival| rival.layout).unwrap_or_default();
        let (memory, agents) = (
            spec.agents * (layout.memory + rival.memory),
            spec.agents * (1 + usize::from(simulator.rival.is_some())),
        );
        let observation = agents * spec.interface.observations.len();
        let action = agents * spec.interface.actions.len();
        let results = RESULT_FIELDS + spec.metrics.len() + spec.descriptor.len();
        let epochs = simulator.epoch.map_or(0, |epoch| spec.longest().div_ceil(epoch) as usize);
        let totals = epochs * (1 + spec.tallies.len());
        [1, 1, genes, learned, rival.genes, memory, observation, action, results + totals, results]
    }

    pub fn count(simulator: &Simulator) -> usize {
        Self::sizes(simulator).iter().sum()
    }

    /// `per_row` items of `all` make a row.
    #[inline(always)]
    pub fn split(simulator: &Simulator, mut all: &'a mut [T], per_row: usize) -> Self {
        let take = |rows: usize| all.split_off_mut(..rows * per_row).unwrap_or_default();
        let [
            episode,
            live,
            genes,
            learned,
            rival_genes,
            memory,
            observation,
            action,
            results,
            pending,
        ] = Self::sizes(simulator).map(take);
        Self {
            episode,
            live,
            genes,
            learned,
            rival_genes,
            memory,
            observation,
            action,
            results,
            pending,
        }
    }
}

/// Each call of an episode draws from a moment of its own.
#[derive(Clone, Copy)]
pub(super) enum Call {
    Reset,
    Observe,
    Step,
    Learn,
}

pub(super) struct Clock<L: Lanes> {
    key: Key,
    episode: L::Bits,
    pub step: u32,
    live: L::Mask,
    purpose: Purpose,
}

impl<L: Lanes> Clock<L> {
    #[inline(always)]
    pub fn new(episodes: Episodes, episode: L::Bits, live: L::Mask) -> Self {
        Self { key: episodes.key(), episode, step: 0, live, purpose: episodes.purpose }
    }

    #[inline(always)]
    pub fn tick(&self, call: Call) -> Tick<L> {
        let noise =
            Noise { key: self.key, episode: self.episode, moment: 4 * self.step + call as u32 };
        Tick { step: self.step, live: self.live, purpose: self.purpose, noise }
    }
}

/// Plays the job's episodes. `watch` sees the start (with no reward) and then every step.
#[inline(always)]
pub(super) fn play<T: Task, L: Lanes>(
    task: &T,
    job: &mut Job,
    mut watch: impl FnMut(&T::State<L>, &Rows<L>, Option<L>) -> ControlFlow<()>,
) -> Result<()> {
    let (stragglers, mut leave_at) = (job.stragglers, u32::MAX);
    let mut playing = Playing::<T, L>::begin(task, job);
    let mut watching = watch(&playing.state, &playing.rows, None);
    while watching.is_continue() && playing.clock.step != leave_at {
        playing.decide(task)?;
        let step = playing.advance(task);
        watching = watch(&playing.state, &playing.rows, Some(step.reward));
        if playing.settle(task, step.done) {
            let live =
                L::indicator(playing.live()).lanes().iter().filter(|&&live| live > 0.0).count();
            if live == 0 {
                break;
            }
            // The last few get half as long again, and are left if much more than that remains.
            let patience = playing.clock.step + playing.clock.step / 2 + 16;
            if live <= stragglers && leave_at == u32::MAX && 3 * patience < playing.limit {
                leave_at = patience;
            }
        }
    }
    Ok(())
}

/// A block's episodes under way. A step is `decide`, `advance` and `settle`.
pub(super) struct Playing<'a, T: Task, L: Lanes> {
    simulator: &'a Simulator,
    pub rows: Rows<'a, L>,
    pub state: T::State<L>,
    clock: Clock<L>,
    limit: u32,
    fitness: L,
}

impl<'a, T: Task, L: Lanes> Playing<'a, T, L> {
    #[inline(always)]
    pub fn begin(task: &T, job: &'a mut Job) -> Self {
        let (simulator, spec) = (job.simulator, job.simulator.spec());
        let trial_steps =
            spec.trial_steps.filter(|_| !matches!(job.episodes.purpose, Purpose::Training(_)));
        let rows = Rows::<L>::split(simulator, bytemuck::cast_slice_mut(job.floats), 1);
        rows.memory.fill(L::splat(0.0));
        rows.observation.fill(L::splat(0.0));
        rows.results.fill(L::splat(0.0));
        let clock = Clock::new(job.episodes, rows.episode[0].to_index(), rows.live[0].gt(0.0));
        let state = task.reset(&rows.genes[simulator.layout.genes..], &clock.tick(Call::Reset));
        Self {
            simulator,
            rows,
            state,
            clock,
            limit: trial_steps.unwrap_or(spec.steps),
            fitness: L::splat(0.0),
        }
    }

    #[inline(always)]
    pub fn live(&self) -> L::Mask {
        self.clock.live
    }

    /// Every agent observes and chooses.
    #[inline(always)]
    pub fn decide(&mut self, task: &T) -> Result<()> {
        let Self { simulator, rows, state, clock, .. } = self;
        let (spec, layout, controller) =
            (simulator.spec(), &simulator.layout, &simulator.controller);
        let (sensed, acted) = (spec.interface.observations.len(), spec.interface.actions.len());
        if clock.step.is_multiple_of(CANCEL_INTERVAL) && simulator.cancel.load(Ordering::Relaxed) {
            return Err(Error::Interrupted);
        }
        task.observe(state, &clock.tick(Call::Observe), rows.observation);
        for agent in 0..spec.agents {
            let genes = &rows.genes[..layout.genes];
            let memory = &mut rows.memory[agent * layout.memory..][..layout.memory];
            let action = &mut rows.action[agent * acted..][..acted];
            controller.act(genes, memory, &rows.observation[agent * sensed..][..sensed], action);
            if layout.learns {
                controller.explore(
                    genes,
                    memory,
                    &clock.tick(Call::Learn).noise.of_agent(2 * agent),
                    action,
                );
            }
        }
        if let Some(Rival { controller, layout: own, .. }) = &simulator.rival {
            for agent in 0..spec.agents {
                controller.act(
                    rows.rival_genes,
                    &mut rows.memory[spec.agents * layout.memory + agent * own.memory..]
                        [..own.memory],
                    &rows.observation[(spec.agents + agent) * sensed..][..sensed],
                    &mut rows.action[(spec.agents + agent) * acted..][..acted],
                );
            }
        }
        Ok(())
    }

    /// The task steps, and a learner learns.
    #[inline(always)]
    pub fn advance(&mut self, task: &T) -> Step<L> {
        let Self { simulator, rows, state, clock, .. } = self;
        let (spec, layout) = (simulator.spec(), &simulator.layout);
        let step = task.step(state, rows.action, &clock.tick(Call::Step));
        self.fitness = self.fitness + step.reward;
        for agent in 0..if layout.learns { spec.agents } else { 0 } {
            let noise = clock.tick(Call::Learn).noise.of_agent(2 * agent + 1);
            let feedback = Feedback {
                reward: step.reward,
                done: step.done & clock.live & !task.is_truncated(state),
                noise,
            };
            let memory = &mut rows.memory[agent * layout.memory..][..layout.memory];
            simulator.controller.learn(&mut rows.genes[..layout.genes], memory, &feedback);
        }
        if let Some(epoch) = simulator.epoch {
            let width = 1 + spec.tallies.len();
            let mut totals = vec![self.fitness; width];
            task.tally(state, &mut totals[1..]);
            let first = rows.pending.len() + (clock.step / epoch) as usize * width;
            latch(clock.live, &totals, &mut rows.results[first..]);
        }
        clock.step += 1;
        step
    }

    /// Latches the results of the lanes that end, so that nothing they do later counts. Says if any did.
    #[inline(always)]
    pub fn settle(&mut self, task: &T, done: L::Mask) -> bool {
        let Self { simulator, rows, state, clock, limit, fitness } = self;
        let ending = if clock.step == *limit { clock.live } else { clock.live & done };
        if !L::any(ending) {
            return false;
        }
        rows.pending.fill(L::splat(0.0));
        let (fields, measures) = rows.pending.split_at_mut(RESULT_FIELDS);
        let (metrics, descriptor) = measures.split_at_mut(simulator.spec().metrics.len());
        let (steps, fitness, success) = (clock.step, *fitness, false.into());
        let mut verdict = Verdict { steps, ending, done, fitness, success, metrics, descriptor };
        task.judge(state, &mut verdict);
        let mut is_sound: L::Mask = true.into();
        for gene in &rows.genes[..rows.learned.len()] {
            is_sound = is_sound & gene.abs().lt(DIVERGED);
        }
        fields[0] = L::select(is_sound, verdict.fitness, f32::NAN);
        fields[1] = L::indicator(verdict.success & is_sound);
        fields[2] = L::splat(steps as f32);
        latch(ending, rows.pending, rows.results);
        latch(ending, rows.genes, rows.learned);
        clock.live = clock.live & !ending;
        true
    }
}

#[inline(always)]
fn latch<L: Lanes>(lanes: L::Mask, from: &[L], to: &mut [L]) {
    for (kept, &value) in to.iter_mut().zip(from) {
        *kept = L::select(lanes, value, *kept);
    }
}
