//! Points, shapes and contact, in integer arithmetic.

mod contact;
mod shape;
mod tree;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::limits;
use crate::num::{Math, Num, NumError, SCALE, TRIG_BITS, cos_wide, divide_rounded, root_rounded, sin_wide};
pub(crate) use contact::{first_contact, passage, segments_cross};
pub(crate) use shape::Shape;
pub(crate) use tree::{Bounds, BoxTree, Leaf};

/// The greatest coordinate or radius.
pub(crate) const FARTHEST: Num = Num::from_millionths(limits::COORDINATE * SCALE);

/// A place. A flat game leaves `z` at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Point {
    /// The first coordinate.
    pub x: Num,
    /// The second coordinate.
    pub y: Num,
    /// The third coordinate.
    pub z: Num,
}

impl Point {
    /// `(0, 0, 0)`.
    pub const ORIGIN: Self = Self { x: Num::ZERO, y: Num::ZERO, z: Num::ZERO };

    /// A point with a `z` of 0.
    pub fn new(x: impl Into<Num>, y: impl Into<Num>) -> Self {
        Self { x: x.into(), y: y.into(), z: Num::ZERO }
    }

    /// The nearest point to a host's vector.
    ///
    /// # Errors
    /// If a coordinate is NaN, infinite or out of range.
    #[expect(clippy::disallowed_types, reason = "a conversion for the host")]
    pub fn from_f32([x, y, z]: [f32; 3]) -> Result<Self, NumError> {
        Ok(Self { x: Num::from_f32(x)?, y: Num::from_f32(y)?, z: Num::from_f32(z)? })
    }

    /// As a vector, for drawing.
    #[expect(clippy::disallowed_types, reason = "a conversion for the host")]
    pub fn to_f32(self) -> [f32; 3] {
        [self.x, self.y, self.z].map(Num::to_f32)
    }

    /// The straight distance to `other`.
    pub fn distance(self, other: Self) -> Num {
        Num::saturating(self.clamped().offset_to(other.clamped()).length())
    }

    /// The nearest point whose coordinates are within the limit. The rest of this module takes only such points.
    pub(crate) fn clamped(self) -> Self {
        let [x, y, z] = [self.x, self.y, self.z].map(|coordinate| coordinate.clamp(-FARTHEST, FARTHEST));
        Self { x, y, z }
    }

    pub(crate) fn checked(self, math: &mut Math) -> Self {
        let inside = self.clamped();
        if inside != self {
            math.saturate(false);
        }
        inside
    }

    pub(crate) fn offset_to(self, other: Self) -> Offset {
        Offset([other.x.wide() - self.x.wide(), other.y.wide() - self.y.wide(), other.z.wide() - self.z.wide()])
    }

    fn moved(self, Offset([x, y, z]): Offset) -> Self {
        let shift = |coordinate: Num, by: i128| Num::saturating(coordinate.wide() + by);
        Self { x: shift(self.x, x), y: shift(self.y, y), z: shift(self.z, z) }
    }

    /// The point `length` from here in the direction of `other`; here, if there is no direction. Not clamped.
    pub(crate) fn toward(self, other: Self, length: Num) -> Self {
        Direction::between(self, other).map_or(self, |direction| direction.step(self, length))
    }

    /// Turned about `center` as seen from above, from `x` toward `y`. Not clamped.
    pub(crate) fn rotated(self, center: Self, degrees: Num) -> Self {
        let (Offset([x, y, z]), sin, cos) = (center.offset_to(self), sin_wide(degrees), cos_wide(degrees));
        let [x, y] = [x * cos - y * sin, x * sin + y * cos].map(|wide| divide_rounded(wide, 1 << TRIG_BITS));
        center.moved(Offset([x, y, z]))
    }

    /// The point `part / whole` of the way to `other`.
    pub(crate) fn between(self, other: Self, part: Num, whole: Num) -> Self {
        if part >= whole {
            return other;
        }
        let mix = |from: Num, to: Num| {
            if from == to {
                from
            } else {
                from + Num::saturating(divide_rounded((to - from).wide() * part.wide(), whole.wide()))
            }
        };
        Self { x: mix(self.x, other.x), y: mix(self.y, other.y), z: mix(self.z, other.z) }
    }

    /// Whether `other` is no farther than `reach`, as `distance` rounds it.
    pub(crate) fn within(self, other: Self, reach: Num) -> bool {
        reach >= Num::ZERO && self.offset_to(other).square() <= reach.wide() * (reach.wide() + 1)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.z {
            Num::ZERO => write!(f, "({}, {})", self.x, self.y),
            z => write!(f, "({}, {}, {z})", self.x, self.y),
        }
    }
}

/// The difference of two points, in millionths.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Offset([i128; 3]);

impl Offset {
    fn dot(self, other: Self) -> i128 {
        // Each axis fits 64 bits, and saying so spares two thirds of the multiplications.
        (0..3).map(|axis| i128::from(self.0[axis] as i64) * i128::from(other.0[axis] as i64)).sum()
    }

    fn cross(self, other: Self) -> [i128; 3] {
        let (Self([a, b, c]), Self([x, y, z])) = (self, other);
        [b * z - c * y, c * x - a * z, a * y - b * x]
    }

    pub fn square(self) -> i128 {
        self.dot(self)
    }

    fn length(self) -> i128 {
        root_rounded(self.square() as u128) as i128
    }
}

/// An offset scaled up until the rounding of its length no longer shows in a millionth.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Direction {
    axis: Offset,
    length: i128,
}

impl Direction {
    pub fn between(from: Point, to: Point) -> Option<Self> {
        let Offset(offset) = from.offset_to(to);
        let bits = offset.iter().map(|axis| axis.unsigned_abs()).max()?.checked_ilog2()?;
        let axis = Offset(offset.map(|axis| axis << 60_u32.saturating_sub(bits)));
        Some(Self { axis, length: axis.length() })
    }

    /// Not clamped.
    pub fn step(self, from: Point, length: Num) -> Point {
        from.moved(Offset(self.axis.0.map(|axis| self.shrink(axis * length.wide()))))
    }

    fn shrink(self, scaled: i128) -> i128 {
        if scaled == 0 { 0 } else { divide_rounded(scaled, self.length) }
    }

    /// How far `offset` reaches along this direction, and how far beside it.
    fn resolve(self, offset: Offset) -> (i128, i128) {
        let beside = match self.axis.cross(offset).map(|axis| self.shrink(axis)) {
            [0, 0, flat] => flat.abs(),
            beside => Offset(beside).length(),
        };
        (self.shrink(self.axis.dot(offset)), beside)
    }
}
