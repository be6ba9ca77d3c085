//! Timeline entries as JSON.

use gas_core::tools::{Detail, Entry};
use gas_core::{Num, Point};
use serde_json::{Map, Value};

/// With all its digits: a float would lose some.
pub fn number(number: Num) -> Value {
    number.to_string().parse().map_or(Value::Null, Value::Number)
}

fn point(Point { x, y, z }: Point) -> Value {
    [x, y, z].map(number).into_iter().collect()
}

pub fn entry(scenario: Option<&str>, entry: Entry) -> Value {
    let common = [
        ("scenario", scenario.into()),
        ("time", number(entry.time)),
        ("actor", entry.actor.into()),
        ("kind", entry.kind.into()),
        ("subject", entry.subject.into()),
        ("change", entry.change.into()),
        ("cause", entry.cause.into()),
    ];
    let details = entry.details.into_iter().map(|(name, detail)| {
        let value = match detail {
            Detail::Number(value) => number(value),
            Detail::Name(name) => name.into(),
            Detail::Flag(flag) => flag.into(),
            Detail::Point(place) => point(place),
            Detail::Path(places) => places.into_iter().map(point).collect(),
            _ => Value::Null,
        };
        (name, value)
    });
    common.into_iter().chain(details).map(|(name, value)| (name.to_owned(), value)).collect::<Map<_, _>>().into()
}
