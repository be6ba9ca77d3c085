//! Peers that ask for what they may not have, or hold the others up.

use gas_core::{AbilityId, Aim};
use gas_net::{BadPacket, Channel, Direction, Hub, Pacing, Packet, Player, Referee, RefereeEvent, Rejection, Verdict};

use super::harness::*;
use crate::damage::rewrite;

#[test]
fn an_input_for_another_players_actor_is_refused() {
    for pacing in PRESETS {
        let (mut game, _, bo) = duel(pacing, 100);
        let nobodys = game.spawn("Hero", 9);
        game.wait(300);
        let presses = [bo, nobodys].map(|by| game[ANA].press(by, AbilityId::named("Tap"), Aim::NONE).unwrap());
        game.settle();
        assert_eq!(presses.map(|it| game.verdict(ANA, it)), [Some(Verdict::Rejected(Rejection::NotYours)); 2]);
        assert_eq!(
            ([bo, nobodys].map(|it| game.truth(it, "Shots")), game[BO].stats().corrections > 1),
            ([0; 2], false)
        );
        assert!(game.told().contains(&RefereeEvent::Rejected { player: ANA, rejection: Rejection::NotYours }));
    }
}

#[test]
fn an_actor_that_changes_hands_has_its_keys_released_and_obeys_only_its_new_player() {
    for pacing in PRESETS {
        let (mut game, ana, _) = duel(pacing, 200);
        game.press(ANA, "Charge", Aim::NONE);
        game.wait(500);
        game.hub.control(BO, ana);
        let too_late = game.tap(ANA);
        game.wait(500);
        game[BO].press(ana, AbilityId::named("Tap"), Aim::NONE).unwrap();
        game.settle();
        assert_eq!(game.verdict(ANA, too_late), Some(Verdict::Rejected(Rejection::NotYours)));
        assert_eq!(["Score", "Shots"].map(|it| game.truth(ana, it)), [1, 1]);
    }
}

#[test]
fn the_relay_checks_costs_and_the_rate_of_inputs() {
    let (mut game, ana, bo) = duel_with(config(Pacing::ROLLBACK, |it| it.inputs_per_second = 10), lag(20));
    let spends = [(); 3].map(|()| game.press(BO, "Spend", Aim::NONE));
    for _ in 0..10 {
        (0..50).for_each(|_| _ = game.tap(ANA));
        game.wait(200);
    }
    game.settle();
    assert!(matches!(game.verdict(BO, spends[2]), Some(Verdict::Rejected(Rejection::Refused(_)))));
    assert!((128..=150).contains(&game.truth(ana, "Shots")) && game.truth(bo, "Shots") == 2);
}

/// Puts 0 for the last tick for which an update promises no more inputs.
fn unseal(packet: &mut Packet) {
    // Before it come the message's tag, the session, the footing and the time.
    rewrite(packet, |(head, _): ((u8, u8, u8, Option<u32>), u32)| (head, 0_u32));
}

#[test]
fn a_peer_that_talks_but_seals_no_tick_is_lost_and_those_it_stalled_are_not() {
    for pacing in [Pacing::LOCKSTEP, Pacing::ROLLBACK] {
        let (mut game, ..) = duel_with(config(pacing, |it| it.lobby.silence = ms(2000)), lag(100));
        let withhold = |player, direction, packet: &mut Packet| {
            if (player, direction, packet.channel) == (ANA, Direction::Up, Channel::Unreliable) {
                unseal(packet);
            }
            true
        };
        game.wait_with(1900, withhold);
        assert!(!game.told().contains(&RefereeEvent::Lost(ANA)));
        let stalled_at = game.time();
        game.wait_with(400, withhold);
        assert!(game.told().contains(&RefereeEvent::Lost(ANA)) && game.time() > stalled_at + 400);
        game.wait(1000);
        game.settle();
        assert!(!game.told().contains(&RefereeEvent::Lost(BO)));
    }
}

#[test]
fn a_peer_on_a_very_slow_link_is_waited_for_and_not_lost() {
    for pacing in [Pacing::LOCKSTEP, Pacing::ROLLBACK] {
        let (mut game, ..) = duel(pacing, 100);
        game.network.set_conditions(ANA, lossy(2500, 20));
        game.frame = ms(16);
        game.wait(30_000);
        game.settle();
        assert!(!game.told().iter().any(|it| matches!(it, RefereeEvent::Lost(_))));
    }
}

#[test]
fn requests_that_cannot_be_true_are_errors() {
    let (mut game, ..) = duel(Pacing::LOCKSTEP, 0);
    // Each begins with its tag, and the first two go on with the session.
    let fetch_of_the_future = postcard::to_stdvec(&(3_u8, 1_u8, 1_u32, 9999_u32));
    let doubt_of_the_future = postcard::to_stdvec(&(4_u8, 1_u8, 9999_u32));
    let report_with_no_doubt = postcard::to_stdvec(&(5_u8, 9999_u32, "made up"));
    for bytes in [fetch_of_the_future, doubt_of_the_future, report_with_no_doubt].map(Result::unwrap) {
        let now = game.now();
        assert!(matches!(game.hub.handle_packet(now, ANA, &bytes), Err(BadPacket::Impossible(_))), "{bytes:?}");
    }
    game.settle();
}
