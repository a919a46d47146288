//! A folder of results, locked against other processes.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::Destination;
use crate::error::{Error, Result};
use crate::files;
use crate::settings::Copies;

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

    /// Makes sure that none of these files exists: by removing them where that was asked for, or
    /// else with an error that offers `otherwise`.
    pub fn clear<'a>(
        &self,
        names: impl Iterator<Item = &'a str>,
        destination: &Destination,
        otherwise: &str,
    ) -> Result<()> {
        for name in names.filter(|name| self.join(name).symlink_metadata().is_ok()) {
            if !matches!(destination, Destination::Overwrite(_)) {
                let problem = format!(
                    "already holds {name}; {otherwise}, choose another folder, or pass --overwrite"
                );
                return Err(Error::in_file(&self.path, problem));
            }
            fs::remove_file(self.join(name)).map_err(unusable(&self.path))?;
        }
        Ok(())
    }

    pub fn write_copies(&self, copies: &Copies) -> Result<()> {
        copies.iter().try_for_each(|(name, text)| files::replace(&self.prepare(name)?, text))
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
