//! `gas sim`.

mod data;
mod page;
mod statistics;
mod study;
mod summary;
mod sweep;
mod text;

use std::io::Write;
use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::Args;
use gas_core::Library;
use gas_core::tools::Survey;

use crate::destination::{self, Destination};
use crate::error::Error;
use crate::options::{parse_count, parse_seed};
use crate::spreadsheet::Dialect;
use crate::terminal::warn;
use crate::text::one_line;
use study::Study;
use summary::Summary;
use sweep::Sweep;

/// In all versions together. Every value is kept, since percentiles and merging need them.
const MOST_RUNS: u32 = 10_000_000;
const MOST_THREADS: u32 = 1024;

#[derive(Args)]
#[command(mut_arg("separator", |it| it.requires("csv")), mut_arg("decimal_comma", |it| it.requires("csv")))]
pub struct Sim {
    /// Asset files, and folders to search for .ron files
    #[arg(value_name = "PATH", required_unless_present = "merge")]
    paths: Vec<PathBuf>,
    /// The scenario to play. Its Measure steps give the figures
    #[arg(long, value_name = "NAME", required_unless_present = "merge")]
    scenario: Option<String>,
    /// How many seeds to play
    #[arg(long, value_name = "N", default_value = "1000", value_parser = parse_count::<MOST_RUNS>, allow_negative_numbers = true)]
    runs: NonZeroU32,
    /// The first seed; the others follow it
    #[arg(long, value_name = "N", default_value = "0", value_parser = parse_seed, allow_negative_numbers = true)]
    seed: u64,
    /// Play it with each of these values: Burn.duration=2,3,5 or Firebolt.cost.Mana=10..40:5
    #[arg(long, value_name = "VALUE=LIST", value_parser = Sweep::parse)]
    sweep: Option<Sweep>,
    /// Also play another version of the assets on the same seeds, and give the change from it
    #[arg(long, value_name = "PATH", num_args = 1..)]
    against: Vec<PathBuf>,
    /// Use this many threads, and not one for each core; no result changes
    #[arg(long, value_name = "N", value_parser = parse_count::<MOST_THREADS>, allow_negative_numbers = true)]
    threads: Option<NonZeroU32>,
    /// Also write every run's figures to this file, for --merge
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Play nothing, and sum up these files from --save together
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["paths", "scenario", "runs", "seed", "sweep", "against"])]
    merge: Vec<PathBuf>,
    /// Print one JSON object
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print CSV, with a row for each measure of each version
    #[arg(long)]
    csv: bool,
    /// Also write a page with the figures and their charts
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    dialect: Dialect,
}

fn label(paths: &[PathBuf]) -> String {
    Vec::from_iter(paths.iter().map(|path| path.display().to_string())).join(" ")
}

impl Sim {
    /// Each with its label. The others are compared with the first.
    fn versions(&self, scenario: &str) -> Result<Vec<(String, Library)>, Error> {
        let Survey { library, index } = Survey::of_paths(&self.paths);
        let library = library?;
        library.scenario(scenario)?;
        let mut versions = match &self.sweep {
            Some(sweep) => sweep.versions(&index, scenario)?,
            None => vec![(label(&self.paths), library)],
        };
        if !self.against.is_empty() {
            let (label, library) = (label(&self.against), Library::load_all(&self.against)?);
            library.scenario(scenario).map_err(|error| Error::Usage(format!("in `{label}`, {error}")))?;
            versions.insert(0, (label, library));
        }
        Ok(versions)
    }

    fn play(&self, scenario: &str) -> Result<Study, Error> {
        let (versions, runs) = (self.versions(scenario)?, u64::from(self.runs.get()));
        if runs * versions.len() as u64 > u64::from(MOST_RUNS) {
            return Err(Error::Usage(format!("all versions together would pass the limit of {MOST_RUNS} runs")));
        }
        let end =
            self.seed.checked_add(runs).ok_or(Error::Usage(format!("the last seed must be below {}", u64::MAX)))?;
        let threads = self.threads.map_or(0, |threads| threads.get() as usize);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build();
        pool.map_err(|error| Error::Usage(error.to_string()))?
            .install(|| Study::play(scenario, &versions, self.seed..end))
    }

    pub fn run(&self, out: &mut impl Write) -> Result<(), Error> {
        let assets = [&self.paths[..], &self.against].concat();
        // The runs may replace one of their own parts, which are read first.
        Destination::Runs.check(self.save.as_deref(), &assets, &[])?;
        Destination::Page.check(self.report.as_deref(), &assets, &[self.save.as_slice(), &self.merge].concat())?;
        let study = self.scenario.as_ref().map_or_else(|| Study::merge(&self.merge), |scenario| self.play(scenario))?;
        let summary = Summary::new(&study);
        if self.json {
            writeln!(out, "{}", data::json(&summary))?;
        } else if self.csv {
            out.write_all(&self.dialect.csv(data::rows(&summary)))?;
        } else {
            text::print(&summary, out)?;
        }
        out.flush()?;
        for version in &study.versions {
            if let Some((seed, why)) = &version.first_failure {
                let (label, failed, runs) = (one_line(&version.label), version.failed, study.runs());
                warn(format_args!(
                    "with {label}, the scenario fails in {failed} of {runs} runs; with --seed {seed}, {why}"
                ));
            }
        }
        self.save.iter().try_for_each(|file| destination::write(file, study.to_bytes()))?;
        self.report.iter().try_for_each(|file| destination::write(file, page::html(&summary)))
    }
}
