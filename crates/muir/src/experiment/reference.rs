//! The settings reference, from the declarations.

use super::section::Derived;
use super::setup::TopSettings;
use super::{Kind, Registry, Section};
use crate::optimizer::RestartSettings;
use crate::search::{EpisodeSettings, StopSettings};
use crate::settings::{Table, one_line};
use crate::study::{EntrySettings, StudySettings};

impl Registry {
    /// Every group of settings inside an experiment, with its section.
    fn groups(&self) -> Vec<(&'static str, Kind)> {
        let kinds = self.kinds().into_iter().flat_map(|(section, kinds)| {
            kinds.into_iter().map(move |kind| (section, kind.clone()))
        });
        let plain = [
            ("restart", Kind::of::<RestartSettings>("")),
            ("episodes", Kind::of::<EpisodeSettings>("")),
            ("stop", Kind::of::<StopSettings>("")),
        ];
        kinds.chain(plain).collect()
    }

    /// The last section that can have this key.
    pub(super) fn section_of(&self, key: &str) -> Option<&'static str> {
        let has_key = |(_, kind): &(_, Kind)| kind.fields.iter().any(|field| field.key == key);
        Some(self.groups().into_iter().rfind(has_key)?.0)
    }

    /// A kind's section with its defaults, as commented TOML.
    pub fn template(&self, name: &str) -> Option<String> {
        let (section, kind) =
            self.groups().into_iter().rfind(|(_, kind)| kind.name == name && !name.is_empty())?;
        let section = Section::of_kind(section, &kind, kind.fields.clone(), &Table::new());
        Some(section.to_toml(Derived::Commented).trim_start().into())
    }

    /// Every setting of every kind, as Markdown.
    pub fn reference(&self) -> String {
        let mut text = table("Top level", &Kind::of::<TopSettings>(""));
        for (section, kind) in self.groups() {
            text += &table(format!("`[{section}]` {}", kind.name).trim_end(), &kind);
        }
        text + &table("Study file", &Kind::of::<StudySettings>(""))
            + &table("`[[experiment]]` of a study", &Kind::of::<EntrySettings>(""))
    }
}

fn table(title: &str, kind: &Kind) -> String {
    let mut text = format!("\n## {title}\n\n{}\n", kind.doc);
    if !kind.fields.is_empty() {
        text += "\n| Key | Default | Meaning | Takes |\n|---|---|---|---|\n";
    }
    for field in &kind.fields {
        let default = field.value.as_ref().map_or("unset".into(), |value| format!("`{value}`"));
        text += &format!(
            "| `{}` | {default} | {} | {} |\n",
            field.key,
            one_line(field.doc),
            field.accepts
        );
    }
    text
}
