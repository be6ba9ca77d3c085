//! What a client foresees, what it leaves to the server, and what lasts through a correction.

use gas_core::{AbilityId, Aim, EventKind, Num, Point, ProjectileId, Refusal, Role};
use gas_net::CueStatus::{Confirmed, Predicted};
use gas_net::{Direction, InputError, Player, PlayerId, Referee, Rejection, Verdict, limits};

use super::harness::*;

#[test]
fn a_step_that_needs_an_unknown_is_skipped_and_a_condition_parks_the_run() {
    // Each with `Shots` as predicted, and `Note` as it turns out. `Note` starts at 1, so a guess of 0 would show.
    let table = [("ReadSecret", 1, 7), ("ReadOther", 1, 100), ("Roll", 1, 2), ("Pass", 1, 7), ("Branch", 0, 2)];
    for (ability, shots, note) in table {
        let (mut game, ana, bo) = duel(200);
        let seen = |game: &Match| ["Shots", "Note"].map(|it| value(game[ANA].world(), ana, it).unwrap());
        let press = game.press(ANA, ability, bo);
        while game.verdict(ANA, press).is_none() {
            assert_eq!(seen(&game), [shots, 1], "{ability}");
            game.step();
        }
        assert_eq!(seen(&game), [1, note], "{ability}");
        game.settle();
    }
}

#[test]
fn a_step_aimed_at_a_proxy_shows_its_cue_and_changes_nothing() {
    let (mut game, ana, bo) = duel(200);
    let seen = |game: &Match| [value(game[ANA].world(), bo, "Health"), value(game[ANA].world(), ana, "Shots")];
    assert_eq!(game.press(ANA, "Strike", bo).result, Ok(()));
    assert_eq!((seen(&game), game.cues(ANA, "Cue.Hit")), ([Some(1000), Some(0)], vec![Predicted]));
    game.settle();
    assert_eq!((seen(&game), game.cues(ANA, "Cue.Hit")), ([Some(990), Some(1)], vec![Predicted, Confirmed]));
    assert_eq!(game.cues(BO, "Cue.Hit"), [Confirmed]);
}

#[test]
fn a_queued_press_has_its_verdict_when_it_starts_lapses_or_is_replaced() {
    let (mut game, ana, _) = duel(100);
    game.press(ANA, "Patient", Aim::NONE);
    game.wait(100);
    let lapses = game.press(ANA, "Patient", Aim::NONE);
    game.wait(500);
    assert_eq!(game.verdict(ANA, lapses), None);
    game.wait(400);
    assert_eq!(game.verdict(ANA, lapses), Some(Verdict::Rejected(Rejection::Lapsed)));

    game.wait(100);
    game.press(ANA, "Patient", Aim::NONE);
    game.wait(500);
    let replaced = game.press(ANA, "Patient", Aim::NONE);
    game.wait(100);
    let starts = game.press(ANA, "Patient", Aim::NONE);
    assert!(matches!(starts.result, Err(Refusal::Cooldown { .. })));
    game.wait(350);
    assert_eq!(
        [replaced, starts].map(|it| game.verdict(ANA, it)),
        [Some(Verdict::Rejected(Rejection::Replaced)), None]
    );
    game.wait(100);
    assert_eq!((value(game[ANA].world(), ana, "Shots"), value(game.truth(), ana, "Shots")), (Some(3), Some(2)));
    game.wait(300);
    assert_eq!(game.verdict(ANA, starts), Some(Verdict::Confirmed));
    game.settle();
    assert_eq!(game.cues(ANA, "Cue.Shot"), [Predicted, Confirmed].repeat(3));
    assert_eq!(game[ANA].stats().corrections, 0);
}

/// Those that a player's host has heard begin, and end.
fn projectiles(game: &mut Match, player: PlayerId) -> [Vec<ProjectileId>; 2] {
    let mut heard = [Vec::new(), Vec::new()];
    for (_, change) in game.changes(player) {
        match change {
            EventKind::Launched { projectile, .. } => heard[0].push(projectile),
            EventKind::ProjectileEnded { projectile, .. } => heard[1].push(projectile),
            _ => {}
        }
    }
    heard
}

