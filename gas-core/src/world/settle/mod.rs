//! How a change spreads. It first settles whole, through live formulas in rank order, and is only then announced.

mod announce;
mod dirty;
mod mark;

use std::ops::Range;

use super::Sim;
use super::actor::Serial;
use super::frame::Blame;
use crate::id::ActorIx;
use crate::library::Settled;
use announce::Change;
pub(crate) use announce::Task;
use dirty::Dirty;

/// Something live that must be looked at once values have settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Review {
    Effect(ActorIx, Serial),
    Run(ActorIx, Serial),
    Speed(ActorIx),
}

/// `changes` and `tasks` are stacks: those of changes that are being announced, then those of the one at hand.
#[derive(Debug, Default)]
pub(crate) struct Unsettled {
    dirty: Dirty,
    reviews: Vec<Review>,
    changes: Vec<Change>,
    tasks: Vec<Task>,
    announcing: Vec<Range<usize>>,
    tasks_announcing: usize,
}

impl Unsettled {
    #[inline]
    fn first_change(&self) -> usize {
        self.announcing.last().map_or(0, |range| range.end)
    }

    /// Whether nothing has been marked, noted or planned since the last settling.
    #[inline]
    pub fn is_settled(&self) -> bool {
        self.dirty.is_empty()
            && self.reviews.is_empty()
            && self.changes.len() == self.first_change()
            && self.tasks.len() == self.tasks_announcing
    }
}

impl Sim<'_> {
    /// Works out everything that is marked, and what that marks.
    #[inline]
    pub fn propagate(&mut self) {
        while let Some((rank, actor)) = self.w.scratch.unsettled.dirty.take() {
            match self.lib.live.at(rank) {
                Settled::Base(attribute) => self.derive_base(actor, attribute),
                Settled::Current(attribute) => _ = self.recompute(actor, attribute),
                Settled::Activity(effect) => self.review_activity(actor, effect),
            }
        }
    }

    /// Settles the change at hand and announces it, with all that this causes.
    pub fn settle(&mut self, blame: Blame<'_>) {
        if !self.w.scratch.unsettled.dirty.is_empty() {
            self.propagate();
        }
        if !self.w.scratch.arrivals.is_empty() {
            self.follow_starting_values();
        }
        if !self.w.scratch.unsettled.reviews.is_empty() {
            self.make_reviews();
        }
        let first = self.w.scratch.unsettled.first_change();
        let heard = self.w.scratch.unsettled.changes.len() > first && self.report_changes(first, blame);
        let unsettled = &self.w.scratch.unsettled;
        if heard || unsettled.tasks.len() > unsettled.tasks_announcing {
            self.announce(blame);
        }
        self.w.scratch.unsettled.changes.truncate(first);
    }

    #[inline(never)]
    fn make_reviews(&mut self) {
        let mut reviews = std::mem::take(&mut self.w.scratch.unsettled.reviews);
        reviews.sort_unstable();
        reviews.dedup();
        for review in reviews.drain(..) {
            match review {
                Review::Effect(actor, serial) => self.review_removal(actor, serial),
                Review::Run(actor, serial) => self.review_run(actor, serial),
                Review::Speed(actor) => self.review_speed(actor),
            }
        }
        self.w.scratch.unsettled.reviews = reviews;
    }
}
