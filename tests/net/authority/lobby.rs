//! Starting and ending, and players who come and go.

use gas_core::{AbilityId, Aim, Num, World};
use gas_net::PlayerEvent::{Ended, Joined, Lost, Refused, Started};
use gas_net::{
    BadPacket, Channel, Client, Direction, Hub, InputError, JoinRefusal, Listen, Player, Referee, RefereeEvent,
    Rejection, Server, ServerConfig, Verdict,
};

use super::harness::*;

const TAP: AbilityId = AbilityId::named("Tap");

#[test]
fn the_match_waits_until_every_player_is_ready_but_for_no_spectator() {
    let (mut game, ana, _) = staged(config(|it| it.lobby.players_to_start = 2), lag(200));
    game.enter(ANA);
    game.watch(CY);
    game.wait(3000);
    let loading = Client::new(game.blank());
    game.join(BO, loading.into());
    game.wait(3000);
    assert_eq!((game.hub.world().time(), game.milestones(BO)), (Num::ZERO, vec![Joined]));
    assert_eq!(game[ANA].press(ana, TAP, Aim::NONE), Err(InputError::NotPlaying));

    game[BO].set_ready();
    game.until(|game| game[ANA].is_playing());
    // The first instant of play is as good as any other.
    game.press(ANA, "Snipe", Aim::NONE);
    game.wait(500);
    assert_eq!(game[CY].press(ana, TAP, Aim::NONE), Err(InputError::NotPlaying));
    game.settle();
    let joined = |player| RefereeEvent::Joined { player, spectator: player == CY };
    let [ready, started] = [RefereeEvent::Ready(BO), RefereeEvent::Started { unready: vec![] }];
    let story = [joined(ANA), joined(CY), RefereeEvent::Ready(ANA), joined(BO), ready, started, RefereeEvent::Ended];
    assert_eq!(game.told(), story);
    assert_eq!([ANA, BO, CY].map(|player| game.milestones(player)), [const { [Joined, Started, Ended] }; 3]);
    assert_eq!(game[ANA].stats().corrections, 0);
}

#[test]
fn the_match_starts_anyway_when_the_wait_runs_out() {
    let (mut game, ..) = staged(config(|it| it.lobby.ready_timeout = ms(4000)), lag(50));
    game.wait(10_000);
    let loading = Client::new(game.blank());
    game.join(BO, loading.into());
    game.enter(ANA);
    let waited = game.until(|game| game.hub.is_playing());
    assert!((4000..5000).contains(&waited), "{waited}");
    assert_eq!(game.told().last(), Some(&RefereeEvent::Started { unready: vec![BO] }));
}

#[test]
fn a_late_joiner_has_what_lasts_and_none_of_what_has_passed() {
    let (mut game, ana, bo) = staged(ServerConfig::default(), lag(200));
    game.start(&[ANA]);
    apply(game.truth(), "Glow", ana);
    game.press(ANA, "Snipe", Aim::NONE);
    game.wait(500);
    game.enter(BO);
    game.until(|game| game[BO].is_playing());
    game.press(BO, "Tap", Aim::NONE);
    game.settle();
    assert_eq!((value(game.truth(), bo, "Shots"), game.cues(BO, "Cue.Shot")), (Some(1), vec![]));
    let moment = |it: (_, _)| if let gas_core::EventKind::Cue { moment, .. } = it.1 { Some(moment) } else { None };
    let moments: Vec<_> = game.changes(BO).into_iter().filter_map(moment).collect();
    assert_eq!(moments, [gas_core::CueMoment::WhileActive]);
}

#[test]
fn a_client_that_reconnects_has_each_input_run_once_wherever_it_had_got() {
    for cut_after in [0, 120, 200, 400] {
        let (mut game, ana, _) = duel(200);
        let press = game.press(ANA, "Snipe", Aim::NONE);
        game.wait(cut_after);
        let machine = game.disconnect(ANA).unwrap();
        game.wait(1000);
        game.join(ANA, machine);
        game.wait(2000);
        game.settle();
        assert_eq!((game.verdict(ANA, press), value(game.truth(), ana, "Shots")), (Some(Verdict::Confirmed), Some(1)));
        assert_eq!(game.cues(ANA, "Cue.Shot").len(), 2, "cut after {cut_after}");
        assert!(game.told().ends_with(&[RefereeEvent::Lost(ANA), RefereeEvent::Returned(ANA), RefereeEvent::Ended]));
    }
}

#[test]
fn a_restarted_client_takes_over_with_its_keys_released() {
    let (mut game, ana, _) = duel(200);
    game.press(ANA, "Charge", Aim::NONE);
    game.press(ANA, "Gamble", Aim::NONE);
    game.wait(120);
    game.start(&[ANA]);
    let press = game.press(ANA, "Tap", Aim::NONE);
    game.settle();
    assert_eq!(game.verdict(ANA, press), Some(Verdict::Confirmed));
    assert_eq!(["Score", "Shots"].map(|it| value(game.truth(), ana, it)), [Some(1); 2]);
}

#[test]
fn a_client_plays_on_with_a_restarted_server() {
    // Alone, it is each server's first player.
    let (mut game, ..) = staged(ServerConfig::default(), lag(100));
    game.start(&[ANA]);
    game.press(ANA, "Tap", Aim::NONE);
    game.wait(500);
    game.hub = Server::new(game.blank(), ServerConfig::default());
    let ana = game.give(ANA, "Hero", 0);
    game.wait(3000);
    game.press(ANA, "Tap", Aim::NONE);
    game.settle();
    assert_eq!(value(game.truth(), ana, "Shots"), Some(1));
}

