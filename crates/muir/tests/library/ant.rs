//! The ant against published test vectors and a plain `f64` ant.

use std::collections::HashSet;

use muir::controller::rnn::RnnSettings;
use muir::controller::{AnyController, Controller, ControllerSettings, Layout};
use muir::lanes::{InstructionSet, Key, Math};
use muir::rollout::{AnyTask, Simulator};
use muir::task::ant::{Ant, Trail};

use crate::networks::plain_rnn;
use crate::{episodes, score_random};

/// A finite-state machine: for each state, the action and next state without food and with it.
struct Machine(Vec<[(f32, f32); 2]>);

impl Machine {
    fn parse(text: &str) -> Self {
        let half =
            |text: &str| ("MRL".find(&text[..1]).unwrap() as f32, text[1..].parse().unwrap());
        let state = |text: &str| <[_; 2]>::from(text.split_once('/').unwrap()).map(half);
        Self(text.split(' ').map(state).collect())
    }
}

impl Controller for Machine {
    fn layout(&self) -> Layout {
        Layout { memory: 1, ..Layout::default() }
    }

    fn act<M: Math>(&self, _: &[M], memory: &mut [M], observation: &[M], action: &mut [M]) {
        let state = memory[0];
        for (index, moves) in self.0.iter().enumerate() {
            for (sensed, &(act, next)) in [observation[1], observation[0]].iter().zip(moves) {
                let applies = state.equals(index as f32) & sensed.gt(0.0);
                action[0] = M::select(applies, act, action[0]);
                memory[0] = M::select(applies, next, memory[0]);
            }
        }
    }
}

fn food_and_steps(machine: &str, trail: &str, steps: u32) -> (f32, u32) {
    let task = AnyTask::new(Ant::new(Trail::built_in(trail).unwrap(), steps)).unwrap();
    let simulator = Simulator::new(task, AnyController::new(Machine::parse(machine))).unwrap();
    let outcomes = simulator.play(&[], episodes(1)).unwrap();
    assert_eq!(outcomes.success(0), outcomes.fitness(0) == 89.0);
    (outcomes.fitness(0), outcomes.steps(0))
}

#[test]
fn known_state_machines_get_their_known_scores() {
    let five = "R1/M0 R2/M0 R3/M0 R4/M0 M0/M0";
    assert_eq!(food_and_steps(five, "john-muir", 200), (81.0, 200));
    assert_eq!(food_and_steps(five, "john-muir", 1000), (89.0, 315));
    assert_eq!(food_and_steps(five, "santa-fe", 200), (63.0, 200));
    assert_eq!(food_and_steps(five, "santa-fe", 1000), (89.0, 405));
    let thirteen =
        "M1/M6 R11/M6 R3/M11 M5/M5 M2/M5 M12/M4 R7/M12 M0/M6 R10/M11 M0/M5 R0/M9 L12/M3 L10/M7";
    assert_eq!(food_and_steps(thirteen, "john-muir", 200), (89.0, 173));
}

/// The food eaten, or `None` if some choice was too close to call in `f32`.
fn plain_ant(trail: &Trail, genes: &[f32], steps: u32) -> Option<f64> {
    let mut food: HashSet<[usize; 2]> = trail.food().iter().copied().collect();
    let (width, height) = (trail.width(), trail.height());
    let ([mut x, mut y], mut facing, mut hidden) = (trail.start(), 0, vec![0.0; 5]);
    for _ in 0..steps {
        let (dx, dy) = [(1, 0), (0, 1), (width - 1, 0), (0, height - 1)][facing];
        let ahead = [(x + dx) % width, (y + dy) % height];
        let seen = f64::from(food.contains(&ahead));
        let sums = plain_rnn(&RnnSettings::default(), genes, &[seen, 1.0 - seen], &mut hidden, 4);
        let mut order = [0, 1, 2, 3];
        order.sort_by(|&a, &b| sums[b].total_cmp(&sums[a]));
        if sums[order[0]] - sums[order[1]] < 1e-3 {
            return None;
        }
        match order[0] {
            0 => (food.remove(&ahead), [x, y] = ahead).1,
            1 => facing = (facing + 1) % 4,
            2 => facing = (facing + 3) % 4,
            _ => {}
        }
    }
    Some((trail.food().len() - food.len()) as f64)
}

#[test]
fn every_vector_width_agrees_with_a_plain_ant() {
    let mut rng = Key::new(2).rng(0);
    let mut cell = |index| {
        if index == 100 {
            'S'
        } else if rng.chance(0.4) {
            '#'
        } else {
            '.'
        }
    };
    let dense: Vec<String> = (0..23).map(|y| (0..57).map(|x| cell(y * 57 + x)).collect()).collect();
    let trails = [
        Trail::built_in("john-muir"),
        Trail::parse(&dense.join("\n")).ok(),
        Trail::parse("#S.#").ok(),
    ];

    for trail in trails.map(Option::unwrap) {
        let task = AnyTask::new(Ant::new(trail.clone(), 200)).unwrap();
        let network = RnnSettings::default().build(&task.spec().interface, &mut ()).unwrap();
        let simulator = Simulator::new(task, AnyController::new(network)).unwrap();
        assert_eq!(simulator.genes(), 72);

        let batch = score_random(&simulator, 339, 2.0, episodes(1));
        let plain = (0..batch.len())
            .filter_map(|i| Some((plain_ant(&trail, batch.genes(i), 200)?, batch.fitness(i))));
        let (plain, lanes): (Vec<_>, Vec<_>) = plain.unzip();
        assert!(plain.len() > 300 && plain.iter().filter(|&&food| food > 1.0).count() > 30);
        assert_eq!(plain, lanes);
        for instructions in InstructionSet::available() {
            let other =
                score_random(&simulator.with_instructions(instructions), 339, 2.0, episodes(1));
            assert_eq!(other.scores(), batch.scores(), "{}", instructions.name());
        }
    }
}
