//! Fits a table of inputs and targets by least squared error. An episode is one pass over its rows.

mod sheet;

use super::scene::{Frame, Paint, Scene};
use super::{Solved, Spec, Step, Task, TaskSettings, Tick, Verdict};
use crate::error::{Error, Result};
use crate::evaluator::Purpose;
use crate::interface::{Action, Observation};
use crate::lanes::{Key, Lanes};
use crate::settings::Inputs;
use crate::{choice, limits, settings};
use sheet::{Decimal, Sheet};

/// With fewer rows than this, none is held out unless the user asks.
const FEW_ROWS: usize = 50;
const MOST_PARITY: usize = 12;

choice! {
    /// Which rows are held out.
    pub enum Split {
        /// A fixed random choice.
        Random = "random",
        /// The last ones, as suits a recording.
        Last = "last",
    }
}

settings! {
    /// Fit a table of inputs and targets. Fitness is minus the mean squared error.
    pub struct FitSettings {
        /// "xor", "parity-2" to "parity-12", or the path of a CSV file.
        data: String = "xor".into();
        /// The names of the columns to predict. Unset: a trace's actions, or else the last column.
        targets: Option<Vec<String>> = None;
        /// The columns to predict from. Unset: a trace's observations, or else all the others.
        inputs: Option<Vec<String>> = None;
        /// The share of rows that training never sees. Half of them pick the champion, and half test
        /// it. Unset: 0.3, or 0 for built-in data and for fewer than 50 rows.
        held_out: Option<f64> = None, in 0.0..=0.9;
        /// Which rows those are.
        split: Split = Split::Random;
        /// Whether the file's first row names the columns. Unset: it does if it holds no number.
        heading: Option<bool> = None;
        /// The file's decimal mark. Unset: what its numbers show.
        decimal: Option<Decimal> = None;
        /// Solved means that the error is at most this share of the targets' variance.
        tolerance: f32 = 0.01, in 0.0..=1.0;
    }
}

/// The task.
pub struct Fit {
    observations: Vec<Observation>,
    actions: Vec<Action>,
    /// The rows for training, validation and the test. A row is its inputs, then its targets.
    sets: [Vec<Vec<f32>>; 3],
    has_held_out: bool,
    /// The targets' mean variance in training.
    variance: f32,
    tolerance: f32,
}

/// Whether an odd number of bits is set, for every pattern, as CSV.
fn parity(name: &str) -> Option<String> {
    let bits = if name == "xor" { 2 } else { name.strip_prefix("parity-")?.parse().ok()? };
    let row = |pattern: u32| {
        String::from_iter((0..bits).map(|bit| format!("{},", pattern >> bit & 1)))
            + &format!("{}\n", pattern.count_ones() % 2)
    };
    let heading = || String::from_iter((1..=bits).map(|bit| format!("bit {bit},"))) + "odd\n";
    (2..=MOST_PARITY)
        .contains(&bits)
        .then(|| heading() + &String::from_iter((0..1 << bits).map(row)))
}

impl FitSettings {
    /// The chosen columns of every row.
    fn read(&mut self, text: &str) -> Result<Vec<Vec<f32>>, String> {
        let sheet = Sheet::parse(text, self.heading)?;
        let named = |start: &str| {
            Vec::from_iter(sheet.names().filter(|name| name.starts_with(start)).cloned())
        };
        let is_trace = !named("obs_").is_empty() && !named("action_").is_empty();
        let targets = self.targets.get_or_insert_with(|| match is_trace {
            true => named("action_"),
            false => Vec::from_iter(sheet.names().last().cloned()),
        });
        let inputs = self.inputs.get_or_insert_with(|| {
            named(if is_trace { "obs_" } else { "" })
                .into_iter()
                .filter(|name| !targets.contains(name))
                .collect()
        });
        if inputs.is_empty() || targets.is_empty() {
            return Err("a fit needs a column of inputs and a column of targets".into());
        }
        if let Some(name) = inputs.iter().find(|name| targets.contains(name)) {
            return Err(format!("{name:?} is in both task.inputs and task.targets"));
        }
        sheet.numbers(&[&inputs[..], targets].concat(), self.decimal)
    }

    /// The rows for training, validation and the test, each in the file's order.
    fn divide(&self, rows: Vec<Vec<f32>>, held_out: f64) -> Result<[Vec<Vec<f32>>; 3]> {
        if held_out == 0.0 {
            return Ok([rows.clone(), rows.clone(), rows]);
        }
        let each = (held_out * rows.len() as f64 / 2.0).round() as usize;
        if each == 0 || 2 * each >= rows.len() {
            return Err(Error::setting(
                "held_out",
                format!("{} rows cannot be split so; set it to 0", rows.len()),
            ));
        }
        let mut sets: Vec<usize> = [(0, rows.len() - 2 * each), (1, each), (2, each)]
            .into_iter()
            .flat_map(|(set, count)| std::iter::repeat_n(set, count))
            .collect();
        let mut rng = Key::new(0).rng(0);
        for index in (1..sets.len()).filter(|_| self.split == Split::Random) {
            sets.swap(index, rng.below(index + 1));
        }
        let mut divided: [Vec<_>; 3] = Default::default();
        rows.into_iter().zip(sets).for_each(|(row, set)| divided[set].push(row));
        Ok(divided)
    }
}

impl TaskSettings for FitSettings {
    type Task = Fit;

