//! Delay, loss and disorder, drawn from a seed.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use gas_core::Num;
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::bucket::count;
use crate::transport::{Channel, Packet, PlayerId};

/// How long a lost reliable packet waits to be sent again.
const RESEND: Duration = Duration::from_millis(100);
/// The most by which a doubled or held-back packet trails.
const STRAGGLE: Duration = Duration::from_millis(80);

/// How bad a link is, the same each way. The default is a perfect one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conditions {
    /// Each way takes half of this.
    pub round_trip: Duration,
    /// Each packet takes up to this much longer.
    pub jitter: Duration,
    /// The percentage of packets that are lost. A reliable one is sent again every 100 ms.
    pub loss: Num,
    /// Over 1, losses come in runs of this many on average, or more if that many must be lost.
    pub burst: u32,
    /// The percentage of unreliable packets that arrive twice.
    pub duplicates: Num,
    /// The percentage of unreliable packets that are held back, by up to 80 ms.
    pub reordering: Num,
}

impl Conditions {
    /// A link that only delays.
    pub fn with_round_trip(round_trip: Duration) -> Self {
        Self { round_trip, ..Self::default() }
    }
}

/// Which way a packet goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    /// From a player to the hub.
    Up,
    /// From the hub to a player.
    Down,
}

#[derive(Clone, Debug)]
struct Dice(Pcg64Mcg);

impl Dice {
    fn chance(&mut self, percent: Num) -> bool {
        Num::from_millionths((self.0.next_u64() % 100_000_000) as i64) < percent
    }

    fn up_to(&mut self, most: Duration) -> Duration {
        most.saturating_mul(self.0.next_u32() % 1025) / 1024
    }

    fn delay(&mut self, conditions: &Conditions) -> Duration {
        (conditions.round_trip / 2).saturating_add(self.up_to(conditions.jitter))
    }

    /// `losing` is whether the last packet was lost.
    fn loses(&mut self, &Conditions { loss, burst, .. }: &Conditions, losing: &mut bool) -> bool {
        let all = Num::from(100);
        // Runs end and begin at the rates that give this mean length and this share of losses.
        *losing = match *losing {
            _ if burst <= 1 || loss >= all || loss <= Num::ZERO => self.chance(loss),
            true => !self.chance((all / count(burst)).min((all - loss) * all / loss)),
            false => self.chance(loss * all / (count(burst) * (all - loss))),
        };
        *losing
    }
}

#[derive(Clone, Debug)]
struct Parcel {
    bytes: Vec<u8>,
    /// When it arrives, or else when it is next sent.
    at: Duration,
    is_through: bool,
}

#[derive(Clone, Debug, Default)]
struct Lane {
    /// By arrival, by number, and by whether it is a duplicate.
    unreliable: BTreeMap<(Duration, u64, bool), Vec<u8>>,
    reliable: VecDeque<Parcel>,
    losing: bool,
    packets: u64,
    bytes: u64,
}

/// The links between a hub and its players. The same seed and the same calls give the same deliveries.
#[derive(Clone, Debug)]
pub struct Network {
    dice: Dice,
    usual: Conditions,
    special: BTreeMap<PlayerId, Conditions>,
    lanes: BTreeMap<(PlayerId, Direction), Lane>,
}

impl Network {
    /// Every link begins with these conditions.
    pub fn new(seed: u64, conditions: Conditions) -> Self {
        let dice = Dice(Pcg64Mcg::seed_from_u64(seed));
        Self { dice, usual: conditions, special: BTreeMap::new(), lanes: BTreeMap::new() }
    }

    /// Changes one player's link. A loss of 100 is an outage that the connection outlasts.
    pub fn set_conditions(&mut self, player: PlayerId, conditions: Conditions) {
        self.special.insert(player, conditions);
    }

    /// Those of a player's link.
    pub fn conditions(&self, player: PlayerId) -> Conditions {
        self.special.get(&player).copied().unwrap_or(self.usual)
    }

    /// Puts a packet on its way.
    pub fn send(&mut self, now: Duration, player: PlayerId, direction: Direction, Packet { channel, bytes }: Packet) {
        let (conditions, dice, lane) =
            (self.conditions(player), &mut self.dice, self.lanes.entry((player, direction)).or_default());
        (lane.packets, lane.bytes) = (lane.packets + 1, lane.bytes + bytes.len() as u64);
        if channel == Channel::Reliable {
            lane.reliable.push_back(Parcel { bytes, at: now, is_through: false });
        } else if !dice.loses(&conditions, &mut lane.losing) {
            let due = now.saturating_add(dice.delay(&conditions));
            if dice.chance(conditions.duplicates) {
                lane.unreliable.insert((due.saturating_add(dice.up_to(STRAGGLE)), lane.packets, true), bytes.clone());
            }
            let held = if dice.chance(conditions.reordering) { dice.up_to(STRAGGLE) } else { Duration::ZERO };
            lane.unreliable.insert((due.saturating_add(held), lane.packets, false), bytes);
        }
    }

    /// All that has arrived by `now`.
    pub fn receive(&mut self, now: Duration, player: PlayerId, direction: Direction) -> Vec<Vec<u8>> {
        let (conditions, dice, mut arrived) = (self.conditions(player), &mut self.dice, Vec::new());
        let Some(lane) = self.lanes.get_mut(&(player, direction)) else { return arrived };
        for parcel in lane.reliable.iter_mut().filter(|parcel| !parcel.is_through && parcel.at <= now) {
            parcel.is_through = !dice.loses(&conditions, &mut lane.losing);
            parcel.at =
                if parcel.is_through { parcel.at.saturating_add(dice.delay(&conditions)) } else { now + RESEND };
        }
        while let Some(parcel) = lane.reliable.pop_front_if(|parcel| parcel.is_through && parcel.at <= now) {
            arrived.push(parcel.bytes);
        }
        while let Some(first) = lane.unreliable.first_entry().filter(|first| first.key().0 <= now) {
            arrived.push(first.remove());
        }
        arrived
    }

    /// Loses all that is on its way to or from a player, as the end of a connection does.
    pub fn hang_up(&mut self, player: PlayerId) {
        for (_, lane) in self.lanes.range_mut((player, Direction::Up)..=(player, Direction::Down)) {
            (lane.unreliable, lane.reliable) = Default::default();
        }
    }

    /// Drops even the counts of a player's link, for a test that watches memory.
    #[doc(hidden)]
    pub fn forget(&mut self, player: PlayerId) {
        self.lanes.retain(|lane, _| lane.0 != player);
    }

    /// The bytes of payload that have been sent one way, lost or not.
    pub fn bytes_sent(&self, player: PlayerId, direction: Direction) -> u64 {
        self.lanes.get(&(player, direction)).map_or(0, |lane| lane.bytes)
    }
}
