//! Checksums, diffs, and saves as bytes, text and files.

use gas_core::{Aim, Command, FileError, Library, Num, Point, Save, Unloadable, World};
use gas_workloads::Brawl;
use proptest::prelude::*;

use crate::fixtures;

fn busy() -> (Library, World) {
    let library = gas_tests::fixtures::library("v1");
    let mut world = fixtures::game(&library).0;
    world.execute(&Command::Serve { on: false }).unwrap();
    (library, world)
}

fn loaded(library: &Library, save: &Save) -> World {
    let (world, repairs) = World::load(library, save).unwrap();
    assert_eq!(repairs, []);
    world
}

#[test]
fn a_servers_save_plays_local_abilities_offline() {
    let library = gas_tests::library(
        r#"(abilities: {"Wave": (net_execution: LocalOnly, steps: [Wait(1)])}, archetypes: {"Unit": (abilities: ["Wave"])})"#,
    );
    let (mut world, wave) = (World::new(&library, 1).unwrap(), library.ability("Wave").unwrap());
    let unit = world.spawn(library.archetype("Unit").unwrap()).unwrap();
    let server = gas_net::Server::new(world, gas_net::ServerConfig::default());
    let mut world = loaded(&library, &gas_net::Referee::world(&server).save());
    world.press(unit, wave, Aim::NONE).unwrap();
    assert_eq!(world.actor(unit).unwrap().runs().count(), 1);
}

#[test]
fn a_loaded_world_goes_on_as_the_saved_one_does() {
    let (library, mut world) = busy();
    let save = world.save();
    let by_serde: Save = ron::from_str(&ron::to_string(&save).unwrap()).unwrap();
    let windows = format!("\u{feff}{}", save.to_ron().replace('\n', "\r\n"));
    let copies = [Save::from_bytes(&save.to_bytes().unwrap()).unwrap(), Save::from_ron(&windows).unwrap(), by_serde];
    world.advance(20.into());
    let events: Vec<_> = world.drain_events().collect();
    assert!(events.len() > 50);
    for copy in copies {
        let mut copy = loaded(&library, &copy);
        copy.advance(20.into());
        assert_eq!(copy.drain_events().collect::<Vec<_>>(), events);
        assert_eq!((copy.checksum(), copy.diff(&world)), (world.checksum(), None));
    }
}

#[test]
fn a_diff_names_the_first_actor_and_field() {
    let (library, world) = busy();
    let ids: Vec<_> = world.actors().map(|actor| actor.id()).collect();
    let differing = |change: &dyn Fn(&mut World)| {
        let (mut same, mut other) = (world.clone(), world.clone());
        assert_eq!(same.checksum(), other.checksum());
        change(&mut other);
        assert_ne!(same.checksum(), other.checksum());
        world.diff(&other).unwrap().to_string()
    };
    let (tag, mage) = (library.tag("State.Calm").unwrap(), library.archetype("Mage").unwrap());
    let both =
        |world: &mut World| [2, 1].iter().for_each(|&nth| _ = world.execute(&Command::AddTag { on: ids[nth], tag }));
    assert_eq!(differing(&both), "actor 2 (Mage), tags.State.Calm.count: 2 against 3");
    let jump = Command::ReportPosition { actor: ids[2], at: Point::new(-3, 1) };
    assert_eq!(
        differing(&|world| _ = world.execute(&jump)),
        "actor 4 (Mage), position: (x:-3,y:0,z:0) against (x:-3,y:1,z:0)"
    );
    assert_eq!(differing(&|world| _ = world.spawn(mage)), "actor 5 (Mage), exists: false against true");
    assert_eq!(differing(&|world| world.advance(Num::ONE)), "time: 2.5 against 3.5");
    assert_eq!(World::new(&library, 1).unwrap().diff(&World::new(&library, 2).unwrap()).unwrap().actor, None);
}

#[test]
fn a_checksum_does_not_depend_on_when_the_departed_are_forgotten_or_on_earlier_checksums() {
    let (library, mut world) = busy();
    let mut unasked = world.clone();
    for round in 0..3000 {
        for world in [&mut world, &mut unasked] {
            world.spawn(library.archetype("Mage").unwrap()).and_then(|actor| world.despawn(actor)).unwrap();
        }
        // Long enough without one that the kept hashes are given up.
        if round < 100 {
            assert_eq!(world.checksum(), loaded(&library, &world.save()).checksum());
        }
    }
    assert_eq!(world.checksum(), unasked.checksum());
    assert!(world.save().to_bytes().unwrap().len() < 2000);
}

#[test]
fn a_save_is_compact() {
    let brawl = Brawl::new(200, 10, 0);
    let bytes = brawl.world().save().to_bytes().unwrap().len();
    assert!(bytes / 200 < 400, "{} bytes for each bot", bytes / 200);
}

