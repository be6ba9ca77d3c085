//! Descriptions that quote values.

use gas_core::{AbilityId, Num, ParameterId, Piece, Refusal};

use crate::duel::{Duel, effect};
use crate::num;

const GAME: &str = r#"(
    effects: {
        "Burn": (
            description: "{=tick(Damage)} every {=every} s for {=duration} s, up to {=limit}, {=chance * 100}%, {=amount(Speed)}, {=heat}",
            params: ["heat"], duration: Timed([4, 6]), chance: 1, stacking: (per: Target, limit: 3),
            modifiers: [(attribute: "Speed", value: -10)],
            period: (every: 0.5, modifiers: [(attribute: "Damage", value: "heat * level + source.Power * 1%")]),
        ),
        "Focus": (description: "Bolt reaches {=Bolt.range}.", duration: Infinite, ability_modifiers: [
            (ability: "Bolt", change: Cost("Mana"), value: -5), (ability: "Bolt", change: Cooldown, value: -7),
            (ability: "Bolt", change: Var("force"), op: Multiply, value: 2), (ability: "Bolt", change: Range, value: 1),
            (ability: "Bolt", change: Charges, value: 1),
        ]),
    },
    abilities: {
        "Bolt": (
            description: "WORDS", target: Actor(range: [10, 12]), cost: {"Mana": [20, 30]}, cooldown: [6, 9], charges: [1, 2],
            vars: {"force": [40, 60]},
            steps: [
                Modify(attribute: "Damage", value: "force + Power / 10 - target.Armor", on: "target"),
                Apply(effect: "Burn", on: "target", with: {"heat": "force / 10"}),
                Apply(effect: "Stun", on: "target", duration: "level / 2"),
            ],
        ),
        "Jab": (cooldown: [3, 2]),
    },
    archetypes: {"Mage": (extends: "Unit", abilities: ["Bolt", "Jab"])},
)"#;

fn described(words: &str) -> Duel {
    Duel::new(&GAME.replace("WORDS", words))
}

#[test]
fn each_quote_of_an_ability_follows_its_level_and_talents() {
    // At level 1, at level 2, and at level 1 with the talent.
    let quotes = [
        ("cost(Mana)", "20 30 15"),
        ("cooldown", "6 9 0"),
        ("charges", "1 2 2"),
        ("range", "10 12 11"),
        ("force", "40 60 80"),
        ("amount(Damage)", "50 70 90"),
        ("Power * level", "100 200 100"),
        ("Burn.tick(Damage)", "5 13 9"),
        ("Burn.tick(Damage) * Burn.duration / Burn.every", "40 156 72"),
        ("Burn.heat", "4 6 8"),
        ("-Burn.amount(Speed) * Burn.limit", "30 30 30"),
        ("Stun.duration", "0.5 1 0.5"),
        ("Jab.cooldown", "3 3 3"),
        ("Bolt.cost(Mana)", "20 30 15"),
    ];
    for (quote, expected) in quotes {
        let mut duel = described(&format!("{{={quote}}}"));
        let plain = format!("{} {}", duel.ability("Bolt").tooltip(), duel.ability("Bolt").at_level(2).tooltip());
        duel.apply("Focus");
        assert_eq!(format!("{plain} {}", duel.ability("Bolt").tooltip()), expected, "{quote}");
    }
}

#[test]
fn what_it_says_is_what_happens() {
    let mut duel = described("{=amount(Damage) + Burn.tick(Damage) * Burn.duration / Burn.every}");
    assert_eq!(duel.ability("Bolt").tooltip().values(), [Num::from(90)]);
    duel.press("Bolt");
    duel.wait("9");
    assert_eq!(duel.value(duel.bo, "Health"), Num::from(910));
}

#[test]
fn an_effect_is_described_before_it_is_applied_and_as_an_instance() {
    let (mut duel, burn) = (described(""), || effect("Burn").with(ParameterId::named("heat"), 2));
    let text = |it| duel.ana().effect_tooltip(it).map(|it| it.to_string());
    assert_eq!(text(burn()).unwrap(), "3 every 0.5 s for 4 s, up to 3, 100%, -10, 2");
    assert!(matches!(text(effect("Burn")), Err(Refusal::Invalid(_))));
    assert_eq!([text(effect("Focus")).unwrap(), text(effect("Stun")).unwrap()], ["Bolt reaches 10.", ""]);
    let (strong, expected) = (burn().level(2).stacks(2).duration(7), "10 every 0.5 s for 7 s, up to 3, 100%, -20, 2");
    assert_eq!(text(strong.clone()).unwrap(), expected);
    duel.world.apply(duel.bo, strong, duel.ana).unwrap();
    duel.wait("1");
    assert_eq!(duel.ana().effects().next().unwrap().tooltip().to_string(), expected);
}

#[test]
fn text_and_numbers_come_apart() {
    let words = "Für {=cost(Mana)} {mana}: {{=2 / 3}} {0}";
    let duel = described(words);
    let tooltip = duel.ability("Bolt").tooltip();
    assert_eq!(duel.world.library().description(AbilityId::named("Bolt")), Some(words));
    assert_eq!(tooltip.template(), "Für {0} {{mana}}: {{{1}}} {{0}}");
    assert_eq!(tooltip.values(), [20.into(), num("0.666667")]);
    assert_eq!(tooltip.to_string(), "Für 20 {mana}: {0.67} {0}");
    let translated = tooltip.in_template("{1}で{0}、{2}{");
    assert_eq!([format!("{translated:.0}"), format!("{translated:.3}")], ["1で20、{2}{", "0.667で20、{2}{"]);
    let pieces = [Piece::Number(num("0.666667")), Piece::Text("で"), Piece::Number(20.into())];
    assert!(translated.pieces().take(3).eq(pieces));
}
