//! One tick: time moves, inputs run, and what has changed is noted for each client.

use gas_core::{ActorId, Event, EventKind, Num, Refusal, Via, Visibility};

use super::inbox::{Item, Queued, Waiting};
use super::{Server, ServerEvent};
use crate::authority::wire::{Notice, Standing};
use crate::authority::{Rejection, Verdict};
use crate::clock::{millis, seconds};
use crate::input::{Deed, Stamp};
use crate::limits::PREDICTION;
use crate::simulation::{Simulation, drain};
use crate::transport::PlayerId;

impl<S: Simulation> Server<S> {
    /// A tick that every client will have heard of before its own clock gets there, though some packets are lost.
    pub(super) fn after_countdown(&self) -> u32 {
        let trips = self.seats.values().filter(|seat| !seat.is_lost()).map(|seat| seat.round_trip.unwrap_or_default());
        let span = trips.max().map_or(Num::ZERO, |trip| (trip + trip).min(seconds(PREDICTION)) + millis(400));
        self.tick.saturating_add(self.schedule.ticks_in(span)).saturating_add(if span > Num::ZERO { 4 } else { 1 })
    }

    fn readiness(&self) -> impl Iterator<Item = (PlayerId, bool)> {
        let players = self.seats.iter().filter(|(_, seat)| !seat.greeting.spectator && !seat.is_lost());
        players.map(|(&player, seat)| (player, seat.ready))
    }

    pub(super) fn run_tick(&mut self) {
        if self.schedule.start.is_none() {
            let readiness: Vec<bool> = self.readiness().map(|(_, ready)| ready).collect();
            let lifts = self.barrier.lifts(self.now, &self.config.lobby, readiness.into_iter());
            self.schedule.start = lifts.then(|| self.after_countdown());
        }
        self.take_events();
        self.tick += 1;
        if self.schedule.start == Some(self.tick) {
            let unready = self.readiness().filter(|it| !it.1).map(|it| it.0).collect();
            self.events.post(ServerEvent::Started { unready });
        }
        if self.schedule.moves(self.tick) {
            self.simulation.step(self.schedule.world_time(self.tick));
            self.take_events();
        }
        if self.schedule.has_started(self.tick) {
            self.run_inputs();
        }
        if self.schedule.end == Some(self.tick) {
            self.events.post(ServerEvent::Ended);
        }
        self.note_changes();
    }

    pub(super) fn take_events(&mut self) {
        for event in drain(&mut self.simulation) {
            self.hear(event);
        }
    }

    fn hear(&mut self, event: Event) {
        if matches!(event.kind, EventKind::AbilityStarted { .. }) && event.cause.via == Via::Queue {
            self.seats.values_mut().for_each(|seat| seat.confirm_queued(Stamp(event.cause.input())));
        }
        self.flashes.extend(self.simulation.world().flash_of(&event).map(|flash| (event.time, flash)));
        self.events.post(ServerEvent::World(event));
    }

    /// Players take turns at going first.
    fn run_inputs(&mut self) {
        let mut players: Vec<PlayerId> =
            self.seats.iter().filter(|it| it.1.inbox.is_due(self.tick)).map(|it| *it.0).collect();
        let first = self.tick as usize % players.len().max(1);
        players.rotate_left(first);
        loop {
            let wanted = self.simulation.turn().and_then(|actor| self.cast.controller(actor));
            let due = wanted.iter().chain(&players).copied();
            let next =
                due.filter_map(|player| Some((player, self.seats.get_mut(&player)?.inbox.next(self.tick)?))).next();
            match next {
                Some((player, Item::Input(input))) => self.run_input(player, input),
                Some((player, Item::ReleaseKeys)) => self.release_keys(player),
                None => break,
            }
        }
        self.take_events();
        self.judge_queued_presses();
    }

    fn vet(&mut self, player: PlayerId, input: &Waiting) -> Result<ActorId, Rejection> {
        let seat = &self.seats[&player];
        if self.schedule.has_ended(self.tick - 1) {
            return Err(Rejection::Over);
        }
        let guest = self.guests.get_mut(&player).expect("all who have seats are guests");
        if !guest.inputs.take_one(self.schedule.reading(self.tick)) {
            return Err(Rejection::TooFast);
        }
        let by =
            self.cast.given_to(player, input.by).filter(|_| !seat.greeting.spectator).ok_or(Rejection::NotYours)?;
        let is_hidden = input.deed.target().is_some_and(|target| self.cast.hides(player, target.birth_number()));
        if is_hidden { Err(Rejection::Refused(Refusal::NoSuchActor)) } else { Ok(by) }
    }

