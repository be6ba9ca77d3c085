//! Playing a rehearsal, in any mode.

use std::collections::BTreeMap;
use std::time::Duration;

use gas_core::net::Director;
use gas_core::{ActorId, Command, Num, Scenario, World};

use super::script::{Prompter, Script};
use super::stage::Stage;
use super::{CueAudit, Mode, PlayerView, Rehearsal, RehearsalError, Report};
use crate::authority::{Client, Server, ServerConfig};
use crate::clock::{Schedule, duration, millis, seconds};
use crate::events::{PlayerEvent, PlayerStats, RefereeEvent};
use crate::inputs_only::{Peer, Relay, RelayConfig};
use crate::keys::PredictionKey;
use crate::limits::{REHEARSAL, SEATS};
use crate::lobby::Lobby;
use crate::memory::{Direction, Network, Rig};
use crate::roles::{Player, Referee};
use crate::simulation::Simulation;
use crate::transport::PlayerId;
use crate::verdict::{Rejection, Verdict};

/// How often the players' lines are read afresh from the hub's world.
const BETWEEN_PLANS: Num = millis(250);
/// How long it waits for the last verdicts, and then for the last acknowledgements.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Debug, Default)]
struct Part {
    actor: Option<ActorId>,
    made: BTreeMap<PredictionKey, (Num, Command)>,
    rejections: Vec<(Num, Command, Rejection)>,
    desync: Option<String>,
    cues: CueAudit,
}

struct Onlooker<'o> {
    hub: &'o mut dyn FnMut(&mut World),
    player: &'o mut dyn FnMut(usize, &World),
}

struct Match<'o, R, P> {
    onlooker: Onlooker<'o>,
    rig: Rig<R, P>,
    players: BTreeMap<PlayerId, Part>,
    prompter: Prompter,
    planned_until: Option<Num>,
    cues: CueAudit,
}

impl<'o, R: Referee<Simulation = Stage>, P: Player> Match<'o, R, P> {
    fn new(rehearsal: &Rehearsal, hub: R, actors: &[ActorId], onlooker: Onlooker<'o>, machine: impl Fn() -> P) -> Self {
        let (mut rig, mut players) =
            (Rig::new(hub, Network::new(rehearsal.seed, rehearsal.conditions)), BTreeMap::new());
        rig.frame = rig.frame.min(duration(rig.hub.schedule().reading(1)) / 2);
        for (player, nth) in (1..).map(PlayerId).zip(0..rehearsal.seats(actors) as usize) {
            let (actor, mut machine) = (actors.get(nth).copied(), machine());
            actor.into_iter().for_each(|actor| rig.hub.control(player, actor));
            machine.set_ready();
            rig.join(player, machine);
            players.insert(player, Part { actor, ..Part::default() });
        }
        Self { onlooker, rig, players, prompter: Prompter::default(), planned_until: None, cues: CueAudit::default() }
    }

    fn step(&mut self) {
        self.rig.step();
        let (furthest, schedule) = (self.rig.spokes().map(|it| it.1.world().time()).max(), self.rig.hub.schedule());
        let (furthest, stage) = (furthest.unwrap_or_default(), self.rig.hub.simulation_mut());
        (self.onlooker.hub)(&mut stage.world);
        // Only a relay takes these.
        stage.take_own_commands();
        if self.prompter.note_reached(stage.reached.drain(..)) || self.planned_until < Some(furthest) {
            let until = *self.planned_until.insert(furthest + BETWEEN_PLANS);
            self.prompter.plan(stage.read_ahead(schedule, until));
        }
        while let Some(event) = self.rig.hub.poll_event() {
            if let RefereeEvent::World(event) = event {
                self.cues.happened(&event);
            }
        }
        for (nth, ((_, client), player)) in self.rig.spokes().zip(self.players.values_mut()).enumerate() {
            player.play(client, &mut self.prompter);
            (self.onlooker.player)(nth, client.world());
        }
    }

    fn run_until(&mut self, patience: Duration, done: impl Fn(&mut Self) -> bool) -> bool {
        let deadline = self.rig.now() + patience;
        while !done(self) && self.rig.now() < deadline {
            self.step();
        }
        done(self)
    }

    fn bytes(&self, direction: Direction) -> Vec<u64> {
        self.players.keys().map(|&player| self.rig.network.bytes_sent(player, direction)).collect()
    }

    fn is_answered(&mut self) -> bool {
        self.prompter.is_done() && self.rig.spokes().all(|(_, client)| client.pending_inputs() == 0)
    }
}

