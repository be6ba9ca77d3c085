//! A gameplay ability system whose tags, attributes, effects and abilities are written in RON.
//!
//! RON files load into an immutable [`Library`]. A [`World`] plays by it: [`Command`]s go in and [`Event`]s come out,
//! and the same commands give the same events on any machine.
//!
//! ```
//! use gas_core::{Library, Num, Refusal, World};
//!
//! let library = Library::from_sources([("game.ron", r#"(
//!     attribute_sets: {"Vitals": (attributes: {"Health": (kind: Pool, base: 100, min: 0)})},
//!     abilities: {"Jab": (cooldown: 2, steps: [Modify(attribute: "Health", value: -20, on: "target")])},
//!     archetypes: {"Boxer": (attribute_sets: ["Vitals"], abilities: ["Jab"])},
//! )"#)])?;
//! let (boxer, jab) = (library.archetype("Boxer")?, library.ability("Jab")?);
//!
//! let mut world = World::new(&library, 7)?;
//! let (ana, bo) = (world.spawn(boxer)?, world.spawn(boxer)?);
//! world.press(ana, jab, bo)?;
//! world.advance(Num::ONE);
//!
//! assert_eq!(world.press(ana, jab, bo), Err(Refusal::Cooldown { remaining: Num::ONE }));
//! assert_eq!(world.actor(bo)?.attribute(library.attribute("Health")?)?, Num::from(80));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(clippy::float_arithmetic, missing_docs)]

mod asset;
mod cue;
mod diagnostic;
mod formula;
mod geometry;
mod handle;
mod id;
mod library;
mod limits;
#[doc(hidden)]
pub mod net;
mod num;
mod save;
mod scenario;
mod sync;
mod tag;
#[doc(hidden)]
pub mod tools;
mod world;

pub use asset::LibraryBuilder;
pub use cue::{Cue, CueRouter, LastingCue};
pub use diagnostic::{Diagnostic, LoadError, Location};
pub use geometry::Point;
pub use handle::{
    AbilityId, ActorId, AnyValue, ArchetypeId, AttributeId, AttributeSetId, Definition, EffectId, ExtensionId, GraphId,
    ParameterId, TagId, Typed, ValueType,
};
pub use library::{AssetChange, Edit, GraphPath, NetExecution, NetPolicy, NetSecurity, Op, Replication, Visibility};
pub use limits::Limits;
pub use num::{Arithmetic, Num, NumError};
pub use save::{FileError, Recorder, Replay};
pub use scenario::{Outcome, PlayOptions, Playback, PlaybackError, Scenario, Timeline};
pub use sync::{OutOfSync, SyncTest};
pub use world::{
    AbilityView, ActorView, Aim, Apply, Arguments, Attributes, Birthmark, Cause, Charges, Command, Contribution,
    CueMoment, Difference, EffectView, Event, EventKind, Explanation, Extensions, Fault, FormulaId, FromNum, GameState,
    Library, Limit, Mark, Mismatch, Need, Obstacle, Piece, Preview, PreviewOptions, Progress, ProjectileId, Refusal,
    Reloaded, Remedy, Repair, Rewound, Role, RunView, Save, Spawn, StaleMark, Standing, StepContext, Subject, TaskId,
    TaskView, Tooltip, UnknownName, Unloadable, Via, Working, World, WorldView,
};

/// The same cases on every run, so that a failure can be repeated.
#[cfg(test)]
fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
