//! The files that settings name. Each is read once and kept, so that a run folder and a champion
//! can carry a copy.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::{files, limits};

/// The text of files, by their paths inside a run folder.
pub(crate) type Copies = BTreeMap<String, String>;

/// Where the paths in a group of settings lead.
#[derive(Clone, Debug)]
pub(crate) enum Base {
    /// To the disk, from this folder.
    Folder(PathBuf),
    /// To the copies that a champion carries, and never to the disk.
    Copies(Copies),
}

/// Reads the files that settings name.
#[derive(Debug, Default)]
pub struct Inputs<'a> {
    /// By key. Other keys' paths start at the working folder.
    pub(crate) bases: BTreeMap<String, &'a Base>,
    pub(crate) copies: Copies,
}

impl Inputs<'_> {
    /// Where the file that the setting `key` names lies, or would lie.
    pub fn locate(&self, key: &str, path: &str) -> PathBuf {
        match self.bases.get(key) {
            Some(Base::Folder(folder)) => folder.join(path),
            _ => path.into(),
        }
    }

    /// Reads the text file that the setting `key` names, parses it, and points the setting at the
    /// file's copy. `parse` reports a problem in words, with its line where it has one.
    pub fn read<T>(
        &mut self,
        key: &str,
        path: &mut String,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<T> {
        let location = self.locate(key, path);
        let text = match self.bases.get(key) {
            Some(Base::Copies(copies)) => copies.get(path).cloned().ok_or_else(|| {
                Error::setting(key, format!("the champion holds no copy of {path:?}"))
            })?,
            _ => files::read_text(&location, limits::INPUT_BYTES)
                .map_err(|error| Error::setting(key, error.to_string()))?,
        };
        let parsed = parse(&text).map_err(|problem| Error::in_file(&location, problem))?;
        let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
        *path = format!("inputs/{key}/{name}");
        self.copies.insert(path.clone(), text);
        Ok(parsed)
    }
}
