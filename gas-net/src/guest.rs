//! What a player has used of a hub's allowances. It outlasts their seat, or leaving would fill them again.

use gas_core::Num;

use crate::bucket::{Bucket, count};
use crate::clock::millis;
use crate::limits::{PACKETS_PER_SECOND, PENDING_INPUTS};

pub(crate) const USUAL_INPUTS_PER_SECOND: u32 = 120;
/// The least time between the welcomes that a client can ask for.
const BETWEEN_WELCOMES: Num = millis(250);
/// How long one who has no seat is remembered.
const MEMORY: Num = millis(60_000);

/// Each is for a second.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowances {
    pub inputs: u32,
    pub bytes: u32,
}

#[derive(Debug)]
pub(crate) struct Guest {
    packets: Bucket,
    pub inputs: Bucket,
    remembered_until: Num,
    last_session: u8,
    next_welcome: Num,
    /// When the byte budget would have covered all the whole states that they have been sent.
    paid_at: Num,
    bytes_per_second: u32,
}

impl Guest {
    pub fn new(now: Num, allowances: Allowances) -> Self {
        // All that an outage has held up may run at once.
        let burst = allowances.inputs.max(PENDING_INPUTS as u32);
        Self {
            packets: Bucket::full(now, PACKETS_PER_SECOND, PACKETS_PER_SECOND),
            inputs: Bucket::full(Num::ZERO, allowances.inputs, burst),
            remembered_until: now,
            last_session: 0,
            next_welcome: now,
            paid_at: now,
            bytes_per_second: allowances.bytes,
        }
    }

    /// Returns whether a packet may be read.
    pub fn knock(&mut self, now: Num) -> bool {
        self.remember(now);
        self.packets.take_one(now)
    }

    pub fn remember(&mut self, now: Num) {
        self.remembered_until = now + MEMORY;
    }

    pub fn can_be_forgotten(&self, now: Num) -> bool {
        self.remembered_until.max(self.paid_at) <= now
    }

    pub fn may_be_welcomed(&self, now: Num) -> bool {
        self.next_welcome <= now
    }

    /// Returns the new session's id. The next waits until all before this one are paid for, so one return is prompt.
    pub fn welcome(&mut self, now: Num) -> u8 {
        (self.next_welcome, self.paid_at) = (self.paid_at.max(now + BETWEEN_WELCOMES), self.paid_at.max(now));
        self.last_session = self.last_session.wrapping_add(1);
        self.last_session
    }

    /// For a welcome or a session's first state, which the byte budget does not hold back.
    pub fn charge(&mut self, bytes: usize) {
        self.paid_at += count(bytes) / count(self.bytes_per_second);
    }

    /// For when it is the server that needs a new session.
    pub fn forgive(&mut self) {
        (self.next_welcome, self.paid_at) = (Num::ZERO, Num::ZERO);
    }
}
