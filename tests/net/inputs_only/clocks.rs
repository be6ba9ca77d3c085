//! Clocks that drift, and machines that stop for a while.

use gas_net::{Channel, Direction, Pacing, Player, Referee, RefereeEvent, RelayConfig};

use super::harness::*;

/// `ANA`'s clock runs 1% fast, and `BO`'s 1% slow.
fn drifting(pacing: Pacing) -> Match {
    let (mut game, ..) = staged(RelayConfig::new(pacing), lag(100));
    for (player, second_in_millis) in [(ANA, 1010), (BO, 990)] {
        let mut machine = Machine::from(ready_peer());
        machine.second_in_millis = second_in_millis;
        game.join(player, machine);
    }
    game.frame = ms(8);
    game.wait(60_000);
    game
}

#[test]
fn clocks_that_drift_are_kept_together() {
    for pacing in PRESETS {
        let mut game = drifting(pacing);
        assert!(game.lead(ANA).abs_diff(game.lead(BO)) <= 70, "{} and {}", game.lead(ANA), game.lead(BO));
        game.settle();
        assert_eq!([ANA, BO].map(|player| game[player].stats().stalls), [0; 2]);
    }
}

#[track_caller]
fn assert_round_trip_of_100_ms(game: &Match) {
    let measured = [ANA, BO].map(|player| game.hub.round_trip(player).unwrap());
    assert!(measured.iter().all(|it| it.abs_diff(ms(100)) <= ms(20)), "{measured:?}");
}

#[test]
fn drift_is_not_taken_for_a_round_trip() {
    assert_round_trip_of_100_ms(&drifting(Pacing::ROLLBACK));
}

#[test]
fn a_slow_welcome_is_not_taken_for_a_round_trip() {
    let (mut game, ..) = staged(RelayConfig::new(Pacing::ROLLBACK), lag(100));
    [ANA, BO].into_iter().for_each(|player| game.enter(player));
    game.step();
    game[ANA].is_paused = true;
    game.wait(1500);
    game[ANA].is_paused = false;
    game.wait(3000);
    assert_round_trip_of_100_ms(&game);
}

#[track_caller]
fn assert_keeps_moving(game: &mut Match) {
    for _ in 0..30 {
        let before = game[ANA].world().time();
        game.wait(200);
        assert!(millis(game[ANA].world().time() - before) >= 150);
    }
}

/// For a while nobody stalls, the world keeps time, and an input is about as prompt as `before`.
#[track_caller]
fn assert_back_in_step(game: &mut Match, before: u64) {
    let (stalls, time) = ([ANA, BO].map(|player| game[player].stats().stalls), game.time());
    game.wait(2000);
    assert!((game.time() - time).abs_diff(2000) <= 17, "{}", game.time() - time);
    assert_eq!([ANA, BO].map(|player| game[player].stats().stalls), stalls);
    let felt = game.felt_delay(ANA);
    assert!(felt <= before + 50, "{felt} ms, from {before}");
    game.settle();
}

#[test]
fn after_a_long_stall_the_match_goes_on_from_where_it_stopped() {
    for pacing in [Pacing::LOCKSTEP, Pacing::ROLLBACK] {
        let (mut game, ..) = duel_with(config(pacing, |it| it.lobby.silence = ms(60_000)), lag(100));
        let (felt, before) = (game.felt_delay(ANA), game.time());
        game.wait_with(30_000, |player, _, packet| player != BO || packet.channel == Channel::Reliable);
        game.wait(2000);
        assert!((2000..3000).contains(&(game.time() - before)), "{}", game.time() - before);
        assert_back_in_step(&mut game, felt);
    }
}

#[test]
fn a_relay_that_freezes_forgets_the_time_and_its_peers_fall_in_again() {
    for pacing in PRESETS {
        let (mut game, ..) = duel(pacing, 100);
        let (felt, before) = (game.felt_delay(ANA), game.time());
        game.frame = ms(3000);
        game.step();
        game.frame = ms(4);
        game.wait(200);
        assert!(game.time() - before < 1000);
        // One that has guessed its way into the forgotten time waits for the relay at once.
        game.wait(800);
        assert!(game.lead(ANA) < 150, "{}", game.lead(ANA));
        assert_keeps_moving(&mut game);
        assert_back_in_step(&mut game, felt);
    }
}

#[test]
fn a_peer_that_freezes_falls_in_again() {
    for pacing in PRESETS {
        let (mut game, ..) = duel(pacing, 100);
        let felt = game.felt_delay(ANA);
        game[ANA].is_paused = true;
        game.wait(3000);
        game[ANA].is_paused = false;
        game.wait(2000);
        assert_back_in_step(&mut game, felt);
        assert!(!game.told().contains(&RefereeEvent::Lost(ANA)));
    }
}

#[test]
fn an_uplink_that_holds_packets_back_for_a_moment_does_not_freeze_its_peer_later() {
    for pacing in PRESETS {
        let (mut game, ..) = duel(pacing, 100);
        let (felt, mut held) = (game.felt_delay(ANA), Vec::new());
        game.wait_with(1500, |player, direction, packet| {
            held.extend(((player, direction) == (ANA, Direction::Up)).then(|| packet.clone()));
            (player, direction) != (ANA, Direction::Up)
        });
        let now = game.now();
        held.into_iter().for_each(|packet| game.network.send(now, ANA, Direction::Up, packet));
        game.wait(1000);
        assert_keeps_moving(&mut game);
        assert_back_in_step(&mut game, felt);
    }
}
