//! `gas run`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use crate::destination::Destination;
use crate::error::Error;
use crate::options::{Play, chosen, featured};
use crate::terminal::point_out;
use crate::timeline::Format;

#[derive(Args)]
#[group(skip)]
pub struct Run {
    #[command(flatten)]
    pub play: Play,
    #[command(flatten)]
    format: Format,
    /// Also write a replay of the scenario to this file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

impl Run {
    /// Returns whether every scenario passed.
    pub fn run(&self, out: &mut impl Write) -> Result<bool, Error> {
        let (Self { play, format, record }, library) = (self, self.play.assets.load()?);
        let all = chosen(&library, play.scenario.as_deref())?;
        let scenarios = featured(&all);
        if scenarios.is_empty() {
            return Err(Error::Usage("these assets have no `scenarios` to run".into()));
        }
        if record.is_some() && scenarios.len() > 1 {
            return Err(Error::Usage("a replay holds one scenario; say which with --scenario NAME".into()));
        }
        Destination::Replay.check(record.as_deref(), &play.assets.paths, &[])?;
        let (mut passed, mut options) = (true, play.options());
        options.record = record.is_some();
        for (nth, scenario) in scenarios.iter().enumerate() {
            let outcome = scenario.play(options);
            if nth > 0 {
                format.remark("", out)?;
            }
            format.heading(scenario.name(), out)?;
            format.print(&outcome.timeline, Some(scenario.name()), out)?;
            if let Some((file, replay)) = record.as_ref().zip(outcome.replay.as_ref()) {
                replay.write(file).map_err(|error| Error::file("write", file, error))?;
            }
            outcome.failures.iter().for_each(point_out);
            passed &= outcome.passed();
        }
        if let others @ 1.. = all.len() - scenarios.len() {
            let hint = format!("\n{others} more not featured: `gas test` lists them, and --scenario NAME plays one");
            format.remark(&hint, out)?;
        }
        Ok(passed)
    }
}
