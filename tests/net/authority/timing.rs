//! A client's clock, and even latency.

use gas_core::{Aim, Refusal};
use gas_net::{Direction, Player, PlayerId, Referee, Verdict};

use super::harness::*;

/// In milliseconds.
fn lead(game: &Match) -> i64 {
    (game[ANA].world().time() - game.hub.world().time()).millionths() / 1000
}

#[test]
fn the_clock_dilates_to_follow_a_change_of_latency() {
    let (mut game, ..) = duel(50);
    for round_trip in [450, 50] {
        game.network.set_conditions(ANA, lag(round_trip));
        for _ in 0..10 {
            let before = game[ANA].world().time();
            game.wait(1000);
            let passed = (game[ANA].world().time() - before).millionths() / 1000;
            assert!((950 - 17..=1050 + 17).contains(&passed), "{passed} ms in a second");
        }
        let spare = lead(&game) - round_trip as i64 / 2;
        assert!((10..=70).contains(&spare) && game[ANA].stats().buffer < ms(40), "{spare} ms at {round_trip}");
        assert!(game.hub.round_trip(ANA).unwrap().abs_diff(ms(round_trip)) < ms(16));
        game.press(ANA, "Snipe", Aim::NONE);
        game.wait(1000);
    }
    game.settle();
    assert_eq!(game[ANA].stats().corrections, 0);
}

#[test]
fn with_even_latency_all_wait_alike_and_nothing_is_predicted() {
    let (mut game, ..) = staged(config(|it| it.even_latency = Some(ms(150))), lag(0));
    let table = [(20, 150), (80, 150), (140, 150), (300, 316)];
    let players = [11, 12, 13, 14].map(PlayerId);
    for (player, (round_trip, _)) in players.into_iter().zip(table) {
        game.network.set_conditions(player, lag(round_trip));
        game.give(player, "Hero", 0);
    }
    game.start(&players);
    for shots in 1..=10 {
        for (player, (round_trip, expected)) in players.into_iter().zip(table) {
            let (press, hero) = (game.press(player, "Tap", Aim::NONE), game[player].controlled()[0]);
            let felt = game.until(|game| value(game[player].world(), hero, "Shots") == Some(shots));
            assert!(felt.abs_diff(expected) <= 17, "{felt} ms at {round_trip}");
            assert_eq!((press.result, game.verdict(player, press)), (Err(Refusal::Unknown), Some(Verdict::Confirmed)));
        }
    }
    game.settle();
}

#[test]
fn a_match_is_played_at_any_rate() {
    for rate in [1, 7, 144, 1000] {
        let (mut game, ana, _) = duel_with(config(|it| it.rate = rate.try_into().unwrap()), lag(100));
        game.press(ANA, "Snipe", Aim::NONE);
        game.settle();
        assert_eq!((value(game.truth(), ana, "Shots"), game[ANA].stats().corrections), (Some(1), 0), "{rate}");
    }
}

#[test]
fn a_server_that_stalls_forgets_the_time_and_its_clients_fall_in_again() {
    let (mut game, ana, _) = duel(100);
    let before = game.hub.world().time();
    game.frame = ms(3000);
    game.step();
    game.frame = ms(4);
    assert!(game.hub.world().time() - before < 1.into());
    game.wait(15_000);
    assert!((60..=120).contains(&lead(&game)), "{}", lead(&game));
    game.press(ANA, "Tap", Aim::NONE);
    game.settle();
    assert_eq!(value(game.truth(), ana, "Shots"), Some(1));
}

#[test]
fn an_uplink_that_holds_packets_back_for_a_moment_neither_jumps_nor_freezes_its_client_later() {
    let (mut game, ..) = duel(100);
    let mut held = Vec::new();
    game.wait_with(1500, |player, direction, packet| {
        held.extend(((player, direction) == (ANA, Direction::Up)).then(|| packet.clone()));
        (player, direction) != (ANA, Direction::Up)
    });
    let now = game.now();
    held.into_iter().for_each(|packet| game.network.send(now, ANA, Direction::Up, packet));
    for _ in 0..30 {
        let before = game[ANA].world().time();
        game.wait(200);
        let passed = (game[ANA].world().time() - before).millionths() / 1000;
        assert!((150..=250).contains(&passed), "{passed} ms");
    }
    game.settle();
}
