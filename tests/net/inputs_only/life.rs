//! Starting, joining, coming back, watching, leaving and ending.

use gas_core::{AbilityId, Aim, Num};
use gas_net::PlayerEvent::{Arrived, Departed, Ended, Joined, Lost, Refused, Started};
use gas_net::{Direction, InputError, JoinRefusal, Pacing, Peer, Player, PlayerId, Referee, RefereeEvent, Verdict};

use super::harness::*;

#[test]
fn the_world_stands_still_until_all_are_ready() {
    for pacing in PRESETS {
        let (mut game, ana, _) = staged(config(pacing, |it| it.lobby.players_to_start = 2), lag(200));
        game.enter(ANA);
        game.wait(2000);
        game.join(BO, Peer::new(Game::new(0)).into());
        game.wait(2000);
        assert_eq!((game.time(), game.lead(ANA), game.milestones(ANA)), (0, 0, vec![Joined]));
        assert_eq!(game[ANA].press(ana, AbilityId::named("Tap"), Aim::NONE), Err(InputError::NotPlaying));
        game[BO].set_ready();
        game.until(|game| game[ANA].is_playing());
        assert!(game.until(|game| game[BO].is_playing()) <= 17);
        game.wait(1000);
        game.settle();
        assert!(game.told().contains(&RefereeEvent::Started { unready: vec![] }));
        assert_eq!([ANA, BO].map(|player| game.milestones(player)), [&[Joined, Started, Ended]; 2]);
    }
}

#[test]
fn a_player_who_is_never_ready_is_not_waited_for() {
    let (mut game, ..) = staged(config(Pacing::LOCKSTEP, |it| it.lobby.ready_timeout = ms(2000)), lag(100));
    game.join(BO, Peer::new(Game::new(0)).into());
    game.start(&[ANA]);
    game.wait_with(1000, cut(BO, Direction::Up));
    assert!(game.told().contains(&RefereeEvent::Started { unready: vec![BO] }) && game[ANA].stats().stalls == 0);
    game.settle();
}

#[test]
fn a_late_joiner_gets_the_world_and_its_lasting_cues_and_stalls_nobody() {
    for pacing in PRESETS {
        let (mut game, ana, _) = duel(pacing, 100);
        game.press(ANA, "Snipe", Aim::NONE);
        game.execute(apply("Glow", ana));
        // The save is then too long for one packet.
        (0..50).for_each(|x| _ = game.spawn("Wolf", x));
        game.wait(1000);
        let cy = game.give(CY, 9);
        game.network.set_conditions(CY, lag(400));
        game.start(&[CY]);
        game.tap(CY);
        game.wait(1000);
        game.settle();
        assert_eq!((game.truth(cy, "Shots"), game.cues(CY, "Cue.Shot"), game[ANA].stats().stalls), (1, vec![], 0));
        assert!(game.changes(CY).iter().any(|it| it.0 == ana && matches!(it.1, gas_core::EventKind::Cue { .. })));
        let [seen, also] = [ANA, BO].map(|player| game.comings_and_goings(player));
        assert!(matches!(seen[..], [Arrived { player: CY, .. }]) && seen == also, "{seen:?} and {also:?}");
        assert_eq!(game[CY].players().collect::<Vec<_>>(), [ANA, BO, CY]);
    }
}

#[test]
fn a_machine_that_comes_back_has_each_input_run_once() {
    for pacing in PRESETS {
        let (mut game, ana, _) = duel(pacing, 200);
        let arrives = game.tap(ANA);
        game.wait(150);
        let is_lost = game.tap(ANA);
        game.step();
        let machine = game.disconnect(ANA).unwrap();
        game.wait(2000);
        assert_eq!(game.truth(ana, "Shots"), 1);
        game.join(ANA, machine);
        game.wait(2000);
        game.settle();
        assert_eq!([arrives, is_lost].map(|it| game.verdict(ANA, it)), [Some(Verdict::Confirmed); 2]);
        assert_eq!((game.truth(ana, "Shots"), game[BO].stats().stalls), (2, 0));
        let seen = game.comings_and_goings(BO);
        assert!(matches!(seen[..], [Departed { player: ANA, .. }, Arrived { player: ANA, .. }]), "{seen:?}");
    }
}

#[test]
fn a_restarted_machine_takes_over_with_its_keys_released() {
    for pacing in PRESETS {
        let (mut game, ana, _) = duel(pacing, 100);
        game.press(ANA, "Charge", Aim::NONE);
        game.wait(500);
        game.start(&[ANA]);
        game.tap(ANA);
        game.settle();
        assert_eq!(["Score", "Shots"].map(|it| game.truth(ana, it)), [1, 1]);
    }
}

