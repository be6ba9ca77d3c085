//! Time. A hub's clock has a *reading* in seconds, which counts ticks from before the match starts.

use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::time::Duration;

use gas_core::Num;
use serde::{Deserialize, Serialize};

use crate::limits::{PREDICTION, RATE};

pub(crate) const USUAL_RATE: NonZeroU32 = NonZeroU32::new(60).unwrap();

/// A clock that is out by more than this jumps or waits, where otherwise it would dilate.
const TOO_FAR: Num = millis(500);
/// The most by which a clock runs fast or slow.
const DILATION: Num = millis(50);

/// The most jitter that a clock allows for. A packet that is slower still was held up by a hitch.
const MOST_JITTER: Num = millis(250);

/// Time to spare for an input, beyond a tick, on a link that loses nothing.
const SLACK: Num = millis(20);
/// More of it for one that loses everything, so that an input's repeats are also in time.
const SLACK_FOR_LOSS: Num = millis(200);

pub(crate) const fn millis(count: i64) -> Num {
    Num::from_millionths(count.saturating_mul(1000))
}

pub(crate) fn whole_millis(time: Num) -> i64 {
    time.millionths().div_euclid(1000)
}

pub(crate) fn seconds(duration: Duration) -> Num {
    Num::from_millionths(duration.as_micros().try_into().unwrap_or(i64::MAX))
}

pub(crate) fn duration(seconds: Num) -> Duration {
    Duration::from_micros(seconds.millionths().try_into().unwrap_or(0))
}

/// `loss` is the share of packets that are lost.
pub(crate) fn slack_for(loss: Num) -> Num {
    SLACK + SLACK_FOR_LOSS * loss
}

/// The ticks within which every player will have heard of something before their own clock gets there, though some
/// packets are lost.
pub(crate) fn countdown(schedule: &Schedule, longest_round_trip: Option<Num>) -> u32 {
    let span = |trip: Num| (trip + trip).min(seconds(PREDICTION)) + millis(400);
    longest_round_trip.map_or(1, |trip| schedule.ticks_in(span(trip)) + 4)
}

/// How ticks map to world time. The world stands still before `start` and after `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schedule {
    pub rate: NonZeroU32,
    /// World time at the start.
    pub base: Num,
    pub start: Option<u32>,
    pub end: Option<u32>,
}

impl Schedule {
    pub fn new(rate: NonZeroU32, base: Num) -> Self {
        let most = NonZeroU32::new(RATE).expect("the limit is not 0");
        Self { rate: rate.min(most), base, start: None, end: None }
    }

    pub fn reading(&self, tick: u32) -> Num {
        Num::tick_end(tick.into(), self.rate)
    }

    /// The last tick that is over at this reading.
    pub fn tick_at(&self, reading: Num) -> u32 {
        let scaled = (i128::from(reading.millionths().max(0)) + 1) * i128::from(self.rate.get()) - 1;
        (scaled / 1_000_000).try_into().unwrap_or(u32::MAX)
    }

    /// How many ticks it takes to cover a span.
    pub fn ticks_in(&self, span: Num) -> u32 {
        let ticks = self.tick_at(span);
        ticks.saturating_add((self.reading(ticks) < span).into())
    }

    pub fn is_sound(&self) -> bool {
        self.rate.get() <= RATE
    }

    /// About 30 states are sent in a second.
    pub fn ticks_between_states(&self) -> u32 {
        (self.rate.get() / 30).max(1)
    }

    pub fn world_time(&self, tick: u32) -> Num {
        self.base + self.reading(tick.min(self.end.unwrap_or(tick)).saturating_sub(self.start.unwrap_or(tick)))
    }

    /// As `world_time`, between ticks.
    pub fn world_time_at(&self, reading: Num) -> Num {
        let tick = self.tick_at(reading);
        (self.world_time(tick) + (reading - self.reading(tick)).max(Num::ZERO))
            .min(self.world_time(tick.saturating_add(1)))
    }

    pub fn end_at(&mut self, tick: u32) {
        let start = *self.start.get_or_insert(tick);
        self.end.get_or_insert(tick.max(start));
    }

    pub fn since_start(&self, tick: u32) -> u32 {
        tick.saturating_sub(self.start.unwrap_or(tick))
    }

    pub fn has_started(&self, tick: u32) -> bool {
        self.start.is_some_and(|start| start <= tick)
    }

