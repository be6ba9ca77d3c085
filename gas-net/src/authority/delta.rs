//! One version of an actor's fields, told as edits of another.

use std::collections::BTreeSet;

use gas_core::net::Fields;
use serde::{Deserialize, Serialize};

/// A field's new bytes, between those that it keeps at each end. One that is left empty is removed.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Edit {
    field: u64,
    kept: [u32; 2],
    middle: Vec<u8>,
}

fn alike<'b>(old: impl Iterator<Item = &'b u8>, new: impl Iterator<Item = &'b u8>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).count()
}

fn edit(field: u64, old: &[u8], new: &[u8]) -> Edit {
    let head = alike(old.iter(), new.iter());
    let tail = alike(old[head..].iter().rev(), new[head..].iter().rev());
    Edit { field, kept: [head as u32, tail as u32], middle: new[head..new.len() - tail].to_vec() }
}

pub(super) fn edits(old: &Fields, new: &Fields) -> Vec<Edit> {
    let removed = old.keys().filter(|field| !new.contains_key(field)).map(|&field| edit(field, &[], &[]));
    let changed = new.iter().filter_map(|(field, bytes)| {
        let old = old.get(field).map_or(&[][..], Vec::as_slice);
        (old != bytes).then(|| edit(*field, old, bytes))
    });
    removed.chain(changed).collect()
}

/// `None` if the edits were not made from this base, or name a field twice: each costs as much as its whole field.
pub(super) fn edited(base: &Fields, edits: &[Edit]) -> Option<Fields> {
    let (mut fields, mut done) = (base.clone(), BTreeSet::new());
    for &Edit { field, kept: [head, tail], ref middle } in edits {
        done.insert(field).then_some(())?;
        let old = fields.remove(&field).unwrap_or_default();
        let (head, rest) = old.split_at_checked(head as usize)?;
        let new = [head, middle, &rest[rest.len().checked_sub(tail as usize)?..]].concat();
        if !new.is_empty() {
            fields.insert(field, new);
        }
    }
    Some(fields)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_edited_only_once() {
        assert_eq!(edited(&Fields::new(), &[edit(0, b"", b"a"), edit(0, b"a", b"ab")]), None);
    }

    #[test]
    fn edits_lead_from_any_version_to_any_other() {
        let texts = ["", "a", "aa", "aaa", "ab", "ba", "aba", "abba", "abab"];
        let version = |pair: [&str; 2]| -> Fields {
            (0..).zip(pair).filter(|field| !field.1.is_empty()).map(|(field, text)| (field, text.into())).collect()
        };
        let versions: Vec<Fields> = texts.iter().flat_map(|&a| texts.map(|b| version([a, b]))).collect();
        for old in &versions {
            for new in &versions {
                assert_eq!(edited(old, &edits(old, new)).as_ref(), Some(new));
                assert_eq!(edits(old, new).is_empty(), old == new);
            }
        }
    }
}
