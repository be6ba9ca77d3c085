//! Why a command, a start or an application is turned down.

use serde::{Deserialize, Serialize};

use crate::handle::{AbilityId, AttributeId, EffectId, TagId};
use crate::num::Num;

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
