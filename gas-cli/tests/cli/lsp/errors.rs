//! Errors as you type.

use std::fs;

use serde_json::{Value, json};

use super::editor::Editor;
use super::{empty, starter};

const NONE: [&str; 0] = [];

#[test]
fn an_unsaved_edit_shows_its_errors_in_other_files_until_it_is_given_up() {
    let mut editor = Editor::new(starter());
    editor.open("rules.ron");
    assert_eq!(editor.errors(), NONE);
    editor.replace("abilities.ron", "\"Burn\": (", "\"Bern\": (");
    let message = "\"Burn\": there is no effect named `Burn`\nhelp: did you mean `Bern`?";
    assert_eq!(editor.errors(), [format!("abilities.ron:35 {message}"), format!("scenarios.ron:30 {message}")]);
    editor.close("abilities.ron");
    assert_eq!(editor.errors(), NONE);
}

#[test]
fn a_half_typed_file_has_one_error_and_the_others_none() {
    let mut editor = Editor::new(starter());
    let (whole, mut unparsed) = (editor.text("rules.ron"), 0);
    let (before, after) = whole.split_at(whole.find("\"Mana\": (").unwrap());
    let typed = "\"Rage\": (kind: Pool, max: \"min(9, Power)\", data: {\"a\": [1]}),";
    editor.open("rules.ron");
    editor.settle();
    for end in 0..=typed.len() {
        editor.write("rules.ron", &format!("{before}{}\n                {after}", &typed[..end]));
        let errors = editor.errors();
        assert!(errors.len() <= 1 && errors.iter().all(|it| it.starts_with("rules.ron")), "{end}: {errors:?}");
        unparsed += errors.len();
        assert_eq!(editor.locations("definition", "abilities.ron", "{\"Ma^na\": 20"), ["rules.ron:22 Mana"], "{end}");
        assert_eq!(editor.locations("definition", "rules.ron", "\"Me^nd\""), ["abilities.ron:40 Mend"], "{end}");
    }
    assert_eq!(unparsed, typed.len() - 1);
}

#[test]
fn a_file_that_is_broken_from_the_start_hides_no_error_of_another() {
    let mut editor = Editor::new(starter());
    editor.replace("rules.ron", "(base: 20),", "(base: 20,");
    editor.replace("abilities.ron", "value: \"Power\"", "value: \"Powr\"");
    let errors = editor.errors();
    assert_eq!(errors.len(), 2, "{errors:?}");
    assert!(errors[0].starts_with("abilities.ron:34 Powr: ") && errors[0].ends_with("`Power`?"), "{errors:?}");
}

#[test]
fn losing_any_one_bracket_or_quote_loses_no_other_definition() {
    let mut editor = Editor::new(starter());
    let whole = editor.text("abilities.ron");
    let (start, end) = (whole.find("tags: [\"Damage").unwrap(), whole.find("// With no Commit").unwrap());
    for (at, _) in whole[start..end].match_indices(['(', ')', '[', ']', '{', '}', '"', ',']) {
        editor.write("abilities.ron", &[&whole[..start + at], &whole[start + at + 1..]].concat());
        assert_eq!(
            editor.locations("definition", "rules.ron", "\"Me^nd\""),
            ["abilities.ron:40 Mend"],
            "{}",
            &whole[..start + at]
        );
    }
}

#[test]
fn every_request_is_answered_wherever_a_file_is_cut_off() {
    let mut editor = Editor::new(empty());
    let whole = "#![enable(implicit_some)]\n/* ü /* 体 */ */ (abilities: {r#\"A\"#: (description: \"\\\"{=cost(体)}😀\", \
        data: ('\"', '(', b\"x\"), cooldown: Some(1e3), steps: [If(cond: \"a.var(B, c) > [1, 2]\", then: [End])])})";
    for (cut, _) in whole.char_indices() {
        for (text, at) in [(&whole[..cut], cut), (&whole[cut..], 0), (whole, cut)] {
            editor.write("a.ron", "()");
            editor.write("a.ron", text);
            for what in ["completion", "hover", "definition", "codeLens"] {
                assert_eq!(editor.ask(what, editor.place_at("a.ron", at), json!({})).err(), None, "{what} in {text}");
            }
        }
    }
    editor.write("a.ron", &"(".repeat(100_000));
    assert_eq!(editor.errors().len(), 1);
}

