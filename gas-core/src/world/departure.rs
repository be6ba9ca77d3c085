//! Despawning, and forgetting those that nothing refers to any more.

use std::collections::BTreeSet;

use super::actor::{Actor, Presence};
use super::event::{CueMoment, EventKind, Via};
use super::frame::actors_in;
use super::origin::Origin;
use super::{Sim, State};
use crate::id::ActorIx;
use crate::library::Topic;

/// Departed actors that are kept without looking for references to them.
pub(crate) const FEW_DEPARTED: usize = 64;

impl Actor {
    /// Each actor that a formula could come to read by way of this one.
    pub fn references(&self) -> impl Iterator<Item = ActorIx> {
        let more = self.more();
        let kept =
            more.known.iter().flat_map(|known| actors_in(known.kept.as_ref().map_or(&[], |kept| &kept.variables)));
        let moving =
            self.motion.iter().flat_map(|motion| motion.context.actors().chain([motion.mover, motion.cause.source]));
        (self.effects.iter().flat_map(|instance| instance.actors()))
            .chain(more.runs.iter().flat_map(|run| run.context.actors()))
            .chain(more.projectiles.iter().flat_map(|projectile| projectile.actors()))
            .chain(more.queued.map(|queued| queued.aimed.target))
            .chain(kept.chain(moving).chain([self.owner]))
    }
}

impl State {
    /// Nobody, and the departed that something in play refers to.
    pub fn remembered(&self) -> BTreeSet<ActorIx> {
        let actors = &self.actors;
        let roots = actors.iter().filter(|actor| actor.is_in_play()).flat_map(|it| it.references().chain([it.id]));
        let scripted = self.script.iter().flat_map(|script| script.context.actors());
        let (mut open, mut wanted) =
            (roots.chain(scripted).chain([ActorIx::NOBODY]).collect::<Vec<_>>(), BTreeSet::new());
        while let Some(id) = open.pop() {
            if !actors[id].exists() && wanted.insert(id) {
                open.extend(actors[id].references());
            }
        }
        wanted
    }
}

impl Sim<'_> {
    pub fn despawn(&mut self, id: ActorIx, by: Origin) {
        let actor = self.w.actors.edit(id);
        if actor.presence >= Presence::Leaving {
            return;
        }
        actor.presence = Presence::Leaving;
        self.set_queued_press(id, None);
        while let Some(serial) = self.w.actors[id].more().runs.first().map(|run| run.serial) {
            self.end_run(id, serial, true, by);
        }
        self.halt(id, false, by);
        let (actor, now) = (self.w.actors.edit(id), self.w.time);
        (actor.presence, actor.more_mut().leaves_at) = (Presence::Gone, now);
        self.w.departed += 1;
        for index in 0..self.w.actors[id].effects.len() {
            let instance = &self.w.actors[id].effects[index];
            if instance.shown == Some(true) {
                self.cues(id, &self.lib.effects[instance.effect].cues, CueMoment::Removed, instance.cause(Via::Ending));
            }
        }
        self.emit(id, by, EventKind::Despawned);
        self.placed(id);
        self.touch(id, Topic::BODY);
        self.settle(by.into());
        // Its effects stay only to be read, so their list no longer changes.
        for index in 0..self.w.actors[id].effects.len() {
            let instance = &mut self.w.actors.edit(id).effects[index];
            let cause = instance.cause(Via::Ending);
            if let Some(extra) = &mut instance.extra {
                let (mut ties, members, linger) =
                    (std::mem::take(&mut extra.ties), std::mem::take(&mut extra.members), extra.linger);
                self.untie(&mut ties, cause);
                members.into_iter().for_each(|member| self.let_go(member, linger, cause));
            }
        }
    }

    /// Nothing can tell when this is done, so it waits until enough have departed to pay for the search.
    pub fn forget_departed(&mut self) {
        let (wanted, actors) = (self.w.remembered(), &self.w.actors);
        let forgotten: Vec<ActorIx> =
            actors.iter().filter(|it| !it.exists() && !wanted.contains(&it.id)).map(|it| it.id).collect();
        self.w.departed -= forgotten.len();
        forgotten.into_iter().for_each(|id| self.w.actors.remove(id));
        self.w.departed_worth_a_search = self.w.departed + self.w.actors.len() / 2 + FEW_DEPARTED;
    }
}
