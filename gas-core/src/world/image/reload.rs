//! Hot reload: a save, loaded with other assets.

use super::{Repair, restore};
use crate::library::{AssetChange, Definition, Library, Parameter};
use crate::world::{Event, World};

/// What a reload did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reloaded {
    /// How the assets differ.
    pub changes: Vec<AssetChange>,
    /// What in the world had to give way.
    pub repairs: Vec<Repair>,
    /// The events that had not been drained. Their ids are those of the old library.
    pub undrained: Vec<Event>,
    old: Library,
    new: Library,
}

impl Reloaded {
    /// The new id of what had this one. `None` if it is gone.
    pub fn translate<I: Definition>(&self, old: I) -> Option<I> {
        self.old.0.manifest.translate(old, &self.new.0)
    }

    /// As [`Reloaded::translate`], for an effect's parameter.
    pub fn translate_parameter(&self, old: Parameter) -> Option<Parameter> {
        self.old.0.manifest.translate_parameter(old, &self.new.0)
    }

    /// The old ids of one kind that must be looked up again, each with its old name: `reloaded.stale::<AbilityId>()`.
    pub fn stale<I: Definition>(&self) -> impl Iterator<Item = (I, &str)> {
        let moved = self.old.all().filter(|&old: &I| self.translate(old).is_none_or(|new| new.index() != old.index()));
        moved.map(|old| (old, self.old.name(old)))
    }
}

impl World {
    /// Goes on with another library. Actors keep their ids, but those of definitions may move, and all marks are
    /// released. The next events tell of what the edit changed.
    ///
    /// A library with errors does not load, so it never gets this far.
    pub fn reload(&mut self, library: &Library) -> Reloaded {
        let (world, repairs) = restore::world(library, &self.save().0).expect("a world's own image is consistent");
        let mut old = std::mem::replace(self, world);
        self.state.history.follow_on_from(&old.state.history);
        let (changes, undrained) = (old.library.0.manifest.changes(&library.0), old.drain_events().collect());
        Reloaded { changes, repairs, undrained, old: old.library, new: library.clone() }
    }
}
