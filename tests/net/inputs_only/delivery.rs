//! Lost, disordered and oversized ticks and inputs.

use gas_net::{Channel, Direction, Pacing, Player, RelayConfig, limits};

use super::harness::*;

/// `ANA` taps, and `count` packets in a row are lost one way, from the first that has the tap. Returns whether anything
/// was then sent reliably that way.
fn needs_the_reliable_channel(way: Direction, count: usize) -> bool {
    let (mut game, ana, _) = duel(Pacing::ROLLBACK, 100);
    let (mut idle, mut lost, mut reliable) = (0, 0, false);
    game.wait_with(200, |player, direction, packet| {
        idle = if (player, direction) == (ANA, way) { packet.bytes.len().max(idle) } else { idle };
        true
    });
    game.tap(ANA);
    game.wait_with(1000, |player, direction, packet| {
        let is_ours = (player, direction) == (ANA, way);
        reliable |= is_ours && packet.channel == Channel::Reliable;
        let is_lost = is_ours && lost < count && (lost > 0 || packet.bytes.len() > idle + 3);
        lost += usize::from(is_lost);
        !is_lost
    });
    assert_eq!((lost, game[ANA].pending_inputs(), game.truth(ana, "Shots")), (count, 0, 1));
    game.settle();
    reliable
}

#[test]
fn three_lost_packets_are_covered_by_repeats_and_a_longer_gap_is_fetched() {
    for way in [Direction::Up, Direction::Down] {
        assert_eq!([1, 3, 4, 20].map(|count| needs_the_reliable_channel(way, count)), [false, false, true, true]);
    }
}

#[test]
fn doubled_and_overtaken_packets_keep_inputs_in_order() {
    let mut link = lossy(100, 20);
    (link.duplicates, link.reordering, link.jitter) = (50.into(), 50.into(), ms(60));
    for pacing in PRESETS {
        let (mut game, ana, _) = duel_with(RelayConfig::new(pacing), link);
        (0..30).for_each(|_| charge_and_release(&mut game, 20));
        game.wait(2000);
        game.settle();
        assert_eq!((game.truth(ana, "Score"), game[ANA].stats().confirmed), (30, 60));
    }
}

/// It scores only if the release comes after the press, and before the next.
pub fn charge_and_release(game: &mut Match, pause: u64) {
    let ana = game[ANA].controlled()[0];
    game.press(ANA, "Charge", gas_core::Aim::NONE);
    game.wait(pause);
    game[ANA].release(ana, gas_core::AbilityId::named("Charge")).unwrap();
    game.wait(pause);
}

#[test]
fn more_inputs_than_a_packet_holds_stall_nobody() {
    for pacing in PRESETS {
        let (mut game, ana, _) = duel(pacing, 100);
        for _ in 0..100 {
            game[ANA].send(ana, &(0, vec![0; 250])).unwrap();
        }
        game.wait_with(300, |_, _, packet| {
            assert!(packet.bytes.len() <= limits::PACKET_BYTES);
            true
        });
        assert_eq!((game[ANA].stats().confirmed, game[BO].stats().stalls), (100, 0));
        game.settle();
    }
}

#[test]
fn a_peer_that_is_behind_catches_up_at_a_bounded_speed() {
    let (mut game, ..) = duel(Pacing::OPTIMISTIC, 100);
    let usual = game.lead(ANA);
    game[ANA].is_paused = true;
    game.wait(4000);
    game[ANA].is_paused = false;
    game.step();
    assert!(game.lead(ANA) < -3400, "{}", game.lead(ANA));
    let before = game[ANA].world().time();
    game.wait(500);
    let played = millis(game[ANA].world().time() - before);
    assert!(played.abs_diff(500 * i64::from(limits::CATCH_UP)) <= 17, "{played}");
    game.wait(1000);
    assert!(game.lead(ANA) > usual - 200, "{}", game.lead(ANA));
    game.settle();
    assert_eq!(game[BO].stats().stalls, 0);
}

#[test]
fn a_peer_that_is_over_10_seconds_behind_starts_again_from_a_save() {
    let (mut game, _, bo) = duel_with(config(Pacing::OPTIMISTIC, |it| it.lobby.silence = ms(60_000)), lag(100));
    game.execute(apply("Mend", bo));
    game.tap(BO);
    game.wait_with(12_000, cut(ANA, Direction::Down));
    assert!(game.until(|game| game.lead(ANA) > -400) < 500);
    game.settle();
}

#[test]
fn a_peer_whose_gap_is_never_filled_starts_again_from_a_save() {
    let (mut game, ..) = duel(Pacing::OPTIMISTIC, 100);
    game.tap(BO);
    game.wait_with(400, cut(ANA, Direction::Down));
    game.wait_with(400, |_, _, packet| packet.channel == Channel::Unreliable);
    assert!(game.lead(ANA) < -600);
    assert!(game.until(|game| game.lead(ANA) > -400) < 11_000);
    game.settle();
}
