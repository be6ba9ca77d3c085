//! Working `extends` into definitions, before anything is compiled.

use std::collections::{BTreeMap, BTreeSet};

use super::catalog::Section;
use super::report::Report;
use super::shapes::Fields;
use super::tree::{Item, Shape};
use crate::library::Kind;
use crate::limits;

pub(super) fn inherit(section: &mut Section, kind: Kind, report: &mut Report) {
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
    let (mut merged, mut too_long, errors) = (Vec::new(), Vec::new(), report.len());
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
            let inherited = line[1..].iter().map(|name| entries_in(&section[*name].fields)).sum();
            if !report.has_room_for(inherited, parent.span) {
                merged.push((child, Fields { damaged: true, ..own.clone() }));
                continue;
            }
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
        } else if !line.contains(&&stopped.text) {
            too_long.push((child, parent.span, !parents.contains_key(&stopped.text)));
        }
        merged.push((child, Fields { damaged: true, ..own.clone() }));
    }
    // A long line is blamed where it first passes the limit. A long loop has no such place, so any member will do.
    too_long.sort_by_key(|&(.., is_first_past)| !is_first_past);
    for (child, span, is_first_past) in too_long {
        if is_first_past || report.len() == errors {
            report.error(span, format!("`{child}` has more ancestors than the limit of {}", limits::EXTENDS_DEPTH));
        }
    }
    for (child, fields) in merged {
        section.entry(child.clone()).and_modify(|entry| entry.fields = fields);
        section.entry(parents[child].text.clone()).and_modify(|entry| entry.is_parent = true);
    }
}

fn entries_in(fields: &Fields) -> usize {
    let entries = |item: &Item| match &item.shape {
        Shape::List(items) => items.len(),
        Shape::Map(entries) => entries.len(),
        _ => 0,
    };
    fields.entries.values().map(|(_, item)| entries(item)).sum()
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
        let given: BTreeSet<&str> = own_vars.iter().filter_map(|var| var.0.text()).collect();
        if let (Some((_, Item { shape: Shape::List(params), .. })), None) =
            (merged.entries.get_mut("params"), own.get("params"))
        {
            *params =
                params.iter().filter(|param| param.text().is_none_or(|name| !given.contains(name))).cloned().collect();
        }
        if let Some((_, Item { shape: Shape::Map(vars), .. })) = merged.entries.get_mut("vars") {
            *vars = before_their_readers(vars, &given).into();
        }
    }
    merged
}

/// A key keeps its inherited place. One that `more` repeats is kept twice, to be reported.
fn merge_maps(first: &[(Item, Item)], more: &[(Item, Item)]) -> Vec<(Item, Item)> {
    let mut places: BTreeMap<_, _> = first.iter().enumerate().map(|(at, entry)| (entry.0.text(), at)).collect();
    let mut merged = first.to_vec();
    for entry in more {
        match places.remove(&entry.0.text()) {
            Some(at) => merged[at] = entry.clone(),
            None => merged.push(entry.clone()),
        }
    }
    merged
}

/// Merged `vars`, with each of those newly `given` moved ahead of the first that reads it.
fn before_their_readers(vars: &[(Item, Item)], given: &BTreeSet<&str>) -> Vec<(Item, Item)> {
    let places: BTreeMap<&str, usize> =
        vars.iter().zip(0..).filter_map(|(var, at)| Some((var.0.text()?, at))).collect();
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
