//! The records of an image. They are the save format and decide every checksum, so a change here is a new version of
//! both formats; see `docs/saves.md`.
//!
//! A time that is `None` never comes. A step is known by its number among the stops of its definition's program.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::diff::{Compare, Discrepancy, compared_whole};
use crate::geometry::Point;
use crate::id::ActorIx;
use crate::library::{Kind, Name, Replication};
use crate::num::Num;

/// Structs whose fields are compared in the order written.
macro_rules! records {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct $name {
            $($(#[$field_doc])* pub $field: $kind,)*
        }

        impl Compare for $name {
            fn discrepancy(&self, other: &Self) -> Option<Discrepancy> {
                None$(.or_else(|| Some(self.$field.discrepancy(&other.$field)?.within(stringify!($field)))))*
            }
        }
    )*};
}

records! {
    Image {
        fingerprint: u64,
        world: Globals,
        /// Set if this is one actor alone. The others are those that it refers to.
        traveller: Option<Traveller>,
        /// In birth order. Number 0 is nobody, who launches a script's projectiles and makes its draws.
        actors: Vec<Actor>,
        /// What the archetypes of those actors gave, and the digests of the steps that they are at.
        kits: BTreeMap<Name, Kit>,
        digests: BTreeMap<Program, [u64; 2]>,
        avatars: Vec<(ActorIx, u64)>,
    }

    Globals {
        time: Num,
        seed: u64,
        births: u32,
        faults: u64,
        /// Whether it is a server's.
        networked: bool,
        limits: Limits,
        script: Option<Script>,
    }

    Limits {
        chain_depth: u32,
        chain_steps: u32,
        effects_per_actor: u32,
        runs_per_actor: u32,
        actors: u32,
        projectiles: u32,
        undrained_events: u32,
    }

    Script {
        scenario: Name,
        locals: Locals,
        rolls: Vec<Num>,
        rolled: u32,
        cue_counts: Vec<(ActorIx, Name, u64)>,
    }

    Traveller {
        id: ActorIx,
        /// What the runs, effects and auras of those left behind would have taken back from it.
        borrowed: Vec<Tie>,
    }

    Kit {
        tags: Vec<Name>,
        /// Those that last.
        effects: Vec<Name>,
        abilities: Vec<(Name, Num)>,
        radius: Num,
    }

    Actor {
        id: ActorIx,
        /// The rest of its `ActorId`.
        check: u32,
        archetype: Option<Name>,
        departed: bool,
        /// Those of its archetype, and those that a scenario added.
        sets: Vec<Name>,
        own_sets: Vec<Name>,
        attributes: BTreeMap<Name, Attribute>,
        tags: BTreeMap<Name, TagCount>,
        effects: Vec<Instance>,
        abilities: Vec<Known>,
        runs: Vec<Run>,
        held_keys: Vec<Name>,
        queued: Option<QueuedPress>,
        /// The set and number of a reaction, and when it may fire again.
        resting: Vec<(Name, u32, Num)>,
        position: Point,
        placed_at: Num,
        radius: Num,
        host_moved: bool,
        motion: Option<Motion>,
        trail: Vec<[(Num, Point); 2]>,
        projectiles: Vec<Projectile>,
        /// The game's own.
        states: BTreeMap<Name, Vec<u8>>,
        team: Num,
        owner: ActorIx,
        /// Set where that is not its archetype's.
        replication: Option<Replication>,
        /// The signature of the input that spawned it, and its place among all that its owner made for that.
        birthmark: Option<(u32, u32)>,
        made: Vec<(u32, u32)>,
        /// When its lifetime runs out, or when it left.
        leaves_at: Option<Num>,
        /// The state and stream of its PCG generator.
        dice: (u64, u64),
        last_serial: u64,
    }

    Attribute {
        value: Num,
        /// Set where that is not its value.
        base: Option<Num>,
        /// A stat that stands at the constant that it started at follows an edit of that.
        pristine: bool,
        /// Of its `derive`, `min`, `max` and total, the numbers of those whose fault has been reported.
        faulting: Vec<u32>,
    }

    /// Of the very tag, without its children.
    TagCount {
        count: u32,
        loose: u32,
    }

    Variable {
        value: Value,
        /// One that stands at what its definition alone gives follows an edit of that.
        pristine: bool,
    }

    Instance {
        effect: Name,
        stacks: u32,
        expires: Option<Num>,
        /// That of the newest application.
        duration: Option<Num>,
        began: Num,
        level: Num,
        source: ActorIx,
        ability: Option<Name>,
        active: bool,
        period: Option<Period>,
        variables: BTreeMap<Name, Variable>,
        added_tags: Vec<Name>,
        /// The lasting cues that it shows.
        cues: Vec<Name>,
        ties: Vec<Tie>,
        resting: Vec<(u32, Num)>,
        aura: Option<Aura>,
        lingers_until: Option<Num>,
        /// The signature of the input behind it, or 0.
        input: u32,
        faulting: Vec<u32>,
        serial: u64,
    }

    Period {
        next_tick: Option<Num>,
        length: Num,
    }

    Aura {
        members: Vec<(ActorIx, u64)>,
        due: Option<Num>,
        linger: Num,
    }

    Known {
        ability: Name,
        grants: Vec<(Grantor, Num)>,
        kept: Option<Kept>,
        serial: u64,
    }

    Kept {
        variables: BTreeMap<Name, Variable>,
        level: Num,
    }

    Run {
        ability: Name,
        /// One for each branch.
        waits: Vec<Wait>,
        /// Its tags leave out the ability's own.
        context: Context,
        ties: Vec<Tie>,
        montages: Vec<(u32, Name)>,
        committed: bool,
        free: bool,
        once: Option<Grantor>,
        input: u32,
        /// 0 for its `cancel_if`, and one more than the step for a `WaitUntil`.
        faulting: Vec<u32>,
        serial: u64,
    }

    Wait {
        step: u32,
        since: Num,
        until: Option<Num>,
    }

    Context {
        locals: Locals,
        level: Num,
        began: Num,
        target: ActorIx,
        aim: Point,
        event: Option<Signal>,
        tags: Vec<Name>,
        /// Set if it was copied from an effect's instance.
        instance: Option<CopiedInstance>,
    }

    CopiedInstance {
        source: ActorIx,
        stacks: u32,
        expires: Option<Num>,
        fraction: Num,
        variables: BTreeMap<Name, Value>,
    }

    Locals {
        values: BTreeMap<Name, Value>,
        /// The actors that loops have yet to visit, each with its loop's `index`.
        pending: Vec<(Name, ActorIx)>,
        visited: Vec<ActorIx>,
    }

    Signal {
        source: ActorIx,
        target: ActorIx,
        ability: Option<Name>,
        effect: Option<Name>,
        tags: Vec<Name>,
        amount: Num,
        raw: Num,
        applied: Num,
        old: Num,
        new: Num,
        duration: Option<Num>,
        aim: Point,
    }

    QueuedPress {
        ability: Name,
        target: ActorIx,
        at: Option<Point>,
        stood: Option<Point>,
        until: Num,
        retry_at: Option<Num>,
        /// Whether any change at all has it tried again.
        stuck: bool,
        input: u32,
    }

    Motion {
        path: Vec<Point>,
        covered: Num,
        since: Num,
        speed: Num,
        arrives: Option<Num>,
        program: Program,
        step: u32,
        mover: ActorIx,
        /// Set unless its speed is a constant.
        context: Option<Context>,
        cause: Cause,
        faulting: bool,
        serial: u64,
    }

    Projectile {
        flight: Flight,
        due: Num,
        met: Vec<ActorIx>,
        hits: u32,
        hits_left: u32,
        birthmark: Option<(u32, u32)>,
        program: Program,
        step: u32,
        context: Context,
        cause: Cause,
        serial: u64,
    }

    Flight {
        quarry: Option<ActorIx>,
        origin: Point,
        goal: Point,
        length: Num,
        began: Num,
        speed: Num,
        radius: Num,
        range: Num,
        ends: Num,
        looked_at: Num,
    }

    Cause {
        source: ActorIx,
        ability: Option<Name>,
        effect: Option<Name>,
        via: Via,
    }
}

/// The ability, effect, attribute set or scenario in which a step stands.
pub(crate) type Program = (Kind, Name);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Value {
    Nothing,
    Number(Num),
    Boolean(bool),
    Actor(ActorIx),
    Point(Point),
    Effect(Name),
    Ability(Name),
    /// Only a client has one.
    Withheld,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Grantor {
    Direct,
    Effect(u64),
    Once(u64),
    Bound(u64),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Tie {
    Stacks { actor: ActorIx, serial: u64, stacks: u32 },
    Grant { actor: ActorIx, ability: Name, grantor: Grantor },
    Move { actor: ActorIx, serial: u64, bound: bool },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Via {
    Command,
    Input,
    Queue,
    Trigger,
    Archetype,
    Itself,
    Tick,
    Reaction,
    Set(Name),
    Cost,
    Aura,
    Projectile,
    Ending,
    Condition,
    Time,
    Assets,
}

compared_whole!(Value, Grantor, Tie, Via, Replication);
