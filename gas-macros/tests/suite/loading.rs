//! The ways to get a library.

use gas_core::{Library, World};

use crate::game;

gas_macros::assets!(mod arena = "../assets/arena", embed);
gas_macros::assets!(mod encodings = "tests/assets/encodings", embed);
gas_macros::assets! {
    /// A path may name one file.
    pub(crate) mod single = "assets/game.ron", embed,
}

fn file_names(library: &Library) -> Vec<&str> {
    library.sources().map(|source| source.0).collect()
}

#[test]
fn embedded_assets_are_the_loaded_ones() {
    for (embedded, loaded) in [
        (game::embedded(), game::load()),
        (arena::embedded(), arena::load()),
        (encodings::embedded(), encodings::load()),
        (single::embedded(), single::load()),
    ] {
        let loaded = loaded.unwrap();
        assert_eq!(embedded.fingerprint(), loaded.fingerprint());
        assert!(embedded.sources().map(|source| source.1).eq(loaded.sources().map(|source| source.1)));
    }
}

#[test]
fn embedded_files_are_named_from_their_folder() {
    assert_eq!(file_names(&game::embedded()), ["effects/blows.ron", "rules.ron"]);
    assert_eq!(file_names(&single::embedded()), ["game.ron"]);
}

#[test]
fn byte_order_marks_and_crlf_are_read() {
    let on_disk = |file| std::fs::read(format!("{}/{file}", encodings::FOLDER)).unwrap();
    assert!(on_disk("bom-crlf.ron").starts_with(b"\xef\xbb\xbf(\r\n"));
    assert!(on_disk("utf-16.RON").starts_with(b"\xff\xfe"));

    let library = encodings::embedded();
    assert_eq!(library.description(encodings::effects::MARKED), Some("one\ntwo"));
    assert_eq!(library.name(encodings::tags::GRÖSSE), "Größe");
}

#[test]
fn loading_from_nowhere_is_an_error() {
    assert!(game::load_from("nowhere").unwrap_err().to_string().contains("`nowhere` does not exist"));
}

#[test]
fn the_arena_plays() {
    let mut world = World::new(&arena::embedded(), 7).unwrap();
    let hero = gas_core::Spawn::new(arena::archetypes::CINDERWRIGHT);
    let ana = world.spawn(hero.clone().team(1)).unwrap();
    let bo = world.spawn(hero.team(2).at(gas_core::Point::new(6, 0))).unwrap();
    world.press(ana, arena::abilities::EMBER_DART, bo).unwrap();
    world.advance(1.into());
    assert_eq!(world.actor(bo).unwrap().stacks(arena::effects::BURN), Ok(1));
}

#[test]
fn the_manual_shows_the_assets_that_its_examples_use() {
    assert!(include_str!("../../../docs/typed-assets.md").contains(include_str!("../../assets/game.ron")));
}
