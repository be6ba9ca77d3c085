//! Formulas as the world runs them: typed operations in one flat table, with every name resolved.

mod curve;
mod operator;
pub(crate) mod syntax;
mod value;

use smallvec::{SmallVec, smallvec};

use crate::id::{ArchetypeIx, AttributeIx, CurveIx, EffectIx, ExtensionIx, GraphIx, NodeIx, TagIx};
pub(crate) use curve::Curve;
pub(crate) use operator::{Binary, Ternary, Unary};
pub(crate) use value::{Scalar, Type, Value};

/// One formula of a library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Formula {
    pub root: NodeIx,
    pub site: Site,
}

/// A place in the assets, as an index into the library's spans. Only messages use it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Site(pub u32);

/// Where a variable is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variable {
    /// In the effect instance.
    Own(u32),
    /// In the run, or with the steps being executed.
    Local(u32),
    /// An argument of a function that is being evaluated.
    Argument(u32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Node {
    Constant(Scalar),
    Variable(Variable),
    /// Works out `value` once, as the next argument, and then gives `body`.
    Let {
        value: NodeIx,
        kind: Type,
        body: NodeIx,
    },
    If {
        condition: NodeIx,
        then: NodeIx,
        otherwise: NodeIx,
    },
    /// The choices are a range of the library's level lists.
    ByLevel {
        first: u32,
        len: u32,
    },
    And(NodeIx, NodeIx),
    Or(NodeIx, NodeIx),
    Unary(Unary, NodeIx),
    Binary(Binary, NodeIx, NodeIx),
    Ternary(Ternary, NodeIx, NodeIx, NodeIx),
    Curve(CurveIx, NodeIx),
    Context(Context),
    Event(EventField),
    EventHas(TagIx),
    Attribute(NodeIx, AttributeIx),
    Base(NodeIx, AttributeIx),
    OfActor(ActorQuery, NodeIx),
    OfTag(TagQuery, NodeIx, TagIx),
    OfEffect {
        query: EffectQuery,
        actor: NodeIx,
        effect: NodeIx,
        source: Option<NodeIx>,
    },
    OfAbility {
        query: AbilityQuery,
        actor: NodeIx,
        ability: NodeIx,
    },
    CanActivate {
        actor: NodeIx,
        ability: NodeIx,
        target: Option<NodeIx>,
        at: Option<NodeIx>,
    },
    EffectVariable {
        actor: NodeIx,
        effect: EffectIx,
        slot: u32,
    },
    CooldownOf(NodeIx),
    Population(ArchetypeIx),
    Point(NodeIx, NodeIx, NodeIx),
    Position(NodeIx),
    Axis(NodeIx, u8),
    SamePoint(NodeIx, NodeIx),
    Distance(NodeIx, NodeIx),
    Toward(NodeIx, NodeIx, NodeIx),
    Rotate(NodeIx, NodeIx, NodeIx),
    Waypoint(GraphIx, TagIx, NodeIx),
    PathLength(GraphIx, NodeIx, NodeIx),
    /// Its arguments are those from `first` on.
    Extension {
        extension: ExtensionIx,
        first: u32,
        stand_in: Option<NodeIx>,
    },
    /// What a description quotes, by its place among the library's figures.
    Figure(u32),
}

impl Node {
    /// Whether it reads nothing but its operands and the level, and makes no point.
    pub fn is_arithmetic(self) -> bool {
        use Node::{And, Binary, ByLevel, Curve, If, Let, Or, Ternary, Unary};
        matches!(
            self,
            Let { .. }
                | If { .. }
                | ByLevel { .. }
                | And(..)
                | Or(..)
                | Unary(..)
                | Binary(..)
                | Ternary(..)
                | Curve(..)
        )
    }

    /// The operations that it may work out, but for the choices of a [`Node::ByLevel`].
    pub fn operands(self) -> impl Iterator<Item = NodeIx> {
        let (always, maybe): (SmallVec<[NodeIx; 3]>, _) = match self {
            Self::Unary(_, a)
            | Self::Curve(_, a)
            | Self::Attribute(a, _)
            | Self::Base(a, _)
            | Self::OfActor(_, a)
            | Self::OfTag(_, a, _)
            | Self::EffectVariable { actor: a, .. }
            | Self::CooldownOf(a)
            | Self::Position(a)
            | Self::Axis(a, _)
            | Self::Waypoint(_, _, a) => (smallvec![a], [None; 2]),
            Self::Let { value: a, body: b, .. }
            | Self::And(a, b)
            | Self::Or(a, b)
            | Self::Binary(_, a, b)
            | Self::OfAbility { actor: a, ability: b, .. }
            | Self::SamePoint(a, b)
            | Self::Distance(a, b)
            | Self::PathLength(_, a, b) => (smallvec![a, b], [None; 2]),
            Self::If { condition: a, then: b, otherwise: c }
            | Self::Ternary(_, a, b, c)
            | Self::Point(a, b, c)
            | Self::Toward(a, b, c)
            | Self::Rotate(a, b, c) => (smallvec![a, b, c], [None; 2]),
            Self::OfEffect { actor, effect, source, .. } => (smallvec![actor, effect], [source, None]),
            Self::CanActivate { actor, ability, target, at } => (smallvec![actor, ability], [target, at]),
            Self::Extension { stand_in, .. } => (SmallVec::new(), [stand_in, None]),
            Self::Constant(_)
            | Self::Variable(_)
            | Self::ByLevel { .. }
            | Self::Context(_)
            | Self::Event(_)
            | Self::EventHas(_)
            | Self::Population(_)
            | Self::Figure(_) => (SmallVec::new(), [None; 2]),
        };
        always.into_iter().chain(maybe.into_iter().flatten())
    }
}

/// What a formula knows from where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Context {
    This,
    Source,
    Target,
    Aim,
    Level,
    Elapsed,
    Stacks,
    Remaining,
    Fraction,
    /// The actor that a filter is testing.
    Candidate,
    Time,
    Random,
    Faults,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EventField {
    Source,
    Target,
    Amount,
    Raw,
    Applied,
    Old,
    New,
    Duration,
    Ability,
    Effect,
    Aim,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ActorQuery {
    Exists,
    Ally,
    Enemy,
    Team,
    Owner,
    Moving,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TagQuery {
    Has,
    HasExact,
    Count,
    Effects,
    Cues,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum EffectQuery {
    Stacks,
    Remaining,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum AbilityQuery {
    Knows,
    Running,
    Cooldown,
    Charges,
    Level,
}
