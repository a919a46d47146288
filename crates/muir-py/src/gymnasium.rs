//! The task `gymnasium`: a Python environment, stepped from Rust.

use std::sync::atomic::{AtomicBool, Ordering};

use muir::interface::{Action, Interface};
use muir::settings::Table;
use muir::task::outside::{Agents, Environments, Transition};
use muir::task::{Solved, Spec};
use muir::{Error, Result, limits};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes};

use crate::convert::{carry, to_json};
use crate::spaces::{Spaces, with_numbers};

/// The step limit of an environment that states none.
const STEP_CAP: u32 = 1000;
const COPIES: usize = 16;
/// Errands for each worker in a round.
const ERRANDS: usize = 4;
/// Past this many observations and actions, CMA-ES's full covariance costs more than it gains.
const FULL_COVARIANCE: usize = 60;

muir::settings! {
    /// A Gymnasium environment, for the Python package.
    pub struct GymnasiumSettings {
        /// Its id.
        id: String = String::new();
        /// Or the name of the Python function that makes it. The function itself is never stored.
        function: String = String::new();
        /// Keyword arguments for `gymnasium.make`, or for that function.
        arguments: Table = Table::new();
        /// The step limit. Unset: the environment's, or else 1,000.
        steps: Option<u32> = None, in 1..=limits::STEPS;
        /// Solved means a mean return of this, with two standard errors to spare. Unset: the
        /// environment's reward threshold, if it has one.
        threshold: Option<f64> = None, in -1e30..=1e30;
        /// Whether observations are normalised by their running mean and spread.
        normalize: bool = true;
        /// Copies that one process steps in turn, which saves about a microsecond a step. They must
        /// share no state. Unset: 16 of Gymnasium's own environments, and 1 of any other.
        copies: Option<usize> = None, in 1..=1024;
        /// The environment's spaces. Muir fills them in.
        spaces: Option<String> = None;
    }
}

/// Choices are mostly close to linear in what is sensed, which a network with shortcuts finds soonest.
/// Continuous control needs more nodes, and restarts to get out of local optima.
fn defaults(interface: &Interface) -> Table {
    let diagonal = interface.observations.len() + interface.outputs().count() > FULL_COVARIANCE;
    // A hidden node's sum then has the same spread for any number of inputs.
    let step_size = (260.0 / (interface.observations.len().max(1) as f64).sqrt()).round() / 100.0;
    let mut defaults = match interface
        .actions
        .iter()
        .all(|action| matches!(action, Action::Choice { .. }))
    {
        true => toml::toml! {
            controller = { kind = "rnn", hidden = 3, activation = "tanh" }
            optimizer = { kind = "snes", population = 32, step_size = 0.3 }
        },
        false => toml::toml! {
            controller = { kind = "mlp", hidden = [16] }
            optimizer = { kind = "cma-es", population = 32, step_size = step_size, diagonal = diagonal }
        },
    };
    defaults.extend(toml::toml! {
        restart = { patience = 3000, growth = 1 }
        episodes = { screening = 6, validation = 32, validation_spacing = 0.4 }
        stop = { steps = 5_000_000 }
    });
    defaults
}

pub struct Gymnasium {
    /// A `Source` of `_environments.py`.
    source: Py<PyAny>,
    spaces: Spaces,
    spec: Spec,
    /// The size of a vector environment, or else 0.
    vector: usize,
    copies: usize,
    workers: usize,
}

