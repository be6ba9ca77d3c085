//! A duel in rounds, whose fighters choose by previewing their moves: `cargo run --example turn_based`.
//!
//! The world's clock moves only when told to, so here one second is one round: `cooldown: 3` is three rounds.

use gas_core::{AbilityId, ActorId, AttributeId, Library, Num, PreviewOptions, Refusal, World};

const ASSETS: &str = r#"(
    attribute_sets: {"Vitals": (attributes: {"Health": (kind: Pool, base: 50, min: 0)})},
    effects: {"Poison": (duration: Timed(3), period: (every: 1, modifiers: [(attribute: "Health", value: -5)]))},
    abilities: {
        "Strike": (steps: [Modify(attribute: "Health", value: -7, on: "target")]),
        "Smash": (cooldown: 3, steps: [Modify(attribute: "Health", value: -16, on: "target")]),
        "Envenom": (cooldown: 3, steps: [Apply(effect: "Poison", on: "target")]),
    },
    archetypes: {
        "Knight": (attribute_sets: ["Vitals"], abilities: ["Strike", "Smash"]),
        "Rogue": (attribute_sets: ["Vitals"], abilities: ["Strike", "Envenom"]),
    },
)"#;

const HEALTH: AttributeId = AttributeId::named("Health");

/// The move that would cost the foe the most health in the end. One that is refused has no preview.
fn best_move(world: &World, fighter: ActorId, foe: ActorId) -> Result<Option<AbilityId>, Refusal> {
    let outcomes = world.actor(fighter)?.abilities().filter_map(|ability| {
        let preview = world.preview(fighter, ability.id(), foe, PreviewOptions::default()).ok()?;
        Some((ability.id(), preview.change(foe, HEALTH)))
    });
    Ok(outcomes.min_by_key(|&(_, change)| change).map(|(ability, _)| ability))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let library = Library::from_sources([("duel.ron", ASSETS)])?;
    let mut world = World::new(&library, 7)?;
    let (knight, rogue) = (world.spawn(library.archetype("Knight")?)?, world.spawn(library.archetype("Rogue")?)?);
    let health = |world: &World, actor| world.actor(actor)?.attribute(HEALTH);

    let mut moves = Vec::new();
    while health(&world, knight)?.min(health(&world, rogue)?) > Num::ZERO {
        print!("round {}:", world.time() + Num::ONE);
        for (name, fighter, foe) in [("knight", knight, rogue), ("rogue", rogue, knight)] {
            if health(&world, fighter)? > Num::ZERO
                && let Some(ability) = best_move(&world, fighter, foe)?
            {
                world.press(fighter, ability, foe)?;
                print!(" the {name} uses {};", library.name(ability));
                moves.push(library.name(ability));
            }
        }
        // The end of the round: poison ticks, and cooldowns and durations count down.
        world.advance(Num::ONE);
        world.drain_events().for_each(drop);
        println!(" health {} against {}", health(&world, knight)?, health(&world, rogue)?);
    }

    assert_eq!(moves, ["Smash", "Envenom", "Strike", "Strike", "Strike", "Strike", "Smash", "Envenom", "Strike"]);
    assert_eq!((health(&world, knight)?, health(&world, rogue)?), (Num::from(11), Num::ZERO));
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
