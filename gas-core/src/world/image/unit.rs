//! Restoring what a server has sent, on a client.

use super::Unloadable;
use super::adapt::Chore;
use super::records::{self as saved, Image};
use super::restore::{Restored, Restorer};
use crate::world::actor::Actor;
use crate::world::replica::Sight;
use crate::world::signal::Signal;
use crate::world::{Sim, WorldView};

impl WorldView<'_> {
    fn restoring<T>(self, actors: Vec<saved::Actor>, work: impl FnOnce(Restorer<'_>) -> T) -> T {
        let image = Image { actors, ..self.camera().image(std::iter::empty()) };
        let mut restorer = Restorer::new(self.lib, &image, None);
        restorer.is_sighting = true;
        work(restorer)
    }

    /// `actors` are in birth order.
    pub(in crate::world) fn restored(self, actors: Vec<saved::Actor>) -> Result<Vec<Actor>, Unloadable> {
        self.restoring(actors, |restorer| Ok(restorer.finish()?.actors))
    }

    pub(in crate::world) fn restored_signal(self, signal: &saved::Signal) -> Signal {
        self.restoring(Vec::new(), |mut restorer| restorer.signal(signal))
    }
}

impl Sim<'_> {
    pub(in crate::world) fn take_in_unit(&mut self, actors: Vec<saved::Actor>) -> Result<(), Unloadable> {
        let mut restored: Restored = self.view().restoring(actors, |restorer| restorer.finish())?;
        restored.actors.iter_mut().for_each(|actor| actor.sight = Sight::Unit);
        // The others would make up for what has been withheld.
        restored.chores.retain(|chore| matches!(chore.1, Chore::Stuck));
        self.adopt(restored, |_| {});
        Ok(())
    }
}
