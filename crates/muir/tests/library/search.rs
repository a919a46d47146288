//! The promises of the search loop, on evaluators from outside the crate.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use muir::optimizer::fcea::Fcea;
use muir::optimizer::{AnyOptimizer, Batch, RestartSettings, Score, Space};
use muir::search::{Conclusion, Rules, Search, StopReason, StopSettings};
use muir::settings::Limit;
use muir::task::Solved;
use muir::{Episodes, Error, Evaluator, Experiment, Purpose, Result, Sampler};

/// Scores each genome with a closure.
pub struct Function<F>(pub F);

impl<F: Fn(&[f32], Episodes) -> Result<f64> + Sync> Evaluator for Function<F> {
    fn evaluate(&self, batch: &mut Batch, sample: &Sampler, episodes: Episodes) -> Result<()> {
        for mut part in batch.parts(37) {
            sample(part.candidates());
            for (score, genes) in part.scores.iter_mut().zip(part.genes.chunks(part.shape.genes)) {
                *score = Score { fitness: self.0(genes, episodes)?, steps: 2, ..Score::default() };
            }
        }
        Ok(())
    }
}

fn sphere(genes: &[f32]) -> f64 {
    -genes.iter().map(|&gene| f64::from(gene - 1.0).powi(2)).sum::<f64>()
}

/// Luck that depends on the genome and the episodes, and on nothing else.
fn luck(genes: &[f32], episodes: Episodes) -> f64 {
    f64::from(episodes.key().rng(genes[0].to_bits().into()).normal()) / episodes.count as f64
}

fn search(noisy: bool, evaluations: u64, patience: Limit) -> Search {
    let optimizer = AnyOptimizer::new(
        Fcea { population: 6, ..Fcea::default() },
        Space { noisy, ..Space::new(3) },
    );
    let mut rules =
        Rules::new(0, StopSettings { evaluations: Limit(evaluations), ..Default::default() });
    rules.episodes.complete(noisy);
    Search::new(optimizer.unwrap(), RestartSettings { patience, growth: Some(1.5) }, rules)
}

fn finish(search: &mut Search, evaluator: &dyn Evaluator) -> Result<Conclusion> {
    let reason = search.run(evaluator, |_, _| Ok(()))?;
    search.conclude(evaluator, reason)
}

fn timeless(conclusion: &Conclusion) -> String {
    let rows: Vec<_> = conclusion
        .progress
        .curve
        .rows()
        .map(|row| muir::search::Row { seconds: 0.0, ..row.clone() })
        .collect();
    format!("{:?} {:?} {rows:?}", conclusion.reason, conclusion.champion)
}

#[test]
fn the_budget_is_spent_exactly_and_the_champion_is_the_best_ever_scored() {
    for budget in [1, 5, 6, 7, 1000, 4321] {
        let seen = Mutex::new(Vec::new());
        let evaluator = Function(|genes: &[f32], _| {
            seen.lock().unwrap().push(sphere(genes));
            Ok(sphere(genes))
        });
        let Conclusion { champion, progress, .. } =
            finish(&mut search(false, budget, Limit(100)), &evaluator).unwrap();
        let seen = seen.into_inner().unwrap();
        assert_eq!(
            (seen.len() as u64, progress.evaluations, progress.steps),
            (budget, budget, 2 * budget)
        );
        assert_eq!(champion.fitness, seen.into_iter().fold(f64::MIN, f64::max));
        assert_eq!(champion.fitness, sphere(&champion.genes));
    }
}

