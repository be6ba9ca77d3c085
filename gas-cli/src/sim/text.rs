//! A summary for a terminal.

use std::io::{self, Write};

use super::summary::{Measure, Summary};
use crate::terminal::HEADING;
use crate::text::{aligned, one_line};

const LONGEST_BAR: usize = 40;
const HEIGHTS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

fn bars(measure: &Measure<'_>, compares: bool) -> Vec<Vec<String>> {
    let most = measure.tallest_bar();
    let scaled = |count: usize, full: usize| (count * full).div_ceil(most);
    if !compares {
        let bins = measure.bins.iter().zip(&measure.rows[0].counts);
        return bins
            .map(|(bin, &count)| vec![bin.label(), count.to_string(), "█".repeat(scaled(count, LONGEST_BAR))])
            .collect();
    }
    let [first, last] = measure.ends().map(|end| end.to_string());
    let line = |counts: &[usize]| String::from_iter(counts.iter().flat_map(|&count| [HEIGHTS[scaled(count, 8)]; 3]));
    measure.rows.iter().map(|row| vec![one_line(row.version), first.clone(), line(&row.counts), last.clone()]).collect()
}

pub fn print(summary: &Summary<'_>, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{HEADING}{}{HEADING:#}: {}", one_line(&summary.study.scenario), summary.subtitle())?;
    for measure in &summary.measures {
        writeln!(out, "\n{HEADING}{}{HEADING:#}", one_line(measure.name))?;
        aligned(&measure.table(summary.compares())).try_for_each(|line| writeln!(out, "  {line}"))?;
        if measure.bins.len() > 1 {
            writeln!(out)?;
            aligned(&bars(measure, summary.compares())).try_for_each(|line| writeln!(out, "  {line}"))?;
        }
    }
    Ok(())
}
