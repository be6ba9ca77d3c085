//! An actor's counted tags.

use super::Sim;
use super::actor::push_tightly;
use super::frame::Blame;
use crate::id::{ActorId, Id, TagId};
use crate::library::Topic;

#[derive(Clone, Copy, Debug)]
struct Count {
    tag: TagId,
    /// With descendants.
    total: u32,
    exact: u32,
    /// The part of `exact` that `RemoveTag` may take.
    loose: u32,
}

#[derive(Clone, Debug, Default)]
#[repr(C)]
pub(crate) struct Tags {
    /// Whether it has each of the library's first tags, which in many games is all of them.
    first: [u64; 2],
    /// Only the tags that it has, in order.
    counts: Vec<Count>,
}

impl Tags {
    fn search(&self, tag: TagId) -> Result<usize, usize> {
        self.counts.binary_search_by_key(&tag, |count| count.tag)
    }

    #[inline]
    pub fn has(&self, tag: TagId) -> bool {
        match self.first.get(tag.index() / 64) {
            Some(word) => word >> (tag.index() % 64) & 1 != 0,
            None => self.search(tag).is_ok(),
        }
    }

    pub fn has_exact(&self, tag: TagId) -> bool {
        self.exact_count(tag) > 0
    }

    pub fn exact_count(&self, tag: TagId) -> u32 {
        self.search(tag).map_or(0, |at| self.counts[at].exact)
    }

    pub fn count(&self, tag: TagId) -> u32 {
        self.search(tag).map_or(0, |at| self.counts[at].total)
    }

    /// Returns whether `has` flipped.
    fn step(&mut self, tag: TagId, by: i32, exact: bool) -> bool {
        let found = self.search(tag);
        let at = found.unwrap_or_else(|at| {
            push_tightly(&mut self.counts, Count { tag, total: 0, exact: 0, loose: 0 });
            self.counts[at..].rotate_right(1);
            at
        });
        let count = &mut self.counts[at];
        count.total = count.total.saturating_add_signed(by);
        count.exact = count.exact.saturating_add_signed(if exact { by } else { 0 });
        let gone = count.total == 0;
        if gone {
            self.counts.remove(at);
        }
        let flipped = gone == found.is_ok();
        if let Some(word) = self.first.get_mut(tag.index() / 64) {
            *word ^= u64::from(flipped) << (tag.index() % 64);
        }
        flipped
    }
}

impl Sim<'_> {
    /// Counts each of `tags` up or down by one. The caller settles the change.
    pub fn count_tags(&mut self, actor: ActorId, tags: &[TagId], by: i32) {
        for &held in tags {
            let mut next = Some(held);
            while let Some(tag) = next {
                if self.w.actors.edit(actor).tags.step(tag, by, tag == held) {
                    self.note_tag(actor, tag, by < 0, tag != held);
                }
                self.touch(actor, Topic::tag(tag));
                next = self.lib.tags[tag].parent;
            }
        }
    }

    /// The caller settles the change.
    pub fn hold_loose_tag(&mut self, actor: ActorId, tag: TagId) {
        self.count_tags(actor, &[tag], 1);
        let tags = &mut self.w.actors.edit(actor).tags;
        if let Ok(at) = tags.search(tag) {
            tags.counts[at].loose = tags.counts[at].loose.saturating_add(1);
        }
    }

    pub fn add_loose_tag(&mut self, actor: ActorId, tag: TagId, blame: Blame<'_>) {
        self.hold_loose_tag(actor, tag);
        self.settle(blame);
    }

    pub fn remove_loose_tag(&mut self, actor: ActorId, tag: TagId, blame: Blame<'_>) {
        let tags = &mut self.w.actors.edit(actor).tags;
        if let Some(at) = tags.search(tag).ok().filter(|&at| tags.counts[at].loose > 0) {
            tags.counts[at].loose -= 1;
            self.count_tags(actor, &[tag], -1);
            self.settle(blame);
        }
    }
}
