//! What must hold for any inputs.

use gas_core::{Apply, AttributeId, Library, Num, PlayOptions, World};
use gas_tests::{at_rate, in_repository};
use proptest::prelude::*;

const OPS: [&str; 6] = ["Add", "Increase", "DivideAdditive", "Multiply", "AddFinal", "Override"];

/// The op, channel, rivalry, stacks and millionths of a held modifier.
fn modifier() -> impl Strategy<Value = (usize, u8, bool, u32, i64)> {
    (0..OPS.len(), 0..3_u8, any::<bool>(), 1..4_u32, -3_000_000..3_000_000_i64)
}

/// The arena's files, by name.
fn arena() -> Vec<(String, String)> {
    let mut folders = vec![in_repository("assets/arena")];
    let mut files = Vec::new();
    while let Some(folder) = folders.pop() {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            match path.extension() {
                Some(extension) if extension == "ron" => {
                    files.push((path.display().to_string(), std::fs::read_to_string(path).unwrap()))
                }
                _ => folders.extend(path.is_dir().then_some(path)),
            }
        }
    }
    files.sort();
    files
}

fn timelines(library: &Library, mut options: PlayOptions, seed: u64) -> Vec<String> {
    options.seed = Some(seed);
    library.scenarios().map(|scenario| scenario.play(options).timeline.to_string()).collect()
}

proptest! {
    #![proptest_config(crate::seeded_cases(200))]

    #[test]
    fn removing_effects_restores_values_exactly(
        modifiers in prop::collection::vec(modifier(), 1..12).prop_flat_map(|all| {
            let order = Just((0..all.len()).collect::<Vec<_>>()).prop_shuffle();
            (Just(all), order)
        }),
        base in -1_000_000_000..1_000_000_000_i64,
    ) {
        let (modifiers, removal_order) = modifiers;
        let effects = modifiers.iter().enumerate().map(|(nth, &(op, channel, rival, _, value))| format!(
            r#""E{nth}": (duration: Infinite, stacking: (per: Target), modifiers: [
                (attribute: "Power", op: {}, channel: {channel}, value: {}, {}),
                (attribute: "Echo", op: Increase, value: "source.Power / 700"),
            ]),"#,
            OPS[op], Num::from_millionths(value), if rival { r#"strongest_of: "rivals""# } else { "" },
        ));
        let library = gas_tests::library(&format!(
            r#"(
                attribute_sets: {{"S": (attributes: {{
                    "Power": (base: {}, min: -900, max: 900), "Third": (derive: "Power / 3"), "Echo": (derive: "Third * 1.1"),
                }})}},
                effects: {{ {} }},
                archetypes: {{"Unit": (attribute_sets: ["S"])}},
            )"#,
            Num::from_millionths(base), effects.collect::<String>(),
        ));
        let effect = |nth: usize| library.effect(&format!("E{nth}")).unwrap();
        let holding = |held: &[usize]| {
            let mut world = World::new(&library, 1).unwrap();
            let actor = world.spawn(library.archetype("Unit").unwrap()).unwrap();
            held.iter().for_each(|&nth| world.apply(actor, Apply::new(effect(nth)).stacks(modifiers[nth].3), actor).unwrap());
            (world, actor)
        };
        let values = |(world, actor): &(World, _)| -> Vec<_> {
            let actor = world.actor(*actor).unwrap();
            library.all::<AttributeId>().map(|attribute| (actor.attribute(attribute).unwrap(), actor.base(attribute).unwrap())).collect()
        };
        let mut held: Vec<usize> = (0..modifiers.len()).collect();
        let mut stripped = holding(&held);
        for nth in removal_order {
            stripped.0.remove(stripped.1, effect(nth)).unwrap();
            held.retain(|&other| other != nth);
            prop_assert_eq!(values(&stripped), values(&holding(&held)));
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded_cases(12))]

    #[test]
    fn the_step_size_changes_no_timeline(rate in 1..500_u32, seed in any::<u64>()) {
        let library = Library::from_sources(arena()).unwrap();
        prop_assert!(timelines(&library, at_rate(rate), seed) == timelines(&library, at_rate(0), seed));
    }

    #[test]
    fn uneven_steps_change_no_event(steps in prop::collection::vec(0..300_000_i64, 100), seed in any::<u64>()) {
        let library = Library::from_sources(arena()).unwrap();
        let mut whole = World::new(&library, seed).unwrap();
        for (nth, bot) in (0..).zip(library.all().filter(|&it: &gas_core::ArchetypeId| library.name(it).ends_with("Bot"))) {
            whole.spawn(gas_core::Spawn::new(bot).team(nth % 2).at(gas_core::Point::new(nth * 2, nth % 2 * 7))).unwrap();
        }
        let mut stepped = whole.clone();
        steps.iter().for_each(|&step| stepped.advance(Num::from_millionths(step)));
        whole.advance_to(stepped.time());
        let events: Vec<_> = whole.drain_events().collect();
        prop_assert!(events.len() > 300 && stepped.drain_events().eq(events));
    }

    #[test]
    fn the_order_and_names_of_files_change_no_timeline(shuffled in Just(arena()).prop_shuffle(), seed in any::<u64>()) {
        let renamed = shuffled.into_iter().enumerate().map(|(nth, (_, text))| (format!("{nth}.ron"), text));
        let [straight, shuffled] = [Library::from_sources(arena()), Library::from_sources(renamed)].map(Result::unwrap);
        prop_assert!(timelines(&straight, at_rate(0), seed) == timelines(&shuffled, at_rate(0), seed));
    }
}

#[test]
fn an_unrelated_definition_changes_no_timeline() {
    let unrelated = include_str!("../src/unrelated.ron");
    let more = [("0.ron".to_owned(), unrelated.to_owned())].into_iter().chain(arena());
    let [plain, more] = [Library::from_sources(arena()), Library::from_sources(more)].map(Result::unwrap);
    assert!(timelines(&plain, at_rate(0), 1) == timelines(&more, at_rate(0), 1));
}