#[test]
fn a_search_that_is_stopped_anywhere_goes_on_to_the_same_result() {
    for noisy in [false, true] {
        let score = |genes: &[f32], episodes| {
            Ok(sphere(genes).clamp(-9.0, -0.1) + f64::from(noisy) * luck(genes, episodes))
        };
        let whole = finish(&mut search(noisy, 6000, Limit(300)), &Function(score)).unwrap();
        assert!(whole.progress.restarts >= 1);

        // By ever larger budgets.
        let mut saved = search(noisy, 1, Limit(300)).save().unwrap();
        let mut last = None;
        for budget in [3, 6, 100, 133, 777, 2500, 6000] {
            let mut resumed = search(noisy, budget, Limit(300));
            resumed.restore(&saved).unwrap();
            last = finish(&mut resumed, &Function(score)).ok();
            saved = resumed.save().unwrap();
        }
        assert_eq!(timeless(&last.unwrap()), timeless(&whole));

        // By interruptions, some of which fall in validation.
        let calls = [AtomicUsize::new(0), AtomicUsize::new(0)];
        let fickle = Function(|genes: &[f32], episodes: Episodes| {
            let validating = episodes.purpose == Purpose::Validation;
            let calls = calls[usize::from(validating)].fetch_add(1, Ordering::Relaxed);
            if calls % if validating { 3 } else { 997 } == 1 {
                Err(Error::Interrupted)
            } else {
                score(genes, episodes)
            }
        });
        let mut resumed = search(noisy, 6000, Limit(300));
        while resumed.run(&fickle, |_, _| Ok(())).unwrap() == StopReason::Interrupted {
            let saved = resumed.save().unwrap();
            resumed = search(noisy, 6000, Limit(300));
            resumed.restore(&saved).unwrap();
        }
        assert_eq!(timeless(&finish(&mut resumed, &Function(score)).unwrap()), timeless(&whole));
    }
}

#[test]
fn luck_in_training_does_not_solve_a_task() {
    let optimizer =
        AnyOptimizer::new(Fcea::default(), Space { noisy: true, ..Space::new(3) }).unwrap();
    let stop = StopSettings { evaluations: Limit(20_000), ..Default::default() };
    let mut rules = Rules { solved: Solved::MeanFitness(1.0), ..Rules::new(0, stop) };
    rules.episodes.complete(true);
    let mut search = Search::new(optimizer, RestartSettings::default(), rules);
    let Conclusion { champion, reason, .. } =
        finish(&mut search, &Function(|genes: &[f32], e| Ok(luck(genes, e)))).unwrap();
    assert!(champion.fitness > 2.0 && champion.validation_fitness < 0.1 && !champion.solved);
    assert_eq!(reason, StopReason::Evaluations);
}

#[test]
fn training_validation_and_test_episodes_all_differ() {
    let purposes = [Purpose::Training(0), Purpose::Training(1), Purpose::Validation, Purpose::Test];
    let mut words: Vec<u32> = (0..2)
        .flat_map(|seed| {
            purposes
                .map(|purpose| Episodes { seed, purpose, count: 1, frozen: 0 }.key().rng(0).word())
        })
        .collect();
    words.sort_unstable();
    words.dedup();
    assert_eq!(words.len(), 8);
}

#[test]
fn a_fitness_that_is_not_finite_ranks_last_and_a_generation_of_them_is_an_error() {
    let patchy = |genes: &[f32], _| {
        Ok(if genes[0] < 0.0 {
            f64::NAN
        } else if genes[1] < -1.0 {
            f64::INFINITY
        } else {
            sphere(genes)
        })
    };
    let Conclusion { champion, progress, .. } =
        finish(&mut search(false, 20_000, Limit::NONE), &Function(patchy)).unwrap();
    assert!(progress.non_finite > 50 && (-1e-3..=0.0).contains(&champion.fitness));

    let error =
        finish(&mut search(false, 20_000, Limit::NONE), &Function(|_: &[f32], _| Ok(f64::NAN)))
            .unwrap_err();
    assert_eq!(error.to_string(), "no candidate of generation 1 had a finite fitness");
}

/// Pins the bits of a whole run, on every CPU. If this changes, so does every user's result.
#[test]
fn a_seed_gives_its_golden_champion() {
    let outcome =
        Experiment::preset("ant-fcea").unwrap().set("stop.evaluations", 20_000).evolve().unwrap();
    let bytes: Vec<u8> =
        outcome.champion.parameters.iter().flat_map(|gene| gene.to_le_bytes()).collect();
    assert_eq!((outcome.summary.fitness, crc32fast::hash(&bytes)), (81.0, 876_527_121));
}
