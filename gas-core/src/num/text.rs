//! Numbers to and from decimal text, with no float in between.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Num, SCALE};

/// Why text or a float is not a [`Num`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NumError {
    /// It is NaN, infinite or not decimal text.
    #[error("not a decimal number")]
    NotANumber,
    /// It is outside [`Num::MIN`] to [`Num::MAX`].
    #[error("too large: numbers reach about 9.2 trillion either side of zero")]
    OutOfRange,
}

impl Num {
    /// Reads `text` times ten to the power `shift`, rounding once.
    pub(crate) fn parse_shifted(text: &str, shift: i64) -> Result<Self, NumError> {
        let text = text.replace('_', "");
        let negative = text.starts_with('-');
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(&text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let exponent: i32 = exponent.parse().map_err(|_| NumError::NotANumber)?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole.as_bytes(), fraction.as_bytes()].concat();
        if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
            return Err(NumError::NotANumber);
        }
        let Some(first) = digits.iter().position(|&digit| digit != b'0') else { return Ok(Self::ZERO) };
        let digit = |place: i64| usize::try_from(place).ok().and_then(|at| digits.get(at)).map_or(0, |d| d - b'0');
        let kept = whole.len() as i64 + i64::from(exponent) + shift + i64::from(SCALE.ilog10());
        if kept - first as i64 > 19 {
            return Err(NumError::OutOfRange);
        }
        let size = (first as i64..kept).fold(0, |size, place| size * 10 + i128::from(digit(place)));
        let size = size + i128::from(digit(kept) >= 5);
        i64::try_from(if negative { -size } else { size }).map(Self).map_err(|_| NumError::OutOfRange)
    }
}

impl FromStr for Num {
    type Err = NumError;

    fn from_str(text: &str) -> Result<Self, NumError> {
        Self::parse_shifted(text, 0)
    }
}

/// With no trailing zeros. A precision, as in `{:.1}`, gives that many decimals, and rounds a half away from zero.
impl fmt::Display for Num {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let step = 10_u64.pow(6 - f.precision().unwrap_or(6).min(6) as u32);
        let size = (self.0.unsigned_abs() + step / 2) / step * step;
        let (whole, decimals) = (size / SCALE as u64, format!("{:06}", size % SCALE as u64));
        let decimals = decimals.trim_end_matches('0');
        let text = format!("{whole}.{decimals:0<0$}", f.precision().unwrap_or(0));
        f.pad_integral(self.0 >= 0 || size == 0, "", text.trim_end_matches('.'))
    }
}

impl fmt::Debug for Num {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Num {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { serializer.collect_str(self) } else { self.0.serialize(serializer) }
    }
}

impl<'de> Deserialize<'de> for Num {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(Written)
        } else {
            i64::deserialize(deserializer).map(Self)
        }
    }
}

/// Reads the text that is written for a number, or a bare number, as a designer puts one in `data`.
struct Written;

impl de::Visitor<'_> for Written {
    type Value = Num;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a decimal number")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Num, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, whole: i64) -> Result<Num, E> {
        self.visit_str(&whole.to_string())
    }

    fn visit_u64<E: de::Error>(self, whole: u64) -> Result<Num, E> {
        self.visit_str(&whole.to_string())
    }

    #[expect(clippy::disallowed_types, reason = "a conversion for the host")]
    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Num, E> {
        Num::from_f64(value).map_err(E::custom)
    }
}
