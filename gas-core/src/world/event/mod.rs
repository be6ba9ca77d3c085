//! What a world reports: events and their causes.

mod emit;
mod fault;
mod refusal;
mod subscription;

use serde::{Deserialize, Serialize};

use super::{LocalStart, TaskId};
use crate::geometry::Point;
use crate::handle::{AbilityId, ActorId, ArchetypeId, AttributeId, AttributeSetId, EffectId, ExtensionId, TagId};
use crate::num::Num;
pub use fault::{Fault, FormulaId, Limit};
pub use refusal::Refusal;
pub use subscription::Subject;
pub(super) use subscription::Subscriptions;

/// Something that happened. Events come in the order in which they happened.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// When, in world time.
    pub time: Num,
    /// Why.
    pub cause: Cause,
    /// What.
    pub kind: EventKind,
    pub(crate) actor: ActorId,
}

impl Event {
    /// Who it happened to. Only a fault, or a script's projectile or extension step, can belong to nobody.
    pub fn actor(&self) -> Option<ActorId> {
        self.actor.somebody()
    }
}

/// Who and what is behind an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cause {
    /// The ability behind it, also by way of an effect that the ability applied.
    pub ability: Option<AbilityId>,
    /// The effect behind it.
    pub effect: Option<EffectId>,
    /// The attribute set whose reaction it is, with [`Via::Set`].
    pub set: Option<AttributeSetId>,
    /// By what means.
    pub via: Via,
    pub(crate) source: ActorId,
    /// The [signature](crate::Command::Sign) of the input behind it, or 0.
    pub(crate) input: u32,
}

impl Cause {
    /// The actor that caused it, who may have despawned since.
    pub fn source(&self) -> Option<ActorId> {
        self.source.somebody()
    }
}

/// The means by which a [`Cause`] acted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Via {
    /// A command from the host, or a script's step.
    Command,
    /// The player's input.
    Input,
    /// A press that had been queued.
    Queue,
    /// One of the ability's triggers.
    Trigger,
    /// The actor's archetype.
    Archetype,
    /// The ability's or effect's own steps, modifiers or tags.
    Itself,
    /// A tick of the effect.
    Tick,
    /// A reaction of the effect.
    Reaction,
    /// A reaction of an attribute set. The cause keeps the ability and effect behind the signal that it heard.
    Set,
    /// The ability's cost.
    Cost,
    /// The effect's aura.
    Aura,
    /// A projectile.
    Projectile,
    /// The end of the effect or run.
    Ending,
    /// The effect's `remove_if` or the ability's `cancel_if`.
    Condition,
    /// Time running out.
    Time,
    /// A load or a reload, bringing the world in line with its assets.
    Assets,
    /// On a client: the sum of all that was predicted, corrected and received since the host last heard.
    Network,
}

