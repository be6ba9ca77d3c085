//! Playing a confirmed tick, which means going back if its guess was wrong.

use std::collections::BTreeMap;

use gas_core::{Event, EventKind};

use super::guess::Guess;
use super::play::Play;
use super::session::{Doubt, Session};
use crate::clock::Schedule;
use crate::events::PlayerEvent;
use crate::inputs_only::order::{Frame, Order, digest};
use crate::inputs_only::wire::Up;
use crate::keys::Pending;
use crate::simulation::Simulation;
use crate::verdict::Verdict;

impl<S: Simulation> Play<'_, S> {
    fn follow(&mut self, order: &Order, news: &mut BTreeMap<u32, Option<Verdict>>) {
        let Session { schedule, ticks, given, present, pace, .. } = &mut *self.session;
        let tick = schedule.since_start(ticks.played);
        match *order {
            Order::Input { .. } | Order::Command(_) => {}
            Order::Verdict { number, verdict, .. } => _ = news.insert(number, verdict),
            Order::Give(actor, player) => _ = given.give(actor, player),
            Order::Arrived(player) => {
                present.insert(player);
                self.desk.events.post(PlayerEvent::Arrived { player, tick });
            }
            Order::Departed(player) => {
                present.remove(&player);
                self.desk.events.post(PlayerEvent::Departed { player, tick });
            }
            Order::Schedule { start, end } => {
                // One that changes the past cannot be true, and could make a single step cover years.
                let (new, past) = (Schedule { start, end, ..*schedule }, ticks.played - 1);
                if new.world_time(past) == schedule.world_time(past) {
                    *schedule = new;
                }
            }
            Order::Pace(pacing) => pace.pacing = pacing,
        }
    }

    fn carry_out(&mut self, orders: &[Order]) -> Vec<Event> {
        orders.iter().flat_map(|order| order.carry_out(self.simulation, &self.session.repertoire).1).collect()
    }

    /// Plays the next confirmed tick. If that drops the guesses, it returns a checksum of what they had come to.
    pub(super) fn confirm_tick(&mut self, outbox: &mut Vec<Up>) -> Option<u64> {
        let ((frame, expected), mut news, mut dropped) = (self.session.ticks.take(), BTreeMap::new(), None);
        let tick = self.session.ticks.played;
        frame.orders().for_each(|order| self.follow(order, &mut news));
        let kept = if self.session.journal.is_full() { None } else { self.keep_guess(&frame, expected) };
        let events = kept.unwrap_or_else(|| {
            if let Some(&Guess { before, .. }) = self.session.guesses.front() {
                let world = self.simulation.world_mut();
                dropped = Some(world.checksum_of_actors());
                // If the host has replaced the world, the checksum tells.
                _ = world.rewind(before);
                self.session.guesses.clear();
                self.desk.ledger.begin_replay();
            }
            let events = [self.carry_out(&frame.before), self.step_to(tick), self.carry_out(&frame.after)].concat();
            let (world, session) = (self.simulation.world_mut(), &mut *self.session);
            if session.doubt.is_none()
                && expected.is_some_and(|it| digest(world, tick, session.checksum_interval) != Some(it))
            {
                session.doubt = Some(Doubt { tick, save: world.save(), replay: session.journal.replay(world) });
                outbox.push(Up::Doubt { session: session.id, tick });
            }
            session.births = world.births();
            events
        });
        for event in events {
            if let Some(pedigree) = self.pedigree(&event) {
                self.desk.ledger.confirm(pedigree, event);
            } else if !matches!(event.kind, EventKind::Cue { .. } | EventKind::Guide { .. }) {
                self.desk.events.post(PlayerEvent::Confirmed(event));
            }
        }
        self.judge(&frame, &news);
        self.session.journal.note_tick(tick, self.simulation.world_mut());
        dropped
    }

    fn judge(&mut self, frame: &Frame, news: &BTreeMap<u32, Option<Verdict>>) {
        let has_run = |input: &&Pending| {
            news.contains_key(&input.number)
                || frame.after.iter().any(|it| matches!(*it, Order::Input { stamp, .. } if stamp == input.stamp.0))
        };
        let executed = self.desk.keys.unexecuted.iter().take_while(has_run).last().map_or(0, |input| input.number);
        for (input, verdict) in self.desk.keys.judge(executed, news) {
            self.desk.announce(self.simulation.world_mut(), &input, verdict);
        }
        self.desk.expect_inputs_from(self.session.ticks.played + 1, &self.session.schedule);
    }
}
