//! `gas replay` and `gas show`.

use std::io::Write;
use std::path::Path;

use gas_core::{AssetChange, ExtensionId, Library, Playback, PlaybackError, Replay, Save};

use crate::run::print_timeline;
use crate::{ERROR, Error, complain, warn};

/// A longer timeline is printed in pieces, each with its own column widths. A scenario's is never so long.
const LINES_AT_ONCE: usize = 2_100_000;
const LISTED_CHANGES: usize = 20;

fn report_changes(changes: &[AssetChange]) {
    if !changes.is_empty() {
        let listed: String = changes.iter().take(LISTED_CHANGES).map(|change| format!("\n  {change}")).collect();
        let more = changes.len().checked_sub(LISTED_CHANGES + 1).map(|more| format!("\n  and {} more", more + 1));
        warn(format_args!("the assets have changed since this was recorded:{listed}{}", more.unwrap_or_default()));
    }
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

/// Returns whether it played as it was recorded.
pub fn replay(library: &Library, file: &Path, as_json: bool, out: &mut impl Write) -> Result<bool, Error> {
    let replay = Replay::read(file).map_err(|error| Error::file("read", file, &error))?;
    let result = match replay.play(&library.with_stand_ins()) {
        Ok(mut playback) => {
            let result = print(&mut playback, replay.scenario(), as_json, out)?;
            if replay.scenario().is_none() && library.all::<ExtensionId>().next().is_some() {
                warn(
                    "the game's extensions were played by their stand-ins, so it diverges where the game's Rust differs",
                );
            }
            if playback.skipped_parts() > 0 {
                warn(format_args!(
                    "the game reloaded its assets, so stretches that used others are left out: {}",
                    playback.skipped_parts()
                ));
            }
            if replay.is_cut_short() && result.is_ok() {
                warn(format_args!(
                    "the recording is cut short, so it was played up to the cut, at {} s",
                    playback.world().time()
                ));
            }
            result
        }
        Err(error) => Err(error),
    };
    report_changes(&replay.changes(library));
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
    Ok(result.is_ok())
}

pub fn show(file: &Path, out: &mut impl Write) -> Result<(), Error> {
    let save = Save::read(file).map_err(|error| Error::file("read", file, &error))?;
    Ok(out.write_all(save.to_ron().as_bytes())?)
}
