//! The machine that has the last word, as its host sees it.

mod cast;
mod door;
mod feed;
mod inbox;
mod seat;
mod tick;

use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::time::Duration;

use gas_core::net::{Flash, Terms};
use gas_core::{ActorId, Command, Library, Mismatch, Num, Refusal, Reloaded, World};

use super::wire::{Down, Up};
use crate::clock::{Metronome, Schedule, USUAL_RATE, duration, seconds};
use crate::codec;
use crate::events::RefereeEvent;
use crate::guest::{Allowances, USUAL_INPUTS_PER_SECOND};
use crate::input::Repertoire;
use crate::lobby::{Greeting, JoinRefusal, Lobby};
use crate::mailbox::Mailbox;
use crate::roles::{Referee, check_command};
use crate::roster::Roster;
use crate::simulation::Simulation;
use crate::transport::{BadPacket, Hub, Packet, PlayerId};
use cast::Cast;
use inbox::Arrival;
use seat::Seat;

/// How a [`Server`] runs its match.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ServerConfig {
    /// Ticks in a second, up to [`RATE`](crate::limits::RATE). 60 by default.
    pub rate: NonZeroU32,
    /// How players come and go.
    pub lobby: Lobby,
    /// What each client is sent in a second, apart from the whole state when it joins. 32,000 by default, and at least
    /// 1,000. A player's own actors are sent once a second even if they take more.
    pub bytes_per_second: u32,
    /// The inputs that a player may make in a second. 120 by default.
    pub inputs_per_second: u32,
    /// How far back a target's position is taken, for a player who saw it then. 0.5 s by default.
    pub max_rewind: Duration,
    /// With this, nothing is predicted. Inputs are held so that each player waits this long for the result, unless their
    /// round trip is longer.
    pub even_latency: Option<Duration>,
    /// What [`Server::set_relevance`] starts from. 1 by default; with 0, players see only what they are shown.
    pub relevance: u8,
    /// For development: a client whose assets differ is sent the server's files, and is not refused. Off by default.
    pub share_assets: bool,
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self {
            rate: USUAL_RATE,
            lobby: Lobby::default(),
            bytes_per_second: 32_000,
            inputs_per_second: USUAL_INPUTS_PER_SECOND,
            max_rewind: Duration::from_millis(500),
            even_latency: None,
            relevance: 1,
            share_assets: false,
        }
    }
}

impl ServerConfig {
    fn budget(&self) -> u32 {
        self.bytes_per_second.max(1000)
    }
}

/// What tells that a world is no longer the one that clients were sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Identity {
    fingerprint: u64,
    terms: Terms,
    time: Num,
}

impl Identity {
    fn of(world: &World) -> Self {
        Self { fingerprint: world.library().fingerprint(), terms: world.terms(), time: world.time() }
    }
}

/// The authority. It runs each player's inputs once, and sends each client what that may see. Drive it as a [`Hub`],
/// and run the match as a [`Referee`].
#[derive(Debug)]
pub struct Server<S> {
    simulation: S,
    config: ServerConfig,
    identity: Identity,
    repertoire: Repertoire,
    now: Num,
    tick: u32,
    schedule: Schedule,
    metronome: Metronome,
    roster: Roster<Seat>,
    cast: Cast,
    /// Those of this tick.
    flashes: Vec<(Num, Flash)>,
    events: Mailbox<RefereeEvent>,
    outbox: VecDeque<(PlayerId, Packet)>,
}

impl<S: Simulation> Server<S> {
    /// The world stands still until the match starts.
    pub fn new(mut simulation: S, config: ServerConfig) -> Self {
        _ = simulation.world_mut().execute(&Command::Serve { on: true });
        let (world, mut cast) = (simulation.world_mut(), Cast::new(config.relevance, seconds(config.max_rewind)));
        cast.start_afresh(world);
        let mut server = Self {
            identity: Identity::of(world),
            repertoire: Repertoire::of(world.library()),
            now: Num::ZERO,
            tick: 0,
            schedule: Schedule::new(config.rate, world.time()),
            metronome: Metronome::default(),
            roster: Roster::new(
                config.lobby.clone(),
                Allowances { inputs: config.inputs_per_second, bytes: config.budget() },
            ),
            cast,
            flashes: Vec::new(),
            events: Mailbox::default(),
            outbox: VecDeque::new(),
            simulation,
            config,
        };
        server.take_events();
        server
    }

    /// The world, for the host's own commands. Leave its events for [`Referee::poll_event`].
    pub fn world_mut(&mut self) -> &mut World {
        self.simulation.world_mut()
    }

