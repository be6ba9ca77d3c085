//! Timing several sides in turns, so that the machine's moods fall on all alike.

use std::time::Instant;

use serde_json::{Value, json};

/// One way to do a workload.
pub trait Work {
    /// Visits each actor once, or plays a second.
    fn lap(&mut self);

    /// What it has come to. It is the same on all sides.
    fn values(&mut self) -> Vec<i64>;
}

pub struct Side {
    pub name: &'static str,
    /// In one turn.
    pub laps: u32,
    pub work: Box<dyn Work>,
}

/// Nanoseconds for each unit of work, in order.
pub struct Times(Vec<f64>);

impl Times {
    pub fn new(mut times: Vec<f64>) -> Self {
        times.sort_by(f64::total_cmp);
        Self(times)
    }

    pub fn quartile(&self, nth: usize) -> f64 {
        self.0[(self.0.len() - 1) * nth / 4]
    }

    pub fn median(&self) -> f64 {
        self.quartile(2)
    }

    pub fn json(&self) -> Value {
        let [min, q1, median, q3, max] = [0, 1, 2, 3, 4].map(|nth| self.quartile(nth));
        json!({"median_ns": median, "q1_ns": q1, "q3_ns": q3, "min_ns": min, "max_ns": max})
    }

    /// The median, and half of the span between the quartiles.
    pub fn shown(&self) -> String {
        format!("{} ±{:.0}%", duration(self.median()), 50.0 * (self.quartile(3) - self.quartile(1)) / self.median())
    }
}

pub fn duration(nanos: f64) -> String {
    let (size, unit) = [(1e6, "ms"), (1e3, "µs")].into_iter().find(|unit| nanos >= unit.0).unwrap_or((1.0, "ns"));
    let decimals = 2 - (nanos / size).log10().clamp(0.0, 2.0) as usize;
    format!("{:.decimals$} {unit}", nanos / size)
}

pub fn nanos(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_nanos() as f64
}

/// The first two thirds of a turn are not timed. The side before has filled the caches, and some take a dozen laps to
/// give them back.
pub fn in_turns(sides: &mut [Side], turns: usize, units_in_a_lap: usize) -> Vec<(&'static str, Times)> {
    let mut times = vec![Vec::new(); sides.len()];
    for _ in 0..turns {
        for (Side { laps, work, .. }, times) in sides.iter_mut().zip(&mut times) {
            (0..2 * *laps).for_each(|_| work.lap());
            times.push(nanos(|| (0..*laps).for_each(|_| work.lap())) / (*laps as usize * units_in_a_lap) as f64);
        }
    }
    let ours = sides[0].work.values();
    for side in &mut sides[1..] {
        assert!(side.work.values() == ours, "{} ends with other values than gas", side.name);
    }
    sides.iter().zip(times).map(|(side, times)| (side.name, Times::new(times))).collect()
}
