//! Keeping a report from taking the place of somebody's work.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use gas_core::tools::{asset_files, sheet_files};

use super::page::DOCTYPE;
use crate::{Assets, Error};

fn ends_in(file: &Path, endings: &[&str]) -> bool {
    file.extension().is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

/// Such as a save, or another library's asset.
fn holds_something_else(file: &Path) -> bool {
    let mut start = Vec::new();
    let read = |start: &mut Vec<u8>| File::open(file)?.take(DOCTYPE.len() as u64).read_to_end(start);
    file.is_file()
        && !file.canonicalize().is_ok_and(|real| ends_in(&real, &["html", "htm"]))
        && read(&mut start).is_ok_and(|length| length > 0)
        && !start.eq_ignore_ascii_case(DOCTYPE.as_bytes())
}

/// `replay` is one that the same command reads or writes.
pub fn check_destination(file: &Path, assets: &Assets, replay: Option<&Path>) -> Result<(), Error> {
    let is_it =
        |other: &Path| file == other || (file.is_file() && same_file::is_same_file(file, other).unwrap_or(false));
    let problem = if [asset_files(&assets.paths), sheet_files(&assets.paths)].concat().iter().any(|asset| is_it(asset))
    {
        "is one of the assets"
    } else if ends_in(file, &["ron", "csv", "tsv"]) {
        "is named as an asset file is"
    } else if replay.is_some_and(is_it) {
        "is the replay"
    } else if holds_something_else(file) {
        "is there already, and is not a page"
    } else {
        return Ok(());
    };
    Err(Error::Usage(format!("`{}` {problem}; give the report a name of its own that ends in .html", file.display())))
}
