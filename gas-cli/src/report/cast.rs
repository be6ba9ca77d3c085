//! The actors of a recording, numbered in the order met.

use gas_core::tools::Tracer;
use gas_core::{ActorId, ActorView, Library};
use indexmap::IndexMap;
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Member {
    name: String,
    archetype: String,
    owner: Option<usize>,
}

#[derive(Default)]
pub struct Cast(IndexMap<ActorId, Member>);

impl Cast {
    pub fn number(&mut self, actor: ActorId) -> usize {
        self.0.get_index_of(&actor).unwrap_or_else(|| self.0.insert_full(actor, Member::default()).0)
    }

    pub fn introduce(&mut self, library: &Library, actor: ActorView<'_>) {
        let (number, owner) = (self.number(actor.id()), actor.owner().map(|owner| self.number(owner)));
        let member = &mut self.0[number];
        member.archetype = actor.archetype().map_or("", |archetype| library.name(archetype)).into();
        member.owner = owner;
    }

    pub fn named(self, tracer: &Tracer) -> Vec<Member> {
        self.0.into_iter().map(|(actor, member)| Member { name: tracer.name(actor).into(), ..member }).collect()
    }
}
