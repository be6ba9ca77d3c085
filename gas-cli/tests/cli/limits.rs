//! The limits of the options, at their figures and past them.

use crate::folder::{Folder, Ran};

const GAME: &str = r#"(
    curves: {"hp": (points: {1: 1, 1000: 1000})},
    functions: {"bonus": (value: 0)},
    scenarios: {"s": (script: [At(0.01), Measure("m", "bonus")])},
)"#;

#[test]
fn each_option_works_at_its_limit() {
    let folder = Folder::with("game.ron", GAME);
    assert_eq!(folder.line("run . --rate 1000000").ok(), folder.line("run .").ok());
    assert!(folder.line("net . --scenario s --rate 1000").ok().ends_with("\nconverged\n"));
    assert!(folder.line("table . --levels 1000").ok().ends_with(",999,1000,\n"));
    assert!(folder.line("sim . --scenario s --runs 1 --sweep bonus=1..100").ok().contains("bonus=100 "));
}

#[test]
fn past_its_limit_it_is_refused_at_once() {
    let folder = Folder::with("game.ron", GAME);
    for (option, most) in [
        ("run . --rate", 1_000_000),
        ("net . --scenario s --rate", 1000),
        ("table . --levels", 1000),
        ("sim . --scenario s --runs", 10_000_000),
        ("sim . --scenario s --threads", 1024),
    ] {
        for value in [-1, 0, most + 1, i128::MAX] {
            folder.line(&format!("{option} {value}")).refused_with(&format!("a whole number from 1 to {most}\n"));
        }
    }
    for values in ["0..100", "1..60,1..60", "0..1000000000000:0.000001"] {
        folder.line(&format!("sim . --scenario s --sweep bonus={values}")).refused_with("at most 100 values");
    }
}

#[test]
fn the_runs_of_all_versions_count_together() {
    let folder = Folder::with("game.ron", GAME);
    for runs in [100_001, 10_000_000] {
        folder
            .line(&format!("sim . --scenario s --runs {runs} --sweep bonus=1..100"))
            .refused_with("limit of 10000000 runs");
    }
    // Exactly at the limit it goes on to the next check, which spares playing them.
    folder
        .line(&format!("sim . --scenario s --runs 100000 --sweep bonus=1..100 --seed {}", u64::MAX))
        .refused_with("the last seed must be below");
}

#[test]
#[ignore = "for .ci/limits"]
fn ten_million_runs_are_played() {
    let printed = Folder::with("game.ron", GAME).line("sim . --scenario s --runs 10000000 --csv").ok();
    assert!(printed.contains("\nm,.,10000000,"), "{printed}");
}

/// One player presses at its start and at its end.
fn rehearse_for(seconds: u32, mode: &str) -> Ran {
    let game = format!(
        r#"(abilities: {{"Tap": (steps: [Wait(1)])}}, scenarios: {{"s": (actors: {{"a": (abilities: ["Tap"])}},
        script: [Press(ability: "Tap", by: "a"), At({seconds}), Press(ability: "Tap", by: "a")])}})"#
    );
    Folder::with("game.ron", game).line(&format!("net . --scenario s --mode {mode}"))
}

#[test]
#[ignore = "for .ci/limits"]
fn a_script_of_an_hour_is_played_over_a_network() {
    for mode in ["server", "rollback"] {
        let printed = rehearse_for(3599, mode).ok();
        assert!(printed.contains("2 confirmed") && printed.ends_with("\nconverged\n"), "{printed}");
    }
}

#[test]
fn a_longer_script_is_refused() {
    rehearse_for(100_000, "server").refused_with("over 3600 s");
}

#[test]
fn the_last_seed_must_fit() {
    let sim = |runs| {
        Folder::with("game.ron", GAME).line(&format!("sim . --scenario s --seed {} --runs {runs}", u64::MAX - 2))
    };
    assert!(sim(2).ok().contains("to 18446744073709551614"));
    sim(3).refused_with("the last seed must be below 18446744073709551615");
}

#[test]
fn runs_in_several_batches_all_count() {
    let printed = Folder::with("game.ron", GAME).line("sim . --scenario s --runs 20000 --csv").ok();
    assert!(printed.contains("\nm,.,20000,"), "{printed}");
}

#[test]
fn a_links_delays() {
    let folder = Folder::with("game.ron", GAME);
    for (option, most) in [("--rtt", 3000), ("--jitter", 1000), ("--even", 1000)] {
        let net = |millis: u64| folder.line(&format!("net . --scenario s {option} {millis}"));
        assert!(net(most).ok().ends_with("\nconverged\n"));
        [most + 1, u64::MAX].into_iter().for_each(|millis| net(millis).refused_with(&most.to_string()));
    }
}

#[test]
fn warnings_that_are_printed() {
    let printed = |count: usize| {
        let tags = String::from_iter((0..count).map(|nth| format!(r#""T{nth}","#)));
        Folder::with("game.ron", format!("(tags: [{tags}])")).line("check .").err.matches("warning: ").count()
    };
    assert_eq!([99, 20_000].map(printed), [99, 100]);
}

/// Each second has a thousand events and a thousand changes.
fn report_stops_within(seconds: u32) -> bool {
    let game = format!(
        r#"(attribute_sets: {{"S": (attributes: {{"N": ()}})}},
        effects: {{"Hum": (duration: Infinite, period: (every: 0.001, modifiers: [(attribute: "N", value: 1)]))}},
        scenarios: {{"s": (actors: {{"a": (attribute_sets: ["S"], effects: ["Hum"])}}, script: [At({seconds})])}})"#
    );
    let ran = Folder::with("game.ron", game).line("report . -o report.html");
    assert!([ran.out, ran.err.clone()].concat().contains("wrote report.html"), "{}", ran.err);
    ran.err.contains("passes 2000000 events and changes")
}

#[test]
#[ignore = "for .ci/limits"]
fn a_report_is_whole_below_two_million_items() {
    assert!(!report_stops_within(990));
}

#[test]
#[ignore = "for .ci/limits"]
fn a_report_stops_at_two_million_items() {
    assert!(report_stops_within(1_000_000));
}
