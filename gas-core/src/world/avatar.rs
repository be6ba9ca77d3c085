//! The bodies that a host has tied to actors. Each machine has its own, so they are no part of a checksum.

use std::collections::BTreeMap;

use super::World;
use super::event::Refusal;
use crate::handle::ActorId;

#[derive(Clone, Debug, Default)]
pub(crate) struct Avatars {
    pub by_actor: BTreeMap<ActorId, u64>,
    by_avatar: BTreeMap<u64, ActorId>,
}

impl Avatars {
    pub fn tie(&mut self, actor: ActorId, avatar: Option<u64>) -> Option<u64> {
        let old = self.by_actor.remove(&actor).inspect(|old| _ = self.by_avatar.remove(old));
        if let Some(avatar) = avatar {
            self.by_avatar.insert(avatar, actor).map(|other| self.by_actor.remove(&other));
            self.by_actor.insert(actor, avatar);
        }
        old
    }
}

impl World {
    /// Ties a body of the game's, such as an entity's id, to an actor, or with `None` unties it. Returns the one that it
    /// had. Nothing else of the actor changes, so its cooldowns outlast a respawn. An avatar has one actor at a time.
    ///
    /// # Errors
    /// If there is no such actor.
    pub fn set_avatar(&mut self, actor: ActorId, avatar: impl Into<Option<u64>>) -> Result<Option<u64>, Refusal> {
        let state = &mut self.state;
        state.present(actor)?;
        // Those of departed actors are kept for a while, for the events that tell of them and for a rewind.
        if state.avatars.by_actor.len() > 2 * state.actors.len() + 1024 {
            let forgotten = state.avatars.by_actor.keys().copied().filter(|&actor| state.id(actor.birth) != actor);
            forgotten.collect::<Vec<_>>().into_iter().for_each(|actor| _ = state.avatars.tie(actor, None));
        }
        Ok(state.avatars.tie(actor, avatar.into()))
    }

    /// The body that is tied to an actor, also to one that has just despawned.
    pub fn avatar(&self, actor: ActorId) -> Option<u64> {
        self.state.avatars.by_actor.get(&actor).copied()
    }

    /// The actor that a body is tied to, if that is in the world.
    pub fn actor_of(&self, avatar: u64) -> Option<ActorId> {
        self.state.avatars.by_avatar.get(&avatar).copied().filter(|&actor| self.state.present(actor).is_ok())
    }
}
