//! Compiled definitions: what a world plays by.

mod ability;
mod archetype;
mod attribute;
mod effect;
mod graph;
mod live;
mod manifest;
mod program;
mod renames;
mod signal;
mod step;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{SourceFile, Span, closest};
use crate::formula::{Context, Curve, Formula, Node, Scalar, Site, Variable};
use crate::geometry::Point;
use crate::id::{
    AbilityId, ArchetypeId, AttributeId, AttributeSetId, CurveId, EffectId, GraphId, Id, LayoutId, Names, NodeId,
    Table, TagId,
};
use crate::num::Num;
use crate::tag::TagSet;
pub(crate) use ability::*;
pub use ability::{NetExecution, NetPolicy, NetSecurity};
pub use archetype::Replication;
pub(crate) use archetype::*;
pub(crate) use attribute::*;
pub use attribute::{Op, Visibility};
pub(crate) use effect::*;
pub use graph::Path;
pub(crate) use graph::*;
pub(crate) use live::*;
pub(crate) use manifest::*;
pub use manifest::{AssetChange, Edit};
pub(crate) use program::*;
pub(crate) use renames::*;
pub(crate) use signal::*;
pub(crate) use step::*;

/// A game's tags, attributes, effects, abilities and archetypes, checked and compiled. Clones share one copy.
#[derive(Clone)]
pub struct Library(pub(crate) Arc<Definitions>);

#[derive(Clone, Debug, Default)]
pub(crate) struct AllNames {
    pub tags: Names<TagId>,
    pub attributes: Names<AttributeId>,
    pub sets: Names<AttributeSetId>,
    pub effects: Names<EffectId>,
    pub abilities: Names<AbilityId>,
    pub archetypes: Names<ArchetypeId>,
    pub graphs: Names<GraphId>,
}

#[derive(Debug)]
pub(crate) struct TagDef {
    pub parent: Option<TagId>,
    /// The tag and its ancestors.
    pub lineage: TagSet,
}

#[derive(Debug, Default)]
pub(crate) struct Definitions {
    pub names: AllNames,
    pub tags: Table<TagId, TagDef>,
    pub attributes: Table<AttributeId, AttributeDef>,
    pub sets: Table<AttributeSetId, SetDef>,
    pub effects: Table<EffectId, EffectDef>,
    pub abilities: Table<AbilityId, AbilityDef>,
    pub archetypes: Table<ArchetypeId, ArchetypeDef>,
    pub layouts: Table<LayoutId, Layout>,
    pub graphs: Table<GraphId, Graph>,
    pub curves: Table<CurveId, Curve>,
    /// In name order.
    pub scenarios: Vec<ScenarioDef>,
    pub nodes: Table<NodeId, Node>,
    pub level_lists: Vec<NodeId>,
    pub steps: Vec<Step>,
    /// In the order of their steps.
    pub programs: Vec<Program>,
    pub program_places: BTreeMap<(Kind, Name), usize>,
    pub manifest: Manifest,
    pub fingerprint: u64,
    pub renames: Renames,
    pub live: LiveGraph,
    /// What anything in the library listens for.
    pub interests: Interests,
    pub sites: Vec<Span>,
    pub files: Vec<Arc<SourceFile>>,
}

impl Definitions {
    #[inline]
    pub fn constant(&self, formula: Formula) -> Option<Scalar> {
        if let Node::Constant(value) = self.nodes[formula.root] { Some(value) } else { None }
    }

