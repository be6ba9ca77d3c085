//! Tests of gas-core through its public interface.

mod allocations;
mod cases;
mod docs;
mod embedding;
mod errors;
mod history;
mod limits;
mod properties;
mod samples;
mod space;

/// The same cases on every run, so that a failure can be repeated.
fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

fn num(text: &str) -> gas_core::Num {
    text.parse().unwrap()
}
