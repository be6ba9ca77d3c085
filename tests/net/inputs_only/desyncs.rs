//! A peer whose world goes another way.

use gas_core::Num;
use gas_net::{Desync, Pacing, Player, PlayerEvent, Referee, RefereeEvent, RelayConfig};

use super::harness::*;

/// On tick 120, `ANA`'s game alone hurts `bo`. Returns what she and the relay say of that.
fn plant(config: RelayConfig) -> (Match, Vec<Desync>, Vec<Desync>) {
    let (mut game, _, bo) = duel_with(config, lag(100));
    game[ANA].simulation_mut().quirk = Some((2.into(), set(bo, "Health", 123)));
    game.tap(ANA);
    game.wait(3000);
    let of_peer = |it: &PlayerEvent| if let PlayerEvent::Desync(desync) = it { Some(*desync.clone()) } else { None };
    let of_relay = |it: &RefereeEvent| match it {
        RefereeEvent::Desync { player: ANA, desync } => Some(*desync.clone()),
        _ => None,
    };
    assert_eq!(game.heard(BO).iter().find_map(of_peer), None);
    let hers = game.heard(ANA).iter().filter_map(of_peer).collect();
    let relays = game.told().iter().filter_map(of_relay).collect();
    (game, hers, relays)
}

#[test]
fn a_desync_names_its_tick_actor_and_field_and_leaves_replays() {
    for pacing in PRESETS {
        let (mut game, hers, relays) = plant(RelayConfig::new(pacing));
        let (bo, [hers], [relays]) = (game.hub.controlled(BO)[0], &hers[..], &relays[..]) else {
            panic!("{hers:?} and {relays:?}")
        };
        for Desync { tick, time, difference, .. } in [hers, relays] {
            println!("{difference}");
            assert_eq!((*tick, *time), (120, Num::from(2)));
            let parts = [&*format!("actor {}", bo.birth_number()), "Health", "123", "1000"];
            assert!(parts.iter().all(|part| difference.contains(part)), "{difference}");
        }
        let [her_world, its_world] = [hers, relays].map(|it| play_back(it.replay.as_ref().unwrap()));
        assert_eq!([&her_world, &its_world].map(|it| value(it, bo, "Health")), [Some(123), Some(1000)]);
        assert_eq!(her_world.time(), Num::from(2));

        game.tap(ANA);
        game.end();
        assert_eq!((game[ANA].stats().confirmed, game[BO].stats().stalls), (2, 0));
    }
}

#[test]
fn a_replay_that_outgrows_its_limit_keeps_the_latest_of_the_match() {
    for pacing in PRESETS {
        let (mut game, _, bo) = duel_with(config(pacing, |it| it.replay_bytes = 4000), lag(100));
        game.wait(29_000);
        assert_eq!(game[ANA].stats().corrections, 0);
        game[ANA].simulation_mut().quirk = Some((30.into(), set(bo, "Health", 123)));
        game.tap(ANA);
        game.wait(3000);
        let of_peer =
            |it: &PlayerEvent| if let PlayerEvent::Desync(desync) = it { desync.replay.clone() } else { None };
        let hers = game.heard(ANA).iter().find_map(of_peer).unwrap();
        for (replay, health) in [(hers, 123), (game.hub.replay().unwrap(), 1000)] {
            let (began, end) = (replay.checksums().next().unwrap().0, play_back(&replay));
            assert!(began > 15.into() && end.time() >= 30.into(), "{began} to {}", end.time());
            assert!(replay.to_bytes().unwrap().len() > 2000 && !replay.is_cut_short());
            assert_eq!(value(&end, bo, "Health"), Some(health));
        }
        game.end();
    }
}

#[test]
fn a_desync_whose_checksum_is_lost_is_caught_by_the_next() {
    let (mut game, _, bo) = duel(Pacing::OPTIMISTIC, 100);
    game[ANA].simulation_mut().quirk = Some((2.into(), set(bo, "Health", 123)));
    game.until(|game| game.time() >= 1980);
    game.wait_with(50, cut(ANA, gas_net::Direction::Down));
    game.end();
    let is_it = |it: &Desync| (121..=124).contains(&it.tick) && it.difference.contains("Health");
    assert!(game.heard(ANA).iter().any(|it| matches!(it, PlayerEvent::Desync(desync) if is_it(desync))));
}

#[test]
fn the_settings_thin_out_checksums_and_turn_off_replays() {
    for pacing in PRESETS {
        let (mut game, hers, _) = plant(config(pacing, |it| (it.checksum_interval, it.replay_bytes) = (50, 0)));
        assert!(matches!(hers[..], [Desync { tick: 120..170, replay: None, .. }]), "{hers:?}");
        assert!(hers[0].difference.contains("Health") && game.hub.replay().is_none());
        game.end();
    }
    let (game, hers, _) = plant(config(Pacing::LOCKSTEP, |it| it.checksum_interval = 0));
    assert_eq!((hers, value(game[ANA].world(), game.hub.controlled(BO)[0], "Health")), (vec![], Some(123)));
}

#[test]
fn a_change_to_a_guessed_tick_is_undone_and_one_to_a_confirmed_tick_is_a_desync() {
    for (pacing, is_desync) in [(Pacing::ROLLBACK, false), (Pacing::LOCKSTEP, true)] {
        let (mut game, _, bo) = duel(pacing, 100);
        game[ANA].world_mut().execute(&set(bo, "Health", 1)).unwrap();
        game.end();
        assert_eq!(game.heard(ANA).iter().any(|it| matches!(it, PlayerEvent::Desync(_))), is_desync);
    }
}
