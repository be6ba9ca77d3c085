//! `gas table`.

use crate::folder::Folder;

const GAME: &str = r#"(
    attribute_sets: {"Magic": (attributes: {"Power": (base: 20), "Mana": (kind: Pool)})},
    effects: {
        "Sap": (duration: Timed([1, 2.5]), params: ["n"], period: (every: 1, modifiers: [(attribute: "Mana", value: "-n")])),
        "Thrift": (duration: Infinite, ability_modifiers: [(ability: "Zap", change: Cost("Mana"), value: -1)]),
    },
    abilities: {"Zap": (
        cost: {"Mana": "10 * level"}, cooldown: [8, 7], vars: {"base": [1, 3]},
        steps: [Modify(attribute: "Mana", value: "-base * Power"), Apply(effect: "Sap", with: {"n": "random()"})],
    )},
    archetypes: {"Mage": (attribute_sets: ["Magic"], attributes: {"Power": 30}, effects: ["Thrift"])},
)"#;

#[test]
fn values_are_given_by_level_and_formulas_as_text() {
    let expected = "kind,name,value,level 1,level 2,level 3,formula
ability,Zap,cost Mana,10,20,30,
ability,Zap,cooldown,8,7,7,
ability,Zap,var base,1,3,3,
ability,Zap,Modify Mana,,,,'-base * Power
ability,Zap,Apply Sap n,,,,random()
effect,Sap,duration,1,2.5,2.5,
effect,Sap,every,1,1,1,
effect,Sap,tick Mana,,,,'-n
";
    assert_eq!(Folder::with("game.ron", GAME).line("table . --levels 3").ok(), expected);
}

#[test]
fn an_archetype_gives_its_attributes_and_talents() {
    let folder = Folder::with("game.ron", GAME);
    assert_eq!(
        folder.line("table . --levels 2 --archetype Mage --separator semicolon --decimal-comma -o t.csv").ok(),
        ""
    );
    let written = folder.read("t.csv");
    for part in ["\u{feff}kind;", "cost Mana;9;19;", "Modify Mana;-30;-90;", "duration;1;2,5;"] {
        assert!(written.contains(part), "no {part} in {written}");
    }
    folder.line("table . --archetype Mag").refused_with("did you mean `Mage`?");
}
