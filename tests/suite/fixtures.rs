//! Files of each format version still open, whole. Those of a released version are never written again.

use gas_core::net::Director;
use gas_core::{Aim, Apply, Command, Library, Num, Op, PlayOptions, Point, Recorder, Replay, Save, Spawn, World};
use gas_tests::fixtures::{fixture, library};

use crate::{num, replayed};

const CURRENT: &str = "v1";

/// Gives every kind of command but `Script`, and leaves every kind of state. Returns the world, its first actor and its replay.
pub fn game(library: &Library) -> (World, Save, Vec<u8>) {
    let (mut world, mut replay) = (World::new(library, 11).unwrap(), Vec::new());
    let mut recorder = Recorder::new(&mut replay, &mut world).unwrap();
    let (tag, speed) = (|name| library.tag(name).unwrap(), library.attribute("Speed").unwrap());
    let [channel, listen] = ["Channel", "Listen"].map(|name| library.ability(name).unwrap());
    let (mage, burn) = (library.archetype("Mage").unwrap(), library.effect("Burn").unwrap());
    let ana = world.spawn(library.archetype("Bearer").unwrap()).unwrap();
    let bo =
        world.spawn(Spawn::new(mage).at(Point::new(5, 0)).team(2).owner(ana).attribute(speed, 3).host_moved()).unwrap();
    let cy = world.spawn(Spawn::new(mage).at(Point::new(0, 3))).unwrap();
    let heat = library.parameter(burn, "heat").unwrap();
    world.set_avatar(ana, 77).unwrap();
    world.press(ana, library.ability("Choose").unwrap(), bo).unwrap();
    let task = world.actor(ana).unwrap().tasks().next().unwrap().id();
    let commands = [
        Command::FinishTask { task, result: 4.into() },
        Command::SetState { on: Some(ana), name: "notes".into(), bytes: Some(vec![1, 2]) },
        Command::SetState { on: None, name: "weather".into(), bytes: Some(vec![3]) },
        Command::Apply {
            source: cy,
            effect: Apply::new(burn).with(heat, 2).level(2).stacks(2).duration(12).tag(tag("Spell")),
            on: ana,
        },
        Command::LoadActor { save: world.save_actor(cy).unwrap(), at: Point::new(-3, 0) },
        Command::Despawn { actor: cy },
        Command::Activate { by: bo, ability: channel, aim: ana.into() },
        Command::Stop { by: bo, ability: channel },
        Command::CancelAbilities { on: bo, tags: vec![tag("Spell")] },
        Command::Press { by: bo, ability: channel, aim: Aim::new(ana, Point::new(1, 1)) },
        Command::Release { by: bo, ability: channel },
        Command::Aim { by: bo, aim: Aim::NONE },
        Command::Serve { on: true },
        Command::Sign { input: 5, seen: Some((bo, Point::new(4, 0))) },
        Command::Press { by: ana, ability: channel, aim: bo.into() },
        Command::AdvanceTo { time: num("1.2") },
        Command::Send { source: ana, event: tag("Event.Ping"), amount: 7.into(), on: bo },
        Command::Modify {
            source: ana,
            attribute: speed,
            op: Op::Multiply,
            value: 2.into(),
            on: bo,
            tags: vec![tag("Spell")],
        },
        Command::Remove { on: ana, effect: library.effect("Focus").unwrap() },
        Command::AddTag { on: bo, tag: tag("State.Calm") },
        Command::RemoveTag { on: ana, tag: tag("State.Calm") },
        Command::Grant { on: ana, ability: listen, level: 3.into() },
        Command::Revoke { on: ana, ability: listen },
        Command::ReportPosition { actor: bo, at: Point::new(12, 4) },
        Command::ReportRadius { actor: bo, radius: Num::ONE },
        Command::ReportMoveEnded { actor: bo, arrived: false },
        Command::AdvanceTo { time: num("2.5") },
        Command::Modify { source: ana, attribute: speed, op: Op::Add, value: Num::ONE, on: ana, tags: Vec::new() },
    ];
    for command in commands {
        // A rewind forgets a signature.
        if !matches!(command, Command::Press { by, .. } if by == ana) {
            let mark = world.mark();
            world.advance(Num::ONE);
            world.rewind(mark).unwrap();
        }
        _ = world.execute(&command);
        recorder.update(&mut world).unwrap();
    }
    recorder.finish(&mut world).unwrap();
    world.drain_events().for_each(drop);
    let actor = world.save_actor(ana).unwrap();
    (world, actor, replay)
}

