//! Which files are loaded together.

use serde_json::json;

use super::editor::Editor;
use super::{copy_sample, empty, starter};

const NONE: [&str; 0] = [];

#[test]
fn the_samples_side_by_side_are_separate_libraries() {
    let folder = empty();
    let copy = |sample| copy_sample(sample, &folder, &format!("assets/{sample}/"));
    let files = ["arena", "starter", "escape", "cookbook"].map(copy).concat();
    let mut editor = Editor::new(folder);
    files.iter().for_each(|file| editor.open(file));
    assert_eq!(editor.errors(), NONE);
    assert_eq!(
        editor.locations("definition", "assets/starter/abilities.ron", "{\"Ma^na\""),
        ["assets/starter/rules.ron:21 Mana"]
    );
}

#[test]
fn folders_that_use_each_others_names_are_one_library() {
    let folder = empty();
    folder.write("data/rules/tags.ron", "(tags: [\"Hot\"])");
    folder.write("data/effects/burn.ron", "(effects: {\"Burn\": (tags: [\"Hot\"])})");
    folder.write("other/tags.ron", "(tags: [\"Hot\"])");
    let mut editor = Editor::new(folder);
    let uses = editor.locations("references", "data/rules/tags.ron", "H^ot");
    assert_eq!(uses, ["data/effects/burn.ron:1 Hot", "data/rules/tags.ron:1 Hot"]);
}

#[test]
fn a_copied_file_is_a_mistake_and_not_a_second_library() {
    let mut editor = Editor::new(starter());
    editor.write("copy.ron", &editor.text("abilities.ron"));
    let errors = editor.errors();
    assert!(errors.len() == 3 && errors.iter().all(|error| error.contains("defined twice")), "{errors:?}");
}

#[test]
fn ron_files_of_other_programs_are_left_alone() {
    let folder = starter();
    folder.write("window.ron", "(width: 800, title: \"Game\", tags: [1])");
    folder.write("scenes/level.ron", "Scene(entities: [");
    folder.write("slip.ron", "(efects: {})");
    let mut editor = Editor::new(folder);
    ["window.ron", "scenes/level.ron", "rules.ron"].iter().for_each(|file| editor.open(file));
    assert_eq!(editor.errors(), ["slip.ron:1 efects: a file has no field `efects`\nhelp: did you mean `effects`?"]);
}

#[test]
fn with_no_workspace_a_file_finds_its_library_above_it() {
    let folder = empty();
    copy_sample("arena", &folder, "arena/");
    let mut editor = Editor::with(folder, &[], json!({"rootUri": null}));
    editor.open("arena/heroes/ironjaw.ron");
    assert_eq!(editor.errors(), NONE);
}

#[test]
fn stated_paths_take_the_place_of_the_rule() {
    let options = json!({"initializationOptions": {"libraries": [["base.ron", "a"], ["base.ron", "b", "gone"]]}});
    for (arguments, settings) in [(&[][..], options), (&["base.ron", "b", "gone"], json!({}))] {
        let folder = empty();
        folder.write("base.ron", "(tags: [\"Hot\"])");
        folder.write("a/x.ron", "(tags: [\"Cold\"])");
        folder.write("b/x.ron", "(effects: {\"Burn\": (tags: [\"Hot\", \"Cold\"])})");
        let mut editor = Editor::with(folder, arguments, settings);
        editor.open("b/x.ron");
        let errors = editor.errors();
        assert!(errors.len() == 1 && errors[0].contains("no tag named `Cold`"), "{errors:?}");
        assert!(editor.heard[0].1["message"].as_str().unwrap().ends_with("gone` does not exist"));
    }
}

#[test]
fn the_manuals_options_give_two_libraries_with_a_folder_in_common() {
    let page = include_str!("../../../../docs/editors.md");
    let options: serde_json::Value =
        serde_json::from_str(page.split("```json").nth(1).unwrap().split("```").next().unwrap()).unwrap();
    let folder = empty();
    folder.write("shared/x.ron", "(tags: [\"Hot\"])");
    folder.write("campaign/x.ron", "(tags: [\"Cold\"], effects: {\"Chill\": (tags: [\"Hot\", \"Cold\"])})");
    folder.write("arena/x.ron", "(effects: {\"Burn\": (tags: [\"Hot\", \"Cold\"])})");
    let mut editor = Editor::with(folder, &[], json!({"initializationOptions": options}));
    ["campaign/x.ron", "arena/x.ron"].iter().for_each(|file| editor.open(file));
    let errors = editor.errors();
    assert!(errors.len() == 1 && errors[0].starts_with("arena/x.ron:1 \"Cold\""), "{errors:?}");
}

#[test]
fn options_that_make_no_sense_are_reported_and_the_rule_applies() {
    let mut editor = Editor::with(starter(), &[], json!({"initializationOptions": {"libraries": "assets"}}));
    editor.open("abilities.ron");
    assert_eq!(editor.errors(), NONE);
    assert!(editor.heard[0].1["message"].as_str().unwrap().starts_with("gas cannot read its options"));
}
