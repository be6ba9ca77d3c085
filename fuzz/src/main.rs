//! Runs the target that `GAS_FUZZ` names: under libFuzzer, or else on the files that it is given.

#![cfg_attr(fuzzing, no_main)]

use std::sync::LazyLock;

use gas_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("GAS_FUZZ").unwrap_or_default();
    let found = TARGETS.iter().find(|target| target.name == name);
    found.unwrap_or_else(|| panic!("set GAS_FUZZ to one of {:?}", TARGETS.map(|target| target.name)))
});

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(
    init: {
        let corpus = gas_tests::in_repository("fuzz/corpus").join(TARGET.name);
        for (nth, seed) in (TARGET.seeds)().iter().enumerate() {
            std::fs::write(corpus.join(format!("seed-{nth}")), seed).expect("fuzz/run makes the folder");
        }
    },
    |input: &[u8]| {
        (TARGET.check)(input);
    }
);

#[cfg(not(fuzzing))]
fn main() -> std::io::Result<()> {
    for path in std::env::args().skip(1) {
        println!("{path}: {}", if (TARGET.check)(&std::fs::read(&path)?) { "taken" } else { "refused" });
    }
    Ok(())
}
