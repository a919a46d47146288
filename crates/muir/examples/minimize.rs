//! Minimises a plain function by ask and tell, with no task or controller.
//!
//!     cargo run --release --example minimize -- FUNCTION DIMENSIONS [SEED] [BUDGET]
//!
//! It prints the evaluations that CMA-ES needed to get below 1e-8, the best value and the seconds.

use std::time::Instant;

use muir::lanes::Key;
use muir::optimizer::cma_es::CmaEs;
use muir::optimizer::{AnyOptimizer, Batch, RestartSettings, Session, Space};

fn function(name: &str, genes: &[f32]) -> f64 {
    let x = |i: usize| f64::from(genes[i]);
    let last = genes.len() - 1;
    match name {
        "sphere" => (0..=last).map(|i| (x(i) - 1.0).powi(2)).sum(),
        "ellipsoid" => {
            (0..=last).map(|i| 1e6f64.powf(i as f64 / last as f64) * (x(i) - 1.0).powi(2)).sum()
        }
        "rosenbrock" => {
            (0..last).map(|i| 100.0 * (x(i + 1) - x(i) * x(i)).powi(2) + (1.0 - x(i)).powi(2)).sum()
        }
        _ => panic!("the functions are sphere, ellipsoid and rosenbrock"),
    }
}

fn minimize(name: &str, dimensions: usize, seed: u64, budget: usize) -> muir::Result<(usize, f64)> {
    let optimizer = AnyOptimizer::new(CmaEs::default(), Space::new(dimensions))?;
    let mut session = Session::new(optimizer, RestartSettings::default(), Key::new(seed));
    let (mut batch, mut evaluations, mut best) = (Batch::default(), 0, f64::INFINITY);
    while best > 1e-8 && evaluations < budget {
        let (count, shape) = session.ask();
        batch.reshape(count, shape);
        let mut all = batch.whole();
        session.sample(all.candidates());
        for (score, genes) in all.scores.iter_mut().zip(all.genes.chunks(dimensions)) {
            score.fitness = -function(name, genes);
            best = best.min(-score.fitness);
        }
        batch.demote_non_finite();
        session.tell(&batch);
        evaluations += count;
    }
    Ok((evaluations, best))
}

fn main() -> muir::Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let number = |index: usize, default| {
        words.get(index).map_or(default, |word| word.parse().expect("a whole number"))
    };
    let (name, started) = (words.first().map_or("rosenbrock", String::as_str), Instant::now());
    let (evaluations, best) =
        minimize(name, number(1, 10), number(2, 0) as u64, number(3, 10_000_000))?;
    println!("{evaluations} {best:e} {}", started.elapsed().as_secs_f64());
    Ok(())
}

#[test]
fn rosenbrock_is_minimised() {
    assert!(minimize("rosenbrock", 10, 0, 20_000).unwrap().1 <= 1e-8);
}
