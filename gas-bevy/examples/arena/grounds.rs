//! The camera and the ground.

use bevy::camera::ScalingMode;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use gas_bevy::{LibraryLoaded, Space};
use gas_core::GraphId;

use crate::PIXELS_PER_METRE;
use crate::shapes::{Shape, Shapes};

const GRASS: Color = Color::srgb_u8(0x1c, 0x24, 0x2b);
const ROAD: Color = Color::srgb_u8(0x27, 0x31, 0x3b);
const ROAD_WIDTH: f32 = 1.6;

#[derive(Component)]
struct Road;

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(GRASS)).add_systems(Startup, spawn_camera).add_observer(pave);
}

fn spawn_camera(mut commands: Commands) {
    let scaling_mode = ScalingMode::AutoMin { min_width: 1280.0, min_height: 720.0 };
    let projection =
        Projection::Orthographic(OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() });
    // It looks a little low, to leave room for the ability bar.
    commands.spawn((Camera2d, projection, Transform::from_xyz(0.0, -50.0, 0.0), Msaa::Off, Tonemapping::None));
}

fn pave(
    loaded: On<LibraryLoaded>,
    old: Query<Entity, With<Road>>,
    space: Res<Space>,
    shapes: Res<Shapes>,
    mut commands: Commands,
) {
    old.iter().for_each(|road| commands.entity(road).despawn());
    for link in loaded.library.links(GraphId::named("Roads")) {
        let [from, to] = link.map(|end| space.translation(end).with_z(-9.0));
        let along = Transform::from_translation(from.midpoint(to))
            .with_rotation(Quat::from_rotation_z((to - from).xy().to_angle()));
        commands.spawn((Road, Sprite::from_color(ROAD, vec2(from.distance(to), ROAD_WIDTH * PIXELS_PER_METRE)), along));
        for end in [from, to] {
            commands.spawn((Road, shapes.sprite(Shape::Disc, ROAD_WIDTH, ROAD), Transform::from_translation(end)));
        }
    }
}
