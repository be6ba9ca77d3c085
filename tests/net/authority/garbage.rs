//! Damaged packets, each way. `GAS_GARBAGE=1000` plays that many seeds.

use gas_core::{AbilityId, Aim, Point};
use gas_net::{BadPacket, Direction, Hub, Player, Referee, Spoke, limits};

use super::harness::*;
use crate::damage::Dice;

/// The most that one frame of a small match may have allocated at once.
const MOST_BYTES: u64 = 2 << 20;

/// `ANA` uses all that she has over a link that damages packets, while `BO` plays on a sound one.
fn play(seed: u64, damaged: Direction) {
    let (mut game, ana, bo) = duel_with(config(|it| it.lobby.silence = ms(400)), lag(30));
    let (mut dice, abilities) = (Dice(seed << 32), game.hub.world().library().all().collect::<Vec<AbilityId>>());
    let wolf = game.give(CY, "Open", 3);
    for actor in [ana, wolf] {
        ["Mend", "Glow"].into_iter().for_each(|effect| apply(game.truth(), effect, actor));
    }
    game.frame = ms(16);
    for frame in 0..150 {
        let aim = Aim { target: Some(wolf), at: Some(Point::new(dice.below(20) as i32, 9)) };
        if frame % 3 == 0 {
            _ = game[ANA].press(ana, abilities[dice.below(abilities.len())], aim);
            _ = game.truth().press(wolf, abilities[dice.below(abilities.len())], aim);
            game.press(BO, "Tap", Aim::NONE);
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
    game.hub.finish();
    game.until(|game| game.hub.is_settled());
    assert_eq!([ANA, BO].map(|player| game.hub.diff(player, game[player].world())), [None, None]);
    assert_eq!((value(game.truth(), bo, "Shots"), game[BO].stats().rejected), (Some(50), 0));
    assert_eq!(game.milestones(BO).len(), 3);
}

fn play_all(damaged: Direction) {
    let seeds = std::env::var("GAS_GARBAGE").map_or(40, |seeds| seeds.parse().unwrap());
    let failed: Vec<u64> =
        (0..seeds).filter(|&seed| std::panic::catch_unwind(|| play(seed, damaged)).is_err()).collect();
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
}

#[test]
fn damaged_packets_harm_neither_the_server_nor_other_players() {
    play_all(Direction::Up);
}

#[test]
fn damaged_packets_do_a_client_no_lasting_harm() {
    play_all(Direction::Down);
}

#[test]
fn an_oversized_packet_is_thrown_away_unread() {
    let (mut game, ..) = duel(0);
    for first in 0..5 {
        let (now, bytes) = (game.now(), vec![first; limits::PACKET_BYTES + 1]);
        assert_eq!(game.hub.handle_packet(now, ANA, &bytes), Err(BadPacket::TooLarge));
        assert_eq!(game[ANA].handle_packet(now, &bytes), Err(BadPacket::TooLarge));
    }
    game.settle();
}

#[test]
fn a_message_in_parts_that_never_ends_is_cut_off() {
    let (mut game, ..) = duel(0);
    let (now, part) = (game.now(), postcard::to_stdvec(&(3_u8, false, vec![0_u8; 1024])).unwrap());
    let mut taken = 0;
    let heap = allocation_counter::measure(|| {
        taken = (0..20_000).take_while(|_| game[ANA].handle_packet(now, &part).is_ok()).count();
    });
    assert_eq!(taken * 1024, limits::MESSAGE_BYTES);
    assert!(heap.bytes_max <= 2 * limits::MESSAGE_BYTES as u64);
    game.settle();
}

#[test]
fn a_client_that_is_told_of_an_input_which_never_arrived_starts_afresh() {
    let (mut game, ana, _) = duel(0);
    game.press(ANA, "Tap", Aim::NONE);
    game.wait_with(100, |player, direction, packet| {
        if (player, direction) == (ANA, Direction::Down) {
            // After a state's tag and session come its number, its tick, the births, and the last input that was run.
            let (_, rest) = postcard::take_from_bytes::<(u8, u8, u32, u32, u32)>(&packet.bytes).unwrap();
            let at = packet.bytes.len() - rest.len();
            packet.bytes[at] = 1;
        }
        direction == Direction::Down
    });
    assert_eq!(game[ANA].pending(), 0);
    game.press(ANA, "Tap", Aim::NONE);
    game.wait(7000);
    game.bad_packets.clear();
    game.press(ANA, "Tap", Aim::NONE);
    game.settle();
    assert_eq!(value(game.truth(), ana, "Shots"), Some(1));
}
