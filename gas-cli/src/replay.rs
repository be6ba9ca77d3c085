//! `gas replay`, and the playing of a replay for `gas report`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use gas_core::{AssetChange, ExtensionId, Library, Playback, PlaybackError};

use crate::error::Error;
use crate::options::Assets;
use crate::terminal::{complain, fail, warn};
use crate::timeline::Format;

/// A longer timeline is printed in pieces, each with its own column widths. A scenario's is never so long.
const LINES_AT_ONCE: usize = 2_100_000;
const LISTED_CHANGES: usize = 20;

#[derive(Args)]
pub struct Replay {
    #[command(flatten)]
    assets: Assets,
    /// The replay, from `gas run --record` or from a game
    #[arg(long, value_name = "FILE")]
    file: PathBuf,
    #[command(flatten)]
    format: Format,
}

impl Replay {
    /// Returns whether it played as it was recorded.
    pub fn run(&self, out: &mut impl Write) -> Result<bool, Error> {
        let played = play(&self.assets.load()?, &self.file, |playback, name| self.print(playback, name, out))?;
        Ok(played.failure.is_none())
    }

    fn print(&self, playback: &mut Playback<'_>, name: Option<&str>, out: &mut impl Write) -> io::Result<Ending> {
        name.map_or(Ok(()), |name| self.format.heading(name, out))?;
        loop {
            let step = playback.step();
            let goes_on = matches!(step, Ok(true));
            if !goes_on || playback.undrained() > LINES_AT_ONCE {
                self.format.print(&playback.drain_timeline(), name, out)?;
            }
            if !goes_on {
                return Ok(step.map(drop));
            }
        }
    }
}

type Ending = Result<(), PlaybackError>;

fn changes_in_words(changes: &[AssetChange]) -> Option<String> {
    (!changes.is_empty()).then(|| {
        let listed: String = changes.iter().take(LISTED_CHANGES).map(|change| format!("\n  {change}")).collect();
        let more = (changes.len() > LISTED_CHANGES).then(|| format!("\n  and {} more", changes.len() - LISTED_CHANGES));
        format!("the assets have changed since this was recorded:{listed}{}", more.unwrap_or_default())
    })
}

/// How a replay went. All of it has been said on standard error.
pub struct Played {
    pub scenario: Option<String>,
    pub warnings: Vec<String>,
    pub failure: Option<String>,
}

fn caveats(replay: &gas_core::Replay, playback: &Playback<'_>, reached_end: bool) -> impl Iterator<Item = String> {
    let (world, skipped) = (playback.world(), playback.skipped_parts());
    let caveats = [
        (replay.scenario().is_none() && world.library().all::<ExtensionId>().next().is_some()).then(|| {
            "the game's extensions were played by their stand-ins, so it diverges where the game's Rust differs".into()
        }),
        (skipped > 0)
            .then(|| format!("the game reloaded its assets, so stretches that used others are left out: {skipped}")),
        (replay.is_cut_short() && reached_end)
            .then(|| format!("the recording is cut short, so it was played up to the cut, at {} s", world.time())),
    ];
    caveats.into_iter().flatten()
}

/// `drive` plays it as far as it goes, and is told its scenario's name.
pub fn play(
    library: &Library,
    file: &Path,
    drive: impl FnOnce(&mut Playback<'_>, Option<&str>) -> io::Result<Ending>,
) -> Result<Played, Error> {
    let replay = gas_core::Replay::read(file).map_err(|error| Error::file("read", file, error))?;
    let mut warnings = Vec::new();
    let result = match replay.play(&library.with_stand_ins()) {
        Ok(mut playback) => {
            let result = drive(&mut playback, replay.scenario())?;
            warnings.extend(caveats(&replay, &playback, result.is_ok()));
            result
        }
        Err(error) => Err(error),
    };
    warnings.extend(changes_in_words(&replay.changes(library)));
    warnings.iter().for_each(warn);
    match &result {
        Ok(()) => {}
        Err(error @ (PlaybackError::Unloadable(_) | PlaybackError::Limit(_))) => {
            return Err(Error::file("play", file, error));
        }
        Err(error @ PlaybackError::Scenario(mistakes)) => {
            complain(format_args!("{mistakes:#}"));
            fail(error);
        }
        Err(error) => fail(error),
    }
    Ok(Played { scenario: replay.scenario().map(Into::into), warnings, failure: result.err().map(|it| it.to_string()) })
}
