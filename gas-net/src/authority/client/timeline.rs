//! A client's two clocks: one ahead of the server for its own actors, and one behind for proxies.

use gas_core::Num;

use crate::bucket::count;
use crate::clock::{Dial, Samples, Schedule, blend, millis, seconds, slack_for};
use crate::limits::PREDICTION;

#[derive(Debug)]
pub(super) struct Timeline {
    pub schedule: Schedule,
    pub predicts: bool,
    pub max_rewind: u32,
    /// The ticks of the world, and of the last state.
    pub tick: u32,
    pub confirmed: u32,
    /// The server's reading less the time here: as an update arrives there, and as a state arrives here.
    uplink: Samples,
    downlink: Samples,
    loss: Option<Num>,
    pub round_trip: Option<Num>,
    ahead: Dial,
    behind: Dial,
    pub buffer: Num,
}

impl Timeline {
    pub fn new(schedule: Schedule, tick: u32) -> Self {
        Self {
            schedule,
            predicts: true,
            max_rewind: 0,
            tick,
            confirmed: tick,
            uplink: Samples::default(),
            downlink: Samples::default(),
            loss: None,
            round_trip: None,
            ahead: Dial::default(),
            behind: Dial::default(),
            buffer: Num::ZERO,
        }
    }

    /// `missed` has a bit for each of the last 32 states.
    pub fn note_state(&mut self, now: Num, tick: u32, uplink: Option<Num>, missed: u32) {
        self.confirmed = tick;
        let downlink = self.schedule.reading(tick) - now;
        self.downlink.add(now, downlink);
        if let Some(uplink) = uplink {
            self.uplink.add(now, uplink);
            self.round_trip = Some(blend(self.round_trip, (uplink - downlink).max(Num::ZERO)));
        }
        self.loss = Some(blend(self.loss, count(missed.count_ones()) / count(u32::BITS)));
    }

    pub fn furthest(&self, confirmed: u32) -> u32 {
        confirmed.saturating_add(self.schedule.tick_at(seconds(PREDICTION)).max(4))
    }

    /// Moves both clocks, and returns the tick that the world should reach.
    pub fn follow(&mut self, now: Num) -> u32 {
        if self.schedule.start.is_none() {
            // Nothing moves yet, so nobody sees a jump.
            (self.ahead, self.behind, self.tick) = (Dial::default(), Dial::default(), self.confirmed);
        }
        if let Some(slowest) = self.downlink.low() {
            let gap = self.schedule.reading(self.schedule.ticks_between_states());
            self.behind.follow(now, now + slowest - gap - gap);
        }
        let Some(slowest) = self.uplink.high().filter(|_| self.predicts) else { return self.confirmed };
        let (tick, slack) = (self.schedule.reading(1), slack_for(self.loss.unwrap_or_default()));
        let reading = self.ahead.follow(now, now + slowest + tick + slack);
        self.buffer = reading - tick - now - slowest;
        self.schedule.tick_at(reading).min(self.furthest(self.confirmed))
    }

    pub fn own_time(&self) -> Num {
        let [earliest, latest] = [self.tick, self.tick.saturating_add(1)].map(|tick| self.schedule.reading(tick));
        self.schedule.world_time_at(self.ahead.reading().clamp(earliest, latest))
    }

    fn proxy_reading(&self) -> Num {
        self.behind.reading().min(self.schedule.reading(self.confirmed))
    }

    pub fn proxy_time(&self) -> Num {
        self.schedule.world_time_at(self.proxy_reading())
    }

    /// The tick that is nearest to where proxies are drawn.
    pub fn proxy_tick(&self) -> u32 {
        self.schedule.tick_at(self.proxy_reading() + self.schedule.reading(1) * millis(500))
    }
}
