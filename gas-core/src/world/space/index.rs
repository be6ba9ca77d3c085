//! The spatial index. It is a cache, built at the first question, and it only narrows down whom to test exactly.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;
use std::hint::black_box;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Found, ProjectileIx, SWEEP};
use crate::geometry::{Bounds, BoxTree, Leaf};
use crate::id::ActorIx;
use crate::num::Num;
use crate::world::Sim;
use crate::world::actor::Actor;

/// How far ahead a moving thing's box reaches, so that it need not be filed again at every step.
pub(super) const LOOK_AHEAD: Num = Num::from_millionths(400_000);

/// A box that is refitted at once may stay if it still covers its actor. One whose time is up is made afresh.
const AT_ONCE: Num = Num::MIN;

#[derive(Clone, Debug)]
pub(crate) struct Boxes<K> {
    tree: BoxTree<K>,
    leaves: IndexMap<K, Leaf, FxBuildHasher>,
}

impl<K> Default for Boxes<K> {
    fn default() -> Self {
        Self { tree: BoxTree::default(), leaves: IndexMap::default() }
    }
}

impl<K: Copy + Eq + Hash> Boxes<K> {
    /// Makes sure that the key's box covers `needed`. If it does not, it is replaced by a `roomy` one.
    pub fn cover(&mut self, key: K, needed: &Bounds, roomy: impl FnOnce() -> Bounds) {
        match self.leaves.get_mut(&key) {
            Some(leaf) if self.tree.bounds(*leaf).contains(needed) => {}
            Some(leaf) => {
                self.tree.remove(*leaf);
                *leaf = self.tree.insert(roomy(), key);
            }
            None => drop(self.leaves.insert(key, self.tree.insert(roomy(), key))),
        }
    }

    pub fn remove(&mut self, key: K) {
        if let Some(leaf) = self.leaves.swap_remove(&key) {
            self.tree.remove(leaf);
        }
    }

    pub fn search(&self, bounds: &Bounds, visit: impl FnMut(K)) {
        self.tree.search(bounds, visit);
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SpaceIndex {
    built: bool,
    actors: Boxes<ActorIx>,
    /// For each actor whose box will stop covering it, from when.
    good_until: IndexMap<ActorIx, Num, FxBuildHasher>,
    /// The same times, soonest first. One that `good_until` no longer has is passed over.
    refits: BinaryHeap<Reverse<(Num, ActorIx)>>,
    /// Those that fly straight.
    pub projectiles: Boxes<ProjectileIx>,
    /// Those refitted since the latest mark, whose boxes may not cover where they were then.
    log: Option<Vec<ActorIx>>,
}

impl SpaceIndex {
    /// Notes that an actor's place or course has changed.
    pub fn unsettle(&mut self, actor: ActorIx) {
        if self.built {
            self.refit_at(actor, AT_ONCE);
        }
    }

    /// Returns the log so far. It goes on in `next`, if there is one.
    pub fn restart_log(&mut self, next: Option<Vec<ActorIx>>) -> Vec<ActorIx> {
        std::mem::replace(&mut self.log, next).unwrap_or_default()
    }

    fn refit_at(&mut self, actor: ActorIx, time: Num) {
        if self.good_until.insert(actor, time) != Some(time) {
            self.refits.push(Reverse((time, actor)));
        }
    }

    /// Lets go of the actors if no question has come for so long that building afresh is the cheaper way.
    pub fn drop_if_neglected(&mut self, population: usize) {
        if self.refits.len() > 4 * population + 1024 {
            *self =
                Self { projectiles: std::mem::take(&mut self.projectiles), log: self.log.take(), ..Self::default() };
        }
    }

    fn refit(&mut self, id: ActorIx, actor: &Actor, now: Num) {
        self.log.iter_mut().for_each(|log| log.push(id));
        if !actor.exists() {
            return self.actors.remove(id);
        }
        let (moving, here) = (actor.still_since().is_none(), actor.position_at(now));
        let (until, mut bounds) = (now + LOOK_AHEAD, Bounds::of(here));
        actor.trace(now - SWEEP, until, |[start, end]| bounds = bounds.including(start.1).including(end.1));
        let bounds = bounds.grown(actor.radius);
        // A host reports many small steps.
        self.actors.cover(id, &bounds, || if actor.host_moved { bounds.grown(actor.radius) } else { bounds });
        // After a jump the box spans both places, so it must not stay.
        let jumped = actor.more().trail.last().is_some_and(|[_, end]| end.0 > now - SWEEP && end.1 != actor.position);
        if moving || jumped {
            self.refit_at(id, until);
        }
    }
}

impl Sim<'_> {
    /// Everybody who is in `bounds` or has been since the last sweep, and perhaps others, in no order.
    pub(super) fn nearby(&mut self, bounds: &Bounds) -> Found {
        let (index, actors, now) = (&mut self.w.space, &self.w.actors, self.w.time);
        if !std::mem::replace(&mut index.built, true) {
            actors.existing().for_each(|actor| index.refit(actor.id, actor, now));
        }
        while let Some(&Reverse((time, id))) = index.refits.peek().filter(|Reverse(next)| next.0 <= now) {
            index.refits.pop();
            if index.good_until.get(&id) == Some(&time) {
                index.good_until.swap_remove(&id);
                if time != AT_ONCE {
                    index.actors.remove(id);
                }
                index.refit(id, &actors[id], now);
            }
        }
        let mut found = self.w.scratch.take_list();
        index.actors.search(bounds, |id| found.push((Num::ZERO, id)));
        // Read together first, they come from memory side by side and not one after another.
        found.iter().for_each(|&(_, id)| _ = black_box(actors[id].radius));
        found
            .iter()
            .for_each(|&(_, id)| _ = black_box(actors[id].motion.as_ref().map(|it| (it.path.len(), it.arrives))));
        found
    }
}
