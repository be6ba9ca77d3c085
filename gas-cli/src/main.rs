//! The `gas` command.

mod check;
mod columns;
mod commands;
mod explain;
mod json;
mod lsp;
mod net;
mod new;
mod replay;
mod report;
mod run;
mod sim;
mod snapshot;
mod spreadsheet;
mod table;
mod test;
mod views;
mod watch;

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser};
use commands::Arguments;
use gas_core::{Library, LoadError, PlayOptions, Scenario, UnknownName};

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
    fn file(action: &str, path: &Path, error: &dyn std::error::Error) -> Self {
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

fn warn(message: impl std::fmt::Display) {
    complain(format_args!("{WARNING}warning{WARNING:#}: {message}"));
}

/// Nothing more can be said if standard error is gone, so a failure to write is let pass.
fn complain(message: impl std::fmt::Display) {
    let _ = anstream::stderr().write_all(format!("{message}\n").as_bytes());
}

fn main() -> ExitCode {
    let mut out = io::BufWriter::new(Output { inner: anstream::stdout(), closed: false });
    match Arguments::parse().command.obey(&mut out) {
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

/// Refuses a name that would overwrite an asset, or be taken for one.
fn check_output_name(path: &Path, library: Option<&Library>) -> Result<(), Error> {
    let is_path =
        |name: &str| Path::new(name).canonicalize().is_ok_and(|it| path.canonicalize().is_ok_and(|own| own == it));
    let is_source = library.is_some_and(|library| library.sources().any(|(name, _)| is_path(name)));
    if is_source || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron")) {
        return Err(Error::Usage(format!("`{}` is named as an asset file is; choose another name", path.display())));
    }
    Ok(())
}

fn write_file(path: &Path, library: Option<&Library>, bytes: &[u8]) -> Result<(), Error> {
    check_output_name(path, library)?;
    std::fs::write(path, bytes).map_err(|error| Error::file("write", path, &error))
}