/// What an [`Event`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's sentence covers its fields")]
pub enum EventKind {
    /// The actor came into the world. A scenario's actor may have no archetype.
    #[non_exhaustive]
    Spawned { archetype: Option<ArchetypeId>, at: Point },
    /// The actor left the world.
    Despawned,
    /// An attribute's current value moved.
    AttributeChanged { attribute: AttributeId, old: Num, new: Num },
    /// An amount of a meta attribute, such as damage, landed. `raw` is what it was before reactions.
    MetaReceived { attribute: AttributeId, amount: Num, raw: Num },
    /// A reaction changed an amount on its way.
    AmountAdjusted { attribute: AttributeId, old: Num, new: Num },
    /// An immunity or a reaction stopped an amount on its way.
    AmountRefused { attribute: AttributeId, amount: Num, refusal: Refusal },
    /// The actor has a tag that it lacked. `implied` means only as the parent of another.
    TagAdded { tag: TagId, implied: bool },
    /// The actor lacks a tag that it had. `implied` means only as the parent of another.
    TagRemoved { tag: TagId, implied: bool },
    /// A lasting effect has a new instance. An infinite one has no duration.
    #[non_exhaustive]
    EffectAdded { effect: EffectId, stacks: u32, duration: Option<Num> },
    /// An instance's stacks or remaining time changed.
    #[non_exhaustive]
    EffectChanged { effect: EffectId, old_stacks: u32, stacks: u32, remaining: Option<Num> },
    /// An instance stopped acting, though it still ages.
    #[non_exhaustive]
    EffectSuspended { effect: EffectId },
    /// A suspended instance acts again.
    #[non_exhaustive]
    EffectResumed { effect: EffectId },
    /// An instance is gone, because it ran out or was ended early.
    #[non_exhaustive]
    EffectRemoved { effect: EffectId, expired: bool },
    /// An application was refused.
    EffectRefused { effect: EffectId, refusal: Refusal },
    /// A reaction changed the duration of an effect on its way.
    DurationAdjusted { effect: EffectId, old: Num, new: Num },
    /// The actor knows an ability that it did not, or has been granted it at another level.
    AbilityGranted { ability: AbilityId, level: Num },
    /// An ability's last grant went.
    AbilityLost { ability: AbilityId },
    /// A run began. One whose `target` is a `Point` has an `aim`.
    #[non_exhaustive]
    AbilityStarted { ability: AbilityId, target: Option<ActorId>, aim: Option<Point> },
    /// A run made its first commit.
    #[non_exhaustive]
    AbilityCommitted { ability: AbilityId },
    /// A run finished or was cancelled.
    #[non_exhaustive]
    AbilityEnded { ability: AbilityId, cancelled: bool },
    /// A start, stop, commit or payment was refused. A `queued` press is kept, and starts when it can.
    AbilityRefused { ability: AbilityId, refusal: Refusal, queued: bool },
    /// A gameplay event was sent to the actor.
    Sent { event: TagId, amount: Num },
    /// Something to show or play.
    Cue { tag: TagId, moment: CueMoment, amount: Num, at: Option<Point> },
    /// An `Executed` cue that carries a way to show. The path is empty if there is no way.
    Guide { tag: TagId, path: Box<[Point]> },
    /// The actor set off for `to`, by way of the nodes of a graph if it follows one.
    /// For an actor that the host moves, this is a request.
    MoveStarted { to: Point, via: Box<[Point]>, speed: Num },
    /// The speed of the actor's move changed.
    SpeedChanged { old: Num, new: Num },
    /// The actor's move is over.
    MoveEnded { at: Point, arrived: bool },
    /// The actor was put somewhere. For an actor that the host moves, this is a request.
    Teleported { to: Point },
    /// The actor launched a projectile toward a point, or after a target.
    #[non_exhaustive]
    Launched { projectile: ProjectileId, cue: Option<TagId>, from: Point, toward: Point, target: Option<ActorId> },
    /// A projectile of the actor's hit somebody.
    ProjectileHit { projectile: ProjectileId, target: ActorId, at: Point },
    /// A projectile of the actor's is gone. It `missed` if it hit nobody.
    ProjectileEnded { projectile: ProjectileId, at: Point, missed: bool },
    /// The actor took a step that the game provides, or its stand-in.
    ExtensionStep { extension: ExtensionId },
    /// A run began to wait for the game; see [`World::task`](crate::World::task).
    TaskStarted { task: TaskId, extension: ExtensionId },
    /// The game has `finished` a task, or the run has stopped waiting for it.
    TaskEnded { task: TaskId, extension: ExtensionId, finished: bool },
    /// In network play: a `LocalOnly` ability is to start on its player's machine.
    #[doc(hidden)]
    AskedOfOwner { ability: AbilityId, start: LocalStart },
    /// The assets asked for something impossible. The world carries on.
    Fault(Fault),
}

/// When in its life a cue is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CueMoment {
    /// A one-off.
    Executed,
    /// A lasting cue began just now.
    OnActive,
    /// A lasting cue is in force. It follows `OnActive`, or comes alone to one who missed that, as after a load.
    WhileActive,
    /// A lasting cue stopped.
    Removed,
}

/// A projectile. A world never uses an id twice, unless it has been rewound to before the launch.
///
/// One that a player's input launched is named after that input, so a client's corrections leave its id as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProjectileId {
    pub(crate) launcher: ActorId,
    pub(crate) input: u32,
    pub(crate) ordinal: u64,
}
