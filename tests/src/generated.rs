//! A library of any size, for the loader's benchmark.

/// With its tags, which number two, a hero is this many definitions.
const DEFINITIONS_OF_A_HERO: usize = 20;

const SHARED: &str = r#"(
    tags: ["State.Stunned", "Event.Hit"],
    attribute_sets: {"Vitals": (
        attributes: {
            "Power": (base: 20), "Armor": (base: 5), "Damage": (kind: Meta),
            "Health": (kind: Pool, base: 500, min: 0), "Mana": (kind: Pool, base: 100, min: 0),
        },
        reactions: [(when: Received("Damage"), steps: [Modify(attribute: "Health", value: "-event.amount * 100 / (100 + Armor)")])],
    )},
)"#;

/// `$` stands for the hero's number, and `@` for a skill's.
const EFFECTS: &str = r#"
        "Burn$_@": (
            tags: ["Damage.Kind$"], duration: Timed([3, 4, 5]), stacking: (per: Source, limit: 3),
            period: (every: 1, modifiers: [(attribute: "Damage", value: "source.Power * 25% + growth$(level)")]),
        ),
        "Guard$_@": (
            duration: Timed(2), grants_tags: ["State.Guard$", "State.Stunned"],
            modifiers: [(attribute: "Armor", op: Increase, value: "20%")],
            reactions: [(when: Event("Event.Hit"), if: "!has(State.Guard$)", steps: [Remove(tags: ["Damage.Kind$"])])],
        ),"#;
const ABILITY: &str = r#"
        "Skill$_@": (
            description: "Costs {=cost(Mana)} mana.", blocked_tags: ["State.Stunned"],
            target: Actor(range: 10, if: "enemy(it)"), cost: {"Mana": [20, 25, 30]}, cooldown: 6,
            steps: [
                Wait(0.3), Commit, Apply(effect: "Guard$_@"),
                ForEach(in: Circle(center: "target", radius: 3), if: "enemy(it)", steps: [
                    Apply(effect: "Burn$_@", on: "it"), Send(event: "Event.Hit", on: "it"),
                ]),
            ],
        ),"#;
const HERO: &str = r#"
    tags: ["Damage.Kind$", "State.Guard$"],
    curves: {"growth$": (points: {1: 2, 10: 40})},
    archetypes: {"Hero$": (attribute_sets: ["Vitals"], abilities: ["Skill$_0", "Skill$_1", "Skill$_2", "Skill$_3", "Skill$_4"])},
    scenarios: {"hero $ casts": (
        actors: {"a": (archetype: "Hero$", team: 1), "b": (archetype: "Hero$", team: 2)},
        script: [Press(ability: "Skill$_0", by: "a", target: "b"), At(5), Expect("b.Health < 500")],
    )},"#;

/// The name and text of each file. There is one for each hero.
pub fn library(definitions: usize) -> Vec<(String, String)> {
    let five = |text: &str| String::from_iter((0..5).map(|skill| text.replace('@', &skill.to_string())));
    let hero = format!("({HERO}\n    effects: {{{}}},\n    abilities: {{{}}},\n)", five(EFFECTS), five(ABILITY));
    let file = |nth: usize| (format!("hero{nth}.ron"), hero.replace('$', &nth.to_string()));
    (0..definitions / DEFINITIONS_OF_A_HERO).map(file).chain([("shared.ron".into(), SHARED.into())]).collect()
}
