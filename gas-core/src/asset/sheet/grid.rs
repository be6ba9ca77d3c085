//! The cells of a CSV file.

use std::collections::BTreeMap;

use crate::diagnostic::{Span, one_line};

pub(super) struct Cell {
    /// Trimmed, and never empty.
    pub text: String,
    pub span: Span,
}

/// A row and a column, from 0, as a spreadsheet counts them.
pub(super) type Place = (usize, usize);

/// A file as it reads with one separator.
pub(super) struct Grid {
    pub separator: u8,
    pub by_row: BTreeMap<Place, Cell>,
    /// The same places, turned over.
    pub by_column: BTreeMap<Place, Place>,
    /// Where each text with a letter in it stands, row by row.
    labels: BTreeMap<String, Vec<Place>>,
}

/// A heading is the same whatever its case and spacing.
pub(super) fn label(text: &str) -> String {
    one_line(text).to_lowercase()
}

/// As in `B7`.
pub(super) fn cell_name((row, column): Place) -> String {
    let digits = std::iter::successors(Some(column), |rest| (rest / 26).checked_sub(1));
    let letters: Vec<char> = digits.map(|digit| char::from(b'A' + (digit % 26) as u8)).collect();
    format!("{}{}", String::from_iter(letters.iter().rev()), row + 1)
}

impl Grid {
    /// One for each separator that the text has. The comma is last, since it also stands in numbers and titles.
    pub fn readings(file: u32, text: &str) -> Vec<Self> {
        let separators = b"\t;,".iter().filter(|&separator| text.as_bytes().contains(separator));
        separators.map(|&separator| Self::new(file, text, separator)).collect()
    }

    fn new(file: u32, text: &str, separator: u8) -> Self {
        let mut grid = Self { separator, by_row: BTreeMap::new(), by_column: BTreeMap::new(), labels: BTreeMap::new() };
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(separator)
            .from_reader(text.as_bytes());
        let (mut record, mut row, mut start) = (csv::StringRecord::new(), 0, 0);
        while reader.read_record(&mut record).is_ok_and(|more| more) {
            // The reader passes over empty lines, which a spreadsheet counts.
            let blank_lines = text[start..].bytes().take_while(|&byte| byte == b'\n').count();
            let (mut at, end) = (start + blank_lines, reader.position().byte() as usize);
            row += blank_lines;
            for (column, cell) in record.iter().map(str::trim).enumerate().filter(|cell| !cell.1.is_empty()) {
                let before_any_quote = cell.split('"').next().unwrap_or_default();
                let first = at + text[at..end].find(before_any_quote).unwrap_or(0);
                at = text.floor_char_boundary(end.min(first + before_any_quote.len()));
                grid.add(
                    (row, column),
                    Cell { text: cell.into(), span: Span { file, start: first as u32, end: at as u32 } },
                );
            }
            (row, start) = (row + 1, end);
        }
        grid
    }

    fn add(&mut self, place: Place, cell: Cell) {
        if cell.text.contains(char::is_alphabetic) {
            self.labels.entry(label(&cell.text)).or_default().push(place);
        }
        self.by_column.insert((place.1, place.0), place);
        self.by_row.insert(place, cell);
    }

    pub fn places_of(&self, heading: &str) -> &[Place] {
        self.labels.get(&label(heading)).map_or(&[], Vec::as_slice)
    }

    pub fn headings(&self) -> impl Iterator<Item = &str> {
        self.labels.values().map(|places| self.by_row[&places[0]].text.as_str())
    }
}
