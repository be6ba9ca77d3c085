//! What a library holds, by name and digest: enough to tell what an edit changed, and where each id has gone.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Definition, Definitions, Parameter};
use crate::id::Id;

pub(crate) type Name = compact_str::CompactString;

/// The kinds of thing that assets name. Replays store these by their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    Tag,
    Attribute,
    AttributeSet,
    Effect,
    Ability,
    Archetype,
    Graph,
    Curve,
    Function,
    Routine,
    Variable,
    Scenario,
}

impl Kind {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Tag => "tag",
            Self::Attribute => "attribute",
            Self::AttributeSet => "attribute set",
            Self::Effect => "effect",
            Self::Ability => "ability",
            Self::Archetype => "archetype",
            Self::Graph => "graph",
            Self::Curve => "curve",
            Self::Function => "function",
            Self::Routine => "routine",
            Self::Variable => "variable",
            Self::Scenario => "scenario",
        }
    }
}

/// Replays store this. It leaves scenarios out, since they are no part of the rules.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    /// In name order, which is that of the ids.
    pub definitions: BTreeMap<Kind, Vec<(Name, u64)>>,
    /// The names of each effect's parameters and variables.
    pub parameters: Vec<Vec<Name>>,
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

    pub fn name<I: Definition>(&self, id: I) -> Option<&str> {
        self.listed(I::KIND).get(id.index()).map(|entry| entry.0.as_str())
    }

    /// The id in `newer` of what has this id here.
    pub fn translate<I: Definition>(&self, id: I, newer: &Definitions) -> Option<I> {
        newer.find(self.name(id)?)
    }

    pub fn translate_parameter(&self, parameter: Parameter, newer: &Definitions) -> Option<Parameter> {
        let effect = self.translate(parameter.effect, newer)?;
        let name = self.parameters.get(parameter.effect.index())?.get(parameter.slot as usize)?;
        let names = newer.effects[effect].variables.iter().map(|variable| variable.name.as_str());
        Some(Parameter { effect, slot: newer.renames.variable_among(name, names)? as u32 })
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
                } else if now[at].1 != *digest {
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
    pub fn find<I: Definition>(&self, name: &str) -> Option<I> {
        self.place_of(I::KIND, name).map(I::at)
    }

    pub fn name<I: Definition>(&self, id: I) -> Name {
        self.manifest.listed(I::KIND)[id.index()].0.clone()
    }
}
