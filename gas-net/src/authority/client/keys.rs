//! Inputs that await their verdicts.

use std::collections::{BTreeMap, VecDeque};

use gas_core::ActorId;

use crate::authority::Verdict;
use crate::input::{Deed, Stamp};

/// Names one input of one client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PredictionKey(pub(super) u64);

#[derive(Clone, Debug)]
pub(super) struct Pending {
    pub key: PredictionKey,
    pub number: u32,
    pub stamp: Stamp,
    /// The ticks at which it was made, and at which it is now expected to run.
    pub tick: u32,
    pub expected: u32,
    /// The tick at which the proxies were shown.
    pub seen: u32,
    pub by: ActorId,
    pub deed: Deed,
    /// Whether it has started a `LocalOnly` run.
    pub began_local: bool,
}

#[derive(Debug, Default)]
pub(super) struct Keys {
    pub seat: u32,
    /// The number of the last input.
    pub last: u32,
    /// In order, with no gaps.
    pub unexecuted: VecDeque<Pending>,
    /// Presses that the server's world has queued.
    queued: Vec<Pending>,
}

impl Keys {
    pub fn len(&self) -> usize {
        self.unexecuted.len() + self.queued.len()
    }

    /// Whether a server whose last input is `received` can take all that follow from here.
    pub fn go_on_from(&self, received: u32) -> bool {
        let answered = self.unexecuted.front().map_or(self.last, |input| input.number - 1);
        (answered..=self.last).contains(&received)
    }

    /// `news` has the inputs that were not simply confirmed, with `None` for one that is queued.
    pub fn judge(&mut self, executed: u32, news: &BTreeMap<u32, Option<Verdict>>) -> Vec<(Pending, Verdict)> {
        let mut judged = Vec::new();
        let queued = std::mem::take(&mut self.queued).into_iter().map(|input| (input, None));
        let run = std::iter::from_fn(|| self.unexecuted.pop_front_if(|input| input.number <= executed));
        for (input, otherwise) in queued.chain(run.map(|input| (input, Some(Verdict::Confirmed)))) {
            match news.get(&input.number).copied().unwrap_or(otherwise) {
                Some(verdict) => judged.push((input, verdict)),
                None => self.queued.push(input),
            }
        }
        judged
    }

    pub fn abandon(&mut self) -> Vec<Pending> {
        self.queued.drain(..).chain(self.unexecuted.drain(..)).collect()
    }
}
