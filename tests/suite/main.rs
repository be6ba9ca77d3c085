//! Tests of gas-core through its public interface.

mod allocations;
mod avatars;
mod builder;
mod cases;
mod cues;
mod data;
mod docs;
mod drawing;
mod duel;
mod embedding;
mod errors;
mod explanations;
mod extensions;
mod fixtures;
mod games;
mod handles;
mod history;
mod limits;
mod limits_at_full_size;
mod previews;
mod properties;
mod queries;
mod reload;
mod replays;
mod replicas;
mod samples;
mod saves;
mod shortcuts;
mod space;
mod subscriptions;
mod tasks;
mod tooltips;

/// The same cases on every run, so that a failure can be repeated.
fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

fn num(text: &str) -> gas_core::Num {
    text.parse().unwrap()
}

/// Plays a replay to its end, and returns its timeline and its world.
fn replayed(replay: &gas_core::Replay, library: &gas_core::Library) -> (String, gas_core::World) {
    let mut playback = replay.play(library).unwrap();
    while playback.step().unwrap() {}
    (playback.drain_timeline().to_string(), playback.world().clone())
}
