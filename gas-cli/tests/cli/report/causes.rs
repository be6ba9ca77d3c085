//! Each event leads back to what truly caused it, where others of the same name and time did not.

use gas_core::{Aim, Library, Num, Recorder, World};
use serde_json::Value;

use super::{ARENA, Page, item, list, text};
use crate::folder::Folder;

const GAME: &str = r#"(
    tags: ["Event.Go", "State.Hot"],
    attribute_sets: {"Vitals": (attributes: {"Health": (kind: Pool, base: 100)})},
    effects: {
        "Fuse": (duration: Timed(9), on_expire: [Modify(attribute: "Health", value: -1)]),
        "Heat": (duration: Infinite, grants_tags: ["State.Hot"]),
    },
    abilities: {
        "Throw": (instancing: PerExecution, steps: [Launch(to: "aim", speed: 1, on_end: [Apply(effect: "Heat")])]),
        "Sweat": (triggers: [(when: TagAdded("State.Hot"))], steps: [Modify(attribute: "Health", value: -2)]),
        "Lurk": (steps: [WaitFor(Event("Event.Go")), Wait(1), Modify(attribute: "Health", value: -3)]),
        "Jab": (cooldown: 1, queue: 2, steps: [Modify(attribute: "Health", value: -4)]),
    },
    archetypes: {"Mage": (attribute_sets: ["Vitals"], abilities: ["Throw", "Sweat", "Lurk", "Jab"])},
    scenarios: {"s": (actors: {"bo": (archetype: "Mage")}, script: [SCRIPT, At(9)])},
)"#;

fn words<'v>(recording: &'v Value, row: &Value) -> [&'v str; 4] {
    [0, 1, 2, 3].map(|nth| text(item(&recording["words"], &row[2][nth])))
}

/// Of the first event with this change, from its root down.
fn chain(recording: &Value, change: &str) -> Vec<String> {
    let last = list(&recording["rows"]).iter().find(|row| words(recording, row)[2] == change);
    let rows = std::iter::successors(last, |row| row[3].is_u64().then(|| item(&recording["rows"], &row[3])));
    let mut chain = Vec::from_iter(rows.map(|row| format!("{} {}", row[0], words(recording, row)[1..3].join(": "))));
    chain.reverse();
    chain
}

fn played(script: &str) -> Value {
    Page::written_by(&Folder::with("game.ron", GAME.replace("SCRIPT", script)), &["report", "game.ron", "-o"])
        .recording()
}

#[test]
fn an_expiry_comes_of_its_own_instance() {
    let applied = [3, 1, 2].map(|seconds| format!(r#"Apply(effect: "Fuse", on: "bo", duration: {seconds})"#));
    let recording = played(&applied.join(", "));
    for (change, step) in [("100 → 99", &applied[1]), ("99 → 98", &applied[2]), ("98 → 97", &applied[0])] {
        assert_eq!(chain(&recording, change)[0], format!("0 script: {step}"));
    }
}

#[test]
fn a_chain_runs_through_a_projectile_a_tag_and_a_trigger() {
    let presses = [5, 2, 7].map(|x| format!(r#"Press(ability: "Throw", by: "bo", at: ({x}, 0))"#));
    let expected = [
        r#"0 script: Press(ability: "Throw", by: "bo", at: (2, 0))"#,
        "0 Throw: starts",
        r#"0 Throw: Launch(to: "aim", speed: 1, on_end: [Apply(effect: "Heat")])"#,
        "0 projectile: launched toward (2, 0)",
        "2 projectile: misses at (2, 0)",
        r#"2 Throw projectile: Apply(effect: "Heat")"#,
        "2 Heat: applied",
        "2 State.Hot: tag on",
        "2 Sweat: starts",
        r#"2 Sweat: Modify(attribute: "Health", value: -2)"#,
        "2 Health: 100 → 98",
    ];
    assert_eq!(chain(&played(&presses.join(", ")), "100 → 98"), expected);
}

#[test]
fn what_wakes_a_run_is_still_its_cause_after_a_wait() {
    let recording = played(r#"Press(ability: "Lurk", by: "bo"), At(2), Send(event: "Event.Go", on: "bo")"#);
    assert_eq!(
        chain(&recording, "100 → 97")[..2],
        [r#"2 script: Send(event: "Event.Go", on: "bo")"#, "2 Event.Go: event"]
    );
}

#[test]
fn a_queued_press_leads_back_to_when_it_was_made() {
    let recording = played(r#"Press(ability: "Jab", by: "bo"), At(0.5), Press(ability: "Jab", by: "bo")"#);
    let expected =
        [r#"0.5 script: Press(ability: "Jab", by: "bo")"#, "0.5 Jab: queued: Cooldown, 0.5 s left", "1 Jab: starts"];
    assert_eq!(chain(&recording, "96 → 92")[..3], expected);
}

#[test]
fn in_a_match_it_leads_back_to_the_players_press() {
    let folder = Folder::with("game.ron", GAME.replace("SCRIPT", r#"At(1), Press(ability: "Jab", by: "bo")"#));
    for mode in ["server", "rollback"] {
        let page = Page::written_by(&folder, &["net", "game.ron", "--scenario", "s", "--mode", mode, "--report"]);
        assert_eq!(chain(&page.recording(), "100 → 96")[0], "1 command: Press Jab", "{mode}");
    }
}

#[test]
fn in_a_games_replay_it_leads_back_to_the_command_and_outlasts_a_load() {
    let folder = Folder::with("game.ron", GAME.replace("SCRIPT", "At(1)"));
    let library = Library::load(folder.path("game.ron")).unwrap();
    let (mut world, [jab, throw]) =
        (World::new(&library, 7).unwrap(), ["Jab", "Throw"].map(|it| library.ability(it).unwrap()));
    let bo = world.spawn(library.archetype("Mage").unwrap()).unwrap();
    let (save, mut recorder) = (world.save(), Recorder::create(folder.path("game.replay"), &mut world).unwrap());
    for ability in [jab, throw] {
        world.advance(Num::ONE);
        world.press(bo, ability, Aim::NONE).unwrap();
        world.advance(Num::ONE);
        recorder.update(&mut world).unwrap();
        world = World::load(&library, &save).unwrap().0;
        recorder.update(&mut world).unwrap();
    }
    recorder.finish(&mut world).unwrap();
    let recording = Page::written_by(&folder, &["report", "game.ron", "--file", "game.replay", "-o"]).recording();
    assert_eq!(chain(&recording, "100 → 96")[0], "1 command: Press Jab");
    assert_eq!(chain(&recording, "100 → 98")[0], "3 command: Press Throw");
}

#[test]
fn a_fight_has_the_events_of_gas_run_and_each_has_a_root() {
    let (folder, fight) = (Folder::empty(), [ARENA, "--scenario", "three bots against three"]);
    let recording = Page::written_by(&folder, &[&["report"], &fight[..], &["-o"]].concat()).recording();
    let run = folder.gas(&[&["run"], &fight[..], &["--json"]].concat()).out;
    let entries = Vec::from_iter(run.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let expected = entries.iter().map(|it| ["kind", "subject", "change", "cause"].map(|key| text(&it[key])));
    let rows = || list(&recording["rows"]).iter();
    assert!(rows().map(|row| words(&recording, row)).filter(|it| it[0] != "step").eq(expected));
    let roots = Vec::from_iter(rows().filter(|row| row[3].is_null()).map(|row| words(&recording, row)[0]));
    assert_eq!(roots, ["spawned"; 6]);
}
