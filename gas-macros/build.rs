//! Watches the folders that this crate's own tests give to `assets!`.

fn main() {
    let folders = ["assets", "tests/assets", "../assets/arena"];
    for folder in folders {
        println!("cargo::rerun-if-changed={folder}");
    }
    println!("cargo::rustc-env=GAS_WATCHED={}", folders.join(";"));
}
