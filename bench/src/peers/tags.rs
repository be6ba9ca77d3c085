//! bevy_gameplay_tag, for *tag*. It has two containers, and the faster counts.

use std::hint::black_box;

use bevy::prelude::*;
use bevy_gameplay_tag::{
    GameplayTag, GameplayTagContainer, GameplayTagCountContainer, GameplayTagsManager, GameplayTagsSettings,
};
use gas_workloads::{ACTORS, held_tags, tag_name};
use serde_json::{Value, json};

use crate::timing::Work;

pub trait Container: Component + Default {
    fn add(&mut self, tag: GameplayTag, manager: &GameplayTagsManager, commands: &mut Commands, actor: Entity);
    fn has(&self, tag: &GameplayTag) -> bool;
}

impl Container for GameplayTagContainer {
    fn add(&mut self, tag: GameplayTag, manager: &GameplayTagsManager, _: &mut Commands, _: Entity) {
        self.add_tag(tag, manager);
    }

    fn has(&self, tag: &GameplayTag) -> bool {
        self.has_tag(tag)
    }
}

impl Container for GameplayTagCountContainer {
    fn add(&mut self, tag: GameplayTag, manager: &GameplayTagsManager, commands: &mut Commands, actor: Entity) {
        self.update_tag_count(&tag, 1, manager, commands, actor);
    }

    fn has(&self, tag: &GameplayTag) -> bool {
        self.has_matching_gameplay_tag(tag)
    }
}

pub struct Tag<C: Container> {
    world: World,
    query: QueryState<&'static C>,
    order: Vec<Entity>,
    family: GameplayTag,
}

impl<C: Container> Default for Tag<C> {
    fn default() -> Self {
        let mut world = World::new();
        let tags = Value::from_iter((0..64).map(|nth| json!({"tag_name": tag_name(nth), "description": ""})));
        world.insert_resource(GameplayTagsSettings { json_data: tags.to_string(), data_path: None });
        let manager = GameplayTagsManager::from_world(&mut world);
        let spawn = |nth| {
            let (actor, mut container) = (world.spawn_empty().id(), C::default());
            for tag in held_tags(nth) {
                container.add(GameplayTag::new(&tag_name(tag)), &manager, &mut world.commands(), actor);
            }
            world.entity_mut(actor).insert(container).id()
        };
        let order = super::shuffled(&Vec::from_iter((0..ACTORS).map(spawn)));
        Self { query: world.query(), world, order, family: GameplayTag::new("Family5") }
    }
}

impl<C: Container> Tag<C> {
    fn answers(&self) -> impl Iterator<Item = bool> {
        let query = self.query.query_manual(&self.world);
        self.order.iter().map(move |&actor| query.get(actor).unwrap().has(black_box(&self.family)))
    }
}

impl<C: Container> Work for Tag<C> {
    fn lap(&mut self) {
        black_box(self.answers().filter(|&has| has).count());
    }

    fn values(&mut self) -> Vec<i64> {
        self.answers().map(i64::from).collect()
    }
}
