//! `Num` against integers of any size.

use num_bigint::BigInt;
use proptest::prelude::*;

use super::{Arithmetic, Math, Num, SCALE};

fn big(value: impl Into<BigInt>) -> BigInt {
    value.into()
}

fn num(text: &str) -> Num {
    text.parse().unwrap()
}

/// `top / bottom` millionths, to nearest with ties away from zero, saturated; and the fault that goes with that.
fn exact(top: BigInt, bottom: BigInt) -> (Num, Option<Arithmetic>) {
    if bottom == BigInt::ZERO {
        return (Num::ZERO, Some(Arithmetic::DivisionByZero));
    }
    let negative = (top < BigInt::ZERO) != (bottom < BigInt::ZERO);
    let size = big((top.magnitude() * 2_u32 + bottom.magnitude()) / (bottom.magnitude() * 2_u32));
    match i64::try_from(if negative { -size } else { size }) {
        Ok(millionths) => (Num(millionths), None),
        Err(_) => (if negative { Num::MIN } else { Num::MAX }, Some(Arithmetic::Overflow)),
    }
}

fn worked(operation: impl FnOnce(&mut Math) -> Num) -> (Num, Option<Arithmetic>) {
    let mut math = Math::default();
    (operation(&mut math), math.fault)
}

/// Every size, with the extremes and the short decimals that make ties.
fn any_num() -> impl Strategy<Value = Num> {
    let edges = prop::sample::select(vec![0, 1, -1, SCALE, -SCALE, SCALE / 2, i64::MAX, i64::MIN]);
    let sized = (any::<i64>(), 0..64_u32).prop_map(|(bits, shift)| bits >> shift);
    prop_oneof![1 => edges, 5 => sized, 2 => (-400..400_i64).prop_map(|count| count * 50_000)].prop_map(Num)
}

proptest! {
    #![proptest_config(crate::seeded_cases(20_000))]

    #[test]
    fn operators_agree_with_exact_arithmetic(a in any_num(), b in any_num(), c in any_num()) {
        prop_assert_eq!(worked(|math| math.add(a, b)), exact(big(a.0) + b.0, big(1)));
        prop_assert_eq!(worked(|math| math.sub(a, b)), exact(big(a.0) - b.0, big(1)));
        prop_assert_eq!(worked(|math| math.mul(a, b)), exact(big(a.0) * b.0, big(SCALE)));
        prop_assert_eq!(worked(|math| math.div(a, b)), exact(big(a.0) * SCALE, big(b.0)));
        prop_assert_eq!(worked(|math| math.mul_div(a, b, c)), exact(big(a.0) * b.0, big(c.0)));
        let mixed = big(a.0) * SCALE + (big(b.0) - a.0) * c.0;
        prop_assert_eq!(worked(|math| math.interpolate(a, b, c.wide(), SCALE.into())), exact(mixed, big(SCALE)));
        if b != Num::ZERO {
            prop_assert_eq!(worked(|math| math.modulo(a, b)), exact((big(a.0) % b.0 + b.0) % b.0, big(1)));
        }
    }

    #[test]
    fn a_root_is_the_nearest(a in any_num()) {
        let (root, fault) = worked(|math| math.sqrt(a));
        if a < Num::ZERO {
            prop_assert_eq!((root, fault), (Num::ZERO, Some(Arithmetic::NegativeRoot)));
        } else {
            let four_times = big(a.0) * SCALE * 4;
            prop_assert!(big((2 * root.0 - 1).max(0)).pow(2) <= four_times && four_times < big(2 * root.0 + 1).pow(2));
        }
    }

    #[test]
    fn a_whole_power_rounds_once(base in any_num(), exponent in -40..40_i32) {
        let (top, bottom) = (big(base.0).pow(exponent.unsigned_abs()), big(SCALE).pow(exponent.unsigned_abs()));
        let expected = if exponent < 0 { exact(bottom * SCALE, top) } else { exact(top * SCALE, bottom) };
        prop_assert_eq!(worked(|math| math.pow(base, exponent.into())), expected);
    }

    /// The result r of x^(n/4) is right if (r - ½)⁴ ≤ xⁿ < (r + ½)⁴.
    #[test]
    fn a_fractional_power_rounds_once(base in any_num(), quarters in 1..24_u32) {
        let (power, fault) = worked(|math| math.pow(base, Num(i64::from(quarters) * SCALE / 4)));
        if base >= Num::ZERO && fault.is_none() {
            let bound = |half: i32| (big(power.0) * 2_i32 + half).max(BigInt::ZERO).pow(4) * big(SCALE).pow(quarters);
            let value = big(base.0).pow(quarters) * big(2 * SCALE).pow(4);
            prop_assert!(bound(-1) <= value && value < bound(1));
        }
    }

    #[test]
    fn text_is_read_back_exactly(a in any_num()) {
        prop_assert_eq!(a.to_string().parse(), Ok(a));
    }

    #[test]
    #[expect(clippy::disallowed_types, clippy::float_arithmetic, reason = "floats are the independent reference")]
    fn sines_agree_with_floats(millionths in -1_000_000_000..1_000_000_000_i64) {
        let (angle, radians) = (Num(millionths), (millionths as f64 / 1e6).to_radians());
        prop_assert!((angle.sin().to_f64() - radians.sin()).abs() < 0.500_001e-6);
        prop_assert!((angle.cos().to_f64() - radians.cos()).abs() < 0.500_001e-6);
        prop_assert_eq!(Num::from_f64(angle.to_f64()), Ok(angle));
    }
}

