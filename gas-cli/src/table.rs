//! `gas table`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use gas_core::tools::{Figure, Values};

use crate::spreadsheet::{Cell, Dialect};
use crate::{Assets, Error, write_file};

#[derive(Args)]
pub struct Table {
    #[command(flatten)]
    assets: Assets,
    /// A column for each level up to this one
    #[arg(long, value_name = "N", default_value = "5", value_parser = clap::value_parser!(u32).range(1..=1000))]
    levels: u32,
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
            Values::Formula(text) => (0..self.levels).map(|_| Cell::Empty).chain([Cell::Text(text)]).collect(),
        };
        [kind.noun().into(), name, label].map(Cell::Text).into_iter().chain(values).collect()
    }

    pub fn write(&self, out: &mut impl Write) -> Result<(), Error> {
        let library = self.assets.load()?;
        let archetype = self.archetype.as_ref().map(|name| library.archetype(name)).transpose()?;
        let figures = Figure::all(&library, archetype, self.levels).map_err(|error| Error::Usage(error.to_string()))?;
        let levels = (1..=self.levels).map(|level| format!("level {level}"));
        let headings = ["kind", "name", "value"].map(String::from).into_iter().chain(levels).chain(["formula".into()]);
        let rows = figures.into_iter().map(|figure| self.row(figure));
        let csv = self.dialect.csv([headings.map(Cell::Text).collect()].into_iter().chain(rows));
        match &self.output {
            // Without the mark, Excel reads it in the system's old encoding.
            Some(file) => write_file(file, Some(&library), &["\u{feff}".as_bytes(), &csv].concat()),
            None => Ok(out.write_all(&csv)?),
        }
    }
}
