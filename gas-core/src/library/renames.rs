//! The names that definitions used to have, so that saves and running worlds can follow them.

use std::collections::BTreeMap;

use super::{COOLDOWN_PREFIX, Kind, Name};
use crate::limits;

#[derive(Clone, Debug, Default)]
pub(crate) struct Renames {
    /// Each old name, with the one that it ends up as.
    forward: BTreeMap<(Kind, Name), Name>,
    /// Each name that has taken over from others, with the first of them.
    backward: BTreeMap<(Kind, Name), Name>,
}

/// A tag takes its children along, and an ability its cooldown.
fn follow(links: &BTreeMap<(Kind, Name), Name>, kind: Kind, name: &str) -> Option<Name> {
    if links.is_empty() {
        return None;
    }
    let link = |kind, name: &str| links.get(&(kind, name.into()));
    let by_parent = || {
        // A save can hold a name of any length, but no link can.
        let start = &name[..name.floor_char_boundary(limits::NAME_BYTES + 1)];
        let mut parents = start.rmatch_indices('.').map(|(dot, _)| name.split_at(dot));
        parents.find_map(|(parent, rest)| Some(link(Kind::Tag, parent).filter(|_| kind == Kind::Tag)?.clone() + rest))
    };
    let by_ability = || {
        let ability = name.strip_prefix(COOLDOWN_PREFIX).filter(|_| matches!(kind, Kind::Tag | Kind::Effect))?;
        Some(Name::from(COOLDOWN_PREFIX) + link(Kind::Ability, ability)?)
    };
    link(kind, name).cloned().or_else(by_ability).or_else(by_parent)
}

impl Renames {
    /// `is_first` says that nothing was renamed to `old`.
    pub fn insert(&mut self, kind: Kind, old: &str, new: &str, is_first: bool) {
        self.forward.insert((kind, old.into()), new.into());
        if is_first {
            self.backward.entry((kind, new.into())).or_insert_with(|| old.into());
        }
    }

    /// What an old name has become, if it has been renamed.
    pub fn current(&self, kind: Kind, name: &str) -> Option<Name> {
        follow(&self.forward, kind, name)
    }

    /// What a name first was, if it has taken over from another.
    pub fn original(&self, kind: Kind, name: &str) -> Option<Name> {
        follow(&self.backward, kind, name)
    }

    /// Variables of different definitions may share a name, so a rename counts only where the old name has gone.
    pub fn variable_among<'n>(&self, name: &str, mut names: impl Iterator<Item = &'n str> + Clone) -> Option<usize> {
        names.clone().position(|other| other == name).or_else(|| {
            let renamed = self.current(Kind::Variable, name)?;
            names.position(|other| other == renamed)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_renamed_tag_is_followed_from_a_name_of_any_length() {
        let (mut renames, rest) = (Renames::default(), ".a".repeat(2_000_000));
        renames.insert(Kind::Tag, "Old", "New", true);
        let current = renames.current(Kind::Tag, &format!("Old{rest}"));
        assert!(current.is_some_and(|name| name.strip_prefix("New") == Some(&*rest)));
    }
}
