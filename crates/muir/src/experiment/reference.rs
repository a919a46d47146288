//! The settings reference, from the declarations.

use super::setup::TopSettings;
use super::{Kind, Registry};
use crate::optimizer::RestartSettings;
use crate::search::{EpisodeSettings, StopSettings};
use crate::settings::one_line;

impl Registry {
    /// Every setting of every kind, as Markdown.
    pub fn reference(&self) -> String {
        let mut text = table("Top level", &Kind::of::<TopSettings>(""));
        for (section, kinds) in self.kinds() {
            text.extend(
                kinds.iter().map(|kind| table(&format!("`[{section}]` {}", kind.name), kind)),
            );
        }
        let plain = [
            Kind::of::<RestartSettings>("restart"),
            Kind::of::<EpisodeSettings>("episodes"),
            Kind::of::<StopSettings>("stop"),
        ];
        text.extend(plain.iter().map(|kind| table(&format!("`[{}]`", kind.name), kind)));
        text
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
