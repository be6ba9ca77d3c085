//! What a peer's host is shown.

use gas_core::{Event, EventKind};

use super::play::Play;
use super::session::Session;
use crate::cue::Pedigree;
use crate::input::{Stamp, is_local_only};
use crate::simulation::Simulation;

impl<S: Simulation> Play<'_, S> {
    /// That of a cue which this player is to have. Every peer runs a `LocalOnly` ability, and only its player sees it.
    pub(super) fn pedigree(&self, event: &Event) -> Option<Pedigree> {
        let flash = self.simulation.world().flash_of(event).filter(|_| self.may_show(event))?;
        Some(Pedigree::new(&flash, Stamp(flash.input)))
    }

    fn may_show(&self, event: &Event) -> bool {
        !is_local_only(self.simulation.world().library(), event.cause.ability)
            || event.cause.source().is_some_and(|user| self.session.is_ours(user))
    }

    pub(super) fn present(&mut self) {
        let (Session { schedule, ticks, given, player, .. }, world) = (&*self.session, self.simulation.world_mut());
        self.desk.controlled = given.actors_of(*player, world);
        let started = self.session.is_live && schedule.has_started(self.session.tick());
        self.desk.tell_of_cues(world);
        let mut changes = self.desk.presentation.changes(world);
        let changed: Vec<u32> = self.desk.presentation.changed().collect();
        self.desk.follow_tracks(world, changed, schedule.world_time(self.session.tick().saturating_sub(2)));
        changes.retain(|event| !matches!(event.kind, EventKind::Cue { .. }) || self.may_show(event));
        self.desk.tell_of_changes(started, schedule.has_ended(ticks.played), changes);
    }
}
