//! What a client and a peer both keep for their host: keys, cues, and what it has been shown.

use std::collections::BTreeMap;

use gas_core::net::Presentation;
use gas_core::{ActorId, Event, EventKind, Num, World};

use crate::clock::Schedule;
use crate::cue::{CueStatus, Ledger};
use crate::events::{PlayerEvent, PlayerStats};
use crate::input::{Deed, InputError, Stamp};
use crate::keys::{Keys, Pending, PredictionKey};
use crate::limits::PENDING_INPUTS;
use crate::mailbox::Mailbox;
use crate::track::Track;
use crate::verdict::{Rejection, Verdict};

#[derive(Debug, Default)]
pub(crate) struct Desk {
    pub controlled: Vec<ActorId>,
    pub keys: Keys,
    pub ledger: Ledger,
    pub presentation: Presentation,
    /// By birth number.
    pub tracks: BTreeMap<u32, Track>,
    pub stats: PlayerStats,
    pub events: Mailbox<PlayerEvent>,
    /// Whether the host has been told that it has joined, and not since that it is lost.
    is_joined: bool,
    told_of_start: bool,
    told_of_end: bool,
}

impl Desk {
    /// The caller keeps it among the keys.
    pub fn new_input(&mut self, by: ActorId, deed: Deed, tick: u32, seen: u32) -> Result<Pending, InputError> {
        let number = self
            .keys
            .last
            .checked_add(1)
            .filter(|_| self.keys.unexecuted.len() < PENDING_INPUTS)
            .ok_or(InputError::Backlog)?;
        (self.keys.last, self.stats.inputs) = (number, self.stats.inputs + 1);
        let (key, stamp) = (PredictionKey(self.stats.inputs), Stamp::new(self.keys.seat, number));
        Ok(Pending { key, number, stamp, tick, expected: tick, seen, by, deed, began_local: false })
    }

    /// Says that no input which is still unanswered runs before this tick.
    pub fn expect_inputs_from(&mut self, tick: u32, schedule: &Schedule) {
        for input in self.keys.unexecuted.iter_mut().filter(|input| input.expected < tick) {
            self.ledger.postpone(input.stamp, schedule.world_time(tick) - schedule.world_time(input.expected));
            input.expected = tick;
        }
    }

    pub fn announce(&mut self, world: &mut World, input: &Pending, verdict: Verdict) {
        if verdict == Verdict::Confirmed {
            self.stats.confirmed += 1;
        } else {
            self.stats.rejected += 1;
            self.ledger.cancel_those_of(input.stamp);
            if let Some(ability) = input.deed.ability().filter(|_| input.began_local) {
                world.cancel_local(input.by, ability);
            }
        }
        self.events.post(PlayerEvent::Verdict(input.key, verdict));
    }

    pub fn forget_seat(&mut self, world: &mut World) {
        for input in self.keys.abandon() {
            self.announce(world, &input, Verdict::Rejected(Rejection::Disconnected));
        }
        self.ledger.cancel_all();
        self.tell_of_cues(world);
        (self.controlled, self.is_joined, self.told_of_start, self.told_of_end) = Default::default();
    }

    pub fn note_joined(&mut self) {
        if !std::mem::replace(&mut self.is_joined, true) {
            self.events.post(PlayerEvent::Joined);
        }
    }

    pub fn note_lost(&mut self) {
        if std::mem::take(&mut self.is_joined) {
            self.events.post(PlayerEvent::Lost);
        }
    }

    /// Nobody will ask where they were before `horizon`.
    pub fn follow_tracks(&mut self, world: &World, births: impl IntoIterator<Item = u32>, horizon: Num) {
        for birth in births {
            match world.in_play(birth).and_then(|outline| world.course(outline.id)) {
                Some(course) => self.tracks.entry(birth).or_default().add(course, horizon),
                None => _ = self.tracks.remove(&birth),
            }
        }
    }

    /// An ask to start a local ability goes through the ledger too, and is carried out here.
    pub fn tell_of_cues(&mut self, world: &mut World) {
        for news in self.ledger.take_news() {
            let is_cancelled = news.status == CueStatus::Cancelled;
            match (&news.event.kind, news.event.actor()) {
                (EventKind::AskedOfOwner { ability, start }, Some(actor)) if news.is_new => {
                    world.start_local(actor, *ability, start)
                }
                (EventKind::AskedOfOwner { ability, .. }, Some(actor)) if is_cancelled => {
                    world.cancel_local(actor, *ability)
                }
                (EventKind::AskedOfOwner { .. }, _) => {}
                _ => {
                    self.stats.cues_cancelled += u64::from(is_cancelled);
                    self.events.post(PlayerEvent::Cue(news));
                }
            }
        }
    }

    pub fn tell_of_changes(&mut self, started: bool, ended: bool, changes: Vec<Event>) {
        if started && !std::mem::replace(&mut self.told_of_start, true) {
            self.events.post(PlayerEvent::Started);
        }
        changes.into_iter().for_each(|event| self.events.post(PlayerEvent::World(event)));
        if ended && !std::mem::replace(&mut self.told_of_end, true) {
            self.events.post(PlayerEvent::Ended);
        }
    }
}
