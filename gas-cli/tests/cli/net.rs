//! `gas net`.

use serde_json::{Value, json};

use crate::folder::{Folder, Ran};

const GAME: &str = r#"(
    tags: ["Cue.Zap", "State.Stunned"],
    attribute_sets: {"Magic": (attributes: {"Mana": (kind: Pool, base: 100)})},
    effects: {"Stun": (duration: Timed(1), grants_tags: ["State.Stunned"])},
    abilities: {"Zap": (cost: {"Mana": 10}, blocked_tags: ["State.Stunned"], steps: [Cue(tag: "Cue.Zap")])},
    archetypes: {"Mage": (attribute_sets: ["Magic"], abilities: ["Zap"])},
    scenarios: {"stunned": (
        actors: {"ana": (archetype: "Mage"), "bo": (archetype: "Mage")},
        script: [
            At(1), Press(ability: "Zap", by: "ana"), Press(ability: "Zap", by: "bo"),
            At(2), Apply(effect: "Stun", on: "ana"), At(2.05), Press(ability: "Zap", by: "ana"),
            At(4), Measure("mana", "ana.Mana"), Expect("false"),
        ],
    )},
)"#;

fn net(folder: &Folder, options: &str) -> Ran {
    folder.line(&format!("net game.ron --scenario stunned {options}"))
}

fn report(options: &str) -> Value {
    let ran = net(&Folder::with("game.ron", GAME), &format!("{options} --json"));
    assert_eq!((ran.code, ran.err.as_str()), (0, ""));
    serde_json::from_str(&ran.out).unwrap()
}

#[test]
fn every_mode_reports_the_same_verdicts_and_measures() {
    for (mode, cancelled) in [("server", 1), ("lockstep", 0), ("optimistic", 0), ("rollback", 1)] {
        let report = report(&format!("--mode {mode} --rtt 200"));
        let keys = ["converged", "inputs", "confirmed", "rejected", "cues_cancelled", "cues_doubled", "measures"];
        assert_eq!(json!(keys.map(|key| &report[key])), json!([true, 3, 2, 1, cancelled, 0, {"mana": 90}]), "{mode}");
        assert_eq!(report["max_rollback"] != 0, cancelled == 1, "{mode}");
        assert_eq!(report.get("stalls").is_some(), mode != "server");
        assert!(report["bytes_up_per_s"].as_u64() > Some(0) && report["bytes_down_per_s"].as_u64() > Some(0));
    }
}

#[test]
fn the_seed_decides_the_network() {
    let [first, again, other] =
        [1, 1, 2].map(|seed| report(&format!("--rtt 80ms --jitter 30 --loss 20% --seed {seed}")));
    assert_eq!(first, again);
    assert_ne!(first, other);
}

#[test]
fn the_text_has_each_view_and_each_rejection() {
    let ran = net(&Folder::with("game.ron", GAME), "--rtt 200");
    for part in ["server", "Mana", "ana's press of Zap at 2.05 s was rejected", "mana = 90", "\nconverged\n"] {
        assert!(ran.out.contains(part), "no {part:?} in:\n{}", ran.out);
    }
}

#[test]
fn a_link_that_carries_nothing_fails() {
    let ran = net(&Folder::with("game.ron", GAME), "--loss 100");
    assert!(ran.code == 1 && ran.err.contains("did not converge"), "{} {}", ran.code, ran.err);
}

#[test]
fn a_recorded_match_replays() {
    let folder = Folder::with("game.ron", GAME);
    assert_eq!(net(&folder, "--mode rollback --loss 10 --record match.replay").code, 0);
    let ran = folder.gas(&["replay", "game.ron", "--file", "match.replay"]);
    assert_eq!((ran.code, ran.err.as_str(), ran.out.matches("100 → 90").count()), (0, "", 2), "{}", ran.out);
}

#[test]
fn a_wrong_option_is_named() {
    let folder = Folder::with("game.ron", GAME);
    for (options, message) in [
        ("--rtt -5", "from 0 to 3000"),
        ("--loss 101", "from 0 to 100"),
        ("--mode udp", "lockstep"),
        ("--mode rollback --even 150", "--even is for --mode server"),
        ("--record match.replay", "--record is for"),
    ] {
        let ran = net(&folder, options);
        assert!(ran.code == 2 && ran.err.contains(message), "{options}: {}", ran.err);
    }
}
