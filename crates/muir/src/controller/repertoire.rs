//! The options that a controller chooses among, and how a choice becomes the task's actions.

use super::body::Body;
use super::layer::require_choice;
use super::{Behaviour, Controller, Parts};
use crate::error::{Error, Result};
use crate::interface::{Action, Interface};
use crate::lanes::Math;

const MOST_BEHAVIOURS: usize = 32;
/// The four moves of the behaviour-switching paper, and their wheel speeds.
const MOVES: [(&str, [f32; 2]); 4] = [
    ("forward", [1.0, 1.0]),
    ("left", [-1.0, 1.0]),
    ("right", [1.0, -1.0]),
    ("backward", [-1.0, -1.0]),
];

pub(super) enum Repertoire {
    /// The options of the task's one discrete action.
    Own,
    Moves(Body),
    Behaviours(Vec<Member>),
}

/// Its working space is its wish, its genes, its observations and its own memory.
pub(super) struct Member {
    behaviour: Behaviour,
    /// Which of the task's observations it reads.
    reads: Vec<usize>,
    space: usize,
}

impl Repertoire {
    /// The behaviours if any are named, or else the four moves of a robot, or else the task's choice.
    pub fn new(
        behaviours: &mut [String],
        interface: &Interface,
        parts: &mut dyn Parts,
    ) -> Result<Self> {
        let is_robot = interface.outputs().all(|name| name.contains("wheel"));
        match Body::new(interface) {
            _ if !behaviours.is_empty() => Self::of_behaviours(behaviours, interface, parts),
            Ok(body) if is_robot => Ok(Self::Moves(body)),
            _ => require_choice(interface).map(|_| Self::Own),
        }
    }

    pub fn of_behaviours(
        names: &mut [String],
        interface: &Interface,
        parts: &mut dyn Parts,
    ) -> Result<Self> {
        if !(2..=MOST_BEHAVIOURS).contains(&names.len()) {
            return Err(Error::setting("behaviours", format!("name from 2 to {MOST_BEHAVIOURS}")));
        }
        let member = |name: &mut String| {
            let given = name.clone();
            let behaviour = parts.behaviour("behaviours", name, interface)?;
            let reads = behaviour.interface.places_in(interface).map_err(|problem| {
                Error::setting("behaviours", format!("{given} does not fit this task: {problem}"))
            })?;
            let space = interface.actions.len()
                + behaviour.genes.len()
                + reads.len()
                + behaviour.controller.layout().memory;
            Ok(Member { behaviour, reads, space })
        };
        names.iter_mut().map(member).collect::<Result<_>>().map(Self::Behaviours)
    }

    /// The options' names, unless they are the task's own.
    pub fn modes(&self) -> Vec<String> {
        match self {
            Self::Own => Vec::new(),
            Self::Moves(_) => MOVES.iter().map(|(name, _)| (*name).into()).collect(),
            Self::Behaviours(members) => {
                members.iter().map(|member| member.behaviour.name.clone()).collect()
            }
        }
    }

    /// The interface of whatever makes the choice.
    pub fn as_choice(&self, interface: &Interface) -> Interface {
        match self {
            Self::Own => interface.clone(),
            _ => Interface { actions: vec![Action::choice(self.modes())], ..interface.clone() },
        }
    }

    #[inline(always)]
    fn members(&self) -> &[Member] {
        if let Self::Behaviours(members) = self { members } else { &[] }
    }

    pub fn memory(&self) -> usize {
        self.members().iter().map(|member| member.space).sum()
    }

    /// Runs every behaviour, chosen or not, so that one with a memory stays up to date.
    #[inline(always)]
    pub fn consult<M: Math>(&self, mut memory: &mut [M], observation: &[M]) {
        for Member { behaviour, reads, space } in self.members() {
            let own;
            (own, memory) = memory.split_at_mut(*space);
            let (wish, own) = own.split_at_mut(behaviour.interface.actions.len());
            let (genes, own) = own.split_at_mut(behaviour.genes.len());
            let (sensed, kept) = own.split_at_mut(reads.len());
            for (value, &gene) in genes.iter_mut().zip(&behaviour.genes) {
                *value = M::splat(gene);
            }
            for (value, &place) in sensed.iter_mut().zip(reads) {
                *value = observation[place];
            }
            behaviour.controller.act(genes, kept, sensed, wish);
        }
    }

    /// Sets the actions of the option with this index.
    #[inline(always)]
    pub fn perform<M: Math>(&self, mut memory: &[M], choice: M, action: &mut [M]) {
        match self {
            Self::Own => action[0] = choice,
            Self::Moves(body) => {
                let mut wheels = [M::splat(0.0); 2];
                for (index, (_, speeds)) in MOVES.iter().enumerate() {
                    let is_chosen = choice.equals(index as f32);
                    wheels = [
                        M::select(is_chosen, speeds[0], wheels[0]),
                        M::select(is_chosen, speeds[1], wheels[1]),
                    ];
                }
                body.drive(wheels, action);
            }
            Self::Behaviours(members) => {
                for (index, member) in members.iter().enumerate() {
                    for (value, &wish) in action.iter_mut().zip(memory) {
                        *value = M::select(choice.equals(index as f32), wish, *value);
                    }
                    memory = &memory[member.space..];
                }
            }
        }
    }
}
