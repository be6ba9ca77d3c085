//! What a formula or a variable can be.

use crate::geometry::Point;
use crate::id::{AbilityIx, ActorIx, EffectIx, Id};
use crate::num::Num;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Number,
    Boolean,
    Actor,
    Point,
    Effect,
    Ability,
    /// Of a formula that has an error. It fits anywhere, so that one mistake is reported once.
    Unknown,
}

impl Type {
    /// An actor can stand for its position.
    pub fn fits(self, wanted: Self) -> bool {
        self == wanted || matches!((self, wanted), (Self::Unknown, _) | (_, Self::Unknown) | (Self::Actor, Self::Point))
    }

    pub fn described(self) -> &'static str {
        match self {
            Self::Number => "a number",
            Self::Boolean => "a boolean",
            Self::Actor => "an actor",
            Self::Point => "a point",
            Self::Effect => "an effect",
            Self::Ability => "an ability",
            Self::Unknown => "a value",
        }
    }
}

/// What a variable holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Value {
    /// No actor, effect or ability. It reads as 0, false or the origin elsewhere.
    #[default]
    Nothing,
    Number(Num),
    Boolean(bool),
    Actor(ActorIx),
    Point(Point),
    Effect(EffectIx),
    Ability(AbilityIx),
    /// On a client: it was worked out from something withheld.
    Withheld,
}

impl Value {
    pub(crate) fn kind(self) -> Type {
        match self {
            Self::Nothing | Self::Withheld => Type::Unknown,
            Self::Number(_) => Type::Number,
            Self::Boolean(_) => Type::Boolean,
            Self::Actor(_) => Type::Actor,
            Self::Point(_) => Type::Point,
            Self::Effect(_) => Type::Effect,
            Self::Ability(_) => Type::Ability,
        }
    }

    #[inline]
    pub(crate) fn scalar(&self) -> Scalar {
        match *self {
            Self::Number(number) => number.into(),
            Self::Boolean(truth) => truth.into(),
            Self::Actor(actor) => actor.into(),
            Self::Effect(effect) => Scalar::of_id(Some(effect)),
            Self::Ability(ability) => Scalar::of_id(Some(ability)),
            Self::Nothing | Self::Withheld | Self::Point(_) => Scalar::ZERO,
        }
    }

    pub(crate) fn point(&self) -> Point {
        if let Self::Point(point) = *self { point } else { Point::ORIGIN }
    }
}

macro_rules! conversions {
    ($($variant:ident($from:ty)),*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
conversions!(
    Number(Num),
    Number(i32),
    Boolean(bool),
    Actor(ActorIx),
    Point(Point),
    Effect(EffectIx),
    Ability(AbilityIx)
);

/// Any value but a point, in one register. Types were checked at load, so it does not carry its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scalar(i64);

impl Scalar {
    /// Also false, nobody and no definition.
    pub const ZERO: Self = Self(0);

    pub fn of_id(id: Option<impl Id>) -> Self {
        Self(id.map_or(0, |id| id.index() as i64 + 1))
    }

    pub fn number(self) -> Num {
        Num::from_millionths(self.0)
    }

    pub fn truth(self) -> bool {
        self.0 != 0
    }

    pub fn actor(self) -> ActorIx {
        ActorIx(self.0 as u32)
    }

    pub fn id<I: Id>(self) -> Option<I> {
        (self.0 as usize).checked_sub(1).map(I::at)
    }

    pub fn value(self, kind: Type) -> Value {
        match kind {
            Type::Number => Value::Number(self.number()),
            Type::Boolean => Value::Boolean(self.truth()),
            Type::Actor => self.actor().somebody().map_or(Value::Nothing, Value::Actor),
            Type::Effect => self.id().map_or(Value::Nothing, Value::Effect),
            Type::Ability => self.id().map_or(Value::Nothing, Value::Ability),
            Type::Point | Type::Unknown => Value::Nothing,
        }
    }
}

impl From<Num> for Scalar {
    fn from(number: Num) -> Self {
        Self(number.millionths())
    }
}

impl From<bool> for Scalar {
    fn from(truth: bool) -> Self {
        Self(truth.into())
    }
}

impl From<ActorIx> for Scalar {
    fn from(actor: ActorIx) -> Self {
        Self(actor.0.into())
    }
}
