//! What a study comes to, measure by measure.

use std::collections::BTreeSet;

use gas_core::Num;

use super::statistics::{Bin, Estimate, PERCENTILES, histogram, percentiles};
use super::study::Study;
use crate::text::{counted, one_line};

pub struct Summary<'s> {
    pub study: &'s Study,
    /// In name order.
    pub measures: Vec<Measure<'s>>,
}

pub struct Measure<'s> {
    pub name: &'s str,
    /// All versions share them.
    pub bins: Vec<Bin>,
    /// One for each version that measures it.
    pub rows: Vec<Row<'s>>,
}

pub struct Row<'s> {
    pub version: &'s str,
    /// Those that measured it.
    pub runs: usize,
    pub estimate: Estimate,
    pub percentiles: [Num; 7],
    pub counts: Vec<usize>,
    /// From the first version, seed by seed.
    pub change: Option<Estimate>,
}

fn change(from: &[(u64, Num)], to: &[(u64, Num)]) -> Option<Estimate> {
    let earlier = |seed: &u64| Some(from[from.binary_search_by_key(seed, |run| run.0).ok()?].1);
    let changes: Vec<Num> = to.iter().filter_map(|(seed, value)| Some(*value - earlier(seed)?)).collect();
    (!changes.is_empty()).then(|| Estimate::new(&changes))
}

impl<'s> Measure<'s> {
    fn new(study: &'s Study, name: &'s str) -> Self {
        let versions =
            || study.versions.iter().enumerate().filter_map(|(nth, it)| Some((nth, it, it.measures.get(name)?)));
        let mut distinct: Vec<Num> = versions().flat_map(|(.., runs)| runs.iter().map(|run| run.1)).collect();
        distinct.sort_unstable();
        distinct.dedup();
        let (bins, baseline) = (Bin::covering(&distinct), study.versions[0].measures.get(name));
        let rows = versions().map(|(nth, version, runs)| {
            let mut values: Vec<Num> = runs.iter().map(|run| run.1).collect();
            values.sort_unstable();
            Row {
                version: &version.label,
                runs: values.len(),
                estimate: Estimate::new(&values),
                percentiles: percentiles(&values),
                counts: histogram(&bins, &values),
                change: baseline.filter(|_| nth > 0).and_then(|baseline| change(baseline, runs)),
            }
        });
        Self { name, rows: rows.collect(), bins }
    }

    /// Of its histograms.
    pub fn ends(&self) -> [Num; 2] {
        [self.bins[0].from, self.bins[self.bins.len() - 1].to]
    }

    pub fn tallest_bar(&self) -> usize {
        self.rows.iter().flat_map(|row| &row.counts).copied().max().unwrap_or(1)
    }

    /// For people, with its headings first.
    pub fn table(&self, compares: bool) -> Vec<Vec<String>> {
        let figures = ["runs", "mean", "95% interval"].map(String::from).into_iter().chain(percentile_names());
        let mut table = vec![Vec::from_iter(figures)];
        for row in &self.rows {
            let figures = [row.runs.to_string(), short(row.estimate.mean), interval(row.estimate)];
            table.push(figures.into_iter().chain(row.percentiles.map(short)).collect());
        }
        if compares {
            let labels = self.rows.iter().map(|row| (one_line(row.version), row.change.map_or(String::new(), changed)));
            for (cells, (label, change)) in
                table.iter_mut().zip([(String::new(), "change".into())].into_iter().chain(labels))
            {
                cells.insert(0, label);
                cells.push(change);
            }
        }
        table
    }
}

pub fn percentile_names() -> [String; 7] {
    PERCENTILES.map(|percent| match percent {
        0 => "min".into(),
        50 => "median".into(),
        100 => "max".into(),
        _ => format!("p{percent}"),
    })
}

fn short(number: Num) -> String {
    with_digits(number, 4)
}

/// Its whole part is never cut.
fn with_digits(number: Num, digits: usize) -> String {
    let decimals = (5 + digits).saturating_sub(number.millionths().unsigned_abs().max(1).ilog10() as usize).min(6);
    format!("{number:.decimals$}").parse::<Num>().unwrap_or(number).to_string()
}

fn interval(estimate: Estimate) -> String {
    estimate.margin.map_or("-".into(), |margin| format!("± {}", with_digits(margin, 2)))
}

fn changed(change: Estimate) -> String {
    let sign = if change.mean > Num::ZERO { "+" } else { "" };
    match change.margin {
        Some(Num::ZERO) if change.mean == Num::ZERO => "none".into(),
        _ if change.is_clear_of_zero() => format!("{sign}{} {}", short(change.mean), interval(change)),
        _ => format!("{sign}{} {}, could be chance", short(change.mean), interval(change)),
    }
}

impl<'s> Summary<'s> {
    pub fn new(study: &'s Study) -> Self {
        let names: BTreeSet<&String> = study.versions.iter().flat_map(|version| version.measures.keys()).collect();
        Self { study, measures: names.into_iter().map(|name| Measure::new(study, name)).collect() }
    }

    pub fn compares(&self) -> bool {
        self.study.versions.len() > 1
    }

    pub fn subtitle(&self) -> String {
        let seeds =
            Vec::from_iter(self.study.seeds.iter().map(|seeds| format!("{} to {}", seeds.start, seeds.end - 1)));
        format!("{}, with seeds {}", counted(self.study.runs() as usize, "run", "runs"), seeds.join(" and "))
    }
}
