//! Questions about paths.

use std::path::{Path, PathBuf};

pub fn ends_in(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

pub fn is_ron(path: &Path) -> bool {
    ends_in(path, &["ron"])
}

/// By its name alone. A curve may also name a file with another ending.
pub fn is_spreadsheet(path: &Path) -> bool {
    ends_in(path, &["csv", "tsv"])
}

/// The same for every way of writing a file's path, even if the file is not there yet.
pub fn identity(path: &Path) -> PathBuf {
    let by_folder = || Some(identity(path.parent()?).join(path.file_name()?));
    path.canonicalize().ok().or_else(by_folder).unwrap_or_else(|| path.to_owned())
}
