//! Running normalisation of an outside task's observations.
//!
//! Its state is a count of steps, then each observation's sum and sum of squares over all training so
//! far. A round is scored under the state before it, so all its candidates see the world alike.

use serde::{Deserialize, Serialize};

/// A spread below this share of the mean is taken for none, and the observation is left at its size.
const LEAST_SPREAD: f64 = 1e-6;

/// The offset and scale of each observation. Empty if none is normalised.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Scaling(pub Vec<[f32; 2]>);

impl Scaling {
    pub fn new(normalized: &[bool], state: &[f64]) -> Self {
        let one = |(index, &is_normalized): (usize, &bool)| match state
            .get(1 + 2 * index..3 + 2 * index)
        {
            Some(&[sum, squares]) if is_normalized && state[0] > 0.0 => {
                let mean = sum / state[0];
                let variance = (squares / state[0] - mean * mean).max(0.0);
                let spread = if variance.sqrt() < LEAST_SPREAD * mean.abs().max(1e-3) {
                    1.0
                } else {
                    variance.sqrt()
                };
                [mean as f32, (1.0 / spread) as f32]
            }
            _ => [0.0, 1.0],
        };
        Self(normalized.iter().enumerate().map(one).collect())
    }

    /// The length of the state.
    #[inline(always)]
    pub fn moments(&self) -> usize {
        if self.0.is_empty() { 0 } else { 1 + 2 * self.0.len() }
    }

    /// Adds an observation to a state, unless any of it is not finite.
    #[inline(always)]
    pub fn observe(&self, observation: &[f32], moments: &mut [f64]) {
        let Some((count, sums)) =
            moments.split_first_mut().filter(|_| observation.iter().all(|value| value.is_finite()))
        else {
            return;
        };
        *count += 1.0;
        for (sums, &value) in sums.chunks_exact_mut(2).zip(observation) {
            let value = f64::from(value);
            (sums[0], sums[1]) = (sums[0] + value, sums[1] + value * value);
        }
    }

    /// The same arithmetic as a controller's own scaling, so that a champion can take it over.
    #[inline(always)]
    pub fn apply(&self, index: usize, value: f32) -> f32 {
        self.0.get(index).map_or(value, |[offset, scale]| (value - offset) * scale)
    }
}