    fn run_input(&mut self, player: PlayerId, input: Waiting) {
        self.take_events();
        let (number, stamp) = (input.number, Stamp::new(self.seats[&player].index, input.number));
        let by = match self.vet(player, &input) {
            Ok(by) => by,
            Err(rejection) => return self.reject(player, number, rejection),
        };
        let earliest = self.tick.saturating_sub(self.schedule.tick_at(seconds(self.config.max_rewind)));
        let seen_at = self.schedule.world_time(input.seen.clamp(earliest, self.tick));
        let target = input.deed.target().filter(|_| input.seen < self.tick);
        let seen = target.and_then(|target| self.cast.seen(player, target.birth_number(), seen_at));
        let (mut refusal, mut is_queued) = (input.deed.perform(&mut self.simulation, by, stamp, seen).err(), false);
        let events = drain(&mut self.simulation);
        for event in events.iter().filter(|event| event.cause.input() == stamp.0 && event.cause.via == Via::Input) {
            if let EventKind::AbilityRefused { refusal: reported, queued, .. } = event.kind {
                (refusal, is_queued) = (Some(reported), queued);
            }
        }
        let seat = self.seats.get_mut(&player).expect("the input came from its seat");
        if !matches!(input.deed, Deed::Payload(_)) {
            seat.next_send = self.tick;
        }
        if is_queued {
            seat.inbox.queued.push(Queued { number, stamp, by });
            seat.notify(Notice::Queued(number));
        } else if let Some(refusal) = refusal {
            self.reject(player, number, Rejection::Refused(refusal));
        }
        events.into_iter().for_each(|event| self.hear(event));
    }

    fn reject(&mut self, player: PlayerId, number: u32, rejection: Rejection) {
        let told = match rejection {
            Rejection::Refused(Refusal::Cost { pool, .. })
                if self.world().library().visibility(pool) == Some(Visibility::Server) =>
            {
                Rejection::Refused(Refusal::Cost { pool, missing: Num::ZERO })
            }
            _ => rejection,
        };
        self.seats
            .get_mut(&player)
            .into_iter()
            .for_each(|seat| seat.notify(Notice::Verdict(number, Verdict::Rejected(told))));
        self.events.post(ServerEvent::Rejected { player, rejection });
    }

    fn judge_queued_presses(&mut self) {
        let (world, is_over, mut ended) = (self.simulation.world(), self.schedule.has_ended(self.tick), Vec::new());
        for (&player, seat) in &mut self.seats {
            seat.inbox.queued.retain(|&Queued { number, stamp, by }| {
                let rejection = match world.queued_input(by) {
                    None => Some(Rejection::Lapsed),
                    Some(other) if other != stamp.0 => Some(Rejection::Replaced),
                    Some(_) => is_over.then_some(Rejection::Over),
                };
                ended.extend(rejection.map(|rejection| (player, number, rejection)));
                rejection.is_none()
            });
        }
        ended.into_iter().for_each(|(player, number, rejection)| self.reject(player, number, rejection));
    }

    /// Those who have left are forgotten last, so that their last cues go to the right players.
    fn note_changes(&mut self) {
        let changed = self.cast.follow(self.simulation.world_mut());
        for (&player, seat) in &mut self.seats {
            seat.look_at(changed.iter().copied());
            for (time, flash) in &self.flashes {
                let [actor, source] =
                    [flash.actor.birth_number(), flash.source].map(|birth| self.cast.is_own(player, birth));
                if actor || !(flash.is_private() || self.cast.hides(player, flash.actor.birth_number())) {
                    seat.show(*time, flash, actor || source || Stamp(flash.input).seat() == Some(seat.index));
                }
            }
        }
        self.flashes.clear();
        self.cast.forget_the_gone();
    }

    pub(super) fn send_states(&mut self) {
        let world = self.simulation.world();
        for (&player, seat) in self.seats.iter_mut().filter(|it| it.1.next_send <= self.tick) {
            let controlled = if seat.greeting.spectator { Vec::new() } else { self.cast.controlled(world, player) };
            seat.tell(Standing { start: self.schedule.start, end: self.schedule.end, controlled });
            let guest = self.guests.get_mut(&player).expect("all who have seats are guests");
            let packets = seat.state(self.now, self.tick, world, &mut self.cast, player, guest);
            if !packets.is_empty() {
                seat.next_send = self.tick.saturating_add(self.schedule.ticks_between_states());
            }
            self.outbox.extend(packets.into_iter().map(|packet| (player, packet)));
        }
    }
}
