//! A world's state by name, with no caches: what saves store, checksums hash and diffs compare.

mod adapt;
mod capture;
mod checksum;
mod diff;
pub(super) mod records;
mod reload;
mod repair;
mod restore;
#[cfg(test)]
mod tests;
mod traveller;
mod twins;
mod unit;

use std::sync::Arc;

use super::{Library, World};
pub(crate) use checksum::Checksums;
pub use diff::Difference;
pub(crate) use records::Image;
pub use reload::Reloaded;
pub use repair::{Remedy, Repair};

/// A world, or one actor, as it was at some moment. It knows definitions by name, so it outlives edits of the assets.
///
/// [`Save::write`] and [`Save::read`] put it in a file. With serde it is the same bytes, for a game's own save file.
#[derive(Clone, PartialEq, Eq)]
pub struct Save(pub(crate) Arc<Image>);

/// Why a [`Save`] cannot be loaded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unloadable {
    /// [`World::load`] was given one actor.
    #[error("the save holds one actor, not a world")]
    NotAWorld,
    /// [`World::load_actor`] was given a world.
    #[error("the save holds a world, not one actor")]
    NotAnActor,
    /// No world could have been in this state. The text says what is wrong.
    #[error("the save is inconsistent: {0}")]
    Inconsistent(&'static str),
    /// The library does not fit the game's code.
    #[error(transparent)]
    Mismatch(#[from] super::Mismatch),
    /// The world has as many actors as it may.
    #[error("the world has no room for another actor")]
    Full,
    /// The point to arrive at has a coordinate beyond a trillion.
    #[error("a coordinate is beyond a trillion")]
    OutOfBounds,
}

impl Save {
    /// World time when it was made.
    pub fn time(&self) -> crate::Num {
        self.0.world.time
    }

    /// The [fingerprint](Library::fingerprint) of the library that it was made with.
    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }
}

impl std::fmt::Debug for Save {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Save").field("time", &self.time()).finish_non_exhaustive()
    }
}

impl World {
    /// Everything but its marks, its subscriptions and its undrained events.
    pub fn save(&self) -> Save {
        let departed = self.state.remembered();
        let wanted = self.state.actors.with_nobody().filter(|actor| actor.exists() || departed.contains(&actor.id));
        Save(Arc::new(self.camera().image(wanted)))
    }

    /// The world that was saved, with the same [`ActorId`](crate::ActorId)s. It goes on exactly as that one would.
    ///
    /// If the assets have been edited since, the repairs list what had to give way, and the world's first events tell
    /// of all that changed. A server's world comes back as an offline one, until a server takes it again.
    ///
    /// # Errors
    /// If the save is of one actor, or is inconsistent, or the library does not fit the game's code.
    pub fn load(library: &Library, save: &Save) -> Result<(Self, Vec<Repair>), Unloadable> {
        let (mut world, repairs) = Self::load_as_it_was(library, save)?;
        world.sim().serve(false);
        Ok((world, repairs))
    }

    pub(crate) fn load_as_it_was(library: &Library, save: &Save) -> Result<(Self, Vec<Repair>), Unloadable> {
        if save.0.traveller.is_some() {
            return Err(Unloadable::NotAWorld);
        }
        library.check()?;
        restore::world(library, &save.0)
    }

    /// Becomes the saved world. It keeps its library, avatars and subscriptions.
    #[doc(hidden)]
    pub fn become_saved(&mut self, save: &Save) -> Result<(), Unloadable> {
        let (mut new, _) = Self::load_as_it_was(&self.library, save)?;
        new.take_over_from(self);
        new.state.events.clear();
        *self = new;
        Ok(())
    }
}
