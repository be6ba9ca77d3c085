//! One tick: time moves, inputs run, and what has changed is noted for each client.

use gas_core::{ActorId, Event, Num, Refusal, Visibility};

use super::Server;
use super::inbox::{Item, Waiting};
use crate::authority::wire::{Notice, Standing};
use crate::clock::{countdown, seconds};
use crate::events::RefereeEvent;
use crate::input::{Deed, Stamp};
use crate::lobby::JoinRefusal;
use crate::queue::{Outcome, started_from_queue};
use crate::roles::Referee;
use crate::simulation::{Simulation, drain};
use crate::transport::PlayerId;
use crate::verdict::{Rejection, Verdict};

impl<S: Simulation> Server<S> {
    pub(super) fn after_countdown(&self) -> u32 {
        let trips = self.roster.present().map(|seat| seat.round_trip.unwrap_or_default());
        self.tick.saturating_add(countdown(&self.schedule, trips.max()))
    }

    pub(super) fn run_tick(&mut self) {
        if self.schedule.start.is_none() && self.roster.all_may_start(self.now) {
            self.schedule.start = Some(self.after_countdown());
        }
        self.take_events();
        self.tick += 1;
        if self.schedule.start == Some(self.tick) {
            self.events.post(RefereeEvent::Started { unready: self.roster.unready() });
        }
        if self.schedule.moves(self.tick) {
            self.simulation.step(self.schedule.world_time(self.tick));
            self.take_events();
        }
        if self.schedule.has_started(self.tick) {
            self.run_inputs();
        }
        if self.schedule.end == Some(self.tick) {
            self.events.post(RefereeEvent::Ended);
        }
        self.note_changes();
    }

    pub(super) fn take_events(&mut self) {
        for event in drain(&mut self.simulation) {
            self.hear(event);
        }
    }

    fn hear(&mut self, event: Event) {
        if let Some(stamp) = started_from_queue(&event) {
            self.roster.seats.values_mut().for_each(|seat| seat.confirm_queued(stamp));
        }
        self.flashes.extend(self.simulation.world().flash_of(&event).map(|flash| (event.time, flash)));
        self.events.post(RefereeEvent::World(event));
    }

    /// Players take turns at going first.
    fn run_inputs(&mut self) {
        let mut players: Vec<PlayerId> =
            self.roster.seats.iter().filter(|it| it.1.inbox.is_due(self.tick)).map(|it| *it.0).collect();
        let first = self.tick as usize % players.len().max(1);
        players.rotate_left(first);
        loop {
            let wanted = self.simulation.turn().and_then(|actor| self.cast.given.player_of(actor));
            let due = wanted.iter().chain(&players).copied();
            let next = due
                .filter_map(|player| Some((player, self.roster.seats.get_mut(&player)?.inbox.next(self.tick)?)))
                .next();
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
        let by = self.roster.vet(player, self.cast.given.actor_of(player, input.by), &self.schedule, self.tick)?;
        let is_hidden = input.deed.target().is_some_and(|target| self.cast.hides(player, target.birth_number()));
        if is_hidden { Err(Rejection::Refused(Refusal::NoSuchActor)) } else { Ok(by) }
    }

    fn run_input(&mut self, player: PlayerId, input: Waiting) {
        self.take_events();
        let (number, stamp) = (input.number, Stamp::new(self.roster.seats[&player].index, input.number));
        let by = match self.vet(player, &input) {
            Ok(by) => by,
            Err(rejection) => return self.reject(player, number, rejection),
        };
        let earliest = self.tick.saturating_sub(self.schedule.tick_at(seconds(self.config.max_rewind)));
        let seen_at = self.schedule.world_time(input.seen.clamp(earliest, self.tick));
        let target = input.deed.target().filter(|_| input.seen < self.tick);
        let seen = target.and_then(|target| self.cast.seen(player, target.birth_number(), seen_at));
        let refusal = input.deed.perform(&mut self.simulation, by, stamp, seen).err();
        let events = drain(&mut self.simulation);
        let seat = self.roster.seats.get_mut(&player).expect("the input came from its seat");
        if !matches!(input.deed, Deed::Payload(_)) {
            seat.next_send = self.tick;
        }
        match seat.inbox.queued.follow(number, stamp, by, refusal, &events) {
            Outcome::Done => {}
            Outcome::Queued => seat.notify(Notice::Queued(number)),
            Outcome::Refused(refusal) => self.reject(player, number, Rejection::Refused(refusal)),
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
        let seat = self.roster.seats.get_mut(&player).expect("the input came from its seat");
        seat.notify(Notice::Verdict(number, Verdict::Rejected(told)));
        self.events.post(RefereeEvent::Rejected { player, rejection });
    }

    fn judge_queued_presses(&mut self) {
        let (world, is_over, mut ended) = (self.simulation.world(), self.schedule.has_ended(self.tick), Vec::new());
        for (&player, seat) in &mut self.roster.seats {
            ended
                .extend(seat.inbox.queued.ended(world, is_over).into_iter().map(|(number, why)| (player, number, why)));
        }
        ended.into_iter().for_each(|(player, number, rejection)| self.reject(player, number, rejection));
    }

    /// Those who have left are forgotten last, so that their last cues go to the right players.
    fn note_changes(&mut self) {
        let changed = self.cast.follow(self.simulation.world_mut());
        for (&player, seat) in &mut self.roster.seats {
            seat.look_at(changed.iter().copied());
            for (time, flash) in &self.flashes {
                let [actor, source] =
                    [flash.actor.birth_number(), flash.source].map(|birth| self.cast.is_own(player, birth));
                if actor || !(flash.is_private() || self.cast.hides(player, flash.actor.birth_number())) {
                    let is_theirs = actor || source || Stamp(flash.input).seat() == Some(seat.index);
                    seat.show(*time, flash, is_theirs);
                }
            }
        }
        self.flashes.clear();
        self.cast.forget_the_gone();
    }

    pub(super) fn send_states(&mut self) {
        let (world, mut overwhelmed) = (self.simulation.world(), Vec::new());
        for (&player, seat) in self.roster.seats.iter_mut().filter(|it| it.1.next_send <= self.tick) {
            let controlled =
                if seat.greeting.spectator { Vec::new() } else { self.cast.given.actors_of(player, world) };
            seat.tell(Standing { start: self.schedule.start, end: self.schedule.end, controlled });
            let guest = self.roster.guests.get_mut(&player).expect("all who have seats are guests");
            let Some(packets) = seat.state(self.now, self.tick, world, &mut self.cast, player, guest) else {
                overwhelmed.push(player);
                continue;
            };
            if !packets.is_empty() {
                seat.next_send = self.tick.saturating_add(self.schedule.ticks_between_states());
            }
            self.outbox.extend(packets.into_iter().map(|packet| (player, packet)));
        }
        overwhelmed.into_iter().for_each(|player| self.turn_away(player, JoinRefusal::TooLarge));
    }
}
