//! `gas lsp`, spoken to as an editor does.

mod completion;
mod editor;
mod errors;
mod libraries;
mod navigation;
mod neovim;
mod rename;
mod scenarios;

use std::fs;
use std::path::{Path, PathBuf};

use crate::folder::Folder;

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Copies a sample library, and returns the names of the copies.
fn copy_sample(sample: &str, folder: &Folder, to: &str) -> Vec<String> {
    let from = repository().join("assets").join(sample);
    let files = walkdir::WalkDir::new(&from).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let copy = |file: PathBuf| {
        let name = format!("{to}{}", file.strip_prefix(&from).unwrap().display());
        folder.write(&name, fs::read(&file).unwrap());
        name
    };
    files.filter(|file| file.is_file()).map(copy).collect()
}

fn empty() -> Folder {
    Folder(tempfile::TempDir::with_prefix("my gäme ").unwrap())
}

fn starter() -> Folder {
    let folder = empty();
    copy_sample("starter", &folder, "");
    folder
}