    pub fn has_ended(&self, tick: u32) -> bool {
        self.end.is_some_and(|end| end <= tick)
    }

    pub fn is_running(&self, tick: u32) -> bool {
        self.has_started(tick) && !self.has_ended(tick)
    }

    /// Whether world time moves on the way to this tick.
    pub fn moves(&self, tick: u32) -> bool {
        tick.checked_sub(1).is_some_and(|before| self.is_running(before))
    }
}

/// A hub's clock. What it cannot catch up with after a stall, it forgets.
#[derive(Debug, Default)]
pub(crate) struct Metronome {
    origin: Option<Num>,
    /// How much it has forgotten, and what it read when last asked.
    pub slipped: Num,
    pub last: Num,
}

impl Metronome {
    pub fn read(&mut self, now: Num, schedule: &Schedule, tick: u32) -> Num {
        let elapsed = now - *self.origin.get_or_insert(now);
        self.slipped = self.slipped.max(elapsed - schedule.reading(tick.saturating_add(1)) - TOO_FAR);
        self.last = elapsed - self.slipped;
        self.last
    }
}

/// A clock that follows another. It never runs backwards.
#[derive(Debug, Default)]
pub(crate) struct Dial {
    /// When it was last moved, and to what.
    last: Option<(Num, Num)>,
}

impl Dial {
    pub fn follow(&mut self, now: Num, target: Num) -> Num {
        let (then, before) = self.last.unwrap_or((now, target));
        let (free, most) = (before + (now - then), (now - then) * DILATION);
        let reading = match target - free {
            error if error > TOO_FAR => target,
            error if error < -TOO_FAR => before.max(target),
            error => free + error.clamp(-most, most),
        };
        self.last = Some((now, reading));
        reading
    }

    pub fn reading(&self) -> Num {
        self.last.map_or(Num::ZERO, |last| last.1)
    }
}

/// The samples of the last few seconds in which there were any.
#[derive(Debug, Default)]
pub(crate) struct Samples(VecDeque<(Num, Num)>);

impl Samples {
    const SPAN: Num = millis(3000);
    const MOST: usize = 256;
    /// These outlast a gap, so that the first sample after a hitch is not all that there is.
    const FEWEST: usize = 8;

    pub fn add(&mut self, now: Num, sample: Num) {
        while self.0.len() >= Self::MOST || (self.0.len() >= Self::FEWEST && now - self.0[0].0 > Self::SPAN) {
            self.0.pop_front();
        }
        self.0.push_back((now, sample));
    }

    /// The least and the greatest.
    fn range(&self) -> Option<(Num, Num)> {
        let all = || self.0.iter().map(|sample| sample.1);
        all().min().zip(all().max())
    }

    /// The greatest that jitter accounts for.
    pub fn high(&self) -> Option<Num> {
        let (least, _) = self.range()?;
        self.0.iter().map(|sample| sample.1).filter(|&sample| sample - least <= MOST_JITTER).max()
    }

    /// The least that jitter accounts for.
    pub fn low(&self) -> Option<Num> {
        let (_, greatest) = self.range()?;
        self.0.iter().map(|sample| sample.1).filter(|&sample| greatest - sample <= MOST_JITTER).min()
    }
}

/// Moves an average an eighth of the way to a sample.
pub(crate) fn blend(average: Option<Num>, sample: Num) -> Num {
    average.map_or(sample, |average| average + (sample - average) * millis(125))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reading_gives_back_its_tick() {
        for rate in [1, 7, 60, 144, 1000] {
            let schedule = Schedule::new(rate.try_into().unwrap(), Num::ZERO);
            for tick in 1..3000 {
                let (reading, hair) = (schedule.reading(tick), Num::from_millionths(1));
                assert_eq!([reading - hair, reading].map(|it| schedule.tick_at(it)), [tick - 1, tick]);
                assert_eq!([reading, reading + hair].map(|it| schedule.ticks_in(it)), [tick, tick + 1]);
            }
        }
    }

    #[test]
    fn a_dial_dilates_when_near_and_jumps_or_waits_when_far() {
        let after_a_second = |target| {
            let mut dial = Dial::default();
            dial.follow(Num::ZERO, millis(10_000));
            whole_millis(dial.follow(Num::ONE, millis(target)))
        };
        assert_eq!(
            [11_020, 11_400, 10_600, 13_000, 5000].map(after_a_second),
            [11_020, 11_050, 10_950, 13_000, 10_000]
        );
    }
}
