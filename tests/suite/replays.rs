//! Recording and replaying, and the sync test.

use std::io::{self, Write};

use gas_core::{Command, FileError, Library, Num, Op, PlaybackError, Recorder, Replay, SyncTest, World};

use crate::{fixtures, num, replayed};

const GAME: &str = r#"(
    attribute_sets: {"Vitals": (attributes: {"Health": (kind: Pool, base: 100)})},
    effects: {"Bleed": (duration: Infinite, period: (every: 2.5, modifiers: [(attribute: "Health", value: -1)]))},
    archetypes: {"Mage": (attribute_sets: ["Vitals"])},
)"#;

/// Spawns a bleeding actor, and plays some half seconds.
fn play<W: Write>(world: &mut World, recorder: &mut Recorder<W>, ticks: u32) {
    let actor = world.spawn(world.library().archetype("Mage").unwrap()).unwrap();
    world.apply(actor, world.library().effect("Bleed").unwrap(), actor).unwrap();
    for _ in 0..ticks {
        world.advance(num("0.5"));
        recorder.update(world).unwrap();
    }
}

fn record(game: impl FnOnce(&mut World, &mut Recorder<&mut Vec<u8>>)) -> (World, Replay) {
    let (mut world, mut bytes) = (World::new(&gas_tests::library(GAME), 1).unwrap(), Vec::new());
    let mut recorder = Recorder::new(&mut bytes, &mut world).unwrap();
    game(&mut world, &mut recorder);
    recorder.finish(&mut world).unwrap();
    (world, Replay::from_bytes(&bytes).unwrap())
}

fn error_of(replay: &Replay, library: &Library) -> Option<PlaybackError> {
    let mut playback = replay.play(library).unwrap();
    std::iter::repeat_with(|| playback.step()).find(|step| !matches!(step, Ok(true)))?.err()
}

#[test]
fn a_replay_gives_the_games_events_and_ends_in_its_state() {
    let (mut world, replay) = record(|world, recorder| play(world, recorder, 12));
    let mut playback = replay.play(world.library()).unwrap();
    while playback.step().unwrap() {}
    assert_eq!(playback.world().diff(&world), None);
    assert!(playback.drain_events().eq(world.drain_events()));
    assert_eq!(replay.checksums().map(|(time, _)| time).collect::<Vec<_>>(), [0, 1, 2, 3, 4, 5, 6, 6].map(Num::from));
}

#[test]
fn an_edit_is_named_and_diverges_only_where_it_matters() {
    let (_, replay) = record(|world, recorder| play(world, recorder, 12));
    let unrelated =
        GAME.replace("effects: {", "effects: {\"Ache\": (),").replace("archetypes: {", "archetypes: {\"Ape\": (),");
    let (unrelated, harder) = (gas_tests::library(&unrelated), gas_tests::library(&GAME.replace("-1", "-2")));
    assert_eq!((replay.changes(&unrelated).len(), error_of(&replay, &unrelated).is_none()), (2, true));
    assert_eq!(replay.changes(&harder)[0].to_string(), "the effect `Bleed` was edited");
    assert_eq!(error_of(&replay, &harder).unwrap().to_string(), "the replay diverges at 3 s; it last agreed at 2 s");
    assert!(matches!(
        error_of(&replay, &gas_tests::library("()")),
        Some(PlaybackError::Diverged { time: Num::ONE, .. })
    ));
}

#[test]
fn every_kind_of_command_follows_its_names_to_other_ids() {
    let library = gas_tests::fixtures::library("v1");
    let (world, _, bytes) = fixtures::game(&library);
    let first = r#"(
        tags: ["A"], attribute_sets: {"A": (attributes: {"A": ()})}, effects: {"A": ()}, abilities: {"A": ()}, archetypes: {"A": ()},
    )"#;
    let shifted = Library::from_sources([("game.ron", include_str!("../fixtures/v1/game.ron")), ("first.ron", first)])
        .unwrap()
        .with_extensions(gas_tests::fixtures::extensions());
    let replay = Replay::from_bytes(&bytes).unwrap();
    let (timeline, end) = replayed(&replay, &shifted);
    assert_eq!((timeline, end.diff(&world)), (replayed(&replay, &library).0, None));
}

#[test]
fn a_recording_plays_up_to_any_cut_and_any_flipped_byte_is_damage() {
    let (world, whole) = record(|world, recorder| play(world, recorder, 12));
    let (bytes, mut reached) = (whole.to_bytes().unwrap(), Vec::new());
    for length in 0..bytes.len() {
        match Replay::from_bytes(&bytes[..length]) {
            Ok(replay) => reached.push((replay.is_cut_short(), replayed(&replay, world.library()).1.time())),
            Err(error) => {
                assert!(matches!(error, FileError::Truncated) && reached.is_empty(), "cut to {length}: {error}")
            }
        }
        let mut damaged = bytes.clone();
        damaged[length] ^= 0x10;
        assert!(Replay::from_bytes(&damaged).is_err(), "byte {length}");
    }
    reached.dedup();
    assert_eq!(reached, [0, 1, 2, 3, 4, 5, 6].map(|time| (true, Num::from(time))));
    let zeroed = [&bytes[..bytes.len() - 40], &[0; 4096]].concat();
    assert!(Replay::from_bytes(&zeroed).unwrap().is_cut_short());
}

