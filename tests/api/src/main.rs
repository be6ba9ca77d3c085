//! Prints one line for each public item in a file of rustdoc's JSON.

use std::collections::HashSet;

use rustdoc_types::{Attribute, Crate, Id, Item, ItemEnum, StructKind, VariantKind};

/// Traits that nearly every type has, or that no program on stable Rust can name.
const UNLISTED: [&str; 6] = ["Freeze", "StructuralPartialEq", "Unpin", "UnsafeUnpin", "UnwindSafe", "RefUnwindSafe"];

/// What a program must name in full to build, match or implement an item. It stands on the item's own line, so that one
/// more such member shows as a change, and not as an addition.
fn closed(all: &Crate, item: &Item) -> Option<String> {
    let is_required = |id: &&Id| match &all.index[*id].inner {
        ItemEnum::Function(function) => !function.has_body,
        _ => true,
    };
    let members = match &item.inner {
        _ if item.attrs.contains(&Attribute::NonExhaustive) => return None,
        ItemEnum::Struct(it) => match &it.kind {
            StructKind::Unit => Vec::new(),
            StructKind::Tuple(fields) => fields.iter().copied().collect::<Option<_>>()?,
            StructKind::Plain { fields, has_stripped_fields } => (!has_stripped_fields).then(|| fields.clone())?,
        },
        ItemEnum::Variant(it) => match &it.kind {
            VariantKind::Struct { fields, .. } => fields.clone(),
            _ => return None,
        },
        ItemEnum::Enum(it) => it.variants.clone(),
        ItemEnum::Trait(it) => it.items.iter().filter(is_required).copied().collect(),
        _ => return None,
    };
    let members = Vec::from_iter(members.iter().filter_map(|id| all.index[id].name.as_deref()));
    Some(format!(" {{ {} }}", members.join(", ")))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let json = std::env::args().nth(1).ok_or("name a file of rustdoc's JSON")?;
    let all: Crate = serde_json::from_slice(&std::fs::read(&json)?)?;
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let (mut trait_impls, mut listed) = (HashSet::new(), HashSet::new());
    for item in api.items() {
        let line = item.to_string();
        if line.starts_with("impl") {
            // An inherent impl says nothing that its items do not.
            let Some((implemented, _)) = line.split_once(" for ") else { continue };
            trait_impls.insert(item.id());
            if UNLISTED.iter().any(|&name| implemented.rsplit("::").next() == Some(name)) {
                continue;
            }
        } else if line.starts_with("pub fn") && item.parent_id().is_some_and(|parent| trait_impls.contains(&parent)) {
            continue;
        }
        if listed.insert(line.clone()) {
            println!("{line}{}", all.index.get(&item.id()).and_then(|it| closed(&all, it)).unwrap_or_default());
        }
    }
    Ok(())
}
