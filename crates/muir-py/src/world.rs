//! One of Muir's own tasks, stepped from Python.

use std::collections::BTreeMap;
use std::path::PathBuf;

use muir::Registry;
use muir::rollout::Simulator;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{overrides, raise, to_json};
use crate::runs::experiment;

#[pyclass(module = "muir._muir")]
pub struct World {
    simulator: Simulator,
    episode: Option<Box<dyn muir::rollout::World>>,
}

type Observation<'py> = Bound<'py, PyArray1<f32>>;
type Verdict = Option<(bool, BTreeMap<String, f32>)>;

#[pymethods]
impl World {
    #[new]
    fn new(source: PathBuf, settings: &Bound<PyDict>) -> PyResult<Self> {
        let setup = experiment(Some(source), &overrides(settings)?, &Registry::default())
            .and_then(|experiment| experiment.build());
        Ok(Self { simulator: setup.map_err(raise)?.model.simulator, episode: None })
    }

    /// The interface as JSON, the number of agents and the step limit.
    fn describe(&self) -> PyResult<(String, usize, u32)> {
        let spec = self.simulator.spec();
        Ok((
            to_json(&spec.interface).map_err(raise)?,
            spec.agents,
            spec.trial_steps.unwrap_or(spec.steps),
        ))
    }

    fn reset<'py>(&mut self, py: Python<'py>, seed: u64) -> PyResult<Observation<'py>> {
        Ok(PyArray1::from_slice(
            py,
            self.episode.insert(self.simulator.world(seed).map_err(raise)?).observation(),
        ))
    }

    fn step<'py>(
        &mut self,
        action: PyReadonlyArray1<'py, f32>,
    ) -> PyResult<(Observation<'py>, f32, bool, bool, Verdict)> {
        let episode = self
            .episode
            .as_mut()
            .ok_or_else(|| PyRuntimeError::new_err("call reset() before step()"))?;
        let step = episode.step(action.as_slice()?).map_err(raise)?;
        let names = self.simulator.spec().metrics.iter().cloned();
        let verdict = episode
            .verdict()
            .map(|(success, metrics)| (*success, names.zip(metrics.iter().copied()).collect()));
        Ok((
            PyArray1::from_slice(action.py(), episode.observation()),
            step.reward,
            step.terminated,
            step.truncated,
            verdict,
        ))
    }
}
