//! Libraries made in code, from strings and with mods.

use gas_core::{AbilityId, Extensions, Library, LibraryBuilder, Need, Num, ValueType, World};
use serde::Serialize;

use crate::duel::Duel;

fn game() -> LibraryBuilder {
    Library::builder()
        .tag("状態.Busy")
        .define("abilities", "Jab", r#"(cooldown: 1, grants_tags: ["状態.Busy"]) // A comment."#)
        .source("mage.ron", r#"(archetypes: {"Mage": (abilities: ["Jab"])}, effects: {"Hit": (params: ["amount"])})"#)
}

fn jab(seconds: u32) -> String {
    format!(r#"(abilities: {{"Jab": (cooldown: {seconds})}})"#)
}

fn cooldown(builder: LibraryBuilder, ability: &str) -> Num {
    Duel::of(&builder.build().unwrap()).ability(ability).cooldown()
}

#[test]
fn a_definition_can_be_a_value_of_the_games_own() {
    #[derive(Serialize)]
    struct Ability {
        cooldown: Num,
        charges: Option<u8>,
        queue: Option<f32>,
    }
    let kick = Ability { cooldown: crate::num("2.5"), charges: Some(2), queue: None };
    let duel = Duel::of(&game().define_value("abilities", "Kick", &kick).build().unwrap());
    assert_eq!((duel.ability("Kick").cooldown(), duel.ability("Kick").charges().max), (crate::num("2.5"), 2));
}

#[test]
fn the_last_patch_wins_wherever_the_sources_stand() {
    assert_eq!(cooldown(game().patch("z.ron", jab(2)).patch("a.ron", jab(3)), "Jab"), Num::from(3));
    let child = r#"(extends: "Jab")"#;
    assert_eq!(cooldown(game().patch("a.ron", jab(2)).define("abilities", "Poke", child), "Poke"), Num::from(2));
    let modded = game().patch("a.ron", jab(2)).build().unwrap();
    assert_eq!(cooldown(modded.to_builder(), "Jab"), Num::from(2));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.ron"), jab(4)).unwrap();
    assert_eq!(cooldown(modded.to_builder().patch_path(&folder), "Jab"), Num::from(4));
    std::fs::write(folder.path().join("b.ron"), jab(5)).unwrap();
    assert!(game().patch_path(&folder).build().unwrap_err().to_string().contains("`Jab` is defined twice"));
}

#[test]
fn a_mistake_is_laid_at_its_piece() {
    let place =
        |builder: LibraryBuilder| builder.build().unwrap_err().diagnostics()[0].location().unwrap().file().to_owned();
    assert_eq!(place(game().define("effects", "Slow", "(durration: Infinite)")), "effects: Slow");
    assert_eq!(place(game().source("again.ron", jab(2))), "again.ron");
    assert_eq!(place(game().patch("mod.ron", r#"(abilities: {"Jab": (cooldown: "Haste")})"#)), "mod.ron");
    assert!(game().patch_path("no-such-mod").build().unwrap_err().to_string().contains("no-such-mod"));
}

#[test]
fn a_mod_keeps_the_games_extensions_and_must_meet_its_needs() {
    let library = game().define("extensions", "haste", "(kind: Function, returns: Number)").build().unwrap();
    let library = library
        .with_extensions(Extensions::new().function("haste", |_, ()| Num::from(8)))
        .needing(&[Need::Ability("Jab"), Need::Effect("Hit", &[("amount", ValueType::Number)])]);
    let patched = |text: &str| library.to_builder().patch("mod.ron", text);
    assert_eq!(cooldown(patched(r#"(abilities: {"Jab": (cooldown: "haste()")})"#), "Jab"), Num::from(8));
    for (params, name) in [("[]", "`amount`"), (r#"["amount", "more"]"#, "`more`")] {
        let library = patched(&format!(r#"(effects: {{"Hit": (params: {params})}})"#)).build().unwrap();
        assert!(World::new(&library, 1).unwrap_err().to_string().contains(name));
    }
    let mut world = World::new(&library, 1).unwrap();
    let refused = world.reload(&gas_tests::library(r#"(effects: {"Hit": (params: ["amount"])})"#)).unwrap_err();
    assert_eq!(refused.problems(), ["the game was built with the ability `Jab`, which these assets lack"]);
    assert_eq!(world.library().name(AbilityId::named("Jab")), "Jab");
}

#[test]
fn files_given_as_bytes_are_read_as_from_disk() {
    let rules = r#"(curves: {"Wait": (file: "../tables/levels.csv")}, abilities: {"Jab": (cooldown: "Wait(2)")},
        archetypes: {"Mage": (abilities: ["Jab"])})"#;
    let utf16: Vec<u8> = [0xfeff].into_iter().chain(rules.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let builder = Library::builder()
        .file("game/rules.RON", &utf16)
        .file("./tables/levels.csv", b"Level,Wait\r\n1,3\r\n2,7\r\n")
        .file("tables/unread.csv", b"a,b\n");
    assert_eq!(cooldown(builder, "Jab"), Num::from(7));

    let error = Library::builder().file("old.ron", b"(\n// caf\xe9\n)").build().unwrap_err().to_string();
    assert!(error.contains("not UTF-8") && error.contains("old.ron:2:7"), "{error}");
}
