//! A switch that hands the wheels to one of several behaviours at each step.

use super::body::Body;
use super::mlp::{Mlp, MlpSettings};
use super::modules::{self, Inputs};
use super::{Behaviour, Controller, ControllerSettings, Graph, Layout, Parts};
use crate::error::{Error, Result};
use crate::interface::{Action, Interface};
use crate::lanes::Math;
use crate::{choice, limits, settings};

const MOST_BEHAVIOURS: usize = 32;

choice! {
    /// What picks the behaviour.
    pub enum Arbiter {
        /// The paper's network of eleven modules in 94 bits. It picks one of two behaviours by eight
        /// range sensors, of which a "sides" goal sensor replaces the two at the rear.
        Modules = "modules",
        /// A perceptron that reads every observation.
        Mlp = "mlp",
    }
}

settings! {
    /// Picks one of several fixed behaviours at each step. Only the choice evolves.
    pub struct SwitchSettings {
        /// Each a scripted controller's kind, the path of a champion, or a preset to evolve first.
        behaviours: Vec<String> = vec!["braitenberg".into(), "go-to-goal".into()];
        /// What picks among them.
        arbiter: Arbiter = Arbiter::Mlp;
        /// The perceptron's hidden layers.
        hidden: Vec<usize> = vec![4], in 1..=limits::NODES;
        /// The nearness at which the modules see a range sensor's bit as set.
        threshold: f32 = 0.02, in 0.0..=1.0;
    }
}

/// The switch. Its memory is the arbiter's, the choice, then each behaviour's working space.
pub struct Switch {
    arbiter: Chooser,
    arbiter_layout: Layout,
    members: Vec<Member>,
}

enum Chooser {
    Modules(Body, Inputs),
    Mlp(Mlp),
}

struct Member {
    behaviour: Behaviour,
    /// Which of the task's observations it reads.
    reads: Vec<usize>,
    memory: usize,
}

impl ControllerSettings for SwitchSettings {
    type Controller = Switch;

    fn build(&mut self, interface: &Interface, parts: &mut dyn Parts) -> Result<Switch> {
        let most = if self.arbiter == Arbiter::Modules { 2 } else { MOST_BEHAVIOURS };
        if !(2..=most).contains(&self.behaviours.len()) {
            let problem = format!(
                "the \"modules\" arbiter takes two, and \"mlp\" from 2 to {MOST_BEHAVIOURS}"
            );
            return Err(Error::setting("behaviours", problem));
        }
        let member = |name: &mut String| {
            let misfit = |problem: String, name: &str| {
                Error::setting("behaviours", format!("{name} does not fit this task: {problem}"))
            };
            let given = name.clone();
            let behaviour = parts.behaviour("behaviours", name, interface)?;
            let reads = behaviour
                .interface
                .places_in(interface)
                .map_err(|problem| misfit(problem, &given))?;
            Ok(Member { memory: behaviour.controller.layout().memory, behaviour, reads })
        };
        let members: Vec<Member> = self.behaviours.iter_mut().map(member).collect::<Result<_>>()?;

        let (arbiter, arbiter_layout) = if self.arbiter == Arbiter::Modules {
            let body = Body::new(interface)?;
            let layout = Layout {
                genes: modules::SWITCH_BITS,
                bits: true,
                memory: modules::SWITCH_MEMORY,
                learns: false,
            };
            let goal = body.goal_sides();
            (
                Chooser::Modules(body.clone(), Inputs::obstacles(&body, self.threshold, goal)?),
                layout,
            )
        } else {
            let actions = vec![Action::choice(members.iter().map(|member| &member.behaviour.name))];
            let mut settings =
                MlpSettings { hidden: self.hidden.clone(), ..MlpSettings::default() };
            let network = settings.build(&Interface { actions, ..interface.clone() }, parts)?;
            let layout = network.layout();
            (Chooser::Mlp(network), layout)
        };
        Ok(Switch { arbiter, arbiter_layout, members })
    }
}

impl Controller for Switch {
    fn layout(&self) -> Layout {
        let working = |member: &Member| {
            let Behaviour { genes, interface, .. } = &member.behaviour;
            genes.len() + member.reads.len() + interface.actions.len() + member.memory
        };
        let memory =
            self.arbiter_layout.memory + 1 + self.members.iter().map(working).sum::<usize>();
        Layout { memory, ..self.arbiter_layout }
    }

    /// Every behaviour runs at every step, so one that has a memory stays up to date.
    #[inline(always)]
    fn act<M: Math>(&self, genes: &[M], memory: &mut [M], observation: &[M], action: &mut [M]) {
        let (own, rest) = memory.split_at_mut(self.arbiter_layout.memory);
        let (choice, mut rest) = rest.split_at_mut(1);
        match &self.arbiter {
            Chooser::Mlp(network) => network.act(genes, own, observation, choice),
            Chooser::Modules(body, inputs) => {
                inputs.read(body, observation, own);
                choice[0] = M::indicator(modules::switch(genes, own).gt(0.0));
            }
        }
        for (index, Member { behaviour, reads, memory }) in self.members.iter().enumerate() {
            let (fixed, sensed, wish, kept);
            (fixed, rest) = rest.split_at_mut(behaviour.genes.len());
            (sensed, rest) = rest.split_at_mut(reads.len());
            (wish, rest) = rest.split_at_mut(action.len());
            (kept, rest) = rest.split_at_mut(*memory);
            for (value, &gene) in fixed.iter_mut().zip(&behaviour.genes) {
                *value = M::splat(gene);
            }
            for (value, &place) in sensed.iter_mut().zip(reads) {
                *value = observation[place];
            }
            behaviour.controller.act(fixed, kept, sensed, wish);
            for (value, &wish) in action.iter_mut().zip(&*wish) {
                *value = M::select(choice[0].equals(index as f32), wish, *value);
            }
        }
    }

    fn graph(&self, genes: &[f32]) -> Graph {
        let modes: Vec<String> =
            self.members.iter().map(|member| member.behaviour.name.clone()).collect();
        let graph = match &self.arbiter {
            Chooser::Mlp(network) => network.graph(genes),
            Chooser::Modules(body, inputs) => {
                let mut graph = inputs.graph(body, &[4, 4, 2, 1]);
                graph.nodes[modules::SWITCH_MEMORY - 1].name = modes[1].clone();
                graph
            }
        };
        Graph { modes, mode_slot: self.arbiter_layout.memory, ..graph }
    }
}
