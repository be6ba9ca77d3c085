//! Finds what the binary holds of the repository: the language reference, which `gas lsp` quotes, and the starter game.

use std::env;
use std::path::PathBuf;

fn main() {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it"));
    for (variable, link, folder) in
        [("GAS_REFERENCE", "reference", "../docs/language"), ("GAS_STARTER", "starter", "../assets/starter")]
    {
        // `cargo package` copies what a link leads to. Git on Windows may check a link out as a plain file.
        let found = Some(package.join(link)).filter(|link| link.is_dir()).unwrap_or_else(|| package.join(folder));
        println!("cargo::rustc-env={variable}={}", found.display());
    }
    println!("cargo::rerun-if-changed=build.rs");
}
