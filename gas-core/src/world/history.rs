//! Marks and rewinds. The write barrier keeps each actor as it was at a mark, so a rewind costs what has changed.

use std::collections::VecDeque;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::actor::Actor;
use super::clock::{is_due, timers_of};
use super::script::Script;
use super::signature::Signature;
use super::space::ProjectileIx;
use super::{State, World};
use crate::handle::ActorId;
use crate::id::ActorIx;
use crate::num::Num;

/// A moment of one world, which [`World::rewind`] can return to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mark {
    number: u64,
    /// With these, another world takes it for its own only if that has gone the same way.
    seed: u64,
    time: Num,
}

/// The mark has been released, rewound past, or made by another world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the mark has been released, rewound past, or made by another world")]
#[non_exhaustive]
pub struct StaleMark;

/// What a rewind did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rewound {
    /// The actors that were spawned after the mark. Later spawns may be given these ids again.
    pub voided: Vec<ActorId>,
}

/// A mark, with what has changed between it and the next.
#[derive(Clone, Debug)]
struct Stage {
    mark: Mark,
    births: u32,
    faults: u64,
    /// How many events there had been, drained or not.
    events: u64,
    projectiles: u32,
    departed: usize,
    networked: bool,
    stuck_presses: Vec<ActorIx>,
    script: Option<Box<Script>>,
    /// How far a recording had got.
    tape: Option<u64>,
    /// Until the next mark, the write barrier and the spatial index hold these two.
    before: Vec<Actor>,
    refitted: Vec<ActorIx>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    /// Oldest first.
    stages: VecDeque<Stage>,
    /// The lists of stages that have gone, empty but for their capacity.
    spare: Vec<(Vec<Actor>, Vec<ActorIx>)>,
    /// Those that a rewind has dealt with. It is empty otherwise.
    restored: IndexSet<ActorIx, FxBuildHasher>,
    marks_made: u64,
    pub events_drained: u64,
}

impl History {
    /// So that the marks of the world that this one replaces are stale, and not taken for its own.
    pub fn follow_on_from(&mut self, earlier: &Self) {
        self.marks_made = earlier.marks_made;
    }

    pub fn forget_tape(&mut self) {
        self.stages.iter_mut().for_each(|stage| stage.tape = None);
    }

    fn find(&self, mark: Mark) -> Result<usize, StaleMark> {
        self.stages.binary_search_by_key(&mark, |stage| stage.mark).map_err(|_| StaleMark)
    }
}

/// Stages take turns with their lists, so in time each list would grow to the size of the largest burst.
fn shed_spare_room<T>(list: &mut Vec<T>) {
    if list.capacity() > 4 * list.len() + 8 {
        list.shrink_to(2 * list.len() + 4);
    }
}

impl State {
    /// Hands the newest stage what has been collected for it, and starts collecting afresh if `recording`.
    fn close_stage(&mut self, recording: bool) {
        let (before, refitted) = recording.then(|| self.history.spare.pop().unwrap_or_default()).unzip();
        let collected = (self.actors.restart_journal(before), self.space.restart_log(refitted));
        if let Some(stage) = self.history.stages.back_mut() {
            (stage.before, stage.refitted) = collected;
        }
    }

    fn recycle(&mut self, mut before: Vec<Actor>, mut refitted: Vec<ActorIx>) {
        self.actors.recycle(before.drain(..));
        refitted.clear();
        self.history.spare.push((before, refitted));
    }

    /// Puts an actor back as it was, or takes it out if it was not, and mends the caches for it.
    fn restore(&mut self, id: ActorIx, before: Option<Actor>, now: Num) {
        for projectile in &self.actors[id].more().projectiles {
            self.space.projectiles.remove(ProjectileIx { launcher: id, serial: projectile.serial });
        }
        self.space.unsettle(id);
        let Some(before) = before else { return self.actors.remove(id) };
        // The wheel still has whatever the present actor has yet to do.
        timers_of(&before, |timer| {
            if timer.time <= now || self.actors[id].id != id || !is_due(&self.actors, timer) {
                self.timers.push(timer, None);
            }
        });
        before.more().projectiles.iter().for_each(|projectile| self.space.cover_flight(id, projectile));
        self.actors.put_back(before);
    }
}

