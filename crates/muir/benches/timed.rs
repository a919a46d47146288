//! The library's side of `benches/everything.py`: does one job on one thread, and prints its figures.
//!
//! `timed run|compare PRESET OUT SEEDS KEY=VALUE...`, `timed eval|trace|report RUN OUT EPISODES`,
//! `timed resume RUN` or `timed c|rust|onnx RUN OUT`.

use std::path::Path;
use std::time::Instant;

use muir::settings::{parse_assignment, read_within};
use muir::study::{Plan, Seeds, Study};
use muir::{
    Champion, Destination, EvalOptions, Evaluation, Experiment, Registry, Result, Run, Summary,
};

fn work(words: &[String]) -> Result<Option<Summary>> {
    let word = |index: usize| words.get(index).map_or("", String::as_str);
    let (source, out, count) = (word(1), Path::new(word(2)), word(3).parse().ok());
    let assignment =
        |text: &String| parse_assignment(text).map(|(key, value)| (key.to_owned(), value));
    let settings: Vec<_> = words.iter().skip(4).map(assignment).collect::<Result<_>>()?;
    let run = match word(0) {
        "run" => Run::create(
            Experiment::open(source)?.set_all(&settings).build()?,
            &Destination::At(out.into()),
        )?,
        "resume" => Run::resume(source, &[], Registry::default())?,
        "compare" => {
            let plan =
                Plan::open(&[source])?.set_all(&settings).with_seeds(Seeds(0..count.unwrap_or(1)));
            return Study::create(plan, &Destination::At(out.into()))?
                .execute(&false.into(), drop)
                .map(|_| None);
        }
        job @ ("eval" | "trace" | "report") => {
            let evaluation = Evaluation::new(
                &Champion::load(source)?,
                &EvalOptions { episodes: count, ..Default::default() },
            )?;
            let results = evaluation.run()?;
            match job {
                "trace" => evaluation.write_trace(out)?,
                "report" => evaluation.write_report(&results, 0, &[], out)?,
                _ => {}
            }
            return Ok(None);
        }
        target => {
            return Champion::load(source)?
                .export(read_within(&target.into(), None)?, out, "controller", false)
                .map(|_| None);
        }
    };
    Ok(Some(run.execute(Default::default(), |_| ())?.summary))
}

fn main() -> Result<()> {
    let (words, started) = (Vec::from_iter(std::env::args().skip(1)), Instant::now());
    let summary = muir::with_threads(Some(1), || work(&words))?;
    let (seconds, steps) = summary.map_or((0.0, 0), |summary| (summary.seconds, summary.steps));
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<f64>().ok()
    });
    println!(
        "{}",
        serde_json::json!({ "wall": started.elapsed().as_secs_f64(), "seconds": seconds, "steps": steps, "kilobytes": peak })
    );
    Ok(())
}
