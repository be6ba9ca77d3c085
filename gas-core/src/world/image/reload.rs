//! Hot reload: a save, loaded with other assets.

use super::{Repair, restore};
use crate::handle::Definition;
use crate::library::AssetChange;
use crate::world::{Library, Mismatch, State, World};

/// What a reload did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reloaded {
    /// How the assets differ.
    pub changes: Vec<AssetChange>,
    /// What in the world had to give way.
    pub repairs: Vec<Repair>,
    old: Library,
    new: Library,
}

impl Reloaded {
    /// The id now of what had this one. It is the same, unless that was renamed; `None` if it is gone.
    pub fn translate<H: Definition>(&self, old: H) -> Option<H> {
        self.new.0.find::<H::Ix>(self.old.name(old)).map(|number| self.new.0.id(number))
    }

    /// The ids of one kind that are no longer good, each with its old name: `reloaded.stale::<AbilityId>()`.
    pub fn stale<H: Definition>(&self) -> impl Iterator<Item = (H, &str)> {
        self.old.all().filter(|&old: &H| self.new.0.number(old).is_none()).map(|old| (old, self.old.name(old)))
    }
}

impl World {
    /// Goes on with another library, which takes over this one's extensions. Actors keep their ids, and so do
    /// definitions that are neither renamed nor removed. All marks are released. The next events tell of what the edit changed.
    ///
    /// # Errors
    /// If the library does not fit the game's code, this is a client's world, or it has come from a damaged save to a
    /// state that no save may hold. Nothing has changed then.
    pub fn reload(&mut self, library: &Library) -> Result<Reloaded, Mismatch> {
        if self.state.replica.is_some() {
            return Err(Mismatch(vec!["a client's world gets its assets from the server".into()]));
        }
        let library = library.bound_as(&self.library);
        library.check()?;
        let (world, repairs) =
            restore::world(&library, &self.save().0).map_err(|flaw| Mismatch(vec![flaw.to_string()]))?;
        let old = std::mem::replace(self, world);
        self.take_over_from(&old);
        self.tell_of_lost_tasks(&old);
        let State { history, events, subscriptions, .. } = &mut self.state;
        history.follow_on_from(&old.state.history);
        events.retain(|event| subscriptions.as_ref().is_none_or(|wanted| wanted.pass(event.actor, &event.kind)));
        events.splice(..0, old.state.events);
        self.state.deck = old.state.deck;
        self.cut_tape();
        Ok(Reloaded { changes: old.library.0.manifest.changes(&library.0), repairs, old: old.library, new: library })
    }
}
