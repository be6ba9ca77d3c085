//! What the `gas` command is built on. None of it is promised to stay.

mod costs;
mod coverage;
mod figures;
mod leaks;
mod slips;
mod variation;
mod warnings;

use std::path::PathBuf;

pub use crate::asset::allow::LINTS;
pub use crate::asset::{Index, Mention, Symbol, Variable, language};
pub use crate::diagnostic::Span;
use crate::diagnostic::{Diagnostic, LoadError, SourceFile};
pub use crate::id::Kind;
pub use crate::library::{COOLDOWN_PREFIX, Coverage};
pub use crate::scenario::tracer::{Happening, Link, Tracer, WrittenStep};
pub use crate::scenario::watch::Watched;
pub use crate::scenario::{Detail, Entry};
pub use crate::tag::lineage;
pub use crate::world::Conditions;
use crate::{Library, asset};
pub use coverage::Gap;
pub use figures::{Figure, Values};
use warnings::Warning;

/// A load that also notes where each name stands. It does so in spite of mistakes, in the files that parse.
pub struct Survey {
    /// As [`Library::load_all`] gives it.
    pub library: Result<Library, LoadError>,
    /// The names.
    pub index: Index,
}

/// The name and text of each asset file under `paths`, and a diagnostic for each that cannot be read.
pub fn read_files(paths: &[PathBuf]) -> (Vec<(String, String)>, Vec<Diagnostic>) {
    let (files, problems) = asset::read_files(paths.iter().cloned());
    (files.into_iter().map(|file| (file.name, file.text)).collect(), problems)
}

/// The asset files under `paths`, without reading them.
pub fn asset_files(paths: &[PathBuf]) -> Vec<PathBuf> {
    asset::find_files(paths.iter().cloned()).into_iter().flatten().collect()
}

/// The spreadsheets that the assets under `paths` name, whether or not they exist.
pub fn sheet_files(paths: &[PathBuf]) -> Vec<PathBuf> {
    asset::read_files(paths.iter().cloned()).0.into_iter().flat_map(asset::sheets_of).collect()
}

impl Survey {
    fn new(files: Vec<SourceFile>, problems: Vec<Diagnostic>) -> Self {
        let mut index = Index::default();
        Self { library: asset::build(files, problems, Some(&mut index)).map(Library::new), index }
    }

    /// Of files and folders.
    pub fn of_paths(paths: &[PathBuf]) -> Self {
        let (files, problems) = asset::read_files(paths.iter().cloned());
        Self::new(files, problems)
    }

    /// Of files as an editor has them, each named by its path.
    pub fn of_texts(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let file = |(name, text)| SourceFile { name, text, layer: 0, is_on_disk: true };
        Self::new(files.into_iter().map(file).collect(), Vec::new())
    }
}