#[test]
fn each_cut_and_each_flipped_bit_is_an_error() {
    let bytes = busy().1.save().to_bytes().unwrap();
    for length in 0..bytes.len() {
        assert!(matches!(Save::from_bytes(&bytes[..length]), Err(FileError::Truncated)), "cut to {length}");
    }
    for bit in 0..bytes.len() * 8 {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        let error = Save::from_bytes(&damaged).unwrap_err();
        assert!(bit < 80 || matches!(error, FileError::Damaged), "bit {bit}: {error}");
    }
    assert!(matches!(Save::from_bytes(&[&bytes[..], b"\n"].concat()), Err(FileError::Damaged)));
}

#[test]
fn a_file_of_another_kind_or_a_later_release_is_named_as_such() {
    let (world, actor, replay) = fixtures::game(&gas_tests::fixtures::library("v1"));
    let mut newer = world.save().to_bytes().unwrap();
    newer[8] = 200;
    let message = |bytes: &[u8]| Save::from_bytes(bytes).unwrap_err().to_string();
    assert_eq!(message(&newer), "it has format version 200, and this gas reads up to 1; a newer gas wrote it");
    assert_eq!(
        (message(&replay), message(b"(tags: [])")),
        ("it is a replay, not a save".into(), "it is not a save of gas".into())
    );
    assert!(matches!(Save::from_ron("(version: 2, save: (news: 1))"), Err(FileError::Newer(2))));
    let misspelt = Save::from_ron(&world.save().to_ron().replace("births", "birhts")).unwrap_err().to_string();
    assert!(misspelt.contains("birhts"), "{misspelt}");
    assert_eq!(World::load(world.library(), &actor).err(), Some(Unloadable::NotAWorld));
    assert_eq!(world.clone().load_actor(&world.save(), Point::ORIGIN).err(), Some(Unloadable::NotAnActor));
}

#[test]
fn a_value_edited_in_the_ron_is_settled_on_load() {
    let (library, world) = busy();
    let text = world.save().to_ron().replace(r#""MaxHealth": (value: "100""#, r#""MaxHealth": (value: "10""#);
    let (world, repairs) = World::load(&library, &Save::from_ron(&text).unwrap()).unwrap();
    assert_eq!(repairs.len(), 3);
    assert!(world.actors().all(|actor| actor.attribute(library.attribute("Health").unwrap()).unwrap() == 10.into()));
}

#[test]
fn a_failed_write_leaves_the_old_file_and_no_draft() {
    let (folder, (library, world)) = (tempfile::tempdir().unwrap(), busy());
    let (path, first) = (folder.path().join("slot.save"), World::new(&library, 1).unwrap().save());
    first.write(&path).unwrap();
    // A handle on the old file shows that it is replaced, and never written into.
    let old = std::fs::File::open(&path).unwrap();
    world.save().write(&path).unwrap();
    let bytes: Vec<u8> = std::io::Read::bytes(std::io::BufReader::new(old)).map(Result::unwrap).collect();
    assert_eq!((Save::from_bytes(&bytes).unwrap(), Save::read(&path).unwrap()), (first.clone(), world.save()));

    for impossible in [path.join("inside.save"), folder.path().join("x".repeat(300)), folder.path().to_owned()] {
        assert!(matches!(first.write(impossible), Err(FileError::Io(_))));
    }
    assert_eq!((Save::read(&path).unwrap(), folder.path().read_dir().unwrap().count()), (world.save(), 1));
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((1 << 30) + 1).unwrap();
    assert!(matches!(Save::read(file.path()), Err(FileError::TooLarge)));
}

fn edited(save: &Save, old: &str, new: &str) -> Save {
    let text = save.to_ron();
    assert!(text.contains(old), "{old} is not in {text}");
    Save::from_ron(&text.replacen(old, new, 1)).unwrap()
}

/// One actor, at the first of two waits in a row.
fn waiting() -> (Library, World) {
    let library = gas_tests::library(
        r#"(
        tags: ["Cue"],
        abilities: {"Slow": (instancing: PerExecution, steps: [Wait(1), Wait(5)])},
        archetypes: {"Unit": (abilities: ["Slow"])},
    )"#,
    );
    let mut world = World::new(&library, 1).unwrap();
    let unit = world.spawn(library.archetype("Unit").unwrap()).unwrap();
    world.press(unit, library.ability("Slow").unwrap(), Aim::NONE).unwrap();
    (library, world)
}

#[test]
fn a_save_that_no_world_could_have_made_is_refused() {
    let (library, mut world) = waiting();
    let wait = r#"(step: 0, since: "0", until: Some("1"))"#;
    let both_waits = format!(r#"{wait}, (step: 1, since: "0", until: Some("5"))"#);
    let script = r#"script: Some((scenario: "it", locals: (values: {}, pending: [], visited: []), rolls: [], rolled: 0,
        cue_counts: [(1, "Cue", 18446744073709551615)]))"#;
    for (old, new, flaw) in [
        (wait, both_waits.as_str(), "a run waits where its steps cannot"),
        ("(step: 0,", "(step: 2,", "a run waits where its steps cannot"),
        (" tags: {}", r#" tags: {"Cue": (count: 1, loose: 1)}"#, "actor 0 is somebody"),
        ("script: None", script, "the count of a cue is out of range"),
    ] {
        let refusal = World::load(&library, &edited(&world.save(), old, new)).err();
        assert_eq!(refusal, Some(Unloadable::Inconsistent(flaw)), "{new}");
    }
    let empty = World::new(&library, 1).unwrap().save();
    let nobody = edited(&empty, "traveller: None", "traveller: Some((id: 0, borrowed: []))");
    assert!(matches!(world.load_actor(&nobody, Point::ORIGIN), Err(Unloadable::Inconsistent(_))));
}

