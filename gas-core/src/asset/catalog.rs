//! Every file's definitions, merged by name, with `extends` worked in.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use super::report::Report;
use super::shapes::Fields;
use super::tree::{Item, Shape, Word};
use super::{abilities, archetypes, attributes, effects, extensions, renames, sheet};
use crate::diagnostic::{SourceFile, Span};
use crate::id::Names;
use crate::library::{AllNames, Kind};
use crate::limits;
use crate::num::Num;

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub name: Word,
    pub fields: Fields,
    /// Where its `( )` is.
    pub text: Span,
    /// Whether another definition extends it, so that it may be no more than a template.
    pub is_parent: bool,
}

/// In name order, which is the order of the ids.
pub(super) type Section = BTreeMap<Rc<str>, Entry>;

#[derive(Debug, Default)]
pub(super) struct Catalog {
    pub names: AllNames,
    pub declared_tags: Vec<Word>,
    pub attributes: Section,
    pub sets: Section,
    pub curves: Section,
    pub functions: Section,
    pub routines: Section,
    pub effects: Section,
    pub abilities: Section,
    pub archetypes: Section,
    pub graphs: Section,
    pub extensions: Section,
    pub scenarios: Section,
    pub renames: renames::Declared,
}

const SECTIONS: [&str; 15] = [
    "tags",
    "attribute_sets",
    "curves",
    "functions",
    "routines",
    "effects",
    "abilities",
    "archetypes",
    "graphs",
    "extensions",
    "scenarios",
    "renames",
    "allow",
    "version",
    "description",
];

pub(super) fn cooldown_name(ability: &str) -> String {
    format!("Cooldown.{ability}")
}

impl Catalog {
    /// The files come in the order of their layers.
    pub fn new(files: &[Item], sources: &[Arc<SourceFile>], report: &mut Report) -> Self {
        let (mut catalog, mut tags) = (Self::default(), BTreeSet::from(["Cooldown".to_owned()]));
        for file in files {
            let file = report.fields(file, "a file", &SECTIONS);
            if let Some(version) =
                file.get("version").filter(|&item| report.number(item).is_some_and(|it| it != Num::ONE))
            {
                report.error(version.span, format!("this gas reads `version` 1, not {}", version.described()));
            }

            for tag in report.words(file.get("tags")) {
                if report.check_name(&tag, true) {
                    report.seen.name(Kind::Tag, &tag);
                    tags.insert(tag.text.to_string());
                    catalog.declared_tags.push(tag);
                }
            }
            catalog.add_file(&file, sources, report);
        }
        for set in catalog.sets.values() {
            add(&mut catalog.attributes, set.fields.get("attributes"), "an attribute", attributes::FIELDS, report);
        }
        inherit(&mut catalog.effects, Kind::Effect, report);
        inherit(&mut catalog.abilities, Kind::Ability, report);
        inherit(&mut catalog.archetypes, Kind::Archetype, report);
        let with_cooldown = catalog.abilities.values().filter(|ability| ability.fields.get("cooldown").is_some());
        let cooldowns: Vec<String> = with_cooldown.map(|ability| cooldown_name(&ability.name.text)).collect();
        for clash in cooldowns.iter().filter_map(|name| catalog.effects.remove(name.as_str())) {
            report.error(
                clash.name.span,
                format!("`{}` is defined already, by that ability's `cooldown`", clash.name.text),
            );
        }
        let lineages = tags
            .iter()
            .chain(&cooldowns)
            .flat_map(|tag| tag.match_indices('.').map(|(at, _)| &tag[..at]).chain([&tag[..]]));
        catalog.names = AllNames {
            tags: Names::new(lineages),
            attributes: Names::new(catalog.attributes.keys()),
            sets: Names::new(catalog.sets.keys()),
            effects: Names::new(catalog.effects.keys().map(|name| &**name).chain(cooldowns.iter().map(String::as_str))),
            abilities: Names::new(catalog.abilities.keys()),
            archetypes: Names::new(catalog.archetypes.keys()),
            graphs: Names::new(catalog.graphs.keys()),
            extensions: Names::new(catalog.extensions.keys()),
        };
        catalog
    }

