//! What a host holds. The rules run on dense numbers, and turn them into these at the edge.

use std::fmt;
use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use crate::formula::Type;
use crate::geometry::Point;
use crate::id::{AbilityIx, ActorIx, ArchetypeIx, AttributeIx, EffectIx, ExtensionIx, GraphIx, Id, Kind, SetIx, TagIx};
use crate::num::Num;

pub(crate) const fn key_of(name: &str) -> NonZeroU64 {
    match NonZeroU64::new(xxhash_rust::const_xxh3::xxh3_64(name.as_bytes())) {
        Some(key) => key,
        None => NonZeroU64::MIN,
    }
}

pub(crate) mod sealed {
    pub trait Handle: Copy + Eq {
        type Ix: super::Numbered<Handle = Self>;

        fn key(self) -> std::num::NonZeroU64;
        fn from_key(key: std::num::NonZeroU64) -> Self;
    }
}

/// The dense number of something that a library names.
pub trait Numbered: Id {
    type Handle: Definition<Ix = Self>;
    const KIND: Kind;
}

/// The id of something that a library names: a tag, attribute, attribute set, effect, ability, archetype, graph or
/// extension.
///
/// It is a hash of the name. So it can be a constant, it outlasts a hot reload, and it means the same on every machine.
/// A library that lacks the name refuses it.
pub trait Definition: sealed::Handle {}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident $($ix:ident $kind:ident)?;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(NonZeroU64);

        impl $name {
            /// The id of whatever has this name, with no check that anything does.
            pub const fn named(name: &str) -> Self {
                Self(key_of(name))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({:016x})", stringify!($name), self.0)
            }
        }

        $(
            impl Definition for $name {}

            impl sealed::Handle for $name {
                type Ix = $ix;

                #[inline]
                fn key(self) -> NonZeroU64 {
                    self.0
                }

                #[inline]
                fn from_key(key: NonZeroU64) -> Self {
                    Self(key)
                }
            }

            impl Numbered for $ix {
                type Handle = $name;
                const KIND: Kind = Kind::$kind;
            }
        )?
    )*};
}

handles! {
    /// A tag. See [`Definition`].
    TagId TagIx Tag;
    /// An attribute. See [`Definition`].
    AttributeId AttributeIx Attribute;
    /// An attribute set. See [`Definition`].
    AttributeSetId SetIx AttributeSet;
    /// An effect. See [`Definition`].
    EffectId EffectIx Effect;
    /// An ability. See [`Definition`].
    AbilityId AbilityIx Ability;
    /// An archetype. See [`Definition`].
    ArchetypeId ArchetypeIx Archetype;
    /// A waypoint graph. See [`Definition`].
    GraphId GraphIx Graph;
    /// A function, step or task that the game provides. See [`Definition`].
    ExtensionId ExtensionIx Extension;
    /// One of an effect's `params` or `vars`, which [`Apply::with`](crate::Apply::with) can give a value.
    ParameterId;
}

impl From<&str> for ExtensionId {
    fn from(name: &str) -> Self {
        Self::named(name)
    }
}

/// An actor. It is good in the world that gave it, and in any clone, save or replay of that.
///
/// Beside its birth number it has a check, made from the world's seed and the actor's archetype. So it is refused by a
/// world with another seed, and after a rewind has given its number to another kind of actor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ActorId {
    pub(crate) birth: ActorIx,
    pub(crate) check: u32,
}

impl ActorId {
    pub(crate) const NOBODY: Self = Self { birth: ActorIx::NOBODY, check: 0 };

    /// 1 for a world's first actor, 2 for its second, and so on.
    pub fn birth_number(self) -> u32 {
        self.birth.0
    }

    pub(crate) fn somebody(self) -> Option<Self> {
        self.birth.somebody().map(|_| self)
    }
}

impl fmt::Debug for ActorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ActorId({}/{:08x})", self.birth.0, self.check)
    }
}

/// What a variable, an effect's parameter or an extension's argument holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AnyValue {
    /// No actor, effect or ability. It reads as 0, false or the origin elsewhere.
    #[default]
    Nothing,
    /// A number.
    Number(Num),
    /// True or false.
    Boolean(bool),
    /// An actor.
    Actor(ActorId),
    /// A point.
    Point(Point),
    /// An effect's definition.
    Effect(EffectId),
    /// An ability's definition.
    Ability(AbilityId),
}

/// The type of a value in the assets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is a variant of `AnyValue`")]
pub enum ValueType {
    Number,
    Boolean,
    Actor,
    Point,
    Effect,
    Ability,
}

impl Type {
    pub(crate) fn public(self) -> ValueType {
        match self {
            Self::Number | Self::Unknown => ValueType::Number,
            Self::Boolean => ValueType::Boolean,
            Self::Actor => ValueType::Actor,
            Self::Point => ValueType::Point,
            Self::Effect => ValueType::Effect,
            Self::Ability => ValueType::Ability,
        }
    }
}

/// A Rust type that stands for a type of the assets. An actor, effect or ability may be absent, so those are options.
pub trait Typed: Into<AnyValue> + 'static {
    /// The type that it stands for.
    const TYPE: ValueType;

    /// A value of another type reads as nothing does.
    fn from_value(value: AnyValue) -> Self;
}

macro_rules! typed {
    ($($variant:ident $rust:ty $(as $optional:ty)?),*) => {$(
        impl From<$rust> for AnyValue {
            fn from(value: $rust) -> Self {
                Self::$variant(value)
            }
        }

        $(impl From<$optional> for AnyValue {
            fn from(value: $optional) -> Self {
                value.map_or(Self::Nothing, Self::$variant)
            }
        })?

        impl Typed for typed!(@last $rust $(, $optional)?) {
            const TYPE: ValueType = ValueType::$variant;

            fn from_value(value: AnyValue) -> Self {
                if let AnyValue::$variant(value) = value { value.into() } else { Self::default() }
            }
        }
    )*};
    (@last $only:ty) => { $only };
    (@last $first:ty, $second:ty) => { $second };
}

typed!(
    Number Num,
    Boolean bool,
    Point Point,
    Actor ActorId as Option<ActorId>,
    Effect EffectId as Option<EffectId>,
    Ability AbilityId as Option<AbilityId>
);

impl From<i32> for AnyValue {
    fn from(whole: i32) -> Self {
        Self::Number(whole.into())
    }
}
