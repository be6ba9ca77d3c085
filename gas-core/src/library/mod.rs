//! Compiled definitions: what a world plays by.

mod ability;
mod archetype;
mod attribute;
mod bare;
mod coverage;
mod effect;
mod extension;
mod graph;
mod keys;
mod live;
mod manifest;
mod notes;
mod program;
mod renames;
mod secrets;
mod signal;
mod step;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::diagnostic::{SourceFile, Span, one_line};
use crate::formula::{Context, Curve, Formula, Node, Scalar, Site, Variable};
use crate::handle::Numbered;
pub(crate) use crate::id::Kind;
use crate::id::{
    AbilityIx, ArchetypeIx, AttributeIx, CurveIx, EffectIx, ExtensionIx, GraphIx, Id, LayoutIx, Names, NodeIx, SetIx,
    Table, TagIx,
};
use crate::num::Num;
use crate::tag::TagSet;
pub(crate) use ability::*;
pub use ability::{COOLDOWN_PREFIX, NetExecution, NetPolicy, NetSecurity};
pub use archetype::Replication;
pub(crate) use archetype::*;
pub(crate) use attribute::*;
pub use attribute::{Op, Visibility};
pub(crate) use bare::*;
pub use coverage::Coverage;
pub(crate) use effect::*;
pub(crate) use extension::*;
pub use graph::GraphPath;
pub(crate) use graph::*;
pub(crate) use keys::*;
pub(crate) use live::*;
pub(crate) use manifest::*;
pub use manifest::{AssetChange, Edit};
pub(crate) use notes::*;
pub(crate) use program::*;
pub(crate) use renames::*;
pub(crate) use signal::*;
pub(crate) use step::*;

#[derive(Clone, Debug, Default)]
pub(crate) struct AllNames {
    pub tags: Names<TagIx>,
    pub attributes: Names<AttributeIx>,
    pub sets: Names<SetIx>,
    pub effects: Names<EffectIx>,
    pub abilities: Names<AbilityIx>,
    pub archetypes: Names<ArchetypeIx>,
    pub graphs: Names<GraphIx>,
    pub extensions: Names<ExtensionIx>,
}

#[derive(Debug)]
pub(crate) struct TagDef {
    pub parent: Option<TagIx>,
    /// The tag and its ancestors.
    pub lineage: TagSet,
}

#[derive(Debug, Default)]
pub(crate) struct Definitions {
    pub names: AllNames,
    pub keys: [Keys; Kind::WITH_IDS],
    pub tags: Table<TagIx, TagDef>,
    pub attributes: Table<AttributeIx, AttributeDef>,
    pub sets: Table<SetIx, SetDef>,
    pub effects: Table<EffectIx, EffectDef>,
    pub abilities: Table<AbilityIx, AbilityDef>,
    pub archetypes: Table<ArchetypeIx, ArchetypeDef>,
    pub layouts: Table<LayoutIx, Layout>,
    pub graphs: Table<GraphIx, Graph>,
    pub extensions: Table<ExtensionIx, ExtensionDef>,
    pub notes: BTreeMap<(Kind, usize), Notes>,
    pub figures: Vec<Figure>,
    pub curves: Table<CurveIx, Curve>,
    /// In name order.
    pub scenarios: Vec<ScenarioDef>,
    pub nodes: Table<NodeIx, Node>,
    pub level_lists: Vec<NodeIx>,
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

    /// The entries of a list by level. Any other node has none.
    pub fn levels(&self, node: Node) -> &[NodeIx] {
        if let Node::ByLevel { first, len } = node { &self.level_lists[first as usize..][..len as usize] } else { &[] }
    }

    /// Every operation that a node may work out.
    pub fn operands(&self, node: Node) -> impl Iterator<Item = NodeIx> {
        node.operands().chain(self.levels(node).iter().copied())
    }

    /// Each entry of a list by level, or else the formula itself, as a number if it is constant.
    pub fn constants(&self, formula: Formula) -> impl Iterator<Item = Option<Num>> {
        let levels = self.levels(self.nodes[formula.root]);
        let roots = levels.iter().copied().chain(levels.is_empty().then_some(formula.root));
        roots.map(move |root| self.constant(Formula { root, ..formula }).map(Scalar::number))
    }

    pub fn span(&self, site: Site) -> Span {
        self.sites[site.0 as usize]
    }

