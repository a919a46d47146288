//! A section of an experiment with every default filled in, and its text as commented TOML.

use serde::Serialize;

use super::registry::Kind;
use crate::settings::{Field, Settings, Table, one_line, to_table};

const LINE_WIDTH: usize = 100;

/// A section of an experiment, with every default filled in.
#[derive(Clone, Debug)]
pub struct Section {
    /// `task`, `stop` and so on; empty for the keys at the top.
    pub name: &'static str,
    /// Its settings. `kind` is the first, where it has one.
    pub fields: Vec<Field>,
    doc: String,
    /// Keys whose values were worked out from other settings.
    pub(super) derived: Vec<&'static str>,
}

/// Whether printed settings pin the values that were worked out from others.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Derived {
    /// For a record of what ran.
    Pinned,
    /// For a file to edit, in which they should follow the edits.
    Commented,
}

/// A setting, as the report shows it.
#[derive(Serialize)]
pub(crate) struct Shown {
    pub key: &'static str,
    pub value: String,
    pub doc: String,
}

impl Section {
    pub(super) fn of<S: Settings>(name: &'static str, settings: &S, given: &Table) -> Self {
        Self::new(name, &Kind::of::<S>(name), settings.fields(), given)
    }

    pub(super) fn of_kind(
        name: &'static str,
        kind: &Kind,
        fields: Vec<Field>,
        given: &Table,
    ) -> Self {
        let mut section = Self::new(name, kind, fields, given);
        let value = Some(kind.name.as_str().into());
        section.fields.insert(0, Field { key: "kind", doc: "", accepts: String::new(), value });
        section
    }

    fn new(name: &'static str, kind: &Kind, fields: Vec<Field>, given: &Table) -> Self {
        let unset = kind.fields.iter().filter(|f| f.value.is_none() && !given.contains_key(f.key));
        Self {
            name,
            fields,
            doc: kind.doc.clone(),
            derived: unset.map(|field| field.key).collect(),
        }
    }

    /// The settings that have a value.
    pub fn table(&self) -> Table {
        to_table(&self.fields)
    }

    /// A key of this section in its dotted form.
    pub fn dotted(&self, key: &str) -> String {
        if self.name.is_empty() { key.into() } else { format!("{}.{key}", self.name) }
    }

    pub(crate) fn shown(&self) -> impl Iterator<Item = Shown> {
        self.fields.iter().filter_map(|field| {
            let value = field.value.as_ref()?;
            let value = value.as_str().map_or_else(|| value.to_string(), Into::into);
            let doc = if field.key == "kind" { self.doc.clone() } else { one_line(field.doc) };
            Some(Shown { key: field.key, value, doc })
        })
    }

    pub(super) fn to_toml(&self, derived: Derived) -> String {
        let mut text = match self.name {
            "" => String::new(),
            name => format!("\n{}[{name}]\n", comment(&self.doc)),
        };
        for Field { key, doc, accepts, value } in &self.fields {
            let choices = if accepts.contains("one of") {
                format!(" Takes {accepts}.")
            } else {
                String::new()
            };
            text += &comment(&format!("{doc}{choices}"));
            let hidden = derived == Derived::Commented && self.derived.contains(key);
            text += &match value {
                Some(value) if hidden => comment(&format!("{key} = {value}")),
                Some(value) => format!("{key} = {value}\n"),
                None => format!("# {key} =\n"),
            };
        }
        text
    }
}

/// The words as wrapped comment lines.
pub(super) fn comment(text: &str) -> String {
    let text = one_line(text);
    let options = textwrap::Options::new(LINE_WIDTH).initial_indent("# ").subsequent_indent("# ");
    if text.is_empty() { text } else { textwrap::fill(&text, options) + "\n" }
}
