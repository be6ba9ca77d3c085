//! `gas replay` and `gas show`.

use std::io::Write;
use std::path::Path;

use gas_core::{AssetChange, ExtensionId, Library, Playback, PlaybackError, Replay, Save};

use crate::run::print_timeline;
use crate::{ERROR, Error, complain, warn};

/// A longer timeline is printed in pieces, each with its own column widths. A scenario's is never so long.
const LINES_AT_ONCE: usize = 2_100_000;
const LISTED_CHANGES: usize = 20;

fn changes_in_words(changes: &[AssetChange]) -> Option<String> {
    (!changes.is_empty()).then(|| {
        let listed: String = changes.iter().take(LISTED_CHANGES).map(|change| format!("\n  {change}")).collect();
        let more = changes.len().checked_sub(LISTED_CHANGES + 1).map(|more| format!("\n  and {} more", more + 1));
        format!("the assets have changed since this was recorded:{listed}{}", more.unwrap_or_default())
    })
}

/// Plays it as far as it goes. The outer error is the output's.
fn print(
    playback: &mut Playback<'_>,
    name: Option<&str>,
    as_json: bool,
    out: &mut impl Write,
) -> Result<Result<(), PlaybackError>, Error> {
    let mut heading = true;
    loop {
        let step = playback.step();
        let goes_on = matches!(step, Ok(true));
        if !goes_on || playback.undrained() > LINES_AT_ONCE {
            print_timeline(&playback.drain_timeline(), name, std::mem::take(&mut heading), as_json, out)?;
        }
        if !goes_on {
            return Ok(step.map(drop));
        }
    }
}

/// How a replay went. All of it has been said on standard error.
pub struct Played {
    pub scenario: Option<String>,
    pub warnings: Vec<String>,
    pub failure: Option<String>,
}

fn caveats(replay: &Replay, playback: &Playback<'_>, reached_end: bool) -> impl Iterator<Item = String> {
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
    drive: impl FnOnce(&mut Playback<'_>, Option<&str>) -> Result<Result<(), PlaybackError>, Error>,
) -> Result<Played, Error> {
    let replay = Replay::read(file).map_err(|error| Error::file("read", file, &error))?;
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
            complain(format_args!("{mistakes:#}\n{ERROR}error{ERROR:#}: {error}"))
        }
        Err(error) => complain(format_args!("{ERROR}error{ERROR:#}: {error}")),
    }
    Ok(Played { scenario: replay.scenario().map(Into::into), warnings, failure: result.err().map(|it| it.to_string()) })
}

/// Returns whether it played as it was recorded.
pub fn replay(library: &Library, file: &Path, as_json: bool, out: &mut impl Write) -> Result<bool, Error> {
    Ok(play(library, file, |playback, name| print(playback, name, as_json, out))?.failure.is_none())
}

pub fn show(file: &Path, out: &mut impl Write) -> Result<(), Error> {
    let save = Save::read(file).map_err(|error| Error::file("read", file, &error))?;
    Ok(out.write_all(save.to_ron().as_bytes())?)
}
