//! Damaged packets, each way. `GAS_GARBAGE=1000` plays that many seeds.

use gas_core::{AbilityId, Aim, Command, Point};
use gas_net::{BadPacket, Direction, Hub, Pacing, Player, PlayerEvent, Referee, Spoke, limits};
use serde::Serialize;

use super::harness::*;
use crate::damage::{Dice, play_seeds, rewrite};

/// `ANA` uses all that she has over a link that damages packets, while `BO` plays on a sound one.
fn play(seed: u64, damaged: Direction) {
    let pacing = PRESETS[seed as usize % 3];
    let (mut game, ana, bo) = duel_with(config(pacing, |it| it.lobby.silence = ms(400)), lag(30));
    let (mut dice, abilities) = (Dice(seed << 32), game.hub.world().library().all().collect::<Vec<AbilityId>>());
    let wolf = game.spawn("Wolf", 3);
    game.frame = ms(16);
    for frame in 0..150 {
        if frame % 3 == 0 {
            let aim = Aim::new(wolf, Point::new(dice.below(20) as i32, 9));
            _ = game[ANA].press(ana, abilities[dice.below(abilities.len())], aim);
            game.tap(BO);
        }
        if frame % 30 == 0 {
            game.execute(apply("Mend", wolf));
        }
        dice.step(&mut game, damaged);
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

#[test]
fn damaged_packets_harm_neither_the_relay_nor_other_players() {
    play_seeds(45, |seed| play(seed, Direction::Up));
}

#[test]
fn damaged_packets_do_a_peer_no_lasting_harm() {
    play_seeds(45, |seed| play(seed, Direction::Down));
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

/// For a moment, the last tick of each of `ANA`'s packets begins with this order.
fn forge_order(game: &mut Match, order: impl Serialize) {
    // The tag, the header, the last tick and the count.
    type Head = (u8, (u8, u8, u16, u32, Option<i32>), u32, u32);
    game.wait_with(100, |player, direction, packet| {
        if (player, direction, packet.bytes[0]) == (ANA, Direction::Down, 2) {
            rewrite(packet, |(head, orders): (Head, u32)| (head, orders + 1, 0_u32, &order));
        }
        true
    });
}

#[test]
fn an_order_to_move_time_is_an_error() {
    let (mut game, ..) = duel(Pacing::OPTIMISTIC, 50);
    forge_order(&mut game, (1_u8, Command::AdvanceTo { time: 1000.into() }));
    game.wait(1000);
    let bad = std::mem::take(&mut game.bad_packets);
    assert!(matches!(bad[..], [(ANA, Direction::Down, BadPacket::Impossible(_)), ..]), "{bad:?}");
    game.settle();
}

#[test]
fn an_order_that_moves_the_start_into_the_past_moves_no_time() {
    for pacing in PRESETS {
        let (mut game, ..) = duel(pacing, 50);
        forge_order(&mut game, (6_u8, Some(0_u32), None::<u32>));
        game.wait(1000);
        game.settle();
    }
}

#[test]
fn the_last_number_that_an_input_can_have_can_be_sent_again() {
    let (mut game, ..) = staged(gas_net::RelayConfig::new(Pacing::OPTIMISTIC), lag(0));
    game.enter(ANA);
    // `ANA` is told that she has made all but one, and the relay that she has made none.
    game.wait_with(3000, |_, direction, packet| {
        match (direction, packet.bytes[0]) {
            (Direction::Down, 1) => {
                rewrite(packet, |(head, _received): ((u8, u8, u32, u32, u64), u32)| (head, u32::MAX - 1))
            }
            (Direction::Up, 1) => {
                rewrite(packet, |(head, _first): ((u8, u8, u8, Option<u32>, u32), u32)| (head, 1_u32))
            }
            _ => {}
        }
        true
    });
    game.tap(ANA);
    let ana = game[ANA].controlled()[0];
    assert_eq!(game[ANA].aim(ana, Aim::NONE), Err(gas_net::InputError::Backlog));
    let (now, gap) = (game.now(), postcard::to_stdvec(&(7_u8, 1_u8, u32::MAX - 1)).unwrap());
    assert_eq!(game[ANA].handle_packet(now, &gap), Ok(()));
    assert_eq!(game[ANA].poll_packet().map(|packet| packet.channel), Some(gas_net::Channel::Reliable));
}
