//! Noting where names stand while a library compiles, for an [`Index`].

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::catalog::{Catalog, Entry, cooldown_name};
use super::index::{Index, Mention, StepList, Symbol, Variable};
use super::shapes::Fields;
use super::tree::{Item, Shape, Word};
use crate::diagnostic::Span;
use crate::library::{Kind, Name, Pc};
use crate::tag::{ancestors, lineage};

/// What is inherited or written out is met many times, but stands in one place.
#[derive(Clone, Debug, Default)]
pub(super) struct Sightings {
    /// A game has no use for them.
    pub wanted: bool,
    names: BTreeMap<(Span, Kind), Rc<str>>,
    calls: BTreeMap<Span, Name>,
    /// A variable's name, and a declaration that it stands for. A declaration stands for itself.
    variables: BTreeSet<(Span, Span)>,
    /// The names that `Set` steps write to.
    sets: BTreeSet<Span>,
    /// By list, and then by step.
    steps: BTreeMap<Span, BTreeMap<Span, Vec<Pc>>>,
}

impl Sightings {
    pub fn name(&mut self, kind: Kind, name: &Word) {
        if self.wanted {
            self.names.insert((name.span, kind), name.text.clone());
        }
    }

    pub fn variable(&mut self, name: &Word, declared: Span) {
        if self.wanted {
            self.variables.insert((name.span, declared));
        }
    }

    pub fn set(&mut self, name: &Word) {
        if self.wanted {
            self.sets.insert(name.span);
        }
    }

    /// A variable that is named from outside its `owner`.
    pub fn variable_of(&mut self, name: &Word, owner: &Fields) {
        if self.wanted {
            self.variables.extend(declaration_in(owner, &name.text).map(|declared| (name.span, declared)));
        }
    }

    /// The keys of a step's `with`.
    pub fn given(&mut self, step: &Fields, owner: &Fields) {
        if self.wanted {
            self.link(names_in(step, "with"), owner);
        }
    }

    fn link<'f>(&mut self, names: impl Iterator<Item = (&'f str, Span)>, owner: &Fields) {
        self.variables.extend(names.filter_map(|(name, span)| Some((span, declaration_in(owner, name)?))));
    }

    /// The call that asks about the tag at `span`.
    pub fn call(&mut self, span: Span, call: &str) {
        if self.wanted {
            self.calls.insert(span, call.into());
        }
    }

    /// `first` is absent if nothing could take it here.
    pub fn step(&mut self, list: Span, step: Span, first: Option<Pc>) {
        if self.wanted {
            self.steps.entry(list).or_default().entry(step).or_default().extend(first);
        }
    }

    /// The index has its files already.
    pub fn fill(mut self, index: &mut Index, catalog: &Catalog, trees: &[Item]) {
        // A copy's variable takes the place of the original's.
        for section in [&catalog.effects, &catalog.abilities] {
            for Entry { fields, .. } in section.values() {
                if let Some(parent) = fields.get("extends").and_then(Item::text) {
                    section.get(parent).inspect(|parent| self.link(declarations(fields), &parent.fields));
                }
            }
        }
        index.variables = variables(index, &self);
        index.symbols = symbols(index, catalog);
        let mut walk = Walk { index, bodies: index.bodies(), sightings: &self, mentions: Vec::new() };
        trees.iter().for_each(|tree| walk.visit(tree, Surroundings::default()));
        index.mentions = walk.mentions;
        index.step_lists = self.steps.into_values().map(|steps| StepList { steps: Vec::from_iter(steps) }).collect();
    }
}

/// The texts of a list, or the keys of a map.
fn names_in<'f>(fields: &'f Fields, field: &str) -> impl Iterator<Item = (&'f str, Span)> {
    let (items, entries) = match fields.get(field).map(|item| &item.shape) {
        Some(Shape::List(items)) => (&items[..], &[][..]),
        Some(Shape::Map(entries)) => (&[][..], &entries[..]),
        _ => Default::default(),
    };
    items.iter().chain(entries.iter().map(|entry| &entry.0)).filter_map(|item| Some((item.text()?, item.span)))
}

fn declarations(fields: &Fields) -> impl Iterator<Item = (&str, Span)> {
    names_in(fields, "params").chain(names_in(fields, "vars"))
}

pub(super) fn declaration_in(fields: &Fields, name: &str) -> Option<Span> {
    declarations(fields).find(|declared| declared.0 == name).map(|declared| declared.1)
}

