//! What a game needs to draw a world between steps, and to begin drawing one that is under way.

use gas_core::{CueMoment, EventKind, Num, Point, Spawn, World};
use gas_tests::library;

const GAME: &str = r#"(
    tags: ["Cue.Glow", "Cue.Bolt", "State.Lit"],
    graphs: {"Yard": (
        nodes: {"a": (position: (0, 0)), "b": (position: (4, 0)), "c": (position: (0, 4))},
        auto_link: 4, walls: [((-1, 2), (1, 2))],
    )},
    effects: {"Glow": (duration: Infinite, cues: ["Cue.Glow"], grants_tags: ["State.Lit"])},
    abilities: {"Go": (steps: [Move(to: (4, 0), speed: 2), Launch(to: (0, 50), speed: 10, cue: "Cue.Bolt")])},
    archetypes: {"Mage": (effects: ["Glow"], abilities: ["Go"])},
)"#;

fn under_way() -> (World, gas_core::ActorId) {
    let library = library(GAME);
    let mut world = World::new(&library, 7).unwrap();
    let ana = world.spawn(library.archetype("Mage").unwrap()).unwrap();
    world.press(ana, library.ability("Go").unwrap(), gas_core::Aim::NONE).unwrap();
    world.advance(Num::ONE);
    (world, ana)
}

#[test]
fn a_mover_can_be_read_ahead_as_far_as_its_goal() {
    let (mut world, ana) = under_way();
    let at = |time: &str| world.actor(ana).unwrap().position_at(time.parse().unwrap());
    assert_eq!([at("0"), at("1.5"), at("9")], [2, 3, 4].map(|x| Point::new(x, 0)));

    let pushed = world.spawn(Spawn::new(world.library().archetype("Mage").unwrap()).host_moved()).unwrap();
    assert_eq!([ana, pushed].map(|actor| world.actor(actor).unwrap().is_host_moved()), [false, true]);
}

#[test]
fn a_recap_tells_of_actors_tags_lasting_cues_and_projectiles() {
    let (world, ana) = under_way();
    let name = |tag| world.library().name(tag);
    let told =
        world.recap().into_iter().inspect(|event| assert_eq!(event.actor(), Some(ana))).map(|event| match event.kind {
            EventKind::Spawned { at, .. } => format!("at {}", at.x),
            EventKind::TagAdded { tag, .. } | EventKind::Cue { tag, moment: CueMoment::WhileActive, .. } => {
                name(tag).into()
            }
            EventKind::Launched { projectile, cue: Some(cue), .. } => {
                format!("{} at {}", name(cue), world.projectile_position_at(projectile, Num::from(2)).unwrap().y)
            }
            other => panic!("{other:?}"),
        });
    let mut told: Vec<String> = told.collect();
    told.sort();
    assert_eq!(told, ["Cue.Bolt at 20", "Cue.Glow", "State", "State.Lit", "at 2"]);
}

#[test]
fn a_graph_gives_its_links_and_walls() {
    let library = library(GAME);
    let yard = library.graph("Yard").unwrap();
    assert_eq!(library.links(yard), [[Point::ORIGIN, Point::new(4, 0)]]);
    assert_eq!(library.walls(yard), [[Point::new(-1, 2), Point::new(1, 2)]]);
}
