//! The machine that puts inputs in order, as its host sees it.

mod door;
mod history;
mod seat;
mod tick;

use std::collections::{BTreeSet, VecDeque};
use std::num::NonZeroU32;
use std::time::Duration;

use gas_core::{ActorId, Command, Num, Refusal, Replay, World};

use super::Pacing;
use super::journal::Journal;
use super::order::{Frame, Order};
use super::wire::{Down, Footing, REPORT_BYTES, Up};
use crate::clock::{Metronome, Schedule, USUAL_RATE, countdown, duration, seconds};
use crate::codec;
use crate::events::{Desync, RefereeEvent};
use crate::given::Given;
use crate::guest::{Allowances, USUAL_INPUTS_PER_SECOND};
use crate::input::Repertoire;
use crate::limits::PREDICTION;
use crate::lobby::{Greeting, JoinRefusal, Lobby};
use crate::mailbox::Mailbox;
use crate::roles::{Referee, check_command};
use crate::roster::Roster;
use crate::simulation::Simulation;
use crate::transport::{BadPacket, Hub, Packet, PlayerId};
use history::History;
use seat::Seat;

/// What the spacing of a player's welcomes is worked out from.
const SAVE_BYTES_PER_SECOND: u32 = 256_000;

/// How a [`Relay`] runs its match.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RelayConfig {
    /// One of the presets, or a mix.
    pub pacing: Pacing,
    /// Ticks in a second, up to [`RATE`](crate::limits::RATE). 60 by default.
    pub rate: NonZeroU32,
    /// How players come and go.
    pub lobby: Lobby,
    /// The inputs that a player may make in a second. 120 by default.
    pub inputs_per_second: u32,
    /// Ticks between checksums, or 0 for none. 1 by default, which names a desync's very tick.
    pub checksum_interval: u32,
    /// How much of the replay each machine keeps in memory, or 0 for none. When that is full, the older half is dropped.
    /// 32 MiB by default.
    pub replay_bytes: u32,
}

impl RelayConfig {
    /// With all else at its default.
    pub fn new(pacing: Pacing) -> Self {
        let (rate, lobby, inputs_per_second) = (USUAL_RATE, Lobby::default(), USUAL_INPUTS_PER_SECOND);
        Self { pacing, rate, lobby, inputs_per_second, checksum_interval: 1, replay_bytes: 32 << 20 }
    }
}

/// Puts the players' inputs in order and sends them to all. Drive it as a [`Hub`], and run the match as a [`Referee`].
///
/// It plays the confirmed ticks too. That gives it saves for those who join, checksums to compare with, and the replay.
#[derive(Debug)]
pub struct Relay<S> {
    simulation: S,
    config: RelayConfig,
    repertoire: Repertoire,
    now: Num,
    /// The last that is confirmed.
    tick: u32,
    schedule: Schedule,
    metronome: Metronome,
    roster: Roster<Seat>,
    /// Those who have arrived and not departed, as peers have been told.
    present: BTreeSet<PlayerId>,
    given: Given,
    /// The next tick, so far. Its orders have been carried out here.
    frame: Frame,
    /// Whether time has moved in that.
    has_stepped: bool,
    history: History,
    journal: Journal,
    events: Mailbox<RefereeEvent>,
    outbox: VecDeque<(PlayerId, Packet)>,
}

impl<S: Simulation> Relay<S> {
    /// The world stands still until the match starts.
    pub fn new(mut simulation: S, config: RelayConfig) -> Self {
        let world = simulation.world_mut();
        let schedule = Schedule::new(config.rate, world.time());
        let mut relay = Self {
            repertoire: Repertoire::of(world.library()),
            now: Num::ZERO,
            tick: 0,
            schedule,
            metronome: Metronome::default(),
            roster: Roster::new(
                config.lobby.clone(),
                Allowances { inputs: config.inputs_per_second, bytes: SAVE_BYTES_PER_SECOND },
            ),
            present: BTreeSet::new(),
            given: Given::default(),
            frame: Frame::default(),
            has_stepped: false,
            history: History::new(&schedule, config.checksum_interval),
            journal: Journal::begin(config.replay_bytes, world),
            events: Mailbox::default(),
            outbox: VecDeque::new(),
            simulation,
            config,
        };
        relay.take_events();
        relay
    }

    /// Changes the settings, on the same tick for all.
    pub fn set_pacing(&mut self, pacing: Pacing) {
        self.config.pacing = pacing;
        self.note(Order::Pace(pacing));
    }

    /// The match so far, for `gas replay`. It holds only the latest of a match that has outgrown
    /// [`RelayConfig::replay_bytes`], and is `None` if that is 0.
    pub fn replay(&mut self) -> Option<Replay> {
        self.journal.replay(self.simulation.world_mut())
    }

    fn reading(&mut self) -> Num {
        self.metronome.read(self.now, &self.schedule, self.tick)
    }

    fn after_countdown(&self) -> u32 {
        let trips = self.roster.present().map(|seat| seat.round_trip.unwrap_or_default());
        // In a stall the clock is ahead of the last tick, and so are the peers.
        self.tick.max(self.schedule.tick_at(self.metronome.last)).saturating_add(countdown(&self.schedule, trips.max()))
    }

    fn announce_schedule(&mut self) {
        self.note(Order::Schedule { start: self.schedule.start, end: self.schedule.end });
    }

    fn send(&mut self, player: PlayerId, packets: impl IntoIterator<Item = Packet>) {
        self.outbox.extend(packets.into_iter().map(|packet| (player, packet)));
    }

