//! Where an ability runs in network play, and a client's local runs, which stand outside its predictions.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::by_network;
use crate::geometry::Point;
use crate::handle::{AbilityId, ActorId};
use crate::id::{AbilityIx, ActorIx};
use crate::library::{NetExecution, When, WhenLost};
use crate::num::Num;
use crate::world::ability::Start;
use crate::world::actor::Serial;
use crate::world::event::{EventKind, Refusal, Via};
use crate::world::image::records as saved;
use crate::world::signal::Signal;
use crate::world::timer::Phase;
use crate::world::{Sim, World};

/// Local runs are numbered from here, so that they shift no serial that the server knows.
pub(super) const FIRST_LOCAL_SERIAL: Serial = 1 << 62;

/// How a `LocalOnly` ability is to start. `gas-net` carries it out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LocalStart(Box<(ActorIx, Option<Point>, Option<saved::Signal>)>);

impl Sim<'_> {
    #[inline]
    pub fn is_local(&self, ability: AbilityIx) -> bool {
        self.w.networked && self.lib.is_local_only(Some(ability))
    }

    pub fn serve(&mut self, on: bool) {
        let (lib, users) = (self.lib, self.w.actors.existing().filter(|actor| on && !actor.more().runs.is_empty()));
        for user in users.map(|actor| actor.id).collect::<Vec<_>>() {
            self.command(|sim| sim.cancel_runs(user, by_network(user), |run| lib.is_local_only(Some(run.ability))));
        }
        self.w.networked = on || self.w.replica.is_some();
    }

    /// The result of a start that has passed its checks, if its run is not for this machine to begin.
    #[cold]
    pub fn start_elsewhere(&mut self, actor: ActorIx, start: &Start<'_>) -> Option<Result<(), Refusal>> {
        let (replica, pressed) = (self.w.replica.as_deref(), start.cause.via == Via::Input);
        match self.lib.abilities[start.ability].net.execution {
            NetExecution::LocalPredicted => None,
            NetExecution::ServerInitiated | NetExecution::ServerOnly => replica.map(|_| Err(Refusal::Unknown)),
            NetExecution::LocalOnly if replica.is_some_and(|it| it.starting_local || (pressed && !it.replaying)) => {
                None
            }
            NetExecution::LocalOnly => {
                if !pressed {
                    self.ask_owner(actor, start);
                }
                Some(Ok(()))
            }
        }
    }

    fn ask_owner(&mut self, actor: ActorIx, start: &Start<'_>) {
        let event = start.event.filter(|event| !self.lib.tells_a_secret(event.when));
        let asked = (start.aimed.target, start.aimed.at, event.map(|event| self.view().camera().signal(event)));
        let kind = EventKind::AskedOfOwner { ability: self.lib.id(start.ability), start: LocalStart(Box::new(asked)) };
        self.emit(actor, start.cause, kind);
        if let Some(grantor) = start.once {
            self.withdraw(actor, start.ability, grantor, WhenLost::Finish);
            self.settle(start.cause.into());
        }
    }

    pub fn next_local_serial(&mut self, ability: AbilityIx) -> Option<Serial> {
        let replica = self.w.replica.as_mut().filter(|_| self.lib.is_local_only(Some(ability)))?;
        replica.local_runs_begun += 1;
        Some(FIRST_LOCAL_SERIAL + replica.local_runs_begun)
    }

    fn starting_local(&mut self, work: impl FnOnce(&mut Self)) {
        self.w.replica_mut().starting_local = true;
        self.chain(work);
        self.w.replica_mut().starting_local = false;
        self.advance_to(self.w.time);
    }

    pub(super) fn set_local_runs_aside(&mut self) {
        for actor in self.w.own() {
            let (id, runs) = (self.w.id(actor), &mut self.w.actors.edit(actor).more_mut().runs);
            let local = runs.split_off(runs.partition_point(|run| run.serial < FIRST_LOCAL_SERIAL));
            self.w.replica_mut().set_aside.extend(local.into_iter().map(|run| (id, run)));
        }
        self.w.replica_mut().replaying = true;
    }

    fn take_local_runs_back(&mut self) {
        let own = self.w.own();
        for (id, mut run) in std::mem::take(&mut self.w.replica_mut().set_aside) {
            let Some(actor) = self.w.present(id).ok().filter(|actor| own.contains(actor)) else { continue };
            run.catch_up_with(self.w.time);
            let (serial, dues) = (run.serial, run.parked().map(|wait| wait.until).collect::<Vec<Num>>());
            let user = self.w.actors.edit(actor);
            user.interests |= self.lib.abilities[run.ability].run_interests.only_if(!user.sight.is_proxy());
            user.add_run(run);
            self.command(|sim| {
                dues.into_iter().for_each(|due| sim.arm(due, Phase::Wait, actor, serial));
                sim.run_changed(actor, serial);
            });
        }
    }

    /// `Granted` and `TagPresent` stand for states, so a client follows them by what it has, however it came by that.
    fn follow_standing_triggers(&mut self) {
        let (lib, mut standing) = (self.lib, BTreeSet::new());
        for actor in self.w.own() {
            let local = self.w.actors[actor].more().known.iter().map(|it| it.ability).filter(|&it| self.is_local(it));
            let pulled =
                local.filter(|&it| lib.abilities[it].triggers.iter().any(|it| self.trigger_stands(actor, it.when)));
            standing.extend(pulled.map(|ability| (self.w.id(actor), ability)));
        }
        let before = std::mem::replace(&mut self.w.replica_mut().greeted, standing.clone());
        for &(id, ability) in before.difference(&standing) {
            self.command(|sim| sim.cancel_runs(id.birth, by_network(id.birth), |run| run.ability == ability));
        }
        for &(ActorId { birth: actor, .. }, ability) in standing.difference(&before) {
            let signal = Signal::new(When::default(), actor, by_network(actor).into());
            self.starting_local(|sim| {
                sim.pull_triggers(actor, ability, &signal, |sim, when| sim.trigger_stands(actor, when))
            });
        }
    }
}