#[test]
fn a_dropped_recorder_ends_its_file_and_a_panic_leaves_it_cut_short() {
    let (folder, library) = (tempfile::tempdir().unwrap(), gas_tests::library(GAME));
    for crashes in [false, true] {
        let path = folder.path().join("game.replay");
        let game = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let mut world = World::new(&library, 1).unwrap();
            let mut recorder = Recorder::create(&path, &mut world).unwrap();
            play(&mut world, &mut recorder, 5);
            assert!(!crashes, "the game crashes");
        }));
        let replay = Replay::read(&path).unwrap();
        assert_eq!(
            (game.is_err(), replay.is_cut_short(), replayed(&replay, &library).1.time()),
            (crashes, crashes, num("2.5"))
        );
    }
}

#[test]
fn what_a_rewind_undid_is_left_out() {
    let (world, rewound) = record(|world, recorder| {
        play(world, recorder, 3);
        let mark = world.mark();
        play(world, recorder, 9);
        world.rewind(mark).unwrap();
        play(world, recorder, 4);
    });
    let (_, straight) = record(|world, recorder| [3, 4].into_iter().for_each(|ticks| play(world, recorder, ticks)));
    assert_eq!(rewound, straight);
    assert_eq!(replayed(&rewound, world.library()).1.diff(&world), None);
}

#[test]
fn a_recording_goes_on_through_a_load_and_a_reload() {
    let harder = gas_tests::library(&GAME.replace("-1", "-2"));
    let (world, replay) = record(|world, recorder| {
        play(world, recorder, 2);
        let save = world.save();
        play(world, recorder, 2);
        *world = World::load(world.library(), &save).unwrap().0;
        play(world, recorder, 6);
        world.reload(&harder).unwrap();
        play(world, recorder, 6);
    });
    assert_eq!(replayed(&replay, &harder).1.diff(&world), None);
    assert_eq!(replayed(&replay, &gas_tests::library(GAME)).1.time(), 4.into());
    assert_eq!((replay.play(&harder).unwrap().skipped_parts(), replay.changes(&harder)), (2, Vec::new()));
}

#[test]
fn a_write_that_fails_is_made_up_for_by_the_next() {
    /// Takes three bytes at a time, and fails on every tenth call once it has the start.
    struct Flaky<'b>(&'b mut Vec<u8>, usize);
    impl Write for Flaky<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.1 += 1;
            if self.0.len() > 400 && self.1.is_multiple_of(10) {
                Err(io::ErrorKind::StorageFull.into())
            } else {
                self.0.write(&bytes[..bytes.len().min(3)])
            }
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let (mut world, mut bytes) = (World::new(&gas_tests::library(GAME), 1).unwrap(), Vec::new());
    let mut recorder = Recorder::new(Flaky(&mut bytes, 0), &mut world).unwrap();
    let mut tick = |seconds: i32| (world.advance(seconds.into()), recorder.update(&mut world)).1;
    assert!((0..50).filter(|_| tick(1).is_err()).count() > 10);
    while tick(0).is_err() {}
    drop(recorder);
    assert_eq!(replayed(&Replay::from_bytes(&bytes).unwrap(), world.library()).1.time(), 50.into());
}

#[test]
fn the_sync_test_passes_an_honest_game_and_catches_one_that_keeps_state_outside_the_world() {
    let library = gas_tests::library(GAME);
    let (mut world, attribute) = (World::new(&library, 1).unwrap(), library.attribute("Health").unwrap());
    let on = world.spawn(library.archetype("Mage").unwrap()).unwrap();
    let hit = |world: &mut World, value: i32| {
        world.advance(Num::ONE);
        world
            .execute(&Command::Modify { source: on, attribute, op: Op::Add, value: value.into(), on, tags: vec![] })
            .unwrap();
    };
    let mut test = SyncTest::new(world);
    for damage in 1..=10 {
        assert_eq!(test.step(damage, |world, damage| hit(world, -damage)).unwrap().len(), 1);
    }
    let mut combo = 0;
    let cheat = test.step(1, |world, _| {
        combo += 1;
        hit(world, -combo);
    });
    let expected = "out of sync at 11 s, one step after a load: actor 1 (Mage), attributes.Health.value: 44 against 43";
    assert_eq!(cheat.unwrap_err().to_string(), expected);
}