    fn build(&mut self, files: &mut Inputs) -> Result<Fit> {
        let (built_in, mut path) = (parity(&self.data), self.data.clone());
        let rows = match &built_in {
            Some(text) => self.read(text).map_err(|problem| Error::setting("data", problem))?,
            None => {
                files.require_file("data", &path, ["xor", "parity-2", "parity-12"].into_iter())?;
                files.read("data", &mut path, |text| self.read(text))?
            }
        };
        self.data = path;
        if rows.len() > limits::STEPS as usize {
            return Err(Error::setting("data", "it has more rows than an episode can have steps"));
        }
        let held_out = *self
            .held_out
            .get_or_insert(if built_in.is_some() || rows.len() < FEW_ROWS { 0.0 } else { 0.3 });
        let sets = self.divide(rows, held_out)?;
        let column = |index: usize| sets[0].iter().map(move |row| row[index]);
        let ends = |index| {
            (column(index).fold(f32::MAX, f32::min), column(index).fold(f32::MIN, f32::max))
        };
        let observation = |(index, name): (usize, &String)| match ends(index) {
            (low, high) if (2.0 / (high - low)).is_finite() => {
                Observation::between(name, low, high)
            }
            (constant, _) => Observation { offset: constant, ..Observation::new(name) },
        };
        let observations: Vec<_> =
            self.inputs.iter().flatten().enumerate().map(observation).collect();
        let targets = (observations.len()..).zip(self.targets.iter().flatten());
        let variance = |(index, _)| {
            let values = Vec::from_iter(column(index).map(f64::from));
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64
        };
        // A prediction may follow a trend past what training saw, unless there are only two values.
        let action = |(index, name): (usize, &String)| {
            let (low, high) = ends(index);
            let margin = if column(index).all(|value| value == low || value == high) {
                0.0
            } else {
                high - low
            };
            Action::range(name, low - margin, high + margin)
        };
        let actions: Vec<_> = targets.clone().map(action).collect();
        let variance = (targets.map(variance).sum::<f64>() / actions.len() as f64) as f32;
        if !variance.is_normal() {
            return Err(Error::setting(
                "targets",
                "they never change in the rows for training, so there is nothing to fit",
            ));
        }
        Ok(Fit {
            observations,
            actions,
            has_held_out: held_out > 0.0,
            variance,
            tolerance: self.tolerance,
            sets,
        })
    }
}

impl Task for Fit {
    /// Which set of rows it is on.
    type State<L: Lanes> = usize;

    fn spec(&self) -> Spec {
        let [rows, held_out, _] = self.sets.each_ref().map(|set| set.len() as u32);
        let evaluations = (1_000_000_000 / rows).clamp(20_000, 1_000_000);
        Spec {
            random: false,
            takes_any_range: true,
            trial_steps: self.has_held_out.then_some(held_out),
            solved: Solved::SuccessRate(1.0),
            fitness: "minus the mean squared error".into(),
            metrics: vec![
                "root mean squared error".into(),
                "share of the variance explained".into(),
            ],
            defaults: toml::toml! {
                controller = { kind = "topology", recurrent = false, output = "linear" }
                stop = { evaluations = evaluations, target = 0 }
            },
            ..Spec::new(self.observations.clone(), self.actions.clone(), rows)
        }
    }

    #[inline(always)]
    fn reset<L: Lanes>(&self, _body: &[L], tick: &Tick<L>) -> usize {
        match tick.purpose {
            Purpose::Training(_) => 0,
            Purpose::Validation => 1,
            Purpose::Test => 2,
        }
    }

    #[inline(always)]
    fn observe<L: Lanes>(&self, set: &mut usize, tick: &Tick<L>, observation: &mut [L]) {
        for (value, &number) in observation
            .iter_mut()
            .zip(self.sets[*set].get(tick.step as usize).into_iter().flatten())
        {
            *value = L::splat(number);
        }
    }

    #[inline(always)]
    fn step<L: Lanes>(&self, set: &mut usize, action: &[L], tick: &Tick<L>) -> Step<L> {
        let (rows, mut square) = (&self.sets[*set], L::splat(0.0));
        for (&value, &target) in
            action.iter().zip(&rows[tick.step as usize][self.observations.len()..])
        {
            square = (value - target).mul_add(value - target, square);
        }
        Step { reward: square * (-1.0 / (rows.len() * action.len()) as f32), done: false.into() }
    }

    #[inline(always)]
    fn judge<L: Lanes>(&self, _: &usize, verdict: &mut Verdict<L>) {
        let unexplained = verdict.fitness.abs() / self.variance;
        verdict.success = unexplained.le(self.tolerance);
        verdict.metrics.copy_from_slice(&[verdict.fitness.abs().sqrt(), -unexplained + 1.0]);
    }

    /// Each prediction over its target, both as shares of their range.
    fn scene(&self, &set: &usize, frames: &[Frame]) -> Option<Scene> {
        let mut props = vec![Paint::Guide.line([[0.0, 0.0], [1.0, 1.0]], 0.004)];
        for (index, place) in (self.observations.len()..).take(self.actions.len()).enumerate() {
            let points = Vec::from_iter(
                frames
                    .iter()
                    .zip(&self.sets[set])
                    .map(|(frame, row)| [row[place], frame.action[index]]),
            );
            let [low, high] = [f32::min, f32::max]
                .map(|end| points.iter().flatten().copied().reduce(end).unwrap_or(0.0));
            let shares =
                points.iter().map(|point| point.map(|number| (number - low) / (high - low)));
            props.extend(
                shares
                    .filter(|point| point.iter().all(|share| share.is_finite()))
                    .map(|point| Paint::Goal.disc(point, 0.008)),
            );
        }
        Some(Scene {
            title: Some("Each prediction (up) over its target (across)"),
            min: [-0.08; 2],
            max: [1.08; 2],
            props,
            ..Scene::default()
        })
    }
}
