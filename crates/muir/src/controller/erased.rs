//! A controller behind `dyn`, so that each task is compiled once rather than once per controller.

use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut, from_bytes};

use super::{Controller, Feedback, Graph, Layout};
use crate::lanes::symbol::Symbol;
use crate::lanes::{Backend, Key, Lanes, Math, Noise, dispatch};

/// Any controller. It is one itself, so a controller can be made of others.
#[derive(Clone)]
pub struct AnyController(Arc<dyn Erased>);

impl AnyController {
    /// Hides the controller's type.
    pub fn new(controller: impl Controller) -> Self {
        Self(Arc::new(controller))
    }
}

impl Controller for AnyController {
    fn layout(&self) -> Layout {
        self.0.layout()
    }

    #[inline(always)]
    fn act<M: Math>(&self, genes: &[M], memory: &mut [M], observation: &[M], action: &mut [M]) {
        let (memory, action) = (cast_slice_mut(memory), cast_slice_mut(action));
        self.0.act(M::BACKEND, cast_slice(genes), memory, cast_slice(observation), action);
    }

    #[inline(always)]
    fn learn<L: Lanes>(&self, genes: &mut [L], memory: &mut [L], feedback: &Feedback<L>) {
        let done = L::indicator(feedback.done);
        let feedback = PlainFeedback {
            reward: bytemuck::bytes_of(&feedback.reward),
            done: bytemuck::bytes_of(&done),
            episode: bytemuck::bytes_of(&feedback.noise.episode),
            key: feedback.noise.key,
            moment: feedback.noise.moment,
        };
        self.0.learn(L::BACKEND, cast_slice_mut(genes), cast_slice_mut(memory), &feedback);
    }

    fn graph(&self, genes: &[f32]) -> Graph {
        self.0.graph(genes)
    }
}

struct PlainFeedback<'a> {
    reward: &'a [u8],
    done: &'a [u8],
    episode: &'a [u8],
    key: Key,
    moment: u32,
}

/// [`Controller`] over plain slices, with the lane type as a value.
trait Erased: Send + Sync {
    fn layout(&self) -> Layout;
    fn act(&self, on: Backend, genes: &[f32], memory: &mut [f32], sensed: &[f32], out: &mut [f32]);
    fn learn(&self, on: Backend, genes: &mut [f32], memory: &mut [f32], feedback: &PlainFeedback);
    fn graph(&self, genes: &[f32]) -> Graph;
}

impl<C: Controller> Erased for C {
    fn layout(&self) -> Layout {
        Controller::layout(self)
    }

    fn act(&self, on: Backend, genes: &[f32], memory: &mut [f32], sensed: &[f32], out: &mut [f32]) {
        if on == Symbol::BACKEND {
            return record(self, genes, memory, sensed, out);
        }
        dispatch!(on, L => {
            let (memory, out) = (cast_slice_mut(memory), cast_slice_mut(out));
            Controller::act::<L>(self, cast_slice(genes), memory, cast_slice(sensed), out);
        });
    }

    fn learn(&self, on: Backend, genes: &mut [f32], memory: &mut [f32], feedback: &PlainFeedback) {
        let PlainFeedback { reward, done, episode, key, moment } = *feedback;
        dispatch!(on, L => {
            let feedback = Feedback::<L> {
                reward: *from_bytes(reward),
                done: Math::gt(*from_bytes::<L>(done), 0.0),
                noise: Noise { key, episode: *from_bytes(episode), moment },
            };
            Controller::learn(self, cast_slice_mut(genes), cast_slice_mut(memory), &feedback);
        });
    }

    fn graph(&self, genes: &[f32]) -> Graph {
        Controller::graph(self, genes)
    }
}

#[cold]
#[inline(never)]
fn record(
    controller: &impl Controller,
    genes: &[f32],
    memory: &mut [f32],
    sensed: &[f32],
    out: &mut [f32],
) {
    controller.act::<Symbol>(
        cast_slice(genes),
        cast_slice_mut(memory),
        cast_slice(sensed),
        cast_slice_mut(out),
    );
}
