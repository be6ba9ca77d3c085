//! Steps as the world runs them: one flat program for the library, with routines written out and defaults filled in.

use super::{Commit, Cost, ExtensionStep, ExtensionUse, Op, When};
use crate::formula::{Formula, Site, Type, Variable};
use crate::id::{ArchetypeIx, AttributeIx, ExtensionIx, GraphIx, TagIx};
use crate::tag::TagSet;

/// A place in the library's program.
pub(crate) type Pc = u32;

#[derive(Debug)]
pub(crate) enum Step {
    Act(Box<Action>),
    Set {
        variable: Variable,
        value: Formula,
        kind: Type,
    },
    /// Hands a routine an argument, which is no step of its own.
    Bind {
        slot: u32,
        value: Formula,
        kind: Type,
    },
    /// Sets a variable that a `PerActor` ability keeps between runs.
    SetKept {
        slot: u32,
        value: Formula,
        kind: Type,
    },
    SetAmount(Formula),
    SetDuration(Formula),
    TagEvent(TagIx),
    Refuse,
    Redirect {
        to: Formula,
        source: Formula,
    },
    Jump(Pc),
    JumpUnless {
        condition: Formula,
        to: Pc,
    },
    /// A loop has two locals: `index`, and after it the bound on passes or the actor at hand.
    Repeat {
        index: u32,
        times: Option<Formula>,
    },
    NextPass {
        index: u32,
        condition: Option<Formula>,
        exit: Pc,
    },
    ForEach {
        index: u32,
        selection: Box<Selection>,
        otherwise: Pc,
    },
    NextActor {
        index: u32,
        once_each: bool,
        exit: Pc,
    },
    /// Leaves the loop that has its `NextPass` or `NextActor` at `head`.
    Break {
        head: Pc,
    },
    Commit(Commit),
    Pay(Vec<Cost>),
    End,
    Cancel,
    /// The end of a list of steps.
    Finish,
    Wait(Wait),
    Fork {
        race: bool,
        branches: Vec<Pc>,
        join: Pc,
    },
    /// The end of a branch of the `Fork` at `fork`.
    Join {
        fork: Pc,
    },
    StartMontage(TagIx),
    EndMontage {
        start: Pc,
    },
    Extension(ExtensionStep),
    Script(Box<ScriptStep>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Wait {
    Seconds(Formula),
    Signal(When),
    Condition(Formula),
    Press,
    Release,
    Target,
    Forever,
    Task(ExtensionUse),
}

/// A step that changes the world.
#[derive(Debug)]
pub(crate) struct Action {
    /// The actor that it is aimed at. If that one is absent, it does nothing.
    pub on: Formula,
    /// A script leaves it out, and then it is `on`.
    pub source: Option<Formula>,
    pub verb: Verb,
}

#[derive(Debug)]
pub(crate) enum Verb {
    Apply(ApplyStep),
    Modify {
        attribute: AttributeIx,
        op: Op,
        value: Formula,
        tags: TagSet,
        forward_tags: bool,
    },
    Remove {
        matching: Matching,
        stacks: Option<Formula>,
    },
    Extend {
        matching: Matching,
        seconds: Formula,
    },
    Transfer {
        matching: Matching,
        to: Formula,
    },
    AddTag(TagIx),
    RemoveTag(TagIx),
    Send {
        event: TagIx,
        amount: Option<Formula>,
        tags: TagSet,
    },
    Cue {
        tag: TagIx,
        amount: Option<Formula>,
        at: Option<Formula>,
    },
    Activate {
        ability: Formula,
        aim: AimStep,
        free: bool,
        tags: TagSet,
    },
    CancelAbilities(TagSet),
    Grant {
        ability: Formula,
        level: Formula,
        once: bool,
        bound: bool,
    },
    Revoke(Formula),
    Move {
        to: Formula,
        speed: Formula,
        graph: Option<GraphIx>,
        bound: bool,
    },
    Teleport(Formula),
    Halt,
    Guide {
        graph: GraphIx,
        to: Formula,
        cue: TagIx,
    },
    Despawn,
    /// These two are aimed at nobody, so they work from a launcher that is gone, too.
    Spawn(SpawnStep),
    Launch(Launch),
}

#[derive(Debug)]
pub(crate) struct ApplyStep {
    pub effect: Formula,
    pub level: Formula,
    pub stacks: Option<Formula>,
    pub duration: Option<Formula>,
    pub with: Vec<(u32, Formula, Type)>,
    pub tags: TagSet,
    pub bound: bool,
}

#[derive(Debug)]
pub(crate) struct AimStep {
    pub target: Option<Formula>,
    pub at: Option<Formula>,
}

/// Which of an actor's effect instances a step means.
#[derive(Debug)]
pub(crate) struct Matching {
    pub which: Which,
    pub except: TagSet,
    pub source: Option<Formula>,
    pub limit: Option<Formula>,
}

#[derive(Debug)]
pub(crate) enum Which {
    This,
    Effect(Formula),
    Tags(TagSet),
}

#[derive(Debug)]
pub(crate) struct Selection {
    pub area: Area,
    pub filter: Option<Formula>,
    pub order: Option<Formula>,
    pub limit: Option<Formula>,
    pub once_each: bool,
}

#[derive(Debug)]
pub(crate) enum Area {
    Everyone,
    Circle { center: Formula, radius: Formula },
    Cone { from: Formula, to: Formula, range: Formula, angle: Formula },
    Line { from: Formula, to: Formula, width: Formula },
}

#[derive(Debug)]
pub(crate) struct SpawnStep {
    pub archetype: ArchetypeIx,
    pub at: Formula,
    pub lifetime: Option<Formula>,
    pub attributes: Vec<(AttributeIx, Formula)>,
    /// The variable that `as` names, and whether an ability keeps it between runs.
    pub name: Option<Variable>,
    pub kept: bool,
}

#[derive(Debug)]
pub(crate) struct Launch {
    pub from: Formula,
    pub to: Formula,
    /// Whether `to` is an actor.
    pub homing: bool,
    pub speed: Formula,
    pub range: Option<Formula>,
    pub radius: Option<Formula>,
    pub pierce: Option<Formula>,
    pub filter: Option<Formula>,
    pub cue: Option<TagIx>,
    /// Three locals: `index`, `it` and `impact`.
    pub index: u32,
    pub on_hit: Option<Pc>,
    pub on_miss: Option<Pc>,
    pub on_end: Option<Pc>,
}

/// A step that only a scenario's script has.
#[derive(Debug)]
pub(crate) enum ScriptStep {
    At(Formula),
    Wait(Formula),
    Press {
        ability: Formula,
        by: Formula,
        aim: AimStep,
    },
    Release {
        ability: Formula,
        by: Formula,
    },
    Aim {
        by: Formula,
        aim: AimStep,
    },
    Stop {
        ability: Formula,
        by: Formula,
    },
    FinishTask {
        extension: ExtensionIx,
        by: Formula,
        result: Option<(Formula, Type)>,
    },
    Expect {
        condition: Formula,
        comparisons: Vec<Comparison>,
    },
    /// `refusal` is the reason's name.
    ExpectOutcome {
        refusal: Option<&'static str>,
        site: Site,
    },
    Measure {
        name: String,
        value: Formula,
    },
}

/// A comparison in an `Expect`, whose sides are shown when that fails.
#[derive(Debug)]
pub(crate) struct Comparison {
    pub site: Site,
    pub sides: [(Formula, Type); 2],
}

/// The reasons that `ExpectRefused` can name.
pub(crate) const REFUSALS: [&str; 15] = [
    "NotGranted",
    "NetSecurity",
    "Cooldown",
    "Cost",
    "BlockedTag",
    "MissingTag",
    "BlockedByAbility",
    "BadTarget",
    "Condition",
    "AlreadyActive",
    "Immune",
    "Chance",
    "Intercepted",
    "Overflow",
    "Limit",
];
