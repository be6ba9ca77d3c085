//! Shaping text for people.

use unicode_width::UnicodeWidthStr;

/// A scenario's name is free text, but must not break its line or steer the terminal.
pub fn one_line(name: &str) -> String {
    name.replace(char::is_control, " ")
}

pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// Its first line was cut from the middle of one, so only the others are indented.
pub fn dedented(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let least = text.lines().skip(1).filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    Vec::from_iter(text.lines().map(|line| &line[indent(line).min(least)..])).join("\n")
}

/// One line for each row, with two spaces between the columns.
pub fn aligned(rows: &[Vec<String>]) -> impl Iterator<Item = String> {
    let width = |nth: usize| rows.iter().filter_map(|row| row.get(nth)).map(|cell| cell.width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    rows.iter().map(move |row| {
        let padded = row.iter().zip(&widths).map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.width() + 2));
        padded.collect::<String>().trim_end().to_owned()
    })
}
