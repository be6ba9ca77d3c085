//! The limits that take seconds or gigabytes to reach. `.ci/limits` runs each under a cap on memory and time.

use gas_core::{
    AbilityId, Aim, ArchetypeId, Command, EventKind, Fault, FileError, Library, Limit, Num, Outcome, PlayOptions,
    PlaybackError, Point, Recorder, Refusal, Replay, Save, Spawn, TagId, World,
};

use crate::limits::{assert_limit, repeated};

const GAME: &str = r#"
    tags: ["Cue"],
    effects: {"Spin": (duration: Infinite, period: (every: 1, steps: [Repeat(times: 9999, steps: [])]))},
    abilities: {
        "Shout": (steps: [Repeat(times: 1000, steps: [Cue(tag: "Cue")])]),
        "Volley": (steps: [Repeat(times: 1000, steps: [Launch(to: "aim", speed: 1)])]),
    },
    archetypes: {"Speck": (), "Unit": (abilities: ["Shout", "Volley"]), "Top": (effects: ["Spin"])},
"#;

fn world() -> World {
    World::new(&gas_tests::library(&format!("({GAME})")), 1).unwrap()
}

fn take_faults(world: &mut World, limit: Limit) -> usize {
    world.drain_events().filter(|event| event.kind == EventKind::Fault(Fault::Limit(limit))).count()
}

