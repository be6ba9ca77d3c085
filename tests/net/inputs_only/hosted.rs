//! A relay whose host also plays.

use gas_core::{AbilityId, ActorId, Aim, CueMoment, EventKind};
use gas_net::CueStatus::{Cancelled, Confirmed, Predicted};
use gas_net::{Listen, ListenEvent, Network, Pacing, Peer, Player, PlayerEvent, Referee, RefereeEvent, Relay, Rig};

use super::harness::*;

type Hosted = Rig<Listen<Relay<Game>, Peer<Game>>, Peer<Game>>;

/// `ANA` hosts, and `BO` is 100 ms away.
fn hosted(pacing: Pacing) -> (Hosted, ActorId, ActorId) {
    let mut game = Game::new(7);
    let [ana, bo] = [0, 5].map(|x| spawn(&mut game.world, "Hero", x));
    let mut relay = Relay::new(game, config(pacing, |it| it.lobby.players_to_start = 2));
    relay.control(ANA, ana);
    relay.control(BO, bo);
    let mut rig = Rig::new(Listen::new(relay, ANA, ready_peer()), Network::new(1, lag(100)));
    rig.join(BO, ready_peer());
    rig.run_for(ms(2000));
    (rig, ana, bo)
}

/// Ends the match, and returns all that the host has heard of cues: whose each is, and its status if it is a one-off.
fn settle(rig: &mut Hosted) -> Vec<(ActorId, Option<gas_net::CueStatus>)> {
    rig.hub.referee.finish();
    assert!(rig.run_until(ms(5000), |rig| rig.hub.referee.is_settled()));
    assert_eq!([rig.hub.player.world(), rig[BO].world()].map(|it| rig.hub.referee.diff(ANA, it)), [None, None]);
    assert_eq!([rig.hub.player.stats().stalls, rig[BO].stats().stalls], [0; 2]);
    let cue = |event| match event {
        ListenEvent::Player(PlayerEvent::Cue(news)) => Some((news.event.actor()?, Some(news.status))),
        ListenEvent::Player(PlayerEvent::World(event) | PlayerEvent::Confirmed(event))
        | ListenEvent::Referee(RefereeEvent::World(event)) => match event.kind {
            EventKind::Cue { moment, .. } if moment != CueMoment::WhileActive => Some((event.actor()?, None)),
            _ => None,
        },
        _ => None,
    };
    std::iter::from_fn(|| rig.hub.poll_event()).filter_map(cue).collect()
}

#[test]
fn the_host_hears_each_cue_once() {
    for pacing in PRESETS {
        let (mut rig, ana, bo) = hosted(pacing);
        rig.hub.referee.execute(&apply("Glow", bo)).unwrap();
        rig.run_for(ms(200));
        rig.hub.player.press(ana, AbilityId::named("Snipe"), Aim::NONE).unwrap();
        rig.run_for(ms(200));
        rig[BO].press(bo, AbilityId::named("Snipe"), Aim::NONE).unwrap();
        let predicted = (pacing == Pacing::ROLLBACK).then_some((ana, Some(Predicted)));
        let expected = [Some((bo, None)), predicted, Some((ana, Some(Confirmed))), Some((bo, Some(Confirmed)))];
        assert_eq!(settle(&mut rig), expected.into_iter().flatten().collect::<Vec<_>>());
    }
}

#[test]
fn the_hosts_own_guess_can_be_cancelled() {
    let (mut rig, ana, _) = hosted(Pacing::ROLLBACK);
    rig.hub.referee.execute(&apply("Stun", ana)).unwrap();
    rig.hub.player.press(ana, AbilityId::named("Snipe"), Aim::NONE).unwrap();
    assert_eq!(settle(&mut rig), [(ana, Some(Predicted)), (ana, Some(Cancelled))]);
}

#[test]
fn the_host_waits_for_no_round_trip() {
    let (mut rig, ana, _) = hosted(Pacing::LOCKSTEP);
    rig.hub.player.press(ana, AbilityId::named("Tap"), Aim::NONE).unwrap();
    assert!(rig.run_until(ms(70), |rig| value(rig.hub.player.world(), ana, "Shots") == Some(1)));
    settle(&mut rig);
}
