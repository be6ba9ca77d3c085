//! Completion. Each case is a file that stops at the cursor, and then the same with its brackets closed.

use gas_core::tools::language;
use serde_json::{Value, json};

use super::editor::Editor;
use super::starter;

fn editor() -> Editor {
    let folder = starter();
    folder.write(
        "more.ron",
        r#"(
            effects: {
                "Slow": (duration: Timed(3), params: ["loss"]),
                "Slow.Heavy": (extends: "Slow", vars: {"linger": 1}),
            },
            abilities: {"Zap": (vars: {"volts": 3})},
            routines: {"Strike": (params: ["victim"], steps: [])},
            curves: {"growth": (points: {1: 1})},
        )"#,
    );
    let snippets = json!({"textDocument": {"completion": {"completionItem": {"snippetSupport": true}}}});
    Editor::with(folder, &[], json!({"capabilities": snippets}))
}

fn items(editor: &mut Editor, text: &str) -> Vec<Value> {
    editor.write("new.ron", &text.replace('^', ""));
    let list = editor.ask("completion", editor.place("new.ron", text), json!({})).unwrap();
    list["items"].as_array().unwrap_or_else(|| panic!("no list for {text}")).clone()
}

fn closers(text: &str) -> String {
    let mut open = Vec::new();
    for character in text.chars() {
        match character {
            _ if open.last() == Some(&character) => _ = open.pop(),
            '(' | '[' | '{' | '"' => open.push(char::from(b")]}\""["([{\"".find(character).unwrap()])),
            _ => {}
        }
    }
    open.iter().rev().collect()
}

#[test]
fn it_offers_what_fits_and_not_what_does_not() {
    let mut editor = editor();
    let (ability, steps) =
        (r#"(abilities: {"New": (vars: {"harm": 3}, "#, r#"(abilities: {"New": (vars: {"harm": 3}, steps: ["#);
    let (effect, script) = (r#"(effects: {"New": ("#, r#"(scenarios: {"s": (actors: {"ana": ()}, script: ["#);
    let cases = [
        ("(", "", "effects scenarios", "steps"),
        ("(allow: (", "unused: [", "Burn State.Dead", "Mage"),
        (ability, "coo", "cooldown steps", "vars duration"),
        (ability, "retrigger: ", "true", "steps"),
        (ability, "cost: {", "Mana", "Burn"),
        (ability, "target: Some(Actor(", "range if", "cost"),
        (ability, "triggers: [(when: ", "Granted Received", "Apply"),
        (ability, r#"description: "Deals {="#, "harm cost Power Burn", "tick"),
        (ability, r#"description: "Deals {=Slow.Heavy."#, "duration linger", "range Power"),
        (ability, r#"description: "Deals {=harm} "#, "", "harm"),
        (steps, "Commit, Wa", "Wait Apply", "Expect cooldown"),
        (steps, "Race([[If(cond: true, then: [", "Apply", "cond"),
        (steps, "Apply(", "effect with", "attribute"),
        (steps, r#"Apply(effect: "Slow.H"#, "Slow.Heavy Cooldown.Firebolt", "Mend Power"),
        (steps, r#"Apply(effect: "Slow.Heavy", with: {""#, "loss linger", "harm"),
        (steps, r#"Call(routine: "Strike", with: {"#, "victim", "loss"),
        (steps, r#"WaitFor(Received(""#, "Damage", "Damage.Fire"),
        (steps, r#"Set("early", 1), Wait("2 * "#, "harm early Power growth min target has", "source Burn faults"),
        (steps, r#"ForEach(as: "foe", if: ""#, "foe it", "ana"),
        (steps, r#"Wait("target."#, "Health has position", "harm min"),
        (steps, r#"Wait("event."#, "amount has", "Health"),
        (steps, r#"Wait("aim."#, "x", "Health"),
        (steps, r#"Wait("max(1, target.count(State."#, "State.Dead", "Health"),
        (steps, r#"Wait("stacks(Burn, "#, "target", "Burn"),
        (steps, r#"Wait("var(Slow, "#, "loss", "harm"),
        (steps, r#"Wait("1."#, "", "Health"),
        (steps, "// Wa", "", "Wait"),
        (effect, "stacking: (duration: ", "Carry", "Timed"),
        (effect, r#"extends: "Slow", chance: [1, ""#, "loss source", "target"),
        (effect, r#"ability_modifiers: [(ability: "Zap", change: Var(""#, "volts", "loss"),
        (script, "", "Press Apply", "actors"),
        (script, r#"Press(by: ""#, "ana", "self"),
        (script, "ExpectRefused(", "Cooldown", "Press"),
        (r#"(graphs: {"G": (nodes: {"gate": (), "hall": ("#, r#"links: [""#, "gate", "Burn"),
        (r#"(extensions: {"e": (kind: Function, params: {"to": Actor}, "#, r#"stand_in: ""#, "to", "Apply"),
    ];
    for (lead, typed, wanted, unwanted) in cases {
        let text = format!("{lead}{typed}");
        for text in [format!("{text}^"), format!("{text}^{}", closers(&text))] {
            let items = items(&mut editor, &text);
            let has = |label| items.iter().any(|item| item["label"] == label);
            assert!(wanted.split_whitespace().all(has) && !unwanted.split(' ').any(has), "{text}");
        }
    }
}

#[test]
fn an_item_replaces_the_word_at_hand() {
    let mut editor = editor();
    let cases = [
        ("ste^", "steps", "steps: [$0]"),
        ("ste^p: []", "steps", "steps: []"),
        ("steps: [App^]", "Apply", "steps: [Apply($0)]"),
        ("tags: [^]", "State.Dead", r#"tags: ["State.Dead"]"#),
        (r#"tags: ["State.B^urning"]"#, "State.Dead", r#"tags: ["State.Dead"]"#),
        (r#"cancel_if: "!has(State.^)""#, "State.Dead", r#"cancel_if: "!has(State.Dead)""#),
        (r#"cooldown: "2*target.He^+1""#, "Health", r#"cooldown: "2*target.Health+1""#),
    ];
    let file = |fields| format!("(abilities: {{\"New\": ({fields})}})");
    for (typed, label, wanted) in cases {
        let item = items(&mut editor, &file(typed)).into_iter().find(|item| item["label"] == label).unwrap();
        let (mut text, edit) = (editor.text("new.ron"), &item["textEdit"]);
        text.replace_range(editor.bytes("new.ron", &edit["range"]), edit["newText"].as_str().unwrap());
        assert_eq!(text, file(wanted));
    }
}

#[test]
fn every_built_in_of_the_loader_is_offered_with_its_meaning() {
    let items = items(&mut editor(), r#"(functions: {"f": (value: "^")})"#);
    for shape in [language::FUNCTIONS, language::METHODS, language::BUILT_IN_NAMES, language::ACTOR_FIELDS].concat() {
        assert!(items.iter().any(|item| item["detail"] == shape && item["documentation"].is_object()), "{shape}");
    }
}

#[test]
fn a_large_library_sends_only_the_names_that_fit() {
    let folder = starter();
    let effects: String = (0..5000).map(|nth| format!("\"E{nth}\": (),\n")).collect();
    folder.write("many.ron", format!("(effects: {{{effects}}})"));
    let items = items(&mut Editor::new(folder), r#"(archetypes: {"A": (effects: ["e499^"])})"#);
    assert_eq!((items.len(), &items[0]["label"]), (11, &json!("E499")));
}
