//! Pins a scenario's timeline with insta: `cargo test --example snapshot`.
//!
//! Change a number below, and the test shows each line of the fight that moved. `INSTA_UPDATE=always` accepts them.

use gas_core::{Library, Outcome, PlayOptions};

const ASSETS: &str = r#"(
    attribute_sets: {"Vitals": (attributes: {"Health": (kind: Pool, base: 100, min: 0)})},
    effects: {
        "Bleed": (
            duration: Timed(2), stacking: (per: Target, limit: 3),
            period: (every: 1, modifiers: [(attribute: "Health", value: -4)]),
        ),
    },
    abilities: {"Slash": (cooldown: 0.5, steps: [Apply(effect: "Bleed", on: "target")])},
    archetypes: {"Duelist": (attribute_sets: ["Vitals"], abilities: ["Slash"])},
    scenarios: {
        "two slashes": (
            actors: {"ana": (archetype: "Duelist"), "bo": (archetype: "Duelist")},
            script: [
                Press(ability: "Slash", by: "ana", target: "bo"),
                At(0.5), Press(ability: "Slash", by: "ana", target: "bo"),
                At(3), Expect("bo.Health == 84"),
            ],
        ),
    },
)"#;

fn play() -> Result<Outcome, Box<dyn std::error::Error>> {
    let library = Library::from_sources([("game.ron", ASSETS)])?;
    Ok(library.scenario("two slashes")?.play(PlayOptions::default()))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    print!("{}", play()?.timeline);
    Ok(())
}

#[test]
fn two_slashes() {
    let outcome = play().unwrap();
    insta::assert_snapshot!(outcome.timeline);
    assert!(outcome.passed());
}
