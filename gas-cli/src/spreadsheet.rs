//! Writing CSV in which text stays text.

use clap::{Args, ValueEnum};
use gas_core::Num;

use crate::text::one_line;

/// What makes a spreadsheet take a cell for a formula, with the full-width forms that some also take.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

#[derive(Clone, Copy, ValueEnum)]
enum Separator {
    Comma,
    Semicolon,
    Tab,
}

#[derive(Args)]
pub struct Dialect {
    /// What parts the cells of CSV
    #[arg(long, value_enum, default_value = "comma")]
    separator: Separator,
    /// Write 1,5 for 1.5 in CSV
    #[arg(long)]
    decimal_comma: bool,
}

pub enum Cell {
    Text(String),
    Number(Num),
    Empty,
}

/// Also where the file is opened with another separator, which would begin a cell in the middle of the text.
fn inert(text: &str) -> String {
    let mut safe = String::new();
    for character in one_line(text).chars() {
        let before = safe.trim_end_matches([' ', '"']);
        if FORMULA_SIGNS.contains(&character) && before.is_empty() {
            safe.insert(0, '\'');
        } else if FORMULA_SIGNS.contains(&character)
            && before.ends_with([',', ';'])
            && !(character == '-' && safe.ends_with(' '))
        {
            safe.push('\'');
        }
        safe.push(character);
    }
    safe
}

impl Dialect {
    pub fn csv(&self, rows: impl IntoIterator<Item = Vec<Cell>>) -> Vec<u8> {
        let separator = match self.separator {
            Separator::Comma => b',',
            Separator::Semicolon => b';',
            Separator::Tab => b'\t',
        };
        let written = |cell: Cell| match cell {
            Cell::Text(text) => inert(&text),
            Cell::Number(number) if self.decimal_comma => number.to_string().replace('.', ","),
            Cell::Number(number) => number.to_string(),
            Cell::Empty => String::new(),
        };
        let mut writer = csv::WriterBuilder::new().delimiter(separator).flexible(true).from_writer(Vec::new());
        for row in rows {
            writer.write_record(row.into_iter().map(written)).expect("memory takes any record");
        }
        writer.into_inner().expect("memory takes any record")
    }
}
