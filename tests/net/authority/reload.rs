//! A server whose assets or world change under its clients.

use gas_core::{Aim, Library, World};
use gas_net::CueStatus::{Cancelled, Confirmed, Predicted};
use gas_net::PlayerEvent::{Ended, Joined, Refused, Reloaded, Started};
use gas_net::{JoinRefusal, Player, Referee, Verdict};

use super::harness::*;

/// `Spend` is cheaper, and new definitions shift the numbers of the old.
fn newer() -> Library {
    let more = r#"(tags: ["Aaa"], abilities: {"Aaa": ()})"#;
    Library::from_sources([("game.ron", &*GAME.replace(r#""Mana": 40"#, r#""Mana": 10"#)), ("more.ron", more)]).unwrap()
}

#[test]
fn a_reload_reaches_clients_with_their_inputs_under_way() {
    let (mut game, ana, _) = duel_with(config(|it| it.share_assets = true), lag(200));
    apply(game.truth(), "Glow", ana);
    let press = game.press(ANA, "Spend", Aim::NONE);
    game.hub.reload(&newer()).unwrap();
    game.wait(1500);
    assert_eq!((game.verdict(ANA, press), value(game[ANA].world(), ana, "Mana")), (Some(Verdict::Confirmed), Some(90)));
    game.press(ANA, "Spend", Aim::NONE);
    assert_eq!(value(game[ANA].world(), ana, "Mana"), Some(80));
    game.start(&[CY]);
    game.settle();
    assert_eq!(game.milestones(ANA), [Joined, Started, Reloaded, Ended]);
    assert_eq!(game[CY].world().library().fingerprint(), newer().fingerprint());
    let cues = game.changes(BO).into_iter().filter(|it| matches!(it.1, gas_core::EventKind::Cue { .. }));
    assert_eq!(cues.count(), 2, "the glow begins once");
}

#[test]
fn a_cue_under_way_at_a_reload_is_played_once() {
    for reload_after in [0, 120, 200] {
        let (mut game, ..) = duel_with(config(|it| it.share_assets = true), lag(200));
        game.press(ANA, "Snipe", Aim::NONE);
        game.wait(reload_after);
        game.hub.reload(&newer()).unwrap();
        game.wait(2000);
        game.settle();
        let cues = game.cues(ANA, "Cue.Shot");
        assert!(matches!(cues[..], [Predicted, Confirmed | Cancelled]), "{cues:?} when reloaded after {reload_after}");
    }
}

#[test]
fn a_reload_turns_clients_away_when_assets_are_not_shared() {
    let (mut game, ..) = duel(100);
    let (server, client) = (newer().fingerprint(), game.hub.world().library().fingerprint());
    game.hub.reload(&newer()).unwrap();
    game.wait(500);
    assert_eq!(game.milestones(ANA), [Joined, Started, Refused(JoinRefusal::Assets { server, client })]);
    assert_eq!(game.hub.players().count(), 0);
}

#[test]
fn clients_follow_a_world_that_is_loaded_from_a_save() {
    let (mut game, ana, bo) = duel(200);
    game.hub.set_relevance(ANA, bo, 0);
    let save = game.hub.world().save();
    game.press(ANA, "Spend", Aim::NONE);
    game.press(ANA, "Summon", Aim::NONE);
    game.wait(3000);
    *game.truth() = World::load(&gas_tests::library(GAME), &save).unwrap().0;
    game.wait(1000);
    assert_eq!((value(game[ANA].world(), ana, "Mana"), game[ANA].world().actors().count()), (Some(100), 1));
    let press = game.press(ANA, "Snipe", Aim::NONE);
    game.settle();
    assert_eq!(game.verdict(ANA, press), Some(Verdict::Confirmed));
}

#[test]
fn the_actors_of_a_new_world_take_nothing_over_from_the_old() {
    let (mut game, _, bo) = duel(200);
    game.hub.set_relevance(CY, bo, 0);
    game.watch(CY);
    *game.truth() = World::new(&gas_tests::library(GAME), 8).unwrap();
    let [first, second] = [0, 5].map(|x| spawn(game.truth(), "Hero", x));
    let ana = game.give(ANA, "Hero", 2);
    game.hub.set_relevance(ANA, first, 0);
    game.wait(1500);
    assert_eq!(game[ANA].controlled(), [ana]);
    let strike = game.press(ANA, "Strike", first);
    game.settle();
    assert_eq!(game.verdict(ANA, strike), refused(gas_core::Refusal::NoSuchActor));
    assert_eq!(
        [value(game[ANA].world(), first, "Health"), value(game[CY].world(), second, "Health")],
        [None, Some(1000)]
    );
}
