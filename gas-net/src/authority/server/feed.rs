//! What one client has been sent in one session, and so what it is sent next.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use gas_core::net::{Fields, Flash};
use gas_core::{Num, World};

use super::cast::{Cast, Version};
use crate::authority::delta;
use crate::authority::wire::{Acks, Entry, State};
use crate::clock::millis;
use crate::codec::size;
use crate::limits::PACKET_BYTES;
use crate::transport::PlayerId;

/// Another actor's cue is not worth sending after this long.
const STALE: Num = millis(1000);
const MOST_FLASHES: usize = 256;
/// Unacknowledged states. An older one counts as missed.
const MOST_IN_FLIGHT: usize = 256;
/// The proxies of a session's first state stop at this many bytes, and the rest follow within the budget.
const OPENING_BYTES: usize = 1 << 20;
/// An actor that has not fitted in this many packets is sent in parts.
const PATIENCE: u32 = 8;
/// For the message's tag, and the lengths of its lists.
const SLACK: usize = 8;

/// One actor, as far as the client has it. Versions go by the numbers of the states that carry them.
#[derive(Debug, Default)]
struct Mirror {
    /// What the client is known to have.
    base: Option<(u32, Arc<Fields>)>,
    acked: u32,
    sent: Version,
    /// The first and last states that carried `sent`.
    first: u32,
    last: u32,
    is_missed: bool,
    /// The client drops all versions when it hears that the actor is gone, so none before that can be a base.
    floor: u32,
    /// The last state in which it was the player's own.
    last_own: u32,
    priority: u32,
    waited: u32,
}

impl Mirror {
    fn entry(&self, birth: u32, version: &Version, number: u32) -> Entry {
        let Some(fields) = version else { return Entry { birth, base: 0, edits: Vec::new() } };
        match &self.base {
            Some((then, base)) => Entry { birth, base: number - then, edits: delta::edits(base, fields) },
            None => Entry { birth, base: 0, edits: delta::edits(&Fields::new(), fields) },
        }
    }

    fn note_sent(&mut self, version: &Version, number: u32) {
        if self.sent != *version {
            (self.sent, self.first) = (version.clone(), number);
        }
        if version.is_none() {
            (self.base, self.floor) = (None, number);
        }
        (self.last, self.is_missed, self.priority, self.waited) = (number, false, 0, 0);
    }
}

#[derive(Debug)]
struct Sent {
    number: u32,
    at: Num,
    versions: Vec<(u32, Version)>,
    flashes: Vec<(Num, Flash)>,
}

#[derive(Debug, Default)]
pub(super) struct Feed {
    mirrors: BTreeMap<u32, Mirror>,
    /// The actors that may need sending.
    pub due: BTreeSet<u32>,
    flashes: VecDeque<(Num, Flash)>,
    in_flight: VecDeque<Sent>,
}

impl Feed {
    pub fn show(&mut self, time: Num, flash: Flash) {
        self.flashes.push_back((time, flash));
        self.flashes.drain(..self.flashes.len().saturating_sub(MOST_FLASHES));
    }

    /// Returns when the latest state was sent, if that is news.
    pub fn acknowledge(&mut self, acks: Acks) -> Option<Num> {
        let mut sent_at = None;
        while let Some(sent) = self.in_flight.pop_front_if(|sent| sent.number <= acks.latest) {
            sent_at = (sent.number == acks.latest).then_some(sent.at);
            self.settle(acks.has(sent.number), sent);
        }
        sent_at
    }

    fn settle(&mut self, arrived: Option<bool>, Sent { number, versions, flashes, .. }: Sent) {
        for (birth, version) in versions {
            let Some(mirror) = self.mirrors.get_mut(&birth) else { continue };
            if arrived == Some(true) {
                mirror.acked = number;
                mirror.base = version.filter(|_| number > mirror.floor).map(|fields| (number, fields));
            } else if mirror.last == number {
                mirror.is_missed = true;
            }
            if mirror.is_missed || mirror.sent.is_none() {
                self.due.insert(birth);
            }
        }
        if arrived == Some(false) {
            flashes.into_iter().rev().for_each(|flash| self.flashes.push_front(flash));
        }
    }

