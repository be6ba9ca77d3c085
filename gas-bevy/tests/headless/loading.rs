//! Loading and hot reload.

use bevy_ecs::prelude::*;
use gas_bevy::{GasPlugin, LibraryFailed, LibraryLoaded, LoadedLibrary, NewActor, Session};
use gas_core::{AbilityId, Need, Num, Spawn};

use crate::game::{Game, MAGE, RULES};

fn duel(plugin: GasPlugin) -> (Game, Entity, Entity) {
    let mut game = Game::started(plugin);
    game.observe::<LibraryLoaded>();
    game.observe::<LibraryFailed>();
    let (ana, bo) = (game.mage(0.0), game.mage(5.0));
    (game, ana, bo)
}

#[test]
fn folders_files_and_spreadsheets_make_one_library_and_an_early_entity_waits_for_it() {
    let extra = r#"(curves: {"Wait": (file: "levels.csv")}, abilities: {"Rest": (cooldown: "Wait(2)")})"#;
    let sources = [
        ("game/rules.ron", RULES),
        ("game/deep/er/extra.ron", &format!("\u{feff}{extra}\r\n")),
        ("game/deep/er/levels.csv", "Level;Wait\r\n1;3\r\n2;7\r\n"),
        ("game/unread.csv", "a,b"),
        ("game/.#rules.ron", "an editor's lock"),
        ("game/notes.txt", "not RON"),
        ("mods/one.ron", r#"(tags: ["Modded"])"#),
        ("mods/other.ron", "not asked for"),
    ];
    let mut game = Game::with(GasPlugin::new("game").and("mods/one.ron").and("game/rules.ron"), &sources);
    let ana = game.spawn(NewActor(Spawn::new(MAGE)));
    game.until(|game| game.actor(ana).is_some());
    assert!(game.session().library().tag("Modded").is_ok());
    assert_eq!(game.session().actor(ana).unwrap().ability(AbilityId::named("Rest")).unwrap().cooldown(), Num::from(7));
}

#[test]
fn an_edit_reaches_the_running_world() {
    let (mut game, ana, bo) = duel(GasPlugin::new("game"));
    game.press(ana, "Zap", bo).unwrap();
    game.save_file("game/rules.ron", &RULES.replace("-25", "-40"));
    game.until(|game| !game.heard::<LibraryLoaded>().is_empty());

    assert_eq!(game.heard::<LibraryLoaded>()[0].reloaded.as_ref().unwrap().changes.len(), 1);
    game.press(bo, "Zap", ana).unwrap();
    assert_eq!((game.health(ana), game.health(bo)), (60.0, 75.0));
    game.frames(100);
    assert_eq!(game.heard::<LibraryLoaded>().len(), 1);
}

#[test]
fn a_mistake_is_told_once_with_its_place_while_the_old_library_runs_on() {
    let (mut game, ana, bo) = duel(GasPlugin::new("game"));
    game.save_file("game/rules.ron", &RULES.replace(r#""Health", value: -25"#, r#""Helth", value: -40"#));
    game.until(|game| !game.heard::<LibraryFailed>().is_empty());
    game.frames(100);

    let [LibraryFailed { message: problem, .. }] = game.heard() else { panic!() };
    assert!(problem.contains("game/rules.ron:10:") && problem.contains("Helth"), "{problem}");
    game.press(ana, "Zap", bo).unwrap();
    assert_eq!(game.health(bo), 75.0);

    game.save_file("game/rules.ron", &RULES.replace("-25", "-40"));
    game.until(|game| !game.heard::<LibraryLoaded>().is_empty());
    game.press(bo, "Zap", ana).unwrap();
    assert_eq!(game.health(ana), 60.0);
}

#[test]
fn a_new_file_and_a_deleted_one_are_noticed() {
    let mut game = Game::offline();
    game.save_file("game/more/new.ron", r#"(tags: ["New"])"#);
    game.until(|game| game.session().library().tag("New").is_ok());
    game.delete_file("game/more/new.ron");
    game.until(|game| game.session().library().tag("New").is_err());
}

#[test]
fn an_edit_that_drops_what_the_game_needs_is_refused() {
    let needy = |library: &gas_core::Library| {
        Ok(Session::offline(gas_core::World::new(&library.needing(&[Need::Ability("Bolt")]), 7)?))
    };
    let (mut game, ..) = duel(GasPlugin::new("game").session(needy));
    game.save_file("game/rules.ron", &RULES.replace(r#""Bolt""#, r#""Dart""#));
    game.until(|game| !game.heard::<LibraryFailed>().is_empty());
    assert!(game.heard::<LibraryFailed>()[0].message.contains("`Bolt`"));
    assert!(game.app.world().resource::<LoadedLibrary>().0.ability("Bolt").is_ok());
}

#[test]
fn a_game_whose_assets_are_missing_says_so_and_starts_when_they_come() {
    for (root, said) in [("game", "cannot list `game`"), ("game/rules.ron", "cannot read `game/rules.ron`")] {
        let mut game = Game::with(GasPlugin::new(root), &[]);
        game.observe::<LibraryFailed>();
        game.until(|game| !game.heard::<LibraryFailed>().is_empty());
        let problem = &game.heard::<LibraryFailed>()[0].message;
        assert!(problem.starts_with(said), "{problem}");

        game.save_file("game/rules.ron", RULES);
        game.until(|game| game.app.world().contains_resource::<Session>());
    }
}

#[test]
fn a_file_outside_the_asset_folder_is_refused_with_the_cause() {
    let mut game = Game::with(GasPlugin::new("../rules.ron"), &[]);
    game.observe::<LibraryFailed>();
    game.until(|game| !game.heard::<LibraryFailed>().is_empty());
    assert!(game.heard::<LibraryFailed>()[0].message.contains("outside the asset folder"));
}

#[test]
fn a_game_with_a_menu_starts_no_session() {
    let mut game = Game::with(GasPlugin::new("game").without_session(), &[("game/rules.ron", RULES)]);
    game.until(|game| game.app.world().contains_resource::<LoadedLibrary>());
    assert!(!game.app.world().contains_resource::<Session>());
}
