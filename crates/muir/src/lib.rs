//! Muir evolves small neural controllers for agents and robots.
//!
//! ```
//! let outcome = muir::Experiment::preset("ant")?.set("stop.evaluations", 20_000).evolve()?;
//! assert!(outcome.summary.test_fitness > 40.0);
//!
//! let mut ant = outcome.champion.policy()?;
//! let action = ant.act(&[1.0, 0.0])?; // food ahead
//! assert_eq!(action, [0.0]); // forward
//! # Ok::<(), muir::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Evolve in memory | [`Experiment`] |
//! | Evolve in a folder, with checkpoints | [`Run`] |
//! | Compare experiments over many seeds | [`study::Plan`], [`study::Study`] |
//! | Score, trace, export or use a champion | [`Champion`], [`Evaluation`], [`Policy`] |
//! | Add a task | [`task::ScalarTask`], or [`task::Task`] for vector speed |
//! | Add a controller or an optimiser | [`controller::Controller`], [`optimizer::Optimizer`], [`Registry`] |
//! | Search anything else | [`Evaluator`], [`search::Search`] |

mod champion;
pub mod controller;
mod error;
mod eval;
mod evaluator;
pub mod experiment;
mod export;
mod files;
pub mod interface;
pub mod lanes;
pub mod limits;
pub mod optimizer;
mod outcome;
mod pitch;
mod policy;
pub mod presets;
mod report;
pub mod rollout;
mod run;
pub mod search;
pub mod settings;
mod stored;
pub mod study;
pub mod task;
#[cfg(test)]
mod testing;
#[doc(hidden)]
pub mod text;
mod threads;
pub mod wiring;

pub use champion::Champion;
pub use error::{Error, Result};
pub use eval::{Condition, EvalOptions, Evaluation, Life, Results};
pub use evaluator::{Episodes, Evaluator, Purpose, Sampler};
pub use experiment::{Experiment, Registry, Setup};
pub use export::Target;
pub use outcome::{Outcome, Summary};
pub use policy::Policy;
pub use run::{Destination, Run};
pub use threads::with_threads;