#[test]
fn a_projectile_is_sent_once_and_flown_locally() {
    let (mut game, ..) = duel(100);
    let bytes_in_a_second = |game: &mut Match| {
        let before = game.network.bytes_sent(BO, Direction::Down);
        game.wait(1000);
        game.network.bytes_sent(BO, Direction::Down) - before
    };
    game.wait(4000);
    let idle = bytes_in_a_second(&mut game);
    game.press(ANA, "Bolt", Point::new(0, 30));
    game.wait(600);
    let bolt = projectiles(&mut game, BO)[0][0];
    let before = game[BO].world().projectile_position(bolt).unwrap();
    assert!(bytes_in_a_second(&mut game) <= idle + idle / 10);
    let flown = game[BO].world().projectile_position(bolt).unwrap().y - before.y;
    assert!((95..=105).contains(&(flown * 10.into()).floor_to_int()), "{flown}");
    game.wait(2000);
    assert_eq!([ANA, BO].map(|player| projectiles(&mut game, player)), [[[bolt]; 2]; 2]);
    game.settle();
}

#[test]
fn a_projectile_keeps_its_id_when_its_press_is_late_and_serials_shift() {
    let (mut game, ana, _) = duel(200);
    apply(game.truth(), "Glow", ana);
    game.press(ANA, "Bolt", Point::new(0, 30));
    let bolt = projectiles(&mut game, ANA)[0][0];
    game.wait_with(200, |_, direction, _| direction == Direction::Down);
    game.wait(800);
    assert!(game[ANA].stats().corrections > 0 && game.hub.world().projectile_position(bolt).is_some());
    assert_eq!(projectiles(&mut game, ANA), [vec![bolt], vec![]]);
    game.settle();
}

#[test]
fn a_rejected_projectile_ends() {
    let (mut game, ana, _) = duel(200);
    apply(game.truth(), "Stun", ana);
    game.press(ANA, "Bolt", Point::new(0, 30));
    game.wait(600);
    let [launched, ended] = projectiles(&mut game, ANA);
    assert_eq!((launched.len(), &launched), (1, &ended));
    assert!(projectiles(&mut game, BO)[0].is_empty());
}

#[test]
fn a_summon_is_there_at_once_and_goes_if_it_is_rejected() {
    for is_stunned in [false, true] {
        let (mut game, ana, _) = duel(200);
        if is_stunned {
            apply(game.truth(), "Stun", ana);
        }
        game.press(ANA, "Summon", Aim::NONE);
        let wolf = game.all_of(ANA, "Wolf")[0];
        assert_eq!(game[ANA].world().actor(wolf).unwrap().role(), Role::Owner);
        game.settle();
        let story = game.changes(ANA).into_iter().filter(|it| it.0 == wolf).map(|it| it.1);
        let story = story.filter(|it| matches!(it, EventKind::Spawned { .. } | EventKind::Despawned));
        assert_eq!(story.count(), 1 + usize::from(is_stunned));
        assert_eq!(game.all_of(BO, "Wolf"), [wolf][usize::from(is_stunned)..]);
    }
}

#[test]
fn the_host_hears_of_a_predicted_change_once() {
    let (mut game, ana, _) = duel(200);
    let before = game.changes(ANA).len();
    game.press(ANA, "Tap", Aim::NONE);
    game.settle();
    let change =
        EventKind::AttributeChanged { attribute: gas_core::AttributeId::named("Shots"), old: Num::ZERO, new: Num::ONE };
    assert_eq!(game.changes(ANA)[before..], [(ana, change)]);
}

#[test]
fn inputs_that_an_outage_held_up_all_run_and_no_more_are_taken() {
    let (mut game, ana, _) = duel(100);
    game.network.set_conditions(ANA, lossy(100, 100));
    (0..limits::PENDING_INPUTS).for_each(|_| _ = game.press(ANA, "Tap", Aim::NONE));
    assert_eq!(game[ANA].press(ana, AbilityId::named("Tap"), Aim::NONE), Err(InputError::Backlog));
    game.wait(1000);
    game.network.set_conditions(ANA, lag(100));
    game.wait(1000);
    game.settle();
    assert_eq!(value(game.truth(), ana, "Shots"), Some(limits::PENDING_INPUTS as i64));
}

#[test]
fn an_aim_is_predicted_for_a_run_that_waits_for_one() {
    let (mut game, ana, bo) = duel(200);
    game.press(ANA, "Pick", Aim::NONE);
    game.wait(50);
    let aim = game[ANA].aim(ana, bo).unwrap();
    assert_eq!(game.cues(ANA, "Cue.Hit"), [Predicted]);
    game.settle();
    assert_eq!(game.verdict(ANA, aim), Some(Verdict::Confirmed));
    assert_eq!(game.cues(ANA, "Cue.Hit"), [Predicted, Confirmed]);
}
