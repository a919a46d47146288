//! A folder of results, locked against other processes.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{Destination, EXPERIMENT};
use crate::error::{Error, Result};
use crate::experiment::Setup;
use crate::files;

const LOCK: &str = ".lock";

pub struct Folder {
    path: PathBuf,
    /// The system drops the lock with the process, however that ends.
    _lock: File,
}

fn unusable(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |cause| Error::Input(format!("cannot write to the folder {}: {cause}", path.display()))
}

/// A name that is safe as part of a file name.
pub fn file_name(name: &str) -> String {
    let safe = |c: char| if c.is_alphanumeric() || c == '_' { c } else { '-' };
    name.chars().take(50).map(safe).collect()
}

impl Folder {
    pub fn create(destination: &Destination, name: &str) -> Result<Self> {
        let (Destination::Inside(path) | Destination::At(path) | Destination::Overwrite(path)) =
            destination;
        fs::create_dir_all(path).map_err(unusable(path))?;
        if !matches!(destination, Destination::Inside(_)) {
            return Self::lock(path);
        }
        let mut number = 1;
        loop {
            let fresh = path.join(format!("{}-{number}", file_name(name)));
            match fs::create_dir(&fresh) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                made => return made.map_err(unusable(path)).and_then(|()| Self::lock(&fresh)),
            }
        }
    }

    pub fn lock(path: &Path) -> Result<Self> {
        let lock = File::options()
            .append(true)
            .create(true)
            .open(path.join(LOCK))
            .map_err(unusable(path))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.into(), _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(Error::in_file(
                path,
                "locked: another process is using this folder; wait for it or stop it",
            )),
            Err(TryLockError::Error(cause)) => Err(unusable(path)(cause)),
        }
    }

    /// Refuses to go on if any of these exists.
    pub fn require_absent<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<()> {
        match names.into_iter().find(|name| self.join(name).symlink_metadata().is_ok()) {
            Some(name) => Err(Error::in_file(
                &self.path,
                format!("already holds {name}; choose another folder"),
            )),
            None => Ok(()),
        }
    }

    /// Removes those of these files and folders that exist.
    pub fn remove<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<()> {
        for path in names.into_iter().map(|name| self.join(name)) {
            let Ok(found) = path.symlink_metadata() else { continue };
            if found.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
                .map_err(unusable(&self.path))?;
        }
        Ok(())
    }

    /// Records an experiment and the files that it names in the subfolder `home`, and gives its path
    /// from this folder.
    pub fn write_experiment(&self, home: &str, setup: &Setup) -> Result<String> {
        let inside =
            |name: &str| if home.is_empty() { name.into() } else { format!("{home}/{name}") };
        for (name, content) in setup.copies() {
            files::replace(&self.prepare(&inside(name))?, content)?;
        }
        files::replace(&self.prepare(&inside(EXPERIMENT))?, setup.record())?;
        Ok(inside(EXPERIMENT))
    }

    /// The path of a file in this folder, with the folders on the way to it made.
    pub fn prepare(&self, name: &str) -> Result<PathBuf> {
        let path = self.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.path)).map_err(Error::writing(&path))?;
        Ok(path)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }
}