#[test]
fn a_run_can_be_at_two_waits_only_in_the_branches_of_one_fork() {
    let library = gas_tests::library(
        r#"(
        abilities: {"Split": (steps: [Wait(1), Parallel([[Wait(1)], [Wait(1)]]), Wait(1)])},
        archetypes: {"Unit": (abilities: ["Split"])},
    )"#,
    );
    let mut world = World::new(&library, 1).unwrap();
    let unit = world.spawn(library.archetype("Unit").unwrap()).unwrap();
    world.press(unit, library.ability("Split").unwrap(), Aim::NONE).unwrap();
    let wait = |step| format!(r#"(step: {step}, since: "0", until: Some("1"))"#);
    let loads =
        |steps: [u32; 2]| World::load(&library, &edited(&world.save(), &wait(0), &steps.map(wait).join(", "))).is_ok();
    assert_eq!([[1, 2], [0, 2], [1, 3]].map(loads), [true, false, false]);
}

#[test]
fn each_thing_of_an_actors_has_a_serial_number_of_its_own() {
    let library = gas_tests::library(
        r#"(
        abilities: {"Walk": (steps: [Move(to: (9, 0), speed: 1), WaitForever])},
        archetypes: {"Unit": (abilities: ["Walk"])},
    )"#,
    );
    let mut world = World::new(&library, 1).unwrap();
    let unit = world.spawn(library.archetype("Unit").unwrap()).unwrap();
    world.press(unit, library.ability("Walk").unwrap(), Aim::NONE).unwrap();
    let of_the_move =
        |serial| World::load(&library, &edited(&world.save(), " serial: 3,\n", &format!(" serial: {serial},\n")));
    assert_eq!([0, 1, 2, 3, 4].map(|serial| of_the_move(serial).is_ok()), [false, false, false, true, false]);
}

#[test]
fn those_that_a_traveller_refers_to_bring_no_times_of_the_other_world() {
    let (world, actor, _) = fixtures::game(&gas_tests::fixtures::library("v1"));
    let (library, at) = (world.library(), r#"(x: "0", y: "0", z: "0")"#);
    let text = actor.to_ron().replace("trail: []", &format!(r#"trail: [(("2", {at}), ("2.5", {at}))]"#));
    let mut young = World::new(library, 1).unwrap();
    young.load_actor(&Save::from_ron(&text).unwrap(), Point::ORIGIN).unwrap();
    assert_eq!(loaded(library, &young.save()).diff(&young), None);
}

#[test]
fn a_world_that_has_played_on_from_the_edge_of_a_valid_save_refuses_a_reload() {
    let (library, world) = waiting();
    let mut world = loaded(&library, &edited(&world.save(), "last_serial: 2,", "last_serial: 9223372036854775806,"));
    let unit = world.actors().next().unwrap().id();
    world.press(unit, library.ability("Slow").unwrap(), Aim::NONE).unwrap();
    let checksum = world.checksum();
    assert!(world.reload(&library).is_err());
    assert_eq!(world.checksum(), checksum);
}

const ODD_WORDS: [&str; 14] = [
    "0",
    "1",
    "2",
    "3",
    "4",
    "-1",
    "0.000001",
    "4294967295",
    "9223372036854",
    "-9223372036854",
    "1000000000000",
    "true",
    "false",
    "Listen",
];

proptest! {
    #![proptest_config(crate::seeded_cases(1500))]

    /// Whatever is not refused must play on, and be fit to save again.
    #[test]
    fn a_save_with_wrong_values_is_refused_or_harmless(
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&ODD_WORDS[..])), 1..3),
        alone in any::<bool>(),
    ) {
        thread_local!(static GAME: (World, Save, Vec<u8>) = fixtures::game(&gas_tests::fixtures::library("v1")));
        let (mut world, actor, _) = GAME.with(Clone::clone);
        let text = if alone { actor } else { world.save() }.to_ron();
        let mut words: Vec<String> = text.split_inclusive(|it: char| !it.is_alphanumeric() && !".-_".contains(it)).map(String::from).collect();
        let values: Vec<usize> = (0..words.len()).filter(|&at| words[at].len() > 1 && !words[at].ends_with([':', '('])).collect();
        for (at, new) in edits {
            let word = &mut words[*at.get(&values)];
            word.replace_range(..word.len() - 1, new);
        }
        let Ok(save) = Save::from_ron(&words.concat()) else { return Ok(()) };
        let library = world.library().clone();
        if alone { _ = world.load_actor(&save, Point::ORIGIN) } else if let Ok((loaded, _)) = World::load(&library, &save) { world = loaded }
        for _ in 0..3 {
            world.advance(4.into());
            let checksum = world.checksum();
            world.reload(&library).unwrap();
            prop_assert_eq!(world.checksum(), checksum);
        }
    }
}
