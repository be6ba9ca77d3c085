//! Decimal fixed point: the only kind of number in a world.

mod math;
mod power;
#[cfg(test)]
mod tests;
mod text;
mod trig;

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

pub use math::Arithmetic;
pub(crate) use math::{Math, divide_rounded, root_rounded};
pub use text::NumError;
pub(crate) use trig::{TRIG_BITS, cos_wide, sin_wide};

/// Millionths in one.
pub(crate) const SCALE: i64 = 1_000_000;

/// A number or a time in seconds, held as a whole count of millionths.
///
/// `0.1` is exact. Each operator rounds once, to nearest with ties away from zero. Overflow saturates and dividing by
/// zero gives zero, so none panics. With serde it is decimal text in formats that people read, and its millionths in others.
///
/// ```
/// use gas_core::Num;
///
/// let third = Num::ONE / Num::from(3);
/// assert_eq!(third.to_string(), "0.333333");
/// assert_eq!("0.1".parse::<Num>()? + "0.2".parse()?, "0.3".parse()?);
/// # Ok::<(), gas_core::NumError>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Num(i64);

impl Num {
    /// 0.
    pub const ZERO: Self = Self(0);
    /// 1.
    pub const ONE: Self = Self(SCALE);
    /// The least number, about -9.2 trillion.
    pub const MIN: Self = Self(i64::MIN);
    /// The greatest number, about 9.2 trillion.
    pub const MAX: Self = Self(i64::MAX);

    /// The number that is this many millionths.
    #[inline]
    pub const fn from_millionths(millionths: i64) -> Self {
        Self(millionths)
    }

    /// How many millionths this is.
    #[inline]
    pub const fn millionths(self) -> i64 {
        self.0
    }

    /// When tick number `tick` ends at `rate` ticks a second. Advancing to these times never drifts, as adding up a
    /// rounded step would.
    #[inline]
    pub fn tick_end(tick: u64, rate: std::num::NonZeroU32) -> Self {
        let (seconds, ticks) = (tick / u64::from(rate.get()), tick % u64::from(rate.get()));
        Self::from_count(seconds) + Self((ticks * SCALE as u64 / u64::from(rate.get())) as i64)
    }

    /// The nearest number to a host's float.
    ///
    /// # Errors
    /// If it is NaN, infinite or out of range.
    #[expect(clippy::disallowed_types, reason = "a conversion for the host")]
    pub fn from_f64(value: f64) -> Result<Self, NumError> {
        // The shortest decimal text is what the programmer wrote; multiplying by a million is sometimes one off.
        value.to_string().parse()
    }

    /// This number as a float, for drawing.
    #[expect(clippy::disallowed_types, clippy::float_arithmetic, reason = "a conversion for the host")]
    pub fn to_f64(self) -> f64 {
        self.0 as f64 / SCALE as f64
    }

    /// As [`Num::from_f64`]. `0.1_f32` gives exactly `0.1`.
    ///
    /// # Errors
    /// If it is NaN, infinite or out of range.
    #[expect(clippy::disallowed_types, reason = "a conversion for the host")]
    pub fn from_f32(value: f32) -> Result<Self, NumError> {
        value.to_string().parse()
    }

    /// As [`Num::to_f64`].
    #[expect(clippy::disallowed_types, reason = "a conversion for the host")]
    pub fn to_f32(self) -> f32 {
        self.to_f64() as f32
    }

    /// The whole part, rounded down.
    pub const fn floor_to_int(self) -> i64 {
        self.0.div_euclid(SCALE)
    }

    pub(crate) fn from_count(count: impl TryInto<i64>) -> Self {
        Self(count.try_into().unwrap_or(i64::MAX).saturating_mul(SCALE))
    }

    /// As a count: rounded down and never negative.
    pub(crate) fn count(self) -> u32 {
        u32::try_from(self.floor_to_int().max(0)).unwrap_or(u32::MAX)
    }

    #[inline]
    pub(crate) fn saturating(millionths: i128) -> Self {
        Math::default().narrow(millionths)
    }

    pub(crate) fn wide(self) -> i128 {
        i128::from(self.0)
    }

    /// The first multiple of `interval` after this time.
    pub(crate) fn next_multiple(self, interval: Self) -> Self {
        Self(self.0 - self.0.rem_euclid(interval.0)) + interval
    }
}

impl From<i32> for Num {
    #[inline]
    fn from(whole: i32) -> Self {
        Self(i64::from(whole) * SCALE)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Num {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Math::default().$method(self, other)
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Num {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.saturating_neg())
    }
}

impl AddAssign for Num {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Num {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