#[test]
fn a_file_whose_uri_has_bare_brackets_is_served() {
    let mut editor = Editor::new(empty());
    editor.write("a[1].ron", r#"(functions: {"f": (value: "Nix")})"#);
    assert!(editor.errors()[0].starts_with("a[1].ron:1 Nix: "));
}

#[test]
fn places_are_right_after_wide_characters_a_mark_and_windows_line_ends() {
    let folder = empty();
    folder.write(
        "体 力.ron",
        "\u{feff}(/* 😀 */ attribute_sets: {\"V\": (attributes: {\"Stärke\": (),\r\n\"体力\": ()})})\r\n",
    );
    let mut editor = Editor::new(folder);
    editor.write(
        "b c.ron",
        "\u{feff}(/* 😀 */ functions: {\"f\": (value: \"Stärke + 体力 + Nix\"),\r\n/* 😀 */ \"g\": (value: \"Nö\")})",
    );
    let errors = editor.errors();
    assert!(errors[0].starts_with("b c.ron:1 Nix: ") && errors[1].starts_with("b c.ron:2 Nö: "), "{errors:?}");
    assert_eq!(editor.locations("references", "b c.ron", "^Stärke"), ["b c.ron:1 Stärke", "体 力.ron:1 Stärke"]);
    assert_eq!(editor.locations("definition", "b c.ron", "体^力"), ["体 力.ron:2 体力"]);
}

#[test]
fn files_made_changed_and_deleted_on_disk_are_noticed_unprompted() {
    let mut editor = Editor::new(starter());
    editor.replace("abilities.ron", "[\"State.Dead\"]", "[\"State.Asleep\"]");
    assert_eq!(editor.errors().len(), 1);
    editor.folder.write("more/sleep.ron", "(tags: [\"State.Asleep\"])");
    editor.wait_for_errors(0);
    editor.folder.write("more/sleep.ron", "(tags: [\"State.Awake\"], version: 2)");
    editor.wait_for_errors(2);
    fs::remove_file(editor.folder.path("more/sleep.ron")).unwrap();
    editor.wait_for_errors(1);
}

#[test]
fn a_file_in_another_encoding_is_reported_and_still_defines_its_names() {
    let folder = starter();
    folder.write("latin.ron", b"(tags: [\"State.Asleep\"]) // caf\xe9");
    let mut editor = Editor::new(folder);
    editor.replace("abilities.ron", "[\"State.Dead\"]", "[\"State.Asleep\"]");
    assert_eq!(
        editor.errors(),
        [
            "latin.ron:1 : this file is not UTF-8, nor UTF-16 with a byte-order mark\nhelp: save it with the encoding UTF-8"
        ]
    );
}

#[test]
fn it_outlasts_bad_requests_and_exits_as_the_protocol_says() {
    let mut editor = Editor::new(starter());
    assert!(editor.request("textDocument/hover", json!({})).unwrap_err().contains("missing field"));
    assert!(editor.request("textDocument/moniker", json!({})).unwrap_err().contains("does not answer"));
    editor.notify("textDocument/didChange", json!({"textDocument": 3}));
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    editor.notify("exit", Value::Null);
    assert_eq!(editor.leave(), Some(0));
    assert_eq!(Editor::new(starter()).leave(), Some(1));
}

#[test]
fn warnings_show_until_they_are_allowed_and_sit_out_a_half_typed_file() {
    let mut editor = Editor::new(starter());
    editor.write("a.ron", "(effects: {\"Spare\": ()})");
    editor.settle();
    let warnings = editor.shown(2);
    assert!(warnings.len() == 1 && warnings[0].starts_with("a.ron:1 Spare: "), "{warnings:?}");
    editor.write("b.ron", "(allow: (unused: [");
    editor.settle();
    assert_eq!(editor.shown(2), warnings);
    editor.write("b.ron", "(allow: (unused: [\"Spare\"]))");
    assert_eq!((editor.errors(), editor.shown(2)), (vec![], vec![]));
}

#[test]
fn a_spreadsheet_shows_its_own_mistakes_until_it_is_saved_without_them() {
    for name in ["levels.csv", "levels.txt"] {
        let mut editor = Editor::new(empty());
        editor.folder.write(name, "Level,growth\r\n1,10\r\n2,many\r\n3,30\r\n");
        editor.write("a.ron", &format!("(curves: {{\"growth\": (file: \"{name}\")}})"));
        let errors = editor.errors();
        assert!(errors.len() == 1 && errors[0].starts_with(&format!("{name}:3 many: ")), "{errors:?}");
        editor.folder.write(name, "Level,growth\r\n1,10\r\n2,20\r\n3,30\r\n");
        editor.wait_for_errors(0);
    }
}