/// Places that are linked, however indirectly, must keep one name.
fn variables(index: &Index, sightings: &Sightings) -> Vec<Variable> {
    let sets = BTreeSet::from_iter(sightings.sets.iter().map(|&span| without_quotes(index, span)));
    let (mut neighbours, mut declared) = (BTreeMap::<Span, Vec<Span>>::new(), BTreeSet::new());
    for &(name, declaration) in &sightings.variables {
        let [name, declaration] = [name, declaration].map(|span| without_quotes(index, span));
        // `it` and a task's `result` are declared nowhere.
        if index.text(name) == index.text(declaration) {
            neighbours.entry(name).or_default().push(declaration);
            neighbours.entry(declaration).or_default().push(name);
            declared.insert(declaration);
        }
    }
    let mut variables = Vec::new();
    while let Some((first, mut open)) = neighbours.pop_first() {
        let mut places = BTreeSet::from([first]);
        while let Some(place) = open.pop() {
            places.insert(place);
            open.extend(neighbours.remove(&place).unwrap_or_default());
        }
        let (declarations, uses): (Vec<Span>, _) = places.into_iter().partition(|place| declared.contains(place));
        let is_made_by_set = declarations.iter().all(|place| sets.contains(place));
        variables.push(Variable { declarations, uses, is_made_by_set });
    }
    variables
}

fn without_quotes(index: &Index, span: Span) -> Span {
    let written = index.text(span);
    match (written.find('"'), written.rfind('"')) {
        (Some(open), Some(close)) if open < close => span.part(open + 1..close),
        _ => span,
    }
}

fn symbols(index: &Index, catalog: &Catalog) -> Vec<Symbol> {
    let mut symbols = BTreeMap::new();
    let mut add = |kind, name: &str, span, entry: Option<&Entry>, is_implied| {
        let description = entry.and_then(|entry| entry.fields.get("description")?.text()).map(str::to_owned);
        let (span, body) = (without_quotes(index, span), entry.map(|entry| entry.text));
        let symbol = Symbol { kind, name: name.into(), span, body, description, is_implied };
        symbols.entry((kind, symbol.name.clone())).or_insert(symbol);
    };
    for (kind, section) in catalog.sections().into_iter().chain([(Kind::Scenario, &catalog.scenarios)]) {
        section.values().for_each(|entry| add(kind, &entry.name.text, entry.name.span, Some(entry), false));
    }
    for ability in catalog.abilities.values().filter(|ability| ability.fields.get("cooldown").is_some()) {
        let name = cooldown_name(&ability.name.text);
        add(Kind::Effect, &name, ability.name.span, None, true);
        lineage(&name).for_each(|tag| add(Kind::Tag, tag, ability.name.span, None, true));
    }
    catalog.declared_tags.iter().for_each(|tag| add(Kind::Tag, &tag.text, tag.span, None, false));
    for tag in &catalog.declared_tags {
        ancestors(&tag.text).for_each(|parent| add(Kind::Tag, parent, tag.span, None, false));
    }
    symbols.into_values().collect()
}

#[derive(Clone, Copy, Default)]
struct Surroundings<'t> {
    owner: Option<usize>,
    group: &'t str,
    field: &'t str,
}

struct Walk<'w> {
    index: &'w Index,
    bodies: BTreeMap<Span, usize>,
    sightings: &'w Sightings,
    mentions: Vec<Mention>,
}

impl Walk<'_> {
    fn visit(&mut self, item: &Item, around: Surroundings<'_>) {
        let around = Surroundings { owner: self.bodies.get(&item.span).copied().or(around.owner), ..around };
        match &item.shape {
            Shape::List(items) => items.iter().for_each(|item| self.visit(item, around)),
            Shape::Map(entries) => {
                entries.iter().flat_map(|(key, value)| [key, value]).for_each(|item| self.visit(item, around))
            }
            Shape::Group(group) => {
                let around = Surroundings { group: group.name.as_ref().map_or("", |name| &name.text), ..around };
                group.items.iter().for_each(|item| self.visit(item, around));
                for (name, item) in &group.fields {
                    self.visit(item, Surroundings { field: &name.text, ..around });
                }
            }
            Shape::Text(_) => self.note_names_in(item.span, around),
            _ => {}
        }
    }

    fn note_names_in(&mut self, text: Span, Surroundings { owner, group, field }: Surroundings<'_>) {
        let bound = |start| (Span { start, end: 0, ..text }, Kind::Tag);
        for (&(span, kind), name) in self.sightings.names.range(bound(text.start)..bound(text.end)) {
            let Some(symbol) = self.index.find(kind, name) else { continue };
            let call = self.sightings.calls.get(&span).cloned().unwrap_or_default();
            let span = without_quotes(self.index, span);
            self.mentions.push(Mention { symbol, span, owner, group: group.into(), field: field.into(), call });
        }
    }
}
