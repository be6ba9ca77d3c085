//! Printing a timeline, for `gas run` and `gas replay`.

use std::io::{self, Write};

use clap::Args;
use gas_core::Timeline;

use crate::json;
use crate::terminal::HEADING;
use crate::text::one_line;

#[derive(Args)]
pub struct Format {
    /// Print one JSON object for each event
    #[arg(long)]
    json: bool,
}

impl Format {
    /// A line for people, which JSON leaves out.
    pub fn remark(&self, line: &str, out: &mut impl Write) -> io::Result<()> {
        if self.json { Ok(()) } else { writeln!(out, "{line}") }
    }

    pub fn heading(&self, scenario: &str, out: &mut impl Write) -> io::Result<()> {
        self.remark(&format!("{HEADING}{}{HEADING:#}", one_line(scenario)), out)
    }

    /// A game's replay has no scenario.
    pub fn print(&self, timeline: &Timeline, scenario: Option<&str>, out: &mut impl Write) -> io::Result<()> {
        if self.json {
            timeline.entries().try_for_each(|entry| writeln!(out, "{}", json::entry(scenario, entry)))?;
        } else {
            write!(out, "{timeline:#}")?;
        }
        out.flush()
    }
}