#[test]
fn an_outage_loses_a_player_who_then_returns_unasked() {
    let (mut game, ana, _) = duel(100);
    game.press(ANA, "Charge", Aim::NONE);
    game.wait(300);
    game.network.set_conditions(ANA, lossy(100, 100));
    game.wait(12_000);
    assert_eq!(value(game.truth(), ana, "Score"), Some(1));
    game.network.set_conditions(ANA, lag(100));
    game.wait(2000);
    game.settle();
    assert_eq!(game.milestones(ANA), [Joined, Started, Lost, Joined, Ended]);
    assert!(game.told().ends_with(&[RefereeEvent::Lost(ANA), RefereeEvent::Returned(ANA), RefereeEvent::Ended]));
}

#[test]
fn a_greeting_that_goes_unanswered_is_made_again() {
    let (mut game, ..) = staged(ServerConfig::default(), lag(100));
    game.enter(ANA);
    game.wait_with(100, |_, _, _| false);
    game.until(|game| game[ANA].is_playing());
}

#[test]
fn leaving_and_kicks_free_the_seat_and_answer_every_key() {
    for is_kicked in [false, true] {
        let (mut game, ana, _) = duel_with(config(|it| it.lobby.seats = 2), lag(200));
        game.enter(CY);
        game.wait(500);
        assert_eq!(game.milestones(CY), [Refused(JoinRefusal::Full)]);

        game.press(ANA, "Charge", Aim::NONE);
        game.wait(400);
        let press = game.press(ANA, "Snipe", Aim::NONE);
        if is_kicked {
            game.hub.kick(ANA)
        } else {
            game[ANA].leave()
        }
        game.wait(1000);
        assert_eq!(game.verdict(ANA, press), Some(Verdict::Rejected(Rejection::Disconnected)));
        assert_eq!(game.milestones(ANA).contains(&Refused(JoinRefusal::Kicked)), is_kicked);
        assert_eq!(game[ANA].press(ana, TAP, Aim::NONE), Err(InputError::NotPlaying));
        assert_eq!(game.told().last(), Some(&RefereeEvent::Left(ANA)));
        assert_eq!((game.hub.controlled(ANA), value(game.truth(), ana, "Score")), (vec![ana], Some(1)));

        game.disconnect(ANA);
        game.start(&[CY]);
        game.settle();
    }
}

#[test]
fn a_seat_is_kept_for_the_reconnect_window() {
    let (mut game, ..) = duel_with(config(|it| it.lobby.reconnect_window = ms(3000)), lag(50));
    game.disconnect(ANA);
    let kept = game.until(|game| game.hub.players().count() == 1);
    assert_eq!((kept, game.told().last()), (3000, Some(&RefereeEvent::Left(ANA))));
}

#[test]
fn nothing_happens_after_the_end() {
    let (mut game, ana, _) = duel(200);
    game.press(ANA, "Charge", Aim::NONE);
    let late = game.press(BO, "Tap", Aim::NONE);
    game.hub.finish();
    game.wait_with(2000, cut(BO, Direction::Up));
    game.settle();
    assert_eq!(game.verdict(BO, late), Some(Verdict::Rejected(Rejection::Over)));
    game.disconnect(ANA);
    game.wait(500);
    assert_eq!(value(game.truth(), ana, "Score"), Some(0));
}

#[test]
fn other_assets_and_versions_are_refused_by_name() {
    let (mut game, ..) = staged(ServerConfig::default(), lag(50));
    let other = gas_tests::library(&GAME.replace("base: 1000", "base: 999"));
    let (server, client) = (game.hub.world().library().fingerprint(), other.fingerprint());
    game.join(ANA, Client::new(World::new(&other, 0).unwrap()).into());
    game.enter(BO);
    game.enter(CY);
    // A greeting begins with its tag and the two versions. Another protocol's may go on in any way.
    let mut versions = [0; 2];
    game.wait_with(500, |player, direction, packet| {
        match (player, direction, packet.channel) {
            (BO, Direction::Up, Channel::Reliable) => {
                versions[0] = packet.bytes[1].into();
                packet.bytes = vec![0, 99, 255];
            }
            (CY, Direction::Up, Channel::Reliable) => versions[1] = std::mem::replace(&mut packet.bytes[2], 99).into(),
            _ => {}
        }
        true
    });
    let refusals = [
        (ANA, JoinRefusal::Assets { server, client }),
        (BO, JoinRefusal::Protocol { server: versions[0], client: 99 }),
        (CY, JoinRefusal::Rules { server: versions[1], client: 99 }),
    ];
    refusals.iter().for_each(|&(player, refusal)| assert_eq!(game.milestones(player), [Refused(refusal)]));
    assert_eq!(game.told(), refusals.map(|(player, refusal)| RefereeEvent::Refused { player, refusal }));
}

#[test]
fn a_listen_servers_player_is_waited_for_and_cannot_be_impersonated() {
    let (game, ..) = staged(ServerConfig::default(), lag(0));
    let mut listen = Listen::new(Server::new(game.blank(), ServerConfig::default()), ANA, Client::new(game.blank()));
    let play =
        |listen: &mut Listen<_, _>, second: u64| (0..250).for_each(|it| listen.update(ms(second * 1000 + it * 4)));
    play(&mut listen, 0);
    play(&mut listen, 1);
    assert!(!listen.referee.is_playing());
    listen.player.set_ready();
    // Another protocol's greeting would cost its sender their seat.
    assert!(matches!(listen.handle_packet(ms(2000), ANA, &[0, 99]), Err(BadPacket::Impossible(_))));
    listen.handle_disconnect(ANA);
    play(&mut listen, 2);
    assert!(listen.player.is_playing() && listen.poll_packet().is_none());
    assert!(std::iter::from_fn(|| listen.referee.poll_event()).all(|event| event != RefereeEvent::Lost(ANA)));
}
