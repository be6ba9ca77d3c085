//! Which player has been given which actor.

use std::collections::BTreeMap;

use gas_core::{ActorId, World};

use crate::transport::PlayerId;

#[derive(Debug, Default)]
pub(crate) struct Given {
    /// A birth number is all that an input says of its actor.
    pub by_birth: BTreeMap<u32, (ActorId, PlayerId)>,
    left_by_last_sweep: usize,
}

impl Given {
    pub fn of(pairs: Vec<(ActorId, PlayerId)>) -> Self {
        Self { by_birth: pairs.into_iter().map(|pair| (pair.0.birth_number(), pair)).collect(), ..Self::default() }
    }

    /// Returns who had it before.
    pub fn give(&mut self, actor: ActorId, player: Option<PlayerId>) -> Option<PlayerId> {
        let before = self.player_of(actor);
        if let Some(player) = player {
            self.by_birth.insert(actor.birth_number(), (actor, player));
        } else if before.is_some() {
            self.by_birth.remove(&actor.birth_number());
        }
        before
    }

    /// Takes out those that have left the world, now and then, and returns them.
    pub fn sweep(&mut self, world: &World) -> Vec<ActorId> {
        const FEW: usize = 16;
        if self.by_birth.len() < FEW.max(2 * self.left_by_last_sweep) {
            return Vec::new();
        }
        let gone =
            self.by_birth.extract_if(.., |&birth, _| world.in_play(birth).is_none()).map(|(_, pair)| pair.0).collect();
        self.left_by_last_sweep = self.by_birth.len();
        gone
    }

    pub fn player_of(&self, actor: ActorId) -> Option<PlayerId> {
        self.by_birth.get(&actor.birth_number()).filter(|pair| pair.0 == actor).map(|pair| pair.1)
    }

    pub fn actor_of(&self, player: PlayerId, birth: u32) -> Option<ActorId> {
        self.by_birth.get(&birth).filter(|pair| pair.1 == player).map(|pair| pair.0)
    }

    /// Those that are still in the world.
    pub fn actors_of(&self, player: PlayerId, world: &World) -> Vec<ActorId> {
        self.by_birth
            .values()
            .filter(|pair| pair.1 == player && world.actor(pair.0).is_ok())
            .map(|pair| pair.0)
            .collect()
    }
}
