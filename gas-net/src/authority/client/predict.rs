//! Running ahead of the server, and going back over that when a state comes.

use std::collections::BTreeMap;

use gas_core::net::Flash;
use gas_core::{AbilityId, ActorId, Event, EventKind, Num, Refusal, Role};

use super::keys::Pending;
use super::timeline::Timeline;
use super::{Client, ClientEvent, Predicted, PredictionKey};
use crate::authority::Verdict;
use crate::authority::wire::{Notice, State};
use crate::clock::millis;
use crate::cue::{CueNews, CueStatus, Pedigree};
use crate::input::{Deed, InputError, Stamp, is_local_only};
use crate::limits::PENDING_INPUTS;
use crate::simulation::{Simulation, drain};
use crate::transport::BadPacket;

/// How much later than predicted a cue may come, and still be the same cue.
const GRACE: Num = millis(500);
/// How far tracks go back from the last state.
const TRACK_MEMORY: Num = millis(3000);

impl<S: Simulation> Client<S> {
    fn timeline(&mut self) -> &mut Timeline {
        self.timeline.as_mut().expect("nothing is predicted before the first state")
    }

    pub(crate) fn make(&mut self, by: ActorId, deed: Deed) -> Result<Predicted, InputError> {
        let number = self.keys.last.checked_add(1).filter(|_| self.is_playing()).ok_or(InputError::NotPlaying)?;
        if self.keys.unexecuted.len() >= PENDING_INPUTS {
            return Err(InputError::Backlog);
        }
        (self.keys.last, self.stats.inputs) = (number, self.stats.inputs + 1);
        let (key, stamp) = (PredictionKey(self.stats.inputs), Stamp::new(self.keys.seat, number));
        let (tick, seen) = (self.timeline().tick, self.timeline().proxy_tick());
        let mut input = Pending { key, number, stamp, tick, expected: tick, seen, by, deed, began_local: false };
        let runs_before = self.local_runs(by, input.deed.ability());
        let is_local = is_local_only(self.world().library(), input.deed.ability())
            || (matches!(input.deed, Deed::Aim(_)) && self.local_runs(by, None) > 0);
        let result = if self.timeline().predicts || is_local { self.run(&input) } else { Err(Refusal::Unknown) };
        input.began_local =
            matches!(input.deed, Deed::Press(..)) && self.local_runs(by, input.deed.ability()) > runs_before;
        self.keys.unexecuted.push_back(input);
        self.link.session().into_iter().for_each(|session| session.hurry());
        self.present();
        Ok(Predicted { key, result })
    }

    /// Of one ability, or of all.
    fn local_runs(&self, by: ActorId, ability: Option<AbilityId>) -> usize {
        let runs = self.world().actor(by).into_iter().flat_map(|actor| actor.runs()).map(|run| Some(run.ability()));
        runs.filter(|&it| ability.or(it) == it && is_local_only(self.world().library(), it)).count()
    }

    fn run(&mut self, input: &Pending) -> Result<(), Refusal> {
        let timeline = self.timeline();
        let seen_at = timeline.schedule.world_time(input.seen.max(timeline.tick.saturating_sub(timeline.max_rewind)));
        let is_proxy = |target: &ActorId| self.world().actor(*target).is_ok_and(|target| target.role() == Role::Proxy);
        let seen = input
            .deed
            .target()
            .filter(is_proxy)
            .and_then(|target| self.tracks.get(&target.birth_number())?.at(seen_at));
        let is_ours = self.controlled.contains(&input.by);
        let result = if is_ours {
            input.deed.perform(&mut self.simulation, input.by, input.stamp, seen)
        } else {
            Err(Refusal::Unknown)
        };
        self.take_events();
        result
    }

    fn step(&mut self) {
        let timeline = self.timeline();
        timeline.tick += 1;
        if timeline.schedule.moves(timeline.tick) {
            let until = timeline.schedule.world_time(timeline.tick);
            self.simulation.step(until);
            self.take_events();
        }
    }

    /// Another player's stamp cannot be predicted, so it counts as none.
    fn pedigree(&self, flash: &Flash) -> Pedigree {
        Pedigree::new(
            flash,
            Some(Stamp(flash.input)).filter(|it| it.seat() == Some(self.keys.seat)).unwrap_or_default(),
        )
    }

    fn take_events(&mut self) {
        for event in drain(&mut self.simulation) {
            let Some(flash) = self.world().flash_of(&event) else { continue };
            if !flash.is_private() && is_local_only(self.world().library(), event.cause.ability) {
                self.ledger.play(event);
            } else {
                self.ledger.predict(self.pedigree(&flash), event, self.receipts.births);
            }
        }
    }

    pub(super) fn advance(&mut self) {
        let now = self.now;
        let Some(timeline) = &mut self.timeline else { return };
        let target = timeline.follow(now);
        while self.timeline().tick < target {
            self.step();
        }
        let (time, tracks) = (self.timeline().proxy_time(), &self.tracks);
        self.simulation.world_mut().fly_shots(time, |world, birth| {
            let own = world.in_play(birth).and_then(|it| world.actor(it.id).ok()).filter(|it| it.role() == Role::Owner);
            own.map(|actor| actor.position()).or_else(|| tracks.get(&birth)?.at(time))
        });
        self.present();
    }

