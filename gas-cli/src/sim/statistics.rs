//! Means, intervals, percentiles and histograms.

use gas_core::Num;
use statrs::distribution::{ContinuousCDF, StudentsT};

pub const PERCENTILES: [usize; 7] = [0, 5, 25, 50, 75, 95, 100];
const MOST_BINS: i128 = 12;

/// A mean, and how far from it the true one may be.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub mean: Num,
    /// Half of the 95% interval, by Student's t. One run has none.
    pub margin: Option<Num>,
}

fn of_millionths(millionths: i128) -> Num {
    Num::from_millionths(millionths.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
}

impl Estimate {
    /// Of at least one value.
    pub fn new(values: &[Num]) -> Self {
        let (count, wide) = (values.len() as i128, values.iter().map(|value| i128::from(value.millionths())));
        let sum: i128 = wide.clone().sum();
        let mean = (sum + sum.signum() * (count / 2)) / count;
        let squares: f64 = wide.map(|value| ((value * count - sum) as f64 / count as f64).powi(2)).sum();
        let freedom = (count - 1) as f64;
        // The distribution is as good as normal long before this, and its inverse is slow past it.
        let margin = StudentsT::new(0.0, 1.0, freedom.min(1e5))
            .map(|spread| spread.inverse_cdf(0.975) * (squares / freedom / count as f64).sqrt());
        Self { mean: of_millionths(mean), margin: margin.ok().map(|margin| of_millionths(margin.round() as i128)) }
    }

    pub fn interval(self) -> Option<[Num; 2]> {
        self.margin.map(|margin| [self.mean - margin, self.mean + margin])
    }

    /// Whether its interval leaves 0 out.
    pub fn is_clear_of_zero(self) -> bool {
        self.interval().is_some_and(|[low, high]| low > Num::ZERO || high < Num::ZERO)
    }
}

/// By nearest rank, so each is a value that came up.
pub fn percentiles(sorted: &[Num]) -> [Num; 7] {
    PERCENTILES.map(|percent| sorted[(sorted.len() * percent).div_ceil(100).max(1) - 1])
}

/// It holds `from`, and what is below `to`. If the two are equal, it holds that one value.
#[derive(Clone, Copy)]
pub struct Bin {
    pub from: Num,
    pub to: Num,
}

impl Bin {
    /// One for each value if there are few, and otherwise of one round width.
    pub fn covering(sorted_distinct: &[Num]) -> Vec<Self> {
        let [first, .., last] = *sorted_distinct else { return sorted_distinct.iter().map(Self::only).collect() };
        if sorted_distinct.len() as i128 <= MOST_BINS {
            return sorted_distinct.iter().map(Self::only).collect();
        }
        let [first, last] = [first, last].map(|end| i128::from(end.millionths()));
        let bins = |width: i128| first.div_euclid(width)..last.div_euclid(width) + 1;
        let mut widths = (0..).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i128.pow(power)));
        let width =
            widths.find(|&width| bins(width).end - bins(width).start <= MOST_BINS).expect("widths grow for ever");
        bins(width).map(|nth| Self { from: of_millionths(nth * width), to: of_millionths((nth + 1) * width) }).collect()
    }

    fn only(&value: &Num) -> Self {
        Self { from: value, to: value }
    }

    pub fn label(self) -> String {
        if self.from == self.to { self.from.to_string() } else { format!("{} to <{}", self.from, self.to) }
    }
}

pub fn histogram(bins: &[Bin], values: &[Num]) -> Vec<usize> {
    let mut counts = vec![0; bins.len()];
    values.iter().for_each(|&value| counts[bins.partition_point(|bin| bin.from <= value) - 1] += 1);
    counts
}
