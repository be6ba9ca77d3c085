//! A rehearsal with a server and clients.

use std::collections::BTreeMap;
use std::time::Duration;

use gas_core::net::Director;
use gas_core::{ActorId, Command, Num, Refusal, Scenario, World};

use super::script::{Line, Prompter, Script};
use super::{CueAudit, Mode, PlayerView, Rehearsal, RehearsalError, Report};
use crate::authority::{
    Client, ClientEvent, ClientStats, PredictionKey, Rejection, Server, ServerConfig, ServerEvent, Verdict,
};
use crate::clock::{Schedule, duration, millis, seconds};
use crate::limits::{REHEARSAL, SEATS};
use crate::memory::{Direction, Network, Rig};
use crate::simulation::Simulation;
use crate::transport::PlayerId;

/// How often the players' lines are read afresh from the server's world.
const BETWEEN_PLANS: Num = millis(250);
/// How long it waits for the last verdicts, and then for the last acknowledgements.
const PATIENCE: Duration = Duration::from_secs(120);

/// The server's world, with the script playing in it.
#[derive(Debug)]
struct Stage {
    world: World,
    script: Script,
    players: Vec<ActorId>,
    /// The line that the script stands at. Its later steps wait for that, but not past the tick.
    awaited: Option<Line>,
    reached: Vec<Line>,
}

impl Stage {
    fn go_on(&mut self) {
        while self.awaited.is_none()
            && let Some(line) = self.script.next_line(&mut self.world)
        {
            if self.players.binary_search(&line.by).is_ok() {
                self.reached.push(line.clone());
                self.awaited = Some(line);
            } else {
                // Lag has taken the script where it does not go offline, so this actor has no client.
                _ = self.world.execute(&line.command);
            }
        }
    }

    fn read_ahead(&self, schedule: Schedule, until: Num) -> Vec<(Num, Line)> {
        if self.script.director.clock() > until {
            return Vec::new();
        }
        let mut world = self.world.clone();
        self.awaited.iter().for_each(|line| _ = world.execute(&line.command));
        self.script.clone().read_ahead(world, schedule, until).0
    }

    fn is_over(&mut self) -> bool {
        self.awaited.is_none()
            && (self.script.director.is_over(&self.world) || Director::is_overworked(&mut self.world))
    }
}

impl Simulation for Stage {
    type Payload = ();

    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn obey(&mut self, by: ActorId, (): ()) -> Result<(), Refusal> {
        self.world.obey(by, ())
    }

    fn input(&mut self, command: &Command) -> Result<(), Refusal> {
        self.awaited.take_if(|line| line.command == *command);
        self.world.input(command)
    }

    fn step(&mut self, until: Num) {
        while self.awaited.take().is_some() {
            self.go_on();
        }
        self.world.advance_to(until);
    }

    fn turn(&mut self) -> Option<ActorId> {
        self.go_on();
        self.awaited.as_ref().map(|line| line.by)
    }
}

#[derive(Debug, Default)]
struct Player {
    actor: Option<ActorId>,
    made: BTreeMap<PredictionKey, (Num, Command)>,
    rejections: Vec<(Num, Command, Rejection)>,
    cues: CueAudit,
}

struct Match {
    rig: Rig<Server<Stage>, Client<World>>,
    players: BTreeMap<PlayerId, Player>,
    prompter: Prompter,
    planned_until: Option<Num>,
    cues: CueAudit,
}

impl Match {
    fn new(rehearsal: &Rehearsal, scenario: Scenario<'_>) -> Result<Self, RehearsalError> {
        let (world, director) = Director::stage(scenario, true)?;
        let (script, schedule) = (Script::new(director), Schedule::new(rehearsal.rate, Num::ZERO));
        let (actors, empty) = (script.players(&world, schedule)?, World::new(world.library(), 0)?);
        let mut config = ServerConfig { rate: rehearsal.rate, ..ServerConfig::default() };
        (config.lobby.players_to_start, config.lobby.seats) = (actors.len().max(1) as u32, SEATS);
        config.even_latency = if let Mode::EvenLatency(delay) = rehearsal.mode { Some(delay) } else { None };
        let stage = Stage { world, script, players: actors.clone(), awaited: None, reached: Vec::new() };
        let mut rig = Rig::new(Server::new(stage, config), Network::new(rehearsal.seed, rehearsal.conditions));
        rig.frame = rig.frame.min(duration(schedule.reading(1)) / 2);
        let mut players = BTreeMap::new();
        for (player, nth) in (1..).map(PlayerId).zip(0..actors.len().max(1)) {
            let (actor, mut client) = (actors.get(nth).copied(), Client::new(empty.clone()));
            actor.into_iter().for_each(|actor| rig.hub.control(player, actor));
            client.set_ready();
            rig.join(player, client);
            players.insert(player, Player { actor, ..Player::default() });
        }
        Ok(Self { rig, players, prompter: Prompter::default(), planned_until: None, cues: CueAudit::default() })
    }

    fn step(&mut self) {
        self.rig.step();
        let (furthest, schedule) = (self.rig.spokes().map(|it| it.1.world().time()).max(), self.rig.hub.schedule());
        let (furthest, stage) = (furthest.unwrap_or_default(), self.rig.hub.simulation_mut());
        if self.prompter.note_reached(stage.reached.drain(..)) || self.planned_until < Some(furthest) {
            let until = *self.planned_until.insert(furthest + BETWEEN_PLANS);
            self.prompter.plan(stage.read_ahead(schedule, until));
        }
        while let Some(event) = self.rig.hub.poll_event() {
            if let ServerEvent::World(event) = event {
                self.cues.happened(&event);
            }
        }
        for ((_, client), player) in self.rig.spokes().zip(self.players.values_mut()) {
            player.play(client, &mut self.prompter);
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
        self.prompter.is_done() && self.rig.spokes().all(|(_, client)| client.pending() == 0)
    }
}

impl Player {
    fn play(&mut self, client: &mut Client<World>, prompter: &mut Prompter) {
        if let Some(actor) = self.actor {
            let time = client.world().time();
            prompter.prompt(actor, time, |line| {
                let made = client.make(line.by, line.deed.clone());
                made.map(|made| self.made.insert(made.key, (time, line.command.clone()))).is_ok()
            });
        }
        while let Some(event) = client.poll_event() {
            match event {
                ClientEvent::Cue(news) => self.cues.heard(client.world().library(), &news),
                ClientEvent::Verdict(key, verdict) => {
                    if let (Some((time, command)), Verdict::Rejected(why)) = (self.made.remove(&key), verdict) {
                        self.rejections.push((time, command, why));
                    }
                }
                _ => {}
            }
        }
    }
}

pub(super) fn play(rehearsal: &Rehearsal, scenario: Scenario<'_>) -> Result<Report, RehearsalError> {
    let mut game = Match::new(rehearsal, scenario)?;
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
    let stats: Vec<ClientStats> = players.keys().map(|&player| rig[player].stats()).collect();
    let sum = |count: fn(&ClientStats) -> u64| stats.iter().map(count).sum();
    let cues_doubled = players.values().map(|player| player.cues.doubled(&cues)).sum();
    let views = players.into_iter().map(|(player, Player { actor, rejections, .. })| {
        let world = rig[player].world().clone();
        let bad = rig.bad_packets.iter().find(|bad| bad.0 == player).map(|bad| bad.2.to_string());
        PlayerView { actor, difference: bad.or_else(|| rig.hub.diff(player, &world)), world, rejections }
    });
    let (players, stage): (Vec<PlayerView>, _) = (views.collect(), rig.hub.simulation());
    Ok(Report {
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
    })
}
