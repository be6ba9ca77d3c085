//! Abilities.

use super::{Interests, Pc, Property, Topic, VariableDef, When};
use crate::formula::{Formula, Site};
use crate::id::{AttributeIx, EffectIx, TagIx};
use crate::tag::TagSet;

/// Before an ability's name, it names the effect and the tag of its cooldown.
pub const COOLDOWN_PREFIX: &str = "Cooldown.";

#[derive(Debug, Default)]
pub(crate) struct AbilityDef {
    /// Its name, for a fault in what modifies it.
    pub site: Site,
    /// What it is, with ancestors.
    pub tags: TagSet,
    pub grants_tags: Vec<TagIx>,
    pub required_tags: Vec<TagIx>,
    pub blocked_tags: Vec<TagIx>,
    pub blocks_abilities: TagSet,
    pub cancels_abilities: TagSet,
    pub activate_if: Option<Formula>,
    pub cancel_if: Option<Formula>,
    pub target: Option<Target>,
    /// Whether a `WaitTarget` takes the target check over from the start.
    pub waits_for_target: bool,
    pub cost: Vec<Cost>,
    pub cost_effect: Option<EffectIx>,
    pub cooldown: Option<Cooldown>,
    pub cooldown_effects: Vec<EffectIx>,
    /// What is committed at the start, if a commit happens there.
    pub commits_at_start: Option<Commit>,
    pub instancing: Instancing,
    pub retrigger: bool,
    pub triggers: Vec<Trigger>,
    pub queue: Option<Formula>,
    pub net: NetPolicy,
    /// They are the first of a run's locals.
    pub variables: Vec<VariableDef>,
    /// The locals that its steps write, in order.
    pub written: Vec<u32>,
    /// The variables that read `level`, directly or through one another.
    pub by_level: Vec<u32>,
    /// What of it some effect has a modifier of.
    pub modifiable: Vec<Property>,
    pub steps: Option<Pc>,
    pub on_cancel: Option<Pc>,
    pub on_end: Option<Pc>,
    /// What its user listens for while it is known.
    pub trigger_interests: Interests,
    /// What its user listens for during a run.
    pub run_interests: Interests,
    /// What its `cancel_if` and `WaitUntil`s read.
    pub topics: Vec<Topic>,
    /// Whether it has any of those.
    pub has_conditions: bool,
}

impl AbilityDef {
    pub fn keeps_variables(&self) -> bool {
        self.instancing == Instancing::PerActor && !self.variables.is_empty()
    }
}

#[derive(Debug)]
pub(crate) struct Target {
    pub needs_actor: bool,
    pub range: Option<Formula>,
    pub filter: Option<Formula>,
}

#[derive(Debug)]
pub(crate) struct Cost {
    pub pool: AttributeIx,
    pub amount: Formula,
}

#[derive(Debug)]
pub(crate) struct Cooldown {
    pub effect: EffectIx,
    pub seconds: Formula,
    pub charges: Option<Formula>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Commit {
    pub cost: bool,
    pub cooldown: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Instancing {
    #[default]
    PerActor,
    PerExecution,
    NonInstanced,
}

#[derive(Debug)]
pub(crate) struct Trigger {
    pub when: TriggerWhen,
    pub condition: Option<Formula>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TriggerWhen {
    Signal(When),
    Granted,
    TagPresent(TagIx),
}

/// How an ability behaves over a network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NetPolicy {
    /// Where it runs.
    pub execution: NetExecution,
    /// What its player may ask for.
    pub security: NetSecurity,
    /// Whether other clients see its runs.
    pub replicate: bool,
}

/// Where an ability runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum NetExecution {
    /// On its player's machine at once, and on the server.
    #[default]
    LocalPredicted,
    /// On the server first, then on its player's machine too.
    ServerInitiated,
    /// On the server alone.
    ServerOnly,
    /// On its player's machine alone. It changes nothing and raises no signals.
    LocalOnly,
}

/// What a player may ask of an ability.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum NetSecurity {
    /// To start it and to stop it.
    #[default]
    ClientOrServer,
    /// Only to stop it.
    ServerOnlyExecution,
    /// Only to start it.
    ServerOnlyTermination,
    /// Nothing.
    ServerOnly,
}

impl NetSecurity {
    pub(crate) fn player_may_start(self) -> bool {
        matches!(self, Self::ClientOrServer | Self::ServerOnlyTermination)
    }

    pub(crate) fn player_may_stop(self) -> bool {
        matches!(self, Self::ClientOrServer | Self::ServerOnlyExecution)
    }
}
