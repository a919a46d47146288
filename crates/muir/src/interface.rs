//! What a task and a controller agree on: the observations, the actions and their scaling.

use serde::{Deserialize, Serialize};

/// The signals between one agent and its controller.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Interface {
    /// What the agent senses.
    pub observations: Vec<Observation>,
    /// What it does.
    pub actions: Vec<Action>,
}

/// One sensed value. A network sees `(value - offset) * scale`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Observation {
    /// Its name, with its unit if it has one: `speed (m/s)`.
    pub name: String,
    /// Subtracted first.
    pub offset: f32,
    /// Multiplied second.
    pub scale: f32,
}

impl Observation {
    /// A value that a network sees as it is.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), offset: 0.0, scale: 1.0 }
    }

    /// A value whose usual range a network sees as −1 to 1.
    pub fn between(name: impl Into<String>, low: f32, high: f32) -> Self {
        Self { name: name.into(), offset: (low + high) / 2.0, scale: 2.0 / (high - low) }
    }
}

/// One value that a controller sets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Action {
    /// The index of one option. A network has an output for each, and the largest wins.
    Choice {
        /// The options' names.
        options: Vec<String>,
    },
    /// A number. A network's output is squashed and stretched over the range.
    Range {
        /// Its name, with its unit if it has one.
        name: String,
        /// The smallest value.
        low: f32,
        /// The largest value.
        high: f32,
    },
}

impl Action {
    /// A discrete action.
    pub fn choice(options: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::Choice { options: options.into_iter().map(Into::into).collect() }
    }

    /// A continuous action.
    pub fn range(name: impl Into<String>, low: f32, high: f32) -> Self {
        Self::Range { name: name.into(), low, high }
    }

    /// The names of the network outputs behind it.
    pub fn outputs(&self) -> &[String] {
        match self {
            Self::Choice { options } => options,
            Self::Range { name, .. } => std::slice::from_ref(name),
        }
    }
}

impl Interface {
    /// The names of a network's outputs.
    pub fn outputs(&self) -> impl Iterator<Item = &String> {
        self.actions.iter().flat_map(Action::outputs)
    }

    /// What makes this interface unusable, if anything does.
    pub(crate) fn fault(&self) -> Option<String> {
        if self.actions.is_empty() {
            return Some("it has no action".into());
        }
        let unscaled = |o: &&Observation| !(o.offset.is_finite() && o.scale.is_finite());
        if let Some(observation) = self.observations.iter().find(unscaled) {
            return Some(format!("the scaling of {:?} is not finite", observation.name));
        }
        self.actions.iter().find_map(|action| match action {
            Action::Choice { options } if options.is_empty() => {
                Some("a choice has no options".into())
            }
            Action::Range { name, low, high } if !(low <= high && (high - low).is_finite()) => {
                Some(format!("the range of {name:?} is not a finite interval"))
            }
            _ => None,
        })
    }

    /// Whether a controller made for `other` can run here: the same signals, scaling aside.
    pub(crate) fn fits(&self, other: &Self) -> bool {
        let shape = |interface: &Self| -> Vec<_> {
            let kind = |a: &Action| (std::mem::discriminant(a), a.outputs().len());
            interface.actions.iter().map(kind).collect()
        };
        self.observations.len() == other.observations.len() && shape(self) == shape(other)
    }
}
