//! The commands `run`, `resume`, `eval` and `export`, and the command line itself.

use std::ffi::OsString;
use std::path::PathBuf;

use muir::settings::{Toml, read_within};
use muir::{Champion, EvalOptions, Evaluation, Experiment, Registry, Run};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{destination, overrides, raise, to_json};
use crate::host::registry;
use crate::supervise::{Link, Place, supervise};

/// A preset or a file, or with none an experiment that its settings describe.
pub fn experiment(
    source: Option<PathBuf>,
    settings: &[(String, Toml)],
    registry: &Registry,
) -> muir::Result<Experiment> {
    let experiment = source.map_or_else(|| Experiment::from_toml("", ""), Experiment::open)?;
    Ok(experiment.with_registry(registry.clone()).set_all(settings))
}

/// The run's folder is noted on the host as soon as there is one, for errors to name.
fn execute(run: Run, host: &Py<PyAny>, link: &Link) -> muir::Result<String> {
    Python::attach(|py| host.setattr(py, "folder", run.path())).map_err(crate::convert::carry)?;
    let (stop, fitness) =
        (run.setup().rules().stop.clone(), run.setup().model.simulator.spec().fitness.clone());
    to_json(
        &run.execute(link.cancel.clone(), |progress| {
            link.report(|| progress.status(&stop, &fitness))
        })?
        .summary,
    )
}

#[pyfunction]
pub fn evolve(
    host: &Bound<PyAny>,
    source: Option<PathBuf>,
    settings: &Bound<PyDict>,
    out: (Option<PathBuf>, bool),
    threads: Option<usize>,
    progress: Option<Py<PyAny>>,
) -> PyResult<String> {
    let experiment = experiment(source, &overrides(settings)?, &registry(host)?).map_err(raise)?;
    let own = host.as_unbound();
    supervise(host.py(), Place::of(host, threads)?, progress, |link| {
        let setup = experiment.build()?.with_behaviours(&link.cancel)?;
        execute(Run::create(setup, &destination(out))?, own, link)
    })
}

#[pyfunction]
pub fn resume(
    host: &Bound<PyAny>,
    folder: PathBuf,
    settings: &Bound<PyDict>,
    threads: Option<usize>,
    progress: Option<Py<PyAny>>,
) -> PyResult<String> {
    let (settings, registry, own) = (overrides(settings)?, registry(host)?, host.as_unbound());
    supervise(host.py(), Place::of(host, threads)?, progress, |link| {
        execute(Run::resume(folder, &settings, registry)?, own, link)
    })
}

#[pyfunction]
pub fn evaluate(
    host: &Bound<PyAny>,
    champion: PathBuf,
    settings: &Bound<PyDict>,
    episodes: (Option<u64>, Option<u64>, bool),
    outputs: (Option<PathBuf>, Option<PathBuf>),
    threads: Option<usize>,
) -> PyResult<String> {
    let ((episodes, seed, frozen), (trace, report)) = (episodes, outputs);
    let (overrides, registry) = (overrides(settings)?, registry(host)?);
    supervise(host.py(), Place::of(host, threads)?, None, |link| {
        for (option, path, ending) in [("trace", &trace, "csv"), ("report", &report, "html")] {
            path.iter().try_for_each(|path| muir_cli::check_output(option, path, ending))?;
        }
        let options = EvalOptions {
            episodes,
            seed,
            frozen,
            overrides,
            registry,
            cancel: link.cancel.clone(),
        };
        let evaluation = Evaluation::new(&Champion::load(champion)?, &options)?;
        let results = evaluation.run()?;
        trace.iter().try_for_each(|path| evaluation.write_trace(path))?;
        report.iter().try_for_each(|path| evaluation.write_report(&results, 0, &[], path))?;
        to_json(&results)
    })
}

#[pyfunction]
pub fn export(
    py: Python,
    champion: PathBuf,
    to: &str,
    out: PathBuf,
    name: &str,
    overwrite: bool,
) -> PyResult<Vec<PathBuf>> {
    let target = read_within(&to.into(), None).map_err(|error| raise(error.within("to")))?;
    py.detach(|| Champion::load(champion)?.export(target, &out, name, overwrite)).map_err(raise)
}

#[pyfunction]
pub fn presets() -> Vec<&'static str> {
    muir::presets::PRESETS.iter().map(|preset| preset.name).collect()
}

#[pyfunction]
pub fn main(host: &Bound<PyAny>, words: Vec<OsString>) -> PyResult<u8> {
    let registry = registry(host)?;
    Ok(host.py().detach(|| muir_cli::main(words, &registry)))
}
