//! `muir eval`.

use std::path::Path;

use muir::text::{grouped, rounded};
use muir::{Champion, Error, EvalOptions, Evaluation, Result, Results, Run, with_threads};

use crate::arguments;
use crate::output::{print, print_json, table};
use crate::signals::Signals;

pub fn eval(arguments: &arguments::Eval, signals: &Signals) -> Result<()> {
    let arguments::Eval { champion, episodes, seed, trace, report, common } = arguments;
    for (option, path, ending) in [("--trace", trace, "csv"), ("--report", report, "html")] {
        path.iter().try_for_each(|path| check_output(option, path, ending))?;
    }
    if trace.is_some() && trace == report {
        return Err(Error::Input("--trace and --report name the same file".into()));
    }
    let options = EvalOptions {
        episodes: *episodes,
        seed: *seed,
        overrides: common.overrides.clone(),
        ..Default::default()
    };
    let mut evaluation = Evaluation::new(&Champion::load(champion)?, &options)
        .map_err(|error| error.in_context(&champion.display().to_string()))?;
    evaluation.model.simulator = evaluation.model.simulator.with_cancel(signals.listen()?);

    let results = with_threads(common.threads, || {
        let results = evaluation.run()?;
        trace.iter().try_for_each(|path| evaluation.write_trace(path))?;
        report.iter().try_for_each(|path| evaluation.write_report(&results, path))?;
        Ok(results)
    })?;
    if common.json {
        return print_json(&results);
    }
    let rows = rows(&results, &evaluation.model.simulator.spec().fitness);
    let verdict = match (results.episodes, results.success_rate > 0.0) {
        (1, true) => "One episode, a success".into(),
        (1, false) => "One episode, not a success".into(),
        (count, _)
            if results.fitness_error == Some(0.0) && !evaluation.model.simulator.spec().random =>
        {
            format!("The same episode {count} times, as this task involves no chance")
        }
        (count, _) => format!("{} episodes with seed {}", grouped(count as u64), results.seed),
    };
    print(&format!("{verdict}.\n{}", table(&rows)))
}

/// Refuses, before any work is done, a path that cannot be written or that holds another kind of file.
pub fn check_output(option: &str, path: &Path, ending: &str) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let is_other_kind = path.extension().is_some_and(|found| !found.eq_ignore_ascii_case(ending));
    let problem = if path.is_dir() {
        "is a folder; name a file".into()
    } else if folder.is_some_and(|folder| !folder.is_dir()) {
        "is in a folder that does not exist".into()
    } else if path.is_file() && is_other_kind {
        format!("exists and is not a .{ending} file; choose another name")
    } else if Run::owns(path) {
        "belongs to a run; choose another name".into()
    } else {
        return Ok(());
    };
    Err(Error::Input(format!("{option} {} {problem}", path.display())))
}

pub fn rows(results: &Results, fitness: &str) -> Vec<[String; 2]> {
    let mut rows = vec![[fitness.into(), rounded(results.fitness)]];
    if let Some(error) = results.fitness_error {
        let episodes = grouped(results.episodes as u64);
        rows[0][1] += &format!(
            " ± {} (mean and standard error of {episodes} fresh episodes)",
            rounded(error)
        );
        rows.push(["successes".into(), format!("{}%", rounded(100.0 * results.success_rate))]);
    }
    rows.push(["episode length".into(), format!("{} steps", rounded(results.steps))]);
    rows.extend(results.metrics.iter().map(|(name, &value)| [name.clone(), rounded(value)]));
    rows
}
