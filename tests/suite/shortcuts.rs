//! Each shortcut gives what the full rules give.

use gas_core::{Aim, Apply, Command, Num, Op, Spawn, World};
use proptest::prelude::*;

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
        "Sore": (duration: Timed(1), reactions: [(when: Received("Health"), steps: [Modify(attribute: "Count", value: 1)])]),
        "Stingy": (duration: Timed(1), reactions: [(when: Outgoing("Health"), steps: [Refuse])]),
        "Ward": (duration: Timed(1), immunity: ["Buff"]),
    },
    archetypes: {"Whole": (attribute_sets: ["Stats", "Few"], effects: ["Add"]), "Part": (attribute_sets: ["Few", "Calm"])},
)"#;
const EFFECTS: [&str; 13] =
    ["Steady", "Add", "Both", "Huge", "Rival", "Haste", "Empty", "Hit", "Live", "Ears", "Sore", "Stingy", "Ward"];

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
            4 => Command::Apply { source: owner, effect: Apply::new(effect), on },
            _ => Command::Apply { source: owner, effect: Apply::new(effect).stacks(amount), on },
        };
        world.execute(&Command::Sign { input: amount, seen: None }).unwrap();
        _ = if action == 3 { world.apply(owner, effect, on) } else { world.execute(&command).map(drop) };
    }
    let checksum = world.checksum();
    world.advance(Num::from(9));
    let events = world.drain_events().map(|event| format!("{event:?}").split("FormulaId").next().unwrap().to_owned());
    events.chain([checksum.to_string()]).collect()
}

proptest! {
    #![proptest_config(crate::seeded_cases(150))]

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

proptest! {
    #![proptest_config(crate::seeded_cases(40))]

    /// Past a count, an actor's effects are indexed. These swing across it.
    #[test]
    fn no_effect_is_overlooked_as_their_number_rises_and_falls(moves in prop::collection::vec((0..6_usize, 0..12_u64), 60)) {
        let effects = String::from_iter((0..6).map(|nth| format!(r#""E{nth}": (duration: Timed(9), modifiers: [(attribute: "Sum", value: 1)]),"#)));
        let library = gas_tests::library(&format!(
            r#"(attribute_sets: {{"S": (attributes: {{"Sum": ()}})}}, effects: {{ {effects} }}, archetypes: {{"A": (attribute_sets: ["S"])}})"#
        ));
        let (mut world, mut counts) = (World::new(&library, 1).unwrap(), [0; 6]);
        let actor = world.spawn(library.archetype("A").unwrap()).unwrap();
        let effects = [0, 1, 2, 3, 4, 5].map(|nth| library.effect(&format!("E{nth}")).unwrap());
        for (nth, more) in moves {
            if more > 6 {
                world.remove(actor, effects[nth]).unwrap();
                counts[nth] = 0;
            } else {
                (0..more).for_each(|_| world.apply(actor, effects[nth], actor).unwrap());
                counts[nth] += more;
            }
            let view = world.actor(actor).unwrap();
            prop_assert_eq!(effects.map(|effect| view.stacks(effect).unwrap()), counts);
            prop_assert_eq!(view.attribute(library.attribute("Sum").unwrap()).unwrap().floor_to_int() as u64, counts.iter().sum::<u64>());
        }
    }
}

#[test]
fn a_plain_hit_checks_both_actors_and_keeps_to_subscriptions() {
    let library = gas_tests::library(&GAME.replace('?', ""));
    let (hit, whole) = (library.effect("Hit").unwrap(), library.archetype("Whole").unwrap());
    let mut world = World::new(&library, 1).unwrap();
    let [ana, gone] = [(); 2].map(|()| world.spawn(whole).unwrap());
    world.despawn(gone).unwrap();
    let stranger = World::new(&library, 2).unwrap().spawn(whole).unwrap();
    for (source, on) in [(gone, ana), (ana, gone), (stranger, ana), (ana, stranger)] {
        assert_eq!(world.apply(source, hit, on), Err(gas_core::Refusal::NoSuchActor));
    }
    world.drain_events().for_each(drop);
    world.subscribe(ana, library.attribute("Power").unwrap()).unwrap();
    world.apply(ana, hit, ana).unwrap();
    assert_eq!(world.drain_events().len(), 0);
}

#[test]
fn a_plain_heal_starts_the_queued_press_that_it_pays_for() {
    let library = gas_tests::library(
        r#"(attribute_sets: {"Vitals": (attributes: {"Mana": (kind: Pool, base: 10, min: 0)})},
        effects: {"Refill": (modifiers: [(attribute: "Mana", value: 10)]), "Drain": (modifiers: [(attribute: "Mana", value: -10)])},
        abilities: {"Zap": (cost: {"Mana": 5}, cooldown: 1, queue: 9, steps: [Wait(0.5)])},
        archetypes: {"Mage": (attribute_sets: ["Vitals"], abilities: ["Zap"])})"#,
    );
    let (mut world, zap) = (World::new(&library, 1).unwrap(), library.ability("Zap").unwrap());
    let mage = world.spawn(library.archetype("Mage").unwrap()).unwrap();
    assert_eq!([(); 2].map(|()| world.press(mage, zap, Aim::NONE).is_ok()), [true, false]);
    let runs_after = |effect| {
        world.apply(mage, library.effect(effect).unwrap(), mage).unwrap();
        let runs = world.actor(mage).unwrap().runs().count();
        world.advance(Num::from(2));
        runs
    };
    assert_eq!(["Drain", "Drain", "Refill"].map(runs_after), [1, 0, 1]);
}
