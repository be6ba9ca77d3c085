//! The graph of what live formulas read: its order, its loops, and who must be told of each change.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::Compiler;
use super::order::{Edge, order};
use crate::diagnostic::Span;
use crate::id::{AbilityIx, AttributeIx, EffectIx, Id, TagIx};
use crate::library::{Property, Reader, Settled, Topic};
use crate::limits;

/// Something that a formula reads, or that follows from what is read. An ability of `None` could be any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Read {
    Base(AttributeIx),
    Current(AttributeIx),
    Tag(TagIx),
    ExactTag(TagIx),
    Knows(Option<AbilityIx>),
    /// Charges and level.
    Figures(Option<AbilityIx>),
    Activity(EffectIx),
    // Nothing changes these three while a change settles.
    Effects,
    Runs,
    Body,
}

/// What a live formula is for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Owner {
    Derive(AttributeIx),
    Bounds(AttributeIx),
    Held(EffectIx, AttributeIx),
    ActiveIf(EffectIx),
    RemoveIf(EffectIx),
    Run(AbilityIx),
    Move,
    Figure(AbilityIx),
    FigureModifier(EffectIx),
}

#[derive(Default)]
struct Graph {
    vertices: IndexSet<Read>,
    /// Those that a designer wrote have a place.
    edges: Vec<Edge<Option<Span>>>,
}

impl Graph {
    fn feed(&mut self, from: Read, to: Read, label: Option<Span>) {
        let [from, to] = [from, to].map(|read| self.vertices.insert_full(read).0);
        self.edges.push(Edge { from, to, label });
    }
}