#[test]
fn golden_values() {
    let pow = |base, exponent| Math::default().pow(num(base), num(exponent));
    assert_eq!(pow("2", "0.5"), num("1.414214"));
    assert_eq!(pow("0.25", "3.5"), num("0.007813"));
    assert_eq!(pow("1.000001", "1000000"), num("2.71828"));
    assert_eq!(pow("10", "-2.5"), num("0.003162"));
    assert_eq!(pow("0.5", "9000000000000"), Num::ZERO);
    assert_eq!(pow("-1", "9000000000001"), num("-1"));
    assert_eq!(
        ["30", "45", "60", "-90", "540"].map(|angle| num(angle).sin()),
        ["0.5", "0.707107", "0.866025", "-1", "0"].map(num)
    );
    assert_eq!(Math::default().sqrt(Num::MAX), num("3037000.499976"));
}

#[test]
fn literals_are_read_through_their_decimal_text() {
    let read = ["1_000", "+.5", "5.", "1.5e3", "25e-2", "0.0000005", "-0.00000049", "0e999999"].map(num);
    assert_eq!(read.map(Num::millionths), [1_000_000_000, 500_000, 5_000_000, 1_500_000_000, 250_000, 1, 0, 0]);
    assert!(
        ["", ".", "-", "NaN", "inf", "1e", "1,5", "0x10", "1e13", "1e2000000000"]
            .iter()
            .all(|text| text.parse::<Num>().is_err())
    );
}

#[test]
fn fixed_steps_never_drift() {
    let rate = std::num::NonZeroU32::new(144).unwrap();
    assert_eq!([1, 144, 144 * 86_400].map(|tick| Num::tick_end(tick, rate)), ["0.006944", "1", "86400"].map(num));
}

#[test]
fn a_precision_gives_that_many_decimals() {
    let shown = |millionths, decimals: usize| format!("{:.decimals$}", Num(millionths));
    assert_eq!([shown(3_033_333, 1), shown(9_950_000, 1), shown(2_000_000, 2)], ["3.0", "10.0", "2.00"]);
    assert_eq!([shown(-2_500_000, 0), shown(-40_000, 1), shown(1, 8)], ["-3", "0.0", "0.00000100"]);
    assert_eq!(format!("{:.0} {:6.2}", Num::MAX, Num::ONE), "9223372036855   1.00");
}
