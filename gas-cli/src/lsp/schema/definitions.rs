//! A file, and the definitions in it.

use gas_core::tools::Kind;

use super::Value::{
    self, AnyName, Choice, Defines, Description, Flag, Formula, Free, List, Map, Name, Variable, Waypoint,
};
use super::steps::{ATTRIBUTE, BY_ATTRIBUTE, OP, SIGNALS, STEPS, TAG, TAGS};
use super::{Record, Variant, Whose, in_order, plain, with_fields};

type Fields = &'static [(&'static str, Value)];

const DESCRIBED: Fields = &[("description", Free)];
const WITH_DATA: Fields = &[("description", Description), ("data", Free)];
const VARS: Value = Map(&Variable(Whose::Own), &Formula);

pub const FILE: Record = Record {
    topics: &["README#Libraries and files"],
    fields: &[
        &[
            ("tags", TAGS),
            ("attribute_sets", Map(&Defines(Kind::AttributeSet), &Value::Record(&ATTRIBUTE_SET))),
            ("curves", Map(&Defines(Kind::Curve), &Value::Record(&CURVE))),
            ("functions", Map(&Defines(Kind::Function), &Value::Record(&FUNCTION))),
            ("routines", Map(&Defines(Kind::Routine), &Value::Record(&ROUTINE))),
            ("effects", Map(&Defines(Kind::Effect), &Value::Record(&EFFECT))),
            ("abilities", Map(&Defines(Kind::Ability), &Value::Record(&ABILITY))),
            ("archetypes", Map(&Defines(Kind::Archetype), &Value::Record(&ARCHETYPE))),
            ("graphs", Map(&Defines(Kind::Graph), &Value::Record(&GRAPH))),
            ("extensions", Map(&Defines(Kind::Extension), &Value::Record(&EXTENSION))),
            ("scenarios", Map(&Defines(Kind::Scenario), &Value::Record(&SCENARIO))),
            ("renames", Value::Record(&RENAMES)),
            ("allow", Value::Record(&ALLOW)),
            ("version", Free),
        ],
        DESCRIBED,
    ],
};

const ALLOW: Record = Record {
    topics: &["README#Warnings"],
    fields: &[&[
        ("unused", List(&AnyName)),
        ("never_granted", TAGS),
        ("unheard", TAGS),
        ("unpayable", List(&Name(Kind::Ability))),
        ("leak", List(&ATTRIBUTE)),
        ("slip", List(&Free)),
    ]],
};

const RENAMES: Record = Record {
    topics: &["README#Libraries and files#old names"],
    fields: &[&[
        ("tags", Map(&Free, &Name(Kind::Tag))),
        ("attributes", Map(&Free, &Name(Kind::Attribute))),
        ("attribute_sets", Map(&Free, &Name(Kind::AttributeSet))),
        ("curves", Map(&Free, &Name(Kind::Curve))),
        ("functions", Map(&Free, &Name(Kind::Function))),
        ("routines", Map(&Free, &Name(Kind::Routine))),
        ("effects", Map(&Free, &Name(Kind::Effect))),
        ("abilities", Map(&Free, &Name(Kind::Ability))),
        ("archetypes", Map(&Free, &Name(Kind::Archetype))),
        ("graphs", Map(&Free, &Name(Kind::Graph))),
        ("extensions", Map(&Free, &Name(Kind::Extension))),
        ("variables", Map(&Free, &Free)),
    ]],
};

const ATTRIBUTE_SET: Record = Record {
    topics: &["attributes#Attributes"],
    fields: &[
        &[
            ("attributes", Map(&Defines(Kind::Attribute), &Value::Record(&ATTRIBUTE_FIELDS))),
            ("reactions", List(&Value::Record(&REACTION))),
        ],
        WITH_DATA,
    ],
};

