//! `report.html`: one file that works offline. Its drawing is done by the scripts in `templates/`.

use std::path::Path;

use askama::Template;
use serde::Serialize;

use crate::controller::{Controller, Graph};
use crate::error::{Error, Result};
use crate::eval::{Condition, Evaluation, Life, Results};
use crate::evaluator::{Episodes, Purpose};
use crate::experiment::{Section, Setup, Shown};
use crate::files;
use crate::interface::Interface;
use crate::outcome::Outcome;
use crate::rollout::Replay;
use crate::search::Row;
use crate::task::Solved;
use crate::task::scene::Frame;
use crate::text::{counted, grouped, rounded};

/// The replay stops at this many steps, or sooner if it would hold more than this many numbers.
const MOST_STEPS: usize = 6_000;
const MOST_NUMBERS: usize = 500_000;
/// A larger network is drawn with its strongest links only.
const MOST_LINKS: usize = 1_500;

macro_rules! joined {
    ($($part:expr),* $(,)?) => { concat!($(include_str!(concat!("../templates/", $part)), "\n"),*) };
}
const STYLE: &str = joined!("uplot/uPlot.min.css", "page.css", "report.css");
const SCRIPT: &str = concat!(
    "/* uPlot\n",
    joined!("uplot/LICENSE"),
    "*/\n",
    joined!(
        "uplot/uPlot.iife.min.js",
        "canvas.js",
        "scene.js",
        "network.js",
        "curve.js",
        "life.js",
        "football.js",
        "player.js"
    ),
);

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    title: &'a str,
    /// Whether the task was solved, if it can be.
    solved: Option<bool>,
    story: String,
    figures: Vec<Figure>,
    robustness: Vec<[String; 5]>,
    how_to_replay: String,
    sections: Vec<(&'static str, Vec<Shown>)>,
    data: Data<'a>,
}

struct Figure {
    value: String,
    label: String,
}

/// What the scripts draw.
#[derive(Serialize)]
struct Data<'a> {
    fitness: &'a str,
    interface: &'a Interface,
    curve: Vec<&'a Row>,
    life: Option<Life>,
    /// The name of the task's gauge, and the best agents of several generations.
    gauge: Option<&'a str>,
    ancestors: Vec<Ancestor>,
    target: Option<f64>,
    replay: Replay,
    episode_steps: u32,
    network: Graph,
    links: usize,
    /// Each node's value at each step, in hundredths.
    activations: Vec<Vec<i32>>,
    /// Each ray's length at each step, in thousandths of its range.
    rays: Vec<Vec<i32>>,
    /// The active behaviour at each step.
    modes: Vec<f32>,
    /// Whether the page shows only the start, before any training.
    preview: bool,
}

/// The replayed episode, as an earlier generation's best played it.
#[derive(Serialize)]
struct Ancestor {
    label: String,
    path: Vec<[f32; 2]>,
    gauge: Vec<f32>,
}

fn figure(value: impl Into<String>, label: impl Into<String>) -> Figure {
    Figure { value: value.into(), label: label.into() }
}

impl<'a> Page<'a> {
    fn new(
        title: &'a str,
        evaluation: &'a Evaluation,
        results: &Results,
        sections: &[Section],
        episode: usize,
    ) -> Result<Self> {
        let (simulator, genome) = (&evaluation.model.simulator, &evaluation.genome);
        let spec = simulator.spec();

        let mut network =
            simulator.controller().graph(&genome[..simulator.controller().layout().genes]);
        let links = network.links.len();
        network.links.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
        network.links.truncate(MOST_LINKS);

        let start = simulator.replay(genome, evaluation.episodes, episode, 1)?;
        let rays = start.scene.map_or(0, |scene| scene.rays.len());
        let numbers =
            3 * start.start.len() + rays + spec.interface.actions.len() + network.nodes.len();
        let most_steps = MOST_STEPS.min(MOST_NUMBERS / numbers);
        let replay =
            simulator.replay(genome, evaluation.episodes, episode, most_steps)?.for_page(spec);
        let hundredths = |memory: &[f32]| {
            network.nodes.iter().map(|node| (memory[node.slot] * 100.0).round() as i32).collect()
        };
        let activations = replay.frames.iter().map(|frame| hundredths(&frame.memory)).collect();
        let thousandths =
            |(length, ray): (&f32, &[f32; 5])| (1000.0 * length / ray[4]).round() as i32;
        let of_rays = |frame: &Frame| {
            frame
                .rays
                .iter()
                .zip(replay.scene.iter().flat_map(|scene| &scene.rays))
                .map(thousandths)
                .collect()
        };
        let rays = replay.frames.iter().map(of_rays).collect();
        let modes = replay
            .frames
            .iter()
            .filter(|_| !network.modes.is_empty())
            .map(|frame| frame.memory[network.mode_slot])
            .collect();
        let through = Episodes { count: episode + 1, ..evaluation.episodes };
        let episode_steps = simulator.play(genome, through)?.steps(episode);

        let mut figures = vec![figure(rounded(results.fitness), &spec.fitness)];
        if results.episodes > 1 {
            figures[0].label +=
                &format!(", mean of {} fresh episodes", grouped(results.episodes as u64));
            figures
                .push(figure(format!("{}%", rounded(100.0 * results.success_rate)), "successes"));
        } else if rounded(results.steps) != figures[0].value {
            figures.push(figure(grouped(results.steps as u64), "steps"));
        }
        figures.extend(results.metrics.iter().map(|(name, &value)| {
            figure(rounded(format!("{value:.2e}").parse().unwrap_or(value)), name)
        }));
        figures.push(figure(grouped(genome.len() as u64), "parameters"));

        let (fitness, interface, curve) = (&*spec.fitness, &spec.interface, Vec::new());
        Ok(Self {
            title,
            solved: (spec.solved != Solved::Never)
                .then(|| spec.solved.by(results.fitness, 0.0, results.success_rate)),
            story: format!(
                "A saved champion, evaluated with seed {}. The replay is of episode {episode}.",
                results.seed
            ),
            figures,
            robustness: Vec::new(),
            how_to_replay: String::new(),
            sections: sections
                .iter()
                .map(|section| (section.name, section.shown().collect()))
                .collect(),
            data: Data {
                fitness,
                interface,
                curve,
                life: results.life.clone(),
                gauge: spec.gauge.as_deref(),
                ancestors: Vec::new(),
                target: None,
                replay,
                episode_steps,
                network,
                links,
                activations,
                rays,
                modes,
                preview: false,
            },
        })
    }
}