#[test]
fn a_silent_player_is_lost_and_joins_again_unasked() {
    for pacing in PRESETS {
        let (mut game, ..) = duel_with(config(pacing, |it| it.lobby.silence = ms(1000)), lag(100));
        game.network.set_conditions(ANA, lossy(100, 100));
        assert!((1000..1100).contains(&game.until(|game| game.told().contains(&RefereeEvent::Lost(ANA)))));
        let before = game.time();
        game.wait(1000);
        assert!(game.time() - before >= 1000);
        game.network.set_conditions(ANA, lag(100));
        game.until(|game| game[ANA].is_playing());
        game.settle();
        assert_eq!(game.milestones(ANA), [Joined, Started, Lost, Joined, Ended]);
    }
}

#[test]
fn a_spectator_makes_no_inputs_guesses_nothing_and_is_not_waited_for() {
    for pacing in PRESETS {
        let (mut game, ana, _) = duel(pacing, 100);
        game.watch(CY);
        game[CY].set_ready();
        game.wait(1000);
        assert_eq!(game[CY].press(ana, AbilityId::named("Tap"), Aim::NONE), Err(InputError::NotPlaying));
        game.press(ANA, "Snipe", Aim::NONE);
        game.wait_with(2000, cut(CY, Direction::Up));
        assert!((-150..0).contains(&game.lead(CY)), "{}", game.lead(CY));
        game.settle();
        assert_eq!(game.cues(CY, "Cue.Shot"), [gas_net::CueStatus::Confirmed]);
        assert_eq!((game[ANA].stats().stalls, game[CY].stats().stalls, game[CY].stats().max_rollback), (0, 0, 0));
        assert_eq!((game.comings_and_goings(ANA), game[ANA].players().count()), (vec![], 2));
    }
}

#[test]
fn one_who_leaves_or_is_kicked_is_not_waited_for() {
    let ways: [fn(&mut Match); 2] = [|game| game[ANA].leave(), |game| game.hub.kick(ANA)];
    for (way, last_word) in ways.into_iter().zip([Started, Refused(JoinRefusal::Kicked)]) {
        let (mut game, ..) = duel(Pacing::LOCKSTEP, 100);
        way(&mut game);
        game.wait(1000);
        assert_eq!((game.milestones(ANA).pop(), game[ANA].is_playing()), (Some(last_word), false));
        assert_eq!((game[BO].players().collect::<Vec<_>>(), game[BO].stats().stalls), (vec![BO], 0));
    }
}

#[test]
fn a_kicked_peer_does_not_join_again_while_the_news_is_on_its_way() {
    for seed in 0..10 {
        let (mut game, ..) = duel(Pacing::OPTIMISTIC, 40);
        game.network = gas_net::Network::new(seed, lossy(40, 40));
        game.hub.kick(ANA);
        game.wait(2000);
        assert_eq!((game.hub.players().collect::<Vec<_>>(), game.comings_and_goings(BO).len()), (vec![BO], 1));
    }
}

#[test]
fn a_full_match_and_a_client_of_the_other_model_are_refused() {
    let (mut game, ..) = duel_with(config(Pacing::LOCKSTEP, |it| it.lobby.seats = 2), lag(0));
    game.enter(CY);
    game.wait(100);
    assert_eq!(game.milestones(CY), [Refused(JoinRefusal::Full)]);

    let (mut client, player, now) = (gas_net::Client::new(Game::new(0).world), PlayerId(4), game.now());
    use gas_net::{Hub, Spoke};
    client.handle_connect();
    game.hub.handle_packet(now, player, &client.poll_packet().unwrap().bytes).unwrap();
    client.handle_packet(now, &game.hub.poll_packet().unwrap().1.bytes).unwrap();
    assert_eq!(client.poll_event(), Some(Refused(JoinRefusal::Model)));
}

#[test]
fn nobody_plays_past_the_end() {
    for pacing in PRESETS {
        let (mut game, ..) = duel(pacing, 500);
        let mut furthest = Num::ZERO;
        game.hub.finish();
        game.until(|game| {
            furthest = furthest.max(game[ANA].world().time());
            game.hub.is_settled()
        });
        assert_eq!(furthest, game.hub.world().time());
    }
}

#[test]
fn the_relays_replay_holds_the_whole_match() {
    for pacing in PRESETS {
        let (mut game, ana, bo) = duel(pacing, 100);
        game.press(ANA, "Roll", Aim::NONE);
        game.press(BO, "Strike", ana);
        game[BO].send(bo, &(1, vec![])).unwrap();
        game.execute(apply("Mend", ana));
        game.wait(2000);
        game.disconnect(BO);
        game.settle();
        let offline = play_back(&game.hub.replay().unwrap());
        assert_eq!((offline.diff(game[ANA].world()), value(&offline, ana, "Health")), (None, Some(990)));
    }
}
