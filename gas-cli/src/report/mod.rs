//! `gas report`.

mod cast;
mod facts;
mod history;
mod listing;
mod log;
mod network;
mod page;
mod recording;
mod values;

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use gas_core::tools::Survey;
use gas_core::{Library, Scenario};

use crate::destination::Destination;
use crate::error::Error;
use crate::options::{Assets, chosen, featured, parse_seed};
use crate::replay;
use crate::terminal::point_out;
pub use network::rehearse;
pub use page::write_page;
use recording::{Recorder, Recording};

#[derive(Args)]
#[group(skip)]
pub struct Report {
    #[command(flatten)]
    pub assets: Assets,
    /// Show only this scenario. Without it, those that `gas run` plays are shown
    #[arg(long, value_name = "NAME")]
    scenario: Option<String>,
    /// Show this replay, from `gas run --record` or from a game
    #[arg(long, value_name = "FILE", conflicts_with_all = ["scenario", "seed"])]
    file: Option<PathBuf>,
    /// Replace each scenario's seed
    #[arg(long, value_name = "N", value_parser = parse_seed, allow_negative_numbers = true)]
    seed: Option<u64>,
    /// The HTML file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Report {
    /// Returns whether all that it shows passed. The page is written either way.
    pub fn run(&self, out: &mut impl Write) -> Result<bool, Error> {
        let Survey { library, index } = Survey::of_paths(&self.assets.paths);
        let library = library?;
        Destination::Page.check(Some(&self.output), &self.assets.paths, self.file.as_slice())?;
        let recordings = match &self.file {
            Some(file) => vec![record_replay(&library, file)?],
            None => {
                let scenarios = featured(&chosen(&library, self.scenario.as_deref())?);
                scenarios.into_iter().map(|scenario| self.record_scenario(&library, scenario)).collect()
            }
        };
        write_page(&self.output, &index, &recordings)?;
        writeln!(out, "wrote {}", self.output.display())?;
        Ok(recordings.iter().all(|recording| recording.heading.failures.is_empty()))
    }

    fn record_scenario(&self, library: &Library, scenario: Scenario<'_>) -> Recording {
        let mut recorder = Recorder::new(library, "scenario");
        let watched = scenario.watch(self.seed, None, &mut |world| recorder.look(world));
        let mut recording = recorder.finish(scenario.name(), &watched.world);
        recording.heading.measure(&watched.outcome.measures);
        for failure in &watched.outcome.failures {
            point_out(failure);
            recording.heading.failures.push(failure.to_string());
        }
        recording
    }
}

fn record_replay(library: &Library, file: &Path) -> Result<Recording, Error> {
    let (mut recorder, mut last) = (Recorder::new(library, "replay"), None);
    let played = replay::play(library, file, |playback, _| {
        let mut steps = std::iter::repeat_with(|| playback.step_watched(&mut |world| recorder.look(world)));
        let end = steps.find(|step| !matches!(step, Ok(true)));
        last = Some(playback.world().clone());
        Ok(end.transpose().map(drop))
    })?;
    let name = played.scenario.unwrap_or_else(|| file.file_name().unwrap_or_default().display().to_string());
    let mut recording = match last {
        Some(world) => recorder.finish(&name, &world),
        None => Recording::empty(&name, "replay"),
    };
    recording.heading.warnings.extend(played.warnings);
    recording.heading.failures.extend(played.failure);
    Ok(recording)
}
