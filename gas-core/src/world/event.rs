//! What a world reports: events, their causes, refusals and faults.

use serde::{Deserialize, Serialize};

use crate::formula::Site;
use crate::geometry::Point;
use crate::handle::{AbilityId, ActorId, ArchetypeId, AttributeId, AttributeSetId, EffectId, ExtensionId, TagId};
use crate::num::{Arithmetic, Num};
use crate::world::{Library, LocalStart, TaskId};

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
    EffectAdded { effect: EffectId, stacks: u32, duration: Option<Num> },
    /// An instance's stacks or remaining time changed.
    EffectChanged { effect: EffectId, old_stacks: u32, stacks: u32, remaining: Option<Num> },
    /// An instance stopped acting, though it still ages.
    EffectSuspended { effect: EffectId },
    /// A suspended instance acts again.
    EffectResumed { effect: EffectId },
    /// An instance is gone, because it ran out or was ended early.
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
    AbilityStarted { ability: AbilityId, target: Option<ActorId>, aim: Option<Point> },
    /// A run made its first commit.
    AbilityCommitted { ability: AbilityId },
    /// A run finished or was cancelled.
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

/// Why a world did not do what it was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The actor does not know the ability.
    #[error("the ability is not granted")]
    NotGranted,
    /// The ability's `net_security` forbids the player this.
    #[error("the player may not ask for this")]
    NetSecurity,
    /// The ability has no charge left, or a shared cooldown runs.
    #[error("on cooldown for {remaining} s")]
    Cooldown {
        /// Seconds until it is not; 0 if no timer will end it.
        remaining: Num,
    },
    /// A pool cannot pay.
    #[error("the cost is {missing} too high")]
    Cost {
        /// The first pool that cannot.
        pool: AttributeId,
        /// How much it lacks.
        missing: Num,
    },
    /// The actor has this one of the ability's `blocked_tags`.
    #[error("a tag blocks the ability")]
    BlockedTag(TagId),
    /// The actor lacks this one of the ability's `required_tags`.
    #[error("a required tag is missing")]
    MissingTag(TagId),
    /// A run of this ability blocks it.
    #[error("another ability blocks it")]
    BlockedByAbility(AbilityId),
    /// This effect's `blocks_abilities` matches. Assets know it as `BlockedByAbility` too.
    #[error("an effect blocks it")]
    BlockedByEffect(EffectId),
    /// The target is absent, out of range or fails the ability's `if`.
    #[error("the target is absent, out of range or not allowed")]
    BadTarget,
    /// `activate_if` or `apply_if` is false, `cancel_if` or `remove_if` is true, or there are no stacks to apply.
    #[error("its condition is not met")]
    Condition,
    /// A `PerActor` ability is running.
    #[error("the ability is already running")]
    AlreadyActive,
    /// This effect on the target has a matching `immunity`.
    #[error("the target is immune")]
    Immune(EffectId),
    /// The effect's `chance` failed.
    #[error("the roll failed")]
    Chance,
    /// A reaction refused it, or it was left with no duration.
    #[error("it was intercepted")]
    Intercepted,
    /// The effect is at its stack limit.
    #[error("the stack limit is reached")]
    Overflow,
    /// One of the world's [`Limits`](crate::Limits) is reached.
    #[error("a limit of the world is reached")]
    Limit,
    /// The id is that of an actor that has despawned, that a rewind has voided, or that belongs to another world.
    #[error("there is no such actor")]
    NoSuchActor,
    /// The library has nothing of this kind by the id's name: the id is another library's, or a reload removed it.
    #[error("the library has no such {0}")]
    NoSuchDefinition(#[serde(skip, default = "some_definition")] &'static str),
    /// The task has been finished, or its run has stopped waiting for it.
    #[error("no run waits for this task")]
    NoSuchTask,
    /// The command does not fit the library. The text says how.
    #[error("{0}")]
    Invalid(#[serde(skip, default = "some_misfit")] &'static str),
    /// On a client: only the server can tell. It turns on chance, on something withheld, or on an ability that starts
    /// there.
    #[error("only the server knows")]
    Unknown,
}

// What stands for a refusal's text, which is not stored or sent.
fn some_definition() -> &'static str {
    "definition"
}

fn some_misfit() -> &'static str {
    "the command does not fit the library"
}

