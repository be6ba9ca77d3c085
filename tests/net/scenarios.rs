//! Every sample and case, rehearsed under lag.

use std::time::Duration;

use gas_core::{Library, Num};
use gas_net::rehearsal::{Mode, Rehearsal, Report};
use gas_net::{Conditions, Pacing};
use gas_tests::{files_in, in_repository};

fn link(round_trip: u64, jitter: u64, loss: i32) -> Conditions {
    let mut conditions = Conditions::with_round_trip(Duration::from_millis(round_trip));
    (conditions.jitter, conditions.loss) = (Duration::from_millis(jitter), loss.into());
    conditions
}

fn cases(folder: &str) -> Vec<Library> {
    let files = files_in(folder, "ron").into_iter().filter(|file| !file.ends_with("base.ron"));
    files.map(|file| Library::load_all([in_repository("tests/cases/base.ron"), file]).unwrap()).collect()
}

fn samples() -> Vec<Library> {
    let folders = ["arena", "escape", "starter"].map(|name| in_repository(&format!("assets/{name}")));
    folders.into_iter().chain(files_in("assets/cookbook", "ron")).map(|path| Library::load(path).unwrap()).collect()
}

/// Whether the world ended as the relay's replay does, played with no network.
fn is_as_offline(report: &Report) -> bool {
    report.replay.as_ref().is_none_or(|replay| {
        let mut playback = replay.play(report.world.library()).unwrap();
        std::iter::repeat_with(|| playback.step().ok()).find(|&step| step != Some(true)) == Some(Some(false))
            && report.players.iter().all(|player| player.world.diff(playback.world()).is_none())
    })
}

const ROUND_TRIPS: [u64; 4] = [0, 50, 200, 500];

/// Each scenario is played at each round trip.
fn assert_converge(libraries: &[Library], modes: &[Mode]) {
    assert_converge_in(ROUND_TRIPS.len(), libraries, modes);
}

/// Each scenario has this many matches, and the round trips, modes and other conditions take turns. With `GAS_ROUNDS=9`
/// each meets every one of those.
fn assert_converge_in(matches: usize, libraries: &[Library], modes: &[Mode]) {
    let matches =
        std::env::var("GAS_ROUNDS").map_or(matches, |rounds| ROUND_TRIPS.len() * rounds.parse::<usize>().unwrap());
    let (mut failures, mut seed) = (Vec::new(), 0);
    for scenario in libraries.iter().flat_map(Library::scenarios) {
        for _ in 0..matches {
            let round_trip = ROUND_TRIPS[seed as usize % ROUND_TRIPS.len()];
            seed += 1;
            let mode = modes[(seed / 3) as usize % modes.len()];
            let (jitter, loss) = [(0, 0), (20, 10), (100, 30)][seed as usize % 3];
            let mut rehearsal = Rehearsal::new(mode, link(round_trip, jitter, loss));
            rehearsal.seed = seed;
            if mode != Mode::Server {
                // Mostly two, and now and then up to ten.
                rehearsal.players = if seed % 16 == 0 { 2 + (seed / 16 % 9) as u32 } else { 2 };
                (rehearsal.conditions.burst, rehearsal.conditions.reordering) = (seed as u32 % 5, loss.into());
            }
            let report = rehearsal.play(scenario).unwrap();
            if !report.converged
                || !is_as_offline(&report)
                || report.cues_doubled > 0
                || report.inputs != report.confirmed + report.rejected
            {
                let difference = report.players.iter().find_map(|player| player.difference.as_ref());
                failures.push(format!(
                    "{:?} {mode:?} --rtt {round_trip} --jitter {jitter} --loss {loss} --seed {seed}: {difference:?}, {} doubled",
                    scenario.name(),
                    report.cues_doubled
                ));
            }
        }
    }
    assert!(seed > 0 && failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn samples_converge_under_a_server() {
    assert_converge(&samples(), &[Mode::Server]);
}

#[test]
fn cases_converge_under_a_server() {
    assert_converge(&[cases("tests/cases"), cases("tests/cases/mechanics")].concat(), &[Mode::Server]);
}

#[test]
fn rules_converge_under_a_server() {
    assert_converge_in(2, &cases("tests/rules"), &[Mode::Server]);
}

const PRESETS: [Mode; 3] =
    [Mode::InputsOnly(Pacing::LOCKSTEP), Mode::InputsOnly(Pacing::OPTIMISTIC), Mode::InputsOnly(Pacing::ROLLBACK)];

#[test]
fn samples_converge_with_inputs_only() {
    assert_converge(&samples(), &PRESETS);
}

#[test]
fn cases_converge_with_inputs_only() {
    assert_converge(&[cases("tests/cases"), cases("tests/cases/mechanics")].concat(), &PRESETS);
}

#[test]
fn rules_converge_with_inputs_only() {
    assert_converge_in(1, &cases("tests/rules"), &PRESETS);
}

#[test]
fn generated_games_converge_in_every_mode() {
    gas_tests::games::for_each(8, |library, seed| {
        let mode = if seed % 2 == 0 { Mode::Server } else { PRESETS[seed as usize % 3] };
        assert_converge(std::slice::from_ref(library), &[mode]);
    });
}

fn net_case(name: &str, conditions: Conditions) -> Report {
    let library = Library::load_all(["base", "net"].map(|it| in_repository(&format!("tests/cases/{it}.ron")))).unwrap();
    let report = Rehearsal::new(Mode::Server, conditions).play(library.scenario(name).unwrap()).unwrap();
    assert!(report.converged && report.cues_doubled == 0, "{name}");
    report
}

#[test]
fn the_network_cases_give_the_results_in_their_comments() {
    let expected = [
        ("latency costs no rate of fire", vec![("shots", 60)], [0, 0, 0]),
        ("percentages are predicted exactly", vec![("speed", 600)], [0, 0, 0]),
        ("removals and ticks are predicted", vec![("speed", 500), ("mana", 60)], [0, 0, 0]),
        ("a rejection undoes what it set off", vec![("speed", 500), ("mana", 100)], [1, 1, 1]),
        ("the server refuses what the policy forbids", vec![("shots", 0)], [1, 0, 0]),
    ];
    for (name, measures, counts) in expected {
        let report = net_case(name, link(200, 0, 0));
        let measures: Vec<(String, Num)> = measures.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        assert_eq!(
            (report.measures, [report.rejected, report.corrections, report.cues_cancelled]),
            (measures, counts),
            "{name}"
        );
    }
    net_case("latency costs no rate of fire", link(200, 0, 20));
}
