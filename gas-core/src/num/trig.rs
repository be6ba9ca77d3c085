//! Sine and cosine of degrees, in integer arithmetic.

use super::{Num, SCALE, divide_rounded};

/// Fraction bits of the wide results.
pub(crate) const TRIG_BITS: u32 = 60;
const PI: i128 = 3_622_009_729_038_561_421;
const HALF_TURN: i128 = 180 * SCALE as i128;

pub(crate) fn sin_wide(degrees: Num) -> i128 {
    sine(degrees.wide())
}

pub(crate) fn cos_wide(degrees: Num) -> i128 {
    sine(degrees.wide() + HALF_TURN / 2)
}

fn sine(angle: i128) -> i128 {
    let turned = angle.rem_euclid(2 * HALF_TURN);
    let within_half = turned % HALF_TURN;
    let x = within_half.min(HALF_TURN - within_half) * PI / HALF_TURN;
    let square = (x * x) >> TRIG_BITS;
    let (mut sum, mut term, mut n) = (0, x, 2);
    while term != 0 {
        sum += term;
        term = -((term * square) >> TRIG_BITS) / (n * (n + 1));
        n += 2;
    }
    if turned < HALF_TURN { sum } else { -sum }
}

impl Num {
    pub(crate) fn sin(self) -> Self {
        Self::ONE.times_wide(sin_wide(self))
    }

    pub(crate) fn cos(self) -> Self {
        Self::ONE.times_wide(cos_wide(self))
    }

    fn times_wide(self, factor: i128) -> Self {
        Self::saturating(divide_rounded(self.wide() * factor, 1 << TRIG_BITS))
    }
}
