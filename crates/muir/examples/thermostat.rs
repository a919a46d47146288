//! Defines a task in plain Rust and evolves a controller for it.
//!
//!     cargo run --release --example thermostat

use muir::Experiment;
use muir::interface::{Action, Observation};
use muir::lanes::Rng;
use muir::task::{Scalar, ScalarTask, Solved, Spec, Step};

/// Keep a room at 20 °C, whatever the weather.
struct Thermostat;

struct Room {
    inside: f32,
    outside: f32,
}

impl ScalarTask for Thermostat {
    type State = Room;

    fn spec(&self) -> Spec {
        let observations = vec![
            Observation::between("inside (°C)", 15.0, 25.0),
            Observation::between("outside (°C)", -10.0, 15.0),
        ];
        let actions = vec![Action::range("heating (°C a step)", 0.0, 2.0)];
        Spec { solved: Solved::SuccessRate(1.0), ..Spec::new(observations, actions, 100) }
    }

    fn reset(&self, rng: &mut Rng) -> Room {
        Room { inside: rng.between(15.0, 25.0), outside: rng.between(-10.0, 15.0) }
    }

    fn observe(&self, room: &Room, observation: &mut [f32]) {
        observation.copy_from_slice(&[room.inside, room.outside]);
    }

    fn step(&self, room: &mut Room, action: &[f32], _: &mut Rng) -> Step {
        room.inside += action[0] + 0.05 * (room.outside - room.inside);
        Step { reward: -(room.inside - 20.0).abs(), done: false }
    }

    fn success(&self, room: &Room) -> bool {
        (room.inside - 20.0).abs() < 0.25
    }
}

fn main() -> muir::Result<()> {
    let outcome = Experiment::for_task("thermostat", Scalar(Thermostat))?
        .set("controller.hidden", 4)
        .set("episodes.training", 4)
        .evolve()?;
    println!("{:#?}", outcome.summary);
    assert!(outcome.summary.solved);

    let mut policy = outcome.champion.policy()?;
    println!("Heating at 18 °C on a frosty day: {:.2}", policy.act(&[18.0, -5.0])?[0]);
    Ok(())
}

#[test]
fn the_thermostat_is_solved() -> muir::Result<()> {
    main()
}