impl Compiler<'_> {
    pub(super) fn order_live_formulas(&mut self) {
        self.find_suspenders();
        let graph = self.graph_of_reads();
        let (sorted, loops) = order(graph.vertices.len(), &graph.edges);
        loops.into_iter().for_each(|ring| self.report_loop(&graph, ring));
        let out = &mut self.out;
        for vertex in sorted {
            match graph.vertices[vertex] {
                Read::Base(id) => out.attributes[id].base_rank = out.live.push(Settled::Base(id)),
                Read::Current(id) => out.attributes[id].current_rank = out.live.push(Settled::Current(id)),
                Read::Activity(id) => out.effects[id].rank = out.live.push(Settled::Activity(id)),
                _ => {}
            }
        }
        self.list_readers();
    }

    fn find_suspenders(&mut self) {
        let suspending: Vec<_> = (self.out.effects)
            .iter()
            .filter(|(_, it)| !it.suspends.is_empty())
            .map(|(id, it)| (id, it.suspends.clone()))
            .collect();
        let catalog = self.catalog;
        let Some(first) = catalog.effects.values().find_map(|it| it.fields.get("suspends")) else { return };
        for id in (0..self.out.effects.len()).map(EffectIx::at) {
            let effect = &mut self.out.effects[id];
            let tags = self
                .applied_tags
                .get(&id)
                .map_or_else(|| effect.matched_by.clone(), |more| effect.matched_by.with(more));
            let suspenders = suspending
                .iter()
                .filter(|(other, filter)| *other != id && !effect.is_instant() && filter.intersects(&tags));
            effect.suspenders = suspenders.map(|suspender| suspender.0).collect();
            let parts = effect.suspenders.len() + suspending.len() / limits::GLANCES_PER_PART;
            if !self.report.has_room_for(parts, first.span) {
                return;
            }
        }
    }

    fn changed_figures(&self, effect: EffectIx) -> impl Iterator<Item = Read> {
        let changes = self.out.effects[effect].ability_modifiers.iter().flat_map(|modifier| &modifier.changes);
        changes
            .filter(|change| matches!(change.1, Property::Charges | Property::Level))
            .map(|change| Read::Figures(Some(change.0)))
    }

    fn graph_of_reads(&self) -> Graph {
        let (out, mut graph) = (&self.out, Graph::default());
        for (id, _) in out.attributes.iter() {
            graph.feed(Read::Base(id), Read::Current(id), None);
        }
        for (id, tag) in out.tags.iter() {
            graph.feed(Read::ExactTag(id), Read::Tag(id), None);
            tag.parent.into_iter().for_each(|parent| graph.feed(Read::Tag(id), Read::Tag(parent), None));
        }
        for (id, _) in out.abilities.iter() {
            graph.feed(Read::Knows(Some(id)), Read::Knows(None), None);
            graph.feed(Read::Knows(Some(id)), Read::Figures(Some(id)), None);
            graph.feed(Read::Figures(Some(id)), Read::Figures(None), None);
        }
        for &(owner, ref reads, span) in &self.live_uses {
            let fed = match owner {
                Owner::Derive(attribute) => vec![Read::Base(attribute)],
                Owner::Bounds(attribute) | Owner::Held(_, attribute) => vec![Read::Current(attribute)],
                Owner::ActiveIf(effect) => vec![Read::Activity(effect)],
                Owner::Figure(ability) => vec![Read::Figures(Some(ability))],
                Owner::FigureModifier(effect) => self.changed_figures(effect).collect(),
                Owner::RemoveIf(_) | Owner::Run(_) | Owner::Move => Vec::new(),
            };
            fed.iter().for_each(|&to| reads.iter().for_each(|&from| graph.feed(from, to, Some(span))));
        }
        for (id, effect) in out.effects.iter().filter(|(_, effect)| !effect.is_instant()) {
            let activity = Read::Activity(id);
            graph.vertices.insert(activity);
            let held = effect.modifiers.iter().map(|modifier| Read::Current(modifier.attribute));
            let granted = effect.grants_abilities.iter().map(|grant| Read::Knows(Some(grant.ability)));
            let tags = effect.grants_tags.iter().map(|&tag| Read::ExactTag(tag));
            held.chain(granted)
                .chain(tags)
                .chain(self.changed_figures(id))
                .for_each(|to| graph.feed(activity, to, None));
            for &suspender in &effect.suspenders {
                let span = self.effect_entry(suspender).and_then(|entry| entry.fields.key("suspends"));
                graph.feed(Read::Activity(suspender), activity, span);
            }
        }
        graph
    }

    fn described(&self, read: Read) -> String {
        let names = &self.catalog.names;
        let ability = |id: Option<AbilityIx>| id.map_or("any ability", |id| names.abilities.name(id));
        match read {
            Read::Base(id) if self.is_derived(id) => names.attributes.name(id).into(),
            Read::Base(id) => format!("base({})", names.attributes.name(id)),
            Read::Current(id) => names.attributes.name(id).into(),
            Read::Tag(id) | Read::ExactTag(id) => format!("the tag {}", names.tags.name(id)),
            Read::Knows(id) => format!("knowing {}", ability(id)),
            Read::Figures(id) => format!("the charges or level of {}", ability(id)),
            Read::Activity(id) => format!("the effect {}", names.effects.name(id)),
            Read::Effects | Read::Runs | Read::Body => String::new(),
        }
    }

    fn report_loop(&mut self, graph: &Graph, mut ring: Vec<&Edge<Option<Span>>>) {
        // The loop is laid at what was written last, which is likeliest to have closed it.
        let blamed = (0..ring.len()).max_by_key(|&at| ring[at].label).unwrap_or(0);
        ring.rotate_left(blamed);
        let name = |vertex: usize| self.described(graph.vertices[vertex]);
        let mut path: Vec<String> = ring.iter().map(|edge| name(edge.to)).collect();
        path.dedup();
        if path.len() == 1 || path.first() != path.last() {
            path.push(path[0].clone());
        }
        let notes: Vec<_> = ring[1..]
            .iter()
            .filter_map(|it| Some((format!("{} feeds {} here", name(it.from), name(it.to)), it.label?)))
            .collect();
        let problem = self
            .report
            .error(ring[0].label.unwrap_or_default(), format!("{} feeds itself: {}", path[0], path.join(" → ")));
        problem.help("read `base(..)` of a stat that is not derived, or freeze the value by capturing it in `vars`");
        notes.into_iter().take(8).for_each(|(note, span)| _ = problem.note(note, span));
    }

    fn list_readers(&mut self) {
        let topic = |read: &Read| match *read {
            Read::Base(id) | Read::Current(id) => Topic::attribute(id),
            Read::Tag(id) | Read::ExactTag(id) => Topic::tag(id),
            Read::Knows(_) | Read::Figures(_) | Read::Runs => Topic::ABILITIES,
            Read::Effects | Read::Activity(_) => Topic::EFFECTS,
            Read::Body => Topic::BODY,
        };
        let figures =
            self.live_uses.iter().filter(|entry| matches!(entry.0, Owner::Figure(_) | Owner::FigureModifier(_)));
        let behind_figures: BTreeSet<Topic> =
            figures.flat_map(|entry| &entry.1).map(topic).chain([Topic::EFFECTS]).collect();
        let out = &mut self.out;
        for (owner, reads, _) in &self.live_uses {
            let mut topics: BTreeSet<Topic> = reads.iter().map(topic).collect();
            if reads.iter().any(|read| matches!(read, Read::Figures(_))) {
                topics.extend(&behind_figures);
            }
            for topic in topics {
                let readers = out.live.readers_mut(topic);
                let (effect, reader) = match *owner {
                    Owner::Held(effect, attribute) => (effect, Reader::Settled(out.attributes[attribute].current_rank)),
                    Owner::ActiveIf(effect) => (effect, Reader::Settled(out.effects[effect].rank)),
                    Owner::RemoveIf(effect) => (effect, Reader::RemoveIf),
                    other => {
                        match other {
                            Owner::Derive(id) => readers.attributes.push((id, out.attributes[id].base_rank)),
                            Owner::Bounds(id) => readers.attributes.push((id, out.attributes[id].current_rank)),
                            Owner::Run(ability) => {
                                readers.runs = true;
                                out.abilities[ability].topics.push(topic);
                            }
                            Owner::Move => readers.moves = true,
                            _ => {}
                        }
                        continue;
                    }
                };
                readers.effects = true;
                out.effects[effect].readers.push((topic, reader));
            }
        }
    }
}
