//! What one file defines, read from its own text alone.

use std::ops::Range;

use gas_core::tools::Kind;

use super::schema::{self, FILE};
use super::syntax::{Bracket, Form, Node};
use super::text::Text;

pub struct Definition<'t> {
    pub kind: Kind,
    pub name: &'t str,
    pub name_range: Range<usize>,
    /// From its name to the end of its `( )`.
    pub range: Range<usize>,
}

pub fn definitions(text: &Text) -> Vec<Definition<'_>> {
    let mut found = Vec::new();
    for (section, entry) in text.tree().root.iter().flat_map(|root| root.keyed(&text.content)) {
        if let Some((kind, map)) = schema::kind_in(section).zip(entry.value.as_ref()) {
            collect(kind, map, &text.content, &mut found);
        }
    }
    found
}

fn collect<'t>(kind: Kind, map: &Node, text: &'t str, found: &mut Vec<Definition<'t>>) {
    for entry in map.entries() {
        let Some((key, body)) = entry.key.as_ref().zip(entry.value.as_ref()) else { continue };
        let range = key.range.start..body.range.end;
        found.push(Definition { kind, name: key.name(text), name_range: key.name_range(), range });
        if let Some(attributes) = body.field(text, "attributes").filter(|_| kind == Kind::AttributeSet) {
            collect(Kind::Attribute, attributes, text, found);
        }
    }
}

/// Whether a .ron file is ours: at least half of its fields are sections, or one slip away from one.
pub fn is_asset(text: &Text) -> bool {
    let Some(root) = &text.tree().root else { return true };
    let is_plain = root.group().is_some_and(|group| group.name.is_none() && group.bracket == Bracket::Round);
    let fields: Vec<&str> = root.keyed(&text.content).map(|field| field.0).collect();
    let is_section = |field: &&&str| FILE.fields().any(|section| strsim::osa_distance(section.0, field) <= 1);
    let is_tuple = || root.entries().iter().flat_map(|it| &it.value).any(|it| !matches!(it.form, Form::Word));
    is_plain
        && if fields.is_empty() { !is_tuple() } else { fields.iter().filter(is_section).count() * 2 >= fields.len() }
}
