//! The checkpoint file: a line with the format's name and version, a CRC-32, then postcard data.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::experiment::Setup;
use crate::search::Search;
use crate::stored::{Current, check_version};
use crate::{files, limits};

/// How often a running search is saved.
const INTERVAL: Duration = Duration::from_secs(10);

/// Says when the next save is due.
pub struct Timer(Instant);

impl Timer {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    /// Calls `save` if an interval has passed since it last returned.
    pub fn when_due(&mut self, save: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.0.elapsed() >= INTERVAL {
            save()?;
            *self = Self::start();
        }
        Ok(())
    }
}

const FORMAT: Current = ("muir-checkpoint", 1);

#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    /// The settings and files that the search ran with.
    identity: BTreeMap<String, String>,
    search: Vec<u8>,
}

impl Checkpoint {
    pub fn new(setup: &Setup, search: &Search) -> Result<Self> {
        Ok(Self { identity: setup.identity("stop."), search: search.save()? })
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let data = postcard::to_stdvec(self)
            .map_err(std::io::Error::other)
            .map_err(Error::writing(path))?;
        let head = format!("{} {}\n", FORMAT.0, FORMAT.1);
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
        let version = parts.next().and_then(|head| {
            str::from_utf8(head).ok()?.strip_prefix(FORMAT.0)?.trim().parse().ok()
        });
        check_version(FORMAT, version.ok_or_else(damaged)?)
            .map_err(|problem| Error::in_file(path, problem))?;
        let (checksum, data) =
            parts.next().and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
        if u32::from_le_bytes(*checksum) != crc32fast::hash(data) {
            return Err(damaged());
        }
        postcard::from_bytes(data).map_err(|_| damaged())
    }

    /// The copies of input files that its run made.
    pub fn copies(&self) -> impl Iterator<Item = &str> {
        self.identity
            .keys()
            .map(String::as_str)
            .filter(|key| key.starts_with("inputs/") && !key.contains(".."))
    }

    /// The search as it was, provided that `setup` is what it ran with.
    pub fn restore(&self, setup: &Setup) -> Result<Search> {
        setup.check_identity(&self.identity)?;
        let mut search = setup.search();
        search.restore(&self.search)?;
        Ok(search)
    }
}
