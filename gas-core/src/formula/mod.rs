//! Formulas as the world runs them: typed operations in one flat table, with every name resolved.

mod curve;
mod operator;
pub(crate) mod syntax;
mod value;

use crate::id::{ArchetypeId, AttributeId, CurveId, EffectId, GraphId, NodeId, TagId};
pub(crate) use curve::Curve;
pub(crate) use operator::{Binary, Ternary, Unary};
pub use value::Value;
pub(crate) use value::{Scalar, Type};

/// One formula of a library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Formula {
    pub root: NodeId,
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
        value: NodeId,
        kind: Type,
        body: NodeId,
    },
    If {
        condition: NodeId,
        then: NodeId,
        otherwise: NodeId,
    },
    /// The choices are a range of the library's level lists.
    ByLevel {
        first: u32,
        len: u32,
    },
    And(NodeId, NodeId),
    Or(NodeId, NodeId),
    Unary(Unary, NodeId),
    Binary(Binary, NodeId, NodeId),
    Ternary(Ternary, NodeId, NodeId, NodeId),
    Curve(CurveId, NodeId),
    Context(Context),
    Event(EventField),
    EventHas(TagId),
    Attribute(NodeId, AttributeId),
    Base(NodeId, AttributeId),
    OfActor(ActorQuery, NodeId),
    OfTag(TagQuery, NodeId, TagId),
    OfEffect {
        query: EffectQuery,
        actor: NodeId,
        effect: NodeId,
        source: Option<NodeId>,
    },
    OfAbility {
        query: AbilityQuery,
        actor: NodeId,
        ability: NodeId,
    },
    CanActivate {
        actor: NodeId,
        ability: NodeId,
        target: Option<NodeId>,
        at: Option<NodeId>,
    },
    EffectVariable {
        actor: NodeId,
        effect: EffectId,
        slot: u32,
    },
    CooldownOf(NodeId),
    Population(ArchetypeId),
    Point(NodeId, NodeId, NodeId),
    Position(NodeId),
    Axis(NodeId, u8),
    SamePoint(NodeId, NodeId),
    Distance(NodeId, NodeId),
    Toward(NodeId, NodeId, NodeId),
    Rotate(NodeId, NodeId, NodeId),
    Waypoint(GraphId, TagId, NodeId),
    PathLength(GraphId, NodeId, NodeId),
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
