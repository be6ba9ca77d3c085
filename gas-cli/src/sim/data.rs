//! A summary for programs and spreadsheets, with all its digits.

use gas_core::Num;
use serde_json::{Map, Value, json};

use super::statistics::Estimate;
use super::summary::{Measure, Row, Summary, percentile_names};
use crate::json::number;
use crate::spreadsheet::Cell;

fn estimate(estimate: Estimate) -> Map<String, Value> {
    let interval = estimate.interval().map(|ends| ends.map(number));
    Map::from_iter([("mean".into(), number(estimate.mean)), ("interval".into(), json!(interval))])
}

fn row(measure: &Measure<'_>, row: &Row<'_>) -> Value {
    let bins = measure.bins.iter().zip(&row.counts);
    let histogram = bins.map(|(bin, count)| json!({"from": number(bin.from), "to": number(bin.to), "count": count}));
    let mut object = Map::from_iter([("version".into(), row.version.into()), ("runs".into(), row.runs.into())]);
    object.extend(estimate(row.estimate));
    object.extend(percentile_names().into_iter().zip(row.percentiles.map(number)));
    object.insert("histogram".into(), histogram.collect());
    object.extend(row.change.map(|change| ("change".into(), estimate(change).into())));
    object.into()
}

pub fn json(Summary { study, measures }: &Summary<'_>) -> Value {
    let rows = |measure: &Measure<'_>| measure.rows.iter().map(|it| row(measure, it)).collect::<Value>();
    json!({
        "scenario": study.scenario,
        "runs": study.runs(),
        "seeds": Value::from_iter(study.seeds.iter().map(|seeds| json!([seeds.start, seeds.end - 1]))),
        "versions": Value::from_iter(study.versions.iter().map(|it| json!({"version": it.label, "failed": it.failed}))),
        "measures": Map::from_iter(measures.iter().map(|measure| (measure.name.into(), rows(measure)))),
    })
}

pub fn rows(summary: &Summary<'_>) -> Vec<Vec<Cell>> {
    let cells = |estimate: Option<Estimate>| {
        let [low, high] = estimate.and_then(Estimate::interval).map_or([None; 2], |ends| ends.map(Some));
        [estimate.map(|it| it.mean), low, high].map(|number| number.map_or(Cell::Empty, Cell::Number))
    };
    let headings = (["measure", "version", "runs", "mean", "mean low", "mean high"].map(String::from).into_iter())
        .chain(percentile_names())
        .chain(["change", "change low", "change high", "histogram"].map(String::from));
    let mut rows = vec![Vec::from_iter(headings.map(Cell::Text))];
    for (measure, row) in summary.measures.iter().flat_map(|measure| measure.rows.iter().map(move |row| (measure, row)))
    {
        let runs = Num::from_millionths(row.runs as i64 * 1_000_000);
        let bins = measure.bins.iter().zip(&row.counts).map(|(bin, count)| format!("{count} × {}", bin.label()));
        let figures = [Cell::Text(measure.name.into()), Cell::Text(row.version.into()), Cell::Number(runs)].into_iter();
        let figures = figures.chain(cells(Some(row.estimate))).chain(row.percentiles.map(Cell::Number));
        rows.push(figures.chain(cells(row.change)).chain([Cell::Text(Vec::from_iter(bins).join(" | "))]).collect());
    }
    rows
}
