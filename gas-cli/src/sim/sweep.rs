//! One value of the assets, and the numbers to try in its place.

use gas_core::tools::Index;
use gas_core::{Library, Num};

use crate::error::Error;

const MOST_VALUES: usize = 100;
const SHAPE: &str = "write it as Burn.duration=2,3,5 or, with a step, as Burn.duration=2..6:0.5";

#[derive(Clone)]
pub struct Sweep {
    path: String,
    values: Vec<Num>,
}

fn number(text: &str) -> Result<Num, String> {
    let (digits, scale) = text.trim().strip_suffix('%').map_or((text, 1), |digits| (digits, 100));
    let number = digits.trim().parse::<Num>().map_err(|_| format!("`{text}` is not a number; {SHAPE}"))?;
    Ok(number / Num::from(scale))
}

fn numbers(text: &str) -> Result<Vec<Num>, String> {
    let Some((first, rest)) = text.split_once("..") else { return Ok(vec![number(text)?]) };
    let (last, step) = rest.split_once(':').unwrap_or((rest, if rest.ends_with('%') { "1%" } else { "1" }));
    let (first, last, step) = (number(first)?, number(last)?, number(step)?);
    if step <= Num::ZERO || last < first {
        return Err("a range goes upward, by a step above 0".into());
    }
    let values = std::iter::successors(Some(first), |&value| Some(value + step));
    Ok(values.take_while(|&value| value <= last).take(MOST_VALUES + 1).collect())
}

impl Sweep {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (path, list) = text.split_once('=').ok_or(SHAPE)?;
        let values = list.split(',').map(numbers).collect::<Result<Vec<_>, _>>()?.concat();
        if values.len() > MOST_VALUES {
            return Err(format!("a sweep has at most {MOST_VALUES} values"));
        }
        Ok(Self { path: path.trim().into(), values })
    }

    pub fn versions(&self, index: &Index, scenario: &str) -> Result<Vec<(String, Library)>, Error> {
        let path = &self.path;
        let span = index.locate(path, scenario).map_err(|why| Error::Usage(format!("cannot sweep `{path}`: {why}")))?;
        let version = |value: &Num| Ok((format!("{path}={value}"), index.with_value(span, &value.to_string())?));
        self.values.iter().map(version).collect()
    }
}
