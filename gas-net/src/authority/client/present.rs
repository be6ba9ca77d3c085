//! Telling the host of cues, verdicts and changes, once each.

use gas_core::net::Flash;

use super::Client;
use super::timeline::Timeline;
use crate::authority::wire::{Notice, State};
use crate::cue::Pedigree;
use crate::input::{Stamp, is_local_only};
use crate::roles::Player;
use crate::simulation::{Simulation, drain};

impl<S: Simulation> Client<S> {
    /// Another player's stamp cannot be predicted, so it counts as none.
    fn pedigree(&self, flash: &Flash) -> Pedigree {
        Pedigree::new(
            flash,
            Some(Stamp(flash.input)).filter(|it| it.seat() == Some(self.desk.keys.seat)).unwrap_or_default(),
        )
    }

    pub(super) fn take_events(&mut self) {
        for event in drain(&mut self.simulation) {
            let Some(flash) = self.world().flash_of(&event) else { continue };
            if !flash.is_private() && is_local_only(self.world().library(), event.cause.ability) {
                self.desk.ledger.play(event);
            } else {
                self.desk.ledger.predict(self.pedigree(&flash), event, self.receipts.births);
            }
        }
    }

    pub(super) fn confirm_cues(&mut self, state: &State, notices: &[&Notice]) {
        let own = notices
            .iter()
            .filter_map(|it| if let Notice::Flash(time, flash) = it { Some((time, flash)) } else { None });
        for (&time, flash) in own.chain(state.flashes.iter().map(|(time, flash)| (time, flash))) {
            if let Some(event) = self.world().event_of(flash, time) {
                self.desk.ledger.confirm(self.pedigree(flash), event);
            }
        }
    }

    pub(super) fn present(&mut self) {
        self.desk.tell_of_cues(self.simulation.world_mut());
        self.take_events();
        self.desk.tell_of_cues(self.simulation.world_mut());
        let Timeline { schedule, tick, confirmed, .. } = *self.timeline();
        let changes = self.desk.presentation.changes(self.simulation.world_mut());
        self.desk.tell_of_changes(schedule.has_started(tick), schedule.has_ended(confirmed), changes);
    }
}