impl Gymnasium {
    pub fn open(py: Python, host: &Py<PyAny>, settings: &mut GymnasiumSettings) -> Result<Self> {
        if settings.id.is_empty() == settings.function.is_empty() {
            return Err(Error::setting("id", "name one Gymnasium id, such as \"CartPole-v1\""));
        }
        let names = (&settings.id, &settings.function, to_json(&settings.arguments)?);
        let source = host.call_method1(py, "open", names).map_err(carry)?;
        let facts = source.call_method0(py, "facts").and_then(|facts| facts.extract(py));
        let (text, steps, threshold, vector, workers): (
            String,
            Option<u32>,
            Option<f64>,
            usize,
            usize,
        ) = facts.map_err(carry)?;
        let is_shareable = || source.call_method0(py, "has_independent_copies")?.is_truthy(py);
        let copies = match settings.copies {
            Some(copies) => copies,
            // Workers need small errands more than they need that.
            None if workers == 0 && is_shareable().map_err(carry)? => COPIES,
            None => 1,
        };
        let spaces = Spaces::parse(settings.spaces.insert(text))?;
        settings.threshold =
            settings.threshold.or(threshold.filter(|threshold| threshold.is_finite()));
        let (interface, plain) = spaces.interface();
        let spec = Spec {
            normalized: if settings.normalize { plain } else { Vec::new() },
            solved: settings.threshold.map_or(Solved::Never, Solved::SureFitness),
            fitness: "return".into(),
            defaults: defaults(&interface),
            ..Spec::new(
                interface.observations,
                interface.actions,
                *settings.steps.get_or_insert(steps.unwrap_or(STEP_CAP)),
            )
        };
        Ok(Self { source, spaces, spec, vector, copies, workers })
    }

    /// Steps each copy whose episode goes on.
    fn play_plain(
        &self,
        copies: &[Bound<PyAny>],
        seeds: &[u32],
        agents: &mut dyn Agents,
    ) -> Result<()> {
        let (sensed, acted) =
            (self.spec.interface.observations.len(), self.spec.interface.actions.len());
        let (mut observations, mut live) =
            (vec![0.0; seeds.len() * sensed], vec![true; seeds.len()]);
        let (mut transitions, mut steppers) =
            (vec![Transition::default(); seeds.len()], Vec::new());
        for (index, (environment, seed)) in copies.iter().zip(seeds).enumerate() {
            let mut reset = || {
                let returned = environment.call_method(
                    "reset",
                    (),
                    Some(&[("seed", seed)].into_py_dict(environment.py())?),
                )?;
                let (observation, _): (Bound<PyAny>, Bound<PyAny>) = returned
                    .extract()
                    .map_err(|_| PyValueError::new_err("reset must return (observation, info)"))?;
                self.spaces.observation.flatten(
                    &observation,
                    1,
                    &mut observations[index * sensed..][..sensed],
                    sensed,
                )?;
                environment.getattr("step")
            };
            steppers.push(reset().map_err(carry)?);
        }
        while live.contains(&true) {
            let actions = agents.act(&observations)?;
            for (index, stepper) in steppers.iter().enumerate().filter(|(index, _)| live[*index]) {
                let mut step = || {
                    let (action, _) = self.spaces.action.unflatten(
                        stepper.py(),
                        &actions[index * acted..],
                        None,
                        acted,
                    )?;
                    let [observation, reward, terminated, truncated] =
                        parts(stepper.call1((action,))?)?;
                    self.spaces.observation.flatten(
                        &observation,
                        1,
                        &mut observations[index * sensed..][..sensed],
                        sensed,
                    )?;
                    let reward =
                        reward.extract().or_else(|_| reward.call_method0("item")?.extract());
                    let reward = reward
                        .map_err(|_| PyValueError::new_err("a step's reward must be one number"))?;
                    Ok(Transition {
                        reward,
                        terminated: terminated.is_truthy()?,
                        truncated: truncated.is_truthy()?,
                    })
                };
                transitions[index] = step().map_err(carry)?;
            }
            live.copy_from_slice(agents.feel(&transitions));
        }
        Ok(())
    }