fn play(archetype: &str, script: &str) -> Outcome {
    let scenario = format!(r#""it": (actors: {{"a": (archetype: "{archetype}")}}, script: [{script}])"#);
    let library = gas_tests::library(&format!("({GAME} scenarios: {{ {scenario} }})"));
    library.scenario("it").unwrap().play(PlayOptions::default())
}

#[test]
#[ignore = "for .ci/limits"]
fn a_library_written_out() {
    // Each use comes to 8,191 operations.
    let functions = repeated(12, |nth| format!(r#""f{nth}": (value: "f{0} + f{0}"),"#, nth + 1));
    // And each heir to 1,000 entries.
    let library = |uses, heirs| {
        let effects = repeated(uses, |nth| format!(r#""E{nth}": (chance: "f0"),"#));
        let heirs = repeated(heirs, |nth| format!(r#""H{nth}": (extends: "Rich"),"#));
        format!(
            r#"(tags: ["T"], functions: {{ {functions} "f12": (value: "level") }},
            effects: {{ {effects} "Rich": (tags: [{}]), {heirs} }})"#,
            r#""T","#.repeat(1000)
        )
    };
    assert_limit(|uses| library(uses, 0), 240, &[100_000]);
    assert_limit(|heirs| library(120, heirs), 1900, &[2200, 100_000]);
}

#[test]
#[ignore = "for .ci/limits"]
fn links_in_a_graph() {
    let graph = |nodes| {
        let nodes = repeated(nodes, |nth| format!(r#""N{nth}": (position: ({nth}, 0)),"#));
        format!(r#"(graphs: {{"G": (auto_link: 1000000, nodes: {{ {nodes} }})}})"#)
    };
    assert_limit(graph, 2000, &[2001, 200_000]);
}

#[test]
#[ignore = "for .ci/limits"]
fn actors() {
    let mut world = world();
    let spawned = (0..2_000_000).filter(|_| {
        world.drain_events().for_each(drop);
        world.spawn(ArchetypeId::named("Speck")).inspect_err(|&refusal| assert_eq!(refusal, Refusal::Limit)).is_ok()
    });
    assert_eq!(spawned.count(), 1_000_000);
}

#[test]
#[ignore = "for .ci/limits"]
fn projectiles() {
    let mut world = world();
    let refused: [usize; 2000] = std::array::from_fn(|nth| {
        let lane = 10 * nth as i32;
        let unit = world.spawn(Spawn::new(ArchetypeId::named("Unit")).at(Point::new(0, lane))).unwrap();
        world.press(unit, AbilityId::named("Volley"), Point::new(100, lane)).unwrap();
        take_faults(&mut world, Limit::Projectiles)
    });
    assert_eq!((&refused[..1000], &refused[1000..]), (&[0; 1000][..], &[1000; 1000][..]));
}

#[test]
#[ignore = "for .ci/limits"]
fn undrained_events() {
    let mut world = world();
    let unit = world.spawn(ArchetypeId::named("Unit")).unwrap();
    let faults = [3980, 40_000].map(|presses| {
        (0..presses).for_each(|_| world.press(unit, AbilityId::named("Shout"), Aim::NONE).unwrap());
        take_faults(&mut world, Limit::UndrainedEvents)
    });
    assert_eq!(faults, [0, 1]);
    world.execute(&Command::AddTag { on: unit, tag: TagId::named("Cue") }).unwrap();
    assert_eq!(world.drain_events().len(), 1);
}

#[test]
#[ignore = "for .ci/limits"]
fn a_scenarios_work() {
    assert!(play("Top", "At(990)").passed());
    assert!(play("Top", "At(1000000)").failures[0].message().contains("limit of 10000000 steps"));
}

#[test]
#[ignore = "for .ci/limits"]
fn a_timelines_events() {
    let shouts = |times| play("Unit", &format!(r#"Repeat(times: {times}, steps: [Press(ability: "Shout", by: "a")])"#));
    assert!(shouts(1990).passed());
    assert!(shouts(1_000_000).failures[0].message().contains("limit of 2000000 events"));
}

#[test]
#[ignore = "for .ci/limits"]
fn the_work_of_a_replays_command() {
    let replayed = |seconds: i32| {
        let (mut world, mut file) = (world(), Vec::new());
        world.spawn(ArchetypeId::named("Top")).unwrap();
        let recorder = Recorder::new(&mut file, &mut world).unwrap();
        world.advance(Num::from(seconds));
        recorder.finish(&mut world).unwrap();
        let replay = Replay::from_bytes(&file).unwrap();
        let mut playback = replay.play(world.library())?;
        while playback.step()? {}
        Ok::<_, PlaybackError>(playback.world().time())
    };
    assert_eq!(replayed(990).unwrap(), Num::from(990));
    assert_eq!(replayed(10_000).ok(), None);
}

#[test]
#[ignore = "for .ci/limits"]
fn a_saves_size() {
    let library = Library::from_sources([("game.ron", format!("({GAME})"))]).unwrap();
    let of_mebibytes = |count: usize| {
        let mut world = World::new(&library, 1).unwrap();
        let actors = [(); 8].map(|()| world.spawn(ArchetypeId::named("Speck")).unwrap());
        for nth in 0..count {
            let (on, name, bytes) = (Some(actors[nth % 8]), nth.to_string(), Some(vec![0; 1 << 20]));
            world.execute(&Command::SetState { on, name, bytes }).unwrap();
        }
        world.save()
    };
    let file = of_mebibytes(1020).to_bytes().unwrap();
    assert_eq!(World::load(&library, &Save::from_bytes(&file).unwrap()).unwrap().0.actors().count(), 8);
    drop(file);
    assert!(matches!(of_mebibytes(1500).to_bytes(), Err(FileError::TooLarge)));
}

#[test]
#[ignore = "for .ci/limits"]
fn one_part_of_a_library_times_another() {
    let each = |count, text: &str| repeated(count, |nth| text.replace('~', &nth.to_string()));
    let suspending = |count| {
        let effects =
            each(count, r#""E~": (duration: Infinite, suspends: ["T"]), "F~": (duration: Infinite, tags: ["T"]),"#);
        format!(r#"(tags: ["T"], effects: {{ {effects} }})"#)
    };
    let talents = |count| {
        let effects = each(
            count,
            r#""E~": (duration: Infinite, ability_modifiers: [(tags: ["T"], change: Cooldown, value: 1)]),"#,
        );
        let abilities = each(count, r#""A~": (tags: ["T"], cooldown: 1),"#);
        format!(r#"(tags: ["T"], effects: {{ {effects} }}, abilities: {{ {abilities} }})"#)
    };
    let archetypes = |count| {
        let (attributes, archetypes) = (each(count, r#""A~": (),"#), each(count, r#""U~": (attribute_sets: ["S"]),"#));
        format!(r#"(attribute_sets: {{"S": (attributes: {{ {attributes} }})}}, archetypes: {{ {archetypes} }})"#)
    };
    let heirs = |count| {
        let (tags, heirs) = (each(count, r#""T~","#), each(count, r#""E~": (extends: "Base"),"#));
        format!(r#"(tags: [{tags}], effects: {{"Base": (tags: [{tags}]), {heirs} }})"#)
    };
    for library in [&suspending as &dyn Fn(usize) -> String, &talents, &archetypes, &heirs] {
        assert_limit(library, 1950, &[30_000]);
    }
}
