//! The variables that could be meant at a place. It goes by the text, since a load may be some keystrokes behind.

use std::collections::BTreeSet;

use gas_core::tools::Kind;

use super::analysis::Analysis;
use super::cursor::Cursor;
use super::schema::Whose;
use super::syntax::{Node, Tree, touches};

pub fn at(cursor: &Cursor<'_>, whose: Whose, analysis: &Analysis) -> BTreeSet<String> {
    match whose {
        Whose::Own => in_reach(cursor, analysis),
        Whose::Callee => match cursor.nearest(&["effect", "routine", "extension"]) {
            Some(("effect", name)) => of(Kind::Effect, name, analysis),
            Some(("routine", name)) => of(Kind::Routine, name, analysis),
            Some((_, name)) => of(Kind::Extension, name, analysis),
            None => BTreeSet::new(),
        },
        Whose::Talent => match cursor.nearest(&["ability"]) {
            Some((_, name)) => of(Kind::Ability, name, analysis),
            None => analysis.symbols(Kind::Ability).flat_map(|it| of(Kind::Ability, &it.name, analysis)).collect(),
        },
    }
}

/// Its `params` and `vars`, and those that it inherits.
pub fn of(kind: Kind, name: &str, analysis: &Analysis) -> BTreeSet<String> {
    let (mut found, mut seen, mut name) = (BTreeSet::new(), BTreeSet::new(), name.to_owned());
    while let Some(text) = analysis.body(kind, &name).filter(|_| seen.insert(name.clone())) {
        let Some(body) = Tree::parse(text).root else { break };
        found.extend(declared(&body, text));
        name = body.field(text, "extends").map_or("", |parent| parent.name(text)).to_owned();
    }
    found
}

fn declared(body: &Node, text: &str) -> Vec<String> {
    let lists = ["params", "vars", "actors"].into_iter().filter_map(|field| body.field(text, field));
    lists.flat_map(|list| list.names(text)).map(str::to_owned).collect()
}

fn in_reach(cursor: &Cursor<'_>, analysis: &Analysis) -> BTreeSet<String> {
    let (Some((kind, body)), text) = (cursor.owner, cursor.text) else { return BTreeSet::new() };
    let mut found = body.field(text, "extends").map(|it| of(kind, it.name(text), analysis)).unwrap_or_default();
    found.extend(declared(body, text));
    body.visit(&mut |step| {
        let is_past = step.range.end < cursor.at;
        let name = match step.group().map(|_| step.name(text)) {
            Some("Set") if is_past => step.entries().first().and_then(|name| name.value.as_ref()),
            Some("Spawn" | "Call") if is_past => step.field(text, "as"),
            Some("ForEach") if touches(&step.range, cursor.at) => step.field(text, "as"),
            _ => None,
        };
        found.extend(name.map(|name| name.name(text).to_owned()).filter(|name| !name.contains('.')));
    });
    // A scenario's stand-in reads the extension's parameters.
    let stand_ins = body.field(text, "stand_ins").into_iter().flat_map(|map| map.keyed(text));
    for (extension, _) in stand_ins.filter(|(_, entry)| touches(&entry.slot, cursor.at)) {
        found.extend(of(Kind::Extension, extension, analysis));
    }
    found.remove("");
    found
}