    /// Only the first episode of each part counts, so nothing that comes after an auto-reset does.
    fn play_vector(
        &self,
        environment: &Bound<PyAny>,
        seeds: &[u32],
        agents: &mut dyn Agents,
    ) -> Result<()> {
        let (py, size) = (environment.py(), self.vector);
        let (sensed, acted) =
            (self.spec.interface.observations.len(), self.spec.interface.actions.len());
        let (mut observations, mut actions) = (vec![0.0; size * sensed], vec![0.0; size * acted]);
        let mut transitions = vec![Transition::default(); size];
        let first = environment.call_method1("reset", (seeds,));
        first
            .and_then(|first| {
                self.spaces.observation.flatten(&first, size, &mut observations, sensed)
            })
            .map_err(carry)?;
        loop {
            actions[..seeds.len() * acted]
                .copy_from_slice(agents.act(&observations[..seeds.len() * sensed])?);
            let mut step = || {
                let (batch, _) = self.spaces.action.unflatten(py, &actions, Some(size), acted)?;
                let [observation, fields @ ..] =
                    parts(environment.call_method1(intern!(py, "step"), (batch,))?)?;
                let setters: [fn(&mut Transition, f32); 3] = [
                    |one, value| one.reward = value,
                    |one, value| one.terminated = value != 0.0,
                    |one, value| one.truncated = value != 0.0,
                ];
                for (field, set) in fields.iter().zip(setters) {
                    with_numbers(field, size, &[], |values| {
                        transitions
                            .iter_mut()
                            .zip(values)
                            .for_each(|(one, &value)| set(one, value));
                        Ok(())
                    })?;
                }
                self.spaces.observation.flatten(&observation, size, &mut observations, sensed)
            };
            step().map_err(carry)?;
            if !agents.feel(&transitions[..seeds.len()]).contains(&true) {
                return Ok(());
            }
        }
    }
}

/// What a step returned, less its info.
fn parts(returned: Bound<PyAny>) -> PyResult<[Bound<PyAny>; 4]> {
    let problem = "step must return (observation, reward, terminated, truncated, info)";
    let (observation, reward, terminated, truncated, _): (_, _, _, _, Bound<PyAny>) =
        returned.extract().map_err(|_| PyValueError::new_err(problem))?;
    Ok([observation, reward, terminated, truncated])
}

impl Environments for Gymnasium {
    fn spec(&self) -> Spec {
        self.spec.clone()
    }

    fn width(&self) -> usize {
        if self.vector > 0 { self.vector } else { self.copies }
    }

    fn errands(&self) -> usize {
        ERRANDS * self.workers.max(1)
    }

    fn play(&self, seeds: &[u32], agents: &mut dyn Agents) -> Result<()> {
        Python::attach(|py| {
            let source = self.source.bind(py);
            let count = if self.vector > 0 { 1 } else { seeds.len() };
            let copies: Vec<Bound<PyAny>> = source
                .call_method1(intern!(py, "take"), (count,))
                .and_then(|taken| taken.extract())
                .map_err(carry)?;
            let played = match self.vector {
                0 => self.play_plain(&copies, seeds, agents),
                _ => self.play_vector(&copies[0], seeds, agents),
            };
            played.and(
                source.call_method1(intern!(py, "give_back"), (copies,)).map(drop).map_err(carry),
            )
        })
    }

    fn delegate(
        &self,
        errands: &dyn Fn() -> Vec<Vec<u8>>,
        cancel: &AtomicBool,
    ) -> Option<Result<Vec<Vec<u8>>>> {
        let wait = |py: Python| {
            let errands = Vec::from_iter(errands().iter().map(|errand| PyBytes::new(py, errand)));
            let round = self.source.bind(py).call_method1("hand_out", (errands,)).map_err(carry)?;
            while !cancel.load(Ordering::Relaxed) {
                let answers: Option<Vec<Bound<PyBytes>>> = round
                    .call_method0("poll")
                    .and_then(|answers| answers.extract())
                    .map_err(carry)?;
                if let Some(answers) = answers {
                    return Ok(answers.iter().map(|answer| answer.as_bytes().to_vec()).collect());
                }
            }
            round.call_method0("cancel").map_err(carry)?;
            Err(Error::Interrupted)
        };
        (self.workers > 0).then(|| Python::attach(wait))
    }
}
