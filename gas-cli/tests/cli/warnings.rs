//! The warnings of `gas check`.

use crate::folder::Folder;

const SOUND: &str = r#"(
    tags: ["State.Stunned", "Debuff.Stun", "Event.Parry"],
    attribute_sets: {"Magic": (attributes: {
        "MaxMana": (base: 50), "Mana": (kind: Pool, base: "MaxMana", max: "MaxMana"),
    })},
    effects: {"Stun": (duration: Timed(1), tags: ["Debuff.Stun"], grants_tags: ["State.Stunned"])},
    abilities: {
        "Bash": (cost: {"Mana": 50}, cooldown: 1, blocked_tags: ["State"], steps: [Apply(effect: "Stun"), Send(event: "Event.Parry")]),
        "Shrug": (triggers: [(when: Event("Event"))], activate_if: "has(Cooldown.Bash)", steps: [Remove(tags: ["Debuff"])]),
    },
    archetypes: {"Knight": (attribute_sets: ["Magic"], abilities: ["Bash", "Shrug"])},
)"#;

fn warnings(edits: &[(&str, &str)], other_file: &str) -> Vec<String> {
    let text = edits.iter().fold(SOUND.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    });
    let folder = Folder::with("game.ron", text);
    folder.write("more.ron", format!("({other_file})"));
    let ran = folder.line("check .");
    assert_eq!(ran.code, 0, "{}", ran.err);
    ran.err.lines().filter_map(|line| line.strip_prefix("warning: ").map(String::from)).collect()
}

const NONE: [&str; 0] = [];

