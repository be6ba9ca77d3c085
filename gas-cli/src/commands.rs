//! The commands, each with its help.

use std::io::Write;
use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::Error;
use crate::watch::Watch;
use crate::{check, explain, lsp, net, new, replay, report, run, show, sim, table, test};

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

/// `tests/cli/manual.rs` runs those of each command in order, on the game that the tutorial leaves.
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
        run: run::Run,
        #[command(flatten)]
        watch: Watch,
    },
    /// Write a page that shows a scenario or a replay, and lists the library
    #[command(after_help = examples!(
        "report my-game --scenario duel -o duel.html",
        "run my-game --scenario duel --record duel.replay",
        "report my-game --file duel.replay -o duel.html"
    ))]
    Report {
        #[command(flatten)]
        report: report::Report,
        #[command(flatten)]
        watch: Watch,
    },
    /// Say what an actor has at one time, why a number is what it is, or why an ability would be refused
    #[command(after_help = examples!("explain my-game --scenario duel --at 2.5 mage", "explain my-game --scenario duel --at 2.5 mage.Health"))]
    Explain(explain::Explain),
    /// Play a scenario with many seeds, and sum up each Measure
    #[command(after_help = examples!(
        "sim my-game --scenario duel",
        "sim my-game --scenario duel --runs 100 --sweep Firebolt.cooldown=2..6:1 --report cooldown.html",
        "sim my-game --scenario duel --runs 100 --against last-week",
        "sim my-game --scenario duel --runs 100 --save first.runs",
        "sim my-game --scenario duel --runs 100 --seed 100 --save second.runs",
        "sim --merge first.runs second.runs"
    ))]
    Sim(sim::Sim),
    /// Export costs, cooldowns and other values by level, as CSV
    #[command(after_help = examples!("table my-game --levels 10 --archetype Mage -o values.csv"))]
    Table(table::Table),
    /// Play a replay, print what happens, and check it against its checksums
    #[command(after_help = examples!("run my-game --scenario duel --record duel.replay", "replay my-game --file duel.replay"))]
    Replay(replay::Replay),
    /// Play a scenario under lag, and show what each machine ends with
    #[command(after_help = examples!("net my-game --scenario duel --mode rollback --rtt 200 --loss 5"))]
    Net(net::Net),
    /// Serve an editor, by the Language Server Protocol on standard input and output
    #[command(after_help = examples!("lsp", "lsp my-game"))]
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
    pub fn run(&self, out: &mut impl Write) -> Result<bool, Error> {
        let passed = match self {
            Self::New { folder } => new::run(folder, out).map(|()| true)?,
            Self::Check { check, watch } => watch.over(&check.assets, out, |out| check.run(out))?,
            Self::Test { test, watch } => watch.over(&test.play.assets, out, |out| test.run(out))?,
            Self::Run { run, watch } => watch.over(&run.play.assets, out, |out| run.run(out))?,
            Self::Report { report, watch } => watch.over(&report.assets, out, |out| report.run(out))?,
            Self::Explain(explain) => explain.run(out)?,
            Self::Sim(sim) => sim.run(out).map(|()| true)?,
            Self::Table(table) => table.run(out).map(|()| true)?,
            Self::Replay(replay) => replay.run(out)?,
            Self::Net(net) => net.run(out)?,
            Self::Lsp(lsp) => lsp.run()?,
            Self::Show { file } => show::run(file, out).map(|()| true)?,
            Self::Completions { shell } => {
                // `generate` panics if it cannot write.
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut Arguments::command(), "gas", &mut script);
                out.write_all(&script).map(|()| true)?
            }
        };
        out.flush()?;
        Ok(passed)
    }
}