    /// Says how much another actor matters to a player. When the budget is short, it is sent in proportion to this. At 0
    /// it is hidden: it leaves the client's world, its cues are not sent, and the player cannot aim at it.
    ///
    /// When a player leaves, only what is hidden from them stays so, and for as long as they have an actor.
    pub fn set_relevance(&mut self, player: PlayerId, actor: ActorId, weight: u8) {
        if self.world().actor(actor).is_ok() && self.cast.set_weight(player, actor, weight) {
            self.roster.seats.get_mut(&player).into_iter().for_each(|seat| seat.look_at([actor.birth_number()]));
        }
    }

    /// Goes on with another library, as [`World::reload`] does. Clients whose assets then differ are sent the new ones
    /// if [`ServerConfig::share_assets`] is on, and are turned away if not.
    ///
    /// # Errors
    /// If the library does not fit the game's code. Nothing has changed then.
    pub fn reload(&mut self, library: &Library) -> Result<Reloaded, Mismatch> {
        self.take_events();
        self.world_mut().reload(library).inspect(|_| self.resync())
    }

    /// Sends every client the world afresh. Call it after replacing or rewinding the world.
    pub fn resync(&mut self) {
        let world = self.simulation.world_mut();
        _ = world.execute(&Command::Serve { on: true });
        self.schedule.base += world.time() - self.schedule.world_time(self.tick);
        (self.identity, self.repertoire) = (Identity::of(world), Repertoire::of(world.library()));
        self.cast.start_afresh(world);
        self.flashes.clear();
        self.roster.seats.values_mut().for_each(|seat| seat.start_afresh());
        self.roster.welcome_all_again();
    }

    fn reading(&mut self) -> Num {
        self.metronome.read(self.now, &self.schedule, self.tick)
    }
}

impl<S: Simulation> Hub for Server<S> {
    fn handle_packet(&mut self, now: Duration, from: PlayerId, bytes: &[u8]) -> Result<(), BadPacket> {
        self.now = self.now.max(seconds(now));
        self.roster.knock(self.now, from, bytes)?;
        if let Err(refusal) = Greeting::check_protocol(bytes) {
            self.turn_away(from, refusal);
            return Ok(());
        }
        let reading = self.reading();
        match (codec::decode(bytes)?, self.roster.seats.get_mut(&from).filter(|seat| !seat.is_lost())) {
            (Up::Hello(greeting), _) => self.admit(from, greeting),
            (Up::Leave, _) => self.vacate(from),
            (Up::Update(update), None) => {
                // It must not overtake a refusal, or one who has been kicked would join again.
                self.outbox.push_back((from, codec::reliable(&Down::Stranger(update.session))))
            }
            (Up::Update(update), Some(seat)) => {
                let hold = self.config.even_latency.map(|even| seconds(even) - seat.round_trip.unwrap_or_default());
                let arrival = Arrival { schedule: &self.schedule, reading, hold, repertoire: &self.repertoire };
                let ready = seat.take_update(self.now, &update, &arrival)?;
                seat.hear(self.now, from, ready, &mut self.events);
            }
        }
        Ok(())
    }

    fn handle_disconnect(&mut self, player: PlayerId) {
        self.lose(player);
    }

    fn update(&mut self, now: Duration) {
        self.now = self.now.max(seconds(now));
        if self.identity != Identity::of(self.world()) || self.world().births() < self.cast.births() {
            self.resync();
        }
        self.tend_seats();

        let (before, reading) = (self.tick, self.reading());
        while self.tick < self.schedule.tick_at(reading) {
            self.run_tick();
        }
        if self.tick != before {
            self.identity.time = self.world().time();
            self.send_states();
        }
    }

    fn poll_packet(&mut self) -> Option<(PlayerId, Packet)> {
        self.outbox.pop_front()
    }
}

impl<S: Simulation> Referee for Server<S> {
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
        let result = self.world_mut().execute(command);
        self.take_events();
        result
    }

    fn control(&mut self, player: impl Into<Option<PlayerId>>, actor: ActorId) {
        if self.cast.control(actor, player.into()) {
            self.release_keys_of(actor);
        }
    }

    fn controlled(&self, player: PlayerId) -> Vec<ActorId> {
        self.cast.given.actors_of(player, self.world())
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
        self.schedule.end_at(self.after_countdown());
    }

    fn is_playing(&self) -> bool {
        self.schedule.is_running(self.tick)
    }

    fn is_settled(&self) -> bool {
        self.schedule.has_ended(self.tick) && self.roster.present().all(|seat| seat.has_all())
    }

    fn diff(&self, player: PlayerId, client: &World) -> Option<String> {
        let (ours, theirs) = (self.world().time(), client.time());
        let of_actors = || self.world().diff_with_client(client, |birth| self.cast.sight(player, birth));
        (ours != theirs).then(|| format!("time: {ours} against {theirs}")).or_else(of_actors)
    }

    fn reload_for_all(&mut self, library: &Library) -> Option<Result<Reloaded, Mismatch>> {
        self.config.share_assets.then(|| self.reload(library))
    }

    fn schedule(&self) -> Schedule {
        self.schedule
    }
}
