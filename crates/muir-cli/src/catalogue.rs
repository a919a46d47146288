//! `muir list` and `muir init`.

use muir::experiment::PRESETS;
use muir::{Experiment, Registry, Result};

use crate::output::{print, table};

pub fn list() -> Result<()> {
    let presets: Vec<_> =
        PRESETS.iter().map(|preset| [preset.name.into(), preset.summary()]).collect();
    let mut text = format!("Presets (muir run NAME)\n{}", table(&presets));
    for (title, (section, kinds)) in
        ["Tasks", "Controllers", "Optimisers"].iter().zip(Registry::default().kinds())
    {
        let first_sentence =
            |doc: &str| doc.split_inclusive(". ").next().unwrap_or_default().to_owned();
        let rows: Vec<_> =
            kinds.iter().map(|kind| [kind.name.clone(), first_sentence(&kind.doc)]).collect();
        text += &format!("\n{title} ({section}.kind)\n{}", table(&rows));
    }
    print(&text)
}

pub fn init(name: &str) -> Result<()> {
    print(&Experiment::preset(name)?.build()?.template())
}
