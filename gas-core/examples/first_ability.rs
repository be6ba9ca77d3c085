//! Defines one ability, presses it and prints what follows: `cargo run --example first_ability`.

use gas_core::{EventKind, Library, Num, Point, Refusal, Spawn, World};

const ASSETS: &str = r#"(
    attribute_sets: {"Vitals": (attributes: {
        "Health": (kind: Pool, base: 100, min: 0),
        "Mana": (kind: Pool, base: 50, min: 0),
    })},
    effects: {"Burn": (duration: Timed(2), period: (every: 1, modifiers: [(attribute: "Health", value: -5)]))},
    abilities: {
        "Ignite": (target: Actor(range: 8), cost: {"Mana": 20}, cooldown: 8, steps: [Apply(effect: "Burn", on: "target")]),
    },
    archetypes: {"Mage": (attribute_sets: ["Vitals"], abilities: ["Ignite"])},
)"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let library = Library::from_sources([("game.ron", ASSETS)])?;
    let (mage, ignite) = (library.archetype("Mage")?, library.ability("Ignite")?);

    let mut world = World::new(&library, 7)?;
    let ana = world.spawn(mage)?;
    let bo = world.spawn(Spawn::new(mage).at(Point::new(5, 0)))?;

    world.press(ana, ignite, bo)?;
    world.advance(Num::from(3));

    for event in world.drain_events() {
        if let EventKind::AttributeChanged { attribute, old, new } = event.kind {
            let who = if event.actor() == Some(ana) { "ana" } else { "bo" };
            println!("{} s: {who}'s {} goes from {old} to {new}", event.time, library.name(attribute));
        }
    }
    assert_eq!(world.actor(bo)?.attribute(library.attribute("Health")?)?, Num::from(90));

    let refusal = world.press(ana, ignite, bo).unwrap_err();
    println!("{} s: a second press is refused: {refusal}", world.time());
    assert_eq!(refusal, Refusal::Cooldown { remaining: Num::from(5) });
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
