//! Shapes, paths and projectiles against plain reference calculations in floats.

use std::collections::BTreeSet;

use gas_core::{ActorId, Aim, Command, EventKind, Library, Num, Point, Spawn, World};
use proptest::prelude::*;

type Place = (f64, f64);

/// How near a boundary the float reference is not trusted.
const DOUBT: f64 = 1e-4;

/// On a grid of hundredths, so that text, floats and fixed point agree.
fn hundredths(range: std::ops::Range<i32>) -> impl Strategy<Value = f64> + Clone {
    range.prop_map(|count| f64::from(count) / 100.0)
}

fn place() -> impl Strategy<Value = Place> + Clone {
    (hundredths(-3000..3000), hundredths(-3000..3000))
}

fn point((x, y): Place) -> Point {
    Point::new(Num::from_f64(x).unwrap(), Num::from_f64(y).unwrap())
}

fn distance(a: Place, b: Place) -> f64 {
    (a.0 - b.0).hypot(a.1 - b.1)
}

fn to_segment(p: Place, a: Place, b: Place) -> f64 {
    let along = ((p.0 - a.0) * (b.0 - a.0) + (p.1 - a.1) * (b.1 - a.1)) / distance(a, b).powi(2);
    let share = if along.is_nan() { 0.0 } else { along.clamp(0.0, 1.0) };
    distance(p, (a.0 + (b.0 - a.0) * share, a.1 + (b.1 - a.1) * share))
}

/// `p` as seen from `from`, with `to` straight ahead.
fn seen_from(from: Place, to: Place, p: Place) -> Place {
    let (sin, cos) = (to.1 - from.1).atan2(to.0 - from.0).sin_cos();
    let (x, y) = (p.0 - from.0, p.1 - from.1);
    (x * cos + y * sin, (y * cos - x * sin).abs())
}

const RADII: [f64; 4] = [0.0, 0.5, 2.0, 9.0];

