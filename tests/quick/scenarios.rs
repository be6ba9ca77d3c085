//! Plays scenarios once. It needs gas-core alone, since `.ci/mutants` builds it for every mutant.

use std::path::Path;

use gas_core::{Library, PlayOptions};

/// The likeliest to fail, in order.
const FIRST: [&str; 6] = ["talents.ron", "effects.ron", "attributes.ron", "abilities.ron", "grants.ron", "asking.ron"];
/// The first has no scenarios, and the others have chains that take seconds to cut.
const LEFT_OUT: [&str; 3] = ["cases/base.ron", "cases/space.ron", "rules/reentry.ron"];

#[test]
fn scenarios_pass() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let base = tests.join("cases/base.ron");
    let entries = ["rules", "cases", "cases/mechanics"].map(|folder| tests.join(folder).read_dir().unwrap());
    let mut files = Vec::from_iter(entries.into_iter().flatten().map(|entry| entry.unwrap().path()));
    files.retain(|file| file.extension().is_some_and(|extension| extension == "ron"));
    files.retain(|file| !LEFT_OUT.iter().any(|name| file.ends_with(name)));
    files.sort_by_key(|file| FIRST.iter().position(|name| file.ends_with(name)).unwrap_or(FIRST.len()));
    assert!(files[0].ends_with(FIRST[0]));
    for file in files {
        for scenario in Library::load_all([&base, &file]).unwrap().scenarios() {
            let failures = scenario.play(PlayOptions::default()).failures;
            assert!(failures.is_empty(), "{:?} fails: {}", scenario.name(), failures[0]);
        }
    }
}
