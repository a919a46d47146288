//! Steps several blocks together, with an outside environment in the task's place.

use std::sync::atomic::Ordering;

use super::Simulator;
use super::erased::Watcher;
use super::kernel::{Job, Playing};
use crate::error::{Error, Result};
use crate::lanes::{Backend, Lanes, dispatch};
use crate::task::outside::{Agents, Environments, Transition};
use crate::task::scene::Frame;
use crate::task::{Spec, Step, Task, Tick, Verdict};

/// A task that senses nothing, and whose steps bring what was written into its state.
pub(super) struct Relay(pub Spec);

pub(super) struct Relayed<L> {
    reward: L,
    /// 1 where the episode was terminated, and −1 where it was only truncated.
    end: L,
}

impl Task for Relay {
    type State<L: Lanes> = Relayed<L>;

    fn spec(&self) -> Spec {
        self.0.clone()
    }

    #[inline(always)]
    fn reset<L: Lanes>(&self, _: &[L], _: &Tick<L>) -> Relayed<L> {
        Relayed { reward: L::splat(0.0), end: L::splat(0.0) }
    }

    #[inline(always)]
    fn observe<L: Lanes>(&self, _: &mut Relayed<L>, _: &Tick<L>, _: &mut [L]) {}

    #[inline(always)]
    fn step<L: Lanes>(&self, state: &mut Relayed<L>, _: &[L], _: &Tick<L>) -> Step<L> {
        Step { reward: state.reward, done: !state.end.equals(0.0) }
    }

    #[inline(always)]
    fn is_truncated<L: Lanes>(&self, state: &Relayed<L>) -> L::Mask {
        state.end.lt(0.0)
    }

    /// A success earns what the task asks of the mean.
    #[inline(always)]
    fn judge<L: Lanes>(&self, _: &Relayed<L>, verdict: &mut Verdict<L>) {
        verdict.success = verdict.fitness.ge(self.0.solved.fitness().unwrap_or(f64::NAN) as f32);
    }
}

struct Lockstep<'a, 'w, L: Lanes> {
    relay: &'a Relay,
    blocks: Vec<Playing<'a, Relay, L>>,
    simulator: &'a Simulator,
    /// For each episode, as `Scaling::observe` keeps them.
    moments: &'a mut [f64],
    actions: Vec<f32>,
    live: Vec<bool>,
    /// Sees each step of the first episode.
    watch: Option<(&'a mut Watcher<'w>, Frame)>,
}

/// Plays the jobs, whose lanes in use are as many as the seeds.
#[inline(always)]
pub(super) fn play<L: Lanes>(
    (environments, relay): (&dyn Environments, &Relay),
    jobs: &mut [Job],
    seeds: &[u32],
    moments: &mut [f64],
    watch: Option<&mut Watcher>,
) -> Result<()> {
    let simulator = jobs[0].simulator;
    let blocks = jobs.iter_mut().map(|job| Playing::<Relay, L>::begin(relay, job)).collect();
    let (actions, live) =
        (vec![0.0; seeds.len() * relay.0.interface.actions.len()], vec![true; seeds.len()]);
    let watch = watch.map(|watch| (watch, Frame::default()));
    let mut lockstep = Lockstep { relay, blocks, simulator, moments, actions, live, watch };
    environments.play(seeds, &mut lockstep)?;
    match lockstep.live.contains(&true) {
        true => Err(Error::Failed("the environment stopped before its episodes had ended".into())),
        false => Ok(()),
    }
}

impl<L: Lanes> Lockstep<'_, '_, L> {
    #[inline(always)]
    fn decide(&mut self, observations: &[f32]) -> Result<()> {
        if self.simulator.cancel.load(Ordering::Relaxed) {
            return Err(Error::Interrupted);
        }
        let (interface, scaling) = (&self.relay.0.interface, &self.simulator.scaling);
        let (sensed, acted, width) =
            (interface.observations.len(), interface.actions.len(), scaling.moments());
        for (index, (block, live)) in
            self.blocks.iter_mut().zip(self.live.chunks(L::LEN)).enumerate()
        {
            let lanes = || {
                (0..live.len()).filter(|&lane| live[lane]).map(|lane| (lane, index * L::LEN + lane))
            };
            for (lane, episode) in lanes() {
                let observation = &observations[episode * sensed..][..sensed];
                scaling.observe(observation, &mut self.moments[episode * width..][..width]);
                for (place, (row, &value)) in
                    block.rows.observation.iter_mut().zip(observation).enumerate()
                {
                    row.lanes_mut()[lane] = scaling.apply(place, value);
                }
            }
            if live.contains(&true) {
                block.decide(self.relay)?;
            }
            for (lane, episode) in lanes() {
                for (action, row) in
                    self.actions[episode * acted..].iter_mut().zip(&*block.rows.action)
                {
                    *action = row.lanes()[lane];
                }
            }
        }
        if let Some((_, frame)) = &mut self.watch {
            let memory = self.blocks[0].rows.memory.iter().map(|row| row.lanes()[0]).collect();
            *frame = Frame {
                observation: observations[..sensed].into(),
                action: self.actions[..acted].into(),
                memory,
                ..Frame::default()
            };
        }
        Ok(())
    }

    #[inline(always)]
    fn advance(&mut self, transitions: &[Transition]) {
        let chunks = self.live.chunks_mut(L::LEN).zip(transitions.chunks(L::LEN));
        for (block, (live, transitions)) in
            self.blocks.iter_mut().zip(chunks).filter(|(_, (live, _))| live.contains(&true))
        {
            for (lane, &Transition { reward, terminated, truncated }) in
                transitions.iter().enumerate()
            {
                block.state.reward.lanes_mut()[lane] = reward;
                block.state.end.lanes_mut()[lane] =
                    if terminated { 1.0 } else { -f32::from(truncated) };
            }
            let step = block.advance(self.relay);
            block.settle(self.relay, step.done);
            live.iter_mut()
                .zip(L::indicator(block.live()).lanes())
                .for_each(|(live, &flag)| *live = flag > 0.0);
        }
        if let Some((watch, frame)) = &mut self.watch {
            self.live[0] &= watch(Frame { reward: transitions[0].reward, ..std::mem::take(frame) })
                .is_continue();
        }
    }
}

impl<L: Lanes> Agents for Lockstep<'_, '_, L> {
    fn act(&mut self, observations: &[f32]) -> Result<&[f32]> {
        L::BACKEND.enable(
            #[inline(always)]
            || self.decide(observations),
        )?;
        Ok(&self.actions)
    }

    fn feel(&mut self, transitions: &[Transition]) -> &[bool] {
        L::BACKEND.enable(
            #[inline(always)]
            || self.advance(transitions),
        );
        &self.live
    }
}

/// [`play`] on a backend.
pub(super) fn play_on(
    backend: Backend,
    task: (&dyn Environments, &Relay),
    jobs: &mut [Job],
    seeds: &[u32],
    moments: &mut [f64],
) -> Result<()> {
    dispatch!(backend, L => play::<L>(task, jobs, seeds, moments, None))
}