    fn add_file(&mut self, file: &Fields, sources: &[Arc<SourceFile>], report: &mut Report) {
        let sections: [(&mut Section, &str, &str, &[&'static str]); 10] = [
            (&mut self.extensions, "extensions", "an extension", extensions::FIELDS),
            (&mut self.sets, "attribute_sets", "an attribute set", &["attributes", "reactions"]),
            (&mut self.curves, "curves", "a curve", &[&["points", "interpolation"][..], &sheet::FIELDS].concat()),
            (&mut self.functions, "functions", "a function", &["value", "params"]),
            (&mut self.routines, "routines", "a routine", &["steps", "params"]),
            (&mut self.effects, "effects", "an effect", effects::FIELDS),
            (&mut self.abilities, "abilities", "an ability", abilities::FIELDS),
            (&mut self.archetypes, "archetypes", "an archetype", &[archetypes::FIELDS, &["extends"]].concat()),
            (&mut self.graphs, "graphs", "a graph", &["nodes", "auto_link", "walls"]),
            (
                &mut self.scenarios,
                "scenarios",
                "a scenario",
                &["actors", "script", "seed", "rolls", "featured", "stand_ins"],
            ),
        ];
        for (section, key, what, fields) in sections {
            let layer = |span: Span| sources[span.file as usize].layer;
            for name in report.map(file.get(key)).iter().filter_map(|entry| text_of(&entry.0)) {
                if section.get(name).is_some_and(|first| layer(first.text) < layer(file.span)) {
                    section.remove(name);
                }
            }
            add(section, file.get(key), what, fields, report);
        }
        file.get("renames").inspect(|section| renames::declare(&mut self.renames, section, report));
    }

    /// Those that make up the rules.
    pub fn sections(&self) -> [(Kind, &Section); 10] {
        [
            (Kind::Extension, &self.extensions),
            (Kind::Attribute, &self.attributes),
            (Kind::AttributeSet, &self.sets),
            (Kind::Effect, &self.effects),
            (Kind::Ability, &self.abilities),
            (Kind::Archetype, &self.archetypes),
            (Kind::Graph, &self.graphs),
            (Kind::Curve, &self.curves),
            (Kind::Function, &self.functions),
            (Kind::Routine, &self.routines),
        ]
    }
}

fn add(section: &mut Section, map: Option<&Item>, what: &str, fields: &[&'static str], report: &mut Report) {
    // A host has no id by which to ask for the `data` of the others.
    let has_id = !matches!(what, "a curve" | "a function" | "a routine" | "a scenario");
    let fields = [fields, &["description", "data"][..if has_id { 2 } else { 1 }]].concat();
    for (key, item) in report.map(map) {
        let Some(name) = report.text(key) else { continue };
        if what != "a scenario" {
            report.check_name(&name, matches!(what, "an effect" | "an ability"));
        }
        let fields = report.fields(item, what, &fields);

        match section.get(&name.text) {
            Some(first) => {
                let message = format!("{what} named `{}` is defined twice", name.text);
                report
                    .error(name.span.max(first.name.span), message)
                    .note("first here", name.span.min(first.name.span));
            }
            None => {
                _ = section.insert(
                    name.text.clone(),
                    Entry { fields: Fields { span: name.span, ..fields }, name, text: item.span, is_parent: false },
                )
            }
        }
    }
}

fn inherit(section: &mut Section, kind: Kind, report: &mut Report) {
    let appends_lists = kind == Kind::Archetype;
    let mut parents = BTreeMap::new();
    let mut orphans = Vec::new();
    for entry in section.values() {
        let Some(item) = entry.fields.get("extends") else { continue };
        match report.text(item).inspect(|parent| report.seen.name(kind, parent)) {
            Some(parent) if section.contains_key(&parent.text) => _ = parents.insert(entry.name.text.clone(), parent),
            parent => {
                parent.map(|parent| report.unknown(kind.noun(), &parent, section.keys().map(|name| &**name)));
                orphans.push(entry.name.text.clone());
            }
        }
    }
    for orphan in orphans {
        section.entry(orphan).and_modify(|entry| entry.fields.damaged = true);
    }
    let mut merged = Vec::new();
    for (child, parent) in &parents {
        let mut line = vec![child];
        let mut next = Some(parent);
        while let Some(parent) =
            next.filter(|parent| !line.contains(&&parent.text) && line.len() <= limits::EXTENDS_DEPTH)
        {
            line.push(&parent.text);
            next = parents.get(&parent.text);
        }
        let own = &section[child].fields;
        let Some(stopped) = next else {
            let fields = line
                .iter()
                .rev()
                .fold(Fields::default(), |base, name| extend(&base, &section[*name].fields, appends_lists));
            merged.push((child, fields));
            continue;
        };
        if stopped.text == *child && line.iter().all(|other| child <= *other) {
            let path = line.iter().chain([&child]).map(|name| &***name).collect::<Vec<_>>().join(" → ");
            let problem = report.error(parent.span, format!("`{child}` extends itself: {path}"));
            line[1..]
                .iter()
                .for_each(|other| _ = problem.note(format!("`{other}` is part of the loop"), parents[*other].span));
        } else if !line.contains(&&stopped.text) && !parents.contains_key(&stopped.text) {
            report.error(
                parent.span,
                format!("`{child}` has more ancestors than the limit of {}", limits::EXTENDS_DEPTH),
            );
        }
        merged.push((child, Fields { damaged: true, ..own.clone() }));
    }
    for (child, fields) in merged {
        section.entry(child.clone()).and_modify(|entry| entry.fields = fields);
        section.entry(parents[child].text.clone()).and_modify(|entry| entry.is_parent = true);
    }
}

/// `own` laid over `base`. A `vars` entry satisfies an inherited parameter.
pub(super) fn extend(base: &Fields, own: &Fields, appends_lists: bool) -> Fields {
    let mut merged = Fields { damaged: base.damaged || own.damaged, entries: base.entries.clone(), ..own.clone() };
    for (&name, (key, item)) in &own.entries {
        let shape = match (base.get(name).map(|item| &item.shape), &item.shape) {
            (_, shape) if name == "data" => shape.clone(),
            (Some(Shape::List(first)), Shape::List(more)) if appends_lists => {
                Shape::List([&first[..], more].concat().into())
            }
            (Some(Shape::Map(first)), Shape::Map(more)) => Shape::Map(merge_maps(first, more).into()),
            (_, shape) => shape.clone(),
        };
        merged.entries.insert(name, (*key, Item { span: item.span, shape }));
    }
    if let Some(Shape::Map(own_vars)) = own.get("vars").map(|vars| &vars.shape).filter(|_| !base.entries.is_empty()) {
        let given: BTreeSet<&str> = own_vars.iter().filter_map(|var| text_of(&var.0)).collect();
        if let (Some((_, Item { shape: Shape::List(params), .. })), None) =
            (merged.entries.get_mut("params"), own.get("params"))
        {
            *params = params
                .iter()
                .filter(|param| text_of(param).is_none_or(|name| !given.contains(name)))
                .cloned()
                .collect();
        }
        if let Some((_, Item { shape: Shape::Map(vars), .. })) = merged.entries.get_mut("vars") {
            *vars = before_their_readers(vars, &given).into();
        }
    }
    merged
}

fn text_of(item: &Item) -> Option<&str> {
    if let Shape::Text(text) = &item.shape { Some(text) } else { None }
}

/// A key keeps its inherited place. One that `more` repeats is kept twice, to be reported.
fn merge_maps(first: &[(Item, Item)], more: &[(Item, Item)]) -> Vec<(Item, Item)> {
    let mut places: BTreeMap<_, _> = first.iter().enumerate().map(|(at, entry)| (text_of(&entry.0), at)).collect();
    let mut merged = first.to_vec();
    for entry in more {
        match places.remove(&text_of(&entry.0)) {
            Some(at) => merged[at] = entry.clone(),
            None => merged.push(entry.clone()),
        }
    }
    merged
}

/// Merged `vars`, with each of those newly `given` moved ahead of the first that reads it.
fn before_their_readers(vars: &[(Item, Item)], given: &BTreeSet<&str>) -> Vec<(Item, Item)> {
    let places: BTreeMap<&str, usize> =
        vars.iter().zip(0..).filter_map(|(var, at)| Some((text_of(&var.0)?, at))).collect();
    let (mut ordered, mut begun) = (Vec::new(), vec![false; vars.len()]);
    // Each with whether those that it reads have been dealt with.
    let mut open: Vec<(usize, bool)> = (0..vars.len()).rev().map(|at| (at, false)).collect();
    while let Some((at, ready)) = open.pop() {
        if ready {
            ordered.push(vars[at].clone());
        } else if !std::mem::replace(&mut begun[at], true) {
            open.push((at, true));
            let read = words_in(&vars[at].1).into_iter().filter(|word| given.contains(word));
            open.extend(read.filter_map(|word| places.get(word)).map(|&other| (other, false)));
        }
    }
    ordered
}

fn words_in(value: &Item) -> Vec<&str> {
    match &value.shape {
        Shape::Text(text) => text.split(|character| !unicode_ident::is_xid_continue(character)).collect(),
        Shape::List(items) => items.iter().flat_map(words_in).collect(),
        _ => Vec::new(),
    }
}
