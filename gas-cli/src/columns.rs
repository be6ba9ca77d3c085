//! Text in aligned columns.

use unicode_width::UnicodeWidthStr;

/// One line for each row, with two spaces between the columns.
pub fn aligned(rows: &[Vec<String>]) -> impl Iterator<Item = String> {
    let width = |nth: usize| rows.iter().filter_map(|row| row.get(nth)).map(|cell| cell.width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    rows.iter().map(move |row| {
        let padded = row.iter().zip(&widths).map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.width() + 2));
        padded.collect::<String>().trim_end().to_owned()
    })
}