    pub fn scenario_place(&self, name: &str) -> Option<usize> {
        self.scenarios.binary_search_by(|scenario| scenario.name.as_str().cmp(name)).ok()
    }

    pub fn notes<I: Numbered>(&self, of: I) -> Option<&Notes> {
        self.notes.get(&(I::KIND, of.index()))
    }

    /// Works out, once all is compiled, what lets the world skip work.
    pub fn note_shortcuts(&mut self) {
        self.live.sort_readers();
        let abilities = self.abilities.iter().map(|(_, ability)| ability.trigger_interests | ability.run_interests);
        let effects = self.effects.iter().map(|(_, effect)| effect.interests);
        self.interests =
            self.layouts.iter().map(|(_, layout)| layout.interests).chain(effects).chain(abilities).collect();
        for id in (0..self.attributes.len()).map(AttributeIx::at) {
            let attribute = &self.attributes[id];
            let unread = attribute.kind == AttributeKind::Pool && self.live.readers(Topic::attribute(id)).is_none();
            let min = attribute.min.map_or(Some(Num::MIN), |min| self.constant(min).map(Scalar::number));
            self.attributes[id].lone_pool_min = min.filter(|_| unread);
        }
        for id in (0..self.effects.len()).map(EffectIx::at) {
            let effect = &self.effects[id];
            let whole = self.fold(&effect.modifiers).filter(|_| effect.only_executes_modifiers());
            let plain = effect.period.as_ref().filter(|period| period.steps.is_none() && period.cues.is_empty());
            let tick = plain.and_then(|period| self.fold(&period.modifiers));
            self.effects[id].bare = Bare::of(self, effect).map(Box::new);
            self.effects[id].folded = whole;
            self.effects[id].period.iter_mut().for_each(|period| period.folded = tick);
        }
    }

    /// Whether a formula reads nothing but constants, the level and variables, so that the world cannot change it.
    pub fn is_fixed(&self, node: NodeIx) -> bool {
        self.reads_only_level(node, true)
    }

    pub fn follows_level_alone(&self, node: NodeIx) -> bool {
        self.reads_only_level(node, false)
    }

    fn reads_only_level(&self, node: NodeIx, or_variables: bool) -> bool {
        match self.nodes[node] {
            Node::Constant(_) | Node::Variable(Variable::Argument(_)) | Node::Context(Context::Level) => true,
            Node::Variable(_) => or_variables,
            node => {
                (node.is_arithmetic() || matches!(node, Node::Point(..)))
                    && self.operands(node).all(|it| self.reads_only_level(it, or_variables))
            }
        }
    }

    /// What an actor of this archetype, or of none, starts an attribute at.
    pub fn starting_formula(&self, archetype: Option<ArchetypeIx>, attribute: AttributeIx) -> Option<Formula> {
        let own = archetype.and_then(|archetype| self.archetypes[archetype].attributes.get(&attribute));
        own.copied().or(self.attributes[attribute].starting)
    }

    pub fn starting_constant(&self, archetype: Option<ArchetypeIx>, attribute: AttributeIx) -> Option<Num> {
        self.starting_formula(archetype, attribute).map_or(Some(Num::ZERO), |it| self.constant(it).map(Scalar::number))
    }

    fn fold(&self, modifiers: &[Modifier]) -> Option<Folded> {
        let [Modifier { attribute, adjustment: Adjustment { op: Op::Add, condition: None, value, .. } }] = *modifiers
        else {
            return None;
        };
        let signals = Interests::APPLICATIONS | Interests::about(attribute);
        let (min, heard_by) =
            (self.attributes[attribute].lone_pool_min?, signals.only_if(self.interests.overlaps(signals)));
        Some(Folded { attribute, amount: self.constant(value)?.number(), min, heard_by })
    }

    /// What the designer wrote at a site, on one line and without quotes.
    pub fn text(&self, site: Site) -> String {
        let Some(&span) = self.sites.get(site.0 as usize) else { return String::new() };
        one_line(self.written(span).trim_matches('"'))
    }

    pub fn written(&self, span: Span) -> &str {
        &self.files[span.file as usize].text[span.range()]
    }

    /// A scenario's name and text, as a replay carries them.
    pub fn carried(&self, scenario: &ScenarioDef) -> (Name, String) {
        (scenario.name.as_str().into(), self.written(scenario.text).into())
    }
}
