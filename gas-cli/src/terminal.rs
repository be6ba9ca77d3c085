//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};
use gas_core::Diagnostic;

pub const ERROR: Style = AnsiColor::BrightRed.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const HEADING: Style = Style::new().bold();

/// It goes quiet once its reader has left, as `head` does. The exit code stays true.
pub fn output() -> impl Write {
    BufWriter::new(Output { inner: anstream::stdout(), closed: false })
}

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
pub fn complain(message: impl Display) {
    let _ = anstream::stderr().write_all(format!("{message}\n").as_bytes());
}

pub fn warn(message: impl Display) {
    complain(format_args!("{WARNING}warning{WARNING:#}: {message}"));
}

/// For what makes a command exit with 1.
pub fn fail(message: impl Display) {
    complain(format_args!("{ERROR}error{ERROR:#}: {message}"));
}

/// With its line quoted.
pub fn point_out(diagnostic: &Diagnostic) {
    complain(format_args!("{diagnostic:#}\n"));
}
