//! Formulas as the world runs them: typed operations in one flat table, with every name resolved.

mod curve;
mod operator;
pub(crate) mod syntax;
mod value;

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
