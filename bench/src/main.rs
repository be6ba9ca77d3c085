//! Times gas beside its peers and beside plain arrays. `docs/performance.md` has the method.

mod figures;
mod growth;
mod ours;
#[cfg(feature = "peers")]
mod peers;
mod plain;
mod timing;

use std::process::ExitCode;

use figures::{Measured, WORKLOADS, Workload};
use gas_workloads::{ACTORS, shuffled};
use growth::{Rounds, SERIES, Series};
use serde_json::{Map, Value, json};
use timing::duration;

const USAGE: &str = "usage: gas-bench [--json] [--growth] [--only NAME]";
const FULL_HEALTH: i64 = 1_000_000;

/// Each periodic effect's actor, and the millionths into the first second at which it is applied.
fn phases(periodic: usize) -> impl Iterator<Item = (usize, u64)> {
    let (order, count) = (shuffled(ACTORS), periodic * ACTORS);
    (0..count).map(move |nth| (order[nth % ACTORS], ((nth + 1) * 1_000_000 / count) as u64))
}

/// Its JSON, and its rows of the table.
fn figure(workload: &Workload) -> (Value, String) {
    let Workload { name, unit, must_reach, goal, measure } = *workload;
    let Measured { figure, times } = measure();
    let verdict = match figure {
        None => "built without the peers".into(),
        Some(figure) if workload.is_reached_by(figure, goal) => format!("{figure:.2} {unit}: the goal"),
        Some(figure) if workload.is_reached_by(figure, must_reach) => format!("{figure:.2} {unit}"),
        Some(figure) => format!("{figure:.2} {unit}: MISSED"),
    };
    let shown = Vec::from_iter(times.iter().map(|(side, times)| format!("{side} {}", times.shown()))).join("; ");
    let times = Map::from_iter(times.iter().map(|(side, times)| (side.to_string(), times.json())));
    let object = json!({"figure": figure, "unit": unit, "must_reach": must_reach, "goal": goal, "times": times});
    (object, format!("| {name} | {verdict} | {must_reach} | {goal} | {shown} |\n"))
}

fn growth(&Series { name, of, sizes, is_for_each, measure }: &Series) -> (Value, String) {
    let size = |&size: &usize| {
        let Rounds { mean, worst } = measure(size);
        let each = if is_for_each { mean / size as f64 } else { mean };
        let row = format!("| {name} | {size} {of} | {} | {} | {} |\n", duration(mean), duration(worst), duration(each));
        (json!({"size": size, "mean_ns": mean, "worst_ns": worst, "each_ns": each}), row)
    };
    let (objects, rows): (Vec<Value>, String) = sizes.iter().map(size).unzip();
    (objects.into(), rows)
}

fn main() -> ExitCode {
    let mut arguments = pico_args::Arguments::from_env();
    let (as_json, of_growth) = (arguments.contains("--json"), arguments.contains("--growth"));
    let only: Result<Option<String>, _> = arguments.opt_value_from_str("--only");
    let names = if of_growth { SERIES.map(|it| it.name).to_vec() } else { WORKLOADS.map(|it| it.name).to_vec() };
    let is_known = |only: &Option<String>| only.as_ref().is_none_or(|only| names.contains(&&**only));
    let Some(only) = only.ok().filter(is_known).filter(|_| arguments.finish().is_empty()) else {
        eprintln!("{USAGE}\nthe names are: {}", names.join(", "));
        return ExitCode::from(2);
    };
    if !as_json {
        let headings =
            if of_growth { "Size | Mean | Worst | For each unit" } else { "Figure | Must reach | Goal | Medians" };
        println!("| Workload | {headings} |\n|---|---|---|---|---|");
    }
    let mut object = Map::new();
    for (nth, &name) in names.iter().enumerate().filter(|(_, name)| only.as_ref().is_none_or(|only| only == *name)) {
        let mut measure = || {
            let (value, rows) = if of_growth { growth(&SERIES[nth]) } else { figure(&WORKLOADS[nth]) };
            object.insert(name.into(), value);
            print!("{}", if as_json { "" } else { &rows });
        };
        // Counting allocations would slow the sides that make them.
        if name == "memory" { measure() } else { allocation_counter::opt_out(measure) }
    }
    if as_json {
        println!("{}", Value::Object(object));
    }
    ExitCode::SUCCESS
}
