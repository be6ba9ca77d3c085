//! How the cost of one unit of work follows the size of a workload.

use gas_workloads::growth::{Expiry, buffs_among, buffs_in_a_library_of, changes_read_by, ticks_among};
use gas_workloads::{Brawl, Tick};

use crate::timing::nanos;

pub struct Series {
    pub name: &'static str,
    /// What the size counts.
    pub of: &'static str,
    pub sizes: &'static [usize],
    /// Whether a round does one unit of work for each of those, or one in all.
    pub is_for_each: bool,
    pub measure: fn(usize) -> Rounds,
}

/// Nanoseconds for one round.
pub struct Rounds {
    pub mean: f64,
    pub worst: f64,
}

/// After a tenth as many to warm up. The mean is of one batch, since reading the clock takes longer than a small round.
fn rounds(count: usize, mut round: impl FnMut()) -> Rounds {
    (0..count / 10).for_each(|_| round());
    let mean = nanos(|| (0..count).for_each(|_| round())) / count as f64;
    Rounds { mean, worst: (0..count).map(|_| nanos(&mut round)).fold(0.0, f64::max) }
}

fn tick(actors: usize) -> Rounds {
    let mut tick = Tick::new(actors, 2);
    let times = rounds(600, || tick.once());
    tick.check();
    times
}

/// Its fights are younger than those of the *brawl* figure, or the largest would take minutes to age.
fn brawl(actors: usize) -> Rounds {
    let mut brawl = Brawl::new(actors, 4, 0);
    let times = rounds(120, || brawl.once());
    brawl.check();
    times
}

fn expiry(effects: usize) -> Rounds {
    let mut expiry = Expiry::new(effects);
    let mut round = |_| {
        expiry.prepare();
        nanos(|| expiry.once())
    };
    round(0);
    let times = Vec::from_iter((0..100).map(round));
    Rounds { mean: times.iter().sum::<f64>() / 100.0, worst: times.into_iter().fold(0.0, f64::max) }
}

const CROWDS: &[usize] = &[1_000, 10_000, 100_000];
const EFFECTS: &[usize] = &[10, 100, 1_000];
const HUNDREDFOLD: &[usize] = &[100, 10_000];

pub const SERIES: [Series; 7] = [
    Series { name: "tick", of: "actors", sizes: CROWDS, is_for_each: true, measure: tick },
    Series { name: "brawl", of: "actors", sizes: CROWDS, is_for_each: true, measure: brawl },
    Series {
        name: "tick of one actor",
        of: "effects",
        sizes: EFFECTS,
        is_for_each: true,
        measure: |size| rounds(60_000, ticks_among(size)),
    },
    Series {
        name: "buff on one actor",
        of: "other effects",
        sizes: EFFECTS,
        is_for_each: false,
        measure: |size| rounds(100_000, buffs_among(size)),
    },
    Series {
        name: "buff with a tag",
        of: "tags and attributes",
        sizes: HUNDREDFOLD,
        is_for_each: false,
        measure: |size| rounds(100_000, buffs_in_a_library_of(size)),
    },
    Series { name: "expiry on one tick", of: "effects", sizes: HUNDREDFOLD, is_for_each: true, measure: expiry },
    Series {
        name: "change read live",
        of: "readers",
        sizes: HUNDREDFOLD,
        is_for_each: true,
        measure: |size| rounds(100, changes_read_by(size)),
    },
];
