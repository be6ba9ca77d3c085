//! A game's own `data` on a definition.

use std::collections::BTreeMap;

use gas_core::{AbilityId, ArchetypeId, AttributeId, EffectId, ExtensionId, Num};
use gas_tests::library;
use serde::Deserialize;

const GAME: &str = r#"(
    attribute_sets: {"Vitals": (attributes: {"Mana": (data: [0, 0, 255]), "Luck": ()})},
    abilities: {
        "Bolt": (cooldown: 1, data: (
            icon: "雷.png", // A comment.
            key: Key('q'), sound: "zap", scale: 1.5, shake: 0.1, layers: {"glow": (1, true)},
        )),
        "Spark": (extends: "Bolt"),
        "Flash": (extends: "Bolt", data: (icon: "flash.png", key: Mouse, scale: 2.0, shake: 3, layers: {})),
    },
    effects: {"Burn": (data: "burn.png"), "Zeal": (data: "zeal.png")},
    archetypes: {"Mage": (data: {"a": 1}), "Archmage": (extends: "Mage", data: {"b": 2})},
    extensions: {"Shove": (kind: Step, data: true)},
)"#;

#[derive(Debug, PartialEq, Deserialize)]
enum Binding {
    Key(char),
    Mouse,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Button {
    icon: String,
    key: Binding,
    sound: Option<String>,
    scale: f32,
    shake: Num,
    layers: BTreeMap<String, (u8, bool)>,
}

#[test]
fn it_is_read_back_typed_and_inherited_whole() {
    let library = library(GAME);
    let button = |name| library.data::<Button>(AbilityId::named(name)).unwrap().unwrap();
    let (icon, sound, layers) = ("雷.png".into(), Some("zap".into()), [("glow".into(), (1, true))].into());
    let bolt = Button { icon, key: Binding::Key('q'), sound, scale: 1.5, shake: crate::num("0.1"), layers };
    assert!(button("Bolt") == bolt && button("Spark") == bolt, "{:?}", button("Bolt"));
    assert_eq!((button("Flash").key, button("Flash").sound, button("Flash").shake), (Binding::Mouse, None, 3.into()));
    assert_eq!(library.data(ArchetypeId::named("Archmage")).unwrap(), Some(BTreeMap::from([("b".to_owned(), 2)])));
    assert_eq!(library.data(ExtensionId::named("Shove")).unwrap(), Some(true));
    let colours = ["Mana", "Luck", "Unheard"].map(|name| library.data(AttributeId::named(name)).unwrap());
    assert_eq!(colours, [Some(vec![0, 0, 255_u8]), None, None]);
    let icons = ["Burn", "Cooldown.Bolt", "Zeal"].map(|name| library.data::<String>(EffectId::named(name)).unwrap());
    assert_eq!(icons, [Some("burn.png".into()), None, Some("zeal.png".into())]);
}

#[test]
fn what_does_not_fit_is_shown_at_its_line() {
    let error = library(&GAME.replace("Key('q')", "Pad")).data::<Button>(AbilityId::named("Bolt")).unwrap_err();
    assert!(error.message().contains("`Bolt`") && error.message().contains("Pad"), "{error}");
    assert_eq!(error.location().unwrap().line(), 6);
    assert!(library(GAME).data::<Button>(EffectId::named("Burn")).is_err());
}

#[test]
fn it_is_no_part_of_the_rules() {
    assert_eq!(library(&GAME.replace("zap", "fizz")).fingerprint(), library(GAME).fingerprint());
}

#[test]
fn a_misfit_passes_through_a_question_mark_and_reads_well_from_main() {
    let read = || -> Result<_, Box<dyn std::error::Error>> { Ok(library(GAME).data::<u8>(EffectId::named("Burn"))?) };
    let shown = format!("{:?}", read().unwrap_err());
    assert!(shown.starts_with("\nerror: the `data` of `Burn` does not fit the game"), "{shown}");
}

#[test]
fn a_number_that_fits_a_short_float_keeps_all_its_digits() {
    let library = library(r#"(effects: {"A": (data: [1024.03125, 3000000.25])})"#);
    assert_eq!(
        library.data(EffectId::named("A")).unwrap(),
        Some(["1024.03125", "3000000.25"].map(crate::num).to_vec())
    );
}

#[test]
fn it_is_read_with_the_extensions_that_its_file_enables() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Metres(u8);
    let library = library("#![enable(unwrap_newtypes)]\n(effects: {\"A\": (data: 3), \"B\": (data: 1..=5)})");
    assert_eq!(library.data(EffectId::named("A")).unwrap(), Some(Metres(3)));
    assert_eq!(library.data(EffectId::named("B")).unwrap(), Some(1..=5_u8));
}
