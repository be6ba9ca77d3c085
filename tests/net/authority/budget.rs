//! Relevance, priority and the limit on bytes.

use gas_core::{ActorId, Aim, Refusal};
use gas_net::{Direction, Player, PlayerEvent, Verdict, limits};

use super::harness::*;

#[test]
fn a_hidden_actor_is_not_sent_heard_or_hit() {
    let (mut game, _, bo) = duel(100);
    game.hub.set_relevance(ANA, bo, 0);
    game.press(BO, "Snipe", Aim::NONE);
    let strike = game.press(ANA, "Strike", bo);
    game.settle();
    assert_eq!(game.verdict(ANA, strike), refused(Refusal::NoSuchActor));
    assert_eq!((value(game[ANA].world(), bo, "Health"), game.cues(ANA, "Cue.Shot")), (None, vec![]));
}

#[test]
fn with_no_relevance_a_player_has_only_their_own_and_what_they_are_shown() {
    let (mut game, ana, bo) = duel_with(config(|it| it.relevance = 0), lag(100));
    game.hub.set_relevance(ANA, bo, 1);
    game.settle();
    let actors = |player| game[player].world().actors().map(|it| it.id()).collect::<Vec<_>>();
    assert_eq!([actors(ANA), actors(BO)], [vec![ana, bo], vec![bo]]);
}

#[test]
fn a_short_budget_is_kept_and_shared_by_weight_after_the_players_own() {
    let (mut game, ana, _) = staged(config(|it| it.bytes_per_second = 2000), lag(100));
    let wolves: Vec<ActorId> = (0..60).map(|x| spawn(game.truth(), "Wolf", x)).collect();
    wolves.iter().for_each(|&wolf| apply(game.truth(), "Mend", wolf));
    game.hub.set_relevance(ANA, wolves[59], 5);
    game.start(&[ANA]);
    game.wait(2000);
    let (bytes, changes) = (game.network.bytes_sent(ANA, Direction::Down), game.changes(ANA).len());
    for _ in 0..10 {
        let press = game.press(ANA, "Tap", Aim::NONE);
        game.wait(300);
        assert_eq!(game.verdict(ANA, press), Some(Verdict::Confirmed));
        game.wait(700);
    }
    let bytes = game.network.bytes_sent(ANA, Direction::Down) - bytes;
    assert!((18_000..=20_600).contains(&bytes), "{bytes}");
    let changes = game.changes(ANA).split_off(changes);
    let updates: Vec<usize> = wolves.iter().map(|&wolf| changes.iter().filter(|it| it.0 == wolf).count()).collect();
    let (least, most) = (*updates[..59].iter().min().unwrap(), *updates[..59].iter().max().unwrap());
    assert!(least > 0 && most <= least + 2 && updates[59] >= 3 * most, "{updates:?}");
    game.settle();
    assert_eq!(value(game[ANA].world(), ana, "Shots"), Some(10));
}

#[test]
fn a_unit_that_overdraws_the_budget_does_not_silence_the_server() {
    let (mut game, ana, _) = duel_with(config(|it| it.bytes_per_second = 1000), lag(100));
    (0..400).for_each(|_| apply(game.truth(), "Glow", ana));
    game.wait(8000);
    assert_eq!(game.milestones(ANA), [PlayerEvent::Joined, PlayerEvent::Started]);
    game.settle();
}

#[test]
fn a_large_world_comes_in_parts_and_the_player_can_come_back_to_it() {
    let (mut game, ..) = staged(config(|it| it.bytes_per_second = 8000), lossy(100, 20));
    (0..2000).for_each(|x| _ = spawn(game.truth(), "Wolf", x));
    // The third time it must wait, for longer than a player may be silent.
    for patience in [3000, 3000, 30_000] {
        game.enter(ANA);
        let (mut sizes, deadline) = (Vec::new(), game.now() + ms(patience));
        while game.milestones(ANA).is_empty() {
            assert!(game.now() < deadline, "no world came in {patience} ms");
            game.step_with(|_, _, packet| (sizes.push(packet.bytes.len()), true).1);
        }
        assert_eq!(game[ANA].world().actors().count(), 2002);
        assert!(sizes.iter().all(|&size| size <= limits::PACKET_BYTES) && sizes.iter().sum::<usize>() > 50_000);
    }
    let losses = game.told().iter().filter(|it| matches!(it, gas_net::RefereeEvent::Lost(_))).count();
    assert_eq!(losses, 2);
    game.settle();
}
