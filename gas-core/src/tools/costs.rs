//! Costs that can never be paid. Whatever cannot be known at load counts in the cost's favour.

use std::collections::{BTreeMap, BTreeSet};

use super::{Index, Kind, Warning};
use crate::formula::{Context, Formula, Node};
use crate::id::{AbilityIx, AttributeIx, NodeIx};
use crate::library::{ArchetypeDef, Cost, Definitions, Property, Step, Verb};
use crate::num::Num;

struct Bounds<'l> {
    library: &'l Definitions,
    /// The attributes that a modifier, a step or a `Spawn` changes.
    written: BTreeSet<AttributeIx>,
    /// What archetypes and actors start each at, beside its own `base`.
    starts: BTreeMap<AttributeIx, Vec<Formula>>,
    highest: BTreeMap<AttributeIx, Option<Num>>,
    depth: usize,
}

impl Bounds<'_> {
    fn highest_of(&mut self, node: NodeIx) -> Option<Num> {
        match self.library.nodes[node] {
            Node::Constant(value) => Some(value.number()),
            Node::Attribute(of, attribute) if matches!(self.library.nodes[of], Node::Context(Context::This)) => {
                self.highest(attribute)
            }
            _ => None,
        }
    }

    /// The most that any actor can have of it.
    fn highest(&mut self, attribute: AttributeIx) -> Option<Num> {
        /// Attributes that follow one another, as `Mana` does `MaxMana`. This bounds the stack.
        const OPEN_AT_ONCE: usize = 64;
        if let Some(&known) = self.highest.get(&attribute) {
            return known;
        }
        self.highest.insert(attribute, None);
        self.depth += 1;
        let definition = &self.library.attributes[attribute];
        let starts = self.starts.get(&attribute).into_iter().flatten().copied().chain(definition.starting);
        let starts: Vec<Formula> = starts.chain(definition.min).collect();
        let (mut cap, mut start) = (None, None);
        if self.depth < OPEN_AT_ONCE {
            cap = definition.max.and_then(|max| self.highest_of(max.root));
            start = starts.iter().try_fold(Num::ZERO, |most, start| Some(most.max(self.highest_of(start.root)?)));
        }
        let follows_its_max = definition.on_max_change != Default::default();
        let start = start.filter(|_| !self.written.contains(&attribute) && !follows_its_max);
        let highest = cap.into_iter().chain(start).min();
        self.depth -= 1;
        self.highest.insert(attribute, highest);
        highest
    }

    /// The dearest level that is a plain number, and its amount.
    fn dearest(&self, cost: &Cost) -> Option<(Option<usize>, Num)> {
        let is_by_level = matches!(self.library.nodes[cost.amount.root], Node::ByLevel { .. });
        let levels = self.library.constants(cost.amount).zip(1..);
        levels.filter_map(|(amount, level)| Some((is_by_level.then_some(level), amount?))).max_by_key(|level| level.1)
    }

    fn too_dear(&mut self, ability: AbilityIx, cost: &Cost) -> Option<String> {
        let (library, (level, amount)) = (self.library, self.dearest(cost)?);
        let floor =
            library.attributes[cost.pool].min.map_or(Some(Num::ZERO), |min| Some(library.constant(min)?.number()))?;
        let (spare, definition) = (self.highest(cost.pool)? - floor, &library.abilities[ability]);
        let is_final = definition.cost_effect.is_none() && !definition.modifiable.contains(&Property::Cost(cost.pool));
        let (pool, level) = (library.names.attributes.name(cost.pool), level.map(|it| format!(" at level {it}")));
        (is_final && amount > spare).then(|| {
            format!(
                "costs {amount} `{pool}`{}, but nobody ever has more than {spare} to spend",
                level.unwrap_or_default()
            )
        })
    }
}

pub(super) fn unpayable(library: &Definitions, index: &Index) -> Vec<Warning> {
    let cast = library.scenarios.iter().flat_map(|scenario| &scenario.actors).map(|member| &member.definition);
    let actors: Vec<&ArchetypeDef> = library.archetypes.iter().map(|(_, it)| it).chain(cast).collect();
    let mut bounds = Bounds {
        library,
        written: written(library, index),
        starts: BTreeMap::new(),
        highest: BTreeMap::new(),
        depth: 0,
    };
    for (&attribute, &start) in actors.iter().flat_map(|actor| &actor.attributes) {
        bounds.starts.entry(attribute).or_default().push(start);
    }
    let mut reasons = BTreeMap::new();
    for (ability, definition) in library.abilities.iter() {
        for cost in &definition.cost {
            reasons.extend(bounds.too_dear(ability, cost).map(|why| ((ability, cost.pool), (cost, why))));
        }
    }
    for (id, archetype) in library.archetypes.iter() {
        for &(ability, _) in &archetype.abilities {
            for cost in &library.abilities[ability].cost {
                let (pool, user) = (library.names.attributes.name(cost.pool), library.names.archetypes.name(id));
                if library.layouts[archetype.layout].slot(cost.pool).is_none() {
                    reasons
                        .insert((ability, cost.pool), (cost, format!("costs `{pool}`, which `{user}` does not have")));
                }
            }
        }
    }
    let warning = |((ability, _), (cost, why)): ((AbilityIx, _), (&Cost, String))| Warning {
        about: library.names.abilities.name(ability).into(),
        span: library.span(cost.amount.site),
        message: format!("`{}` {why}", library.names.abilities.name(ability)),
        help: "this cost can never be paid; change it, or the pool",
    };
    reasons.into_iter().map(warning).collect()
}

fn written(library: &Definitions, index: &Index) -> BTreeSet<AttributeIx> {
    let modified = index.mentions.iter().filter(|it| it.field == "attribute").map(|it| &index.symbols[it.symbol]);
    let modified =
        modified.filter(|it| it.kind == Kind::Attribute).filter_map(|it| library.names.attributes.id(&it.name));
    let mut written = BTreeSet::from_iter(modified);
    let may_give = |cost: &&Cost| library.constants(cost.amount).any(|it| it.is_none_or(|amount| amount < Num::ZERO));
    let paid = library.steps.iter().flat_map(|step| if let Step::Pay(costs) = step { &costs[..] } else { &[] });
    let costs = library.abilities.iter().flat_map(|(_, ability)| &ability.cost).chain(paid);
    written.extend(costs.filter(may_give).map(|cost| cost.pool));
    for step in &library.steps {
        if let Some(Verb::Spawn(spawn)) = step.verb() {
            written.extend(spawn.attributes.iter().map(|given| given.0));
        }
    }
    written
}
