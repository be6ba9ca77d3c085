//! The areas that a `ForEach` can cover. Out of the plane, a line is a cylinder and a cone is round.

use super::{Bounds, Direction, FARTHEST, Offset, Point};
use crate::num::{Num, TRIG_BITS, cos_wide, divide_rounded, sin_wide};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    origin: Point,
    /// How far it reaches from `origin`, along its direction if it has one.
    reach: Num,
    form: Form,
}

#[derive(Clone, Copy, Debug)]
enum Form {
    Round,
    /// The sine and cosine are of half the opening.
    Cone {
        direction: Direction,
        sin: i128,
        cos: i128,
    },
    Line {
        direction: Direction,
        end: Point,
        half_width: Num,
    },
}

impl Shape {
    pub fn circle(center: Point, radius: Num) -> Option<Self> {
        (radius >= Num::ZERO).then_some(Self {
            origin: center,
            reach: radius.min(FARTHEST * 4.into()),
            form: Form::Round,
        })
    }

    /// With no direction it shrinks to its tip.
    pub fn cone(from: Point, to: Point, range: Num, angle: Num) -> Option<Self> {
        let whole = Self::circle(from, range).filter(|_| angle >= Num::ZERO)?;
        if angle >= Num::from(360) {
            return Some(whole);
        }
        let Some(direction) = Direction::between(from, to) else { return Self::circle(from, Num::ZERO) };
        let half = angle / Num::from(2);
        Some(Self { form: Form::Cone { direction, sin: sin_wide(half), cos: cos_wide(half) }, ..whole })
    }

    /// With no length it is a circle as wide as the line.
    pub fn line(from: Point, to: Point, width: Num) -> Option<Self> {
        let dot = Self::circle(from, width / Num::from(2))?;
        let Some(direction) = Direction::between(from, to) else { return Some(dot) };
        let form = Form::Line { direction, end: to, half_width: dot.reach };
        Some(Self { origin: from, reach: from.distance(to), form })
    }

    pub fn bounds(&self) -> Bounds {
        match self.form {
            Form::Round | Form::Cone { .. } => Bounds::of(self.origin).grown(self.reach),
            Form::Line { end, half_width, .. } => Bounds::of(self.origin).including(end).grown(half_width),
        }
    }

    /// Whether a body at `center` overlaps or just touches this.
    pub fn touches(&self, center: Point, radius: Num) -> bool {
        let offset = self.origin.offset_to(center);
        let near = |a: i128, b: i128| Offset([a, b, 0]).square() <= radius.wide() * (radius.wide() + 1);
        let reach = self.reach.wide();
        match self.form {
            Form::Round => self.origin.within(center, self.reach + radius),
            Form::Line { direction, half_width, .. } => {
                let (along, beside) = direction.resolve(offset);
                near(along - along.clamp(0, reach), (beside - half_width.wide()).max(0))
            }
            Form::Cone { direction, sin, cos } => {
                if !self.origin.within(center, self.reach + radius) {
                    return false;
                }
                let (along, beside) = direction.resolve(offset);
                let turn = |sum: i128| divide_rounded(sum, 1 << TRIG_BITS);
                let (along_edge, past_edge) = (turn(along * cos + beside * sin), turn(beside * cos - along * sin));
                // With no opening, a point straight behind is level with the edge too.
                let inside = past_edge < 0 || (past_edge == 0 && along_edge >= 0);
                inside || near(along_edge - along_edge.clamp(0, reach), past_edge)
            }
        }
    }
}
