//! The versions of each actor that the server may use as a base.

use std::collections::{BTreeMap, VecDeque};

use gas_core::net::Fields;

use crate::authority::delta::edited;
use crate::authority::wire::Entry;

/// For one actor. It is twice what a server keeps in flight.
const MOST_VERSIONS: usize = 512;

/// Each version has the number of the state that brought it.
#[derive(Debug, Default)]
pub(super) struct Mirror(BTreeMap<u32, VecDeque<(u32, Fields)>>);

impl Mirror {
    /// `None` if the entry does not fit what came before.
    pub fn take(&mut self, number: u32, &Entry { birth, base, ref edits }: &Entry) -> Option<()> {
        if base == 0 && edits.is_empty() {
            self.0.remove(&birth);
            return Some(());
        }
        let (versions, nothing) = (self.0.entry(birth).or_default(), Fields::new());
        let base = if base == 0 {
            &nothing
        } else {
            // Only now is it certain that the server has heard of this one, and needs none older.
            let wanted = number.checked_sub(base)?;
            while versions.pop_front_if(|version| version.0 < wanted).is_some() {}
            &versions.front().filter(|version| version.0 == wanted)?.1
        };
        versions.push_back((number, edited(base, edits)?));
        if versions.len() > MOST_VERSIONS {
            versions.remove(1);
        }
        Some(())
    }

    pub fn latest(&self, birth: u32) -> Option<&Fields> {
        Some(&self.0.get(&birth)?.back()?.1)
    }
}
