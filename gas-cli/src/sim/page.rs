//! A summary as one page, with no script.

use gas_core::Num;
use html_escape::encode_safe;

use super::summary::{Measure, Summary};
use crate::destination::DOCTYPE;

fn row(tag: &str, cells: &[String]) -> String {
    format!(
        "<tr>{}</tr>\n",
        String::from_iter(cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", encode_safe(cell))))
    )
}

/// Each version's mean and interval, over the span from its 5th to its 95th percentile.
fn spreads(measure: &Measure<'_>) -> String {
    let [first, last] = measure.ends();
    let [low, high] = [first, last].map(|end| end.millionths() as f64);
    let place = |value: Num| (100.0 * (value.millionths() as f64 - low) / (high - low)).clamp(0.0, 100.0);
    let span = |class: &str, [from, to]: [Num; 2]| {
        format!("<i class={class} style='left:{:.2}%;width:{:.2}%'></i>", place(from), place(to) - place(from))
    };
    let lines = measure.rows.iter().map(|row| {
        let mean = span("mean", row.estimate.interval().unwrap_or([row.estimate.mean; 2]));
        let most = span("most", [row.percentiles[1], row.percentiles[5]]);
        format!("<span>{}</span><div class=track>{most}{mean}</div>", encode_safe(row.version))
    });
    let scale = format!(
        "<span></span><div class=scale><span>{first}</span><span>mean, and the middle 90% of runs</span><span>{last}</span></div>"
    );
    format!("<div class=spreads>{}{scale}</div>", String::from_iter(lines))
}

fn histograms(measure: &Measure<'_>) -> String {
    let most = measure.tallest_bar();
    let figures = measure.rows.iter().map(|row| {
        let bars = measure.bins.iter().zip(&row.counts).map(|(bin, count)| {
            let (label, width) = (bin.label(), (count * 100).div_ceil(most));
            format!("<span>{}</span><div><i style='width:{width}%'></i></div><span>{count}</span>", encode_safe(&label))
        });
        let (version, bars) = (encode_safe(row.version), String::from_iter(bars));
        format!("<figure><figcaption>{version}</figcaption><div class=bars>{bars}</div></figure>\n")
    });
    format!("<div class=histograms>{}</div>", String::from_iter(figures))
}

pub fn html(summary: &Summary<'_>) -> String {
    let sections = summary.measures.iter().map(|measure| {
        let table = measure.table(summary.compares());
        let rows = row("th", &table[0]) + &String::from_iter(table[1..].iter().map(|cells| row("td", cells)));
        let charts = if measure.bins.len() > 1 { spreads(measure) + &histograms(measure) } else { String::new() };
        format!("<section><h2>{}</h2><table>{rows}</table>{charts}</section>\n", encode_safe(measure.name))
    });
    let (title, subtitle, style) = (encode_safe(&summary.study.scenario), summary.subtitle(), include_str!("page.css"));
    format!(
        "{DOCTYPE}\n<html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>\n\
         <title>{title}</title><style>{style}</style>\n<h1>{title}</h1><p>{subtitle}</p>\n{}</html>\n",
        String::from_iter(sections)
    )
}
