//! The commands, each with its help.

use std::io::Write;
use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};

use crate::watch::Watch;
use crate::{Assets, Error, Play, check, explain, lsp, net, new, replay, report, run, sim, table, test};

/// Check, test and run gameplay abilities written in RON.
#[derive(Parser)]
#[command(
    name = "gas",
    version,
    after_help = "Exits 0 when all is well, 1 when a scenario fails, a replay or a match diverges or a warning is denied, 2 for a load or usage error or a damaged file."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

macro_rules! examples {
    ($($line:literal),+) => {
        concat!("Examples:", $("\n  gas ", $line),+)
    };
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a small library to start from
    #[command(after_help = examples!("new my-game"))]
    New {
        /// The folder for it, which is made if need be. Nothing in it is overwritten
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Load the assets, report every mistake, and warn of what is probably not meant
    #[command(after_help = examples!("check my-game --watch", "check my-game --deny-warnings --allow unused"))]
    Check {
        #[command(flatten)]
        check: check::Check,
        #[command(flatten)]
        watch: Watch,
    },
    /// Play the scenarios and say which pass
    #[command(after_help = examples!("test my-game --coverage", "test my-game --snapshots my-game/snapshots --bless"))]
    Test {
        #[command(flatten)]
        test: test::Test,
        #[command(flatten)]
        watch: Watch,
    },
    /// Play the scenarios and print what happens, and why
    #[command(after_help = examples!("run my-game --scenario duel --watch", "run my-game --scenario duel --record duel.replay"))]
    Run {
        #[command(flatten)]
        play: Play,
        /// Print one JSON object for each event
        #[arg(long)]
        json: bool,
        /// Also write a replay of the scenario to this file
        #[arg(long, value_name = "FILE")]
        record: Option<PathBuf>,
        #[command(flatten)]
        watch: Watch,
    },
    /// Write a page that shows a scenario or a replay, and lists the library
    #[command(after_help = examples!("report my-game --scenario duel -o duel.html", "report my-game --file duel.replay -o duel.html"))]
    Report {
        #[command(flatten)]
        report: report::Report,
        #[command(flatten)]
        watch: Watch,
    },
    /// Say what an actor has at one time, why a number is what it is, or why an ability would be refused
    #[command(after_help = examples!("explain my-game --scenario duel --at 2.5 ana", "explain my-game --scenario duel --at 2.5 ana.Health"))]
    Explain(explain::Explain),
    /// Play a scenario with many seeds, and sum up each Measure
    #[command(after_help = examples!(
        "sim my-game --scenario duel --runs 1000",
        "sim my-game --scenario duel --runs 1000 --sweep Firebolt.cooldown=2..6:1 --report cooldown.html",
        "sim my-game --scenario duel --runs 1000 --against last-week",
        "sim my-game --scenario duel --runs 1000 --seed 1000 --save second.runs",
        "sim --merge first.runs second.runs"
    ))]
    Sim(sim::Sim),
    /// Export costs, cooldowns and other values by level, as CSV
    #[command(after_help = examples!("table my-game --levels 10 --archetype Mage -o values.csv"))]
    Table(table::Table),
    /// Play a replay, print what happens, and check it against its checksums
    #[command(after_help = examples!("replay my-game --file duel.replay"))]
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
    /// Play a scenario under lag, and show what each machine ends with
    #[command(after_help = examples!("net my-game --scenario duel --mode rollback --rtt 200 --loss 5"))]
    Net(net::Net),
    /// Serve an editor, by the Language Server Protocol on standard input and output
    #[command(after_help = examples!("lsp", "lsp shared campaign"))]
    Lsp(lsp::Lsp),
    /// Print a save as RON
    #[command(after_help = examples!("show slot1.save"))]
    Show {
        /// The save, from a game
        #[arg(value_name = "FILE")]
        file: PathBuf,
    },
    /// Print the script that lets a shell complete gas's commands and options
    #[command(after_help = examples!("completions bash > ~/.local/share/bash-completion/completions/gas"))]
    Completions { shell: clap_complete::Shell },
}

impl Command {
    /// Returns whether all is well.
    pub fn obey(&self, out: &mut impl Write) -> Result<bool, Error> {
        let passed = match self {
            Self::New { folder } => new::new(folder, out).map(|()| true)?,
            Self::Check { check, watch } => watch.over(&check.assets, out, |out| check.check(out))?,
            Self::Test { test, watch } => watch.over(&test.play.assets, out, |out| test.test(out))?,
            Self::Run { play, json, record, watch } => {
                watch.over(&play.assets, out, |out| run::run(play, *json, record.as_deref(), out))?
            }
            Self::Report { report, watch } => watch.over(&report.assets, out, |out| report.write(out))?,
            Self::Explain(explain) => explain.print(out)?,
            Self::Sim(sim) => sim.run(out).map(|()| true)?,
            Self::Table(table) => table.write(out).map(|()| true)?,
            Self::Replay { assets, file, json } => replay::replay(&assets.load()?, file, *json, out)?,
            Self::Net(net) => net.play(out)?,
            Self::Lsp(lsp) => lsp.serve()?,
            Self::Show { file } => replay::show(file, out).map(|()| true)?,
            Self::Completions { shell } => {
                clap_complete::generate(*shell, &mut Arguments::command(), "gas", out);
                true
            }
        };
        out.flush()?;
        Ok(passed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_examples_that_it_accepts() {
        for command in Arguments::command().get_subcommands() {
            let help = command.get_after_help().unwrap_or_else(|| panic!("{} has no example", command.get_name()));
            for example in help.to_string().lines().skip(1) {
                let words = Vec::from_iter(example.split_whitespace().take_while(|&word| word != ">"));
                assert_eq!(words[1], command.get_name());
                Arguments::try_parse_from(words).unwrap_or_else(|error| panic!("{example}: {error}"));
            }
        }
    }
}
