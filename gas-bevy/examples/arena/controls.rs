//! The mouse and the keys.

use bevy::prelude::*;
use gas_bevy::{Controlled, Gas, Overlay, Session, Target};
use gas_core::{AbilityId, NetSecurity};

use crate::PIXELS_PER_METRE;
use crate::bodies::Vitals;
use crate::hud::Slot;

pub const STRIDE: AbilityId = AbilityId::named("Stride");
const ATTACK: AbilityId = AbilityId::named("Attack");
const GUIDE: AbilityId = AbilityId::named("ShowTheWay");
/// How far from the cursor a target may stand.
const REACH: f32 = 3.0 * PIXELS_PER_METRE;
/// Seconds between strides while the button is held.
const STRIDE_GAP: f32 = 0.15;

/// The ability bar's, in order. The first is the left button.
pub const KEYS: [(&str, Option<KeyCode>); 6] = [
    ("Click", None),
    ("Q", Some(KeyCode::KeyQ)),
    ("W", Some(KeyCode::KeyW)),
    ("E", Some(KeyCode::KeyE)),
    ("R", Some(KeyCode::KeyR)),
    ("G", Some(KeyCode::KeyG)),
];

/// The ability in a slot of a hero's bar.
pub fn bound(session: &Session, hero: Entity, slot: usize) -> Option<AbilityId> {
    let is_skill = |&id: &AbilityId| {
        ![STRIDE, ATTACK, GUIDE].contains(&id)
            && session.library().net_policy(id).is_some_and(|policy| policy.security != NetSecurity::ServerOnly)
    };
    match slot {
        0 => Some(ATTACK),
        1..=4 => session.actor(hero).ok()?.abilities().map(|ability| ability.id()).filter(is_skill).nth(slot - 1),
        _ => Some(GUIDE),
    }
}

/// Where the cursor is on the ground, and the bodies near it, nearest first.
#[derive(Resource, Default)]
struct Pointer {
    at: Option<Vec3>,
    near: Vec<Entity>,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Pointer>().add_systems(Update, (point, (walk, cast, inspect)).chain());
}

fn point(
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    bodies: Query<(Entity, &Transform), With<Vitals>>,
    mut pointer: ResMut<Pointer>,
) {
    let cursor = window.cursor_position().and_then(|cursor| camera.0.viewport_to_world_2d(camera.1, cursor).ok());
    let Some(at) = cursor.map(|cursor| cursor.extend(0.0)) else { return };
    let mut near: Vec<_> =
        bodies.iter().map(|(body, it)| (body, it.translation.distance(at))).filter(|it| it.1 <= REACH).collect();
    near.sort_by(|a, b| a.1.total_cmp(&b.1));
    *pointer = Pointer { at: Some(at), near: near.into_iter().map(|it| it.0).collect() };
}

fn walk(
    mut gas: Gas,
    hero: Single<Entity, With<Controlled>>,
    (mouse, pointer, time): (Res<ButtonInput<MouseButton>>, Res<Pointer>, Res<Time>),
    mut last: Local<f32>,
) {
    let is_held = mouse.pressed(MouseButton::Right) && time.elapsed_secs() >= *last + STRIDE_GAP;
    if let Some(at) = pointer.at.filter(|_| is_held || mouse.just_pressed(MouseButton::Right)) {
        *last = time.elapsed_secs();
        _ = gas.press(*hero, STRIDE, at);
    }
}

/// The nearest body that the rules accept. With none, the refusal will say why.
fn choose(gas: &Gas, hero: Entity, ability: AbilityId, pointer: &Pointer) -> Target {
    let on = |body: Option<&Entity>| Target::new(body.copied(), pointer.at);
    let accepts = |body: &&Entity| {
        let ability = gas.actor(hero).and_then(|hero| hero.ability(ability));
        ability.is_ok_and(|ability| gas.resolve(on(Some(body))).is_ok_and(|aim| ability.can_press(aim).is_ok()))
    };
    on(pointer.near.iter().find(accepts).or(pointer.near.iter().find(|&&body| body != hero)))
}

fn cast(
    mut gas: Gas,
    hero: Single<Entity, With<Controlled>>,
    (mouse, keys, pointer): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>, Res<Pointer>),
    slots: Query<&Interaction, With<Slot>>,
) {
    let clicked = mouse.just_pressed(MouseButton::Left) && slots.iter().all(|slot| *slot == Interaction::None);
    for (slot, (_, key)) in KEYS.into_iter().enumerate() {
        let Some(ability) = bound(&gas, *hero, slot) else { continue };
        // What comes of these is shown by the observers of `Cue` and `Refused`.
        if key.map_or(clicked, |key| keys.just_pressed(key)) {
            let target = choose(&gas, *hero, ability, &pointer);
            _ = gas.press(*hero, ability, target);
        }
        if key.map_or(mouse.just_released(MouseButton::Left), |key| keys.just_released(key)) {
            _ = gas.release(*hero, ability);
        }
    }
}

fn inspect(keys: Res<ButtonInput<KeyCode>>, pointer: Res<Pointer>, mut overlay: ResMut<Overlay>) {
    if keys.just_pressed(KeyCode::F1) {
        (overlay.visible, overlay.entity) = (!overlay.visible, pointer.near.first().copied());
    }
}