pub(crate) fn render(template: &impl Template) -> Result<String> {
    template.render().map_err(|cause| Error::Failed(format!("cannot make the page: {cause}")))
}

impl Outcome {
    /// The generations of the FCEA paper's Fig. 8 if the run reached them, and then the champion.
    fn ancestors(&self) -> Result<Vec<Ancestor>> {
        let Evaluation { model, genome, episodes } = &self.evaluation;
        let shown: &[u64] =
            if self.summary.generations >= 100 { &[1, 20, 50, 100] } else { &[1, 5, 20, 50] };
        let earlier = self.milestones.iter().filter(|(generation, _)| shown.contains(generation));
        let labelled =
            earlier.map(|(generation, genes)| (format!("generation {generation}"), genes));
        let ancestor = |(label, genes): (String, &Vec<f32>)| {
            let Replay { start, frames, .. } =
                model.simulator.replay(genes, *episodes, 0, MOST_STEPS)?;
            let poses = start
                .first()
                .into_iter()
                .chain(frames.iter().filter_map(|frame| frame.poses.first()));
            Ok(Ancestor {
                label,
                path: poses.map(|pose| [pose.x, pose.y]).collect(),
                gauge: frames.iter().map(|frame| frame.gauge).collect(),
            })
        };
        labelled.chain([("champion".into(), genome)]).map(ancestor).collect()
    }

    /// The report, as the text of an HTML page.
    pub fn report(&self) -> Result<String> {
        let (setup, summary) = (&self.setup, &self.summary);
        let mut page = Page::new(setup.name(), &self.evaluation, &self.test, setup.sections(), 0)?;
        page.solved = page.solved.and(Some(summary.solved));
        let restarts = (summary.restarts > 0)
            .then(|| format!(" and {}", counted(summary.restarts, "restart")));
        let (seed, stop, generations) =
            (summary.seed, summary.stop, counted(summary.generations, "generation"));
        page.story = format!(
            "With seed {seed}, the search {stop} after {generations}{}.",
            restarts.unwrap_or_default()
        );
        page.figures.push(figure(grouped(summary.evaluations), "evaluations"));
        page.figures.push(figure(format!("{:.2} s", summary.seconds), "of search"));
        if page.data.gauge.is_some() {
            page.data.ancestors = self.ancestors()?;
        }
        page.data.curve = self.curve.rows().collect();
        page.data.target = setup.rules().stop.target.filter(|target| target.is_finite());
        render(&page)
    }

    /// Writes the report, replacing the file atomically.
    pub fn write_report(&self, path: impl AsRef<Path>) -> Result<()> {
        files::replace(path.as_ref(), self.report()?)
    }
}

impl Evaluation {
    /// Writes a report of these results, with a replay of one episode and any robustness check.
    pub fn write_report(
        &self,
        results: &Results,
        episode: usize,
        conditions: &[Condition],
        path: impl AsRef<Path>,
    ) -> Result<()> {
        if episode >= results.episodes {
            return Err(Error::Input(format!(
                "there is no episode {episode} among the {} played",
                results.episodes
            )));
        }
        let sections = [self.model.task.clone(), self.model.controller.clone()];
        let title = self.model.task.shown().next().map(|kind| kind.value).unwrap_or_default();
        let page = Page {
            robustness: Condition::table(conditions),
            how_to_replay: Condition::how_to_replay(conditions),
            ..Page::new(&title, self, results, &sections, episode)?
        };
        files::replace(path.as_ref(), render(&page)?)
    }
}

impl Setup {
    /// Writes a page that shows the agent, its sensors and the start of its first test episode.
    pub fn write_preview(&self, path: impl AsRef<Path>) -> Result<()> {
        let episodes = Episodes { count: 1, ..self.rules().episodes_for(Purpose::Test) };
        let evaluation = Evaluation {
            model: self.model.clone(),
            genome: vec![0.0; self.model.simulator.genes()],
            episodes,
        };
        let mut page = Page::new(self.name(), &evaluation, &evaluation.run()?, self.sections(), 0)?;
        page.story =
            format!("The start of an episode with seed {}, before any training.", episodes.seed);
        let (spec, genes) = (self.model.simulator.spec(), evaluation.genome.len());
        let sizes = [
            (spec.interface.observations.len(), "observations"),
            (spec.interface.actions.len(), "actions"),
            (genes, "parameters"),
        ];
        page.figures =
            sizes.into_iter().map(|(count, label)| figure(grouped(count as u64), label)).collect();
        (page.solved, page.data.life, page.data.preview) = (None, None, true);
        files::replace(path.as_ref(), render(&page)?)
    }
}
