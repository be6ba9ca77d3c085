//! Faults that other networking libraries have shipped.

use gas_core::{AbilityId, Aim, CueMoment, EffectId, EventKind, Num, World};
use gas_net::{
    Client, Direction, Listen, ListenEvent, Network, Player, PlayerEvent, Referee, RefereeEvent, Rejection, Rig,
    Server, ServerConfig, Verdict, limits,
};

use super::harness::*;

#[test]
fn a_correction_is_not_lost_at_the_prediction_limit() {
    let (mut game, ana, _) = duel(100);
    apply(game.truth(), "Mend", ana);
    game.wait(300);
    let cut_at = game.hub.world().time();
    game.wait_with(3000, |_, direction, _| direction == Direction::Up);
    let ahead = game[ANA].world().time() - cut_at;
    assert!(ahead > Num::ONE && ahead <= Num::from(limits::PREDICTION.as_secs() as i32), "{ahead}");
    set(game.truth(), ana, "Mana", 10);
    let press = game.press(ANA, "Spend", Aim::NONE);
    game.wait_with(500, |_, direction, _| direction == Direction::Up);
    game.wait(200);
    assert!(press.result.is_ok() && matches!(game.verdict(ANA, press), Some(Verdict::Rejected(_))));
    assert_eq!(["Mana", "Shots"].map(|it| value(game[ANA].world(), ana, it)), [Some(10), Some(0)]);
    game.settle();
}

#[test]
fn a_birthmark_does_not_change_across_a_rolled_back_spawn() {
    let (mut game, ..) = duel(200);
    // It takes the birth number that the client is about to guess.
    spawn(game.truth(), "Wisp", 9);
    game.press(ANA, "Summon", Aim::NONE);
    let marks = |game: &Match| {
        let wolves = game.all_of(ANA, "Wolf").into_iter();
        wolves.map(|wolf| game[ANA].world().actor(wolf).unwrap().birthmark().unwrap()).collect::<Vec<_>>()
    };
    let (guess, mark) = (game.all_of(ANA, "Wolf"), marks(&game));
    for _ in 0..200 {
        game.step();
        assert_eq!(marks(&game), mark);
    }
    assert!(mark.len() == 1 && game.all_of(ANA, "Wolf") != guess);
    game.settle();
}

#[test]
fn inputs_are_not_silently_late_at_zero_latency() {
    for frame in [1, 4, 16, 33] {
        let (mut game, ..) = staged(ServerConfig::default(), lag(0));
        game.frame = ms(frame);
        game.start(&[ANA]);
        let press = |_| {
            game.wait(70);
            game.press(ANA, "Tap", Aim::NONE);
            game[ANA].world().time()
        };
        let pressed: Vec<Num> = (0..20).map(press).collect();
        game.settle();
        let started = std::iter::from_fn(|| game.hub.poll_event()).filter_map(|event| match event {
            RefereeEvent::World(event) if matches!(event.kind, EventKind::AbilityStarted { .. }) => Some(event.time),
            _ => None,
        });
        assert_eq!(started.collect::<Vec<_>>(), pressed, "frames of {frame} ms");
    }
}

#[test]
fn a_lost_update_is_not_hidden_by_a_later_ack() {
    // The longest is past what an acknowledgement can tell of.
    for outage in [40, 300, 2000] {
        let (mut game, ana, bo) = duel(100);
        set(game.truth(), bo, "Health", 5);
        game.wait_with(outage, |_, direction, _| direction == Direction::Up);
        set(game.truth(), ana, "Health", 6);
        game.wait(400);
        assert_eq!([bo, ana].map(|it| value(game[ANA].world(), it, "Health")), [Some(5), Some(6)]);
    }
}