const ATTRIBUTE_FIELDS: Record = Record {
    topics: &["attributes#Kinds#|", "attributes#Fields"],
    fields: &[
        &[
            ("kind", Choice(&[&[plain(&["Stat", "Pool", "Meta"], &["attributes#Kinds"])]])),
            ("base", Formula),
            ("derive", Formula),
            ("min", Formula),
            ("max", Formula),
            ("on_max_change", Choice(&[&[plain(&["Clamp", "KeepRatio", "KeepMissing"], &["attributes#Fields"])]])),
            ("visibility", Choice(&[&[plain(&["Everyone", "Owner", "Server"], &["attributes#Fields#`visibility`"])]])),
        ],
        WITH_DATA,
    ],
};

const REACTION: Record = Record {
    topics: &["signals#Reactions"],
    fields: &[
        &[
            ("when", Choice(&[SIGNALS])),
            ("steps", STEPS),
            ("if", Formula),
            ("chance", Formula),
            ("cooldown", Formula),
            ("priority", Formula),
        ],
        DESCRIBED,
    ],
};

const CURVE: Record = Record {
    topics: &["formulas#Curves and functions"],
    fields: &[
        &[
            ("points", Map(&Free, &Free)),
            ("file", Free),
            ("column", Free),
            ("row", Free),
            ("by", Free),
            ("decimals", Choice(&[&[plain(&["Point", "Comma"], &["formulas#Curves and functions"])]])),
            ("interpolation", Choice(&[&[plain(&["Linear", "Step"], &["formulas#Curves and functions"])]])),
        ],
        DESCRIBED,
    ],
};

const FUNCTION: Record = Record {
    topics: &["formulas#Curves and functions"],
    fields: &[&[("value", Formula), ("params", List(&Free))], DESCRIBED],
};

const ROUTINE: Record =
    Record { topics: &["steps#Routines"], fields: &[&[("steps", STEPS), ("params", List(&Free))], DESCRIBED] };

const EFFECT: Record = Record {
    topics: &[
        "effects#Parameters and variables#|",
        "effects#Fields of any effect",
        "effects#Fields of a lasting effect",
    ],
    fields: &[
        &[
            (
                "duration",
                Choice(&[&[
                    plain(&["Instant", "Infinite"], &["effects#Fields of any effect"]),
                    in_order(&["Timed"], &["effects#Fields of any effect"], &[Formula]),
                ]]),
            ),
            ("extends", Name(Kind::Effect)),
            ("tags", TAGS),
            ("params", List(&Free)),
            ("vars", VARS),
            ("modifiers", List(&Value::Record(&MODIFIER))),
            ("apply_if", Formula),
            ("chance", Formula),
            ("removes", TAGS),
            ("cancels_abilities", TAGS),
            ("cues", TAGS),
            ("grants_tags", TAGS),
            ("period", Value::Record(&PERIOD)),
            ("stacking", Value::Record(&STACKING)),
            ("reactions", List(&Value::Record(&REACTION))),
            ("active_if", Formula),
            ("remove_if", Formula),
            ("immunity", TAGS),
            ("suspends", TAGS),
            ("blocks_abilities", TAGS),
            ("grants_abilities", List(&Value::Record(&GRANT))),
            ("ability_modifiers", List(&Value::Record(&TALENT))),
            ("aura", Value::Record(&AURA)),
            ("on_apply", STEPS),
            ("on_overflow", STEPS),
            ("on_expire", STEPS),
            ("on_remove", STEPS),
            ("on_end", STEPS),
        ],
        WITH_DATA,
    ],
};

const ADJUSTMENT: Fields =
    &[("value", Formula), ("op", OP), ("if", Formula), ("per_stack", Flag), ("strongest_of", Free), ("channel", Free)];

const MODIFIER: Record =
    Record { topics: &["attributes#Modifiers"], fields: &[&[("attribute", ATTRIBUTE)], ADJUSTMENT] };

