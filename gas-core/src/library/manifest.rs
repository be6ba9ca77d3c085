//! What a library holds, by name and digest: enough to tell what an edit changed.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Definitions;
use crate::handle::Numbered;
use crate::id::Kind;

pub(crate) type Name = compact_str::CompactString;

/// Replays store this. It leaves scenarios out, since they are no part of the rules.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    /// In name order, which is that of their numbers.
    pub definitions: BTreeMap<Kind, Vec<(Name, u64)>>,
}

/// One difference between two versions of the assets. It prints as ``the effect `Burn` was edited``.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AssetChange {
    /// What it is, as a noun: `"effect"`, `"attribute set"`.
    pub kind: &'static str,
    /// Its name in the older version, or in the newer if it was added.
    pub name: String,
    /// What became of it.
    pub edit: Edit,
}

/// What became of a definition.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edit {
    /// Only the newer version has it.
    Added,
    /// Only the older version has it.
    Removed,
    /// It says something else.
    Edited,
    /// `renames` gives it this name.
    Renamed(String),
}

impl fmt::Display for AssetChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} `{}` was ", self.kind, self.name.escape_debug())?;
        match &self.edit {
            Edit::Added => f.write_str("added"),
            Edit::Removed => f.write_str("removed"),
            Edit::Edited => f.write_str("edited"),
            Edit::Renamed(name) => write!(f, "renamed `{name}`"),
        }
    }
}

impl Manifest {
    pub fn listed(&self, kind: Kind) -> &[(Name, u64)] {
        self.definitions.get(&kind).map_or(&[], Vec::as_slice)
    }

    /// By kind, and then by name.
    pub fn changes(&self, newer: &Definitions) -> Vec<AssetChange> {
        let mut changes = Vec::new();
        for (&kind, now) in &newer.manifest.definitions {
            let (first, mut is_new) = (changes.len(), vec![true; now.len()]);
            let mut note =
                |name: &Name, edit| changes.push(AssetChange { kind: kind.noun(), name: name.to_string(), edit });
            for (name, digest) in self.listed(kind) {
                let Some(at) = newer.place_of(kind, name) else {
                    note(name, Edit::Removed);
                    continue;
                };
                is_new[at] = false;
                if now[at].0 != *name {
                    note(name, Edit::Renamed(now[at].0.to_string()));
                }
                if now[at].1 != *digest {
                    note(name, Edit::Edited);
                }
            }
            now.iter().zip(is_new).filter(|entry| entry.1).for_each(|((name, _), _)| note(name, Edit::Added));
            changes[first..].sort_by(|a, b| a.name.cmp(&b.name));
        }
        changes
    }
}

impl Definitions {
    /// Where the definition that has this name, or used to have it, stands among those of its kind.
    fn place_of(&self, kind: Kind, name: &str) -> Option<usize> {
        let search = |name: &str| self.manifest.listed(kind).binary_search_by(|entry| entry.0.as_str().cmp(name)).ok();
        search(name).or_else(|| search(&self.renames.current(kind, name)?))
    }

    /// The definition that has this name, or used to have it.
    pub fn find<I: Numbered>(&self, name: &str) -> Option<I> {
        self.place_of(I::KIND, name).map(I::at)
    }

    pub fn name<I: Numbered>(&self, id: I) -> Name {
        self.manifest.listed(I::KIND)[id.index()].0.clone()
    }
}
