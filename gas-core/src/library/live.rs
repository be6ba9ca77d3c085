//! What live formulas read, and the order in which a change reaches them.

use super::Layout;
use crate::id::{AttributeIx, EffectIx, Id, TagIx};

/// Something of an actor's that a live formula can read. It is coarse: working a formula out again needlessly
/// changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Topic(u32);

impl Topic {
    /// Which effects it has, and their stacks and sources.
    pub const EFFECTS: Self = Self(0);
    /// Which abilities it knows and runs, and what modifies them.
    pub const ABILITIES: Self = Self(1);
    /// Whether it exists and whether it moves.
    pub const BODY: Self = Self(2);

    #[inline]
    pub fn attribute(attribute: AttributeIx) -> Self {
        Self(3 + 2 * attribute.index() as u32)
    }

    pub fn as_attribute(self) -> Option<AttributeIx> {
        self.0.checked_sub(3).filter(|rest| rest % 2 == 0).map(|rest| AttributeIx::at(rest as usize / 2))
    }

    #[inline]
    pub fn tag(tag: TagIx) -> Self {
        Self(4 + 2 * tag.index() as u32)
    }
}

/// A place in the order of settling. Everything that a value reads has a lower rank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(pub u32);

/// Something that is worked out while a change settles.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Settled {
    Base(AttributeIx),
    Current(AttributeIx),
    Activity(EffectIx),
}

/// Which part of an effect reads a topic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reader {
    /// A held modifier, or `active_if`.
    Settled(Rank),
    RemoveIf,
}

/// What in the library reads one topic.
#[derive(Debug, Default)]
pub(crate) struct Readers {
    /// In order.
    pub attributes: Vec<(AttributeIx, Rank)>,
    pub effects: bool,
    pub runs: bool,
    pub moves: bool,
}

impl Readers {
    /// Visits the rank of each reading attribute that a layout has, by way of the shorter of the two lists.
    #[inline]
    pub fn each_in(&self, layout: &Layout, mut visit: impl FnMut(Rank)) {
        if self.attributes.len() <= 4 * layout.attributes.len() {
            return self.attributes.iter().filter(|it| layout.slot(it.0).is_some()).for_each(|it| visit(it.1));
        }
        for &attribute in &layout.attributes {
            let from = &self.attributes[self.attributes.partition_point(|it| it.0 < attribute)..];
            from.iter().take_while(|it| it.0 == attribute).for_each(|it| visit(it.1));
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct LiveGraph {
    order: Vec<Settled>,
    readers: Vec<Option<Box<Readers>>>,
}

impl LiveGraph {
    pub fn push(&mut self, settled: Settled) -> Rank {
        self.order.push(settled);
        Rank(self.order.len() as u32 - 1)
    }

    pub fn at(&self, rank: Rank) -> Settled {
        self.order[rank.0 as usize]
    }

    #[inline]
    pub fn readers(&self, topic: Topic) -> Option<&Readers> {
        self.readers.get(topic.0 as usize)?.as_deref()
    }

    pub fn sort_readers(&mut self) {
        self.readers.iter_mut().flatten().for_each(|readers| readers.attributes.sort_unstable());
    }

    pub fn readers_mut(&mut self, topic: Topic) -> &mut Readers {
        let index = topic.0 as usize;
        self.readers.resize_with(self.readers.len().max(index + 1), || None);
        self.readers[index].get_or_insert_default()
    }
}
