//! Running ahead of the server: making inputs, playing ticks, and playing both again after a state.

use gas_core::{AbilityId, ActorId, Refusal, Role};

use super::Client;
use super::timeline::Timeline;
use crate::events::Prediction;
use crate::input::{Deed, InputError, is_local_only};
use crate::keys::Pending;
use crate::roles::Player;
use crate::simulation::Simulation;

impl<S: Simulation> Client<S> {
    pub(super) fn timeline(&mut self) -> &mut Timeline {
        self.timeline.as_mut().expect("nothing is predicted before the first state")
    }

    pub(super) fn make_input(&mut self, by: ActorId, deed: Deed) -> Result<Prediction, InputError> {
        if !self.is_playing() {
            return Err(InputError::NotPlaying);
        }
        let (tick, seen) = (self.timeline().tick, self.timeline().proxy_tick());
        let mut input = self.desk.new_input(by, deed, tick, seen)?;
        let key = input.key;
        let runs_before = self.local_runs(by, input.deed.ability());
        let is_local = is_local_only(self.world().library(), input.deed.ability())
            || (matches!(input.deed, Deed::Aim(_)) && self.local_runs(by, None) > 0);
        let result = if self.timeline().predicts || is_local { self.run(&input) } else { Err(Refusal::Unknown) };
        input.began_local =
            matches!(input.deed, Deed::Press(..)) && self.local_runs(by, input.deed.ability()) > runs_before;
        self.desk.keys.unexecuted.push_back(input);
        self.link.session().into_iter().for_each(|session| session.hurry());
        self.present();
        Ok(Prediction { key, result })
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
            .and_then(|target| self.desk.tracks.get(&target.birth_number())?.at(seen_at));
        let is_ours = self.desk.controlled.contains(&input.by);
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

    pub(super) fn advance(&mut self) {
        let now = self.now;
        let Some(timeline) = &mut self.timeline else { return };
        let target = timeline.follow(now);
        while self.timeline().tick < target {
            self.step();
        }
        let (time, tracks) = (self.timeline().proxy_time(), &self.desk.tracks);
        self.simulation.world_mut().fly_shots(time, |world, birth| {
            let own = world.in_play(birth).and_then(|it| world.actor(it.id).ok()).filter(|it| it.role() == Role::Owner);
            own.map(|actor| actor.position()).or_else(|| tracks.get(&birth)?.at(time))
        });
        self.present();
    }

    /// From the state that has just been installed, to where prediction had got.
    pub(super) fn replay(&mut self) {
        self.desk.ledger.begin_replay();
        let timeline = self.timeline();
        let (predicts, confirmed) = (timeline.predicts, timeline.confirmed);
        let target = std::mem::replace(&mut timeline.tick, confirmed).max(confirmed);
        if timeline.schedule.has_started(target) {
            self.desk.stats.max_rollback = self.desk.stats.max_rollback.max(target - confirmed);
        }
        let inputs = std::mem::take(&mut self.desk.keys.unexecuted);
        for input in inputs.iter().filter(|_| predicts) {
            while self.timeline().tick < input.expected.min(target) {
                self.step();
            }
            let Timeline { schedule, .. } = *self.timeline();
            if !schedule.has_ended(input.expected - 1) {
                _ = self.run(input);
            }
        }
        self.desk.keys.unexecuted = inputs;
        while self.timeline().tick < target {
            self.step();
        }
    }
}
