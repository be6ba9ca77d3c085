//! Taking the server's word: a state goes into the world, and inputs get their verdicts.

use std::collections::{BTreeMap, BTreeSet};

use gas_core::Num;

use super::Client;
use super::timeline::Timeline;
use crate::authority::wire::{Notice, State};
use crate::clock::millis;
use crate::events::PlayerEvent;
use crate::keys::Pending;
use crate::roles::Player;
use crate::simulation::Simulation;
use crate::transport::BadPacket;
use crate::verdict::Verdict;

/// How much later than predicted a cue may come, and still be the same cue.
const GRACE: Num = millis(500);
/// How far tracks go back from the last state.
const TRACK_MEMORY: Num = millis(3000);

impl<S: Simulation> Client<S> {
    pub(super) fn take_state(&mut self, state: &State) -> Result<(), BadPacket> {
        let is_current = self.link.session().is_some_and(|session| session.id == state.session);
        if !is_current || state.number <= self.receipts.acks.latest {
            return Ok(());
        }
        BadPacket::unless(state.executed <= self.desk.keys.last, "it answers an input that was not made")?;
        let is_opening = self.link.session().is_some_and(|session| session.states == 0);
        let before =
            self.timeline.as_ref().filter(|it| !is_opening && it.predicts && it.schedule.has_started(it.confirmed));
        let before = before.map(|_| (self.world().time(), self.world().prediction()));
        if is_opening {
            self.open(state)?;
        }
        let notices = state.notices.iter().filter(|it| it.0 < state.number - self.receipts.acks.latest).map(|it| &it.1);
        let notices: Vec<&Notice> = notices.collect();
        if let Err(bad) = self.install(state, &notices) {
            self.repair();
            return Err(bad);
        }
        self.desk.note_joined();
        self.confirm_cues(state, &notices);
        let judged = self.judge(state, &notices);
        self.replay();
        // One that has only come or gone was not mispredicted.
        let after = (self.world().time(), self.world().prediction());
        self.desk.stats.corrections +=
            u64::from(before.is_some_and(|it| it.0 == after.0 && it.1.is_some() && it != after));
        self.world_mut().caught_up();
        judged
            .into_iter()
            .for_each(|(input, verdict)| self.desk.announce(self.simulation.world_mut(), &input, verdict));
        let Timeline { schedule, confirmed, .. } = *self.timeline();
        let grace = if schedule.has_ended(confirmed) { Num::MIN } else { GRACE };
        self.desk.ledger.cancel_overdue(schedule.world_time(confirmed) - grace);
        self.take_events();
        self.desk.tell_of_cues(self.simulation.world_mut());
        Ok(())
    }

    /// Empties the world for a session's first state.
    fn open(&mut self, state: &State) -> Result<(), BadPacket> {
        let session = self.link.session().expect("the state is of this session");
        let (welcome, world) = (&session.welcome, self.simulation.world_mut());
        let is_reload = world.library().fingerprint() != welcome.fingerprint;
        let library = is_reload.then_some(&session.library);
        world.become_replica(library, welcome.terms).map_err(|mismatch| BadPacket::Impossible(mismatch.to_string()))?;
        let is_near = |it: &Timeline| it.schedule.rate == welcome.schedule.rate && it.tick <= it.furthest(state.tick);
        let kept = self.timeline.take().filter(is_near).unwrap_or_else(|| Timeline::new(welcome.schedule, state.tick));
        let timeline = self.timeline.insert(kept);
        (timeline.schedule, timeline.confirmed) = (welcome.schedule, state.tick);
        // Also if the state turns out to be bad, or the next update would play every tick up to it.
        timeline.tick = timeline.tick.max(state.tick);
        (timeline.predicts, timeline.max_rewind) = (welcome.predicts, welcome.max_rewind);
        self.desk.tracks.clear();
        if is_reload {
            self.desk.ledger.renumber(self.simulation.world());
            self.desk.events.post(PlayerEvent::Reloaded);
        }
        Ok(())
    }

    /// Asks for the whole state again, with an empty world meanwhile.
    fn repair(&mut self) {
        let terms = self.world().terms();
        _ = self.world_mut().become_replica(None, terms);
        self.greet();
    }

    fn install(&mut self, state: &State, notices: &[&Notice]) -> Result<(), BadPacket> {
        let session = self.link.session().expect("the state is of this session");
        let (timeline, world) = (self.timeline.as_mut().expect("it has been opened"), self.simulation.world_mut());
        BadPacket::unless((timeline.confirmed..u32::MAX).contains(&state.tick), "it goes back in time")?;
        for notice in notices {
            if let Notice::Standing(standing) = notice {
                (timeline.schedule.start, timeline.schedule.end) = (standing.start, standing.end);
                self.desk.controlled.clone_from(&standing.controlled);
            }
        }
        // Each entry costs as much as its whole actor, however short it is.
        let changed: BTreeSet<u32> = state.entries.iter().map(|entry| entry.birth).collect();
        BadPacket::unless(changed.len() == state.entries.len(), "it has an actor twice")?;
        let fits = state.entries.iter().try_for_each(|entry| session.mirror.take(state.number, entry));
        BadPacket::unless(fits.is_some(), "it builds on a state that did not come")?;
        let time = timeline.schedule.world_time(state.tick);
        let fields = state.entries.iter().map(|entry| (entry.birth, session.mirror.latest(entry.birth)));
        world
            .install(time, state.births, fields)
            .map_err(|unloadable| BadPacket::Impossible(unloadable.to_string()))?;
        self.desk.follow_tracks(world, changed, time - TRACK_MEMORY);
        session.states = session.states.saturating_add(1);
        self.receipts.acks.take(state.number);
        (self.receipts.heard_at, self.receipts.acked_at, self.receipts.births) = (self.now, self.now, state.births);
        let uplink = state.lag.map(|lag| session.welcome.reading + millis(lag.into()) - session.opened_at);
        timeline.note_state(self.now, state.tick, uplink, self.receipts.acks.missed);
        Ok(())
    }

    fn judge(&mut self, state: &State, notices: &[&Notice]) -> Vec<(Pending, Verdict)> {
        // One that the server had not run by its tick has been run by now, or will be in the next.
        let schedule = self.timeline().schedule;
        self.desk.expect_inputs_from(state.tick + 1, &schedule);
        let news = notices.iter().filter_map(|notice| match **notice {
            Notice::Queued(number) => Some((number, None)),
            Notice::Verdict(number, verdict) => Some((number, Some(verdict))),
            _ => None,
        });
        self.desk.keys.judge(state.executed, &news.collect::<BTreeMap<_, _>>())
    }
}
