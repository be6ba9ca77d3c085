//! A peer's clock. Inputs are made ahead of the relay, so that they arrive in time, and the world follows them by the
//! input delay. Positions here are in ticks, with fractions.

use gas_core::Num;

use crate::bucket::{Bucket, count};
use crate::clock::{Dial, Samples, Schedule, blend, millis, seconds, slack_for};
use crate::inputs_only::wire::Header;
use crate::inputs_only::{InputDelay, Pacing};
use crate::limits::{CATCH_UP, PREDICTION};

/// A delay that follows the round trip shrinks when it has been this many ticks too long for this much time.
const ROOM_TICKS: u32 = 3;
const ROOM_TIME: Num = millis(5000);
/// The share of a tick by which the delay moves in each.
const EASING: Num = millis(50);
/// Without prediction, inputs may get this much further ahead of a stalled world than the delay.
const LEEWAY: Num = millis(250);

fn whole(ticks: Num) -> u32 {
    ticks.floor_to_int().clamp(0, u32::MAX.into()) as u32
}

#[derive(Debug)]
pub(super) struct Pace {
    pub pacing: Pacing,
    /// The relay's clock, had it never slipped, less the time here: as an update arrives there, and as ticks arrive here.
    uplink: Samples,
    downlink: Samples,
    /// The best downlink sample since the last frame. The others may only have waited for this machine to read them.
    freshest: Option<Num>,
    pub round_trip: Option<Num>,
    slipped: Num,
    /// That of the latest packet.
    number: Option<u8>,
    loss: Num,
    /// How many packets have brought an uplink sample.
    pub heard: u32,
    dial: Dial,
    /// Where inputs are made, and where the world should be.
    inputs_at: Num,
    world_at: Num,
    /// The delay that is wanted, and how far it has moved to that.
    pub delay: u32,
    eased: Num,
    roomy_since: Option<Num>,
    followed_at: Num,
    pub allowance: Bucket,
}

impl Pace {
    pub fn new(now: Num, pacing: Pacing, schedule: &Schedule) -> Self {
        let per_second = schedule.rate.get() * CATCH_UP;
        Self {
            pacing,
            uplink: Samples::default(),
            downlink: Samples::default(),
            freshest: None,
            round_trip: None,
            slipped: Num::ZERO,
            number: None,
            loss: Num::ZERO,
            heard: 0,
            dial: Dial::default(),
            inputs_at: Num::ZERO,
            world_at: Num::ZERO,
            delay: 0,
            eased: Num::ZERO,
            roomy_since: None,
            followed_at: now,
            allowance: Bucket::full(now, per_second, (per_second / 8).max(CATCH_UP)),
        }
    }

    /// `reading` is that of the packet's last tick, and `welcome` is the relay's clock less the time here at that.
    pub fn note(&mut self, now: Num, header: &Header, reading: Num, welcome: Num) {
        let slipped = millis(header.slipped.into());
        self.slipped = self.slipped.max(slipped);
        let downlink = reading + millis(header.late.into()) + slipped - now;
        self.freshest = self.freshest.max(Some(downlink));
        if let Some(uplink) = header.lag.map(|lag| welcome + millis(lag.into())) {
            self.uplink.add(now, uplink);
            self.round_trip = Some(blend(self.round_trip, (uplink - downlink).max(Num::ZERO)));
            self.heard = self.heard.saturating_add(1);
        }
        let step = self.number.map_or(1, |number| header.number.wrapping_sub(number).cast_signed());
        if step > 0 {
            self.number = Some(header.number);
            // An average over about the last 64 packets, with 1 for each that was skipped.
            (1..=step).for_each(|nth| self.loss += (count(u8::from(nth < step)) - self.loss) / 64.into());
        }
    }

    fn follow_delay(&mut self, now: Num, schedule: &Schedule, lead: Num, is_free: bool) {
        let slowest = self.downlink.low().unwrap_or_default();
        let wanted = match self.pacing.input_delay {
            InputDelay::Ticks(ticks) => ticks,
            InputDelay::RoundTrip => schedule.ticks_in(lead - slowest + slack_for(self.loss)),
        };
        let wanted = wanted.min(schedule.ticks_in(seconds(PREDICTION)));
        self.roomy_since = (wanted + ROOM_TICKS <= self.delay).then(|| self.roomy_since.unwrap_or(now));
        let is_fixed = self.pacing.input_delay != InputDelay::RoundTrip;
        if is_free || is_fixed || wanted > self.delay || self.roomy_since.is_some_and(|since| now - since >= ROOM_TIME)
        {
            self.delay = wanted;
        }
        let most = if is_free { Num::MAX } else { (now - self.followed_at) * count(schedule.rate.get()) * EASING };
        self.eased += (count(self.delay) - self.eased).clamp(-most, most);
    }

    /// The world is at `tick`. Until the start is known nothing moves, so nobody sees a jump.
    pub fn follow(&mut self, now: Num, schedule: &Schedule, tick: u32) {
        self.freshest.take().into_iter().for_each(|sample| self.downlink.add(now, sample));
        let Some(slowest) = self.uplink.high() else { return };
        let (lead, is_free) = (
            slowest + schedule.reading(1) + slack_for(self.loss),
            schedule.start.is_none() || self.inputs_at == Num::ZERO,
        );
        if is_free {
            (self.dial, self.inputs_at, self.world_at) = Default::default();
        }
        self.follow_delay(now, schedule, lead, is_free);
        let reading = self.dial.follow(now, now + lead) - self.slipped;
        self.inputs_at = (reading * count(schedule.rate.get())).max(Num::ZERO);
        // When the relay forgets time, this goes back with it, but not past what has been drawn.
        let drawn = self.world_at.min(count(tick) + Num::ONE);
        (self.world_at, self.followed_at) = (drawn.max(self.inputs_at - self.eased), now);
    }

    pub fn is_known(&self) -> bool {
        self.inputs_at > Num::ZERO
    }

    pub fn world_tick(&self) -> u32 {
        whole(self.world_at)
    }

    /// How far the clock is from the world's `tick` to the next.
    pub fn fraction(&self, tick: u32) -> Num {
        (self.world_at - Num::from_millionths(i64::from(tick) * 1_000_000)).clamp(Num::ZERO, Num::ONE)
    }

    /// Inputs are made a tick ahead and a tick takes time to come back, so a window of one would always stall.
    pub fn window(&self, schedule: &Schedule) -> u32 {
        match schedule.ticks_in(seconds(self.pacing.prediction.min(PREDICTION))) {
            0 => 0,
            ticks => ticks.max(2),
        }
    }

    /// The tick for an input that is made when the world is at `tick`. It keeps near that, so that a peer which falls
    /// behind holds up those who wait for it.
    pub fn input_tick(&self, schedule: &Schedule, tick: u32) -> u32 {
        let leeway = if self.window(schedule) > 0 { 0 } else { schedule.ticks_in(LEEWAY).max(2) };
        let delay = whole(self.eased + Num::from_millionths(999_999));
        whole(self.inputs_at).min(tick.saturating_add(delay).saturating_add(leeway))
    }
}
