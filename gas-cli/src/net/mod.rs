//! `gas net`.

mod views;

use std::io::Write;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum};
use gas_core::tools::Index;
use gas_core::{Command, Library, Num, Scenario};
use gas_net::limits::RATE;
use gas_net::rehearsal::{Rehearsal, RehearsalError, Report};
use gas_net::{Conditions, Pacing};
use serde_json::{Map, Value, json};

use crate::destination::Destination;
use crate::error::Error;
use crate::json::number;
use crate::options::{Assets, parse_count, parse_seed};
use crate::report::{rehearse, write_page};
use crate::terminal::{ERROR, GOOD, HEADING, fail};
use crate::text::one_line;
use views::Names;

#[derive(Args)]
pub struct Net {
    #[command(flatten)]
    assets: Assets,
    /// The scenario to play. Each actor that presses is a player
    #[arg(long, value_name = "NAME")]
    scenario: String,
    /// How the match is played
    #[arg(long, value_enum, default_value = "server")]
    mode: Mode,
    /// The round trip, in milliseconds
    #[arg(long, value_name = "MS", default_value = "100", value_parser = parse_millis::<3000>, allow_negative_numbers = true)]
    rtt: Duration,
    /// Each packet takes up to this much longer
    #[arg(long, value_name = "MS", default_value = "0", value_parser = parse_millis::<1000>, allow_negative_numbers = true)]
    jitter: Duration,
    /// The share of packets that are lost, each way
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = parse_percent, allow_negative_numbers = true)]
    loss: Num,
    /// The network's seed; the world keeps the scenario's
    #[arg(long, value_name = "N", default_value = "0", value_parser = parse_seed, allow_negative_numbers = true)]
    seed: u64,
    /// Ticks in a second
    #[arg(long, value_name = "HZ", default_value = "60", value_parser = parse_count::<RATE>, allow_negative_numbers = true)]
    rate: NonZeroU32,
    /// With a server: predict nothing, and make every player wait this long
    #[arg(long, value_name = "MS", value_parser = parse_millis::<1000>, allow_negative_numbers = true)]
    even: Option<Duration>,
    /// With inputs only: also write the match to this file, for `gas replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Also write a page that shows each player's predicted values beside the server's
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Mode {
    /// A server has the last word, and each client predicts its own actor
    Server,
    /// Only inputs are sent, and all wait for the slowest
    Lockstep,
    /// Lockstep on the relay's clock, so a slow player holds up nobody
    Optimistic,
    /// Only inputs are sent; a player's own run at once, and the others' are guessed
    Rollback,
}

fn parse_number(text: &str, unit: &str, most: i32) -> Option<Num> {
    let number = text.trim().trim_end_matches(unit).trim_end().parse().ok();
    number.filter(|number| (Num::ZERO..=most.into()).contains(number))
}

fn parse_millis<const MOST: i32>(text: &str) -> Result<Duration, String> {
    let millis = parse_number(text, "ms", MOST).ok_or(format!("give milliseconds, from 0 to {MOST}"))?;
    Ok(Duration::from_nanos(millis.millionths().unsigned_abs()))
}

fn parse_percent(text: &str) -> Result<Num, &'static str> {
    parse_number(text, "%", 100).ok_or("give a percentage, from 0 to 100")
}

impl Net {
    fn rehearsal(&self) -> Rehearsal {
        let mut conditions = Conditions::with_round_trip(self.rtt);
        (conditions.jitter, conditions.loss) = (self.jitter, self.loss);
        let mode = match self.mode {
            Mode::Server => self.even.map_or(gas_net::rehearsal::Mode::Server, gas_net::rehearsal::Mode::EvenLatency),
            Mode::Lockstep => gas_net::rehearsal::Mode::InputsOnly(Pacing::LOCKSTEP),
            Mode::Optimistic => gas_net::rehearsal::Mode::InputsOnly(Pacing::OPTIMISTIC),
            Mode::Rollback => gas_net::rehearsal::Mode::InputsOnly(Pacing::ROLLBACK),
        };
        let mut rehearsal = Rehearsal::new(mode, conditions);
        (rehearsal.seed, rehearsal.rate) = (self.seed, self.rate);
        rehearsal
    }

    fn play_and_report(&self, library: &Library, scenario: Scenario<'_>, file: &Path) -> Result<Report, Error> {
        let (report, mut recording) = rehearse(library, &self.rehearsal(), scenario).map_err(unplayable)?;
        let has_server = self.mode == Mode::Server;
        let (names, heading) = (Names::new(&report, has_server), &mut recording.heading);
        let machines = [names.hub().into()].into_iter().chain(report.players.iter().map(|it| names.machine(it)));
        recording.machines.iter_mut().zip(machines).for_each(|(machine, name)| machine.name = name);
        let link = format!(
            "{} ms round trip, {} ms jitter, {}% loss",
            self.rtt.as_millis(),
            self.jitter.as_millis(),
            self.loss
        );
        heading.figures.push(("link".into(), link));
        heading.figures.extend(summary(&report, has_server).into_iter().map(|(label, text)| (label.into(), text)));
        heading.measure(&report.measures);
        heading.warnings.extend(rejections(&report, library, &names));
        heading.failures.extend(differences(&report, &names));
        if !report.converged && heading.failures.is_empty() {
            heading.failures.push("the machines did not converge".into());
        }
        write_page(file, &Index::of(library), &[recording])?;
        Ok(report)
    }

