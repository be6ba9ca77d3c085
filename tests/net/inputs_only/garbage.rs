//! Damaged packets, each way. `GAS_GARBAGE=1000` plays that many seeds.

use gas_core::{AbilityId, Aim, Point};
use gas_net::{BadPacket, Direction, Hub, Pacing, Player, PlayerEvent, Referee, Spoke, limits};

use super::harness::*;
use crate::damage::Dice;

/// The most that one frame of a small match may have allocated at once.
const MOST_BYTES: u64 = 2 << 20;

/// `ANA` uses all that she has over a link that damages packets, while `BO` plays on a sound one.
fn play(seed: u64, damaged: Direction) {
    let pacing = PRESETS[seed as usize % 3];
    let (mut game, ana, bo) = duel_with(config(pacing, |it| it.lobby.silence = ms(400)), lag(30));
    let (mut dice, abilities) = (Dice(seed << 32), game.hub.world().library().all().collect::<Vec<AbilityId>>());
    let wolf = game.spawn("Wolf", 3);
    game.frame = ms(16);
    for frame in 0..150 {
        if frame % 3 == 0 {
            let aim = Aim { target: Some(wolf), at: Some(Point::new(dice.below(20) as i32, 9)) };
            _ = game[ANA].press(ana, abilities[dice.below(abilities.len())], aim);
            game.tap(BO);
        }
        if frame % 30 == 0 {
            game.execute(apply("Mend", wolf));
        }
        let heap = allocation_counter::measure(|| {
            game.step_with(|player, direction, packet| {
                if (player, direction) == (ANA, damaged) && dice.below(4) == 0 {
                    dice.damage(packet);
                }
                true
            });
        });
        assert!(heap.bytes_max < MOST_BYTES, "{} bytes", heap.bytes_max);
    }
    assert!(game.bad_packets.iter().all(|bad| bad.0 == ANA));

    // The same machine must be able to go on, once its link is sound.
    let machine = game.disconnect(ANA).unwrap();
    game.join(ANA, machine);
    game.wait(3000);
    game.end();
    assert_eq!((game.truth(bo, "Shots"), game[BO].stats().rejected, game.milestones(BO).len()), (50, 0, 3));
    assert!(!game.heard(BO).iter().any(|it| matches!(it, PlayerEvent::Desync(_))));
}

fn play_all(damaged: Direction) {
    let seeds = std::env::var("GAS_GARBAGE").map_or(45, |seeds| seeds.parse().unwrap());
    let failed: Vec<u64> =
        (0..seeds).filter(|&seed| std::panic::catch_unwind(|| play(seed, damaged)).is_err()).collect();
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
}

#[test]
fn damaged_packets_harm_neither_the_relay_nor_other_players() {
    play_all(Direction::Up);
}

#[test]
fn damaged_packets_do_a_peer_no_lasting_harm() {
    play_all(Direction::Down);
}

#[test]
fn unreadable_and_oversized_packets_are_errors_that_disturb_nobody() {
    let (mut game, ..) = duel(Pacing::LOCKSTEP, 50);
    let oversized = vec![1; limits::PACKET_BYTES + 1];
    for (bytes, error) in
        [(&[][..], BadPacket::Unreadable), (&[99], BadPacket::Unreadable), (&oversized, BadPacket::TooLarge)]
    {
        let now = game.now();
        assert_eq!(
            [ANA, CY].map(|from| game.hub.handle_packet(now, from, bytes)),
            [(); 2].map(|()| Err(error.clone()))
        );
        assert_eq!(game[ANA].handle_packet(now, bytes), Err(error));
        game.wait(100);
    }
    game.settle();
    assert_eq!([ANA, BO].map(|player| game[player].stats().stalls), [0; 2]);
}

#[test]
fn fetched_ticks_from_the_future_are_an_error() {
    let (mut game, ..) = duel(Pacing::ROLLBACK, 50);
    // The tag, the session, the last tick and the count, with no frames and no checksums.
    let (now, bytes) = (game.now(), postcard::to_stdvec(&(5_u8, 1_u8, u32::MAX, 1_u32, 0_u8, 0_u8)).unwrap());
    assert!(matches!(game[ANA].handle_packet(now, &bytes), Err(BadPacket::Impossible(_))));
    game.settle();
}
