//! Operations that round once and remember whether they went wrong.

use ethnum::I256;

use super::{Num, SCALE};

/// How a calculation went wrong. It still gave a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Arithmetic {
    /// The result was cut to the largest that fits.
    #[error("a number grew too large")]
    Overflow,
    /// The result was 0.
    #[error("division by zero")]
    DivisionByZero,
    /// The result was 0.
    #[error("the root of a negative number")]
    NegativeRoot,
}

/// A calculation in progress, which keeps its first fault.
#[derive(Default)]
pub(crate) struct Math {
    pub fault: Option<Arithmetic>,
}

/// The quotient to nearest, ties away from zero. The divisor is not zero.
#[inline]
pub(crate) fn divide_rounded(dividend: i128, divisor: i128) -> i128 {
    let (top, bottom) = (dividend.unsigned_abs(), divisor.unsigned_abs());
    let size = match (u64::try_from(top + bottom / 2), u64::try_from(bottom)) {
        (Ok(top), Ok(bottom)) => i128::from(top / bottom),
        _ => ((top + bottom / 2) / bottom) as i128,
    };
    if (dividend < 0) == (divisor < 0) { size } else { -size }
}

/// The square root to nearest. It is never a tie.
pub(crate) fn root_rounded(square: u128) -> u128 {
    let root = u64::try_from(square).map_or_else(|_| square.isqrt(), |small| u128::from(small.isqrt()));
    root + u128::from(square - root * root > root)
}

impl Math {
    #[cold]
    pub fn fail(&mut self, fault: Arithmetic, result: Num) -> Num {
        self.fault.get_or_insert(fault);
        result
    }

    pub fn saturate(&mut self, negative: bool) -> Num {
        self.fail(Arithmetic::Overflow, if negative { Num::MIN } else { Num::MAX })
    }

    #[inline]
    pub fn narrow(&mut self, millionths: i128) -> Num {
        i64::try_from(millionths).map_or_else(|_| self.saturate(millionths < 0), Num)
    }

    #[inline]
    pub fn add(&mut self, a: Num, b: Num) -> Num {
        a.0.checked_add(b.0).map_or_else(|| self.saturate(a.0 < 0), Num)
    }

    #[inline]
    pub fn sub(&mut self, a: Num, b: Num) -> Num {
        a.0.checked_sub(b.0).map_or_else(|| self.saturate(a.0 < 0), Num)
    }

    #[inline(always)]
    pub fn mul(&mut self, a: Num, b: Num) -> Num {
        let half = if (a.0 < 0) == (b.0 < 0) { SCALE / 2 } else { -SCALE / 2 };
        match a.0.checked_mul(b.0).and_then(|product| product.checked_add(half)) {
            Some(product) => Num(product / SCALE),
            None => self.mul_div(a, b, Num::ONE),
        }
    }

    #[inline]
    pub fn div(&mut self, a: Num, b: Num) -> Num {
        let half = (b.0 / 2).abs() * a.0.signum();
        let quotient = a.0.checked_mul(SCALE).and_then(|top| top.checked_add(half)?.checked_div(b.0));
        quotient.map_or_else(|| self.mul_div(a, Num::ONE, b), Num)
    }

    /// `a × b / c`.
    pub fn mul_div(&mut self, a: Num, b: Num, c: Num) -> Num {
        if c == Num::ZERO {
            return self.fail(Arithmetic::DivisionByZero, Num::ZERO);
        }
        self.narrow(divide_rounded(a.wide() * b.wide(), c.wide()))
    }

    /// The remainder, with the divisor's sign.
    pub fn modulo(&mut self, a: Num, b: Num) -> Num {
        if b == Num::ZERO {
            return self.fail(Arithmetic::DivisionByZero, Num::ZERO);
        }
        let rest = a.0.wrapping_rem(b.0);
        Num(if rest != 0 && (rest < 0) != (b.0 < 0) { rest + b.0 } else { rest })
    }

    pub fn abs(&mut self, a: Num) -> Num {
        self.narrow(a.wide().abs())
    }

    pub fn floor(&mut self, a: Num) -> Num {
        self.narrow(a.wide() - i128::from(a.0.rem_euclid(SCALE)))
    }

    pub fn ceil(&mut self, a: Num) -> Num {
        self.narrow(a.wide() + i128::from((SCALE - a.0.rem_euclid(SCALE)) % SCALE))
    }

    pub fn round(&mut self, a: Num) -> Num {
        self.narrow(divide_rounded(a.wide(), SCALE.into()) * i128::from(SCALE))
    }

    pub fn sqrt(&mut self, a: Num) -> Num {
        match u128::try_from(a.0) {
            Ok(size) => Num(root_rounded(size * SCALE as u128) as i64),
            Err(_) => self.fail(Arithmetic::NegativeRoot, Num::ZERO),
        }
    }

    /// The value `part / whole` of the way from `a` to `b`. `whole` is positive.
    pub fn interpolate(&mut self, a: Num, b: Num, part: i128, whole: i128) -> Num {
        let gap = b.wide() - a.wide();
        if let Some(top) = gap.checked_mul(part).and_then(|moved| moved.checked_add(a.wide().checked_mul(whole)?)) {
            return self.narrow(divide_rounded(top, whole));
        }
        let top = I256::from(gap) * I256::from(part) + I256::from(a.0) * I256::from(whole);
        let size = (top.abs() + I256::from(whole / 2)) / I256::from(whole);
        self.narrow(size.min(I256::from(i128::MAX)).as_i128() * top.signum128())
    }
}
