//! `muir eval` and `muir export`.

use std::path::Path;

use muir::text::{counted, grouped, rounded};
use muir::{
    Champion, Condition, Error, EvalOptions, Evaluation, Registry, Result, Results, Run,
    with_threads,
};
use serde::Serialize;

use crate::arguments;
use crate::output::{print, print_json, table};
use crate::signals::Signals;

pub fn eval(arguments: &arguments::Eval, registry: &Registry, signals: &Signals) -> Result<()> {
    let arguments::Eval {
        champion,
        episodes,
        seed,
        trace,
        report,
        replay,
        frozen,
        robustness,
        common,
    } = arguments;
    for (option, path, ending) in [("--trace", trace, "csv"), ("--report", report, "html")] {
        path.iter().try_for_each(|path| check_output(option, path, ending))?;
    }
    if trace.is_some() && trace == report {
        return Err(Error::Input("--trace and --report name the same file".into()));
    }
    let options = EvalOptions {
        episodes: *episodes,
        seed: *seed,
        frozen: *frozen,
        overrides: common.overrides.clone(),
        cancel: signals.listen()?,
        registry: registry.clone(),
    };
    let (champion, evaluation) = open(champion, &options)?;
    let (results, conditions) = with_threads(common.threads, || {
        let conditions =
            if *robustness { Condition::check(&champion, &options)? } else { Vec::new() };
        let results = evaluation.run()?;
        let episode = replay.unwrap_or(if *robustness { results.worst_episode } else { 0 });
        trace.iter().try_for_each(|path| evaluation.write_trace(path))?;
        report
            .iter()
            .try_for_each(|path| evaluation.write_report(&results, episode, &conditions, path))?;
        Ok((results, conditions))
    })?;
    if common.json {
        #[derive(Serialize)]
        struct Printed {
            #[serde(flatten)]
            results: Results,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            robustness: Vec<Condition>,
        }
        return print_json(&Printed { results, robustness: conditions });
    }
    let rows = rows(&results, &evaluation.model.simulator.spec().fitness);
    let verdict = match (results.episodes, results.success_rate > 0.0) {
        (1, true) => "One episode, a success".into(),
        (1, false) => "One episode, not a success".into(),
        (count, _)
            if results.fitness_error == Some(0.0) && !evaluation.model.simulator.is_random() =>
        {
            format!("The same episode {count} times, as this task involves no chance")
        }
        (count, _) => format!("{} episodes with seed {}", grouped(count as u64), results.seed),
    };
    let checks = if *robustness {
        format!(
            "{}\n{}",
            table(&Condition::table(&conditions)),
            Condition::how_to_replay(&conditions)
        )
    } else {
        String::new()
    };
    print(&format!("{verdict}.\n{}\n{checks}", table(&rows)))
}

pub fn export(arguments: &arguments::Export) -> Result<()> {
    let arguments::Export { champion, to, out, name, overwrite } = arguments;
    let paths = Champion::load(champion)?.export(*to, out, name, *overwrite)?;
    print(&Vec::from_iter(paths.iter().map(|path| path.display().to_string())).join("\n"))
}

fn open(path: &Path, options: &EvalOptions) -> Result<(Champion, Evaluation)> {
    let champion = Champion::load(path)?;
    let evaluation = Evaluation::new(&champion, options)
        .map_err(|error| error.in_context(&path.display().to_string()))?;
    Ok((champion, evaluation))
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
    if results.non_finite > 0 {
        let count = counted(results.non_finite as u64, "episode");
        rows.push(["diverged".into(), format!("{count}, counted as the worst of the others")]);
    }
    rows.push(["episode length".into(), format!("{} steps", rounded(results.steps))]);
    rows.extend(results.metrics.iter().map(|(name, &value)| [name.clone(), rounded(value)]));
    rows
}
