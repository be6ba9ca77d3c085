//! What a designer reads when something is wrong.

use gas_core::{Library, PlayOptions};

fn errors(files: &[&str]) -> String {
    Library::from_sources(files.iter().zip(["a.ron", "b.ron", "c.ron"]).map(|(text, name)| (name, *text)))
        .unwrap_err()
        .to_string()
}

fn failures(script: &str) -> String {
    let library = gas_tests::library(&format!(
        r#"(
    attribute_sets: {{"Vitals": (attributes: {{"Health": (kind: Pool, base: 100)}})}},
    effects: {{"Never": (apply_if: false)}},
    scenarios: {{"it": (actors: {{"bo": (attribute_sets: ["Vitals"])}}, script: [
        {script}
    ])}},
)"#
    ));
    let outcome = library.scenario("it").unwrap().play(PlayOptions::default());
    outcome.failures.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_underline_is_in_place_inside_a_formula_after_wide_characters_and_tabs() {
    let text = "(\n\tattribute_sets: {\"体\": (attributes: {\"生命值\": (), \"力量\": (derive: \"生命值 * 2 + 生命直\")})},\n)";
    insta::assert_snapshot!(errors(&[text]));
}

#[test]
fn a_habit_is_met_with_help_for_its_cause() {
    for (field, help) in [
        (r#"activate_if: "has("Cooldown")""#, "names in a formula take no quotes"),
        (r#"activate_if: "has(\"Cooldown\")""#, "names in a formula take no quotes"),
        ("steps: [Wait(seconds: 0.5)]", "give the values alone"),
        (r#"steps: [Teleport(to: "(1,2)")]"#, "`point(1, 2)`"),
        ("steps: [Apply(effect: \"Sta\u{308}rkung\")]", "an accent as a character of its own"),
    ] {
        let errors = errors(&[&format!(r#"(effects: {{"Stärkung": ()}}, abilities: {{"A": ({field})}})"#)]);
        assert!(errors.contains(help), "{errors}");
    }
}

#[test]
fn a_column_counts_escapes_as_they_are_written() {
    let error =
        Library::from_sources([("a.ron", r#"(effects: {"A": (chance: "1\t+\u{20}\x32 * Powr")})"#)]).unwrap_err();
    assert_eq!(error.diagnostics()[0].location().unwrap().to_string(), "a.ron:1:44");
    let continued = Library::from_sources([("a.ron", "(effects: {\"A\": (chance: \"1 + \\\n    2 * Powr\")})")]);
    assert_eq!(continued.unwrap_err().diagnostics()[0].location().unwrap().to_string(), "a.ron:2:9");
}

#[test]
fn every_independent_mistake_is_reported_in_one_run_and_no_dependent_one() {
    let broken = r#"(effects: {"Slow": (duration: Timed(1) tags: [])})"#;
    let others = r#"(
    tags: ["State.Stunned"],
    effects: {
        "Daze": (durration: Timed(2), grants_tags: ["Stunned"], stacking: (per: Taget)),
        "Child": (extends: "Daze", on_apply: [Apply(effect: "Slow"), Set("x", "1 +"), Set("y", "x * 2")]),
    },
)"#;
    insta::assert_snapshot!(errors(&[broken, others]));
}

#[test]
fn a_loop_is_named_with_each_place_that_is_part_of_it() {
    let text = r#"(
    tags: ["State.Strong"],
    attribute_sets: {"Body": (attributes: {"Power": (), "Might": (derive: "Power * 2")})},
    effects: {
        "Pride": (duration: Infinite, active_if: "Might > 10", grants_tags: ["State.Strong"]),
        "Zeal": (duration: Infinite, modifiers: [(attribute: "Power", value: 5, if: "has(State)")]),
    },
)"#;
    insta::assert_snapshot!(errors(&[text]));
}

#[test]
fn a_mistake_in_a_function_shows_the_use_that_brought_it_out() {
    let text = r#"(
    functions: {"far": (value: "distance(self, target) > 5")},
    effects: {"Snipe": (apply_if: "far")},
)"#;
    insta::assert_snapshot!(errors(&[text]));
}

#[test]
fn slips_of_syntax_are_explained() {
    let slips = [
        ("(tags: [“A”])", "word processor"),
        ("(tags: [\"A\" \"B\"])", "comma may be missing"),
        ("(abilities: {\"A\": (cooldown: 4 cost: {})})", "comma may be missing"),
        ("(abilities: {\"A\": (cooldown: 4s)})", "takes no unit"),
        ("(abilities: {\"A\": (cooldown: 1.5 seconds, cost: {})})", "takes no unit"),
        ("(abilities: {\"A\": (steps: [Wait(500ms)])})", "takes no unit"),
        ("(tags: [\"A\"]", "ends before every bracket is closed"),
        ("(tags: [\"A\"))", "of the kind that was last opened"),
        ("(tags: [\"A])", "no closing `\"`"),
        ("(tags: ['Abc'])", "double quotes"),
        ("(tags: [A])", "write \"A\""),
        ("(tags:\u{a0}[])", "U+00A0"),
        ("tags: []", "outside the file's `( )`"),
        ("{\"tags\": []}", "expected a file in `( )`"),
        ("(tags: [])) ", "one too many"),
        ("(effects: {\"A\": (chance: 25%)})", "goes in quotes"),
        ("(effects: {\"A\": (chance: \"0,5\")})", "decimals take a point"),
        ("(effects: {\"A\": (apply_if: \"level = 2\")})", "write `==`"),
        ("(effects: {\"A\": (duration: 5)})", "it can be `Instant`, `Timed`, `Infinite`"),
        ("(effects: {\"A\": (duration: \"Infinite\")})", "without quotes"),
        ("(effects: {\"A\": (chance: inf)})", "`inf` is not a decimal number"),
        ("(effects: {\"A\": (chance: 1e30)})", "too large"),
        ("(effects: (\"A\": ()))", "`{ }` holds entries"),
    ];
    for (text, advice) in slips {
        assert!(errors(&[text]).contains(advice), "{text} gives\n{}", errors(&[text]));
    }
}

#[test]
fn no_damage_to_a_file_panics_or_shows_a_rust_name() {
    let text = ["base.ron", "mechanics/hold-to-charge.ron"]
        .map(|name| std::fs::read_to_string(gas_tests::in_repository(&format!("tests/cases/{name}"))).unwrap());
    let mut refused = 0;
    for (at, _) in text[1].char_indices().step_by(7) {
        for insertion in ["", "(", "]", "\"", "é", "-", ".", "None", "'", "r#", "..", "\\"] {
            let damaged = format!("{}{insertion}{}", &text[1][..at], &text[1][at + 1..]);
            let Err(error) = Library::from_sources([("base.ron", &text[0]), ("damaged.ron", &damaged)]) else {
                continue;
            };
            let report = error.to_string();
            assert!(
                !["Vec<", "Option<", "struct", "enum", "f64", "i64", "u32", "::"]
                    .iter()
                    .any(|name| report.contains(name) && !damaged.contains(name)),
                "{report}"
            );
            refused += 1;
        }
    }
    assert!(refused > 2000);
}

#[test]
fn a_failed_expectation_shows_each_side() {
    insta::assert_snapshot!(failures(
        r#"At(2), Expect("bo.Health - 1 == 2 * 40"), Expect("time > 1 && bo.Health < 50")"#
    ));
}

#[test]
fn a_refusal_that_the_script_did_not_check_is_named_at_the_next_failure() {
    let refused = r#"At(1), Apply(effect: "Never", on: "bo"), At(2)"#;
    let hints = |rest: &str| {
        let failures = failures(&format!("{refused}, {rest}"));
        failures.matches("at 1 s a step of the script was refused with `Condition`").count()
    };
    assert_eq!(hints("Expect(false), Expect(false)"), 1);
    assert_eq!(hints("ExpectRefused(Condition), Expect(false)"), 0);
    assert_eq!(hints("ExpectAccepted, Expect(false)"), 0);
}

#[test]
fn a_part_of_a_name_suggests_the_one_name_that_has_it() {
    let library = gas_tests::library(r#"(scenarios: {"a Firebolt hits": (), "a frostbolt hits": ()})"#);
    let error = |name| library.scenario(name).err().unwrap().to_string();
    assert_eq!(error("firebolt"), "there is no scenario named `firebolt`; did you mean `a Firebolt hits`?");
    assert_eq!(error("hits"), "there is no scenario named `hits`");
}

#[test]
fn a_scenario_fails_for_each_stated_reason() {
    assert!(failures("At(2), At(1)").contains("`At(1)` is in the past"));
    assert!(
        failures(r#"Measure("x", "1 / (bo.Health - 100)")"#).contains("division by zero in `1 / (bo.Health - 100)`")
    );
    assert!(failures(r#"Apply(effect: "Never", on: "bo"), ExpectAccepted"#).contains("refused with `Condition`"));
    assert!(
        failures(r#"Apply(effect: "Never", on: "bo"), ExpectRefused(Immune)"#).contains("refused with `Condition`")
    );
    assert!(failures("Wait(0), Wait(-1)").contains("`Wait(-1)` ends in the past"));
    assert!(failures("ExpectAccepted").contains("has come before"));
    assert_eq!(failures(r#"Measure("x", "1 / 0"), Expect("faults() == 1")"#), "");
}
