//! Cues, projectiles, damage numbers and the path guide.

use bevy::prelude::*;
use gas_bevy::{AttributeChanged, Controlled, Cue, CueCancelled, Projectile, Session};
use gas_core::{CueMoment, TagId};
use gas_net::CueId;

use crate::bodies::HEALTH;
use crate::shapes::{Shape, Shapes};
use crate::stage::{Look, Stage};

const GUIDE_SPACING: f32 = 24.0;

#[derive(Component)]
struct Fading {
    timer: Timer,
    opacity: f32,
    /// Pixels a second.
    drift: Vec2,
    cue: Option<CueId>,
}

impl Fading {
    fn new(seconds: f32, color: Color) -> Self {
        let timer = Timer::from_seconds(seconds.clamp(0.01, 60.0), TimerMode::Once);
        Self { timer, opacity: color.alpha(), drift: Vec2::ZERO, cue: None }
    }
}

#[derive(Component)]
struct Lasting(TagId);

type Looks<'w> = (Res<'w, Session>, If<Res<'w, Stage>>, Res<'w, Shapes>);

pub fn plugin(app: &mut App) {
    app.add_observer(flash)
        .add_observer(cancel)
        .add_observer(keep_showing)
        .add_observer(dress_projectile)
        .add_observer(show_number)
        .add_systems(Update, fade);
}

fn flash(
    cue: On<Cue>,
    (session, stage, shapes): Looks,
    actors: Query<(&Transform, Has<Controlled>)>,
    mut commands: Commands,
) {
    let look = stage.look(session.library(), cue.tag).filter(|_| cue.moment == CueMoment::Executed);
    let (Some(Look { shape, radius, color, seconds }), Ok((actor, is_own))) = (look, actors.get(cue.entity)) else {
        return;
    };
    let mut show = |at: Vec3, angle: f32| {
        let transform = Transform::from_translation(at.with_z(3.0)).with_rotation(Quat::from_rotation_z(angle));
        let fading = Fading { cue: cue.id, ..Fading::new(seconds.unwrap_or(0.4), color.0) };
        commands.spawn((shapes.sprite(shape, radius, color.0), transform, fading));
    };
    let at = cue.at.unwrap_or(actor.translation);
    if !cue.path.is_empty() {
        for leg in cue.path.windows(2).filter(|_| is_own) {
            let dots = (leg[0].distance(leg[1]) / GUIDE_SPACING).ceil().min(100.0);
            (1..=dots as u32).for_each(|dot| show(leg[0].lerp(leg[1], dot as f32 / dots), 0.0));
        }
    } else if matches!(shape, Shape::Cone | Shape::Half) {
        show(actor.translation, (at - actor.translation).xy().to_angle());
    } else {
        show(at, 0.0);
    }
}

fn cancel(cancelled: On<CueCancelled>, shown: Query<(Entity, &Fading)>, mut commands: Commands) {
    shown.iter().filter(|it| it.1.cue == Some(cancelled.0)).for_each(|(entity, _)| commands.entity(entity).despawn());
}

fn keep_showing(
    cue: On<Cue>,
    (session, stage, shapes): Looks,
    shown: Query<(Entity, &Lasting, &ChildOf)>,
    mut commands: Commands,
) {
    match (cue.moment, stage.look(session.library(), cue.tag)) {
        (CueMoment::WhileActive, Some(Look { shape, radius, color, .. })) => {
            // What is no larger than a body covers it, and an area lies on the ground.
            let layer = Transform::from_xyz(0.0, 0.0, if radius < 0.6 { 2.0 } else { -1.0 });
            let sprite = (Lasting(cue.tag), shapes.sprite(shape, radius, color.0), layer);
            commands.entity(cue.entity).insert_if_new(Visibility::default()).with_child(sprite);
        }
        (CueMoment::Removed, _) => {
            if let Some((sprite, ..)) =
                shown.iter().find(|(_, lasting, on)| lasting.0 == cue.tag && on.parent() == cue.entity)
            {
                commands.entity(sprite).despawn();
            }
        }
        _ => {}
    }
}

fn dress_projectile(
    added: On<Add, Projectile>,
    (session, stage, shapes): Looks,
    mut projectiles: Query<(&Projectile, &mut Transform)>,
    mut commands: Commands,
) {
    let Ok((projectile, mut transform)) = projectiles.get_mut(added.entity) else { return };
    if let Some(Look { shape, radius, color, .. }) = projectile.cue.and_then(|cue| stage.look(session.library(), cue)) {
        transform.translation.z = 4.0;
        commands.entity(added.entity).insert(shapes.sprite(shape, radius, color.0));
    }
}

fn show_number(
    change: On<AttributeChanged>,
    actors: Query<(&Transform, Has<Controlled>)>,
    mut shown: Local<u8>,
    mut commands: Commands,
) {
    let amount = (change.new - change.old).to_f32();
    let Ok((actor, is_own)) = actors.get(change.entity) else { return };
    if change.attribute != HEALTH || amount.abs() < 1.0 {
        return;
    }
    let (text, color) = match amount > 0.0 {
        true => (format!("+{amount:.0}"), Color::srgb(0.45, 0.92, 0.5)),
        false => {
            (format!("{:.0}", -amount), if is_own { Color::srgb(1.0, 0.4, 0.4) } else { Color::srgb(1.0, 0.95, 0.8) })
        }
    };
    // They fan out, so that several at once can be read.
    *shown = (*shown + 2) % 5;
    let side = f32::from(*shown) - 2.0;
    commands.spawn((
        Text2d::new(text),
        TextFont::from_font_size(if amount.abs() >= 80.0 { 26.0 } else { 18.0 }),
        TextColor(color),
        Transform::from_translation((actor.translation + vec3(side * 10.0, 48.0, 0.0)).with_z(9.0)),
        Fading { drift: vec2(side * 12.0, 40.0), ..Fading::new(1.0, color) },
    ));
}

type Tinted<'w> = AnyOf<(&'w mut Sprite, &'w mut TextColor)>;

fn fade(time: Res<Time>, fading: Query<(Entity, &mut Fading, &mut Transform, Tinted)>, mut commands: Commands) {
    for (entity, mut fading, mut transform, (sprite, text)) in fading {
        let opacity = fading.opacity * (1.0 - fading.timer.fraction().powi(2));
        sprite.into_iter().for_each(|mut sprite| sprite.color.set_alpha(opacity));
        text.into_iter().for_each(|mut text| text.0.set_alpha(opacity));
        transform.translation += (fading.drift * time.delta_secs()).extend(0.0);
        if fading.timer.tick(time.delta()).is_finished() {
            commands.entity(entity).despawn();
        }
    }
}
