//! Steps, and the signals and shapes that they name.

use gas_core::tools::Kind;

use super::Value::{self, Choice, Flag, Formula, Free, List, Map, Name, NameOrFormula, Variable};
use super::{Record, Variant, Whose, in_order, plain, with_fields};

pub const ALL: &[&[Variant]] = &[ACTIONS, IN_SPACE, FLOW, WAITS, INTERCEPTIONS, OF_SCRIPTS];

/// The fields that many steps share.
const COMMON: &str = "steps#Steps#|";

pub const STEPS: Value = List(&Value::Step);
pub const TAG: Value = Name(Kind::Tag);
pub const TAGS: Value = List(&TAG);
pub const ATTRIBUTE: Value = Name(Kind::Attribute);
pub const BY_ATTRIBUTE: Value = Map(&ATTRIBUTE, &Formula);
pub const OP: Value = Choice(&[&[plain(
    &["Add", "Increase", "DivideAdditive", "Multiply", "AddFinal", "Override"],
    &["attributes#Modifiers"],
)]]);
const EFFECT: Value = NameOrFormula(Kind::Effect);
const ABILITY: Value = NameOrFormula(Kind::Ability);
const WITH: Value = Map(&Variable(Whose::Callee), &Formula);

pub const SIGNALS: &[Variant] = &[
    in_order(&["Outgoing", "Incoming", "Received", "Dealt", "Changed"], &["signals#The signals"], &[ATTRIBUTE]),
    in_order(
        &[
            "OutgoingEffect",
            "IncomingEffect",
            "EffectApplied",
            "EffectRemoved",
            "TagAdded",
            "TagRemoved",
            "AbilityActivated",
            "AbilityCommitted",
            "AbilityEnded",
            "Event",
        ],
        &["signals#The signals"],
        &[TAG],
    ),
];

const ACTIONS: &[Variant] = &[
    with_fields(
        &["Modify"],
        &["steps#Attributes"],
        Record {
            topics: &[COMMON, "attributes#Modifiers#|", "steps#Attributes"],
            fields: &[&[
                ("attribute", ATTRIBUTE),
                ("value", Formula),
                ("op", OP),
                ("on", Formula),
                ("source", Formula),
                ("tags", TAGS),
                ("forward_tags", Flag),
            ]],
        },
    ),
    with_fields(
        &["Apply"],
        &["steps#Effects"],
        Record {
            topics: &[COMMON, "steps#Effects"],
            fields: &[&[
                ("effect", EFFECT),
                ("on", Formula),
                ("source", Formula),
                ("level", Formula),
                ("stacks", Formula),
                ("duration", Formula),
                ("with", WITH),
                ("tags", TAGS),
                ("bound", Flag),
            ]],
        },
    ),
    with_fields(
        &["Remove"],
        &["steps#Effects"],
        Record {
            topics: &["steps#Effects#passes over", "steps#Effects#newest instance", COMMON, "steps#Effects#`Remove`"],
            fields: &[&[
                ("effect", EFFECT),
                ("tags", TAGS),
                ("except", TAGS),
                ("on", Formula),
                ("source", Formula),
                ("stacks", Formula),
                ("limit", Formula),
            ]],
        },
    ),
    with_fields(
        &["Extend"],
        &["steps#Effects"],
        Record {
            topics: &["steps#Effects#passes over", "steps#Effects#newest instance", COMMON, "steps#Effects#`Extend`"],
            fields: &[&[
                ("effect", EFFECT),
                ("tags", TAGS),
                ("except", TAGS),
                ("on", Formula),
                ("source", Formula),
                ("seconds", Formula),
            ]],
        },
    ),
    with_fields(
        &["Transfer"],
        &["steps#Effects"],
        Record {
            topics: &["steps#Effects#passes over", "steps#Effects#newest instance", COMMON, "steps#Effects#`Transfer`"],
            fields: &[&[
                ("effect", EFFECT),
                ("tags", TAGS),
                ("except", TAGS),
                ("on", Formula),
                ("to", Formula),
                ("limit", Formula),
            ]],
        },
    ),
    with_fields(
        &["AddTag", "RemoveTag"],
        &["steps#Tags, events and cues"],
        Record {
            topics: &[COMMON, "steps#Tags, events and cues#`AddTag`"],
            fields: &[&[("tag", TAG), ("on", Formula)]],
        },
    ),
    with_fields(
        &["Send"],
        &["steps#Tags, events and cues"],
        Record {
            topics: &[COMMON, "steps#Tags, events and cues#`Send`"],
            fields: &[&[("event", TAG), ("on", Formula), ("source", Formula), ("amount", Formula), ("tags", TAGS)]],
        },
    ),
    with_fields(
        &["Cue"],
        &["steps#Tags, events and cues"],
        Record {
            topics: &[COMMON, "steps#Tags, events and cues#`Cue`"],
            fields: &[&[("tag", TAG), ("on", Formula), ("amount", Formula), ("at", Formula)]],
        },
    ),
    with_fields(
        &["Activate"],
        &["steps#Abilities"],
        Record {
            topics: &["talents#Free runs#|", COMMON, "steps#Abilities#`Activate`"],
            fields: &[&[
                ("ability", ABILITY),
                ("by", Formula),
                ("target", Formula),
                ("at", Formula),
                ("free", Flag),
                ("tags", TAGS),
            ]],
        },
    ),
    with_fields(
        &["CancelAbilities"],
        &["steps#Abilities"],
        Record {
            topics: &[COMMON, "steps#Abilities#`CancelAbilities`"],
            fields: &[&[("tags", TAGS), ("on", Formula)]],
        },
    ),
    with_fields(
        &["Grant"],
        &["steps#Abilities"],
        Record {
            topics: &[COMMON, "steps#Abilities#a grant of its own", "steps#Abilities#`Grant`"],
            fields: &[&[("ability", ABILITY), ("on", Formula), ("level", Formula), ("once", Flag), ("bound", Flag)]],
        },
    ),
    with_fields(
        &["Revoke"],
        &["steps#Abilities"],
        Record { topics: &[COMMON, "steps#Abilities#`Revoke`"], fields: &[&[("ability", ABILITY), ("on", Formula)]] },
    ),
    plain(&["Commit", "CommitCost", "CommitCooldown"], &["steps#Abilities"]),
    in_order(&["Pay"], &["steps#Abilities"], &[BY_ATTRIBUTE]),
];

