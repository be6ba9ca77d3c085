//! Hover, definitions and references.

use super::editor::Editor;
use super::{empty, starter};

#[test]
fn hover_gives_a_meaning_from_the_reference_or_the_definition() {
    let mut editor = Editor::new(starter());
    let cases = [
        ("cool^down: 4", "Seconds, worked out at the commit"),
        ("li^mit: 1", "The most stacks"),
        ("per: Tar^get", "One instance on the holder"),
        ("Wa^it(0.5)", "That many seconds have passed"),
        ("\"ene^my(it)", "on the team of `self`"),
        ("\"sou^rce.Power", "The actor that applied the effect"),
        ("source.Po^wer", "attribute `Power`, rules.ron:16\n\n```ron\n(base: 20)\n```"),
        ("effect: \"Bu^rn\"", "\n    duration: Timed(3),\n"),
    ];
    for is_half_typed in [false, true] {
        if is_half_typed {
            editor.replace("abilities.ron", "Commit,  ", "Apply(effect: \"");
        }
        for (around, wanted) in cases {
            let hover = editor.hover("abilities.ron", around);
            assert!(hover.contains(wanted), "{around}: {hover}");
        }
    }
    assert_eq!(editor.hover("abilities.ron", "// `ta^gs`"), "");
}

#[test]
fn names_in_an_unfinished_formula_still_lead_somewhere() {
    let mut editor = Editor::new(starter());
    editor.replace("scenarios.ron", "ada.Mana == 30", "ada.Mana > 1 && rook.has(State.Dead) &&");
    assert_eq!(editor.locations("definition", "scenarios.ron", "ada.Ma^na"), ["rules.ron:21 Mana"]);
    assert_eq!(editor.locations("definition", "scenarios.ron", "St^ate.Dead"), ["rules.ron:10 State.Dead"]);
    assert_eq!(editor.locations("definition", "scenarios.ron", "a^da.Mana"), ["scenarios.ron:8 ada"]);
}

#[test]
fn references_cross_files_and_pass_over_namesakes() {
    let mut editor = Editor::new(starter());
    let damage = ["abilities.ron:14 Damage", "abilities.ron:34 Damage", "rules.ron:25 Damage", "rules.ron:30 Damage"];
    assert_eq!(editor.locations("references", "rules.ron", "Received(\"Dam^age"), damage);
    let ada = ["scenarios.ron:8 ada", "scenarios.ron:12 ada", "scenarios.ron:16 ada"];
    assert_eq!(editor.locations("references", "scenarios.ron", "a^da.Mana"), ada);
}

#[test]
fn a_variable_is_followed_into_copies_routines_and_other_definitions() {
    let mut editor = Editor::new(empty());
    let text = r#"(
        effects: {"Slow": (duration: Infinite, params: ["loss"],
            on_apply: [Call(routine: "Show")]),
            "Heavy": (extends: "Slow", vars: {"loss": 6}),
            "Other": (vars: {"loss": 1}, chance: "loss")},
        routines: {"Show": (steps: [Set("loss", 2)])},
        abilities: {"Chill": (description: "{=Slow.loss}",
            steps: [Apply(effect: "Slow", with: {"loss": 3}),
            Wait("var(Heavy, loss)")])},
    )"#;
    editor.write("a.ron", text);
    assert_eq!(
        editor.locations("references", "a.ron", "[\"lo^ss"),
        [2, 4, 6, 7, 8, 9].map(|line| format!("a.ron:{line} loss"))
    );
    assert_eq!(editor.locations("definition", "a.ron", "chance: \"lo^ss"), ["a.ron:5 loss"]);
}
