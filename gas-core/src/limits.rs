//! Every limit, by name. `docs/limits.md` explains them to users.

pub(crate) const FILE_BYTES: u64 = 16 << 20;
/// Brackets inside brackets, in a file.
pub(crate) const FILE_NESTING: usize = 60;
pub(crate) const NAME_BYTES: usize = 256;
pub(crate) const EXTENDS_DEPTH: usize = 64;
pub(crate) const FORMULA_BYTES: usize = 8192;
/// Brackets, calls and signs inside one another, in a formula's text.
pub(crate) const FORMULA_NESTING: usize = 64;
/// Operations that wait on one another, once a formula's functions are written out. This bounds the stack.
pub(crate) const FORMULA_DEPTH: usize = 256;
/// Functions inside functions. Each takes its share of the depth.
pub(crate) const FUNCTION_NESTING: usize = 32;
/// Operations in a formula once its functions are written out.
pub(crate) const FORMULA_SIZE: usize = 20_000;
/// Steps inside steps, once routines are written out.
pub(crate) const STEP_NESTING: usize = 64;
/// Steps, operations, inherited entries, archetypes' attributes and filters' matches, in a library written out in full.
pub(crate) const LIBRARY_SIZE: usize = 4_000_000;
/// This many definitions that a filter only looks at, or that a table only has a place for, count as one of those.
pub(crate) const GLANCES_PER_PART: usize = 64;
pub(crate) const GRAPH_LINKS: usize = 2_000_000;
pub(crate) const REPORTED_ERRORS: usize = 1000;
/// The size of a coordinate or a radius, in whole units. Products of two distances then fit 128 bits.
pub(crate) const COORDINATE: i64 = 1_000_000_000_000;
/// The most that [`Limits`] can be raised to. A save carries its own, and must not be able to overflow a stack or hang.
const DEEPEST_CHAIN: u32 = 256;
const LONGEST_CHAIN: u32 = 10_000_000;
pub(crate) const EXTENSION_PARAMS: usize = 8;
/// One value of a game's own state, and how many an actor or the world keeps.
pub(crate) const STATE_BYTES: usize = 1 << 20;
pub(crate) const STATES_PER_ACTOR: usize = 256;
/// A save before it is deflated, and the file of a save or a replay.
pub(crate) const SAVE_BYTES: usize = 1 << 30;
/// How many times its size anything deflated may grow, so that a small file cannot ask for a great deal of memory.
pub(crate) const INFLATION: usize = 32;
/// Script steps and due items in one scenario. A fuzzer would spend all its time on those that reach it.
pub(crate) const SCENARIO_WORK: u64 = if cfg!(fuzzing) { 10_000 } else { 10_000_000 };
pub(crate) const TIMELINE_EVENTS: usize = 2_000_000;
pub(crate) const SCENARIO_FAILURES: usize = 20;

/// What a world may hold and do. Past a limit it reports a [`Fault`](crate::Fault) and carries on.
///
/// ```
/// let mut limits = gas_core::Limits::default();
/// limits.effects_per_actor = 256;
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Reactions, hooks and runs inside one another: 64, and at most 256. Each level takes some of the caller's stack.
    pub chain_depth: u32,
    /// Steps and loop passes caused by one command or due item: 100,000, and at most ten million.
    pub chain_steps: u32,
    /// Effect instances on one actor: 4,096.
    pub effects_per_actor: u32,
    /// Ability runs of one actor: 1,024.
    pub runs_per_actor: u32,
    /// Actors at one time: a million.
    pub actors: u32,
    /// Projectiles in flight: a million.
    pub projectiles: u32,
    /// Events kept until they are drained: four million. Later ones are dropped.
    pub undrained_events: u32,
}

impl Limits {
    pub(crate) fn capped(self) -> Self {
        Self {
            chain_depth: self.chain_depth.min(DEEPEST_CHAIN),
            chain_steps: self.chain_steps.min(LONGEST_CHAIN),
            ..self
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            chain_depth: 64,
            chain_steps: 100_000,
            effects_per_actor: 4096,
            runs_per_actor: 1024,
            actors: 1_000_000,
            projectiles: 1_000_000,
            undrained_events: 4_000_000,
        }
    }
}
