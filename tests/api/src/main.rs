//! Prints one line for each public item in a file of rustdoc's JSON.

use std::collections::HashSet;

/// Traits that nearly every type has, or that no program on stable Rust can name.
const UNLISTED: [&str; 6] = ["Freeze", "StructuralPartialEq", "Unpin", "UnsafeUnpin", "UnwindSafe", "RefUnwindSafe"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let json = std::env::args().nth(1).ok_or("name a file of rustdoc's JSON")?;
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let (mut trait_impls, mut listed) = (HashSet::new(), HashSet::new());
    for item in api.items() {
        let line = item.to_string();
        if line.starts_with("impl") {
            // An inherent impl says nothing that its items do not.
            let Some((implemented, _)) = line.split_once(" for ") else { continue };
            trait_impls.insert(item.id());
            if UNLISTED.iter().any(|&name| implemented.rsplit("::").next() == Some(name)) {
                continue;
            }
        } else if line.starts_with("pub fn") && item.parent_id().is_some_and(|parent| trait_impls.contains(&parent)) {
            continue;
        }
        if listed.insert(line.clone()) {
            println!("{line}");
        }
    }
    Ok(())
}
