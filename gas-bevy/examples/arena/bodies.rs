//! Drawing actors, with their health bars.

use bevy::prelude::*;
use bevy::sprite::Anchor;
use gas_bevy::{Actor, Controlled, MirrorPlugin, Session};
use gas_core::{ActorView, AttributeId, Attributes, Refusal};

use crate::PIXELS_PER_METRE;
use crate::shapes::{Shape, Shapes};
use crate::stage::Stage;

pub const HEALTH: AttributeId = AttributeId::named("Health");
const BAR: Vec2 = vec2(54.0, 6.0);
const TEAMS: [Color; 2] = [Color::srgb_u8(0xf2, 0x5f, 0x6b), Color::srgb_u8(0x4f, 0xa3, 0xff)];

#[derive(Component, Default, PartialEq)]
pub struct Vitals {
    pub health: f32,
    pub most: f32,
    shielding: f32,
}

impl Attributes for Vitals {
    fn read(actor: ActorView<'_>) -> Result<Self, Refusal> {
        let read = |name| actor.attribute(AttributeId::named(name)).map(|value| value.to_f32());
        Ok(Self { health: read("Health")?, most: read("MaxHealth")?, shielding: read("Shielding")? })
    }
}

/// A child that is made again when the looks are edited.
#[derive(Component)]
struct Part;

#[derive(Component)]
enum Fill {
    Health,
    HealthAndShield,
}

pub fn plugin(app: &mut App) {
    app.add_plugins(MirrorPlugin::<Vitals>::default()).add_systems(Update, (dress, fill_bars).chain());
}

fn dress(
    (session, stage, shapes): (If<Res<Session>>, If<Res<Stage>>, Res<Shapes>),
    actors: Query<(Entity, Ref<Actor>, Option<Ref<Controlled>>)>,
    parts: Query<(Entity, &ChildOf), With<Part>>,
    mut commands: Commands,
) {
    for (entity, tied, own) in actors {
        let is_stale = stage.is_changed() || tied.is_added() || own.as_ref().is_some_and(Ref::is_added);
        let Some(actor) = session.actor(entity).ok().filter(|_| is_stale) else { continue };
        let Some((name, color)) = actor.archetype().and_then(|it| stage.body(session.library().name(it))) else {
            continue;
        };
        parts.iter().filter(|part| part.1.parent() == entity).for_each(|(part, _)| commands.entity(part).despawn());

        let (radius, team) = (actor.radius().to_f32(), TEAMS[actor.team().to_f32() as usize % 2]);
        let (edge, label) = (radius * PIXELS_PER_METRE, if own.is_some() { "You" } else { name });
        let at = |y, z| (Part, Transform::from_xyz(0.0, y, z));
        let bar = |color, z| {
            (
                Part,
                Sprite::from_color(color, BAR),
                Anchor::CENTER_LEFT,
                Transform::from_xyz(-BAR.x / 2.0, edge + 14.0, z),
            )
        };
        let text = |text: &str, size: f32, color| (Text2d::new(text), TextFont::from_font_size(size), TextColor(color));
        commands.entity(entity).insert((Visibility::default(), Vitals::read(actor).unwrap_or_default())).with_children(
            |body| {
                body.spawn((
                    at(0.0, 1.0),
                    shapes.sprite(Shape::Disc, radius + 0.1, if own.is_some() { Color::WHITE } else { team }),
                ));
                body.spawn((at(0.0, 1.1), shapes.sprite(Shape::Disc, radius, color)));
                body.spawn((
                    at(0.0, 1.2),
                    text(&name.chars().take(1).collect::<String>(), 20.0, Color::srgb(0.1, 0.11, 0.15)),
                ));
                body.spawn((at(-edge - 13.0, 5.0), text(label, 11.0, Color::srgb(0.75, 0.8, 0.86))));
                body.spawn((at(edge + 14.0, 5.0), Sprite::from_color(Color::BLACK, BAR + 2.0)));
                body.spawn((bar(Color::WHITE, 5.1), Fill::HealthAndShield));
                body.spawn((bar(team, 5.2), Fill::Health));
            },
        );
    }
}

fn fill_bars(actors: Query<(&Vitals, &Children), Changed<Vitals>>, mut fills: Query<(&Fill, &mut Transform)>) {
    for (&Vitals { health, most, shielding }, children) in actors {
        let mut fills = fills.iter_many_mut(children);
        while let Some((fill, mut transform)) = fills.fetch_next() {
            let amount = if matches!(fill, Fill::Health) { health } else { health + shielding };
            transform.scale.x = amount / most.max(health + shielding).max(1.0);
        }
    }
}
