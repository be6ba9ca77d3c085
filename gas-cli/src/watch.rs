//! `--watch`.
//!
//! It looks at the files by name a few times a second. Unlike a system's notices, that outlasts an editor that saves by
//! renaming and a checkout that replaces a folder, and it works on a network drive.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use clap::Args;
use gas_core::tools::{asset_files, sheet_files};

use crate::error::Error;
use crate::options::Assets;
use crate::terminal::complain;

const BETWEEN_LOOKS: Duration = Duration::from_millis(150);
/// A save that takes several writes is over once nothing has changed for this long.
const SETTLING: Duration = Duration::from_millis(50);

#[derive(Args)]
pub struct Watch {
    /// Do it again whenever an asset changes, until Ctrl-C
    #[arg(long)]
    watch: bool,
}

/// A file's name and, if it exists, its size and when it was changed and made.
type Stamp = (PathBuf, Option<(u64, [Option<SystemTime>; 2])>);

fn stamps(paths: &[PathBuf], sheets: &[PathBuf]) -> Vec<Stamp> {
    let stamp = |path: PathBuf| {
        let facts = path.metadata().ok().map(|it| (it.len(), [it.modified().ok(), it.created().ok()]));
        (path, facts)
    };
    asset_files(paths).into_iter().chain(sheets.iter().cloned()).map(stamp).collect()
}

impl Watch {
    /// Does the `job` once or, if watching, for ever.
    pub fn over<W: Write>(
        &self,
        Assets { paths }: &Assets,
        out: &mut W,
        mut job: impl FnMut(&mut W) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        if !self.watch {
            return job(out);
        }
        loop {
            let sheets = sheet_files(paths);
            let mut seen = stamps(paths, &sheets);
            if std::io::stdout().is_terminal() {
                let _ = console::Term::stdout().clear_screen();
            }
            let outcome = job(out);
            out.flush()?;
            match outcome {
                Err(error @ Error::Output(_)) => return Err(error),
                Err(error) => complain(error),
                Ok(_) => {}
            }
            complain("\nWatching for changes. Ctrl-C stops.");
            while stamps(paths, &sheets) == seen {
                sleep(BETWEEN_LOOKS);
            }
            loop {
                let now = stamps(paths, &sheets);
                if std::mem::replace(&mut seen, now) == seen {
                    break;
                }
                sleep(SETTLING);
            }
        }
    }
}
