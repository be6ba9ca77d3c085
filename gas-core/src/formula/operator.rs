//! Operations that read nothing but their operands. Constant folding and the world share them.

use super::Scalar;
use crate::num::{Math, Num, SCALE};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Negate,
    Not,
    Abs,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Sin,
    Cos,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    Min,
    Max,
    Pow,
    Mod,
    Near,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ternary {
    Clamp,
    Lerp,
}

impl Unary {
    pub fn apply(self, math: &mut Math, operand: Scalar) -> Scalar {
        let a = operand.number();
        match self {
            Self::Not => (!operand.truth()).into(),
            Self::Negate => math.sub(Num::ZERO, a).into(),
            Self::Abs => math.abs(a).into(),
            Self::Floor => math.floor(a).into(),
            Self::Ceil => math.ceil(a).into(),
            Self::Round => math.round(a).into(),
            Self::Sqrt => math.sqrt(a).into(),
            Self::Sin => a.sin().into(),
            Self::Cos => a.cos().into(),
        }
    }
}

impl Binary {
    #[inline(always)]
    pub fn apply(self, math: &mut Math, left: Scalar, right: Scalar) -> Scalar {
        let (a, b) = (left.number(), right.number());
        match self {
            Self::Add => math.add(a, b).into(),
            Self::Subtract => math.sub(a, b).into(),
            Self::Multiply => math.mul(a, b).into(),
            Self::Divide => math.div(a, b).into(),
            Self::Less => (a < b).into(),
            Self::AtMost => (a <= b).into(),
            Self::Greater => (a > b).into(),
            Self::AtLeast => (a >= b).into(),
            Self::Equal => (a == b).into(),
            Self::Unequal => (a != b).into(),
            Self::Min => a.min(b).into(),
            Self::Max => a.max(b).into(),
            Self::Pow => math.pow(a, b).into(),
            Self::Mod => math.modulo(a, b).into(),
            Self::Near => ((a.wide() - b.wide()).abs() <= i128::from(SCALE / 1000)).into(),
        }
    }

    pub fn compares(self) -> bool {
        use Binary::{AtLeast, AtMost, Equal, Greater, Less, Near, Unequal};
        matches!(self, Less | AtMost | Greater | AtLeast | Equal | Unequal | Near)
    }
}

impl Ternary {
    pub fn apply(self, math: &mut Math, operands: [Scalar; 3]) -> Scalar {
        let [a, b, c] = operands.map(Scalar::number);
        match self {
            // The lower bound wins if they cross, as an attribute's does.
            Self::Clamp => a.min(c).max(b).into(),
            Self::Lerp => math.interpolate(a, b, c.wide(), SCALE.into()).into(),
        }
    }
}
