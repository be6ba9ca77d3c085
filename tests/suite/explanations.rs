//! Why an attribute has its value.

use gas_core::{AttributeId, Explanation, Num, Op, Standing};

use crate::duel::{Duel, effect, moments_of_a_brawl};

const GAME: &str = r#"(
    attribute_sets: {"Legs": (attributes: {"Pace": (derive: "Speed / 100", min: 1, max: 6)})},
    effects: {
        "Boots": (duration: Infinite, modifiers: [(attribute: "Pace", value: "source.Power / 100")], stacking: (per: Target)),
        "Chill": (duration: Infinite, modifiers: [(attribute: "Pace", op: Multiply, value: 0.9, strongest_of: "slow")]),
        "Frost": (duration: Infinite, modifiers: [(attribute: "Pace", op: Multiply, value: 0.8, strongest_of: "slow")]),
        "Dash": (duration: Infinite, active_if: "Armor > 0", modifiers: [(attribute: "Pace", value: 9)]),
        "Panic": (duration: Infinite, modifiers: [(attribute: "Pace", value: 4, if: "Health < 10")]),
        "Root": (duration: Infinite, modifiers: [(attribute: "Pace", op: Override, value: 0)]),
        "Tailwind": (duration: Infinite, modifiers: [(attribute: "Pace", value: "base(Pace) / 2", channel: 1)]),
    },
    archetypes: {"Mage": (extends: "Unit", attribute_sets: ["Legs"])},
)"#;

fn hampered() -> Duel {
    let mut duel = Duel::new(GAME);
    duel.world.apply(duel.bo, effect("Boots").stacks(3), duel.ana).unwrap();
    ["Chill", "Frost", "Dash", "Panic"].into_iter().for_each(|name| duel.apply(name));
    duel
}

#[test]
fn it_prints_as_a_tree_with_those_that_do_not_count() {
    let expected = "\
Pace = 6
  base 5 = Speed / 100
    Speed = 500
  Add 3 (each stack 1 = source.Power / 100), Boots ×3 from actor 2
    Power of actor 2 = 100
  Multiply 0.9, Chill from actor 2 (outdone)
  Multiply 0.8, Frost from actor 2
  Add 9, Dash from actor 2 (suspended)
  Add 4, Panic from actor 2 (its `if` is false)
  min 1
  max 6, which holds it back from 6.4
";
    assert_eq!(hampered().ana().explain(AttributeId::named("Pace")).unwrap().to_string(), expected);
}

#[test]
fn an_override_voids_its_own_channel_but_not_those_above() {
    use Standing::{ConditionFalse, Counts, Outdone, Overridden, Suspended};
    let mut duel = hampered();
    ["Root", "Root", "Tailwind"].into_iter().for_each(|name| duel.apply(name));
    duel.world.despawn(duel.bo).unwrap();
    let pace = duel.ana().explain(AttributeId::named("Pace")).unwrap();
    let standings: Vec<Standing> = pace.modifiers.iter().map(|it| it.standing).collect();
    assert_eq!(standings, [Overridden, Outdone, Overridden, Suspended, ConditionFalse, Overridden, Counts, Counts]);
    assert_eq!((pace.value, pace.modifiers[0].amount.inputs[0].value), (crate::num("2.5"), 100.into()));
}

/// Works each value of the tree out again from its parts, by the rule as the manual gives it. Returns how many
/// modifiers that took.
fn assert_adds_up(tree: &Explanation) -> usize {
    let value = (0..10).fold(tree.base.value, |base, channel| {
        let counting = tree.modifiers.iter().filter(|it| it.standing == Standing::Counts && it.channel == channel);
        let of = |op| counting.clone().filter(move |it| it.op == op).map(|it| it.amount.value);
        let sum = |op, from, neutral| of(op).fold(from, |sum, it| sum + it - neutral);
        let scaled = sum(Op::Add, base, Num::ZERO) * sum(Op::Increase, Num::ONE, Num::ZERO);
        let product = of(Op::Multiply).fold(scaled / sum(Op::DivideAdditive, Num::ONE, Num::ONE), |all, it| all * it);
        of(Op::Override).next().unwrap_or(sum(Op::AddFinal, product, Num::ZERO))
    });
    let [min, max] =
        [(&tree.min, Num::MIN), (&tree.max, Num::MAX)].map(|(it, none)| it.as_ref().map_or(none, |it| it.value));
    assert_eq!((value, value.min(max).max(min)), (tree.unbounded, tree.value), "{tree}");
    let workings = tree.modifiers.iter().map(|it| &it.amount).chain([&tree.base]).chain(&tree.min).chain(&tree.max);
    tree.modifiers.len() + workings.flat_map(|it| &it.inputs).map(assert_adds_up).sum::<usize>()
}

#[test]
fn throughout_a_brawl_each_tree_adds_up_to_its_value() {
    let mut modifiers = 0;
    for world in moments_of_a_brawl() {
        for actor in world.actors() {
            for (attribute, value) in actor.attributes() {
                let tree = actor.explain(attribute).unwrap();
                assert_eq!(tree.value, value);
                modifiers += assert_adds_up(&tree);
            }
        }
    }
    assert!(modifiers > 100, "{modifiers}");
}
