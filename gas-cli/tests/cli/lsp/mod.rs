//! `gas lsp`, spoken to as an editor does.

mod completion;
mod editor;
mod errors;
mod libraries;
mod navigation;
mod neovim;
mod rename;
mod scenarios;

use crate::folder::{Folder, repository};

fn copy_sample(sample: &str, folder: &Folder, to: &str) -> Vec<String> {
    folder.copy(&repository().join("assets").join(sample), to)
}

fn empty() -> Folder {
    Folder(tempfile::TempDir::with_prefix("my gäme ").unwrap())
}

fn starter() -> Folder {
    let folder = empty();
    copy_sample("starter", &folder, "");
    folder
}