    fn take(&mut self, from: PlayerId, message: Up) -> Result<(), BadPacket> {
        let (now, clock) = (self.now, self.reading() + self.metronome.slipped);
        match (message, self.roster.seats.get_mut(&from).filter(|seat| !seat.is_lost())) {
            (Up::Hello(greeting), _) => self.admit(from, greeting),
            (Up::Leave, _) => self.vacate(from),
            // It must not overtake a refusal, or one who has been kicked would join again.
            (Up::Update(update), None) => self.send(from, [codec::reliable(&Down::Stranger(update.session))]),
            (_, None) => {}
            (Up::Update(update), Some(seat)) => {
                let furthest = self.schedule.tick_at(self.metronome.last + seconds(PREDICTION) * 2.into());
                let is_current = seat.take_update(&update, clock, furthest)?;
                seat.hear(now, from, is_current && update.footing >= Footing::Ready, &mut self.events);
            }
            (Up::Fetch { session, first, last }, Some(seat)) => {
                BadPacket::unless(first <= last && last <= self.tick, "it asks for ticks that have not been")?;
                if let Some(first) = seat.fetch(session, first, last) {
                    let span = self.history.has(first).then(|| self.history.span(first, last, seat.index));
                    self.send(from, seat::fetched(session, span));
                }
            }
            (Up::Doubt { session, tick }, Some(seat)) => {
                BadPacket::unless(tick <= self.tick, "it doubts a tick that has not been")?;
                if seat.doubt(session, tick) {
                    let witness = Down::Witness(session, self.history.save_at(tick, self.simulation.world()));
                    let parts = codec::in_parts(&witness, Down::Part);
                    self.send(from, parts.unwrap_or_else(|| vec![codec::reliable(&Down::Witness(session, None))]));
                }
            }
            (Up::Desync { tick, difference }, Some(seat)) => {
                BadPacket::unless(difference.len() <= REPORT_BYTES && seat.end_doubt(tick), "it had no such doubt")?;
                let difference = difference.replace(char::is_control, " ");
                let (time, tick) = (self.schedule.world_time(tick), self.schedule.since_start(tick));
                let desync = Box::new(Desync { tick, time, difference, replay: self.replay() });
                self.events.post(RefereeEvent::Desync { player: from, desync });
            }
        }
        Ok(())
    }
}

impl<S: Simulation> Hub for Relay<S> {
    fn handle_packet(&mut self, now: Duration, from: PlayerId, bytes: &[u8]) -> Result<(), BadPacket> {
        self.now = self.now.max(seconds(now));
        self.roster.knock(self.now, from, bytes)?;
        match Greeting::check_protocol(bytes) {
            Ok(()) => self.take(from, codec::decode(bytes)?),
            Err(refusal) => {
                self.turn_away(from, refusal);
                Ok(())
            }
        }
    }

    fn handle_disconnect(&mut self, player: PlayerId) {
        self.lose(player);
    }

    fn update(&mut self, now: Duration) {
        self.now = self.now.max(seconds(now));
        let reading = self.reading();
        while self.is_next_tick_due(reading) {
            self.confirm_tick();
        }
        self.lose_laggards(reading);
        self.tend_seats();
        self.send_ticks(reading);
    }

    fn poll_packet(&mut self) -> Option<(PlayerId, Packet)> {
        self.outbox.pop_front()
    }
}

impl<S: Simulation> Referee for Relay<S> {
    type Simulation = S;

    fn simulation(&self) -> &S {
        &self.simulation
    }

    fn simulation_mut(&mut self) -> &mut S {
        &mut self.simulation
    }

    fn poll_event(&mut self) -> Option<RefereeEvent> {
        self.events.poll()
    }

    fn execute(&mut self, command: &Command) -> Result<Option<ActorId>, Refusal> {
        check_command(command, self.schedule.has_ended(self.tick))?;
        let order = Order::Command(Box::new(command.clone()));
        let (result, events) = order.carry_out(&mut self.simulation, &self.repertoire);
        self.note(order);
        self.hear(events);
        result
    }

    fn control(&mut self, player: impl Into<Option<PlayerId>>, actor: ActorId) {
        let player = player.into();
        let before = self.given.give(actor, player);
        if before != player {
            self.note(Order::Give(actor, player));
            self.given.sweep(self.simulation.world()).into_iter().for_each(|gone| self.note(Order::Give(gone, None)));
            if before.is_some() {
                self.release_keys_of(actor);
            }
        }
    }

    fn controlled(&self, player: PlayerId) -> Vec<ActorId> {
        self.given.actors_of(player, self.world())
    }

    fn players(&self) -> impl Iterator<Item = PlayerId> {
        self.roster.seats.keys().copied()
    }

    fn round_trip(&self, player: PlayerId) -> Option<Duration> {
        self.roster.seats.get(&player)?.round_trip.map(duration)
    }

    fn kick(&mut self, player: PlayerId) {
        self.turn_away(player, JoinRefusal::Kicked);
    }

    fn finish(&mut self) {
        if self.schedule.end.is_none() {
            self.schedule.end_at(self.after_countdown());
            self.announce_schedule();
        }
    }

    fn is_playing(&self) -> bool {
        self.schedule.is_running(self.tick)
    }

    fn is_settled(&self) -> bool {
        self.schedule.has_ended(self.tick) && self.roster.present().all(|seat| seat.footing() == Footing::Done)
    }

    fn diff(&self, _: PlayerId, world: &World) -> Option<String> {
        self.world().diff(world).map(|difference| difference.to_string())
    }

    fn schedule(&self) -> Schedule {
        self.schedule
    }
}