    /// Returns whether the machines converged.
    pub fn run(&self, out: &mut impl Write) -> Result<bool, Error> {
        let has_server = self.mode == Mode::Server;
        if self.even.is_some() && !has_server {
            return Err(Error::Usage("--even is for --mode server".into()));
        }
        if self.record.is_some() && has_server {
            return Err(Error::Usage("--record is for the modes that send only inputs".into()));
        }
        let library = self.assets.load()?;
        Destination::Replay.check(self.record.as_deref(), &self.assets.paths, &[])?;
        Destination::Page.check(self.report.as_deref(), &self.assets.paths, self.record.as_slice())?;
        let scenario = library.scenario(&self.scenario)?;
        let report = match &self.report {
            Some(file) => self.play_and_report(&library, scenario, file)?,
            None => self.rehearsal().play(scenario).map_err(unplayable)?,
        };
        if let Some((file, replay)) = self.record.as_ref().zip(report.replay.as_ref()) {
            replay.write(file).map_err(|error| Error::file("write", file, error))?;
        }
        let names = Names::new(&report, has_server);
        if self.json {
            writeln!(out, "{}", as_json(&report, has_server))?;
        } else {
            writeln!(out, "{HEADING}{}{HEADING:#}\n", one_line(scenario.name()))?;
            views::print(&report, &names, out)?;
            let rejections = rejections(&report, &library, &names);
            if !rejections.is_empty() {
                writeln!(out, "{}\n", rejections.join("\n"))?;
            }
            print_summary(&report, has_server, out)?;
        }
        out.flush()?;
        differences(&report, &names).iter().for_each(fail);
        Ok(report.converged)
    }
}

fn unplayable(error: RehearsalError) -> Error {
    Error::Usage(error.to_string())
}

fn differences(report: &Report, names: &Names<'_>) -> Vec<String> {
    let differing = report.players.iter().filter_map(|player| Some((player, player.difference.as_ref()?)));
    differing.map(|(player, difference)| format!("{} did not converge: {difference}", names.machine(player))).collect()
}

fn as_json(report: &Report, has_server: bool) -> Value {
    let measures: Map<_, _> = report.measures.iter().map(|(name, value)| (name.clone(), number(*value))).collect();
    let mut object = json!({
        "converged": report.converged,
        "inputs": report.inputs,
        "confirmed": report.confirmed,
        "rejected": report.rejected,
        "corrections": report.corrections,
        "cues_cancelled": report.cues_cancelled,
        "cues_doubled": report.cues_doubled,
        "max_rollback": report.max_rollback,
        "bytes_up_per_s": report.bytes_up_per_s,
        "bytes_down_per_s": report.bytes_down_per_s,
        "measures": measures,
    });
    if !has_server {
        object["stalls"] = report.stalls.into();
    }
    object
}

fn rejections(report: &Report, library: &Library, names: &Names<'_>) -> Vec<String> {
    let mut rejections: Vec<_> = report.players.iter().flat_map(|player| &player.rejections).collect();
    rejections.sort_by_key(|rejection| rejection.0);
    let in_words = rejections.into_iter().filter_map(|(time, command, why)| {
        let (by, what) = match *command {
            Command::Press { by, ability, .. } => (by, format!("press of {}", library.name(ability))),
            Command::Release { by, ability } => (by, format!("release of {}", library.name(ability))),
            Command::Stop { by, ability } => (by, format!("stop of {}", library.name(ability))),
            Command::Aim { by, .. } => (by, "aim".into()),
            _ => return None,
        };
        Some(format!("{}'s {what} at {time} s was rejected: {why}", names.actor(by)))
    });
    in_words.collect()
}

fn summary(report: &Report, has_server: bool) -> Vec<(&'static str, String)> {
    let mut lines = vec![
        ("inputs", format!("{}: {} confirmed, {} rejected", report.inputs, report.confirmed, report.rejected)),
        ("corrections", format!("{}; the longest rollback was {} ticks", report.corrections, report.max_rollback)),
    ];
    if !has_server {
        lines.push(("stalls", format!("{}; the longest input delay was {} ticks", report.stalls, report.input_delay)));
    }
    lines.push(("cues", format!("{} cancelled, {} doubled", report.cues_cancelled, report.cues_doubled)));
    lines.push(("traffic", format!("{} B/s up, {} B/s down, at most", report.bytes_up_per_s, report.bytes_down_per_s)));
    lines
}

fn print_summary(report: &Report, has_server: bool, out: &mut impl Write) -> Result<(), Error> {
    for (name, value) in &report.measures {
        writeln!(out, "measure      {} = {value}", one_line(name))?;
    }
    summary(report, has_server).iter().try_for_each(|(label, text)| writeln!(out, "{label:13}{text}"))?;
    let (style, verdict) = if report.converged { (GOOD, "converged") } else { (ERROR, "did not converge") };
    Ok(writeln!(out, "{style}{verdict}{style:#}")?)
}