/// A world with a caster of `steps`, and bodies that walk to where they are sent.
fn stage(steps: &str) -> (Library, World, ActorId) {
    let bodies: String = (0..)
        .zip(RADII)
        .map(|(nth, radius)| format!(r#""Body{nth}": (radius: {radius}, abilities: ["Walk"]),"#))
        .collect();
    let library = gas_tests::library(&format!(
        r#"(
            tags: ["Hit"],
            abilities: {{"Cast": (steps: [{steps}]), "Walk": (steps: [Move(to: "aim", speed: "level")])}},
            archetypes: {{"Caster": (abilities: ["Cast"]), {bodies}}},
        )"#
    ));
    let mut world = World::new(&library, 1).unwrap();
    let caster = world.spawn(library.archetype("Caster").unwrap()).unwrap();
    (library, world, caster)
}

fn spawn_body(world: &mut World, size: usize, at: Place) -> ActorId {
    world.spawn(Spawn::new(world.library().archetype(&format!("Body{size}")).unwrap()).at(point(at))).unwrap()
}

fn walk(world: &mut World, body: ActorId, to: Place, speed: f64) {
    let ability = world.library().ability("Walk").unwrap();
    world.execute(&Command::Grant { on: body, ability, level: Num::from_f64(speed).unwrap() }).unwrap();
    world.press(body, ability, point(to)).unwrap();
}

fn cued(world: &mut World) -> BTreeSet<ActorId> {
    world
        .drain_events()
        .filter(|event| matches!(event.kind, EventKind::Cue { .. }))
        .filter_map(|event| event.actor())
        .collect()
}

/// Casts while bodies walk, jump and vanish. `gap` is how far a place is from the shape.
fn check_shape(
    shape: &str,
    bodies: &[(usize, Place, Place, u8)],
    gap: impl Fn(Place) -> f64,
) -> Result<(), TestCaseError> {
    let (library, mut world, caster) =
        stage(&format!(r#"ForEach(in: {shape}, if: "it != self", steps: [Cue(tag: "Hit", on: "it")])"#));
    let ids: Vec<ActorId> = bodies.iter().map(|body| spawn_body(&mut world, body.0, body.1)).collect();
    for round in 0..4 {
        world.press(caster, library.ability("Cast").unwrap(), Aim::NONE).unwrap();
        let mut found = cued(&mut world);
        for body in world.actors().skip(1) {
            let slack = gap((body.position().x.to_f64(), body.position().y.to_f64())) - body.radius().to_f64();
            let on_the_edge = slack.abs() < DOUBT && (slack != 0.0 || body.radius() != Num::ZERO);
            prop_assert!(
                found.remove(&body.id()) == (slack <= 0.0) || on_the_edge,
                "{shape}: {} by {slack}",
                body.position()
            );
        }
        prop_assert!(found.is_empty());
        for (&actor, &(_, _, to, fate)) in ids.iter().zip(bodies).filter(|(_, body)| body.3 / 4 == round) {
            match fate % 4 {
                0 => world.despawn(actor).unwrap(),
                1 => _ = world.execute(&Command::ReportPosition { actor, at: point(to) }).unwrap(),
                _ => walk(&mut world, actor, to, 14.0),
            }
        }
        world.advance(crate::num("0.7"));
    }
    Ok(())
}

fn bodies() -> impl Strategy<Value = Vec<(usize, Place, Place, u8)>> {
    prop::collection::vec((0..RADII.len(), place(), place(), 0..16_u8), 0..80)
}

fn crosses(a: Place, b: Place, c: Place, d: Place) -> Option<bool> {
    let side = |p: Place, q: Place, r: Place| (q.0 - p.0) * (r.1 - p.1) - (q.1 - p.1) * (r.0 - p.0);
    let sides = [side(a, b, c), side(a, b, d), side(c, d, a), side(c, d, b)];
    sides.iter().all(|side| side.abs() > 1e-9).then(|| sides[0] * sides[1] < 0.0 && sides[2] * sides[3] < 0.0)
}

/// Dijkstra's algorithm over every pair.
fn shortest(nodes: &[Place], linked: impl Fn(usize, usize) -> bool, start: usize) -> Vec<f64> {
    let (mut best, mut open) = (vec![f64::INFINITY; nodes.len()], (0..nodes.len()).collect::<Vec<_>>());
    best[start] = 0.0;
    while let Some(at) = (0..open.len()).min_by(|&a, &b| best[open[a]].total_cmp(&best[open[b]])) {
        let node = open.swap_remove(at);
        for &other in open.iter().filter(|&&other| linked(node, other)) {
            best[other] = best[other].min(best[node] + distance(nodes[node], nodes[other]));
        }
    }
    best
}

proptest! {
    #![proptest_config(crate::seeded_cases(150))]

    #[test]
    fn a_circle_finds_whom_brute_force_does(center in place(), radius in hundredths(0..3000), bodies in bodies()) {
        check_shape(&format!("Circle(center: {center:?}, radius: {radius})"), &bodies, |p| (distance(center, p) - radius).max(0.0))?;
    }

    #[test]
    fn a_line_finds_whom_brute_force_does(from in place(), to in place(), width in hundredths(0..2000), bodies in bodies()) {
        check_shape(&format!("Line(from: {from:?}, to: {to:?}, width: {width})"), &bodies, |p| {
            let (ahead, aside) = seen_from(from, to, p);
            (ahead - ahead.clamp(0.0, distance(from, to))).hypot((aside - width / 2.0).max(0.0))
        })?;
    }

    #[test]
    fn a_cone_finds_whom_brute_force_does(from in place(), to in place(), range in hundredths(0..4000), angle in 0..=360_u32, bodies in bodies()) {
        check_shape(&format!("Cone(from: {from:?}, to: {to:?}, range: {range}, angle: {angle})"), &bodies, |p| {
            let (seen, half) = (seen_from(from, to, p), f64::from(angle).to_radians() / 2.0);
            if seen.1.atan2(seen.0) <= half {
                (distance(from, p) - range).max(0.0)
            } else {
                to_segment(seen, (0.0, 0.0), (range * half.cos(), range * half.sin()))
            }
        })?;
    }

    #[test]
    fn path_lengths_agree_with_dijkstra(
        nodes in prop::collection::vec(place(), 1..60),
        links in prop::collection::vec((0..60_usize, 0..60_usize), 0..10),
        walls in prop::collection::vec((place(), place()), 1..6),
        reach in hundredths(500..2500),
        (from, to) in (place(), place()),
    ) {
        let count = nodes.len();
        let written = |a: usize| links.iter().filter(move |link| link.0 == a && link.1 < count).map(|link| link.1);
        let text: String = nodes.iter().enumerate().map(|(nth, at)| {
            format!(r#""n{nth:02}": (position: {at:?}, links: {:?}),"#, written(nth).map(|other| format!("n{other:02}")).collect::<Vec<_>>())
        }).collect();
        let library = gas_tests::library(&format!(r#"(graphs: {{"Map": (nodes: {{ {text} }}, auto_link: {reach}, walls: {walls:?})}})"#));
        let linked = |a: usize, b: usize| {
            written(a).any(|other| other == b) || written(b).any(|other| other == a)
                || (distance(nodes[a], nodes[b]) <= reach + 5e-7 && walls.iter().all(|wall| crosses(nodes[a], nodes[b], wall.0, wall.1) == Some(false)))
        };
        let nearest = |p: Place| (0..nodes.len()).min_by(|&a, &b| distance(nodes[a], p).total_cmp(&distance(nodes[b], p))).unwrap();
        let (first, last) = (nearest(from), nearest(to));
        let expected = distance(from, nodes[first]) + shortest(&nodes, linked, first)[last] + distance(nodes[last], to);
        match library.path(library.graph("Map").unwrap(), point(from), point(to)) {
            Some(path) => {
                prop_assert!((path.length.to_f64() - expected).abs() < DOUBT, "{} for {expected}", path.length);
                prop_assert_eq!((path.points[0], path.points[path.points.len() - 1]), (point(from), point(to)));
            }
            None => prop_assert!(expected.is_infinite()),
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded_cases(1500))]

    /// The body crosses the projectile's line, and may set off or stop at any moment of the flight.
    #[test]
    fn a_projectile_hits_exactly_when_their_paths_come_close_at_any_speed(
        speed in prop::sample::select(vec![3.0, 40.0, 700.0, 9000.0, 250_000.0]),
        pace in prop::sample::select(vec![0.5, 8.0, 300.0, 5000.0]),
        (across, off) in (hundredths(100..2900), hundredths(-200..200)),
        (size, launch_at) in (0..3_usize, 0..40_000_i64),
        (before, after) in (hundredths(0..300), hundredths(0..300)),
    ) {
        let (library, mut world, caster) = stage(&format!(
            r#"Launch(from: (0, 0), to: (30, 0), speed: {speed}, radius: 0.25, on_hit: [Cue(tag: "Hit", on: "it")])"#
        ));
        let (start, end) = ((across, off - before), (across + 1.0, off + after));
        let body = spawn_body(&mut world, size, start);
        let sets_off = Num::from_f64((across / speed - before / pace).max(0.0)).unwrap();
        world.advance(Num::from_millionths(launch_at));
        world.press(caster, library.ability("Cast").unwrap(), Aim::NONE).unwrap();
        world.advance(sets_off);
        walk(&mut world, body, end, pace);
        world.advance(Num::from(11));

        let (sets_off, walking) = (sets_off.to_f64(), distance(start, end) / pace);
        let apart = |time: f64| {
            let share = ((time - sets_off) / walking).clamp(0.0, 1.0);
            (start.0 + (end.0 - start.0) * share - speed * time, start.1 + (end.1 - start.1) * share)
        };
        let times = [0.0, sets_off, sets_off + walking, f64::MAX].map(|time| time.min(30.0 / speed));
        let closest = times.windows(2).map(|leg| to_segment((0.0, 0.0), apart(leg[0]), apart(leg[1]))).fold(f64::MAX, f64::min);
        let slack = closest - RADII[size] - 0.25;
        // Times are rounded to a microsecond, in which a fast thing goes some way.
        prop_assume!(slack.abs() > DOUBT + (speed + pace) * 1e-6);
        prop_assert_eq!(cued(&mut world).contains(&body), slack < 0.0, "they pass {} apart", slack);
    }

    #[test]
    fn a_shot_of_no_size_meets_a_body_of_no_size_on_its_line(start in place(), speed in 30..3000_u32, flees in any::<bool>()) {
        let (library, mut world, caster) = stage(&format!(r#"Launch(to: "aim", range: 200, speed: {speed}, on_hit: [Cue(tag: "Hit", on: "it")])"#));
        let body = spawn_body(&mut world, 0, start);
        walk(&mut world, body, if flees { (start.0 * 3.0, start.1 * 3.0) } else { (0.0, 0.0) }, 7.0);
        world.press(caster, library.ability("Cast").unwrap(), body).unwrap();
        world.advance(Num::from(10));
        prop_assert!(cued(&mut world).contains(&body));
    }

    #[test]
    fn a_homing_projectile_that_is_faster_always_lands(speed in 20..100_000_u32, start in place(), end in place(), pace in hundredths(1..1500)) {
        let (library, mut world, caster) = stage(&format!(r#"Launch(to: "target", speed: {speed}, on_hit: [Cue(tag: "Hit", on: "it")])"#));
        let body = spawn_body(&mut world, 0, start);
        walk(&mut world, body, end, pace);
        world.press(caster, library.ability("Cast").unwrap(), body).unwrap();
        world.advance(Num::from_f64(distance((0.0, 0.0), start) / (f64::from(speed) - pace) + 0.04).unwrap());
        prop_assert!(cued(&mut world).contains(&body));
    }
}

#[test]
fn a_map_of_ten_thousand_nodes_is_linked_and_crossed() {
    let nodes: String =
        (0..10_000).map(|nth| format!(r#""n{nth}": (position: ({}, {})),"#, nth % 100, nth / 100)).collect();
    let library = gas_tests::library(&format!(
        r#"(graphs: {{"Map": (nodes: {{ {nodes} }}, auto_link: 1, walls: [((49.5, -1), (49.5, 98.5))])}})"#
    ));
    let path = library.path(library.graph("Map").unwrap(), Point::ORIGIN, Point::new(99, 0)).unwrap();
    assert_eq!(path.length, Num::from(3 * 99));
}

#[test]
fn the_choice_among_equal_paths_is_pinned() {
    let nodes: String = (0..16).map(|nth| format!(r#""n{nth:02}": (position: ({}, {})),"#, nth % 4, nth / 4)).collect();
    let library = gas_tests::library(&format!(r#"(graphs: {{"Map": (nodes: {{ {nodes} }}, auto_link: 1)}})"#));
    let path = |from, to| library.path(library.graph("Map").unwrap(), from, to).unwrap().points;
    let there = path(Point::ORIGIN, Point::new(3, 3));
    assert!(path(Point::new(3, 3), Point::ORIGIN).iter().rev().eq(&there));
    insta::assert_snapshot!(there.iter().map(Point::to_string).collect::<String>());
}
