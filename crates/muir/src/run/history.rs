//! `history.csv`: a row per generation, only ever appended to.
//!
//! A checkpoint records the file's length. Resuming cuts the file back to it, so no row is doubled.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::search::Row;

pub struct History {
    path: PathBuf,
    csv: csv::Writer<File>,
}

impl History {
    pub fn create(path: &Path) -> Result<Self> {
        File::create(path).map_err(Error::writing(path))?;
        Self::reopen(path, 0)
    }

    pub fn reopen(path: &Path, bytes: u64) -> Result<Self> {
        let unusable =
            |cause| Error::Input(format!("cannot go on with {}: {cause}", path.display()));
        let file = File::options().append(true).open(path).map_err(unusable)?;
        let found = file.metadata().map_err(unusable)?.len();
        if found < bytes {
            let problem = format!(
                "it has {found} bytes, but had {bytes} at the checkpoint; put the original back"
            );
            return Err(Error::in_file(path, problem));
        }
        File::options()
            .write(true)
            .open(path)
            .and_then(|file| file.set_len(bytes))
            .map_err(unusable)?;
        Ok(Self {
            path: path.into(),
            csv: csv::WriterBuilder::new().has_headers(bytes == 0).from_writer(file),
        })
    }

    pub fn push(&mut self, row: &Row) -> Result<()> {
        self.csv.serialize(row).map_err(Error::writing(&self.path))
    }

    /// Puts every row on the disk, and gives the file's length.
    pub fn sync(&mut self) -> Result<u64> {
        let synced = self.csv.flush().and_then(|()| self.csv.get_ref().sync_data());
        Ok(synced
            .and_then(|()| self.csv.get_ref().metadata())
            .map_err(Error::writing(&self.path))?
            .len())
    }
}
