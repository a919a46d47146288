//! `muir compare`.

use serde_json::Value;

use crate::Desk;

const STUDY: &str = r#"
seeds = "3..7"
evaluations = 2e3
set.task.trail = "bend.txt"

[[experiment]]
from = "mine.toml"
label = "=1+1 <b>"
sweep.optimizer.population = [5, 10]
sweep."controller.hidden" = [0, 2]

[[experiment]]
from = "ant"
set = { optimizer.kind = "random", stop.generations = 1 }
"#;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("lab/study.toml", STUDY);
    desk.write("lab/bend.txt", "S##.....\n..#.....\n........\n..##.#..\n........\n.....#..\n");
    desk.write(
        "lab/mine.toml",
        "task.kind = 'ant'\noptimizer.kind = 'fcea'\nstop.generations = 1\nstop.target = inf",
    );
    desk
}

pub fn timeless(mut comparison: Value) -> Value {
    for experiment in comparison["experiments"].as_array_mut().unwrap() {
        experiment["runs"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|run| run["seconds"] = 0.into());
    }
    comparison
}

#[test]
fn a_study_sweeps_its_settings_under_one_budget() {
    let desk = desk();
    let comparison = desk.json("compare lab/study.toml --out out");
    let experiments = comparison["experiments"].as_array().unwrap();
    assert_eq!(
        (&experiments[1]["name"], &experiments[4]["name"]),
        (&"=1+1 <b>, population 5, hidden 2".into(), &"ant".into())
    );
    assert_eq!(comparison["pairs"].as_array().unwrap().len(), 10);

    // A run of a study is the run that `muir run` gives.
    let (mut run, listed) = (
        desk.json("run out/experiments/5-ant/experiment.toml --seed 4"),
        &experiments[4]["runs"][1],
    );
    run.as_object_mut().unwrap().retain(|key, _| key != "champion" && key != "report");
    run["seconds"] = listed["seconds"].clone();
    assert_eq!(&run, listed);

    for experiment in &experiments[..4] {
        let runs = experiment["runs"].as_array().unwrap();
        assert!(runs.len() == 4 && runs.iter().all(|run| run["evaluations"] == 2000));
        let spent: f64 =
            runs.iter().map(|run| run["solved_evaluations"].as_f64().unwrap_or(2000.0)).sum();
        let solved = runs.iter().filter(|run| run["solved"] == true).count();
        assert_eq!(
            experiment["expected_evaluations"].as_f64(),
            (solved > 0).then(|| spent / solved as f64)
        );
    }

    assert_eq!(desk.read("out/runs.csv").lines().count(), 21);
    for file in ["summary.csv", "runs.csv", "pairs.csv", "charts/curves.csv", "charts/success.csv"]
    {
        assert!(
            desk.read(&format!("out/{file}")).lines().nth(1).unwrap().starts_with("\"'=1+1 <b>, "),
            "{file}"
        );
    }
    let last_point = desk
        .read("out/charts/curves.csv")
        .lines()
        .rfind(|row| row.contains("10, hidden 2"))
        .unwrap()
        .to_owned();
    assert_eq!(
        last_point.rsplit(',').nth(1).unwrap().parse().ok(),
        experiments[3]["median"].as_f64()
    );

    let probe = "report({ lines: document.querySelectorAll('.series').length, bold: document.querySelectorAll('b').length })";
    if let Some(found) = crate::browser::inspect(&desk, "out/report.html", probe) {
        assert_eq!((&found["lines"], &found["bold"]), (&10.into(), &0.into()));
    }
}

#[test]
fn a_study_gains_seeds_from_its_folder_alone_and_survives_a_torn_log() {
    let desk = desk();
    let whole = timeless(desk.json("compare lab/study.toml --seeds 0..6 --threads 1 --out whole"));
    desk.run("compare lab/study.toml --seeds 2..4 --out parts");
    desk.run("compare lab/study.toml --seeds 2..5 --out parts --threads 7");
    std::fs::remove_dir_all(desk.path("lab")).unwrap();
    let log = desk.read("parts/runs.jsonl");
    desk.write("parts/runs.jsonl", &log[..log.len() - 20]);
    assert_eq!(timeless(desk.json("resume parts --seeds 0..6")), whole);
    assert_eq!(desk.read("parts/runs.jsonl").lines().count(), 1 + 5 * 6);
    assert_eq!(timeless(desk.json("resume parts")), whole);
}

