//! Everything that a host can do to a world, as data. Replays store it as serde lays it out, so a new variant goes last,
//! and a new field needs a new version of the format.

use serde::{Deserialize, Serialize};

use super::{Save, TaskId};
use crate::geometry::Point;
use crate::handle::{AbilityId, ActorId, AnyValue, ArchetypeId, AttributeId, EffectId, ParameterId, TagId};
use crate::library::Op;
use crate::num::Num;

/// A change from outside. The same commands in the same order give the same world.
///
/// [`World::execute`](crate::World::execute) takes any; the common ones have methods of their own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's sentence covers its fields")]
pub enum Command {
    /// Moves time on to `time`, through everything due by then. A time in the past changes nothing.
    AdvanceTo { time: Num },
    /// Makes an actor.
    Spawn(Spawn),
    /// Cancels an actor's runs, takes back what it bound and drops its effects without their end steps.
    Despawn { actor: ActorId },
    /// The player presses an ability's key. That wakes a run in `WaitPress`, or else tries to start one.
    Press { by: ActorId, ability: AbilityId, aim: Aim },
    /// The player lets go of an ability's key.
    Release { by: ActorId, ability: AbilityId },
    /// The player confirms a target for runs in `WaitTarget`.
    Aim { by: ActorId, aim: Aim },
    /// The player asks to cancel an ability's runs.
    Stop { by: ActorId, ability: AbilityId },
    /// Starts an ability on the host's authority: no security policy applies and no key is held.
    Activate { by: ActorId, ability: AbilityId, aim: Aim },
    /// Cancels the runs that have any of `tags`.
    CancelAbilities { on: ActorId, tags: Vec<TagId> },
    /// Applies an effect.
    Apply { source: ActorId, effect: Apply, on: ActorId },
    /// Executes one modifier, as the `Modify` step does.
    Modify { source: ActorId, attribute: AttributeId, op: Op, value: Num, on: ActorId, tags: Vec<TagId> },
    /// Removes each instance of an effect.
    Remove { on: ActorId, effect: EffectId },
    /// Adds one to a loose tag.
    AddTag { on: ActorId, tag: TagId },
    /// Takes one from a loose tag.
    RemoveTag { on: ActorId, tag: TagId },
    /// Sends a gameplay event.
    Send { source: ActorId, event: TagId, amount: Num, on: ActorId },
    /// Grants an ability, or sets its level.
    Grant { on: ActorId, ability: AbilityId, level: Num },
    /// Takes an ability away, unless an effect grants it too.
    Revoke { on: ActorId, ability: AbilityId },
    /// Says where an actor is. It stays there until the next report.
    ReportPosition { actor: ActorId, at: Point },
    /// Says how far an actor's edge is from its position, in place of its archetype's `radius`.
    ReportRadius { actor: ActorId, radius: Num },
    /// Says that the host has finished the move that was asked of it, or given up.
    ReportMoveEnded { actor: ActorId, arrived: bool },
    /// Brings in a saved actor, as [`World::load_actor`](crate::World::load_actor) does.
    LoadActor { save: Save, at: Point },
    /// Ends a task that a run waits for, with its result.
    FinishTask { task: TaskId, result: AnyValue },
    /// Stores a [`GameState`](crate::GameState) on an actor or, with `None`, on the world; with no bytes, removes it.
    /// [`Command::set_state`] makes one from a value.
    SetState { on: Option<ActorId>, name: String, bytes: Option<Vec<u8>> },
    /// Makes the world a server's, or no longer. It then leaves `LocalOnly` abilities to their players. `gas-net` gives
    /// this.
    #[doc(hidden)]
    Serve { on: bool },
    /// Says that the commands which follow, until the next `Sign` or `AdvanceTo`, are one input of a player's. What they
    /// cause carries `input`, unless that is 0, and range is checked against where the player has `seen` an actor.
    /// `gas-net` gives this.
    #[doc(hidden)]
    Sign { input: u32, seen: Option<(ActorId, Point)> },
    /// Takes the step at this place in the script of the world's scenario. A player's step is only worked out, since the
    /// player gives it. `gas net` gives this.
    #[doc(hidden)]
    Script { step: u32 },
}