#[test]
fn a_change_that_is_undone_before_its_ack_is_undone_on_the_client() {
    let (mut game, ana, bo) = duel(400);
    for health in [5, 1000] {
        [ana, bo].into_iter().for_each(|actor| set(game.truth(), actor, "Health", health));
        game.wait(80);
    }
    game.wait(250);
    assert_eq!([ana, bo].map(|it| value(game[ANA].world(), it, "Health")), [Some(1000); 2]);
}

#[test]
fn remove_then_re_add_is_not_seen_as_an_edit() {
    let (mut game, ana, _) = duel(100);
    let old = spawn(game.truth(), "Wolf", 1);
    apply(game.truth(), "Glow", ana);
    game.wait(2000);
    let serial =
        |game: &Match| game[ANA].world().actor(ana).unwrap().effects().map(|it| it.serial()).collect::<Vec<_>>();
    let (before, heard) = (serial(&game), game.changes(ANA).len());
    game.truth().remove(ana, EffectId::named("Glow")).unwrap();
    apply(game.truth(), "Glow", ana);
    game.truth().despawn(old).unwrap();
    let new = spawn(game.truth(), "Wolf", 1);
    game.wait(300);
    assert!(serial(&game).len() == 1 && serial(&game) != before);
    let changes = game.changes(ANA).split_off(heard);
    assert!(changes.contains(&(old, EventKind::Despawned)));
    assert!(changes.iter().any(|it| it.0 == new && matches!(it.1, EventKind::Spawned { .. })));
    game.settle();
}

#[test]
fn a_predicted_object_that_dies_before_it_is_confirmed_does_not_come_back() {
    let (mut game, ..) = duel(400);
    game.press(ANA, "Spark", Aim::NONE);
    let wisp = game.all_of(ANA, "Wisp")[0];
    game.wait(1000);
    game.settle();
    let story: Vec<_> = game.changes(ANA).into_iter().filter(|it| it.0 == wisp).map(|it| it.1).collect();
    assert!(matches!(story[..], [EventKind::Spawned { .. }, EventKind::Despawned]), "{story:?}");
    assert_eq!(game[ANA].stats().corrections, 0);
}

#[test]
fn a_delta_base_is_not_pruned_before_the_sender_hears_the_newer_ack() {
    let (mut game, ana, bo) = duel_with(config(|it| it.lobby.silence = ms(60_000)), lag(100));
    [ana, bo].into_iter().for_each(|actor| apply(game.truth(), "Mend", actor));
    game.wait(500);
    // For more states than either end keeps.
    game.wait_with(25_000, |_, direction, _| direction == Direction::Down);
    assert!(value(game[ANA].world(), bo, "Score") > Some(250));
    game.wait(1000);
    game.settle();
}

#[test]
fn an_input_delay_that_changes_mid_match_loses_and_reorders_nothing() {
    let (mut game, ana, _) = duel_with(config(|it| it.even_latency = Some(ms(400))), lag(20));
    let charge = AbilityId::named("Charge");
    for round_trip in [380, 20, 600, 20] {
        game.network.set_conditions(ANA, lag(round_trip));
        for _ in 0..10 {
            game.press(ANA, "Charge", Aim::NONE);
            game.wait(40);
            game[ANA].release(ana, charge).unwrap();
            game.wait(40);
        }
    }
    game.wait(1000);
    game.settle();
    assert_eq!((value(game.truth(), ana, "Score"), game[ANA].stats().confirmed), (Some(40), 80));
}

#[test]
fn a_client_paused_for_15_minutes_comes_back_without_replaying_them() {
    let (mut game, ana, _) = duel(100);
    apply(game.truth(), "Mend", ana);
    let stale = game.press(ANA, "Tap", Aim::NONE);
    (game[ANA].is_paused, game.frame) = (true, ms(250));
    game.disconnect(BO);
    game.wait(15 * 60 * 1000);
    (game[ANA].is_paused, game.frame) = (false, ms(4));
    game.wait(1500);
    let fresh = game.press(ANA, "Tap", Aim::NONE);
    game.settle();
    let verdicts = [Verdict::Rejected(Rejection::Disconnected), Verdict::Confirmed];
    assert_eq!([stale, fresh].map(|it| game.verdict(ANA, it)), verdicts.map(Some));
    assert!(game[ANA].stats().max_rollback <= 120 && value(game[ANA].world(), ana, "Score") > Some(9000));
}

