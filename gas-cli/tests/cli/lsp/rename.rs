//! Rename.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use gas_core::tools::{Index, Span, Survey};
use serde_json::json;

use super::editor::Editor;
use super::{copy_sample, empty, repository, starter};
use crate::folder::Folder;

/// It sorts before any letter, so names keep their order.
const SUFFIX: &str = "0Q";

/// Each name that can be changed, as the start of what is written at a span: a parent tag is found in its child.
fn names(index: &Index) -> Vec<(Span, usize)> {
    let symbols = index.symbols.iter().filter(|symbol| !symbol.is_implied);
    let variables = index.variables.iter().map(|it| (it.declarations[0], it.declarations[0].range().len()));
    symbols.map(|symbol| (symbol.span, symbol.name.len())).chain(variables).collect()
}

fn timelines(folder: &Folder) -> Vec<String> {
    let library = gas_core::Library::load(folder.0.path()).unwrap();
    let words = |timeline: String| timeline.replace(SUFFIX, "").split_whitespace().collect::<Vec<_>>().join(" ");
    let played = library.scenarios().map(|scenario| scenario.play(Default::default()));
    let mut timelines: Vec<_> =
        played.map(|it| format!("{} {}", it.passed(), words(it.timeline.to_string()))).collect();
    timelines.sort();
    timelines
}

/// Asks to rename one name in `every`, each by itself, and then makes all the edits. Returns how many names there are.
fn rename_one_in(every: usize, folder: Folder) -> usize {
    let (before, index) = (timelines(&folder), Survey::of_paths(&[folder.0.path().into()]).index);
    let (mut editor, mut insertions) = (Editor::new(folder), BTreeSet::new());
    for (span, length) in names(&index).into_iter().step_by(every) {
        let path = Path::new(index.files().nth(span.file as usize).unwrap().0);
        let file = path.strip_prefix(editor.folder.0.path()).unwrap().to_str().unwrap().to_owned();
        let (old, rest) = index.text(span).split_at(length);
        let (place, new) = (editor.place_at(&file, span.start as usize + length), format!("{old}{SUFFIX}{rest}"));
        let answer = editor.ask("rename", place, json!({"newName": new})).unwrap_or_else(|why| panic!("{old}: {why}"));
        for (uri, edits) in answer["changes"].as_object().unwrap() {
            let file = editor.name(uri);
            for edit in edits.as_array().unwrap() {
                let (bytes, new) = (editor.bytes(&file, &edit["range"]), edit["newText"].as_str().unwrap());
                assert_eq!(editor.text(&file)[bytes.clone()], new.replace(SUFFIX, ""));
                insertions.insert((file.clone(), bytes.start + new.find(SUFFIX).unwrap()));
            }
        }
    }
    for (file, at) in insertions.iter().rev() {
        let mut text = editor.text(file);
        text.insert_str(*at, SUFFIX);
        editor.folder.write(file, text);
    }
    let after = timelines(&editor.folder);
    assert_eq!(before.len(), after.len());
    before.iter().zip(&after).for_each(|(before, after)| assert_eq!(before, after));
    names(&index).len()
}

#[test]
fn the_arena_plays_the_same_with_its_names_changed() {
    let every = std::env::var("GAS_RENAME").map_or(5, |every| every.parse().unwrap());
    let folder = empty();
    copy_sample("arena", &folder, "");
    assert!(rename_one_in(every, folder) > 400);
}

#[test]
fn so_do_the_recipes_and_the_examples_of_the_reference() {
    let read = |folder| {
        fs::read_dir(repository().join(folder)).unwrap().map(|it| fs::read_to_string(it.unwrap().path()).unwrap())
    };
    let pages: String = read("docs/language").collect();
    let examples = pages.split("```ron\n").skip(1).map(|rest| rest.split("```").next().unwrap().to_owned());
    let alone = |text: &String| gas_core::Library::from_sources([("a.ron", text.as_str())]).is_ok();
    let counts =
        examples.filter(alone).chain(read("assets/cookbook")).map(|text| rename_one_in(1, Folder::with("a.ron", text)));
    assert!(counts.sum::<usize>() > 500);
}

#[test]
fn a_tag_takes_its_children_and_an_ability_its_cooldown() {
    let mut editor = Editor::new(empty());
    let text = r#"(tags: ["State.Stunned", "State.Stunned.Frozen", "State.StunnedToo"], abilities: {"Dash": (
        cooldown: 1, activate_if: "!has(State.Stunned.Frozen) && !has(Cooldown.Dash)", steps: [Remove(effect: "Cooldown.Dash")],
    )}, renames: (abilities: {"Run": "Dash"}))"#;
    editor.write("a.ron", text);
    editor.rename(editor.place("a.ron", "State.Stun^ned\""), "State.Held").unwrap();
    editor.rename(editor.place("a.ron", "has(Sta^te."), "Status.Held.Frozen").unwrap();
    let place = editor.place("a.ron", "has(Cool^down.Dash)");
    assert_eq!(editor.ask("prepareRename", place.clone(), json!({})).unwrap()["placeholder"], "Dash");
    editor.rename(place, "Läuft").unwrap();
    let wanted = text.replace("State", "Status").replace("Stunned", "Held").replace("HeldToo", "StunnedToo");
    assert_eq!(editor.text("a.ron"), wanted.replace("Dash", "Läuft"));
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused_with_the_reason() {
    let mut editor = Editor::new(starter());
    let text = r#"(tags: ["Ward.Fire"], routines: {"Rest": (params: ["pause"], steps: [Wait("pause + delay")])},
        abilities: {"Nap": (vars: {"delay": 1}, blocked_tags: ["Ward"], grants_tags: ["Ward.Fire"], required_tags: ["Cooldown"],
        steps: [Call(routine: "Rest", with: {"pause": 2})])})"#;
    editor.write("a.ron", text);
    let cases = [
        ("\"N^ap\"", "Mend", "the ability `Mend` exists already"),
        ("\"N^ap\"", "2 Naps", "cannot be a name"),
        ("\"N^ap\"", "Nap→", "cannot be a name"),
        ("\"Re^st\"", "A.B", "cannot be a name"),
        ("[\"Wa^rd\"]", "State", "the tag `State` exists already"),
        ("Ward.Fi^re", "State.Warded", "`Ward.Fire` would no longer count as `Ward`"),
        ("Cool^down", "Rest", "built in"),
        ("\"del^ay\"", "Power", "is an attribute"),
        ("\"del^ay\"", "pause", "something else has that name"),
        ("ste^ps", "x", "no name here"),
    ];
    for (around, new, wanted) in cases {
        let refusal = editor.rename(editor.place("a.ron", around), new).unwrap_err();
        assert!(refusal.contains(wanted), "{new}: {refusal}");
    }
    editor.replace("rules.ron", "base: 20", "base 20");
    assert!(editor.rename(editor.place("a.ron", "\"N^ap\""), "Doze").unwrap_err().contains("rules.ron:16"));
}

#[test]
fn a_curve_keeps_reading_the_column_that_had_its_name() {
    let mut editor = Editor::new(Folder::with("levels.csv", "Level,slow,fast\n1,1,10\n2,2,20\n"));
    editor.write("a.ron", r#"(curves: {"slow": (file: "levels.csv")}, allow: (unused: ["slow"]))"#);
    editor.rename(editor.place("a.ron", "sl^ow"), "fast").unwrap();
    assert_eq!(
        editor.text("a.ron"),
        r#"(curves: {"fast": (file: "levels.csv", column: "slow")}, allow: (unused: ["fast"]))"#
    );
}