const CHANGES: &[Variant] = &[
    in_order(&["Cost"], &["talents#Changing an ability's figures"], &[ATTRIBUTE]),
    plain(&["Cooldown", "Charges", "Range", "Level"], &["talents#Changing an ability's figures"]),
    in_order(&["Var"], &["talents#Changing an ability's figures"], &[Variable(Whose::Talent)]),
];

const TALENT: Record = Record {
    topics: &["attributes#Modifiers#|", "talents#Changing an ability's figures"],
    fields: &[&[("ability", Name(Kind::Ability)), ("tags", TAGS), ("change", Choice(&[CHANGES]))], ADJUSTMENT],
};

const PERIOD: Record = Record {
    topics: &["effects#Ticks"],
    fields: &[&[
        ("every", Formula),
        ("modifiers", List(&Value::Record(&MODIFIER))),
        ("steps", STEPS),
        ("cues", TAGS),
        ("tick_at_start", Flag),
        ("partial", Flag),
        ("on_resume", Choice(&[&[plain(&["Keep", "Reset", "TickAndReset"], &["effects#Ticks"])]])),
    ]],
};

const STACKING: Record = Record {
    topics: &["effects#Stacking"],
    fields: &[&[
        ("per", Choice(&[&[plain(&["Target", "Source"], &["effects#Stacking#| `per`"])]])),
        ("limit", Formula),
        (
            "duration",
            Choice(&[&[
                plain(&["Refresh", "Keep", "Extend"], &["effects#Stacking#| `duration`"]),
                in_order(&["Carry"], &["effects#Stacking"], &[Formula]),
            ]]),
        ),
        ("period", Choice(&[&[plain(&["Keep", "Reset"], &["effects#Stacking#| `period`"])]])),
        ("expiry", Choice(&[&[plain(&["All", "One", "Renew"], &["effects#Stacking#| `expiry`"])]])),
        ("overflow", Choice(&[&[plain(&["Refresh", "Refuse", "Clear"], &["effects#Stacking#| `overflow`"])]])),
    ]],
};

const GRANT: Record = Record {
    topics: &["effects#Granting abilities"],
    fields: &[&[
        ("ability", Name(Kind::Ability)),
        ("level", Formula),
        ("when_lost", Choice(&[&[plain(&["Cancel", "Finish", "Keep"], &["effects#Granting abilities"])]])),
    ]],
};

const AURA: Record = Record {
    topics: &["space#Auras"],
    fields: &[&[("radius", Formula), ("effect", Name(Kind::Effect)), ("if", Formula), ("linger", Formula)]],
};

const TARGETS: &[Variant] = &[
    with_fields(
        &["Actor"],
        &["abilities#Targets"],
        Record { topics: &["abilities#Targets"], fields: &[&[("range", Formula), ("if", Formula)]] },
    ),
    with_fields(
        &["Point"],
        &["abilities#Targets"],
        Record { topics: &["abilities#Targets#`Point"], fields: &[&[("range", Formula)]] },
    ),
];

const ABILITY: Record = Record {
    topics: &[
        "abilities#Cooldowns#|",
        "abilities#Network fields#|",
        "abilities#Runs and variables#|",
        "abilities#Targets#|",
        "abilities#Fields#condition",
        "abilities#Triggers#is a list",
        "abilities#Queued presses",
        "abilities#Runs and variables#`retrigger",
        "abilities#Runs and variables#names values",
        "abilities#Fields",
    ],
    fields: &[
        &[
            ("steps", STEPS),
            ("on_cancel", STEPS),
            ("on_end", STEPS),
            ("tags", TAGS),
            ("grants_tags", TAGS),
            ("required_tags", TAGS),
            ("blocked_tags", TAGS),
            ("blocks_abilities", TAGS),
            ("cancels_abilities", TAGS),
            ("activate_if", Formula),
            ("cancel_if", Formula),
            ("target", Choice(&[TARGETS])),
            ("cost", BY_ATTRIBUTE),
            ("cost_effect", Name(Kind::Effect)),
            ("cooldown", Formula),
            ("charges", Formula),
            ("cooldown_tags", TAGS),
            ("cooldown_effects", List(&Name(Kind::Effect))),
            ("vars", VARS),
            (
                "instancing",
                Choice(&[&[plain(&["PerActor", "PerExecution", "NonInstanced"], &["abilities#Runs and variables"])]]),
            ),
            ("retrigger", Flag),
            ("triggers", List(&Value::Record(&TRIGGER))),
            ("queue", Formula),
            (
                "net_execution",
                Choice(&[&[plain(
                    &["LocalPredicted", "ServerInitiated", "ServerOnly", "LocalOnly"],
                    &["abilities#Network fields#`net_execution"],
                )]]),
            ),
            (
                "net_security",
                Choice(&[&[plain(
                    &["ClientOrServer", "ServerOnlyExecution", "ServerOnlyTermination", "ServerOnly"],
                    &["abilities#Network fields#`net_security"],
                )]]),
            ),
            ("replicate", Flag),
            ("extends", Name(Kind::Ability)),
        ],
        WITH_DATA,
    ],
};

