//! The results of a study.

use serde::Serialize;

use super::plan::Entry;
use super::statistics::{
    holm, mean, mean_interval, quartiles, rank_test, rate_interval, rate_test,
};
use super::{Plan, Record};
use crate::outcome::Summary;

/// What a finished study writes, besides its plan and its log.
pub(super) const FILES: [&str; 9] = [
    Comparison::REPORT,
    "results.json",
    "summary.csv",
    "runs.csv",
    "pairs.csv",
    "charts/curves.svg",
    "charts/curves.csv",
    "charts/success.svg",
    "charts/success.csv",
];

/// The results of a study: what `muir compare --json` prints.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The study's name.
    pub name: String,
    /// Its first seed, and the one after its last.
    pub seeds: [u64; 2],
    /// Each experiment's results.
    pub experiments: Vec<Contender>,
    /// Each two experiments, tested against each other.
    pub pairs: Vec<Pair>,
    /// What fitness counts.
    #[serde(skip)]
    pub(super) fitness: String,
    /// Whether cost is counted in steps rather than evaluations.
    #[serde(skip)]
    pub(super) in_steps: bool,
}

/// One experiment's results. Its fitness is that of each run's champion on fresh episodes.
#[derive(Clone, Debug, Serialize)]
pub struct Contender {
    /// Its label.
    pub name: String,
    /// Runs that solved the task.
    pub solved: usize,
    /// Their share, and Wilson's 95% interval.
    pub success_rate: f64,
    #[allow(missing_docs)]
    pub success_interval: [f64; 2],
    /// The mean fitness, and Student's 95% interval.
    pub mean: f64,
    #[allow(missing_docs)]
    pub mean_interval: Option<[f64; 2]>,
    /// The median fitness.
    pub median: f64,
    /// The best run's fitness.
    pub best: f64,
    /// Evaluations per success: those that all runs spent until they solved the task or gave up,
    /// divided by the runs that solved it.
    pub expected_evaluations: Option<f64>,
    /// The same in steps.
    pub expected_steps: Option<f64>,
    /// Each seed's figures.
    pub runs: Vec<Summary>,
    #[serde(skip)]
    pub(super) curves: Vec<Vec<(u64, u64, f64)>>,
}

/// Two experiments compared. Each p-value has Holm's correction over all pairs.
#[derive(Clone, Debug, Serialize)]
pub struct Pair {
    /// The first one's label.
    pub a: String,
    /// The second one's label.
    pub b: String,
    /// The chance that a run of `a` is fitter than a run of `b`; ties count half.
    pub a_fitter: f64,
    /// From the Mann–Whitney test on fitness.
    pub fitness_p: f64,
    /// From Fisher's exact test on the runs that solved the task.
    pub success_p: f64,
    /// The chance that a run of `a` solves the task at less cost; an unsolved run's cost is infinite.
    pub a_sooner: f64,
    /// From the Mann–Whitney test on that cost.
    pub cost_p: f64,
}

impl Contender {
    pub(super) fn new(entry: &Entry, records: Vec<Record>) -> Self {
        let (runs, curves): (Vec<_>, _) =
            records.into_iter().map(|record| (record.summary, record.curve)).unzip();
        let fitness: Vec<f64> = runs.iter().map(|run| run.test_fitness).collect();
        let solved = runs.iter().filter(|run| run.solved).count();
        let per_success = |cost: fn(&Summary) -> u64| {
            (solved > 0)
                .then(|| runs.iter().map(|run| cost(run) as f64).sum::<f64>() / solved as f64)
        };
        Self {
            name: entry.label.clone(),
            solved,
            success_rate: solved as f64 / runs.len() as f64,
            success_interval: rate_interval(solved, runs.len()),
            mean: mean(&fitness),
            mean_interval: mean_interval(&fitness),
            median: quartiles(&fitness)[1],
            best: fitness.iter().copied().fold(f64::NEG_INFINITY, f64::max),
            expected_evaluations: per_success(|run| {
                run.solved_evaluations.unwrap_or(run.evaluations)
            }),
            expected_steps: per_success(|run| run.solved_steps.unwrap_or(run.steps)),
            runs,
            curves,
        }
    }

    /// For each epoch from 1, the mean of a learner's series between the ends of its 95% interval.
    pub(super) fn by_epoch(&self, name: &str) -> Vec<(f64, [f64; 3])> {
        let series = Vec::from_iter(
            self.runs.iter().filter_map(|run| run.test_life.as_ref()?.series.get(name)),
        );
        let point = |epoch: usize| {
            let values =
                Vec::from_iter(series.iter().filter_map(|series| series.get(epoch).copied()));
            let middle = (!values.is_empty()).then(|| mean(&values))?;
            let [low, high] = mean_interval(&values).unwrap_or([middle; 2]);
            Some(((epoch + 1) as f64, [low, middle, high]))
        };
        (0..).map_while(point).collect()
    }

    /// What each run had spent when it solved the task.
    pub(super) fn costs(&self, in_steps: bool) -> Vec<f64> {
        let cost = |run: &Summary| if in_steps { run.solved_steps } else { run.solved_evaluations };
        self.runs.iter().map(|run| cost(run).map_or(f64::INFINITY, |cost| cost as f64)).collect()
    }
}

impl Comparison {
    /// The page's name in a study's folder.
    pub const REPORT: &str = "report.html";

    pub(super) fn new(plan: &Plan, entries: &[Entry], experiments: Vec<Contender>) -> Self {
        let in_steps = entries
            .iter()
            .all(|entry| entry.setup.rules().stop.steps != crate::settings::Limit::NONE);
        let fitness = |contender: &Contender| {
            Vec::from_iter(contender.runs.iter().map(|run| run.test_fitness))
        };
        let pair = |a: &Contender, b: &Contender| {
            let (a_fitter, fitness_p) = rank_test(&fitness(a), &fitness(b));
            let (a_sooner, cost_p) = rank_test(&b.costs(in_steps), &a.costs(in_steps));
            let success_p = rate_test((a.solved, a.runs.len()), (b.solved, b.runs.len()));
            Pair {
                a: a.name.clone(),
                b: b.name.clone(),
                a_fitter,
                fitness_p,
                success_p,
                a_sooner,
                cost_p,
            }
        };
        let all = experiments
            .iter()
            .enumerate()
            .flat_map(|(i, a)| experiments[i + 1..].iter().map(|b| pair(a, b)));
        let mut pairs: Vec<Pair> = all.collect();
        let tests: [fn(&mut Pair) -> &mut f64; 3] =
            [|p| &mut p.fitness_p, |p| &mut p.success_p, |p| &mut p.cost_p];
        for p_value in tests {
            let corrected = holm(&Vec::from_iter(pairs.iter_mut().map(|pair| *p_value(pair))));
            pairs.iter_mut().zip(corrected).for_each(|(pair, p)| *p_value(pair) = p);
        }

        let mut names = entries.iter().map(|entry| &entry.setup.model.simulator.spec().fitness);
        let shared = names.next().filter(|&first| names.all(|name| name == first));
        let fitness = shared.map_or("fitness", String::as_str).into();
        Self {
            name: plan.name.clone(),
            seeds: [plan.seeds.start, plan.seeds.end],
            experiments,
            pairs,
            fitness,
            in_steps,
        }
    }

    /// `evaluations` or `steps`.
    pub(super) fn unit(&self) -> &'static str {
        if self.in_steps { "steps" } else { "evaluations" }
    }
}