#[test]
fn a_tag_is_judged_by_where_it_is_tested() {
    assert_eq!(warnings(&[], ""), NONE);
    let as_label = [(r#""Debuff.Stun"], grants_tags: ["#, r#""Debuff.Stun", "#)];
    assert_eq!(warnings(&as_label, ""), ["the tag `State` is tested on an actor, but nothing grants it"]);
    assert_eq!(warnings(&as_label, r#"archetypes: {"Rock": (tags: ["State.Stunned"])}"#), NONE);
    assert_eq!(
        warnings(&[("Cooldown.Bash", "Wet")], r#"tags: ["Wet"]"#),
        ["the tag `Wet` is tested, but nothing grants it"]
    );
    assert_eq!(
        warnings(&[("[\"Debuff\"]", "[\"Curse\"]")], r#"tags: ["Curse"]"#),
        ["the tag `Curse` is tested, but nothing has it"]
    );
}

#[test]
fn an_event_needs_a_sender_and_a_listener() {
    assert_eq!(
        warnings(&[("Event(\"Event\")", "Event(\"Event.Dodge\")")], r#"tags: ["Event.Dodge"]"#),
        ["nobody hears the event `Event.Parry`", "the tag `Event.Dodge` is listened for, but nothing sends it"]
    );
}

#[test]
fn each_kind_of_definition_can_be_unused() {
    let spare = r#"tags: ["A.B"], attribute_sets: {"S": (attributes: {"N": ()})}, curves: {"c": (points: {1: 1})},
        functions: {"f": (value: 1)}, routines: {"r": (steps: [])}, abilities: {"Idle": (cooldown: 1)},
        effects: {"Base": (), "Loop": (extends: "Base", on_apply: [Apply(effect: "Loop")])}, archetypes: {"Root": ()}"#;
    let unused = [
        "tag `A.B`",
        "attribute set `S`",
        "attribute `N`",
        "curve `c`",
        "function `f`",
        "routine `r`",
        "ability `Idle`",
        "effect `Loop`",
    ];
    assert_eq!(warnings(&[], spare), unused.map(|it| format!("nothing uses the {it}")));
}

#[test]
fn a_cost_is_unpayable_only_if_nothing_could_raise_the_pool() {
    let dear = [("\"Mana\": 50}", "\"Mana\": [40, 51]}")];
    assert_eq!(warnings(&dear, ""), ["`Bash` costs 51 `Mana` at level 2, but nobody ever has more than 50 to spend"]);
    assert_eq!(warnings(&dear, r#"archetypes: {"Sage": (extends: "Knight", attributes: {"MaxMana": 60})}"#), NONE);
    assert_eq!(warnings(&[dear[0], ("kind: Pool,", "kind: Pool, min: -1,")], ""), NONE);
    let discount = r#"ability_modifiers: [(ability: "Bash", change: Cost("Mana"), value: -5)], duration"#;
    assert_eq!(warnings(&[dear[0], ("duration", discount)], ""), NONE);
    let growth = r#"modifiers: [(attribute: "MaxMana", value: 5), (attribute: "Mana", value: 5)]"#;
    assert_eq!(warnings(&dear, &format!(r#"effects: {{"Grow": ({growth})}}, allow: (unused: ["Grow"])"#)), NONE);
    assert_eq!(
        warnings(&[], r#"archetypes: {"Imp": (abilities: ["Bash"])}"#),
        ["`Bash` costs `Mana`, which `Imp` does not have"]
    );
}

#[test]
fn a_secret_that_travels_is_a_leak() {
    for (old, new, what) in [
        ("duration", r#"vars: {"n": "Luck"}, duration"#, "a variable"),
        ("Timed(1)", r#"Timed("Luck")"#, "a duration"),
        ("cooldown: 1", r#"cooldown: "Luck""#, "a cooldown"),
        ("(base: 50)", r#"(derive: "Luck")"#, "an attribute"),
        (r#"max: "MaxMana""#, r#"max: "Luck""#, "an attribute"),
        (r#"["Magic"],"#, r#"["Magic"], attributes: {"Mana": "Luck"},"#, "an attribute"),
    ] {
        let edits = [(r#""MaxMana": ("#, r#""Luck": (base: 50, visibility: Server), "MaxMana": ("#), (old, new)];
        let leak = format!("`Luck` has `visibility: Server`, but {what} made from it is sent to clients");
        assert_eq!(warnings(&edits, ""), [leak]);
        assert_eq!(warnings(&edits, r#"allow: (leak: ["Luck"])"#), NONE);
    }
}

#[test]
fn a_value_that_does_not_do_what_it_seems_to_is_a_slip() {
    let too_early = |lacking| format!("`n` is set when the ability is granted, and there is no `{lacking}` then");
    for (old, new, about, slip) in [
        ("duration", "chance: 25, duration", "Stun", "a chance of 25 always passes".into()),
        (
            "duration",
            r#"reactions: [(when: Event("Event"), chance: [1, 2], steps: [])], duration"#,
            "Stun",
            "a chance of 2 always passes".into(),
        ),
        (
            "Timed(1)",
            "Timed(0)",
            "Stun",
            "an effect that lasts 0 s is refused, unless something gives it a longer time".into(),
        ),
        ("cooldown: 1", r#"cooldown: 1, vars: {"n": "target.Mana"}"#, "Bash", too_early("target")),
        ("triggers", r#"vars: {"n": "event.amount"}, triggers"#, "Shrug", too_early("event")),
        (
            "steps: [Remove",
            r#"vars: {"combo": 0}, steps: [Set("cmobo", "combo + 1"), Remove"#,
            "Shrug",
            "nothing reads the variable `cmobo`".into(),
        ),
    ] {
        assert_eq!(warnings(&[(old, new)], ""), [slip]);
        assert_eq!(warnings(&[(old, new)], &format!(r#"allow: (slip: ["{about}"])"#)), NONE);
    }
    let sound = [
        ("duration", "chance: 1, duration"),
        ("cooldown: 1", r#"cooldown: 1, instancing: PerExecution, vars: {"n": "target.Mana"}"#),
        ("steps: [Remove", r#"vars: {"combo": 0}, steps: [Set("next", "combo + 1"), Set("combo", "next"), Remove"#),
    ];
    assert_eq!(warnings(&sound, ""), NONE);
}

#[test]
fn warnings_are_allowed_by_name_or_by_kind_and_denied_for_ci() {
    let folder = Folder::with("game.ron", r#"(tags: ["A", "B"], allow: (unused: ["A"], unheard: ["B"]))"#);
    let ran = folder.line("check .");
    assert!(ran.code == 0 && ran.out.ends_with("; 1 warning\n") && ran.err.contains(r#"`allow: (unused: ["B"])`"#));
    assert_eq!(folder.line("check . --deny-warnings").code, 1);
    assert!(folder.line("check . --deny-warnings --allow unused").ok().starts_with("ok"));
    folder.line("check . --allow everything").refused_with("never_granted");
    folder.write("more.ron", r#"(allow: (unused: ["Gone"]))"#);
    folder.line("check .").refused_with("there is no definition or tag named `Gone`");
}

#[test]
fn the_samples_have_none() {
    for sample in ["starter", "arena", "escape"] {
        let path = format!("{}/../assets/{sample}", env!("CARGO_MANIFEST_DIR"));
        Folder::empty().gas(&["check", &path, "--deny-warnings"]).ok();
    }
}

#[test]
fn a_negative_cost_can_fill_a_pool() {
    let is_unpayable = |rest: &str| {
        let text = format!(
            r#"(attribute_sets: {{"Fury": (attributes: {{"Rage": (kind: Pool)}})}},
            abilities: {{"Slam": (cost: {{"Rage": 5}}), "Rest": ({rest})}})"#
        );
        Folder::with("game.ron", text).line("check .").err.contains("`Slam` costs")
    };
    let rests = ["", r#"cost: {"Rage": -5}"#, r#"cost: {"Rage": [-5, -9]}"#, r#"steps: [Pay({"Rage": -5})]"#];
    assert_eq!(rests.map(is_unpayable), [true, false, false, false]);
}