    /// Works out, once all is compiled, what lets the world skip work.
    pub fn note_shortcuts(&mut self) {
        let abilities = self.abilities.iter().map(|(_, ability)| ability.trigger_interests | ability.run_interests);
        let effects = self.effects.iter().map(|(_, effect)| effect.interests);
        self.interests =
            self.layouts.iter().map(|(_, layout)| layout.interests).chain(effects).chain(abilities).collect();
        for id in (0..self.attributes.len()).map(AttributeId::at) {
            let attribute = &self.attributes[id];
            let unread = attribute.kind == AttributeKind::Pool && self.live.readers(Topic::attribute(id)).is_none();
            let min = attribute.min.map_or(Some(Num::MIN), |min| self.constant(min).map(Scalar::number));
            self.attributes[id].lone_pool_min = min.filter(|_| unread);
        }
        for id in (0..self.effects.len()).map(EffectId::at) {
            let effect = &self.effects[id];
            let whole = self.fold(&effect.modifiers).filter(|_| effect.has_nothing_but_modifiers());
            let bare = effect.period.as_ref().filter(|period| period.steps.is_none() && period.cues.is_empty());
            let tick = bare.and_then(|period| self.fold(&period.modifiers));
            self.effects[id].folded = whole;
            self.effects[id].period.iter_mut().for_each(|period| period.folded = tick);
        }
    }

    /// Whether a formula reads nothing but constants, the level and variables, so that the world cannot change it.
    pub fn is_fixed(&self, node: NodeId) -> bool {
        self.reads_only_level(node, true)
    }

    pub fn follows_level_alone(&self, node: NodeId) -> bool {
        self.reads_only_level(node, false)
    }

    fn reads_only_level(&self, node: NodeId, or_variables: bool) -> bool {
        let all = |nodes: &[NodeId]| nodes.iter().all(|&node| self.reads_only_level(node, or_variables));
        match self.nodes[node] {
            Node::Constant(_) | Node::Variable(Variable::Argument(_)) | Node::Context(Context::Level) => true,
            Node::Variable(_) => or_variables,
            Node::ByLevel { first, len } => all(&self.level_lists[first as usize..][..len as usize]),
            Node::Unary(_, a) | Node::Curve(_, a) => all(&[a]),
            Node::Binary(_, a, b) | Node::And(a, b) | Node::Or(a, b) | Node::Let { value: a, body: b, .. } => {
                all(&[a, b])
            }
            Node::Ternary(_, a, b, c) | Node::Point(a, b, c) | Node::If { condition: a, then: b, otherwise: c } => {
                all(&[a, b, c])
            }
            _ => false,
        }
    }

    /// What an actor of this archetype, or of none, starts an attribute at.
    pub fn starting_formula(&self, archetype: Option<ArchetypeId>, attribute: AttributeId) -> Option<Formula> {
        let own = archetype.and_then(|archetype| self.archetypes[archetype].attributes.get(&attribute));
        own.copied().or(self.attributes[attribute].starting)
    }

    pub fn starting_constant(&self, archetype: Option<ArchetypeId>, attribute: AttributeId) -> Option<Num> {
        self.starting_formula(archetype, attribute).map_or(Some(Num::ZERO), |it| self.constant(it).map(Scalar::number))
    }

    fn fold(&self, modifiers: &[Modifier]) -> Option<Folded> {
        let [Modifier { attribute, adjustment: Adjustment { op: Op::Add, condition: None, value, .. } }] = *modifiers
        else {
            return None;
        };
        Some(Folded { attribute, amount: self.constant(value)?.number() })
    }

    /// What the designer wrote at a site, on one line and without quotes.
    pub fn text(&self, site: Site) -> String {
        let Some(&span) = self.sites.get(site.0 as usize) else { return String::new() };
        self.written(span).trim_matches('"').split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn written(&self, span: Span) -> &str {
        &self.files[span.file as usize].text[span.range()]
    }
}

/// A name that the library does not define.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no {kind} named `{name}`{}", closest.as_ref().map_or(String::new(), |other| format!("; did you mean `{other}`?")))]
pub struct UnknownName {
    kind: &'static str,
    name: String,
    closest: Option<String>,
}

impl UnknownName {
    pub(crate) fn new<'a>(kind: &'static str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self { kind, name: name.to_owned(), closest: closest(name, known).map(str::to_owned) }
    }
}

/// One of an effect's `params` or `vars`, which [`Apply::with`](crate::Apply::with) can give a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    pub(crate) effect: EffectId,
    pub(crate) slot: u32,
}

