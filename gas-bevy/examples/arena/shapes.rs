//! White shapes with soft edges, to tint and scale.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use serde::Deserialize;

use crate::PIXELS_PER_METRE;

const SIDE: u32 = 128;

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum Shape {
    Disc,
    Ring,
    Glow,
    /// These two point along `x`.
    Cone,
    Half,
}

impl Shape {
    const ALL: [Self; 5] = [Self::Disc, Self::Ring, Self::Glow, Self::Cone, Self::Half];

    /// At a point of the square from -1 to 1.
    fn opacity(self, at: Vec2) -> f32 {
        let inside = |depth: f32| (depth * 24.0).clamp(0.0, 1.0);
        let disc = inside(1.0 - at.length());
        match self {
            Self::Disc => disc,
            Self::Ring => disc * inside(at.length() - 0.88),
            Self::Glow => ((1.0 - at.length()) * 1.5).clamp(0.0, 1.0).powi(2),
            Self::Cone => disc * inside(at.x * 30_f32.to_radians().tan() - at.y.abs()),
            Self::Half => disc * inside(at.x),
        }
    }

    fn image(self) -> Image {
        let centre = |pixel: u32| (pixel as f32 + 0.5) / SIDE as f32 * 2.0 - 1.0;
        let opacities = (0..SIDE * SIDE).map(|at| self.opacity(vec2(centre(at % SIDE), centre(at / SIDE))));
        let pixels = opacities.flat_map(|opacity| [255, 255, 255, (opacity * 255.0) as u8]).collect();
        let size = Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };
        Image::new(size, TextureDimension::D2, pixels, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::default())
    }
}

#[derive(Resource)]
pub struct Shapes([Handle<Image>; 5]);

impl Shapes {
    /// `radius` is in metres.
    pub fn sprite(&self, shape: Shape, radius: f32, color: Color) -> Sprite {
        let custom_size = Some(Vec2::splat(2.0 * radius * PIXELS_PER_METRE));
        Sprite { image: self.0[shape as usize].clone(), color, custom_size, ..default() }
    }
}

pub fn plugin(app: &mut App) {
    let mut images = app.world_mut().resource_mut::<Assets<Image>>();
    let shapes = Shapes(Shape::ALL.map(|shape| images.add(shape.image())));
    app.insert_resource(shapes);
}
