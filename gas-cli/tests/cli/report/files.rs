//! What is reported.

use serde_json::json;

use super::{Page, list, text};
use crate::folder::Folder;

const GAME: &str = r#"(
    tags: ["State.Burning"],
    attribute_sets: {"Vitals": (attributes: {"Health": (kind: Pool, base: 100)})},
    effects: {"Burn": (description: "Hot.", duration: Timed(2), grants_tags: ["State.Burning"],
        period: (every: 1, modifiers: [(attribute: "Health", value: -5)]))},
    abilities: {"Ignite": (steps: [Apply(effect: "Burn")])},
    scenarios: {
        "a": (actors: {"bo": (attribute_sets: ["Vitals"])}, script: [Apply(effect: "Burn", on: "bo"), At(3)]),
        "b": (script: [At(1), Expect("true")]),
    },
)"#;

fn shown(game: &str, options: &[&str]) -> Vec<String> {
    let page = Page::written_by(&Folder::with("game.ron", game), &[&["report", "game.ron"], options, &["-o"]].concat());
    list(&page.data("headings-data")).iter().map(|heading| text(&heading["name"]).into()).collect()
}

#[test]
fn it_shows_the_scenarios_that_gas_run_plays() {
    let featuring = GAME.replace(r#""b": ("#, r#""b": (featured: true, "#);
    assert_eq!(shown(GAME, &[]), ["a", "b"]);
    assert_eq!(shown(&featuring, &[]), ["b"]);
    assert_eq!(shown(&featuring, &["--scenario", "a"]), ["a"]);
    assert!(shown(r#"(tags: ["A"])"#, &[]).is_empty());
}

#[test]
fn each_definition_is_listed_with_what_uses_it() {
    let library = Page::written_by(&Folder::with("game.ron", GAME), &["report", "game.ron", "-o"]).data("library-data");
    let named = |name: &str| list(&library).iter().find(|it| it["name"] == name).unwrap();
    let uses = |name| {
        Vec::from_iter(
            list(&named(name)["uses"]).iter().map(|it| json!([super::item(&library, &it[0])["name"], it[1], it[2]])),
        )
    };
    assert_eq!(uses("Burn"), [json!(["Ignite", "Apply", "game.ron:6"]), json!(["a", "Apply", "game.ron:8"])]);
    assert_eq!(uses("State.Burning"), [json!(["Burn", "grants_tags", "game.ron:4"])]);
    assert_eq!((text(&named("Burn")["description"]), text(&named("State")["kind"])), ("Hot.", "tag"));
}

#[test]
fn a_failed_scenario_is_still_reported() {
    let folder = Folder::with("game.ron", GAME.replace("\"true\"", "\"1 > 2\""));
    let ran = folder.gas(&["report", "game.ron", "--scenario", "b", "-o", "page.html"]);
    assert!(ran.code == 1 && ran.err.contains("`1 > 2` is false"), "{}", ran.err);
    assert!(text(&Page::read(&folder).data("headings-data")[0]["failures"][0]).contains("`1 > 2` is false"));
}

#[test]
fn a_replay_is_shown_as_far_as_it_agrees() {
    let folder = Folder::with("game.ron", GAME);
    folder.gas(&["run", "game.ron", "--scenario", "a", "--record", "a.replay"]);
    let played = Page::written_by(&folder, &["report", "game.ron", "--scenario", "a", "-o"]).recording();
    assert_eq!(Page::written_by(&folder, &["report", "game.ron", "--file", "a.replay", "-o"]).recording(), played);

    folder.write("game.ron", GAME.replace("-5", "-6"));
    assert_eq!(folder.gas(&["report", "game.ron", "--file", "a.replay", "-o", "page.html"]).code, 1);
    let (page, heading) = (Page::read(&folder), &Page::read(&folder).data("headings-data")[0]);
    assert!(
        text(&heading["failures"][0]).contains("diverges at 1 s") && text(&heading["warnings"][0]).contains("`Burn`")
    );
    assert_eq!(page.recording()["end"], 1);
}
