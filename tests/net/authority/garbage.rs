//! Damaged packets, each way. `GAS_GARBAGE=1000` plays that many seeds.

use gas_core::{AbilityId, Aim, Point};
use gas_net::{BadPacket, Direction, Hub, Player, Referee, Spoke, limits};

use super::harness::*;
use crate::damage::{Dice, play_seeds, rewrite};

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
        let aim = Aim::new(wolf, Point::new(dice.below(20) as i32, 9));
        if frame % 3 == 0 {
            _ = game[ANA].press(ana, abilities[dice.below(abilities.len())], aim);
            _ = game.truth().press(wolf, abilities[dice.below(abilities.len())], aim);
            game.press(BO, "Tap", Aim::NONE);
        }
        dice.step(&mut game, damaged);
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

#[test]
fn damaged_packets_harm_neither_the_server_nor_other_players() {
    play_seeds(40, |seed| play(seed, Direction::Up));
}

#[test]
fn damaged_packets_do_a_client_no_lasting_harm() {
    play_seeds(40, |seed| play(seed, Direction::Down));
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
            rewrite(packet, |(head, _): ((u8, u8, u32, u32, u32), u32)| (head, 1_u32));
        }
        direction == Direction::Down
    });
    assert_eq!(game[ANA].pending_inputs(), 0);
    game.press(ANA, "Tap", Aim::NONE);
    game.wait(7000);
    game.bad_packets.clear();
    game.press(ANA, "Tap", Aim::NONE);
    game.settle();
    assert_eq!(value(game.truth(), ana, "Shots"), Some(1));
}

/// The tag of a state.
const STATE: u8 = 2;

#[test]
fn a_bad_first_state_from_the_far_future_is_not_caught_up_with() {
    // With nothing predicted, a client's world simply follows the last state's tick.
    let (mut game, ..) = duel_with(config(|it| it.even_latency = Some(ms(100))), lag(50));
    game.watch(CY);
    game.wait(1000);
    let (machine, mut is_forged) = (game.disconnect(CY).unwrap(), false);
    game.join(CY, machine);
    game.wait_with(2000, |player, direction, packet| {
        if (player, direction, packet.bytes[0]) == (CY, Direction::Down, STATE)
            && !std::mem::replace(&mut is_forged, true)
        {
            rewrite(packet, |(head, _tick): ((u8, u8, u32), u32)| (head, u32::MAX));
        }
        true
    });
    let bad = std::mem::take(&mut game.bad_packets);
    assert!(matches!(bad[..], [(CY, Direction::Down, BadPacket::Impossible(_))]), "{bad:?}");
    game.settle();
}

#[test]
fn a_state_that_has_an_actor_twice_is_an_error() {
    let (mut game, ..) = duel(0);
    // Each is a birth number, with no base and no edits.
    let entries = postcard::to_stdvec(&vec![(99_u32, 0_u32, 0_u8); 2]).unwrap();
    let mut is_forged = false;
    game.wait_with(1000, |player, direction, packet| {
        if (player, direction, packet.bytes[0]) == (ANA, Direction::Down, STATE)
            && !std::mem::replace(&mut is_forged, true)
        {
            assert_eq!(packet.bytes.pop(), Some(0), "an idle state ends with no entries");
            packet.bytes.extend(&entries);
        }
        true
    });
    let bad = std::mem::take(&mut game.bad_packets);
    assert_eq!(bad, [(ANA, Direction::Down, BadPacket::Impossible("it has an actor twice".into()))]);
    game.settle();
}
