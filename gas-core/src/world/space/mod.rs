//! Space: who is near, and what moves.

mod aura;
mod flight;
mod index;
mod motion;
mod projectile;

use super::Sim;
use super::frame::Frame;
use crate::geometry::Shape;
use crate::id::ActorIx;
use crate::library::{Area, Selection};
use crate::num::Num;
pub(crate) use flight::Flight;
pub(crate) use index::SpaceIndex;
pub(crate) use motion::{Motion, Stretch};
pub(crate) use projectile::{Projectile, ProjectileIx};

/// Moving targets are swept at each multiple of this.
pub(crate) const SWEEP: Num = Num::from_millionths(20_000);

/// Actors, each with a number to sort by. Give it back to the scratch after use.
type Found = Vec<(Num, ActorIx)>;

impl Sim<'_> {
    /// Those that touch `shape`, in spawn order.
    fn touching(&mut self, shape: Option<Shape>) -> Found {
        let Some(shape) = shape else { return self.w.scratch.take_list() };
        let mut found = self.nearby(&shape.bounds());
        found.retain(|&(_, id)| {
            let actor = &self.w.actors[id];
            shape.touches(actor.position_at(self.w.time), actor.radius)
        });
        found.sort_unstable();
        found
    }

    /// In spawn order.
    pub fn in_area(&mut self, frame: &Frame<'_>, area: &Area) -> Found {
        match *area {
            Area::Everyone => {
                let mut found = self.w.scratch.take_list();
                found.extend(self.w.actors.existing().map(|actor| (Num::ZERO, actor.id)));
                found
            }
            Area::Circle { center, radius } => {
                let shape = Shape::circle(self.point(frame, center), self.number(frame, radius));
                self.touching(shape)
            }
            Area::Cone { from, to, range, angle } => {
                let (from, to) = (self.point(frame, from), self.point(frame, to));
                let shape = Shape::cone(from, to, self.number(frame, range), self.number(frame, angle));
                self.touching(shape)
            }
            Area::Line { from, to, width } => {
                let shape = Shape::line(self.point(frame, from), self.point(frame, to), self.number(frame, width));
                self.touching(shape)
            }
        }
    }

    /// Those that a `ForEach` visits, in order.
    pub fn select(&mut self, frame: &Frame<'_>, selection: &Selection) -> Found {
        let mut found = self.in_area(frame, &selection.area);
        found.retain(|&(_, actor)| {
            let visited = selection.once_each && self.w.locals_of(frame).visited.binary_search(&actor).is_ok();
            !visited && self.holds(&frame.testing(actor), selection.filter)
        });
        if let Some(order) = selection.order {
            found.iter_mut().for_each(|(key, actor)| *key = self.number(&frame.testing(*actor), order));
            found.sort_unstable();
        }
        if let Some(limit) = self.maybe_number(frame, selection.limit) {
            found.truncate(limit.count() as usize);
        }
        found
    }
}