mod sealed {
    pub trait Sealed: crate::id::Id {
        const KIND: super::Kind;
    }
}

/// The id of something that a library names: a tag, attribute, attribute set, effect, ability, archetype or graph.
pub trait Definition: sealed::Sealed + Copy {}

macro_rules! definitions {
    ($($id:ident $table:ident $method:ident $variant:ident $kind:literal;)*) => {$(
        impl Definition for $id {}

        impl sealed::Sealed for $id {
            const KIND: Kind = Kind::$variant;
        }

        impl Library {
            #[doc = concat!("The ", $kind, " with this name. Look it up once and keep the id.")]
            ///
            /// # Errors
            /// If there is none.
            pub fn $method(&self, name: &str) -> Result<$id, UnknownName> {
                let names = &self.0.names.$table;
                names.id(name).ok_or_else(|| UnknownName::new($kind, name, names.iter().map(|(_, name)| name)))
            }
        }
    )*};
}

definitions! {
    TagId tags tag Tag "tag";
    AttributeId attributes attribute Attribute "attribute";
    AttributeSetId sets attribute_set AttributeSet "attribute set";
    EffectId effects effect Effect "effect";
    AbilityId abilities ability Ability "ability";
    ArchetypeId archetypes archetype Archetype "archetype";
    GraphId graphs graph Graph "graph";
}

impl Library {
    /// A definition's name. It is empty if this library has no such id.
    pub fn name<I: Definition>(&self, id: I) -> &str {
        self.0.manifest.name(id).unwrap_or_default()
    }

    /// Every definition of one kind, in name order: `library.all::<AbilityId>()`.
    pub fn all<I: Definition>(&self) -> impl Iterator<Item = I> {
        (0..self.0.manifest.listed(I::KIND).len()).map(I::at)
    }

    /// A digest of the rules. File names and order, layout, comments, descriptions, scenarios and `renames` leave it
    /// unchanged.
    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }

    /// The parameter or variable of `effect` with this name.
    ///
    /// # Errors
    /// If there is none.
    pub fn parameter(&self, effect: EffectId, name: &str) -> Result<Parameter, UnknownName> {
        let variables = self.0.effects.get(effect).map_or(&[][..], |effect| &effect.variables);
        match variables.iter().position(|variable| variable.name == name) {
            Some(slot) => Ok(Parameter { effect, slot: slot as u32 }),
            None => Err(UnknownName::new("parameter", name, variables.iter().map(|variable| variable.name.as_str()))),
        }
    }

    /// Where an ability runs and what its player may ask for.
    pub fn net_policy(&self, ability: AbilityId) -> Option<NetPolicy> {
        self.0.abilities.get(ability).map(|ability| ability.net)
    }

    /// Who may receive an attribute over a network.
    pub fn visibility(&self, attribute: AttributeId) -> Option<Visibility> {
        self.0.attributes.get(attribute).map(|attribute| attribute.visibility)
    }

    /// Who may receive the effects of an archetype's actors over a network.
    pub fn replication(&self, archetype: ArchetypeId) -> Option<Replication> {
        self.0.archetypes.get(archetype).map(|archetype| archetype.replication)
    }

    /// The shortest way along a graph, with the legs to and from its nearest nodes. `None` if there is no way.
    pub fn path(&self, graph: GraphId, from: Point, to: Point) -> Option<Path> {
        self.0.graphs.get(graph)?.path(from.clamped(), to.clamped())
    }

    /// Where the node with `tag` nearest to `from` is. `None` if no node has the tag.
    pub fn node(&self, graph: GraphId, tag: TagId, from: Point) -> Option<Point> {
        self.0.graphs.get(graph)?.nearest_tagged(tag, from.clamped())
    }
}

impl std::fmt::Debug for Library {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Library").field(&self.0.files.iter().map(|file| &file.name).collect::<Vec<_>>()).finish()
    }
}
