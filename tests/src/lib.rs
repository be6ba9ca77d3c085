//! What the tests and the benchmarks share.

pub mod fight;
pub mod fixtures;
pub mod games;
pub mod generated;

use std::num::NonZeroU32;
use std::ops::Range;
use std::path::{Path, PathBuf};

use gas_core::{Library, PlayOptions, Replay};

/// A path from the root of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// The files with this extension straight inside a folder of the repository, in name order. There is at least one.
pub fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(in_repository(folder)).expect("the folder exists");
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.expect("it can be listed").path()).collect();
    files.retain(|path| path.extension().is_some_and(|own| own == extension));
    files.sort();
    assert!(!files.is_empty(), "{folder} has no .{extension} files");
    files
}

/// The seeds that a variable names, as in `7..8`, or else the first `usually`.
pub fn seeds(variable: &str, usually: u64) -> Range<u64> {
    let Ok(text) = std::env::var(variable) else { return 0..usually };
    let range = text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    range.unwrap_or_else(|| panic!("{variable} is a range, such as 7..8"))
}

/// `text` as a library's one file.
pub fn library(text: &str) -> Library {
    Library::from_sources([("test.ron", text)]).expect("the library loads")
}

/// Options for playing at `rate` steps a second; with 0, at none.
pub fn at_rate(rate: u32) -> PlayOptions {
    let mut options = PlayOptions::default();
    options.rate = NonZeroU32::new(rate);
    options
}

/// Plays each scenario with no rate and at three, under the sync test at one of those, and from its recording. All must
/// pass, with one timeline.
pub fn assert_passes_at_every_rate(library: &Library) {
    assert!(library.scenarios().next().is_some(), "{library:?} has no scenarios");
    for scenario in library.scenarios() {
        let timeline = scenario.snapshot();
        for rate in [0, 7, 60, 144] {
            let mut options = at_rate(rate);
            (options.sync, options.record) = (rate == 7, rate == 0);
            let outcome = scenario.play(options);
            let failures: Vec<String> = outcome.failures.iter().map(ToString::to_string).collect();
            assert!(outcome.passed(), "{:?} fails at rate {rate}:\n{}", scenario.name(), failures.join("\n"));
            assert!(outcome.timeline.to_string() == timeline, "{:?} differs at rate {rate}", scenario.name());
            if let Some(replay) = outcome.replay {
                let replay = Replay::from_bytes(&replay.to_bytes().expect("it is small")).expect("it is whole");
                let mut playback = replay.play(library).expect("it starts");
                while playback.step().unwrap_or_else(|error| panic!("{:?}: {error}", scenario.name())) {}
                assert!(playback.drain_timeline().to_string() == timeline, "{:?} differs in replay", scenario.name());
            }
        }
    }
}

/// The manual's Rust, compiled and run.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/embedding.md")]
#[doc = include_str!("../../docs/ui.md")]
#[doc = include_str!("../../docs/extensions.md")]
#[doc = include_str!("../../docs/replays.md")]
#[doc = include_str!("../../docs/saves.md")]
#[doc = include_str!("../../docs/networking.md")]
struct Manual;