    pub fn is_settled(&self) -> bool {
        self.due.is_empty() && self.in_flight.iter().all(|sent| sent.versions.is_empty())
    }

    /// Sorts the actors that need sending into those that cannot wait and those that can.
    fn gather(&mut self, world: &World, cast: &mut Cast, player: PlayerId, number: u32) -> [Vec<(u32, Version)>; 2] {
        let (mut urgent, mut others) = (Vec::new(), Vec::new());
        // Some of what the unit is sent turns on other actors, so it is always looked at.
        self.due.extend(cast.own(player));
        for birth in std::mem::take(&mut self.due) {
            let (mirror, is_own) = (self.mirrors.entry(birth).or_default(), cast.is_own(player, birth));
            let version = cast.version(world, player, birth, &mirror.sent);
            if is_own {
                mirror.last_own = number;
            }
            let is_urgent = mirror.last_own > 0 && mirror.acked <= mirror.last_own;
            if mirror.sent == version && mirror.acked >= mirror.first {
                if version.is_none() {
                    self.mirrors.remove(&birth);
                }
            } else if is_urgent {
                self.due.insert(birth);
                urgent.push((birth, version));
            } else if mirror.sent != version || mirror.is_missed {
                self.due.insert(birth);
                mirror.priority = mirror.priority.saturating_add(cast.weight(player, birth).max(1).into());
                others.push((birth, version));
            }
        }
        others.sort_by_key(|(birth, _)| (Reverse(self.mirrors[birth].priority), self.mirrors[birth].last));
        [urgent, others]
    }

    /// Fills in a state's flashes and entries. A session's first has no `budget`.
    pub fn fill(
        &mut self,
        state: &mut State,
        now: Num,
        budget: Option<usize>,
        world: &World,
        cast: &mut Cast,
        player: PlayerId,
    ) {
        let (number, mut used) = (state.number, size(state) + SLACK);
        let [mut versions, others] = self.gather(world, cast, player, number);
        state
            .entries
            .extend(versions.iter().map(|(birth, version)| self.mirrors[birth].entry(*birth, version, number)));
        used += size(&state.entries);
        // A state that must go in parts anyway may take the whole budget.
        let room =
            budget.map_or(OPENING_BYTES, |budget| if used > PACKET_BYTES { budget } else { budget.min(PACKET_BYTES) });

        self.flashes.retain(|flash| world.time() - flash.0 <= STALE);
        let share = if others.is_empty() { room } else { used + room.saturating_sub(used) / 2 };
        while let Some(flash) =
            self.flashes.pop_front_if(|flash| used + size(flash) <= share || size(flash) > PACKET_BYTES / 2)
        {
            used += size(&flash);
            state.flashes.push(flash);
        }

        for (nth, (birth, version)) in others.into_iter().enumerate() {
            let mirror = self.mirrors.get_mut(&birth).expect("it was gathered");
            let entry = mirror.entry(birth, &version, number);
            let total = used + size(&entry);
            // The first may overdraw the budget, so that a busy unit cannot starve all others.
            if total > room && !(nth == 0 && (total <= PACKET_BYTES || mirror.waited >= PATIENCE)) {
                mirror.waited += u32::from(nth == 0);
                break;
            }
            used = total;
            self.due.remove(&birth);
            state.entries.push(entry);
            versions.push((birth, version));
        }

        for (birth, version) in &versions {
            self.mirrors.get_mut(birth).expect("it was gathered").note_sent(version, number);
        }
        self.in_flight.push_back(Sent { number, at: now, versions, flashes: state.flashes.clone() });
        if self.in_flight.len() > MOST_IN_FLIGHT
            && let Some(oldest) = self.in_flight.pop_front()
        {
            self.settle(None, oldest);
        }
    }
}
