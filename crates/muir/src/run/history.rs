//! `history.csv`: a row per generation, only ever appended to.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::files;
use crate::search::Row;

const HEADING: &str = "generation,evaluations,steps,champion,best,mean,non_finite,restarts,seconds";

pub struct History {
    path: PathBuf,
    csv: csv::Writer<File>,
}

impl History {
    /// Opens or makes the file, and drops any rows past `generations`, so that none is doubled.
    pub fn open(path: &Path, generations: u64) -> Result<Self> {
        let failed = Error::writing::<io::Error>(path);
        let mut file =
            File::options().read(true).append(true).create(true).open(path).map_err(&failed)?;
        let (mut reader, mut line) = (BufReader::new(&file), Vec::new());
        let (mut read, mut kept, mut ending) = (0, 0, format!("{HEADING}\n"));
        while reader.read_until(b'\n', &mut line).map_err(&failed)? > 0 {
            let text = String::from_utf8_lossy(&line);
            if read == 0 && !text.trim_end().ends_with(HEADING) {
                return Err(Error::in_file(
                    path,
                    "its columns were changed; move it away, and a new one is begun",
                ));
            }
            let generation = text.split_once(',').and_then(|(first, _)| first.parse::<u64>().ok());
            let is_kept =
                read == 0 || generation.is_some_and(|generation| generation <= generations);
            read += line.len() as u64;
            if is_kept {
                (kept, ending) = (read, if text.ends_with('\n') { "" } else { "\n" }.into());
            }
            line.clear();
        }
        files::shorten(path, kept)?;
        file.write_all(ending.as_bytes()).map_err(&failed)?;
        Ok(Self {
            path: path.into(),
            csv: csv::WriterBuilder::new().has_headers(false).from_writer(file),
        })
    }

    pub fn push(&mut self, row: &Row) -> Result<()> {
        self.csv.serialize(row).map_err(Error::writing(&self.path))
    }

    /// Puts every row on the disk.
    pub fn sync(&mut self) -> Result<()> {
        self.csv
            .flush()
            .and_then(|()| self.csv.get_ref().sync_data())
            .map_err(Error::writing(&self.path))
    }
}
