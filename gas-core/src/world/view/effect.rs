//! Reading an actor's effects and lasting cues.

use super::{ActorView, Progress};
use crate::handle::{ActorId, EffectId, TagId};
use crate::num::Num;
use crate::world::effect::{Instance, time_left};
use crate::world::event::{Cause, Refusal};
use crate::world::replica::Lasting;

/// One instance of a lasting effect on an actor.
#[derive(Clone, Copy)]
pub struct EffectView<'w> {
    pub(super) holder: ActorView<'w>,
    pub(super) instance: &'w Instance,
}

impl<'w> ActorView<'w> {
    /// Its instances, oldest first, with cooldowns and those that are suspended.
    pub fn effects(self) -> impl Iterator<Item = EffectView<'w>> {
        self.actor.effects.iter().map(move |instance| EffectView { holder: self, instance })
    }

    /// The lasting cues that it shows, each once for each effect or montage that shows it.
    pub fn cues(self) -> impl Iterator<Item = (TagId, Cause)> {
        self.lasting_cues().map(move |cue| (self.world.lib.id(cue.tag), self.world.cause(cue.origin)))
    }

    pub(in crate::world) fn lasting_cues(self) -> impl Iterator<Item = Lasting> {
        let received = self.world.w.replica.iter().flat_map(move |replica| replica.cues_of(self.actor.id));
        self.actor.lasting_cues(self.world.lib).chain(received)
    }
}

impl EffectView<'_> {
    /// Whose instance it is.
    pub fn effect(self) -> EffectId {
        self.holder.world.lib.id(self.instance.effect)
    }

    /// A number that no other instance on this actor has or will have, to tell buff icons apart.
    pub fn serial(self) -> u64 {
        self.instance.serial
    }

    /// Its stacks.
    pub fn stacks(self) -> u32 {
        self.instance.stacks
    }

    /// Its level.
    pub fn level(self) -> Num {
        self.instance.level
    }

    /// Who applied it, who may have despawned since.
    pub fn source(self) -> Option<ActorId> {
        self.holder.world.w.somebody(self.instance.source)
    }

    /// Whether it is not suspended.
    pub fn is_active(self) -> bool {
        self.instance.active
    }

    /// Whether it has or grants the tag, or one below it, as a filter tests.
    ///
    /// # Errors
    /// If the library has no such tag.
    pub fn is(self, tag: TagId) -> Result<bool, Refusal> {
        let lib = self.holder.world.lib;
        Ok(self.instance.is(lib, lib.known(tag)?))
    }

    /// How near its time is to running out. `None` if it is infinite.
    pub fn progress(self) -> Option<Progress> {
        self.instance.progress(self.holder.world.time())
    }

    /// Seconds until its next tick, if it ticks.
    pub fn next_tick_in(self) -> Option<Num> {
        time_left(self.instance.next_tick, self.holder.world.time())
    }
}

impl std::fmt::Debug for EffectView<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("EffectView").field(&self.holder.world.lib.name(self.instance.effect)).finish()
    }
}
