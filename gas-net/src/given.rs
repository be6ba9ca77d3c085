//! Which player has been given which actor.

use std::collections::BTreeMap;

use gas_core::{ActorId, World};

use crate::transport::PlayerId;

/// By birth number, which is all that an input says of its actor.
#[derive(Debug, Default)]
pub(crate) struct Given(pub BTreeMap<u32, (ActorId, PlayerId)>);

impl Given {
    pub fn of(pairs: Vec<(ActorId, PlayerId)>) -> Self {
        Self(pairs.into_iter().map(|pair| (pair.0.birth_number(), pair)).collect())
    }

    /// Returns who had it before.
    pub fn give(&mut self, actor: ActorId, player: Option<PlayerId>) -> Option<PlayerId> {
        let before = self.player_of(actor);
        if let Some(player) = player {
            self.0.insert(actor.birth_number(), (actor, player));
        } else if before.is_some() {
            self.0.remove(&actor.birth_number());
        }
        before
    }

    /// Takes out those that have left the world, now and then, and returns them.
    pub fn sweep(&mut self, world: &World) -> Vec<ActorId> {
        const FEW: usize = 16;
        if self.0.len() < FEW || !self.0.len().is_power_of_two() {
            return Vec::new();
        }
        self.0.extract_if(.., |&birth, _| world.in_play(birth).is_none()).map(|(_, pair)| pair.0).collect()
    }

    pub fn player_of(&self, actor: ActorId) -> Option<PlayerId> {
        self.0.get(&actor.birth_number()).filter(|pair| pair.0 == actor).map(|pair| pair.1)
    }

    pub fn actor_of(&self, player: PlayerId, birth: u32) -> Option<ActorId> {
        self.0.get(&birth).filter(|pair| pair.1 == player).map(|pair| pair.0)
    }

    /// Those that are still in the world.
    pub fn actors_of(&self, player: PlayerId, world: &World) -> Vec<ActorId> {
        self.0.values().filter(|pair| pair.1 == player && world.actor(pair.0).is_ok()).map(|pair| pair.0).collect()
    }
}
