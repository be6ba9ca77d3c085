//! Dense numbers, and the tables that they index.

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
    ($($visibility:vis $name:ident;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

// Those of definitions sort as their names do. Those that sealed traits mention have to be `pub`.
ids! {
    pub TagIx;
    pub AttributeIx;
    pub SetIx;
    pub EffectIx;
    pub AbilityIx;
    pub ArchetypeIx;
    pub GraphIx;
    pub ExtensionIx;
    pub(crate) CurveIx;
    pub(crate) LayoutIx;
    pub(crate) NodeIx;
}

/// The kinds of thing that assets name. Replays store these by their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Kind {
    Tag,
    Attribute,
    AttributeSet,
    Effect,
    Ability,
    Archetype,
    Graph,
    Extension,
    Curve,
    Function,
    Routine,
    Variable,
    Scenario,
}

impl Kind {
    /// How many of the first have ids.
    pub(crate) const WITH_IDS: usize = Self::Extension as usize + 1;

    pub(crate) fn has_ids(self) -> bool {
        (self as usize) < Self::WITH_IDS
    }

    pub(crate) fn has_dotted_names(self) -> bool {
        matches!(self, Self::Tag | Self::Effect | Self::Ability)
    }

    /// For a message.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Tag => "tag",
            Self::Attribute => "attribute",
            Self::AttributeSet => "attribute set",
            Self::Effect => "effect",
            Self::Ability => "ability",
            Self::Archetype => "archetype",
            Self::Graph => "graph",
            Self::Extension => "extension",
            Self::Curve => "curve",
            Self::Function => "function",
            Self::Routine => "routine",
            Self::Variable => "variable",
            Self::Scenario => "scenario",
        }
    }
}

/// An actor's birth number. A world never gives one twice, unless a rewind has voided it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct ActorIx(pub(crate) u32);

impl ActorIx {
    /// What an absent actor is in a formula.
    pub(crate) const NOBODY: Self = Self(0);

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