/// What an ability is aimed at. An [`ActorId`] or a [`Point`] converts into one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Aim {
    /// The ability's `target`.
    pub target: Option<ActorId>,
    /// The ability's `aim`. Left out, it is where the target stands.
    pub at: Option<Point>,
}

impl Aim {
    /// For an ability that needs no target.
    pub const NONE: Self = Self { target: None, at: None };

    /// With a target, a point, both or neither.
    pub fn new(target: impl Into<Option<ActorId>>, at: impl Into<Option<Point>>) -> Self {
        Self { target: target.into(), at: at.into() }
    }
}

impl From<ActorId> for Aim {
    fn from(target: ActorId) -> Self {
        Self { target: Some(target), at: None }
    }
}

impl From<Point> for Aim {
    fn from(at: Point) -> Self {
        Self { target: None, at: Some(at) }
    }
}

/// An actor to make. An [`ArchetypeId`] converts into one that stands at the origin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Spawn {
    pub(super) archetype: ArchetypeId,
    pub(super) at: Point,
    pub(super) team: Option<Num>,
    pub(super) owner: Option<ActorId>,
    pub(super) attributes: Vec<(AttributeId, Num)>,
    pub(super) host_moved: bool,
}

impl Spawn {
    /// An actor just as the archetype has it, at the origin.
    pub fn new(archetype: ArchetypeId) -> Self {
        Self { archetype, at: Point::ORIGIN, team: None, owner: None, attributes: Vec::new(), host_moved: false }
    }

    /// Sets where it arrives.
    pub fn at(self, at: Point) -> Self {
        Self { at, ..self }
    }

    /// Where it arrives.
    #[doc(hidden)]
    pub fn position(&self) -> Point {
        self.at
    }

    /// Replaces the archetype's team.
    pub fn team(self, team: impl Into<Num>) -> Self {
        Self { team: Some(team.into()), ..self }
    }

    /// Sets what formulas read as its `owner`.
    pub fn owner(self, owner: ActorId) -> Self {
        Self { owner: Some(owner), ..self }
    }

    /// Replaces a starting value.
    pub fn attribute(mut self, attribute: AttributeId, value: impl Into<Num>) -> Self {
        self.attributes.push((attribute, value.into()));
        self
    }

    /// Leaves its position to the host, which reports it. `Move` and `Teleport` then come out as requests.
    pub fn host_moved(self) -> Self {
        Self { host_moved: true, ..self }
    }
}

impl From<ArchetypeId> for Spawn {
    fn from(archetype: ArchetypeId) -> Self {
        Self::new(archetype)
    }
}

/// An effect to apply. An [`EffectId`] converts into one at level 1, with one stack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Apply {
    pub(super) effect: EffectId,
    pub(super) details: Option<Box<Details>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Details {
    pub(super) level: Option<Num>,
    pub(super) stacks: Option<u32>,
    pub(super) duration: Option<Num>,
    pub(super) tags: Vec<TagId>,
    pub(super) with: Vec<(ParameterId, AnyValue)>,
}

impl Apply {
    /// At level 1, with one stack.
    #[inline]
    pub fn new(effect: EffectId) -> Self {
        Self { effect, details: None }
    }

    fn detailed(mut self, change: impl FnOnce(&mut Details)) -> Self {
        change(self.details.get_or_insert_default());
        self
    }

    /// Sets its level.
    pub fn level(self, level: impl Into<Num>) -> Self {
        self.detailed(|details| details.level = Some(level.into()))
    }

    /// Sets how many stacks it adds.
    pub fn stacks(self, stacks: u32) -> Self {
        self.detailed(|details| details.stacks = Some(stacks))
    }

    /// Makes a lasting effect last this many seconds.
    pub fn duration(self, seconds: impl Into<Num>) -> Self {
        self.detailed(|details| details.duration = Some(seconds.into()))
    }

    /// Adds a tag to what it is.
    pub fn tag(self, tag: TagId) -> Self {
        self.detailed(|details| details.tags.push(tag))
    }

    /// Gives one of its `params` or `vars` a value.
    pub fn with(self, parameter: ParameterId, value: impl Into<AnyValue>) -> Self {
        self.detailed(|details| details.with.push((parameter, value.into())))
    }
}

impl From<EffectId> for Apply {
    #[inline]
    fn from(effect: EffectId) -> Self {
        Self::new(effect)
    }
}