impl World {
    /// Marks this moment. From now on each actor is copied when it first changes after a mark, until the marks are
    /// released.
    pub fn mark(&mut self) -> Mark {
        let state = &mut self.state;
        state.close_stage(true);
        state.history.marks_made += 1;
        let mark = Mark { number: state.history.marks_made, seed: state.seed, time: state.time };
        state.history.stages.push_back(Stage {
            mark,
            births: state.births,
            faults: state.faults,
            events: state.history.events_drained + state.events.len() as u64,
            projectiles: state.projectiles,
            departed: state.departed,
            networked: state.networked,
            stuck_presses: state.stuck_presses.clone(),
            script: state.script.clone(),
            tape: state.deck.position(),
            before: Vec::new(),
            refitted: Vec::new(),
        });
        mark
    }

    /// Returns the world to a mark, which stays good. Later marks go, and so do later events that were not drained.
    ///
    /// # Errors
    /// If the mark is no longer held. Nothing has changed then.
    pub fn rewind(&mut self, mark: Mark) -> Result<Rewound, StaleMark> {
        let state = &mut self.state;
        let (index, now) = (state.history.find(mark)?, state.time);
        state.close_stage(false);
        let mut stages = std::mem::take(&mut state.history.stages);
        let births = stages[index].births;
        let born_since = (births..state.births).map(|before| &state.actors[ActorIx(before + 1)]);
        let voided: Vec<ActorId> = born_since.filter_map(|actor| state.somebody(actor.id)).collect();
        // Oldest first, since the first copy of each actor is the one that counts.
        let mut restored = std::mem::take(&mut state.history.restored);
        for stage in stages.range_mut(index..) {
            stage.refitted.iter().for_each(|&id| state.space.unsettle(id));
            for copy in stage.before.drain(..) {
                if copy.id.0 <= births && restored.insert(copy.id) {
                    state.restore(copy.id, Some(copy), now);
                } else {
                    state.actors.recycle([copy]);
                }
            }
            state.recycle(std::mem::take(&mut stage.before), std::mem::take(&mut stage.refitted));
        }
        restored.clear();
        state.history.restored = restored;
        stages.truncate(index + 1);
        let stage = &stages[index];
        voided.iter().for_each(|id| state.restore(id.birth, None, now));
        (state.time, state.births, state.faults) = (mark.time, stage.births, stage.faults);
        (state.projectiles, state.departed, state.networked) = (stage.projectiles, stage.departed, stage.networked);
        state.signature = Signature::default();
        state.stuck_presses.clone_from(&stage.stuck_presses);
        state.script.clone_from(&stage.script);
        let tape = stage.tape.inspect(|&position| state.deck.rewind(position));
        let drained = state.history.events_drained.min(stage.events);
        state.events.truncate((stage.events - drained) as usize);
        state.history.events_drained = drained;
        state.close_stage(true);
        state.history.stages = stages;
        if tape.is_none() {
            self.cut_tape();
            self.state.history.stages[index].tape = self.state.deck.position();
        }
        Ok(Rewound { voided })
    }

    /// Releases the marks that are older than `mark`, with the copies that they keep.
    ///
    /// # Errors
    /// If the mark is no longer held.
    pub fn release_marks_before(&mut self, mark: Mark) -> Result<(), StaleMark> {
        for _ in 0..self.state.history.find(mark)? {
            let Some(Stage { mut before, mut refitted, .. }) = self.state.history.stages.pop_front() else { break };
            shed_spare_room(&mut before);
            shed_spare_room(&mut refitted);
            self.state.recycle(before, refitted);
        }
        Ok(())
    }

    /// Releases every mark. Changes cost nothing extra until the next.
    pub fn release_all_marks(&mut self) {
        self.state.history.stages.clear();
        self.state.close_stage(false);
        self.state.history.spare.clear();
        self.state.actors.drop_spares();
    }
}
