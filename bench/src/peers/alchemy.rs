//! bevy_alchemy, for *buff*, *tick* and *idle*. It has no attributes, so those are worked out by hand.

use std::time::Duration;

use bevy::ecs::system::Command;
use bevy::prelude::*;
use bevy_alchemy::{AddEffectCommand, AlchemyPlugin, Delay, EffectTimer, EffectedBy, Effecting, Lifetime};
use gas_workloads::ACTORS;

use crate::FULL_HEALTH;
use crate::timing::Work;

#[derive(Component)]
struct Health(i64);

#[derive(Component)]
struct Power(i64);

#[derive(Component, Clone)]
struct Percent(i64);

#[derive(Component, Clone)]
struct Bleed(i64);

fn lifetime() -> Lifetime {
    Lifetime::new(Duration::from_secs(100_000_000))
}

/// The command is applied at once, which saves the queue that `with_effect` goes through.
fn add(world: &mut World, target: Entity, effect: impl Bundle + Clone) {
    AddEffectCommand { target, bundle: (lifetime(), effect) }.apply(world);
}

pub struct Buff {
    app: App,
    spawned: Vec<Entity>,
    order: Vec<Entity>,
    /// Whether it skips the command, which looks for an effect to merge with, and spawns the components itself.
    is_spawned: bool,
}

impl Buff {
    pub fn new(is_spawned: bool) -> Self {
        let mut app = App::new();
        let world = app.add_plugins(AlchemyPlugin).world_mut();
        let spawned = Vec::from_iter((0..ACTORS).map(|_| world.spawn((Health(FULL_HEALTH), Power(100))).id()));
        Self { app, order: super::shuffled(&spawned), spawned, is_spawned }
    }
}

fn effects_of(actor: EntityRef<'_>) -> &[Entity] {
    actor.get::<EffectedBy>().map_or(&[], |effects| effects.collection())
}

fn power_and_attack(world: &World, actor: Entity) -> [i64; 2] {
    let actor = world.entity(actor);
    let percent: i64 = effects_of(actor).iter().filter_map(|&it| world.get::<Percent>(it)).map(|it| it.0).sum();
    let power = actor.get::<Power>().unwrap().0 * (100 + percent) / 100;
    [power, power * 2]
}

impl Work for Buff {
    fn lap(&mut self) {
        let world = self.app.world_mut();
        for &actor in &self.order {
            let effect = if self.is_spawned {
                world.spawn((Effecting(actor), lifetime(), Percent(20))).id()
            } else {
                add(world, actor, Percent(20));
                effects_of(world.entity(actor))[0]
            };
            assert_eq!(power_and_attack(world, actor), [120, 240]);
            world.despawn(effect);
            assert_eq!(power_and_attack(world, actor), [100, 200]);
        }
    }

    fn values(&mut self) -> Vec<i64> {
        self.spawned.iter().flat_map(|&actor| power_and_attack(self.app.world(), actor)).collect()
    }
}

/// Only the plugin's two timer systems run, and one that deals the damage.
pub struct Tick {
    actors: Buff,
    ticks: u64,
    bleeds: bool,
}

fn bleed(effects: Query<(&Effecting, &Delay, &Bleed)>, mut targets: Query<&mut Health>) {
    for (target, _, bleed) in effects.iter().filter(|(_, delay, _)| delay.timer.is_finished()) {
        let mut health = targets.get_mut(target.0).unwrap();
        health.0 = (health.0 - bleed.0).max(0);
    }
}

impl Tick {
    pub fn new(periodic: usize) -> Self {
        let mut actors = Buff::new(false);
        let world = actors.app.init_resource::<Time>().add_systems(Update, bleed).world_mut();
        actors.spawned.iter().flat_map(|&actor| [actor; 3]).for_each(|actor| add(world, actor, Percent(20)));
        for (actor, phase) in crate::phases(periodic) {
            let mut delay = Delay::new(Duration::from_secs(1));
            delay.timer.set_elapsed(Duration::from_micros(1_000_000 - phase));
            add(world, actors.spawned[actor], (delay, Bleed(1)));
        }
        Self { actors, ticks: 0, bleeds: periodic > 0 }
    }
}

impl Work for Tick {
    fn lap(&mut self) {
        let world = self.actors.app.world_mut();
        for _ in 0..60 {
            self.ticks += 1;
            world.resource_mut::<Time>().advance_to(Duration::from_micros(self.ticks * 1_000_000 / 60));
            world.run_schedule(PreUpdate);
            if self.bleeds {
                world.run_schedule(Update);
            }
        }
    }

    fn values(&mut self) -> Vec<i64> {
        let world = self.actors.app.world();
        let values = |&actor: &Entity| [world.get::<Health>(actor).unwrap().0, power_and_attack(world, actor)[0]];
        self.actors.spawned.iter().flat_map(values).collect()
    }
}