    pub(super) fn take_state(&mut self, state: &State) -> Result<(), BadPacket> {
        let is_current = self.link.session().is_some_and(|session| session.id == state.session);
        if !is_current || state.number <= self.receipts.acks.latest {
            return Ok(());
        }
        BadPacket::unless(state.executed <= self.keys.last, "it answers an input that was not made")?;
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
        if !std::mem::replace(&mut self.receipts.is_joined, true) {
            self.events.post(ClientEvent::Joined);
        }
        self.confirm_cues(state, &notices);
        let judged = self.judge(state, &notices);
        self.replay();
        // One that has only come or gone was not mispredicted.
        let after = (self.world().time(), self.world().prediction());
        self.stats.corrections += u64::from(before.is_some_and(|it| it.0 == after.0 && it.1.is_some() && it != after));
        self.world_mut().caught_up();
        judged.into_iter().for_each(|(input, verdict)| self.announce(&input, verdict));
        let Timeline { schedule, confirmed, .. } = *self.timeline();
        let grace = if schedule.has_ended(confirmed) { Num::MIN } else { GRACE };
        self.ledger.cancel_overdue(schedule.world_time(confirmed) - grace);
        self.take_events();
        self.tell_of_cues();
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
        (timeline.predicts, timeline.max_rewind) = (welcome.predicts, welcome.max_rewind);
        self.tracks.clear();
        if is_reload {
            self.ledger.renumber(self.simulation.world());
            self.events.post(ClientEvent::Reloaded);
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
                self.controlled.clone_from(&standing.controlled);
            }
        }
        let fits = state.entries.iter().try_for_each(|entry| session.mirror.take(state.number, entry));
        BadPacket::unless(fits.is_some(), "it builds on a state that did not come")?;
        let (time, changed) = (timeline.schedule.world_time(state.tick), state.entries.iter().map(|entry| entry.birth));
        let fields = changed.clone().map(|birth| (birth, session.mirror.latest(birth)));
        world
            .install(time, state.births, fields)
            .map_err(|unloadable| BadPacket::Impossible(unloadable.to_string()))?;
        for birth in changed {
            match world.in_play(birth).and_then(|outline| world.course(outline.id)) {
                Some(course) => self.tracks.entry(birth).or_default().add(course, time - TRACK_MEMORY),
                None => _ = self.tracks.remove(&birth),
            }
        }
        session.states = session.states.saturating_add(1);
        self.receipts.acks.take(state.number);
        (self.receipts.heard_at, self.receipts.acked_at, self.receipts.births) = (self.now, self.now, state.births);
        let uplink = state.lag.map(|lag| session.welcome.reading + millis(lag.into()) - session.opened_at);
        timeline.note_state(self.now, state.tick, uplink, self.receipts.acks.missed);
        Ok(())
    }

    fn confirm_cues(&mut self, state: &State, notices: &[&Notice]) {
        let own = notices
            .iter()
            .filter_map(|it| if let Notice::Flash(time, flash) = it { Some((time, flash)) } else { None });
        for (&time, flash) in own.chain(state.flashes.iter().map(|(time, flash)| (time, flash))) {
            if let Some(event) = self.world().event_of(flash, time) {
                self.ledger.confirm(self.pedigree(flash), event);
            }
        }
    }

    fn judge(&mut self, state: &State, notices: &[&Notice]) -> Vec<(Pending, Verdict)> {
        // One that the server had not run by its tick has been run by now, or will be in the next.
        let (schedule, next) = (self.timeline().schedule, state.tick + 1);
        for input in self.keys.unexecuted.iter_mut().filter(|input| input.expected < next) {
            self.ledger.postpone(input.stamp, schedule.world_time(next) - schedule.world_time(input.expected));
            input.expected = next;
        }
        let news = notices.iter().filter_map(|notice| match **notice {
            Notice::Queued(number) => Some((number, None)),
            Notice::Verdict(number, verdict) => Some((number, Some(verdict))),
            _ => None,
        });
        self.keys.judge(state.executed, &news.collect::<BTreeMap<_, _>>())
    }

    /// From the state that has just been installed, to where prediction had got.
    fn replay(&mut self) {
        self.ledger.begin_replay();
        let timeline = self.timeline();
        let (predicts, confirmed) = (timeline.predicts, timeline.confirmed);
        let target = std::mem::replace(&mut timeline.tick, confirmed).max(confirmed);
        if timeline.schedule.has_started(target) {
            self.stats.max_rollback = self.stats.max_rollback.max(target - confirmed);
        }
        let inputs = std::mem::take(&mut self.keys.unexecuted);
        for input in inputs.iter().filter(|_| predicts) {
            while self.timeline().tick < input.expected.min(target) {
                self.step();
            }
            let Timeline { schedule, .. } = *self.timeline();
            if !schedule.has_ended(input.expected - 1) {
                _ = self.run(input);
            }
        }
        self.keys.unexecuted = inputs;
        while self.timeline().tick < target {
            self.step();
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

    fn present(&mut self) {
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