#[test]
fn state_made_on_tick_0_is_sent() {
    let mut world = World::new(&gas_tests::library(GAME), 7).unwrap();
    let before = spawn(&mut world, "Wolf", 0);
    let (mut game, ..) = staged(ServerConfig::default(), lag(0));
    game.hub = Server::new(world, config(|it| it.lobby.players_to_start = 2));
    let after = spawn(game.truth(), "Wolf", 1);
    game.enter(ANA);
    game.wait(500);
    // World time is still 0, as it was for the first state.
    set(game.truth(), before, "Health", 5);
    game.wait(100);
    assert_eq!([before, after].map(|it| value(game[ANA].world(), it, "Health")), [Some(5), Some(1000)]);
    assert_eq!(game.hub.world().time(), Num::ZERO);
}

#[test]
fn an_actor_that_turns_relevant_again_comes_back() {
    for (hidden_for, loss) in [(0, 0), (40, 0), (150, 0), (1000, 0), (40, 40), (150, 40), (300, 40)] {
        let (mut game, _, bo) = duel_with(ServerConfig::default(), lossy(200, loss));
        apply(game.truth(), "Glow", bo);
        for weight in [0, 1].repeat(5) {
            game.hub.set_relevance(ANA, bo, weight);
            game.wait(hidden_for);
        }
        game.wait(2000);
        assert_eq!(value(game[ANA].world(), bo, "Health"), Some(1000), "{hidden_for} ms, {loss}% lost");
        game.settle();
    }
}

#[test]
fn cues_do_not_fire_twice_on_a_listen_server() {
    let library = gas_tests::library(GAME);
    let ready = || {
        let mut client = Client::new(World::new(&library, 0).unwrap());
        client.set_ready();
        client
    };
    let mut server = Server::new(World::new(&library, 7).unwrap(), ServerConfig::default());
    let [ana, bo] = [0, 5].map(|x| spawn(server.world_mut(), "Hero", x));
    server.control(ANA, ana);
    server.control(BO, bo);
    let mut rig = Rig::new(Listen::new(server, ANA, ready()), Network::new(1, lag(100)));
    rig.join(BO, ready());
    rig.run_for(ms(2000));
    let snipe = AbilityId::named("Snipe");
    rig.hub.player.press(ana, snipe, Aim::NONE).unwrap();
    rig[BO].press(bo, snipe, Aim::NONE).unwrap();
    apply(rig.hub.referee.world_mut(), "Glow", bo);
    rig.hub.referee.finish();
    assert!(rig.run_until(ms(5000), |rig| rig.hub.referee.is_settled()));

    let played = std::iter::from_fn(|| rig.hub.poll_event()).filter_map(|event| match event {
        ListenEvent::Player(PlayerEvent::Cue(news)) => news.is_new.then_some(news.event),
        ListenEvent::Player(PlayerEvent::World(event)) | ListenEvent::Referee(RefereeEvent::World(event)) => {
            Some(event)
        }
        _ => None,
    });
    let cue = |event: gas_core::Event| match event.kind {
        EventKind::Cue { moment, .. } if moment != CueMoment::WhileActive => Some((event.actor()?, moment)),
        _ => None,
    };
    let expected = [(ana, CueMoment::Executed), (bo, CueMoment::OnActive), (bo, CueMoment::Executed)];
    assert_eq!(played.filter_map(cue).collect::<Vec<_>>(), expected);
    assert_eq!(rig.hub.referee.diff(ANA, rig.hub.player.world()), None);
    assert_eq!(rig.hub.referee.diff(BO, rig[BO].world()), None);
}
