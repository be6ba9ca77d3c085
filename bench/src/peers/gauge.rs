//! bevy_gauge, for *hit*.

use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy_gauge::prelude::*;
use gas_workloads::ACTORS;

use crate::FULL_HEALTH;
use crate::timing::Work;

/// The effect is evaluated once, beforehand, and the system's parameter is fetched once for all actors.
pub struct Hit {
    app: App,
    state: SystemState<AttributesMut<'static, 'static>>,
    spawned: Vec<Entity>,
    order: Vec<Entity>,
    hit: Vec<EvaluatedInstantEntry>,
}

impl Default for Hit {
    fn default() -> Self {
        let mut app = App::new();
        let world = app.add_plugins(AttributesPlugin).world_mut();
        let spawned = Vec::from_iter((0..ACTORS).map(|_| world.spawn(Attributes::new()).id()));
        let mut state = SystemState::<AttributesMut>::new(world);
        let mut attributes = state.get_mut(world).unwrap();
        for &actor in &spawned {
            for (name, value) in [("MaxHealth", FULL_HEALTH), ("Health", FULL_HEALTH), ("Power", 100)] {
                attributes.flat_attribute(actor, name, value as f32);
            }
            attributes.add_expr_modifier(actor, "Attack", "Power * 2.0").unwrap();
        }
        let mut hit = InstantModifierSet::new();
        hit.push_sub("Health", 1.0);
        let hit = attributes.evaluate_instant(&hit, &[], spawned[0]);
        Self { app, state, order: super::shuffled(&spawned), spawned, hit }
    }
}

impl Work for Hit {
    fn lap(&mut self) {
        let mut attributes = self.state.get_mut(self.app.world_mut()).unwrap();
        self.order.iter().for_each(|&actor| attributes.apply_evaluated_instant(&self.hit, actor));
    }

    fn values(&mut self) -> Vec<i64> {
        let attributes = self.state.get_mut(self.app.world_mut()).unwrap();
        self.spawned.iter().map(|&actor| attributes.value(actor, "Health") as i64).collect()
    }
}
