//! `gas test --coverage`.

use crate::folder::Folder;

const GAME: &str = r#"(
attribute_sets: {"Vitals": (attributes: {"Health": (kind: Pool, base: 9, max: 9)})},
effects: {"Base": (), "Heal": (extends: "Base", modifiers: [(attribute: "Health", value: 1)]),
"Hex": (chance: 0, on_apply: [Despawn])},
routines: {"pause": (steps: [Wait(1)])},
abilities: {"Pray": (steps: [Apply(effect: "Hex"), Call(routine: "pause"),
If(cond: "Health > 5", then: [Apply(effect: "Heal")], else: [
Repeat(times: 2, steps: [Halt]), Halt])]),
"Nap": (steps: [Call(routine: "pause")])},
archetypes: {"Monk": (attribute_sets: ["Vitals"], abilities: ["Pray", "Nap"]),
"Ghost": ()},
scenarios: {
    "well": (actors: {"a": (archetype: "Monk")}, script: [Press(ability: "Pray", by: "a"), At(2), If(cond: "time > 9", then: [At(20)])]),
    "hurt": (actors: {"a": (archetype: "Monk", attributes: {"Health": 1})}, script: [Press(ability: "Pray", by: "a"), At(2)]),
})"#;

#[test]
fn what_no_scenario_exercises_is_listed_once() {
    let folder = Folder::with("game.ron", GAME);
    let expected = "pass  well

Not exercised
game.ron:4:2: the effect `Hex` is never applied
game.ron:8:1: this `Repeat` step is never taken, nor the 1 after it
game.ron:9:2: the ability `Nap` never starts
game.ron:11:2: the archetype `Ghost` never appears
5 of 10 steps taken

1 passed, 0 failed
";
    assert_eq!(folder.line("test game.ron --coverage --scenario well").ok(), expected);
    let both = folder.line("test game.ron --coverage").ok();
    assert!(!both.contains("Repeat") && both.contains("8 of 10 steps taken"), "{both}");
}
