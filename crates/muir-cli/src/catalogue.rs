//! `muir list` and `muir init`.

use muir::presets::{ARENAS, PRESETS, Preset, ROBOTS, STUDIES};
use muir::{Experiment, Registry, Result};

use crate::output::{print, table};

pub fn list(registry: &Registry) -> Result<()> {
    let rows = |presets: &[Preset]| {
        table(&Vec::from_iter(
            presets.iter().map(|preset| [preset.name.into(), first_sentence(&preset.summary())]),
        ))
    };
    let mut text = format!(
        "Presets (muir run NAME)\n{}\nStudies (muir compare NAME)\n{}",
        rows(PRESETS),
        rows(STUDIES)
    );
    text += &format!(
        "\nRobots (task.robot)\n{}\nArenas (muir init NAME, for task.map)\n{}",
        rows(ROBOTS),
        rows(ARENAS)
    );
    for (title, (section, kinds)) in
        ["Tasks", "Controllers", "Optimisers"].iter().zip(registry.kinds())
    {
        let rows: Vec<_> =
            kinds.iter().map(|kind| [kind.name.clone(), first_sentence(&kind.doc)]).collect();
        text += &format!("\n{title} ({section}.kind)\n{}", table(&rows));
    }
    print(&text)
}

pub fn init(name: &str, registry: &Registry) -> Result<()> {
    if let Some(file) = [STUDIES, ROBOTS, ARENAS].concat().iter().find(|file| file.name == name) {
        return print(file.text);
    }
    match (Experiment::preset(name), registry.template(name)) {
        (Err(_), Some(section)) => print(&section),
        (preset, _) => print(&preset?.build()?.template()),
    }
}

fn first_sentence(text: &str) -> String {
    text.split_inclusive(". ").next().unwrap_or_default().into()
}
