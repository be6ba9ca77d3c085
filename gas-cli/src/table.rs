//! `gas table`.

use std::io::Write;
use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::Args;
use gas_core::tools::{Figure, Values};

use crate::destination::{self, Destination};
use crate::error::Error;
use crate::options::{Assets, parse_count};
use crate::spreadsheet::{Cell, Dialect};

const HIGHEST_LEVEL: u32 = 1000;

#[derive(Args)]
pub struct Table {
    #[command(flatten)]
    assets: Assets,
    /// A column for each level up to this one
    #[arg(long, value_name = "N", default_value = "5", value_parser = parse_count::<HIGHEST_LEVEL>, allow_negative_numbers = true)]
    levels: NonZeroU32,
    /// Work out the formulas that read attributes, for a new actor of this archetype
    #[arg(long, value_name = "NAME")]
    archetype: Option<String>,
    /// Write to this file, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    dialect: Dialect,
}

impl Table {
    fn row(&self, Figure { kind, name, label, values }: Figure) -> Vec<Cell> {
        let values = match values {
            Values::ByLevel(values) => Vec::from_iter(values.into_iter().map(Cell::Number).chain([Cell::Empty])),
            Values::Formula(text) => (0..self.levels.get()).map(|_| Cell::Empty).chain([Cell::Text(text)]).collect(),
        };
        [kind.noun().into(), name, label].map(Cell::Text).into_iter().chain(values).collect()
    }

    pub fn run(&self, out: &mut impl Write) -> Result<(), Error> {
        let library = self.assets.load()?;
        Destination::Table.check(self.output.as_deref(), &self.assets.paths, &[])?;
        let archetype = self.archetype.as_ref().map(|name| library.archetype(name)).transpose()?;
        let figures =
            Figure::all(&library, archetype, self.levels.get()).map_err(|error| Error::Usage(error.to_string()))?;
        let levels = (1..=self.levels.get()).map(|level| format!("level {level}"));
        let headings = ["kind", "name", "value"].map(String::from).into_iter().chain(levels).chain(["formula".into()]);
        let rows = figures.into_iter().map(|figure| self.row(figure));
        let csv = self.dialect.csv([headings.map(Cell::Text).collect()].into_iter().chain(rows));
        match &self.output {
            // Without the mark, Excel reads it in the system's old encoding.
            Some(file) => destination::write(file, ["\u{feff}".as_bytes(), &csv].concat()),
            None => Ok(out.write_all(&csv)?),
        }
    }
}
