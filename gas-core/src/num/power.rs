//! Powers in integer arithmetic, rounded once.

use ethnum::{I256, U256};

use super::{Arithmetic, Math, Num, SCALE, divide_rounded};

/// Fraction bits of the logarithms. A result needs 63, and a large exponent can amplify the error by 25 more.
const BITS: u32 = 124;
const ONE: u128 = 1 << BITS;
const LN_2: u128 = 0x0B17_217F_7D1C_F79A_BC9E_3B39_803F_2F6B;
const LOG2_SCALE: I256 = I256::from_words(1, 0x3EE7_B471_B3A9_507D_6DC1_F27E_F487_C8F3);

impl Math {
    pub fn pow(&mut self, base: Num, exponent: Num) -> Num {
        let whole = (exponent.0 % SCALE == 0).then_some(exponent.0 / SCALE);
        match (base.0, whole) {
            (_, Some(0)) => return Num::ONE,
            (0, _) if exponent.0 < 0 => return self.fail(Arithmetic::DivisionByZero, Num::ZERO),
            (0, _) => return Num::ZERO,
            (..0, None) => return self.fail(Arithmetic::NegativeRoot, Num::ZERO),
            _ => {}
        }
        let size = base.0.unsigned_abs();
        let result = whole.and_then(|n| exact_power(size, n)).unwrap_or_else(|| power_by_logarithm(size, exponent));
        self.narrow(if base.0 < 0 && whole.is_some_and(|n| n % 2 != 0) { -result } else { result })
    }
}

/// The common case, a short decimal to a small whole power, as an exact fraction.
fn exact_power(base: u64, exponent: i64) -> Option<i128> {
    let (mut top, mut bottom) = (base, SCALE as u64);
    while top % 10 == 0 && bottom > 1 {
        (top, bottom) = (top / 10, bottom / 10);
    }
    if exponent < 0 {
        (top, bottom) = (bottom, top);
    }
    let times = u32::try_from(exponent.unsigned_abs()).ok()?;
    let top = i128::from(top).checked_pow(times)?.checked_mul(SCALE.into())?;
    Some(divide_rounded(top, i128::from(bottom).checked_pow(times)?))
}

fn power_by_logarithm(base: u64, exponent: Num) -> i128 {
    let logarithm = (log2(base) - LOG2_SCALE) * I256::from(exponent.0) / I256::from(SCALE) + LOG2_SCALE;
    let doublings = (logarithm >> BITS).as_i128();
    if !(-2..=64).contains(&doublings) {
        return if doublings < 0 { 0 } else { i128::MAX };
    }
    let mantissa = exp2(logarithm.as_u128() % ONE);
    // A nudge larger than the error, so that an exact tie such as 0.25^3.5 rounds away from zero.
    let mantissa = mantissa + (mantissa >> 90);
    (((mantissa >> (i128::from(BITS) - doublings - 1)) + 1) >> 1) as i128
}

fn multiply(a: u128, b: u128) -> u128 {
    ((U256::from(a) * U256::from(b)) >> BITS).as_u128()
}

/// Squaring a mantissa doubles its logarithm, which shifts out one bit of it at a time.
fn log2(value: u64) -> I256 {
    let whole = value.ilog2();
    let mut mantissa = u128::from(value) << (BITS - whole);
    let mut fraction = 0_u128;
    for _ in 0..BITS {
        mantissa = multiply(mantissa, mantissa);
        let bit = mantissa >> (BITS + 1);
        mantissa >>= bit;
        fraction = fraction << 1 | bit;
    }
    (I256::from(whole) << BITS) + I256::from(fraction)
}

fn exp2(fraction: u128) -> u128 {
    let x = multiply(fraction, LN_2);
    let (mut sum, mut term, mut n) = (0, ONE, 1);
    while term != 0 {
        sum += term;
        term = multiply(term, x) / n;
        n += 1;
    }
    sum
}
