//! The ledger that lets each one-off cue reach the host once, however often it is predicted.

use gas_core::net::Flash;
use gas_core::{Event, Num, World};

use crate::input::Stamp;
use crate::limits::PENDING_CUES;

/// Ties a predicted cue to its verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CueId(u64);

/// A cue is `Predicted` and then `Confirmed` or `Cancelled`, or just `Confirmed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CueStatus {
    /// This machine expects it.
    Predicted,
    /// It has happened.
    Confirmed,
    /// It was predicted, and did not happen.
    Cancelled,
}

/// News of a one-off cue.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CueNews {
    /// Which cue.
    pub id: CueId,
    /// What has become of it.
    pub status: CueStatus,
    /// Whether this is the first news of it. Play it then, and only then.
    pub is_new: bool,
    /// A `Cue` or a `Guide`. Once confirmed, it has the true time and amount.
    pub event: Event,
}

/// What a cue is known by. It has no time in it, so a late input's cue is still the same cue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pedigree {
    stamp: Stamp,
    definitions: [Option<u32>; 4],
    /// The birth numbers of its actor and, where no stamp says more, its source.
    actors: [u32; 2],
}

impl Pedigree {
    /// `stamp` is the flash's, or none if that cannot be predicted.
    pub fn new(flash: &Flash, stamp: Stamp) -> Self {
        let source = if stamp == Stamp::default() { flash.source } else { 0 };
        Self { stamp, definitions: flash.definitions(), actors: [flash.actor.birth_number(), source] }
    }
}

#[derive(Debug)]
struct Entry {
    id: CueId,
    pedigree: Pedigree,
    event: Event,
    /// Later birth numbers were guesses.
    births: u32,
    /// When it was last expected.
    due: Num,
    /// Whether the prediction as it now stands has it.
    foreseen: bool,
}

impl Entry {
    fn may_be(&self, other: Pedigree) -> bool {
        let Pedigree { stamp, definitions, actors } = self.pedigree;
        let may_match = |(ours, theirs): (u32, u32)| ours == theirs || ours.min(theirs) > self.births;
        (stamp, definitions) == (other.stamp, other.definitions) && actors.into_iter().zip(other.actors).all(may_match)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Ledger {
    /// Oldest first.
    pending: Vec<Entry>,
    issued: u64,
    news: Vec<CueNews>,
}

impl Ledger {
    fn find(&self, pedigree: Pedigree, open: impl Fn(&Entry) -> bool) -> Option<usize> {
        let exact = self.pending.iter().position(|entry| open(entry) && entry.pedigree == pedigree);
        exact.or_else(|| self.pending.iter().position(|entry| open(entry) && entry.may_be(pedigree)))
    }

    fn announce(&mut self, status: CueStatus, event: Event) -> CueId {
        self.issued += 1;
        self.news.push(CueNews { id: CueId(self.issued), status, is_new: true, event });
        CueId(self.issued)
    }

    /// Says that all which is predicted is about to be predicted again.
    pub fn begin_replay(&mut self) {
        self.pending.iter_mut().for_each(|entry| entry.foreseen = false);
    }

    /// `births` is how many are certain.
    pub fn predict(&mut self, pedigree: Pedigree, event: Event, births: u32) {
        if let Some(at) = self.find(pedigree, |entry| !entry.foreseen) {
            (self.pending[at].due, self.pending[at].foreseen) = (event.time, true);
        } else if self.pending.len() < PENDING_CUES {
            let id = self.announce(CueStatus::Predicted, event.clone());
            self.pending.push(Entry { id, pedigree, due: event.time, event, births, foreseen: true });
        }
    }

    pub fn confirm(&mut self, pedigree: Pedigree, event: Event) {
        match self.find(pedigree, |_| true).map(|at| self.pending.remove(at)) {
            Some(Entry { id, .. }) => {
                self.news.push(CueNews { id, status: CueStatus::Confirmed, is_new: false, event })
            }
            None => self.play(event),
        }
    }

    /// For a cue that needs nobody's word.
    pub fn play(&mut self, event: Event) {
        self.announce(CueStatus::Confirmed, event);
    }

    /// Says that an input will run later than was thought.
    pub fn postpone(&mut self, stamp: Stamp, by: Num) {
        self.pending.iter_mut().filter(|entry| entry.pedigree.stamp == stamp).for_each(|entry| entry.due += by);
    }

    fn cancel(&mut self, doomed: impl Fn(&Entry) -> bool) {
        let cancelled = self.pending.extract_if(.., |entry| doomed(entry));
        let status = CueStatus::Cancelled;
        self.news.extend(cancelled.map(|Entry { id, event, .. }| CueNews { id, status, is_new: false, event }));
    }

    pub fn cancel_those_of(&mut self, stamp: Stamp) {
        self.cancel(|entry| entry.pedigree.stamp == stamp);
    }

    /// Those that were due before `time`, and are no longer foreseen.
    pub fn cancel_overdue(&mut self, time: Num) {
        self.cancel(|entry| !entry.foreseen && entry.due < time);
    }

    /// After a reload, which may give definitions other numbers. A cue that has lost its own is cancelled.
    pub fn renumber(&mut self, world: &World) {
        self.cancel(|entry| world.flash_of(&entry.event).is_none());
        for Entry { pedigree, event, .. } in &mut self.pending {
            pedigree.definitions = world.flash_of(event).map_or(pedigree.definitions, |flash| flash.definitions());
        }
    }

    pub fn cancel_all(&mut self) {
        self.cancel(|_| true);
    }

    pub fn take_news(&mut self) -> Vec<CueNews> {
        std::mem::take(&mut self.news)
    }
}