/// A script as `gas net` records it: a command for each step, by its place. The fixtures' game lacks this scenario.
fn directed(library: &Library) -> Replay {
    let scenario = r#"(actors: {"ana": (archetype: "Mage")}, script: [
        Repeat(times: 3, steps: [
            Wait(1),
            If(cond: "time > 1", then: [Modify(attribute: "Health", value: -7, on: "ana")], else: [AddTag(tag: "Spell", on: "ana")]),
        ]),
        Modify(attribute: "Speed", value: 1, on: "ana"),
    ])"#;
    let library = library.to_builder().define("scenarios", "a match", scenario).build().unwrap();
    let (mut world, mut director) = Director::stage(library.scenario("a match").unwrap(), false, &mut |_| {}).unwrap();
    let mut recording = Vec::new();
    let recorder = Recorder::new(&mut recording, &mut world).unwrap();
    while !director.is_over(&world) {
        world.advance_to(director.clock());
        director.go_on(&mut world);
    }
    recorder.finish(&mut world).unwrap();
    Replay::from_bytes(&recording).unwrap()
}

#[test]
fn version_1_opens_whole() {
    let library = library("v1");
    let (mut world, repairs) = World::load(&library, &Save::read(fixture("v1", "world.save")).unwrap()).unwrap();
    assert_eq!((repairs, world.drain_events().len()), (Vec::new(), 0));
    world.execute(&Command::Serve { on: true }).unwrap();
    insta::assert_snapshot!("world", world.save().to_ron());

    let mut recording = Vec::new();
    let recorder = Recorder::new(&mut recording, &mut world).unwrap();
    let (_, left) = world.load_actor(&Save::read(fixture("v1", "actor.save")).unwrap(), Point::new(0, -30)).unwrap();
    world.advance(6.into());
    recorder.finish(&mut world).unwrap();
    let left: Vec<String> = left.iter().map(ToString::to_string).collect();
    insta::assert_snapshot!(
        "afterwards",
        format!("{}\n{}", left.join("\n"), replayed(&Replay::from_bytes(&recording).unwrap(), &library).0)
    );

    for name in ["game", "scenario", "match"] {
        let replay = Replay::read(fixture("v1", &format!("{name}.replay"))).unwrap();
        assert!(!replay.is_cut_short() && replay.changes(&library).is_empty() && replay.checksums().count() > 3);
        insta::assert_snapshot!(name, replayed(&replay, &library).0);
    }
}

/// If this fails, the format has changed. Give it a new version and folder; the files are written if that has none.
#[test]
fn what_is_written_today_is_the_current_version() {
    let library = library(CURRENT);
    let (world, actor, game) = game(&library);
    let mut options = PlayOptions::default();
    options.record = true;
    let scenario = library.scenario("a channel").unwrap().play(options).replay.unwrap();
    let saves = [("world.save", world.save()), ("actor.save", actor)];
    let replays = [
        ("game.replay", Replay::from_bytes(&game).unwrap()),
        ("scenario.replay", scenario),
        ("match.replay", directed(&library)),
    ];
    if !fixture(CURRENT, "world.save").exists() {
        saves.iter().for_each(|(name, save)| save.write(fixture(CURRENT, name)).unwrap());
        std::fs::write(fixture(CURRENT, "game.replay"), game).unwrap();
        replays[1..].iter().for_each(|(name, replay)| replay.write(fixture(CURRENT, name)).unwrap());
        panic!("the fixtures of {CURRENT} were missing, and have been written");
    }
    saves.iter().for_each(|(name, save)| assert_eq!(Save::read(fixture(CURRENT, name)).unwrap(), *save, "{name}"));
    replays
        .iter()
        .for_each(|(name, replay)| assert_eq!(Replay::read(fixture(CURRENT, name)).unwrap(), *replay, "{name}"));
}
