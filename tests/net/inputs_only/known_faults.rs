//! Faults that other networking libraries have shipped. Cues on a listen server are in `hosted`.

use gas_core::{AbilityId, Aim, Command, EffectId, EventKind, Num, Point};
use gas_net::{Direction, InputDelay, Pacing, Player, PlayerEvent, PlayerId, Relay, RelayConfig, Verdict};

use super::delivery::charge_and_release;
use super::harness::*;

#[test]
fn a_correction_is_not_lost_at_the_prediction_limit() {
    let (mut game, ana, _) = duel(Pacing::ROLLBACK, 100);
    game.wait_with(100, cut(ANA, Direction::Down));
    game.execute(set(ana, "Mana", 10));
    let cut_at = game.time() - 100;
    game.wait_with(2000, cut(ANA, Direction::Down));
    let ahead = millis(game[ANA].world().time()) - cut_at;
    assert!(ahead.abs_diff(750) <= 17, "{ahead}");
    let (stuck_at, press) = (game[ANA].world().time(), game.press(ANA, "Spend", Aim::NONE));
    game.until(|game| game[ANA].world().time() > stuck_at);
    assert_eq!(["Mana", "Shots"].map(|it| value(game[ANA].world(), ana, it)), [Some(10), Some(0)]);
    game.settle();
    assert!(press.result.is_ok() && matches!(game.verdict(ANA, press), Some(Verdict::Rejected(_))));
}

#[test]
fn a_departure_takes_effect_on_the_same_tick_for_all() {
    let ways: [fn(&mut Match); 3] =
        [|game| game[ANA].leave(), |game| drop(game.disconnect(ANA)), |game| game[ANA].is_paused = true];
    for (pacing, way) in PRESETS.into_iter().flat_map(|pacing| ways.map(|way| (pacing, way))) {
        let (mut game, ana, _) = staged(config(pacing, |it| it.lobby.silence = ms(2000)), lag(20));
        let others = [BO, CY, PlayerId(4)];
        game.network.set_conditions(CY, lossy(400, 20));
        game.watch(others[2]);
        game.start(&[ANA, BO, CY]);
        game.press(ANA, "Charge", Aim::NONE);
        game.wait(300);
        way(&mut game);
        game.wait(3000);
        game.disconnect(ANA);
        game.settle();
        let released = |it: &PlayerEvent| match it {
            PlayerEvent::Confirmed(event) if matches!(event.kind, EventKind::AbilityEnded { .. }) => Some(event.time),
            _ => None,
        };
        let seen = others.map(|it| (game.comings_and_goings(it), game.heard(it).iter().find_map(released).unwrap()));
        assert!(matches!(seen[0].0[..], [PlayerEvent::Departed { player: ANA, .. }]), "{seen:?}");
        assert!(seen.iter().all(|it| *it == seen[0]) && game.truth(ana, "Score") == 1, "{seen:?}");
    }
}

#[test]
fn no_checksum_is_taken_before_a_pending_replay() {
    for interval in [1, 3] {
        let mut link = lossy(200, 10);
        link.jitter = ms(80);
        let (mut game, ana, bo) = duel_with(config(Pacing::ROLLBACK, |it| it.checksum_interval = interval), link);
        for nth in 0..150 {
            let (player, target) = [(ANA, bo), (BO, ana)][nth % 2];
            game.press(player, ["Strike", "Roll", "Spark"][nth % 3], target);
            game.wait(24);
        }
        game.settle();
        assert!(game[ANA].stats().corrections > 30);
    }
}

