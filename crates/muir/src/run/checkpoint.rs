//! The checkpoint file: a line with the format's name and version, a CRC-32, then postcard data.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::experiment::Setup;
use crate::search::Search;
use crate::{files, limits};

/// How often a running search is saved.
pub const INTERVAL: Duration = Duration::from_secs(10);

const NAME: &str = "muir-checkpoint ";
/// The version that this release writes, and the latest that it reads.
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    /// The settings and files that the search ran with.
    identity: BTreeMap<String, String>,
    /// The length of `history.csv` at this point.
    pub history_bytes: u64,
    search: Vec<u8>,
}

impl Checkpoint {
    pub fn new(setup: &Setup, search: &Search, history_bytes: u64) -> Result<Self> {
        Ok(Self { identity: setup.identity(), history_bytes, search: search.save()? })
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let data = postcard::to_stdvec(self)
            .map_err(std::io::Error::other)
            .map_err(Error::writing(path))?;
        let head = format!("{NAME}{VERSION}\n");
        files::replace(
            path,
            [head.as_bytes(), &crc32fast::hash(&data).to_le_bytes(), &data].concat(),
        )
    }

    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path, 2 * limits::SEARCH_BYTES as u64)?;
        let damaged = || {
            let problem = "the checkpoint is truncated or damaged. Nothing was changed; running the \
                experiment again gives the same result";
            Error::in_file(path, problem)
        };
        let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
        let version = parts
            .next()
            .and_then(|head| str::from_utf8(head).ok()?.strip_prefix(NAME)?.parse().ok());
        let version: u64 = version.ok_or_else(damaged)?;
        if version > VERSION {
            let problem = format!(
                "this checkpoint has format version {version}, and this release of Muir reads up to \
                 version {VERSION}; upgrade Muir"
            );
            return Err(Error::in_file(path, problem));
        }
        let (checksum, data) =
            parts.next().and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
        if u32::from_le_bytes(*checksum) != crc32fast::hash(data) {
            return Err(damaged());
        }
        postcard::from_bytes(data).map_err(|_| damaged())
    }

    /// The search as it was, provided that `setup` is what it ran with.
    pub fn restore(&self, setup: &Setup) -> Result<Search> {
        setup.check_identity(&self.identity)?;
        let mut search = setup.search();
        search.restore(&self.search)?;
        Ok(search)
    }
}
