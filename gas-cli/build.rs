//! Finds the language reference, which `gas lsp` quotes.

use std::env;
use std::path::PathBuf;

fn main() {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it"));
    // `cargo package` copies what the link `reference` leads to. Git on Windows may check a link out as a plain file.
    let folder = Some(package.join("reference")).filter(|link| link.is_dir());
    let folder = folder.unwrap_or_else(|| package.join("../docs/language"));
    println!("cargo::rustc-env=GAS_REFERENCE={}", folder.display());
    println!("cargo::rerun-if-changed=build.rs");
}