#[doc(hidden)]
impl World {
    /// Says that prediction has caught up with where it was before [`World::install`], or has gone further.
    pub fn caught_up(&mut self) {
        let mut sim = self.sim();
        sim.w.replica_mut().replaying = false;
        sim.w.signature = Default::default();
        sim.take_local_runs_back();
        sim.follow_standing_triggers();
    }

    /// Carries out an [`EventKind::AskedOfOwner`].
    pub fn start_local(&mut self, actor: ActorId, ability: AbilityId, LocalStart(asked): &LocalStart) {
        let mut sim = self.sim();
        let actor = sim.w.present(actor).ok().filter(|actor| sim.w.own().contains(actor));
        let Some((actor, ability)) = actor.zip(sim.lib.number(ability).filter(|&it| sim.is_local(it))) else { return };
        let (target, at, ref event) = **asked;
        let event = event.as_ref().map(|event| sim.view().restored_signal(event));
        let aimed = sim.w.aimed(target, at.map(Point::clamped));
        let start = Start { event: event.as_ref(), ..Start::new(ability, aimed, by_network(actor)) };
        // Nobody waits for the answer. One that the actor does not know was granted for this run alone.
        sim.starting_local(|sim| match sim.w.actors[actor].known(ability) {
            Some(_) => _ = sim.start(actor, &start),
            None => sim.grant_once(actor, start, Num::ONE),
        });
    }

    /// Takes back what [`World::start_local`] began.
    pub fn cancel_local(&mut self, actor: ActorId, ability: AbilityId) {
        let (mut sim, user) = (self.sim(), actor.birth);
        let runs = sim.w.actors[user].more().runs.iter().filter(|run| run.serial >= FIRST_LOCAL_SERIAL);
        if let Some(serial) = runs.rev().find(|run| sim.lib.id(run.ability) == ability).map(|run| run.serial) {
            sim.command(|sim| sim.cancel_run(user, serial, by_network(user)));
        }
    }
}