#[test]
fn a_birthmark_does_not_change_across_a_rolled_back_spawn() {
    let (mut game, ana, _) = duel(Pacing::ROLLBACK, 200);
    // It takes the birth number that `ANA` is about to guess.
    game.press(BO, "Summon", Aim::NONE);
    game.wait(40);
    game.press(ANA, "Summon", Aim::NONE);
    let hers = |game: &Match, player| {
        let mut wolves = game.all_of(player, "Wolf").into_iter().map(|it| game[player].world().actor(it).unwrap());
        wolves.find(|it| it.owner() == Some(ana)).map(|it| (it.id(), it.birthmark().unwrap())).unwrap()
    };
    let (guess, mark) = hers(&game, ANA);
    for _ in 0..200 {
        game.step();
        assert_eq!(hers(&game, ANA).1, mark);
    }
    assert!(hers(&game, ANA).0 != guess && hers(&game, ANA) == hers(&game, BO));
    game.settle();
}

#[test]
fn what_is_made_after_a_wait_keeps_its_identity_across_a_rollback() {
    let (mut game, ana, _) = duel(Pacing::ROLLBACK, 400);
    game.execute(Command::Grant { on: ana, ability: AbilityId::named("Conjure"), level: Num::ONE });
    game.wait(500);
    // It shifts the serials that `ANA` is about to guess.
    game.execute(apply("Glow", ana));
    game.press(ANA, "Conjure", Point::new(0, 90));
    game.wait(1000);
    let launches = game.changes(ANA).into_iter().filter(|it| matches!(it.1, EventKind::Launched { .. })).count();
    let wolf = game[ANA].world().actor(game.all_of(ANA, "Wolf")[0]).unwrap();
    assert_eq!((launches, wolf.birthmark().is_some()), (1, true));
    game.settle();
}

#[test]
fn a_rolled_back_spawn_whose_id_goes_to_another_is_not_seen_as_an_edit() {
    let (mut game, ana, _) = duel(Pacing::ROLLBACK, 200);
    game.execute(apply("Stun", ana));
    game.press(BO, "Summon", Aim::NONE);
    let heard = game.changes(ANA).len();
    game.press(ANA, "Summon", Aim::NONE);
    let wolf = game.all_of(ANA, "Wolf")[0];
    game.wait(500);
    let mut story = game.changes(ANA).split_off(heard);
    story.retain(|it| matches!(it.1, EventKind::Spawned { .. } | EventKind::Despawned));
    assert!(
        matches!(story[..], [(_, EventKind::Spawned { .. }), (gone, EventKind::Despawned), (_, EventKind::Spawned { .. })] if gone == wolf),
        "{story:?}"
    );
    game.settle();
}

#[test]
fn inputs_are_not_silently_late_at_zero_latency() {
    for frame in [1, 4, 16, 33] {
        // With no wait for a player, one that is late moves to another tick.
        let mut pacing = Pacing::ROLLBACK;
        pacing.deadline = Some(ms(0));
        let (mut game, ana, _) = staged(RelayConfig::new(pacing), lag(0));
        game.frame = ms(frame);
        game.start(&[ANA]);
        let press = |_| {
            game.wait(70);
            assert_eq!(game.tap(ANA).result, Ok(()));
            game[ANA].world().time()
        };
        let pressed: Vec<Num> = (0..20).map(press).collect();
        game.settle();
        assert_eq!((game.starts(ana), game[ANA].stats().corrections), (pressed, 0), "frames of {frame} ms");
    }
}

#[test]
fn a_lost_tick_or_input_is_not_hidden_by_a_later_one() {
    for (way, outage) in [Direction::Up, Direction::Down].into_iter().flat_map(|way| [(way, 300), (way, 4400)]) {
        let (mut game, ana, _) = duel(Pacing::OPTIMISTIC, 100);
        game.tap(ANA);
        game.wait_with(outage, cut(ANA, way));
        game.tap(ANA);
        game.wait(2000);
        assert_eq!(value(game[ANA].world(), ana, "Shots"), Some(2));
        game.settle();
    }
}