#[test]
fn a_budget_in_steps_makes_steps_the_cost() {
    let desk = Desk::new();
    desk.write("s.toml", "steps = 50_000\nseeds = 2\n[[experiment]]\nfrom = 'cartpole'");
    assert!(desk.run("compare s.toml --out out").contains("steps per success"));
    assert!(desk.read("out/charts/curves.csv").starts_with("experiment,steps,"));
}

#[test]
fn a_bad_study_is_refused_and_earlier_runs_are_kept() {
    let desk = desk();
    desk.run("compare lab/study.toml --out out");
    let log = desk.read("out/runs.jsonl");
    desk.refuses(
        "compare lab/study.toml --out out --set stop.evaluations=99",
        "stop.evaluations: it was 2000 and is now 99",
    );
    desk.refuses("compare ant --out out", "runs of other experiments");
    desk.refuses("resume out --set stop.evaluations=9000", "only the seeds");
    desk.refuses("compare lab/study.toml --out lab --overwrite", "already holds study.toml");
    desk.refuses("compare ant ant", "two experiments are labelled");
    desk.refuses("compare ant --seeds 5..5", "a range such as");
    desk.refuses("compare ant --seeds 0..1e12", "at most 1,000,000 runs");
    desk.refuses("run lab/study.toml", "muir compare");
    for (from, to, cause) in [
        ("label", "lable", "line 8: experiment.1.lable: unknown key; did you mean `label`?"),
        (
            "[5, 10]",
            "[5, 0]",
            "population 0, hidden 0\": lab/bad.toml: optimizer.population: expected",
        ),
        ("[5, 10]", "5", "expected a list"),
        ("evaluations = 2e3", "evaluations = 2e3\nsteps = 9", "one budget"),
    ] {
        desk.write("lab/bad.toml", STUDY.replace(from, to));
        desk.refuses("compare lab/bad.toml --out out --overwrite", cause);
    }
    assert_eq!(desk.read("out/runs.jsonl"), log);
    desk.run("compare ant --seeds 1 --out out --overwrite");
}

#[test]
fn every_built_in_study_runs_and_prints_as_a_file_that_does_too() {
    let desk = Desk::new();
    for study in muir::presets::STUDIES {
        desk.write("printed.toml", desk.run(&format!("init {}", study.name)));
        let brief = |what: &str| {
            timeless(desk.json(&format!("compare {what} --seeds 1 --set stop.evaluations=20")))
        };
        assert_eq!(brief(study.name)["experiments"], brief("printed.toml")["experiments"]);
    }
}

#[test]
fn a_swept_kind_keeps_the_studys_settings_and_a_swept_key_cannot_be_fixed() {
    let desk = Desk::new();
    let study = "seeds = 1\nset = { optimizer.population = 20, stop.generations = 2 }\nsweep.optimizer.kind = ['ga', 'snes']";
    desk.write("s.toml", format!("{study}\n[[experiment]]\nfrom = 'ant'"));
    let comparison = desk.json("compare s.toml --out out");
    assert!(
        [0, 1]
            .iter()
            .all(|&index| comparison["experiments"][index]["runs"][0]["evaluations"] == 40)
    );
    desk.refuses("compare s.toml --set optimizer.kind=random", "optimizer.kind: it is swept");

    desk.write("out/charts/mine.svg", "edited");
    desk.run("compare s.toml --out out --overwrite");
    assert_eq!(desk.read("out/charts/mine.svg"), "edited");
}

#[test]
fn the_researchers_tutorial_runs_as_written() {
    let desk = Desk::new();
    for command in include_str!("../../../../docs/research.md")
        .lines()
        .filter_map(|line| line.strip_prefix("muir "))
    {
        match command.split_once(" > ") {
            Some((command, file)) => desk.write(file, desk.run(command)),
            None => drop(desk.run(command)),
        }
    }
    assert_eq!(desk.read("runs/study/runs.csv").lines().count(), 81);
    assert!(desk.read("runs/study/charts/curves.svg").contains("ant-fcea"));
}
