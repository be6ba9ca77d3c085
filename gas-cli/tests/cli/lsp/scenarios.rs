//! Running the scenario under the cursor.

use std::fs;

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::editor::Editor;
use super::starter;

fn run(editor: &mut Editor, command: &Value) -> Result<Value, String> {
    editor.heard.clear();
    editor.request("workspace/executeCommand", command.clone())
}

#[test]
fn a_lens_plays_the_unsaved_text_and_marks_what_failed() {
    let mut editor = Editor::new(starter());
    editor.open("scenarios.ron");
    let lenses = editor.ask("codeLens", editor.place_at("scenarios.ron", 0), json!({})).unwrap();
    assert_eq!(lenses.as_array().unwrap().len(), 3);
    let command = &lenses[0]["command"];
    assert_eq!(run(&mut editor, command).unwrap()["passed"], true);
    assert!(editor.heard[0].1["message"].as_str().unwrap().contains("Firebolt"));
    assert_eq!(editor.heard[1].1["message"], "pass: a firebolt hits and then burns");

    editor.replace("abilities.ron", "Timed(3)", "Timed(5)");
    assert_eq!(run(&mut editor, command).unwrap()["passed"], false);
    let errors = editor.errors();
    assert!(errors.len() == 1 && errors[0].starts_with("scenarios.ron:22 ") && errors[0].contains("55"), "{errors:?}");
    editor.replace("abilities.ron", "Timed(5)", "Timed(3)");
    assert_eq!(editor.errors(), [""; 0]);

    editor.replace("abilities.ron", "Timed(3)", "Timed(3");
    assert!(run(&mut editor, command).unwrap_err().contains("abilities.ron"));
}

#[test]
fn an_action_or_a_position_picks_the_scenario_and_its_timeline_is_shown() {
    let mut editor =
        Editor::with(starter(), &[], json!({"capabilities": {"window": {"showDocument": {"support": true}}}}));
    let mut actions = |around| {
        let place = editor.place("scenarios.ron", around);
        let more =
            json!({"range": {"start": place["position"], "end": place["position"]}, "context": {"diagnostics": []}});
        editor.ask("codeAction", place, more).unwrap()
    };
    assert_eq!(actions("scena^rios: {"), json!([]));
    let action = actions("^  \"mending heals")[0].clone();
    assert_eq!(action["title"], "Run scenario \"mending heals and puts the fire out\"");
    let result = run(&mut editor, &action).unwrap();
    let (method, shown) = &editor.heard[0];
    let path =
        percent_decode_str(shown["uri"].as_str().unwrap().strip_prefix("file://").unwrap()).decode_utf8().unwrap();
    assert_eq!(
        (method.as_str(), json!(fs::read_to_string(&*path).unwrap())),
        ("window/showDocument", result["timeline"].clone())
    );

    let place = editor.place("scenarios.ron", "50 - 5^ + 25");
    let by_position =
        json!({"command": "gas.runScenario", "arguments": [place["textDocument"]["uri"], place["position"]]});
    assert_eq!(run(&mut editor, &by_position), Ok(result));
    editor.request("shutdown", Value::Null).unwrap();
}
