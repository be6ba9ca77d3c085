//! The `gas` command.

mod check;
mod explain;
mod json;
mod net;
mod new;
mod replay;
mod report;
mod run;
mod snapshot;
mod test;
mod views;

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use gas_core::{Library, LoadError, PlayOptions, Scenario, UnknownName};

/// Check, test and run gameplay abilities written in RON.
#[derive(Parser)]
#[command(
    name = "gas",
    version,
    after_help = "Exits 0 when all is well, 1 when a scenario fails or a replay or a match diverges, 2 for a load or usage error or a damaged file."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a small library to start from
    New {
        /// The folder for it, which is made if need be. Nothing in it is overwritten
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Load the assets and report every mistake
    Check(Assets),
    /// Play the scenarios and say which pass
    Test {
        #[command(flatten)]
        play: Play,
        /// Also compare each timeline with the one stored in this folder
        #[arg(long, value_name = "DIR")]
        snapshots: Option<PathBuf>,
        /// Store the timelines instead of comparing them
        #[arg(long, requires = "snapshots")]
        bless: bool,
        /// After every step, and every tick of --rate, also save, load, rewind and replay, and compare
        #[arg(long)]
        sync: bool,
    },
    /// Play the scenarios and print what happens, and why
    Run {
        #[command(flatten)]
        play: Play,
        /// Print one JSON object for each event
        #[arg(long)]
        json: bool,
        /// Also write a replay of the scenario to this file
        #[arg(long, value_name = "FILE")]
        record: Option<PathBuf>,
    },
    /// Play a replay, print what happens, and check it against its checksums
    Replay {
        #[command(flatten)]
        assets: Assets,
        /// The replay, from `gas run --record` or from a game
        #[arg(long, value_name = "FILE")]
        file: PathBuf,
        /// Print one JSON object for each event
        #[arg(long)]
        json: bool,
    },
    /// Write a page that shows a scenario or a replay, and lists the library
    Report(report::Report),
    /// Say what an actor has at one time, why a number is what it is, or why an ability would be refused
    Explain(explain::Explain),
    /// Play a scenario under lag, and show what each machine ends with
    Net(net::Net),
    /// Print a save as RON
    Show {
        /// The save, from a game
        #[arg(value_name = "FILE")]
        file: PathBuf,
    },
}

#[derive(Args)]
struct Assets {
    /// Asset files, and folders to search for .ron files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

#[derive(Args)]
struct Play {
    #[command(flatten)]
    assets: Assets,
    /// Play only the scenario with this name
    #[arg(long, value_name = "NAME")]
    scenario: Option<String>,
    /// Advance in this many steps a second; no result changes
    #[arg(long, value_name = "HZ", value_parser = parse_rate)]
    rate: Option<NonZeroU32>,
    /// Replace each scenario's seed
    #[arg(long, value_name = "N", value_parser = parse_seed, allow_negative_numbers = true)]
    seed: Option<u64>,
}

fn parse_rate(text: &str) -> Result<NonZeroU32, &'static str> {
    text.parse()
        .ok()
        .filter(|rate: &NonZeroU32| rate.get() <= 1_000_000)
        .ok_or("a rate is a whole number from 1 to 1000000")
}

fn parse_seed(text: &str) -> Result<u64, &'static str> {
    text.parse().map_err(|_| "a seed is a whole number from 0, of at most 19 digits")
}

/// Why a command could not do its job. It exits with 2.
#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("{0:#}")]
    Load(#[from] LoadError),
    #[error("{ERROR}error{ERROR:#}: {0}")]
    Name(#[from] UnknownName),
    #[error("{ERROR}error{ERROR:#}: {0}")]
    Usage(String),
    #[error("{ERROR}error{ERROR:#}: cannot write the output: {0}")]
    Output(#[from] io::Error),
}

impl Error {
    fn file(action: &str, path: &std::path::Path, error: &dyn std::error::Error) -> Self {
        Self::Usage(format!("cannot {action} `{}`: {error}", path.display()))
    }
}

const ERROR: anstyle::Style = anstyle::AnsiColor::BrightRed.on_default().bold();
const WARNING: anstyle::Style = anstyle::AnsiColor::Yellow.on_default().bold();
const GOOD: anstyle::Style = anstyle::AnsiColor::Green.on_default();
const HEADING: anstyle::Style = anstyle::Style::new().bold();

impl Assets {
    fn load(&self) -> Result<Library, LoadError> {
        Library::load_all(&self.paths)
    }
}

impl Play {
    fn scenarios<'l>(&self, library: &'l Library) -> Result<Vec<Scenario<'l>>, UnknownName> {
        Ok(match &self.scenario {
            Some(name) => vec![library.scenario(name)?],
            None => library.scenarios().collect(),
        })
    }

    fn options(&self) -> PlayOptions {
        let mut options = PlayOptions::default();
        (options.rate, options.seed) = (self.rate, self.seed);
        options
    }
}

/// Standard output, which goes quiet once its reader has left, as `head` does. The exit code stays true.
struct Output<W> {
    inner: W,
    closed: bool,
}

impl<W: Write> Output<W> {
    fn attempt(&mut self, action: impl FnOnce(&mut W) -> io::Result<()>) -> io::Result<()> {
        match if self.closed { Ok(()) } else { action(&mut self.inner) } {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.closed = true,
            other => other?,
        }
        Ok(())
    }
}

impl<W: Write> Write for Output<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|inner| inner.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(Write::flush)
    }
}

/// Nothing more can be said if standard error is gone, so a failure to write is let pass.
fn complain(message: impl std::fmt::Display) {
    let _ = anstream::stderr().write_all(format!("{message}\n").as_bytes());
}

/// Returns whether every scenario passed.
fn obey(command: &Command, out: &mut impl Write) -> Result<bool, Error> {
    let passed = match command {
        Command::New { folder } => new::new(folder, out).map(|()| true)?,
        Command::Check(assets) => check::check(&assets.load()?, out).map(|()| true)?,
        Command::Test { play, snapshots, bless, sync } => {
            test::test(play, *sync, snapshots.as_deref().map(|folder| snapshot::Store { folder, bless: *bless }), out)?
        }
        Command::Run { play, json, record } => run::run(play, *json, record.as_deref(), out)?,
        Command::Replay { assets, file, json } => replay::replay(&assets.load()?, file, *json, out)?,
        Command::Report(report) => report.write(out)?,
        Command::Explain(explain) => explain.print(out)?,
        Command::Net(net) => net.play(out)?,
        Command::Show { file } => replay::show(file, out).map(|()| true)?,
    };
    out.flush()?;
    Ok(passed)
}

fn main() -> ExitCode {
    let mut out = io::BufWriter::new(Output { inner: anstream::stdout().lock(), closed: false });
    match obey(&Arguments::parse().command, &mut out) {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            drop(out);
            complain(error);
            ExitCode::from(2)
        }
    }
}

/// A scenario's name is free text, but must not break its line or steer the terminal.
fn one_line(name: &str) -> String {
    name.replace(char::is_control, " ")
}