const SHAPES: &[Variant] = &[
    plain(&["Everyone"], &["space#Areas"]),
    with_fields(
        &["Circle"],
        &["space#Areas"],
        Record { topics: &["space#Areas#`Circle("], fields: &[&[("center", Formula), ("radius", Formula)]] },
    ),
    with_fields(
        &["Cone"],
        &["space#Areas"],
        Record {
            topics: &["space#Areas#`Cone("],
            fields: &[&[("from", Formula), ("to", Formula), ("range", Formula), ("angle", Formula)]],
        },
    ),
    with_fields(
        &["Line"],
        &["space#Areas"],
        Record {
            topics: &["space#Areas#`Line("],
            fields: &[&[("from", Formula), ("to", Formula), ("width", Formula)]],
        },
    ),
];

const IN_SPACE: &[Variant] = &[
    with_fields(
        &["ForEach"],
        &["space#Areas"],
        Record {
            topics: &["space#Areas"],
            fields: &[&[
                ("in", Choice(&[SHAPES])),
                ("if", Formula),
                ("order", Formula),
                ("limit", Formula),
                ("once_each", Flag),
                ("as", Free),
                ("steps", STEPS),
                ("else", STEPS),
            ]],
        },
    ),
    with_fields(
        &["Move"],
        &["space#Moving"],
        Record {
            topics: &["space#Moving"],
            fields: &[&[
                ("to", Formula),
                ("speed", Formula),
                ("on", Formula),
                ("graph", Name(Kind::Graph)),
                ("bound", Flag),
            ]],
        },
    ),
    with_fields(
        &["Teleport"],
        &["space#Moving"],
        Record { topics: &["space#Moving#`Teleport"], fields: &[&[("to", Formula), ("on", Formula)]] },
    ),
    with_fields(
        &["Halt"],
        &["space#Moving"],
        Record { topics: &["space#Moving#`Halt"], fields: &[&[("on", Formula)]] },
    ),
    with_fields(
        &["Spawn"],
        &["space#Spawning"],
        Record {
            topics: &["space#Spawning"],
            fields: &[&[
                ("archetype", Name(Kind::Archetype)),
                ("at", Formula),
                ("lifetime", Formula),
                ("attributes", BY_ATTRIBUTE),
                ("as", Variable(Whose::Own)),
            ]],
        },
    ),
    with_fields(&["Despawn"], &["space#Spawning"], Record { topics: &[COMMON], fields: &[&[("on", Formula)]] }),
    with_fields(
        &["Launch"],
        &["space#Projectiles"],
        Record {
            topics: &["space#Projectiles"],
            fields: &[&[
                ("to", Formula),
                ("speed", Formula),
                ("from", Formula),
                ("range", Formula),
                ("radius", Formula),
                ("if", Formula),
                ("pierce", Formula),
                ("cue", TAG),
                ("on_hit", STEPS),
                ("on_miss", STEPS),
                ("on_end", STEPS),
            ]],
        },
    ),
    with_fields(
        &["Guide"],
        &["space#Graphs"],
        Record {
            topics: &["space#Graphs#`Guide"],
            fields: &[&[("graph", Name(Kind::Graph)), ("to", Formula), ("cue", TAG), ("on", Formula)]],
        },
    ),
];