const TRIGGER: Record = Record {
    topics: &["abilities#Triggers"],
    fields: &[&[
        (
            "when",
            Choice(&[
                SIGNALS,
                &[
                    plain(&["Granted"], &["abilities#Triggers"]),
                    in_order(&["TagPresent"], &["abilities#Triggers"], &[TAG]),
                ],
            ]),
        ),
        ("if", Formula),
    ]],
};

const RECIPE: Fields = &[
    ("attribute_sets", List(&Name(Kind::AttributeSet))),
    ("attributes", BY_ATTRIBUTE),
    ("tags", TAGS),
    ("effects", List(&Name(Kind::Effect))),
    ("abilities", List(&Name(Kind::Ability))),
    ("ability_levels", Map(&Name(Kind::Ability), &Formula)),
    ("team", Formula),
    ("radius", Formula),
    ("replication", Choice(&[&[plain(&["Full", "Mixed", "Minimal"], &["scenarios#Archetypes"])]])),
];

const ARCHETYPE: Record =
    Record { topics: &["scenarios#Archetypes"], fields: &[&[("extends", Name(Kind::Archetype))], RECIPE, WITH_DATA] };

const ACTOR: Record = Record {
    topics: &["scenarios#Archetypes", "scenarios#Scenarios"],
    fields: &[&[("archetype", Name(Kind::Archetype)), ("position", Free)], RECIPE, DESCRIBED],
};

const SCENARIO: Record = Record {
    topics: &["scenarios#Scenarios"],
    fields: &[
        &[
            ("actors", Map(&Free, &Value::Record(&ACTOR))),
            ("script", STEPS),
            ("seed", Free),
            ("rolls", List(&Free)),
            ("stand_ins", Map(&Name(Kind::Extension), &Formula)),
            ("featured", Flag),
        ],
        DESCRIBED,
    ],
};

const GRAPH: Record = Record {
    topics: &["space#Graphs"],
    fields: &[&[("nodes", Map(&Free, &Value::Record(&NODE))), ("auto_link", Free), ("walls", List(&Free))], WITH_DATA],
};

const NODE: Record = Record {
    topics: &["space#Graphs#`nodes`"],
    fields: &[&[("position", Free), ("links", List(&Waypoint)), ("tags", TAGS)], DESCRIBED],
};

const TYPE: Value =
    Choice(&[&[plain(&["Number", "Boolean", "Actor", "Point", "Effect", "Ability"], &["extensions#Fields"])]]);

/// A function's `stand_in` is a formula; any other is a list of steps.
const EXTENSION: Record = Record {
    topics: &["extensions#Fields"],
    fields: &[
        &[
            ("kind", Choice(&[&[plain(&["Function", "Step", "Task"], &["extensions#Using one"])]])),
            ("params", Map(&Free, &TYPE)),
            ("returns", TYPE),
            ("stand_in", STEPS),
        ],
        WITH_DATA,
    ],
};
