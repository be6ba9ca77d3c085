//! The actors of a recording, numbered in the order met.

use std::collections::BTreeMap;

use gas_core::tools::Tracer;
use gas_core::{ActorId, ActorView, Library};
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Member {
    name: String,
    archetype: String,
    owner: Option<usize>,
}

#[derive(Default)]
pub struct Cast {
    numbers: BTreeMap<ActorId, usize>,
    members: Vec<Member>,
}

impl Cast {
    pub fn number(&mut self, actor: ActorId) -> usize {
        *self.numbers.entry(actor).or_insert_with(|| {
            self.members.push(Member::default());
            self.members.len() - 1
        })
    }

    pub fn introduce(&mut self, library: &Library, actor: ActorView<'_>) {
        let (number, owner) = (self.number(actor.id()), actor.owner().map(|owner| self.number(owner)));
        let member = &mut self.members[number];
        member.archetype = actor.archetype().map_or("", |archetype| library.name(archetype)).into();
        member.owner = owner;
    }

    pub fn named(mut self, tracer: &Tracer) -> Vec<Member> {
        self.numbers.iter().for_each(|(&actor, &number)| self.members[number].name = tracer.name(actor).into());
        self.members
    }
}