#[test]
fn remove_then_re_add_is_not_seen_as_an_edit() {
    let (mut game, ana, _) = duel(Pacing::ROLLBACK, 100);
    let old = game.spawn("Wolf", 1);
    game.execute(apply("Glow", ana));
    game.wait(500);
    let serial = |game: &Match| game[ANA].world().actor(ana).unwrap().effects().next().unwrap().serial();
    let (before, heard) = (serial(&game), game.changes(ANA).len());
    game.execute(Command::Remove { on: ana, effect: EffectId::named("Glow") });
    game.execute(apply("Glow", ana));
    game.execute(Command::Despawn { actor: old });
    let new = game.spawn("Wolf", 1);
    game.wait(300);
    let changes = game.changes(ANA).split_off(heard);
    assert!(serial(&game) != before && changes.contains(&(old, EventKind::Despawned)));
    assert!(changes.iter().any(|it| it.0 == new && matches!(it.1, EventKind::Spawned { .. })));
    game.settle();
}

#[test]
fn a_predicted_object_that_dies_before_it_is_confirmed_does_not_come_back() {
    let (mut game, ..) = duel(Pacing::ROLLBACK, 400);
    // So that its whole life is played again.
    game.tap(BO);
    game.wait(40);
    game.press(ANA, "Spark", Aim::NONE);
    let wisp = game.all_of(ANA, "Wisp")[0];
    game.settle();
    let story: Vec<_> = game.changes(ANA).into_iter().filter(|it| it.0 == wisp).map(|it| it.1).collect();
    assert!(matches!(story[..], [EventKind::Spawned { .. }, EventKind::Despawned]), "{story:?}");
    assert_eq!(game[ANA].stats().corrections, 1);
}

#[test]
fn pacing_that_changes_mid_match_loses_and_reorders_nothing() {
    let delayed = |ticks| {
        let mut pacing = Pacing::ROLLBACK;
        pacing.input_delay = InputDelay::Ticks(ticks);
        pacing
    };
    let (mut game, ana, _) = duel(delayed(12), 100);
    for pacing in [delayed(0), Pacing::LOCKSTEP, delayed(9), Pacing::OPTIMISTIC, delayed(0)] {
        game.hub.set_pacing(pacing);
        (0..40).for_each(|_| charge_and_release(&mut game, 60));
        let felt = game.felt_delay(ANA);
        assert_eq!(felt == 0, pacing == delayed(0), "{felt} ms");
    }
    game.settle();
    assert_eq!((game.truth(ana, "Score"), game[ANA].stats().confirmed), (200, 405));
}

#[test]
fn a_peer_paused_for_15_minutes_comes_back_without_replaying_them() {
    for pacing in PRESETS {
        let (mut game, ana, _) = duel(pacing, 100);
        game.disconnect(BO);
        game.execute(apply("Mend", ana));
        let stale = game.tap(ANA);
        (game[ANA].is_paused, game.frame) = (true, ms(250));
        game.wait(15 * 60 * 1000);
        (game[ANA].is_paused, game.frame) = (false, ms(4));
        game.wait(1000);
        assert!(game.lead(ANA).abs() < 300 && game.truth(ana, "Score") > 8900, "{}", game.lead(ANA));
        let fresh = game.tap(ANA);
        game.settle();
        let verdicts = [Verdict::Rejected(gas_net::Rejection::Disconnected), Verdict::Confirmed];
        assert_eq!([stale, fresh].map(|it| game.verdict(ANA, it)), verdicts.map(Some));
        assert!(game[ANA].stats().max_rollback <= 45);
    }
}

#[test]
fn state_made_on_tick_0_is_sent() {
    let (mut game, ..) = staged(RelayConfig::new(Pacing::LOCKSTEP), lag(0));
    let mut stage = Game::new(7);
    let before = spawn(&mut stage.world, "Wolf", 0);
    game.hub = Relay::new(stage, config(Pacing::LOCKSTEP, |it| it.lobby.players_to_start = 2));
    let after = game.spawn("Wolf", 1);
    game.enter(ANA);
    game.wait(500);
    // World time is still 0, as it was for the save.
    game.execute(set(before, "Health", 5));
    game.wait(100);
    assert_eq!([before, after].map(|it| value(game[ANA].world(), it, "Health")), [Some(5), Some(1000)]);
    assert_eq!(game.time(), 0);
    game.settle();
}