#[test]
fn each_of_the_sync_tests_comparisons_catches_a_fault_that_shows_only_in_an_event() {
    let library = gas_tests::library(r#"(tags: ["Ping"], archetypes: {"Mage": ()})"#);
    let mut world = World::new(&library, 1).unwrap();
    let (on, event) = (world.spawn(library.archetype("Mage").unwrap()).unwrap(), library.tag("Ping").unwrap());
    let caught = [2, 3, 4].map(|faulty_call| {
        let mut calls = 0;
        let step = SyncTest::new(world.clone()).step((), |world, ()| {
            calls += 1;
            world
                .execute(&Command::Send { source: on, event, amount: i32::from(calls == faulty_call).into(), on })
                .unwrap();
        });
        step.unwrap_err().when
    });
    assert_eq!(
        caught,
        [
            "one step after a load",
            "in a copy that had been rewound before",
            "when a step was played again after a rewind"
        ]
    );
}

#[test]
fn no_command_is_lost_around_a_reload() {
    let (library, harder) = (gas_tests::library(GAME), gas_tests::library(&GAME.replace("-1", "-2")));
    let mage = library.archetype("Mage").unwrap();
    let (_, replay) = record(|world, _| {
        world.spawn(mage).unwrap();
        world.reload(&harder).unwrap();
        world.advance(Num::ONE);
        world.spawn(mage).unwrap();
    });
    let spawns = [&library, &harder].map(|library| replayed(&replay, library).0.matches("arrives").count());
    assert_eq!(spawns, [1, 1]);
}

#[test]
fn rewinds_to_a_mark_from_before_the_recording_begin_one_new_part() {
    let (mut world, mut bytes) = (World::new(&gas_tests::library(GAME), 1).unwrap(), Vec::new());
    let mark = world.mark();
    let mut recorder = Recorder::new(&mut bytes, &mut world).unwrap();
    for _ in 0..3 {
        world.rewind(mark).unwrap();
        play(&mut world, &mut recorder, 2);
    }
    recorder.finish(&mut world).unwrap();
    let replay = Replay::from_bytes(&bytes).unwrap();
    assert_eq!(replay.checksums().map(|(time, _)| time).collect::<Vec<_>>(), [0, 0, 1, 1].map(Num::from));
    assert_eq!(replayed(&replay, world.library()).0.matches("arrives").count(), 1);
}

#[test]
fn a_recorder_that_fails_to_begin_leaves_the_earlier_one_running() {
    let game = |interrupted: bool| {
        record(|world, recorder| {
            play(world, recorder, 2);
            assert!(!interrupted || Recorder::new(&mut [][..], world).is_err());
            play(world, recorder, 2);
        })
    };
    assert_eq!(game(true).1, game(false).1);
}

#[test]
fn the_sync_test_fails_a_scenario_whose_extension_keeps_state_outside_the_world() {
    let calls = std::sync::atomic::AtomicI32::new(0);
    let count =
        move |_: gas_core::WorldView<'_>, (): ()| Num::from(calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed));
    let library = gas_tests::library(
        r#"(
            attribute_sets: {"Vitals": (attributes: {"Health": (kind: Pool)})},
            extensions: {"calls": (kind: Function, returns: Number)},
            effects: {"Drift": (duration: Infinite, period: (every: 1.25, modifiers: [(attribute: "Health", value: "calls()")]))},
            scenarios: {"s": (actors: {"bo": (attribute_sets: ["Vitals"], effects: ["Drift"])}, script: [At(2)])},
        )"#,
    )
    .with_extensions(gas_core::Extensions::new().function("calls", count));
    let mut options = gas_tests::at_rate(4);
    options.sync = true;
    let failures = library.scenario("s").unwrap().play(options).failures;
    let message = failures[0].message();
    assert!(message.starts_with("out of sync at 1.25 s") && message.contains("attributes.Health.value"), "{message}");
}

#[test]
fn a_part_that_cannot_begin_is_reported_once() {
    let library = gas_tests::library(r#"(tags: ["Gone"], scenarios: {"it": (actors: {"a": (tags: ["Gone"])})})"#);
    let (mut first, mut bytes) = (World::new(&library, 1).unwrap(), Vec::new());
    let (mut staged, _) = gas_core::net::Director::stage(library.scenario("it").unwrap(), false, &mut |_| {}).unwrap();
    Recorder::new(&mut bytes, &mut first).unwrap().finish(&mut staged).unwrap();
    let replay = Replay::from_bytes(&bytes).unwrap();
    let mut playback = replay.play(&gas_tests::library("()")).unwrap();
    assert!(matches!(playback.step(), Err(PlaybackError::Scenario(_))));
    assert!(matches!(playback.step(), Ok(false)));
}