const CASE: Record =
    Record { topics: &["steps#Variables and flow#`Choose"], fields: &[&[("if", Formula), ("steps", STEPS)]] };

const FLOW: &[Variant] = &[
    in_order(&["Set"], &["steps#Variables and flow"], &[Variable(Whose::Own), Formula]),
    with_fields(
        &["If"],
        &["steps#Variables and flow"],
        Record {
            topics: &["steps#Variables and flow#`If`"],
            fields: &[&[("cond", Formula), ("then", STEPS), ("else", STEPS)]],
        },
    ),
    in_order(&["Choose"], &["steps#Variables and flow"], &[List(&Value::Record(&CASE))]),
    with_fields(
        &["Repeat"],
        &["steps#Variables and flow"],
        Record {
            topics: &["steps#Variables and flow#`Repeat`"],
            fields: &[&[("steps", STEPS), ("times", Formula), ("while", Formula)]],
        },
    ),
    plain(&["Break", "End", "Cancel"], &["steps#Variables and flow"]),
    with_fields(
        &["Call"],
        &["steps#Variables and flow"],
        Record {
            topics: &["steps#Routines", "extensions#Using one#`as:", "steps#Variables and flow#`Call`"],
            fields: &[&[
                ("routine", Name(Kind::Routine)),
                ("extension", Name(Kind::Extension)),
                ("with", WITH),
                ("as", Variable(Whose::Own)),
            ]],
        },
    ),
];

const WAITS: &[Variant] = &[
    in_order(&["Wait", "WaitUntil"], &["steps#Waiting"], &[Formula]),
    in_order(&["WaitFor"], &["steps#Waiting"], &[Choice(&[SIGNALS])]),
    plain(&["WaitPress", "WaitRelease", "WaitTarget", "WaitForever"], &["steps#Waiting"]),
    in_order(&["Race", "Parallel"], &["steps#Waiting"], &[List(&STEPS)]),
    with_fields(
        &["Montage"],
        &["steps#Waiting"],
        Record {
            topics: &["steps#Waiting"],
            fields: &[&[("cue", TAG), ("length", Formula), ("notifies", Map(&Free, &STEPS)), ("rate", Formula)]],
        },
    ),
];

const INTERCEPTIONS: &[Variant] = &[
    in_order(&["TagEvent"], &["signals#Changing what is about to happen"], &[TAG]),
    plain(&["Refuse"], &["signals#Changing what is about to happen"]),
    with_fields(
        &["Redirect"],
        &["signals#Changing what is about to happen"],
        Record { topics: &["signals#Redirecting an effect"], fields: &[&[("to", Formula), ("source", Formula)]] },
    ),
];

const REFUSALS: &[Variant] = &[
    plain(
        &[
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
        ],
        &["abilities#Starting"],
    ),
    plain(&["Immune", "Chance", "Intercepted", "Overflow"], &["effects#Applying"]),
    plain(&["Limit"], &["signals#Chains"]),
];

pub const OF_SCRIPTS: &[Variant] = &[
    in_order(&["At", "Expect"], &["scenarios#Script steps"], &[Formula]),
    with_fields(
        &["Press"],
        &["scenarios#Script steps"],
        Record {
            topics: &["scenarios#Script steps#`Press("],
            fields: &[&[("ability", ABILITY), ("by", Formula), ("target", Formula), ("at", Formula)]],
        },
    ),
    with_fields(
        &["Release"],
        &["scenarios#Script steps"],
        Record { topics: &["scenarios#Script steps#`Release("], fields: &[&[("ability", ABILITY), ("by", Formula)]] },
    ),
    with_fields(
        &["Aim"],
        &["scenarios#Script steps"],
        Record {
            topics: &["scenarios#Script steps#`Aim("],
            fields: &[&[("by", Formula), ("target", Formula), ("at", Formula)]],
        },
    ),
    with_fields(
        &["Stop"],
        &["scenarios#Script steps"],
        Record { topics: &["scenarios#Script steps#`Stop("], fields: &[&[("ability", ABILITY), ("by", Formula)]] },
    ),
    with_fields(
        &["FinishTask"],
        &["scenarios#Script steps"],
        Record {
            topics: &["scenarios#Script steps#`FinishTask("],
            fields: &[&[("extension", Name(Kind::Extension)), ("by", Formula), ("result", Formula)]],
        },
    ),
    plain(&["ExpectAccepted"], &["scenarios#Script steps"]),
    in_order(&["ExpectRefused"], &["scenarios#Script steps"], &[Choice(&[REFUSALS])]),
    in_order(&["Measure"], &["scenarios#Script steps"], &[Free, Formula]),
];
