//! The libraries in `assets`.

use std::collections::BTreeSet;

use gas_core::{AbilityId, Library, PlayOptions};
use gas_tests::{assert_passes_at_every_rate, files_in, in_repository};

fn sample(name: &str) -> Library {
    Library::load(in_repository(&format!("assets/{name}"))).unwrap()
}

#[test]
fn every_sample_passes() {
    for name in ["arena", "cookbook", "escape", "starter"] {
        assert_passes_at_every_rate(&sample(name));
    }
}

#[test]
fn every_recipe_stands_alone() {
    for recipe in files_in("assets/cookbook", "ron") {
        assert_passes_at_every_rate(&Library::load(recipe).unwrap());
    }
}

#[test]
fn timelines_match_their_snapshots() {
    for name in ["arena", "escape", "starter"] {
        for scenario in sample(name).scenarios() {
            let file: String =
                scenario.name().to_lowercase().replace(|character: char| !character.is_alphanumeric(), "-");
            insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true, snapshot_path => format!("snapshots/{name}") }, {
                insta::assert_snapshot!(file, scenario.snapshot());
            });
        }
    }
}

#[test]
fn every_ability_of_the_arena_starts_in_a_scenario() {
    let arena = sample("arena");
    let mut unseen: BTreeSet<&str> = arena.all::<AbilityId>().map(|ability| arena.name(ability)).collect();
    for scenario in arena.scenarios() {
        for entry in scenario.play(PlayOptions::default()).timeline.entries().filter(|it| it.kind == "ability_started")
        {
            unseen.remove(&*entry.subject);
        }
    }
    assert_eq!(unseen, BTreeSet::new());
}

#[test]
fn the_arenas_bots_fight_on_without_a_fault() {
    let mut brawl = gas_workloads::Brawl::new(100, 80, 0);
    (0..600).for_each(|_| brawl.once());
    brawl.check();
}

/// Every platform that runs the tests is held to the same checksums, at every tick.
#[test]
fn checksums_are_as_pinned() {
    let report = gas_cross::report();
    let lines: Vec<(&str, &str)> = report.lines().map(|line| line.split_once('\t').unwrap()).collect();
    let summary = lines.chunk_by(|a, b| a.0 == b.0).map(|ticks| {
        let digest = xxhash_rust::xxh3::xxh3_64(ticks.iter().map(|tick| tick.1).collect::<String>().as_bytes());
        format!("{digest:016x} {:>5} {}\n", ticks.len(), ticks[0].0)
    });
    insta::assert_snapshot!(summary.collect::<String>());
}

#[test]
fn the_bevy_examples_stage_adds_to_the_arena() {
    let game = Library::load_all(["assets/arena", "assets/stage"].map(in_repository)).unwrap();
    let shrine = game.scenario("a hurt hero is shown a shrine, walks there and is healed").unwrap();
    assert_eq!(shrine.play(PlayOptions::default()).failures.len(), 0);
    assert_eq!(game.warnings().len(), 0);
}
