//! Random valid games that combine the language's features, each drawn from a seed.
//!
//! Live formulas read only what comes earlier in this order, so none can feed itself: `Calm` tags and `Power`, which
//! `Low` effects give; `Hot` tags, `MaxHealth` and `Speed`, which `High` effects give; `Health`. Nothing begins after 8 s,
//! when the script ends all that lasts.

use rand_core::{Rng, SeedableRng};

/// Effects `Low0` to `Low3`, `High0` to `High3` and abilities `Act0` to `Act3` each grant the tag with their number.
pub const OF_EACH: usize = 4;
pub const ACTORS: [&str; 3] = ["ana", "bo", "cy"];
/// Steps inside steps. Past it, a rule takes its first choice, which is its simplest.
const DEEPEST: usize = 4;

/// `<name>` is one of a rule's choices, `<name?>` that or nothing, and `<name*>` one to three. `$` is the other actor.
const RULES: &[(&str, &[&str])] = &[
    ("n", &["0", "1", "2", "3"]),
    ("count", &["1", "2", "3"]),
    ("seconds", &["0.5", "0.1", "0.25", "1", "1.5", "2", "0.333333"]),
    ("size", &["5", "1", "12.5", "40", "130"]),
    ("point", &["(0, 0)", "(4, 0)", "(-3, 2.5)", "(1, 5)"]),
    ("who", &["self", "$"]),
    ("effect", &["Low<n>", "High<n>", "High<n>", "Strike"]),
    ("kind", &["Kind", "Kind.Low", "Kind.High", "Calm.T<n>", "Hot.T<n>"]),
    ("amount", &["<size>", "<who>.Power", "<size> * random()", "Health / 3", "<who>.effects(Kind) + 1"]),
    ("early", &["<who>.has(Calm.T<n>)", "!<who>.has(Calm)", "<who>.Power > 12", "<who>.count(Calm) < 2"]),
    ("live", &["<early>", "<who>.has(Hot.T<n>)", "<who>.Health < 50", "<who>.has(Busy.T<n>)", "Mana < 30"]),
    ("test", &["<live>", "random() < 0.5", "distance(self, $) < 4", "<who>.stacks(Low<n>) > 1"]),
    (
        "step",
        &[
            r#"Cue(tag: "Cue.Flash", on: "<who>"),"#,
            r#"Modify(attribute: "Damage", value: "<amount>", on: "<who>"),"#,
            r#"Modify(attribute: "Health", value: "<amount>", on: "<who>"),"#,
            r#"Modify(attribute: "Mana", value: "<size> - <amount>"),"#,
            r#"Apply(effect: "<effect>", on: "<who>"),"#,
            r#"Apply(effect: "High<n>", on: "<who>", stacks: <count>, duration: <seconds>),"#,
            r#"Remove(tags: ["<kind>"], on: "<who>", limit: <count>),"#,
            r#"Remove(effect: "Low<n>", on: "<who>", stacks: 1),"#,
            r#"Extend(tags: ["<kind>"], on: "<who>", seconds: "<seconds> - 1"),"#,
            r#"Transfer(tags: ["<kind>"], to: "$", limit: 1),"#,
            r#"Send(event: "Event.Ping", on: "<who>", amount: <size>),"#,
            r#"Activate(ability: "Act<n>", target: "$"),"#,
            r#"CancelAbilities(tags: ["Act"], on: "<who>"),"#,
            r#"Teleport(on: "<who>", to: <point>),"#,
            r#"If(cond: "<test>", then: [<step*>], else: [<step>]),"#,
            r#"ForEach(in: Circle(center: "self", radius: 5), order: "it.Health", limit: 2, steps: [Apply(effect: "<effect>", on: "it")]),"#,
        ],
    ),
    (
        "signal",
        &[
            r#"Received("Damage")"#,
            r#"Dealt("Damage")"#,
            r#"Event("Event.Ping")"#,
            r#"Changed("Health")"#,
            r#"TagAdded("Hot")"#,
            r#"TagRemoved("Calm")"#,
            r#"EffectApplied("<kind>")"#,
            r#"EffectRemoved("<kind>")"#,
            r#"AbilityEnded("Act")"#,
        ],
    ),
    (
        "reaction",
        &[
            r#"(when: <signal>, cooldown: <seconds>, steps: [<step*>]),"#,
            r#"(when: <signal>, if: "<test>", chance: 0.5, cooldown: 0.1, priority: <n>, steps: [<step>]),"#,
            r#"(when: Incoming("Damage"), steps: [Set("event.amount", "event.amount - <size>")]),"#,
            r#"(when: IncomingEffect("<kind>"), chance: 0.3, steps: [Refuse]),"#,
        ],
    ),
    ("duration", &["Timed(<seconds>)", "Timed(3)", "Infinite"]),
    ("per", &["Target", "Source"]),
    ("restack", &["", "duration: Keep", "duration: Extend", "duration: Carry(0.3)", "expiry: One", "expiry: Renew"]),
    ("overflow", &["Refresh", "Refuse", "Clear"]),
    (
        "lifetime",
        &[
            "duration: <duration>,",
            "duration: <duration>, stacking: (per: <per>, limit: 3, overflow: <overflow>),",
            "duration: Timed(<seconds>), stacking: (per: <per>, limit: 4, <restack>),",
        ],
    ),
    (
        "period",
        &[
            r#"period: (every: <seconds>, modifiers: [(attribute: "Damage", value: "<amount>")]),"#,
            "period: (every: <seconds>, tick_at_start: true, steps: [<step>]),",
        ],
    ),
    ("hook", &["on_apply: [<step>],", "on_remove: [<step>],", "on_end: [<step>],"]),
    (
        "reach",
        &[
            r#"remove_if: "<live>","#,
            r#"immunity: ["Hot.T<n>"],"#,
            r#"removes: ["Hot.T<n>"],"#,
            r#"blocks_abilities: ["Act"],"#,
            r#"cancels_abilities: ["Act"],"#,
            r#"grants_abilities: [(ability: "Extra")],"#,
            r#"aura: (radius: 4, if: "it != self", effect: "Glow", linger: <seconds>),"#,
        ],
    ),
    ("reactions", &["reactions: [<reaction*>],"]),
    (
        "lasting",
        &[
            r#"apply_if: "time < 8 && effects(Kind) < 6", cues: ["Cue.Shine"], <lifetime> <period?> <hook?> <reach?> <reactions?>"#,
        ],
    ),
    (
        "scaling",
        &[
            "value: <size>",
            "value: -3",
            "op: Increase, value: 0.2",
            "op: Multiply, value: 0.5",
            "op: Override, value: 15",
        ],
    ),
    ("suspends", &[r#"suspends: ["Hot.T<n>"],"#]),
    ("active_if", &[r#"active_if: "<early>","#]),
    ("raised", &["MaxHealth", "Speed"]),
    ("low", &[r#"modifiers: [(attribute: "Power", <scaling>)], <suspends?> <lasting>"#]),
    (
        "high",
        &[
            r#"modifiers: [(attribute: "<raised>", <scaling>)], <active_if?> <lasting>"#,
            r#"modifiers: [(attribute: "<raised>", value: "source.Power", if: "<early>")], <active_if?> <lasting>"#,
        ],
    ),
    (
        "deed",
        &[
            "Wait(<seconds>),",
            "<step>",
            "<step>",
            "WaitRelease,",
            "WaitFor(<signal>),",
            r#"WaitUntil("<live>"),"#,
            "Race([[<deed*>], [Wait(<seconds>), <step>]]),",
            "Parallel([[<deed*>], [<deed>]]),",
            "Repeat(times: <count>, steps: [<deed>]),",
            r#"Montage(cue: "Cue.Shine", length: 1, notifies: {0.3: [<step>]}),"#,
            r#"Apply(effect: "High<n>", on: "<who>", bound: true),"#,
            r#"Move(to: <point>, speed: "Speed"),"#,
            r#"Pay({"Mana": <size>}),"#,
            r#"Spawn(archetype: "Wisp", at: <point>, lifetime: <seconds>),"#,
            r#"Launch(to: "target", speed: 6, range: 12, on_hit: [Apply(effect: "<effect>", on: "it")]),"#,
            r#"Launch(to: <point>, speed: 9, radius: 1, pierce: 1, on_hit: [Apply(effect: "Strike", on: "it")]),"#,
        ],
    ),
    (
        "manner",
        &[
            "retrigger: true,",
            "instancing: PerExecution,",
            "charges: 2,",
            "queue: 0.5,",
            "replicate: true,",
            "net_execution: ServerInitiated,",
            "net_execution: ServerOnly,",
        ],
    ),
    (
        "bar",
        &[
            r#"cancel_if: "<live>","#,
            r#"blocked_tags: ["Hot.T<n>"],"#,
            r#"cancels_abilities: ["Act"],"#,
            r#"blocks_abilities: ["Act"],"#,
        ],
    ),
    ("trigger", &["triggers: [(when: <signal>)],"]),
    ("ending", &["on_cancel: [<step>],", "on_end: [<step>],"]),
    (
        "ability",
        &[
            r#"activate_if: "time < 8", cooldown: "0.4 + <seconds>", cost: {"Mana": <count>}, <manner?> <bar?> <trigger?> <ending?> steps: [<deed*> <deed*>]"#,
        ],
    ),
    ("keep", &["Clamp", "KeepRatio", "KeepMissing"]),
    ("actor", &ACTORS),
    (
        "order",
        &[
            r#"Press(ability: "Act<n>", by: "<actor>", target: "<actor>"),"#,
            r#"Press(ability: "Act<n>", by: "ana", target: "bo"),"#,
            r#"Press(ability: "Extra", by: "<actor>"),"#,
            r#"Release(ability: "Act<n>", by: "<actor>"),"#,
            r#"Stop(ability: "Act<n>", by: "<actor>"),"#,
            r#"Apply(effect: "<effect>", on: "<actor>", source: "<actor>"),"#,
            r#"Apply(effect: "<effect>", on: "<actor>", source: "<actor>"),"#,
        ],
    ),
    ("exit", &[r#"Despawn(on: "cy"),"#]),
];

struct Writer(rand_pcg::Pcg64Mcg);

impl Writer {
    fn below(&mut self, limit: usize) -> usize {
        (self.0.next_u64() % limit as u64) as usize
    }

    fn expand(&mut self, pattern: &str, depth: usize) -> String {
        let mut parts = pattern.split('<');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            // A comparison has a space after its sign.
            let Some((call, rest)) = part.split_once('>').filter(|_| !part.starts_with(' ')) else {
                text += &format!("<{part}");
                continue;
            };
            let name = call.trim_end_matches(['?', '*']);
            let choices = RULES.iter().find(|rule| rule.0 == name).unwrap_or_else(|| panic!("no rule `{name}`")).1;
            let times = match &call[name.len()..] {
                "?" => self.below(2),
                "*" => 1 + self.below(3),
                _ => 1,
            };
            let nests = usize::from(matches!(name, "step" | "deed"));
            for _ in 0..times {
                let choice = if depth + nests > DEEPEST { 0 } else { self.below(choices.len()) };
                text += &self.expand(choices[choice], depth + nests);
            }
            text += rest;
        }
        text
    }

    /// A definition for each number, which stands for `#`.
    fn each(&mut self, pattern: &str, other: &str) -> String {
        let definition = |nth: usize| self.expand(pattern, 0).replace('#', &nth.to_string()).replace('$', other) + "\n";
        (0..OF_EACH).map(definition).collect()
    }
}

/// A library with one scenario, by whose end nothing should be left but its actors.
pub fn game(seed: u64) -> String {
    let mut writer = Writer(SeedableRng::seed_from_u64(seed));
    let tags = writer.each(r#""Calm.T#", "Hot.T#", "Busy.T#","#, "");
    let lows = writer.each(r#""Low#": (tags: ["Kind.Low"], grants_tags: ["Calm.T#"], <low>),"#, "source");
    let highs = writer.each(r#""High#": (tags: ["Kind.High"], grants_tags: ["Hot.T#"], <high>),"#, "source");
    let abilities = writer.each(r#""Act#": (tags: ["Act"], grants_tags: ["Busy.T#"], <ability>),"#, "target");
    let (keep, reactions) = (writer.expand("<keep>", 0), writer.expand("<reaction*>", 0).replace('$', "event.source"));
    let mut script = String::from_iter((1..=30).map(|nth| {
        let exit = if nth == 22 { "<exit?>" } else { "" };
        writer.expand(&format!("At({}), {exit} <order*>\n", f64::from(nth) / 4.0), 0)
    }));
    script += "At(8),\n";
    for actor in ACTORS.repeat(2) {
        script += &format!(r#"CancelAbilities(tags: ["Act"], on: "{actor}"), Remove(tags: ["Kind"], on: "{actor}"),"#);
    }
    format!(
        r#"(
tags: ["Kind.Low", "Kind.High", "Act", "Event.Ping", "Cue.Flash", "Cue.Shine", {tags}],
attribute_sets: {{"Body": (
attributes: {{
"Power": (base: 10), "Speed": (base: 4, min: 1, max: 20), "MaxHealth": (base: 100, min: 1), "Damage": (kind: Meta),
"Health": (kind: Pool, base: "MaxHealth", min: 0, max: "MaxHealth", on_max_change: {keep}, visibility: Everyone),
"Mana": (kind: Pool, base: 100, min: 0, max: 100),
}},
reactions: [(when: Received("Damage"), steps: [Modify(attribute: "Health", value: "-event.amount")]), {reactions}],
)}},
effects: {{
"Strike": (modifiers: [(attribute: "Damage", value: "source.Power")], cues: ["Cue.Flash"]),
"Glow": (duration: Infinite, modifiers: [(attribute: "Speed", value: 1)]),
{lows}{highs}}},
abilities: {{
"Extra": (tags: ["Act"], steps: [Wait(1), Cue(tag: "Cue.Flash")]),
{abilities}}},
archetypes: {{
"Wisp": (attribute_sets: ["Body"]),
"Hero": (attribute_sets: ["Body"], abilities: ["Act0", "Act1", "Act2", "Act3"]),
}},
scenarios: {{"game {seed}": (
seed: {seed},
actors: {{"ana": (archetype: "Hero"), "bo": (archetype: "Hero", position: (3, 0)), "cy": (archetype: "Hero", position: (0, 6))}},
script: [
{script}
At(14), Expect("faults() >= 0"),
],
)}},
)"#
    )
}

/// Checks the games that `GAS_GAMES` names, as in `0..5000`, or else the first `usually`. A failure prints its game.
pub fn for_each(usually: u64, mut check: impl FnMut(&gas_core::Library, u64)) {
    let mut failed = Vec::new();
    for seed in crate::seeds("GAS_GAMES", usually) {
        let attempt = std::panic::AssertUnwindSafe(|| check(&crate::library(&game(seed)), seed));
        failed.extend(std::panic::catch_unwind(attempt).is_err().then_some(seed));
    }
    failed.first().into_iter().for_each(|&seed| println!("{}", game(seed)));
    assert!(failed.is_empty(), "these games fail: {failed:?}");
}
