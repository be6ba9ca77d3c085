//! Playing scenarios: a designer's tests, and the timelines that snapshot tests pin.

pub(crate) mod director;
mod entry;
mod input;
mod playback;
mod player;
mod timeline;
pub(crate) mod tracer;
pub(crate) mod watch;

use std::num::NonZeroU32;

use crate::diagnostic::Diagnostic;
use crate::library::{Coverage, ScenarioDef};
use crate::limits::Limits;
use crate::num::Num;
use crate::save::Replay;
use crate::world::{Library, UnknownName};
pub use entry::{Detail, Entry};
pub use playback::{Playback, PlaybackError};
pub use timeline::Timeline;

/// One of a library's `scenarios`.
#[derive(Clone, Copy)]
pub struct Scenario<'l> {
    library: &'l Library,
    definition: &'l ScenarioDef,
    /// Among the library's scenarios.
    place: usize,
}

/// How to play a scenario.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PlayOptions {
    /// Advance in this many steps a second, and not from one script step straight to the next. It changes no result.
    pub rate: Option<NonZeroU32>,
    /// Replaces the scenario's seed.
    pub seed: Option<u64>,
    /// Keep no timeline, so that a long scenario needs little memory.
    pub verdict_only: bool,
    /// The world's limits.
    pub limits: Limits,
    /// Run the [sync test](crate::SyncTest) on each step of the script, and on each tick if there is a rate.
    pub sync: bool,
    /// Make a replay.
    pub record: bool,
    #[doc(hidden)]
    pub cover: bool,
}

/// How a scenario went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// What happened.
    pub timeline: Timeline,
    /// Why it failed: each `Expect` that did not hold, and each fault that none expected. Empty if it passed.
    pub failures: Vec<Diagnostic>,
    /// The figure of each `Measure` step, in order.
    pub measures: Vec<(String, Num)>,
    /// Its recording, if [`PlayOptions::record`] was set.
    pub replay: Option<Replay>,
    #[doc(hidden)]
    pub coverage: Coverage,
}

impl Outcome {
    /// Whether there were no failures.
    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }
}

impl<'l> Scenario<'l> {
    /// Its name.
    pub fn name(self) -> &'l str {
        &self.definition.name
    }

    /// Whether it has `featured: true`. If any has, `gas run` plays only those unless told a name.
    #[doc(hidden)]
    pub fn is_featured(self) -> bool {
        self.definition.featured
    }

    /// Plays it in a world of its own.
    pub fn play(self, options: PlayOptions) -> Outcome {
        player::play(self.library, self.place, options)
    }

    /// Plays it and returns its timeline as `gas run` prints it, for `insta::assert_snapshot!`.
    ///
    /// ```
    /// let library = gas_core::Library::from_sources([("game.ron", r#"(
    ///     attribute_sets: {"Vitals": (attributes: {"Health": (kind: Pool, base: 100)})},
    ///     scenarios: {"a scratch": (
    ///         actors: {"bo": (attribute_sets: ["Vitals"])},
    ///         script: [Modify(attribute: "Health", value: -20, on: "bo")],
    ///     )},
    /// )"#)])?;
    /// assert!(library.scenario("a scratch")?.snapshot().contains("100 → 80"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn snapshot(self) -> String {
        self.play(PlayOptions::default()).timeline.to_string()
    }
}

impl std::fmt::Debug for Scenario<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Scenario").field(&self.name()).finish()
    }
}

impl Library {
    /// Its scenarios, in name order.
    pub fn scenarios(&self) -> impl Iterator<Item = Scenario<'_>> {
        self.0.scenarios.iter().enumerate().map(|(place, definition)| Scenario { library: self, definition, place })
    }

    /// The scenario with this name.
    ///
    /// # Errors
    /// If there is none.
    pub fn scenario(&self, name: &str) -> Result<Scenario<'_>, UnknownName> {
        let found = self.0.scenario_place(name).map(|place| Scenario {
            library: self,
            definition: &self.0.scenarios[place],
            place,
        });
        found.ok_or_else(|| UnknownName::new("scenario", name, self.scenarios().map(Scenario::name)))
    }
}
