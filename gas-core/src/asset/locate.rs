//! Finding a value by a path such as `Firebolt.cost.Mana`.

use super::report::listed;
use super::tree::{self, Item, Shape};
use crate::diagnostic::Span;

/// The parts of an item, each with the names that lead to it. An entry of a list has its place, from 1.
fn parts(item: &Item) -> Vec<(String, &Item)> {
    match &item.shape {
        Shape::Group(group) => group.fields.iter().map(|(name, part)| (name.text.to_string(), part)).collect(),
        Shape::List(items) => (1..).map(|place: usize| place.to_string()).zip(items.iter()).collect(),
        Shape::Map(entries) => (entries.iter())
            .filter_map(|(key, part)| match &key.shape {
                Shape::Text(name) | Shape::Number(name) => Some((name.to_string(), part)),
                _ => None,
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// What follows `name` at the start of a dotted path.
pub(crate) fn after<'p>(path: &'p str, name: &str) -> Option<&'p str> {
    path.strip_prefix(name).and_then(|rest| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') })
}

fn descend(item: &Item, path: &str) -> Result<Span, String> {
    let parts = parts(item);
    match (&item.shape, path) {
        (Shape::Number(_) | Shape::Text(_), "") => return Ok(item.span),
        (Shape::List(items), "") if items.iter().all(|it| matches!(it.shape, Shape::Number(_) | Shape::Text(_))) => {
            return Ok(item.span);
        }
        // `Timed(4)` stands for its 4.
        (Shape::Group(group), _) if group.items.len() == 1 => return descend(&group.items[0], path),
        _ => {}
    }
    let path = if path.is_empty() && item.field("value").is_some() { "value" } else { path };
    let next = parts.iter().filter_map(|(name, part)| Some((after(path, name)?, part))).min_by_key(|next| next.0.len());
    if let Some((rest, part)) = next {
        return descend(part, rest);
    }
    let names = listed(parts.iter().map(|part| part.0.as_str()));
    Err(match path.split('.').next().unwrap_or_default() {
        _ if parts.is_empty() => format!("it ends at {}", item.described()),
        "" => format!("go on with one of {names}"),
        name => format!("`{name}` is not written there; there is {names}"),
    })
}

/// Where the value at `path` is, in the definition that is written as `text` at `body`.
pub(crate) fn locate(text: &str, body: Span, path: &str) -> Result<Span, String> {
    let tree = tree::parse(body.file, &format!("{text}\n")).map_err(|error| error.message)?;
    descend(&tree.ok_or("it is empty")?, path).map(|span| body.part(span.range()))
}
