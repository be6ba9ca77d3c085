//! Between the world's points and Bevy's translations.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use gas_core::{Command, NumError, Point};

use crate::{Actor, Projectile, Session};

/// How the assets' axes lie in Bevy's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Axes {
    /// For 2D: `x` and `y` are Bevy's. A `Transform` keeps its `z`, which orders sprites.
    Xy,
    /// For a flat game in 3D: `y` is Bevy's forward, `-z`. A `Transform` keeps its height.
    Xz,
    /// For 3D: as `Xz`, and `z` is the height.
    Xyz,
}

/// How positions and `Transform`s correspond. An actor's entity should have no parent that moves it.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Space {
    /// `Xy` by default.
    pub axes: Axes,
    /// Bevy's units, such as pixels, for each of the assets'. 1 by default.
    pub scale: f32,
}

impl Default for Space {
    fn default() -> Self {
        Self { axes: Axes::Xy, scale: 1.0 }
    }
}

impl Space {
    /// With `scale` of Bevy's units for each of the assets'.
    pub fn new(axes: Axes, scale: f32) -> Self {
        Self { axes, scale }
    }

    /// Where a point is in Bevy.
    pub fn translation(self, point: Point) -> Vec3 {
        self.moved(Vec3::ZERO, point)
    }

    /// The point at a translation.
    ///
    /// # Errors
    /// If it is not finite, or out of the range of numbers.
    pub fn point(self, translation: Vec3) -> Result<Point, NumError> {
        let Vec3 { x, y, z } = translation / self.scale;
        Point::from_f32(match self.axes {
            Axes::Xy => [x, y, 0.0],
            Axes::Xz => [x, -z, 0.0],
            Axes::Xyz => [x, -z, y],
        })
    }

    pub(crate) fn moved(self, from: Vec3, to: Point) -> Vec3 {
        let Vec3 { x, y, z } = Vec3::from(to.to_f32()) * self.scale;
        match self.axes {
            Axes::Xy => Vec3::new(x, y, from.z),
            Axes::Xz => Vec3::new(x, from.y, -y),
            Axes::Xyz => Vec3::new(x, z, -y),
        }
    }
}

pub(crate) fn report(
    mut session: If<ResMut<Session>>,
    space: Res<Space>,
    moved: Query<(&Actor, &Transform), Changed<Transform>>,
) {
    for (&Actor(actor), transform) in moved {
        let Some(known) = session.reported_position(actor) else { continue };
        match space.point(transform.translation) {
            Ok(at) if at == known => {}
            Ok(at) => _ = session.execute(&Command::ReportPosition { actor, at }),
            Err(error) => log::warn!("{actor:?} cannot be at {}: {error}", transform.translation),
        }
    }
}

pub(crate) fn place(
    session: If<Res<Session>>,
    space: Res<Space>,
    drawn: Query<(AnyOf<(&Actor, &Projectile)>, &mut Transform)>,
) {
    for (what, mut transform) in drawn {
        let point = match what {
            (Some(&Actor(actor)), _) => session.drawn_position(actor),
            (_, projectile) => projectile.and_then(|projectile| session.drawn_projectile(projectile.id)),
        };
        if let Some(point) = point {
            let translation = space.moved(transform.translation, point);
            transform.reborrow().map_unchanged(|it| &mut it.translation).set_if_neq(translation);
        }
    }
}