impl Refusal {
    /// The reason as `ExpectRefused` and the timeline spell it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::NotGranted => "NotGranted",
            Self::NetSecurity => "NetSecurity",
            Self::Cooldown { .. } => "Cooldown",
            Self::Cost { .. } => "Cost",
            Self::BlockedTag(_) => "BlockedTag",
            Self::MissingTag(_) => "MissingTag",
            Self::BlockedByAbility(_) | Self::BlockedByEffect(_) => "BlockedByAbility",
            Self::BadTarget => "BadTarget",
            Self::Condition => "Condition",
            Self::AlreadyActive => "AlreadyActive",
            Self::Immune(_) => "Immune",
            Self::Chance => "Chance",
            Self::Intercepted => "Intercepted",
            Self::Overflow => "Overflow",
            Self::Limit => "Limit",
            Self::NoSuchActor => "NoSuchActor",
            Self::NoSuchDefinition(_) => "NoSuchDefinition",
            Self::NoSuchTask => "NoSuchTask",
            Self::Invalid(_) => "Invalid",
            Self::Unknown => "Unknown",
        }
    }
}

/// A formula of a library, for messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FormulaId(pub(crate) Site);

/// Something impossible that the assets asked for. [`Fault::describe`] puts it in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// A formula went wrong.
    Formula(Arithmetic, FormulaId),
    /// Modifiers took an attribute out of the range of numbers.
    Attribute(Arithmetic, AttributeId),
    /// A period's `every` came to under 0.001, so the ticking stopped.
    Period(FormulaId),
    /// A projectile's `speed` came to 0 or less, so it was not launched.
    Speed(FormulaId),
    /// An effect held in a variable was not applied, because it has `params`.
    Parameters(EffectId),
    /// A starting value and a starting effect kept changing each other.
    StartingValue(AttributeId),
    /// A function that the game provides was called without the game, and nothing stands in for it.
    NoStandIn(ExtensionId),
    /// Something was not created, or an event was not kept.
    Limit(Limit),
    /// A chain was cut. It began with the steps of this cause.
    Chain(Limit, Cause),
}

/// One of a world's [`Limits`](crate::Limits).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is documented as a field of `Limits`")]
pub enum Limit {
    ChainDepth,
    ChainSteps,
    EffectsPerActor,
    RunsPerActor,
    Actors,
    Projectiles,
    UndrainedEvents,
}

impl Fault {
    pub(crate) fn site(&self) -> Option<Site> {
        match *self {
            Self::Formula(_, formula) | Self::Period(formula) | Self::Speed(formula) => Some(formula.0),
            _ => None,
        }
    }

    /// A sentence for a designer or a log.
    pub fn describe(&self, library: &Library) -> String {
        let text = self.site().map(|site| library.0.text(site)).unwrap_or_default();
        match *self {
            Self::Formula(arithmetic, _) => format!("{arithmetic} in `{text}`"),
            Self::Attribute(arithmetic, attribute) => format!("{arithmetic} in {}", library.name(attribute)),
            Self::Period(_) => format!("the period `{text}` is under 0.001 s, so the ticking stopped"),
            Self::Speed(_) => format!("the speed `{text}` is 0 or less, so nothing was launched"),
            Self::Parameters(effect) => {
                format!("{} has params, so it cannot be applied from a variable", library.name(effect))
            }
            Self::StartingValue(attribute) => {
                format!(
                    "the starting value of {} and a starting effect keep changing each other",
                    library.name(attribute)
                )
            }
            Self::NoStandIn(function) => {
                format!("{} is the game's function, and nothing stands in for it", library.name(function))
            }
            Self::Limit(limit) => format!("the limit on {} is reached", limit.described()),
            Self::Chain(limit, began) => {
                let name = match (began.set, began.effect, began.ability) {
                    (Some(set), ..) => library.name(set),
                    (_, Some(effect), _) => library.name(effect),
                    (_, _, Some(ability)) => library.name(ability),
                    _ => "a command",
                };
                format!("the chain that began in {name} was cut at the limit on {}", limit.described())
            }
        }
    }
}

impl Limit {
    fn described(self) -> &'static str {
        match self {
            Self::ChainDepth => "depth",
            Self::ChainSteps => "steps",
            Self::EffectsPerActor => "effects per actor",
            Self::RunsPerActor => "runs per actor",
            Self::Actors => "actors",
            Self::Projectiles => "projectiles",
            Self::UndrainedEvents => "undrained events",
        }
    }
}
