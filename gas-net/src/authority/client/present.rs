//! Telling the host of cues, verdicts and changes, once each.

use gas_core::net::Flash;
use gas_core::{Event, EventKind};

use super::keys::Pending;
use super::{Client, ClientEvent};
use crate::authority::Verdict;
use crate::authority::wire::{Notice, State};
use crate::cue::{CueNews, CueStatus, Pedigree};
use crate::input::{Stamp, is_local_only};
use crate::simulation::{Simulation, drain};

impl<S: Simulation> Client<S> {
    /// Another player's stamp cannot be predicted, so it counts as none.
    fn pedigree(&self, flash: &Flash) -> Pedigree {
        Pedigree::new(
            flash,
            Some(Stamp(flash.input)).filter(|it| it.seat() == Some(self.keys.seat)).unwrap_or_default(),
        )
    }

    pub(super) fn take_events(&mut self) {
        for event in drain(&mut self.simulation) {
            let Some(flash) = self.world().flash_of(&event) else { continue };
            if !flash.is_private() && is_local_only(self.world().library(), event.cause.ability) {
                self.ledger.play(event);
            } else {
                self.ledger.predict(self.pedigree(&flash), event, self.receipts.births);
            }
        }
    }

    pub(super) fn confirm_cues(&mut self, state: &State, notices: &[&Notice]) {
        let own = notices
            .iter()
            .filter_map(|it| if let Notice::Flash(time, flash) = it { Some((time, flash)) } else { None });
        for (&time, flash) in own.chain(state.flashes.iter().map(|(time, flash)| (time, flash))) {
            if let Some(event) = self.world().event_of(flash, time) {
                self.ledger.confirm(self.pedigree(flash), event);
            }
        }
    }

    pub(super) fn announce(&mut self, input: &Pending, verdict: Verdict) {
        if verdict == Verdict::Confirmed {
            self.stats.confirmed += 1;
        } else {
            self.stats.rejected += 1;
            self.ledger.cancel_those_of(input.stamp);
            input
                .deed
                .ability()
                .filter(|_| input.began_local)
                .into_iter()
                .for_each(|it| self.world_mut().cancel_local(input.by, it));
        }
        self.events.post(ClientEvent::Verdict(input.key, verdict));
    }

    /// An ask to start a local ability goes through the ledger too, and is carried out here.
    pub(super) fn tell_of_cues(&mut self) {
        for news in self.ledger.take_news() {
            let CueNews { status, is_new, ref event, .. } = news;
            let (Event { kind: EventKind::AskedOfOwner { ability, start }, .. }, Some(actor)) = (event, event.actor())
            else {
                self.stats.cues_cancelled += u64::from(status == CueStatus::Cancelled);
                self.events.post(ClientEvent::Cue(news));
                continue;
            };
            if is_new {
                self.world_mut().start_local(actor, *ability, start);
            } else if status == CueStatus::Cancelled {
                self.world_mut().cancel_local(actor, *ability);
            }
        }
    }

    pub(super) fn present(&mut self) {
        self.tell_of_cues();
        self.take_events();
        self.tell_of_cues();
        let timeline = self.timeline.as_mut().expect("it has had a state");
        let [started, ended] =
            [timeline.schedule.has_started(timeline.tick), timeline.schedule.has_ended(timeline.confirmed)];
        if started && !std::mem::replace(&mut timeline.told[0], true) {
            self.events.post(ClientEvent::Started);
        }
        for event in self.presentation.changes(self.simulation.world_mut()) {
            self.events.post(ClientEvent::World(event));
        }
        if ended && !std::mem::replace(&mut timeline.told[1], true) {
            self.events.post(ClientEvent::Ended);
        }
    }
}
