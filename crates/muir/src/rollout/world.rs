//! One episode of a task, stepped from outside, so that other methods can be tried on it.

use std::sync::Arc;

use super::kernel::{Call, Clock};
use super::{Rival, Simulator};
use crate::controller::Controller;
use crate::error::{Error, Result};
use crate::evaluator::{Episodes, Purpose};
use crate::task::outside::Transition;
use crate::task::{Spec, Task, Verdict};

/// An episode that takes its actions from the caller. Values go agent after agent.
pub trait World: Send + Sync {
    /// What the agents sense now.
    fn observation(&self) -> &[f32];

    /// Applies their actions. The last step's reward brings the sum to the episode's fitness.
    fn step(&mut self, action: &[f32]) -> Result<Transition>;

    /// Once it is over: whether it was a success, and the task's metrics.
    fn verdict(&self) -> Option<&(bool, Vec<f32>)>;
}

impl Simulator {
    /// The first episode that `eval` plays with this seed. Any genes of the body are 1.
    pub fn world(&self, seed: u64) -> Result<Box<dyn World>> {
        let episodes = Episodes { seed, purpose: Purpose::Test, count: 1, frozen: 0 };
        Ok(self.task.inside()?.clone().world(self.spec(), self.rival.clone(), episodes))
    }
}

pub(super) struct Episode<T: Task> {
    task: Arc<T>,
    spec: Spec,
    state: T::State<f32>,
    clock: Clock<f32>,
    rival: Option<(Rival, Vec<f32>)>,
    observation: Vec<f32>,
    action: Vec<f32>,
    fitness: f32,
    verdict: Option<(bool, Vec<f32>)>,
}

impl<T: Task> Episode<T> {
    pub fn begin(task: Arc<T>, spec: &Spec, rival: Option<Rival>, episodes: Episodes) -> Self {
        let (clock, agents) =
            (Clock::new(episodes, 0, true), spec.agents * (1 + usize::from(rival.is_some())));
        let mut state = task.reset(&vec![1.0; spec.body_genes], &clock.tick(Call::Reset));
        let mut observation = vec![0.0; agents * spec.interface.observations.len()];
        task.observe(&mut state, &clock.tick(Call::Observe), &mut observation);
        let rival =
            rival.map(|rival| (rival.clone(), vec![0.0; spec.agents * rival.layout.memory]));
        let action = vec![0.0; agents * spec.interface.actions.len()];
        Self {
            task,
            spec: spec.clone(),
            state,
            clock,
            rival,
            observation,
            action,
            fitness: 0.0,
            verdict: None,
        }
    }
}

impl<T: Task> World for Episode<T> {
    fn observation(&self) -> &[f32] {
        &self.observation[..self.spec.agents * self.spec.interface.observations.len()]
    }

    fn step(&mut self, action: &[f32]) -> Result<Transition> {
        let Self { task, spec, state, clock, observation, .. } = self;
        let (sensed, acted) = (spec.interface.observations.len(), spec.interface.actions.len());
        let (own, theirs) = self.action.split_at_mut(spec.agents * acted);
        if self.verdict.is_some() {
            return Err(Error::Input("the episode is over; reset it first".into()));
        } else if action.len() != own.len() {
            return Err(Error::Input(format!(
                "the action has {} values, but the task takes {}",
                action.len(),
                own.len()
            )));
        }
        for ((value, &given), kind) in
            own.iter_mut().zip(action).zip(spec.interface.actions.iter().cycle())
        {
            *value = kind
                .accept(given)
                .ok_or_else(|| Error::Input(format!("{given} is no action of this task")))?;
        }
        for (agent, action) in theirs.chunks_exact_mut(acted).enumerate() {
            let Some((rival, memory)) = &mut self.rival else { break };
            let memory = &mut memory[agent * rival.layout.memory..][..rival.layout.memory];
            rival.controller.act(
                rival.genome(0),
                memory,
                &observation[(spec.agents + agent) * sensed..][..sensed],
                action,
            );
        }
        let step = task.step(state, &self.action, &clock.tick(Call::Step));
        clock.step += 1;
        let mut transition = Transition {
            reward: step.reward,
            terminated: step.done,
            truncated: clock.step == spec.trial_steps.unwrap_or(spec.steps),
        };
        self.fitness += step.reward;
        if step.done || transition.truncated {
            let (mut metrics, descriptor) =
                (vec![0.0; spec.metrics.len()], &mut vec![0.0; spec.descriptor.len()]);
            let mut verdict = Verdict {
                steps: clock.step,
                ending: true,
                done: step.done,
                fitness: self.fitness,
                success: false,
                metrics: &mut metrics,
                descriptor,
            };
            task.judge(state, &mut verdict);
            transition.reward += verdict.fitness - self.fitness;
            transition.terminated &= !task.is_truncated(state);
            transition.truncated |= !transition.terminated;
            self.verdict = Some((verdict.success, metrics));
        }
        task.observe(state, &clock.tick(Call::Observe), observation);
        Ok(transition)
    }

    fn verdict(&self) -> Option<&(bool, Vec<f32>)> {
        self.verdict.as_ref()
    }
}
