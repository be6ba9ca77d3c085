//! Dense ids, and the tables that they index.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};
use string_interner::{DefaultStringInterner, DefaultSymbol, Symbol};

pub trait Id: Copy {
    fn at(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $visibility:vis $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        $visibility struct $name(NonZeroU32);

        impl Id for $name {
            #[inline]
            fn at(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }

            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    )*};
}

ids! {
    /// A tag of one library. Ids sort as their names do.
    pub TagId;
    /// An attribute of one library. Ids sort as their names do.
    pub AttributeId;
    /// An attribute set of one library. Ids sort as their names do.
    pub AttributeSetId;
    /// An effect of one library. Ids sort as their names do.
    pub EffectId;
    /// An ability of one library. Ids sort as their names do.
    pub AbilityId;
    /// An archetype of one library. Ids sort as their names do.
    pub ArchetypeId;
    /// A waypoint graph of one library. Ids sort as their names do.
    pub GraphId;
    pub(crate) CurveId;
    pub(crate) LayoutId;
    pub(crate) NodeId;
}

/// An actor, known by its birth number. A world never gives a number twice, unless a rewind has voided it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ActorId(pub(crate) u32);

impl ActorId {
    /// What an absent actor is in a formula.
    pub(crate) const NOBODY: Self = Self(0);

    /// 1 for a world's first actor, 2 for its second, and so on.
    pub fn birth_number(self) -> u32 {
        self.0
    }

    pub(crate) fn somebody(self) -> Option<Self> {
        (self != Self::NOBODY).then_some(self)
    }
}

#[derive(Debug)]
pub(crate) struct Table<I, T> {
    items: Vec<T>,
    id: PhantomData<I>,
}

impl<I: Id, T> Table<I, T> {
    pub fn push(&mut self, item: T) -> I {
        self.items.push(item);
        I::at(self.items.len() - 1)
    }

    pub fn get(&self, id: I) -> Option<&T> {
        self.items.get(id.index())
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        self.items.iter().enumerate().map(|(index, item)| (I::at(index), item))
    }
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self { items: Vec::new(), id: PhantomData }
    }
}

impl<I, T> FromIterator<T> for Table<I, T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        Self { items: items.into_iter().collect(), id: PhantomData }
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.items[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for Table<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.items[id.index()]
    }
}

/// The names of one kind of definition. They are interned in sorted order, which makes each symbol its dense id.
#[derive(Clone, Debug)]
pub(crate) struct Names<I> {
    interner: DefaultStringInterner,
    id: PhantomData<I>,
}

impl<I: Id> Names<I> {
    pub fn new<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Self {
        let mut names: Vec<S> = names.into_iter().collect();
        names.sort_by(|a, b| a.as_ref().cmp(b.as_ref()));
        Self { interner: names.into_iter().collect(), id: PhantomData }
    }

    pub fn id(&self, name: &str) -> Option<I> {
        self.interner.get(name).map(|symbol| I::at(symbol.to_usize()))
    }

    /// Empty for an id that is not of this library.
    pub fn name(&self, id: I) -> &str {
        DefaultSymbol::try_from_usize(id.index()).and_then(|symbol| self.interner.resolve(symbol)).unwrap_or_default()
    }

    pub fn len(&self) -> usize {
        self.interner.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &str)> {
        self.interner.iter().map(|(symbol, name)| (I::at(symbol.to_usize()), name))
    }
}

impl<I: Id> Default for Names<I> {
    fn default() -> Self {
        Self::new::<&str>([])
    }
}
