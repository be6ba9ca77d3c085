//! Gives the assets line of sight, and a task that waits for the engine: `cargo run --example extension`.
//!
//! `gas run gas-core/examples/extension.ron` plays the same assets with stand-ins in place of this Rust.

use gas_core::{ActorId, EventKind, Extensions, Library, Num, Point, Refusal, Spawn, World};

/// The engine's level: a wall along x = 5 from y = -2 to 2, and ground up to y = 6.
mod level {
    use gas_core::{Num, Point};

    pub fn is_clear(a: Point, b: Point) -> bool {
        let (wall, end) = (Num::from(5), Num::from(2));
        (a.x < wall) == (b.x < wall) || !(-end..=end).contains(&(a.y + (b.y - a.y) * (wall - a.x) / (b.x - a.x)))
    }

    pub fn nearest_ground(wanted: Point) -> Point {
        Point { y: wanted.y.min(Num::from(6)), ..wanted }
    }
}

fn extensions() -> Extensions {
    Extensions::new()
        .function("can_see", |world, (from, to): (Option<ActorId>, Option<ActorId>)| {
            let position = |actor| Some(world.actor(actor).ok()?.position());
            from.and_then(position).zip(to.and_then(position)).is_some_and(|(a, b)| level::is_clear(a, b))
        })
        .task_returning::<(Point,), Point>("find_footing")
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let assets = Library::from_sources([("extension.ron", include_str!("extension.ron"))])?;
    println!("without the Rust:\n{}\n", World::new(&assets, 7).unwrap_err());

    let library = assets.with_extensions(extensions());
    let (scout, snipe, leap) = (library.archetype("Scout")?, library.ability("Snipe")?, library.ability("Leap")?);
    let mut world = World::new(&library, 7)?;
    let (ana, bo) = (world.spawn(scout)?, world.spawn(Spawn::new(scout).at(Point::new(10, 0)))?);

    assert_eq!(world.press(ana, snipe, bo), Err(Refusal::BadTarget));
    println!("the wall hides bo");

    // The run waits at its `Call` for as long as the engine takes.
    world.press(ana, leap, Point::new(0, 9))?;
    let mut asked = Vec::new();
    for event in world.drain_events() {
        if let EventKind::TaskStarted { task, .. } = event.kind {
            asked.push(task);
        }
    }
    world.advance("0.1".parse()?);
    assert_eq!(world.actor(ana)?.position(), Point::ORIGIN);

    for task in asked {
        let (wanted,) = world.task(task)?.arguments::<(Point,)>()?;
        world.finish_task(task, level::nearest_ground(wanted))?;
        println!("ana aims at {wanted} and lands at {}", world.actor(task.actor())?.position());
    }
    assert_eq!(world.actor(ana)?.position(), Point::new(0, 6));

    world.press(ana, snipe, bo)?;
    let health = world.actor(bo)?.attribute(library.attribute("Health")?)?;
    println!("from there she hits bo, who has {health} health left");
    assert_eq!(health, Num::from(60));
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}

#[test]
fn the_scenario_passes_on_stand_ins() {
    let assets = Library::from_sources([("extension.ron", include_str!("extension.ron"))]).unwrap();
    assert!(assets.scenarios().next().unwrap().play(gas_core::PlayOptions::default()).passed());
}
