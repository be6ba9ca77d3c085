//! Each shortcut gives what the full rules give.

use gas_core::{Apply, Command, Num, Op, Spawn, World};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// `?` stands where a field can keep an effect off the shortcuts.
const GAME: &str = r#"(
    tags: ["Buff", "Noted"],
    attribute_sets: {
        "Stats": (attributes: {
            "Power": (base: 10), "Cap": (base: 40), "Attack": (derive: "Power * 2", max: "Cap", min: 4),
            "Ratio": (derive: "100 / (Attack - 30)"), "Speed": (base: 5), "Borrowed": (derive: "owner.Speed + Speed"),
            "Health": (kind: Pool, base: 1000, min: 0), "Count": (), "Luck": (),
        }),
        "Few": (attributes: {"Armor": (base: 1), "Guard": (derive: "base(Armor) + Armor")}),
        "Calm": (attributes: {"Grit": (base: 7), "Poise": (derive: "3 + Grit"), "Nerve": (derive: "0.5 * Poise", min: 6)}),
    },
    effects: {
        "Add": (? tags: ["Buff"], duration: Timed(2), modifiers: [(attribute: "Power", value: 5)]),
        "Both": (? duration: Timed(1), modifiers: [(attribute: "Cap", value: -15), (attribute: "Power", op: Increase, value: "20%")]),
        "Huge": (? duration: Timed(1), modifiers: [(attribute: "Armor", op: Multiply, value: 3000000)]),
        "Rival": (? duration: Infinite, modifiers: [(attribute: "Armor", value: 3, strongest_of: "r")]),
        "Haste": (? duration: Timed(3), modifiers: [(attribute: "Speed", value: 1)]),
        "Steady": (? duration: Timed(0.3), modifiers: [(attribute: "Grit", op: DivideAdditive, value: 0.3)]),
        "Empty": (? duration: Timed(1)),
        "Hit": (? modifiers: [(attribute: "Health", value: -7)]),
        "Live": (duration: Timed(2), modifiers: [(attribute: "Power", value: "Luck + stacks(Empty)")]),
        "Ears": (duration: Timed(2), reactions: [
            (when: Changed("Attack"), steps: [Modify(attribute: "Count", value: 1), Remove(effect: "Both")]),
            (when: EffectRemoved("Buff"), steps: [Apply(effect: "Haste")]),
        ]),
        "Ward": (duration: Timed(1), immunity: ["Buff"]),
    },
    archetypes: {"Whole": (attribute_sets: ["Stats", "Few"], effects: ["Add"]), "Part": (attribute_sets: ["Few", "Calm"])},
)"#;
const EFFECTS: [&str; 11] = ["Steady", "Add", "Both", "Huge", "Rival", "Haste", "Empty", "Hit", "Live", "Ears", "Ward"];

fn events(field: &str, moves: &[(u8, usize, usize, u32)]) -> Vec<String> {
    let library = gas_tests::library(&GAME.replace('?', field));
    let (mut world, whole) = (World::new(&library, 1).unwrap(), library.archetype("Whole").unwrap());
    let owner = world.spawn(whole).unwrap();
    let others = [Spawn::new(whole).owner(owner), library.archetype("Part").unwrap().into()];
    let actors = [[owner].as_slice(), &others.map(|spawn| world.spawn(spawn).unwrap())].concat();
    for &(action, actor, effect, amount) in moves {
        let (on, effect) = (actors[actor], library.effect(EFFECTS[effect]).unwrap());
        let command = match action {
            0 => Command::AdvanceTo { time: world.time() + Num::from_millionths(amount as i64 * 100_000) },
            1 => Command::Remove { on, effect },
            2 => {
                let attribute = library.attribute(["Luck", "Power", "Armor"][amount as usize]).unwrap();
                Command::Modify { source: on, attribute, op: Op::Add, value: Num::ONE, on, tags: Vec::new() }
            }
            _ => Command::Apply { source: owner, effect: Apply::new(effect).stacks(amount), on },
        };
        _ = world.execute(&command);
    }
    world.advance(Num::from(9));
    world.drain_events().map(|event| format!("{event:?}").split("FormulaId").next().unwrap().to_owned()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_plain_buff_or_hit_causes_what_any_effect_would(moves in prop::collection::vec((0..6_u8, 0..3_usize, 0..EFFECTS.len(), 0..3_u32), 0..200)) {
        prop_assert_eq!(events("", &moves), events("apply_if: true,", &moves));
    }
}

#[test]
fn among_many_effects_each_is_found_as_they_come_and_go() {
    let library = gas_tests::library(&GAME.replace('?', ""));
    let mut world = World::new(&library, 1).unwrap();
    let actor = world.spawn(library.archetype("Whole").unwrap()).unwrap();
    let [add, haste, empty, live, ward] =
        ["Add", "Haste", "Empty", "Live", "Ward"].map(|it| library.effect(it).unwrap());
    let read = |world: &World, name| world.actor(actor).unwrap().attribute(library.attribute(name).unwrap()).unwrap();
    for round in 0..3 {
        world.advance(Num::from(5));
        world.apply(actor, live, actor).unwrap();
        for count in 1..=20 {
            [add, haste, empty].into_iter().for_each(|effect| world.apply(actor, effect, actor).unwrap());
            assert_eq!(
                [read(&world, "Power"), read(&world, "Speed")],
                [10 + 6 * count, 5 + count].map(Num::from),
                "{round}"
            );
        }
        world.apply(actor, ward, actor).unwrap();
        assert!(world.apply(actor, add, actor).is_err());
        world.remove(actor, empty).unwrap();
        assert_eq!((read(&world, "Power"), world.actor(actor).unwrap().stacks(haste)), (110.into(), Ok(20)));
    }
}
