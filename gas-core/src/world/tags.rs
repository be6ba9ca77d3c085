//! An actor's counted tags.

use super::Sim;
use super::actor::push_tightly;
use super::frame::Blame;
use super::reuse::clone_reusing_buffers;
use crate::id::{ActorIx, Id, TagIx};
use crate::library::{Definitions, Topic};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Count {
    tag: TagIx,
    /// With descendants.
    total: u32,
    exact: u32,
    /// The part of `exact` that `RemoveTag` may take.
    loose: u32,
}

#[derive(Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Tags {
    /// Only the tags that it has, in order.
    counts: Vec<Count>,
    /// Whether it has each of the library's first tags, which in many games is all of them. The first word is last, to
    /// lie beside the actor's id.
    first: [u64; 2],
}

clone_reusing_buffers! { Tags: first, counts }

#[inline]
fn word_of(tag: TagIx) -> usize {
    (tag.index() / 64) ^ 1
}

impl Tags {
    fn search(&self, tag: TagIx) -> Result<usize, usize> {
        self.counts.binary_search_by_key(&tag, |count| count.tag)
    }

    #[inline]
    pub fn has(&self, tag: TagIx) -> bool {
        match self.first.get(word_of(tag)) {
            Some(word) => word >> (tag.index() % 64) & 1 != 0,
            None => self.search(tag).is_ok(),
        }
    }

    pub fn has_exact(&self, tag: TagIx) -> bool {
        self.exact_count(tag) > 0
    }

    pub fn exact_count(&self, tag: TagIx) -> u32 {
        self.search(tag).map_or(0, |at| self.counts[at].exact)
    }

    pub fn count(&self, tag: TagIx) -> u32 {
        self.search(tag).map_or(0, |at| self.counts[at].total)
    }

    /// Each tag that it has itself, with its count and the loose part of that.
    pub fn exact(&self) -> impl Iterator<Item = (TagIx, u32, u32)> {
        self.counts.iter().filter(|count| count.exact > 0).map(|count| (count.tag, count.exact, count.loose))
    }

    /// Adds to a tag's count with no word to anybody.
    pub fn hold(&mut self, lib: &Definitions, held: TagIx, count: u32, loose: u32) {
        let by = i32::try_from(count).unwrap_or(i32::MAX);
        lib.tags[held].lineage.iter().for_each(|tag| _ = self.step(tag, by, tag == held));
        self.loosen(held, loose);
    }

    fn loosen(&mut self, tag: TagIx, by: u32) {
        if let Ok(at) = self.search(tag) {
            self.counts[at].loose = self.counts[at].loose.saturating_add(by).min(self.counts[at].exact);
        }
    }

    /// Returns whether `has` flipped.
    fn step(&mut self, tag: TagIx, by: i32, exact: bool) -> bool {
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
        if let Some(word) = self.first.get_mut(word_of(tag)) {
            *word ^= u64::from(flipped) << (tag.index() % 64);
        }
        flipped
    }
}

impl Sim<'_> {
    /// Counts each of `tags` up or down by one. The caller settles the change.
    pub fn count_tags(&mut self, actor: ActorIx, tags: &[TagIx], by: i32) {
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
    pub fn hold_loose_tag(&mut self, actor: ActorIx, tag: TagIx) {
        self.count_tags(actor, &[tag], 1);
        self.w.actors.edit(actor).tags.loosen(tag, 1);
    }

    /// Counts an actor's tags afresh from what gives them. The caller settles the change.
    pub fn recount_tags(&mut self, id: ActorIx) {
        let (lib, actor, mut tags) = (self.lib, &self.w.actors[id], Tags::default());
        actor.tags.exact().for_each(|(tag, _, loose)| tags.hold(lib, tag, loose, loose));
        let by_effects = actor.active_effects().flat_map(|instance| &lib.effects[instance.effect].grants_tags);
        let by_runs = actor.more().runs.iter().flat_map(|run| &lib.abilities[run.ability].grants_tags);
        by_effects.chain(by_runs).for_each(|&tag| tags.hold(lib, tag, 1, 0));
        if tags == actor.tags {
            return;
        }
        let old = std::mem::replace(&mut self.w.actors.edit(id).tags, tags.clone());
        for (had, counts, other) in [(true, &old.counts, &tags), (false, &tags.counts, &old)] {
            for count in counts {
                if !other.has(count.tag) {
                    self.note_tag(id, count.tag, had, count.exact == 0);
                }
                self.touch(id, Topic::tag(count.tag));
            }
        }
    }

    pub fn add_loose_tag(&mut self, actor: ActorIx, tag: TagIx, blame: Blame<'_>) {
        self.hold_loose_tag(actor, tag);
        self.settle(blame);
    }

    pub fn remove_loose_tag(&mut self, actor: ActorIx, tag: TagIx, blame: Blame<'_>) {
        let tags = &mut self.w.actors.edit(actor).tags;
        if let Some(at) = tags.search(tag).ok().filter(|&at| tags.counts[at].loose > 0) {
            tags.counts[at].loose -= 1;
            self.count_tags(actor, &[tag], -1);
            self.settle(blame);
        }
    }
}
