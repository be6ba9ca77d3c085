//! Numbers as spreadsheets show them, in any country.

use crate::num::{Num, NumError};

/// What stands before the decimals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Point,
    Comma,
}

/// A cell's value if decimals follow `mark`. The other mark may then part thousands.
pub(super) fn read(cell: &str, mark: Mark) -> Result<Num, NumError> {
    let (decimal, grouping) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
    let bracketed = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let is_trimming = |character: char| character.is_whitespace() || "%'$€£¥".contains(character);
    let signed = bracketed.unwrap_or(cell).trim_matches(is_trimming);
    let negative = bracketed.is_some() || signed.starts_with(['-', '−', '–']);
    let unsigned = signed.strip_prefix(['-', '−', '–', '+']).unwrap_or(signed).trim_start_matches(is_trimming);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once(decimal).unwrap_or((mantissa, ""));
    let groups: Vec<&str> = whole.split(|it: char| it == grouping || it.is_whitespace() || "'’".contains(it)).collect();
    let is_grouped_soundly = match &groups[..] {
        // India puts all but the last three digits in twos.
        [first, middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(|group| (2..=3).contains(&group.len()))
                && last.len() == 3
        }
        _ => true,
    };
    let digits = groups.concat();
    if !is_grouped_soundly || !digits.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
        return Err(NumError::NotANumber);
    }
    let sign = if negative { "-" } else { "" };
    Num::parse_shifted(&format!("{sign}{digits}.{fraction}e{exponent}"), if cell.contains('%') { -2 } else { 0 })
}

/// The one mark with which a cell can be read, if there is only one.
pub(super) fn only_mark(cell: &str) -> Option<Mark> {
    match (read(cell, Mark::Point), read(cell, Mark::Comma)) {
        (Ok(_), Err(_)) => Some(Mark::Point),
        (Err(_), Ok(_)) => Some(Mark::Comma),
        _ => None,
    }
}
