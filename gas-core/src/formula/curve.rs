//! A table of points, read at any place.

use crate::num::{Math, Num};

#[derive(Debug)]
pub(crate) struct Curve {
    /// In ascending order, and at least one.
    pub points: Vec<(Num, Num)>,
    pub stepped: bool,
}

impl Curve {
    pub fn at(&self, x: Num) -> Num {
        let after = self.points.partition_point(|point| point.0 <= x);
        let (from, low) = self.points[after.saturating_sub(1)];
        match self.points.get(after) {
            Some(&(to, high)) if after > 0 && !self.stepped => {
                Math::default().interpolate(low, high, x.wide() - from.wide(), to.wide() - from.wide())
            }
            _ => low,
        }
    }
}
