//! The workloads that have a target, and the figure that each comes to.

use gas_workloads::{ACTORS, Brawl, Buff, Hit, Rollback, Tag, Tick};

use crate::plain;
use crate::timing::{Side, Times, Work, in_turns, nanos};

const TURNS: usize = 31;
const PLAIN: &str = "plain arrays";
/// A yardstick too: it goes round the peer, whose manual has every effect added by its command.
const BARE_ENTITIES: &str = "entities spawned by hand";
/// The opening volley is over by then.
pub const BRAWL_AGE: u64 = 30;

pub struct Workload {
    pub name: &'static str,
    pub unit: &'static str,
    pub must_reach: f64,
    pub goal: f64,
    pub measure: fn() -> Measured,
}

pub struct Measured {
    /// There is none without a peer.
    pub figure: Option<f64>,
    pub times: Vec<(&'static str, Times)>,
}

const FASTER: &str = "times as fast as the peer";

pub const WORKLOADS: [Workload; 8] = [
    Workload { name: "hit", unit: FASTER, must_reach: 15.0, goal: 30.0, measure: hit },
    Workload { name: "buff", unit: FASTER, must_reach: 2.0, goal: 5.0, measure: buff },
    Workload { name: "tick", unit: FASTER, must_reach: 5.0, goal: 15.0, measure: || tick(2, [2, 2, 2]) },
    Workload { name: "idle", unit: FASTER, must_reach: 1000.0, goal: 5000.0, measure: || tick(0, [5000, 5000, 2]) },
    Workload { name: "tag", unit: FASTER, must_reach: 2.0, goal: 5.0, measure: tag },
    Workload { name: "brawl", unit: "times the cost for each actor", must_reach: 2.0, goal: 1.2, measure: brawl },
    Workload { name: "rollback", unit: "times 8 plain ticks", must_reach: 3.0, goal: 1.5, measure: rollback },
    Workload { name: "memory", unit: "bytes for each actor", must_reach: 1200.0, goal: 700.0, measure: memory },
];

impl Workload {
    pub fn is_reached_by(&self, figure: f64, target: f64) -> bool {
        if self.goal > self.must_reach { figure >= target } else { figure <= target }
    }
}

fn side(name: &'static str, laps: u32, work: impl Work + 'static) -> Side {
    Side { name, laps, work: Box::new(work) }
}

/// The first side is ours. The fastest of the peers gives the figure.
fn race(mut sides: Vec<Side>, units_in_a_lap: usize) -> Measured {
    let times = in_turns(&mut sides, TURNS, units_in_a_lap);
    let peer = times[1..]
        .iter()
        .filter(|side| ![PLAIN, BARE_ENTITIES].contains(&side.0))
        .map(|side| side.1.median())
        .min_by(f64::total_cmp);
    Measured { figure: peer.map(|peer| peer / times[0].1.median()), times }
}

fn hit() -> Measured {
    let sides = vec![
        side("gas", 10, Hit::default()),
        side(PLAIN, 10, plain::Hit::default()),
        #[cfg(feature = "peers")]
        side("bevy_gauge", 10, crate::peers::gauge::Hit::default()),
    ];
    race(sides, ACTORS)
}

fn buff() -> Measured {
    let sides = vec![
        side("gas", 5, Buff::default()),
        side(PLAIN, 5, plain::Buff::default()),
        #[cfg(feature = "peers")]
        side("bevy_alchemy", 5, crate::peers::alchemy::Buff::new(false)),
        #[cfg(feature = "peers")]
        side(BARE_ENTITIES, 5, crate::peers::alchemy::Buff::new(true)),
    ];
    race(sides, ACTORS)
}

fn tick(periodic: usize, laps: [u32; 3]) -> Measured {
    let sides = vec![
        side("gas", laps[0], Tick::new(ACTORS, periodic)),
        side(PLAIN, laps[1], plain::Tick::new(periodic)),
        #[cfg(feature = "peers")]
        side("bevy_alchemy", laps[2], crate::peers::alchemy::Tick::new(periodic)),
    ];
    race(sides, 60)
}

fn tag() -> Measured {
    #[cfg(feature = "peers")]
    use {crate::peers::tags, bevy_gameplay_tag::GameplayTagContainer, bevy_gameplay_tag::GameplayTagCountContainer};
    let sides = vec![
        side("gas", 100, Tag::default()),
        side(PLAIN, 100, plain::Tag::default()),
        #[cfg(feature = "peers")]
        side("bevy_gameplay_tag, counted", 100, tags::Tag::<GameplayTagCountContainer>::default()),
        #[cfg(feature = "peers")]
        side("bevy_gameplay_tag, sorted", 100, tags::Tag::<GameplayTagContainer>::default()),
    ];
    race(sides, ACTORS)
}

/// The times are for a tick. Both fights are of one age throughout.
fn brawl() -> Measured {
    let (mut brawls, mut times) = ([1_000, 10_000].map(|actors| Brawl::new(actors, BRAWL_AGE, 0)), [vec![], vec![]]);
    for _ in 0..TURNS {
        for (brawl, times) in brawls.iter_mut().zip(&mut times) {
            (0..6).for_each(|_| brawl.once());
            times.push(nanos(|| (0..30).for_each(|_| brawl.once())) / 30.0);
        }
    }
    brawls.iter().for_each(Brawl::check);
    let [small, large] = times.map(Times::new);
    let figure = large.median() / 10.0 / small.median();
    Measured { figure: Some(figure), times: vec![("1,000 actors", small), ("10,000 actors", large)] }
}

/// The times of 8 plain ticks, and of a rewind with the same ticks of the same fight played again.
fn plain_and_rolled_back(idle: usize) -> [Times; 2] {
    const ROUNDS: usize = 40;
    let (mut plain, mut rollback, mut times) = (Brawl::new(100, 60, idle), Rollback::new(idle), [vec![], vec![]]);
    for _ in 0..TURNS {
        times[0].push(nanos(|| (0..8 * ROUNDS).for_each(|_| plain.once())) / ROUNDS as f64);
        let round = |_| {
            let time = nanos(|| rollback.once());
            (0..8).for_each(|_| rollback.move_on());
            time
        };
        times[1].push((0..ROUNDS).map(round).sum::<f64>() / ROUNDS as f64);
    }
    (0..8).for_each(|_| plain.once());
    plain.check();
    assert!(plain.world().diff(rollback.world()).is_none(), "rewinding has changed the fight");
    times.map(Times::new)
}

/// The figure is the worse of the two.
fn rollback() -> Measured {
    let both = [0, 10_000].map(plain_and_rolled_back);
    let figure = both.iter().map(|[plain, again]| again.median() / plain.median()).max_by(f64::total_cmp);
    let names = ["8 plain ticks", "rewind and replay", "8 plain ticks, 10,000 idle", "rewind and replay, 10,000 idle"];
    Measured { figure, times: names.into_iter().zip(both.into_iter().flatten()).collect() }
}

fn memory() -> Measured {
    let mut tick = None;
    let counted = allocation_counter::measure(|| tick.insert(Tick::new(ACTORS, 2)).lap());
    Measured { figure: Some(counted.bytes_current as f64 / ACTORS as f64), times: Vec::new() }
}