impl Part {
    fn play(&mut self, client: &mut impl Player, prompter: &mut Prompter) {
        if let Some(actor) = self.actor {
            let time = client.world().time();
            prompter.prompt(actor, time, |line| {
                let made = client.make(line.by, line.deed.clone());
                made.map(|made| self.made.insert(made.key, (time, line.command.clone()))).is_ok()
            });
        }
        while let Some(event) = client.poll_event() {
            match event {
                PlayerEvent::Desync(it) => {
                    _ = self.desync.get_or_insert(format!("at tick {}, {}", it.tick, it.difference))
                }
                PlayerEvent::Cue(news) => self.cues.heard(client.world().library(), &news),
                PlayerEvent::Verdict(key, verdict) => {
                    if let (Some((time, command)), Verdict::Rejected(why)) = (self.made.remove(&key), verdict) {
                        self.rejections.push((time, command, why));
                    }
                }
                _ => {}
            }
        }
    }
}

pub(super) fn play(
    rehearsal: &Rehearsal,
    scenario: Scenario<'_>,
    hub: &mut dyn FnMut(&mut World),
    player: &mut dyn FnMut(usize, &World),
) -> Result<Report, RehearsalError> {
    let (mut world, director) = Director::stage(scenario, !matches!(rehearsal.mode, Mode::InputsOnly(_)), hub)?;
    hub(&mut world);
    let onlooker = Onlooker { hub, player };
    let (script, rate) = (Script::new(director), rehearsal.rate);
    let (actors, empty) = (script.players(&world, Schedule::new(rate, Num::ZERO))?, World::new(world.library(), 0)?);
    let lobby = Lobby { players_to_start: rehearsal.seats(&actors), seats: SEATS, ..Lobby::default() };
    let stage = Stage::new(world, script, actors.clone());
    let even_latency = match rehearsal.mode {
        Mode::Server => None,
        Mode::EvenLatency(delay) => Some(delay),
        Mode::InputsOnly(pacing) => {
            let relay =
                Relay::new(stage, RelayConfig { rate, lobby, replay_bytes: u32::MAX, ..RelayConfig::new(pacing) });
            let mut game = Match::new(rehearsal, relay, &actors, onlooker, || Peer::new(empty.clone()));
            let report = play_out(&mut game);
            return Ok(Report { replay: game.rig.hub.replay(), ..report });
        }
    };
    let server = Server::new(stage, ServerConfig { rate, lobby, even_latency, ..ServerConfig::default() });
    Ok(play_out(&mut Match::new(rehearsal, server, &actors, onlooker, || Client::new(empty.clone()))))
}

fn play_out<R: Referee<Simulation = Stage>, P: Player>(game: &mut Match<'_, R, P>) -> Report {
    let started = game.run_until(PATIENCE, |game| game.rig.hub.is_playing());
    let (began, before) = (game.rig.now(), [Direction::Up, Direction::Down].map(|direction| game.bytes(direction)));
    let ended = started
        && game.run_until(REHEARSAL + PATIENCE, |game| game.rig.hub.simulation_mut().is_over())
        && game.run_until(PATIENCE, Match::is_answered);
    game.rig.hub.finish();
    let settled = game.run_until(PATIENCE, |game| game.rig.hub.is_settled() && game.is_answered());

    let micros = seconds(game.rig.now() - began).millionths().max(1) as u64;
    let [bytes_up_per_s, bytes_down_per_s] = [Direction::Up, Direction::Down].map(|direction| {
        let sent = game.bytes(direction).into_iter().zip(&before[direction as usize]).map(|(now, then)| now - then);
        sent.max().unwrap_or(0).saturating_mul(1_000_000) / micros
    });
    let Match { rig, players, cues, .. } = game;
    let stats: Vec<PlayerStats> = players.keys().map(|&player| rig[player].stats()).collect();
    let sum = |count: fn(&PlayerStats) -> u64| stats.iter().map(count).sum();
    let cues_doubled = players.values().map(|player| player.cues.doubled(cues)).sum();
    let views = std::mem::take(players).into_iter().map(|(player, Part { actor, rejections, desync, .. })| {
        let world = rig[player].world().clone();
        let bad = rig.bad_packets.iter().find(|bad| bad.0 == player).map(|bad| bad.2.to_string());
        PlayerView { actor, difference: bad.or(desync).or_else(|| rig.hub.diff(player, &world)), world, rejections }
    });
    let (players, stage): (Vec<PlayerView>, _) = (views.collect(), rig.hub.simulation());
    Report {
        converged: ended && settled && players.iter().all(|player| player.difference.is_none()),
        inputs: sum(|it| it.inputs),
        confirmed: sum(|it| it.confirmed),
        rejected: sum(|it| it.rejected),
        corrections: sum(|it| it.corrections),
        cues_cancelled: sum(|it| it.cues_cancelled),
        cues_doubled,
        max_rollback: stats.iter().map(|it| it.max_rollback).max().unwrap_or(0),
        bytes_up_per_s,
        bytes_down_per_s,
        measures: stage.script.director.measures.clone(),
        world: stage.world.clone(),
        cast: stage.script.director.cast.clone(),
        players,
        stalls: sum(|it| it.stalls),
        input_delay: stats.iter().map(|it| it.input_delay).max().unwrap_or(0),
        replay: None,
    }
}
