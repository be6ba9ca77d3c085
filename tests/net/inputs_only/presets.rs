//! What sets lockstep, optimistic lockstep and rollback apart.

use gas_core::{AbilityId, Aim, Refusal};
use gas_net::{Direction, InputDelay, Pacing, Player, Referee, RelayConfig};
use gas_tests::fight::Fight;

use super::harness::*;

#[test]
fn lockstep_waits_for_everyone_and_guesses_nothing() {
    let (mut game, _, bo) = duel(Pacing::LOCKSTEP, 100);
    let before = game.time();
    assert_eq!(game.tap(BO).result, Err(Refusal::Unknown));
    game.wait_with(2000, cut(BO, Direction::Up));
    assert!(game.time() - before < 150, "{}", game.time() - before);
    assert_eq!((game.lead(ANA), game.lead(BO), game.truth(bo, "Shots")), (0, 0, 0));
    assert!(game[ANA].stats().stalls >= 25);
    game.wait(1000);
    game.settle();
    assert_eq!((game.truth(bo, "Shots"), game[ANA].stats().max_rollback), (1, 0));
}

#[test]
fn each_players_delay_follows_their_own_round_trip() {
    let (mut game, ..) = duel(Pacing::LOCKSTEP, 40);
    for round_trip in [40, 300, 40] {
        game.network.set_conditions(ANA, lag(round_trip));
        game.wait(16_000);
        let stalls = [ANA, BO].map(|player| game[player].stats().stalls);
        for (player, round_trip) in [(ANA, round_trip), (BO, 40)] {
            let felt = game.felt_delay(player);
            assert!((round_trip..round_trip + 110).contains(&felt), "{player:?}: {felt} ms at {round_trip}");
        }
        game.wait(1000);
        assert_eq!([ANA, BO].map(|player| game[player].stats().stalls), stalls);
    }
    game.settle();
}

#[test]
fn in_optimistic_mode_a_slow_player_stalls_nobody_and_loses_no_press() {
    let (mut game, ana, bo) = staged(RelayConfig::new(Pacing::OPTIMISTIC), lag(40));
    let mut slow = lossy(500, 20);
    (slow.jitter, slow.burst) = (ms(100), 4);
    game.network.set_conditions(BO, slow);
    game.start(&[ANA, BO]);
    let (began, before) = (game.now(), game.time());
    for nth in 0..100 {
        _ = [ANA, BO].map(|player| game.tap(player));
        // A second of these is far too late for the ticks that they were made for.
        game.wait_with(100, |player, direction, packet| {
            !(40..50).contains(&nth)
                || (player, direction, packet.channel) != (BO, Direction::Up, gas_net::Channel::Unreliable)
        });
    }
    assert!((game.time() - before).abs_diff((game.now() - began).as_millis() as i64) <= 17);
    assert!(game.felt_delay(ANA) < 120);
    game.wait(2000);
    game.settle();
    assert_eq!((game[ANA].stats().stalls, [ana, bo].map(|it| game.truth(it, "Shots"))), (0, [101, 100]));
}

#[test]
fn rollback_answers_at_once_and_replays_only_a_wrong_guess() {
    let (mut game, ana, _) = duel(Pacing::ROLLBACK, 100);
    assert_eq!((game.tap(ANA).result, value(game[ANA].world(), ana, "Shots")), (Ok(()), Some(1)));
    game.wait(500);
    let [own, other] = [ANA, BO].map(|player| game[player].stats());
    assert_eq!((own.corrections, own.max_rollback, other.corrections), (0, 0, 1));
    assert!((6..=12).contains(&other.max_rollback), "{other:?}");
    game.settle();
}

#[test]
fn a_guess_keeps_a_held_key_held_and_repeats_no_press() {
    let (mut game, _, bo) = duel(Pacing::ROLLBACK, 100);
    game.tap(BO);
    game.press(BO, "Charge", Aim::NONE);
    game.until(|game| runs(game[ANA].world(), bo, "Charge") == 1);
    game[BO].release(bo, AbilityId::named("Charge")).unwrap();
    game.wait_with(400, cut(ANA, Direction::Down));
    assert_eq!((runs(game[ANA].world(), bo, "Charge"), value(game[ANA].world(), bo, "Shots")), (1, Some(1)));
    game.settle();
    assert_eq!(game.truth(bo, "Score"), 1);
}

#[test]
fn rollback_at_100_ms_and_5_percent_loss_never_stalls_and_costs_under_2_kb_a_second() {
    let mut fight = Fight::relayed(Pacing::ROLLBACK, 2, ms(100), |relay| relay);
    let players: Vec<_> = fight.rig.hub.players().collect();
    players.iter().for_each(|&player| fight.rig.network.set_conditions(player, lossy(100, 5)));
    let traffic = fight.play(60, |relay| while relay.poll_event().is_some() {});
    println!("{traffic:?}");
    assert!(traffic.inputs >= 5.0 && traffic.down < 2000 && traffic.up < 2000, "{traffic:?}");
    for (_, peer) in fight.rig.spokes() {
        assert!(peer.stats().stalls == 0 && peer.stats().corrections > 50, "{:?}", peer.stats());
    }
}

#[test]
fn a_fixed_delay_is_that_many_ticks() {
    let mut pacing = Pacing::ROLLBACK;
    pacing.input_delay = InputDelay::Ticks(3);
    let (mut game, ..) = duel(pacing, 200);
    for _ in 0..10 {
        let before = game[ANA].world().time();
        game.felt_delay(ANA);
        assert_eq!(millis(game[ANA].world().time() - before), 50);
        game.wait(30);
    }
    game.settle();
}

#[test]
fn a_deadline_bounds_the_wait_for_a_player() {
    let mut pacing = Pacing::ROLLBACK;
    pacing.deadline = Some(ms(200));
    let (mut game, ..) = duel(pacing, 100);
    let before = game.time();
    game.wait_with(2000, cut(BO, Direction::Up));
    assert!((1780..=1820).contains(&(game.time() - before)), "{}", game.time() - before);
    game.settle();
    assert_eq!(game[ANA].stats().stalls, 0);
}

#[test]
fn a_match_is_played_at_any_rate() {
    for (pacing, rate) in PRESETS.into_iter().flat_map(|pacing| [1, 7, 144, 1000].map(|rate| (pacing, rate))) {
        let (mut game, ana, bo) = duel_with(config(pacing, |it| it.rate = rate.try_into().unwrap()), lag(100));
        let (before, tick) = (game.time(), 1000_u64.div_ceil(rate.into()));
        _ = [ANA, BO].map(|player| game.tap(player));
        game.wait(4000);
        assert!((game.time() - before).abs_diff(4000) <= tick, "{}", game.time() - before);
        assert_eq!([ana, bo].map(|it| value(game[ANA].world(), it, "Shots")), [Some(1); 2]);
        game.settle();
        assert_eq!([ANA, BO].map(|player| game[player].stats().stalls), [0; 2]);
    }
}
