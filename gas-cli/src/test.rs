//! `gas test`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use gas_core::Library;
use gas_core::tools::{Coverage, Index};

use crate::error::Error;
use crate::options::{Play, chosen};
use crate::snapshot::Store;
use crate::terminal::{ERROR, GOOD, HEADING, point_out, warn};
use crate::text::one_line;

#[derive(Args)]
#[group(skip)]
pub struct Test {
    #[command(flatten)]
    pub play: Play,
    /// Also compare each timeline with the one stored in this folder
    #[arg(long, value_name = "DIR")]
    snapshots: Option<PathBuf>,
    /// Store the timelines instead of comparing them
    #[arg(long, requires = "snapshots")]
    bless: bool,
    /// After every step, and every tick of --rate, also save, load, rewind and replay, and compare
    #[arg(long)]
    sync: bool,
    /// Also list the abilities, effects, archetypes and steps that no scenario exercises
    #[arg(long, conflicts_with = "sync")]
    coverage: bool,
}

impl Test {
    /// Returns whether every scenario passed.
    pub fn run(&self, out: &mut impl Write) -> Result<bool, Error> {
        let library = self.play.assets.load()?;
        let snapshots = self.snapshots.as_deref().map(|folder| Store { folder, bless: self.bless });
        let mut options = self.play.options();
        (options.verdict_only, options.sync, options.cover) = (snapshots.is_none(), self.sync, self.coverage);
        let (mut passed, mut failed, mut coverage) = (0, 0, Coverage::default());
        for scenario in chosen(&library, self.play.scenario.as_deref())? {
            let outcome = scenario.play(options);
            coverage.add(&outcome.coverage);
            let difference =
                snapshots.as_ref().map(|store| store.settle(scenario.name(), &outcome.timeline.to_string()));
            let (difference, name) = (difference.transpose()?.flatten(), one_line(scenario.name()));
            if outcome.passed() && difference.is_none() {
                passed += 1;
                writeln!(out, "{GOOD}pass{GOOD:#}  {name}")?;
            } else {
                failed += 1;
                writeln!(out, "{ERROR}FAIL{ERROR:#}  {name}")?;
            }
            difference.iter().try_for_each(|difference| writeln!(out, "{difference}"))?;
            out.flush()?;
            outcome.failures.iter().for_each(point_out);
        }
        if passed + failed == 0 {
            warn("these assets have no `scenarios`, so nothing was tested");
        }
        if self.coverage {
            print_gaps(&coverage, &library, out)?;
        }
        writeln!(out, "{passed} passed, {failed} failed")?;
        Ok(failed == 0)
    }
}

fn print_gaps(coverage: &Coverage, library: &Library, out: &mut impl Write) -> io::Result<()> {
    let index = Index::of(library);
    let (gaps, [taken, steps]) = coverage.gaps(library, &index);
    writeln!(
        out,
        "\n{HEADING}{}{HEADING:#}",
        if gaps.is_empty() { "Everything is exercised" } else { "Not exercised" }
    )?;
    gaps.iter().try_for_each(|gap| writeln!(out, "{}: {}", index.location(gap.span), gap.message))?;
    writeln!(out, "{taken} of {steps} steps taken\n")
}
