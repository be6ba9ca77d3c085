//! The `gas` command. `commands` lists the commands, and each has a module of its name.

mod check;
mod commands;
mod destination;
mod error;
mod explain;
mod json;
mod lsp;
mod net;
mod new;
mod options;
mod paths;
mod refusal;
mod replay;
mod report;
mod run;
mod show;
mod sim;
mod snapshot;
mod spreadsheet;
mod table;
mod terminal;
mod test;
mod text;
mod timeline;
mod watch;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    // The output is dropped, and so flushed, before an error is told.
    let outcome = commands::Arguments::parse().command.run(&mut terminal::output());
    match outcome {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            terminal::complain(error);
            ExitCode::from(2)
        }
    }
}
