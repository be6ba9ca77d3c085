//! Archetypes.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};

use super::Compiler;
use super::attributes::Starting;
use super::order::{Edge, order};
use super::shapes::Fields;
use crate::geometry::FARTHEST;
use crate::id::{AbilityIx, AttributeIx, LayoutIx, SetIx};
use crate::library::{ArchetypeDef, AttributeKind, Layout, Replication, StartingValue};
use crate::limits;
use crate::num::Num;

pub(super) const FIELDS: &[&str] = &[
    "attribute_sets",
    "attributes",
    "tags",
    "effects",
    "abilities",
    "ability_levels",
    "team",
    "radius",
    "replication",
];

impl Compiler<'_> {
    pub(super) fn layout(&mut self, sets: Vec<SetIx>) -> LayoutIx {
        *self.layouts.entry(sets).or_insert_with_key(|sets| {
            let attributes = sets.iter().flat_map(|&set| &self.out.sets[set].attributes).copied().collect();
            self.out.layouts.push(Layout::new(sets.clone(), attributes))
        })
    }

    pub(super) fn compile_archetype(&mut self, fields: &Fields) -> ArchetypeDef {
        let listed = self.report.list(fields.get("attribute_sets"));
        let mut sets: Vec<Option<SetIx>> = listed.iter().map(|set| self.set(set)).collect();
        let attributes: usize = sets.iter().flatten().map(|&set| self.out.sets[set].attributes.len()).sum();
        if !self.report.has_room_for(attributes + self.out.attributes.len() / limits::GLANCES_PER_PART, fields.span) {
            sets = vec![None];
        }
        let layout = self.layout(sets.iter().flatten().copied().collect::<IndexSet<_>>().into_iter().collect());
        // With a set unknown, what the archetype lacks is unknown too.
        let sure = !fields.damaged && sets.iter().all(Option::is_some);
        let radius = fields.get("radius").and_then(|item| {
            let radius = self.constant(item)?;
            if !(Num::ZERO..=FARTHEST).contains(&radius) {
                self.report.error(item.span, "a `radius` is from 0 to a trillion");
            }
            Some(radius)
        });
        let modes = [("Full", Replication::Full), ("Mixed", Replication::Mixed), ("Minimal", Replication::Minimal)];
        let mut own = BTreeMap::new();
        for (name, value) in self.report.entries(fields.get("attributes")) {
            let starting = self.starting(value);
            own.extend(self.starting_attribute(&name, sure.then_some(layout)).map(|attribute| (attribute, starting)));
        }
        ArchetypeDef {
            layout,
            starting_values: self.starting_values(&own, layout),
            attributes: own.iter().map(|(&attribute, starting)| (attribute, starting.formula)).collect(),
            tags: self.each(fields.get("tags"), Self::tag),
            effects: self.each(fields.get("effects"), Self::plain_effect),
            abilities: self.starting_abilities(fields),
            team: fields.get("team").and_then(|team| self.constant(team)).unwrap_or_default(),
            radius: radius.unwrap_or_default(),
            replication: self.report.choice(fields.get("replication"), "`replication`", &modes).unwrap_or_default(),
        }
    }

    fn starting_abilities(&mut self, fields: &Fields) -> Vec<(AbilityIx, Num)> {
        let listed = self.report.list(fields.get("abilities")).iter();
        let mut abilities: IndexMap<_, _> =
            listed.filter_map(|ability| Some((self.ability(ability)?, Num::ONE))).collect();
        for (name, level) in self.report.entries(fields.get("ability_levels")) {
            match (self.ability_named(&name).map(|ability| abilities.get_mut(&ability)), self.constant(level)) {
                (Some(Some(known)), Some(level)) => *known = level,
                (Some(None), _) if !fields.damaged => {
                    self.report.error(
                        name.span,
                        format!("`{}` has a level but is not among this archetype's `abilities`", name.text),
                    );
                }
                _ => {}
            }
        }
        abilities.into_iter().collect()
    }

    fn starting_values(&mut self, own: &BTreeMap<AttributeIx, Starting>, layout: LayoutIx) -> Vec<StartingValue> {
        let layout = &self.out.layouts[layout];
        let starting = |attribute: AttributeIx| own.get(&attribute).or(self.starting[attribute].as_ref());
        let mut edges = Vec::new();
        for (to, starting) in layout.attributes.iter().enumerate().filter_map(|(slot, &it)| Some((slot, starting(it)?)))
        {
            let read = starting.reads.iter().filter_map(|&read| layout.slot(read));
            edges.extend(read.map(|from| Edge { from, to, label: starting.span }));
        }
        let (slots, loops) = order(layout.attributes.len(), &edges);
        let name = |slot: usize| self.catalog.names.attributes.name(layout.attributes[slot]);
        for mut ring in loops {
            // A loop of nothing but `derive`s is reported with the other live formulas.
            let is_base = |edge: &&Edge<_>| self.out.attributes[layout.attributes[edge.to]].derive.is_none();
            let Some(first) = ring.iter().position(is_base) else { continue };
            ring.rotate_left(first);
            let path: Vec<&str> = ring.iter().chain([&ring[0]]).map(|edge| name(edge.to)).collect();
            let problem = self.report.error(
                ring[0].label,
                format!("the starting value of `{}` feeds itself: {}", path[0], path.join(" → ")),
            );
            ring[1..].iter().for_each(|edge| {
                _ = problem.note(format!("`{}` reads `{}` here", name(edge.to), name(edge.from)), edge.label)
            });
        }
        let with_value = slots
            .into_iter()
            .map(|slot| layout.attributes[slot])
            .filter(|&it| self.out.attributes[it].kind != AttributeKind::Meta);
        with_value
            .map(|attribute| StartingValue { attribute, formula: starting(attribute).map(|starting| starting.formula) })
            .collect()
    }
}
