//! Keeping a file that a command writes from taking the place of somebody's work.

use std::fs::{self, File};
use std::io::Read;
use std::path::{self, Path, PathBuf};

use gas_core::tools::{asset_files, sheet_files};

use crate::error::Error;
use crate::paths::{ends_in, identity, is_ron, is_spreadsheet};

/// Every page begins with it.
pub const DOCTYPE: &str = "<!doctype html>";

/// What is to be written.
#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    Page,
    Replay,
    Runs,
    Table,
}

impl Destination {
    /// Call it before the work, which may be long. `others` are the other files that the command reads or writes.
    pub fn check(self, file: Option<&Path>, assets: &[PathBuf], others: &[PathBuf]) -> Result<(), Error> {
        let Some(file) = file else { return Ok(()) };
        let real = real_path(file);
        if !real.parent().is_some_and(Path::is_dir) {
            return Err(Error::file("write", file, "its folder does not exist"));
        }
        let is_it = |other: &PathBuf| {
            real_path(other) == real || (file.is_file() && same_file::is_same_file(file, other).unwrap_or(false))
        };
        let is_named_as_asset = |name: &Path| is_ron(name) || (self != Self::Table && is_spreadsheet(name));
        let problem = if file.is_dir() {
            "is a folder"
        } else if asset_files(assets).iter().chain(&sheet_files(assets)).any(is_it) {
            "is one of the assets"
        } else if is_named_as_asset(file) || is_named_as_asset(&real) {
            "is named as an asset file is"
        } else if others.iter().any(is_it) {
            "has another use in this command"
        } else if self == Self::Page && holds_other_than_a_page(&real) {
            "is there already, and is not a page"
        } else {
            return Ok(());
        };
        let (noun, ending) = match self {
            Self::Page => ("report", "html"),
            Self::Replay => ("replay", "replay"),
            Self::Runs => ("runs", "runs"),
            Self::Table => ("table", "csv"),
        };
        let file = file.display();
        Err(Error::Usage(format!("`{file}` {problem}; for the {noun}, choose another name that ends in .{ending}")))
    }
}

pub fn write(file: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    fs::write(file, bytes).map_err(|error| Error::file("write", file, error))
}

fn real_path(file: &Path) -> PathBuf {
    identity(path::absolute(file).as_deref().unwrap_or(file))
}

fn holds_other_than_a_page(file: &Path) -> bool {
    let mut start = Vec::new();
    let read = |start: &mut Vec<u8>| File::open(file)?.take(DOCTYPE.len() as u64).read_to_end(start);
    file.is_file()
        && !ends_in(file, &["html", "htm"])
        && read(&mut start).is_ok_and(|length| length > 0)
        && !start.eq_ignore_ascii_case(DOCTYPE.as_bytes())
}
