//! A study's runs as messages, so that other machines can do them with no folder in common.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};

use super::{Record, Study};
use crate::error::{Error, Result};
use crate::experiment::{Experiment, Registry};
use crate::settings::layer::Layer;
use crate::settings::{Base, Copies};

#[derive(Serialize, Deserialize)]
struct Errand {
    release: String,
    label: String,
    experiment: usize,
    seed: u64,
    settings: String,
    inputs: Copies,
}

const RELEASE: &str = env!("CARGO_PKG_VERSION");

fn garbled(cause: serde_json::Error) -> Error {
    Error::Failed(format!("a message between workers is garbled: {cause}"))
}

impl Study {
    /// The message for one of the [`Study::missing`] runs.
    pub fn errand(&self, (experiment, seed): (usize, u64)) -> Result<String> {
        let entry = self
            .entries
            .get(experiment)
            .ok_or_else(|| Error::Input(format!("there is no experiment {experiment}")))?;
        let (settings, inputs) = (entry.setup.record(), entry.setup.copies().clone());
        serde_json::to_string(&Errand {
            release: RELEASE.into(),
            label: entry.label.clone(),
            experiment,
            seed,
            settings,
            inputs,
        })
        .map_err(garbled)
    }

    /// Does the run of such a message, and gives the answer for [`Study::accept`].
    pub fn serve(errand: &str, registry: Registry, cancel: Arc<AtomicBool>) -> Result<String> {
        let Errand { release, label, experiment, seed, settings, inputs } =
            serde_json::from_str(errand).map_err(garbled)?;
        if release != RELEASE {
            return Err(Error::Input(format!(
                "a worker has Muir {RELEASE}, and the study is run by {release}"
            )));
        }
        let layer = Layer { base: Base::Copies(inputs), ..Layer::parse(&label, &settings)? };
        let outcome = Experiment::new(&label, layer)
            .with_registry(registry)
            .build()
            .and_then(|setup| setup.with_seed(seed).with_cancel(cancel).evolve());
        let outcome = outcome
            .map_err(|error| error.in_context(&format!("experiment {label:?}, seed {seed}")))?;
        serde_json::to_string(&Record::new(experiment, outcome)).map_err(garbled)
    }

    /// Logs a finished run.
    pub fn accept(&mut self, answer: &str) -> Result<()> {
        let record: Record = serde_json::from_str(answer).map_err(garbled)?;
        self.log.push(&record)?;
        self.records.insert((record.experiment, record.summary.seed), record);
        Ok(())
    }
}
