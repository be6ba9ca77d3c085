//! Each workload by hand, on plain arrays: no names, no rules, no events.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::hint::black_box;

use gas_workloads::{ACTORS, held_tags, shuffled};

use crate::FULL_HEALTH;
use crate::timing::Work;

pub struct Hit {
    order: Vec<usize>,
    health: Vec<i64>,
}

impl Default for Hit {
    fn default() -> Self {
        Self { order: shuffled(ACTORS), health: vec![FULL_HEALTH; ACTORS] }
    }
}

impl Work for Hit {
    fn lap(&mut self) {
        self.order.iter().for_each(|&actor| self.health[actor] = (self.health[actor] - black_box(1)).max(0));
    }

    fn values(&mut self) -> Vec<i64> {
        self.health.clone()
    }
}

pub struct Buff {
    order: Vec<usize>,
    /// Each actor's percentages, with when they expire.
    buffs: Vec<Vec<(i64, u64)>>,
}

impl Default for Buff {
    fn default() -> Self {
        Self { order: shuffled(ACTORS), buffs: vec![Vec::new(); ACTORS] }
    }
}

fn power_and_attack(buffs: &[(i64, u64)]) -> [i64; 2] {
    let power = 100 * (100 + black_box(buffs).iter().map(|buff| buff.0).sum::<i64>()) / 100;
    [power, power * 2]
}

impl Work for Buff {
    fn lap(&mut self) {
        for &actor in &self.order {
            let buffs = &mut self.buffs[actor];
            buffs.push((20, 100_000_000));
            assert_eq!(power_and_attack(buffs), [120, 240]);
            buffs.pop();
            assert_eq!(power_and_attack(buffs), [100, 200]);
        }
    }

    fn values(&mut self) -> Vec<i64> {
        self.buffs.iter().flat_map(|buffs| power_and_attack(buffs)).collect()
    }
}

/// Every period is the same, so a queue keeps the ticks in order.
pub struct Tick {
    ticks: u64,
    due: VecDeque<(u64, usize)>,
    expiries: std::collections::BinaryHeap<Reverse<u64>>,
    health: Vec<i64>,
}

impl Tick {
    pub fn new(periodic: usize) -> Self {
        let due = crate::phases(periodic).map(|(actor, phase)| (1_000_000 + phase, actor)).collect();
        let expiries = std::iter::repeat_n(Reverse(100_000_000_000_000), (3 + periodic) * ACTORS).collect();
        Self { ticks: 60, due, expiries, health: vec![FULL_HEALTH; ACTORS] }
    }

    fn once(&mut self) {
        self.ticks += 1;
        let now = self.ticks * 1_000_000 / 60;
        while let Some((time, actor)) = self.due.pop_front_if(|next| next.0 <= now) {
            self.health[actor] = (self.health[actor] - 1).max(0);
            self.due.push_back((time + 1_000_000, actor));
        }
        assert!(self.expiries.peek().is_some_and(|first| first.0 > now));
    }
}

impl Work for Tick {
    fn lap(&mut self) {
        (0..60).for_each(|_| black_box(&mut *self).once());
    }

    fn values(&mut self) -> Vec<i64> {
        self.health.iter().flat_map(|&health| [health, 160]).collect()
    }
}

pub struct Tag {
    order: Vec<usize>,
    bits: Vec<u64>,
}

impl Default for Tag {
    fn default() -> Self {
        Self { order: shuffled(ACTORS), bits: (0..ACTORS).map(|it| held_tags(it).map(|tag| 1 << tag).sum()).collect() }
    }
}

impl Tag {
    fn answers(&self) -> impl Iterator<Item = bool> {
        self.order.iter().map(|&actor| self.bits[actor] & black_box(0xff << 40) != 0)
    }
}

impl Work for Tag {
    fn lap(&mut self) {
        black_box(self.answers().filter(|&has| has).count());
    }

    fn values(&mut self) -> Vec<i64> {
        self.answers().map(i64::from).collect()
    }
}
