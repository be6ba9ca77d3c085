//! Where an ability runs, what a player may ask for, and who is sent what.

use gas_core::{AbilityId, ActorId, Aim, AttributeId, Command, EffectId, Library, Num, Refusal, Role, TagId, World};
use gas_net::CueStatus::{Cancelled, Confirmed, Predicted};
use gas_net::{ServerConfig, Verdict};

use super::harness::*;

const EXECUTIONS: [&str; 4] = ["LocalPredicted", "ServerInitiated", "ServerOnly", "LocalOnly"];
/// Each with whether the player may start it, and stop it.
const SECURITIES: [(&str, bool, bool); 4] = [
    ("ClientOrServer", true, true),
    ("ServerOnlyExecution", false, true),
    ("ServerOnlyTermination", true, false),
    ("ServerOnly", false, false),
];
const TRIAL: AbilityId = AbilityId::named("Trial");

fn trial(execution: &str, security: &str) -> (Match, ActorId) {
    let text = format!(
        r#"(
            abilities: {{"Trial": (
                net_execution: {execution}, net_security: {security},
                steps: [Cue(tag: "Cue.Shot"), Wait(2), Cue(tag: "Cue.Done")],
            )}},
            archetypes: {{"Tester": (extends: "Hero", abilities: ["Trial"])}},
        )"#
    );
    let library = Library::from_sources([("game.ron", GAME), ("trial.ron", &text)]).unwrap();
    let mut game = Match::new(library, ServerConfig::default(), lag(200), |world| world);
    let ana = game.give(ANA, "Tester", 0);
    game.start(&[ANA, BO]);
    (game, ana)
}

/// The runs on the owner's machine, the server and the other player's.
fn whereabouts(game: &Match, actor: ActorId, ability: &str) -> [usize; 3] {
    [game[ANA].world(), game.hub.world(), game[BO].world()].map(|world| runs(world, actor, ability))
}

#[test]
fn a_press_starts_what_its_policies_allow_where_they_say() {
    for execution in EXECUTIONS {
        for (security, may_start, _) in SECURITIES {
            let ((mut game, ana), case) = (trial(execution, security), format!("{execution}, {security}"));
            let (is_early, is_local) = (execution.starts_with("Local"), execution == "LocalOnly");
            let press = game.press(ANA, "Trial", Aim::NONE);
            let result = match (may_start, is_early) {
                (false, _) => Err(Refusal::NetSecurity),
                (true, false) => Err(Refusal::Unknown),
                (true, true) => Ok(()),
            };
            assert_eq!(press.result, result, "{case}");
            assert_eq!(whereabouts(&game, ana, "Trial"), [usize::from(may_start && is_early), 0, 0], "{case}");

            game.wait(600);
            let verdict = if may_start { Some(Verdict::Confirmed) } else { refused(Refusal::NetSecurity) };
            assert_eq!(game.verdict(ANA, press), verdict, "{case}");
            let expected = [may_start, may_start && !is_local, false].map(usize::from);
            assert_eq!(whereabouts(&game, ana, "Trial"), expected, "{case}");

            game.wait(2500);
            // The first cue, the last, and each as the other player has it.
            let expected: [&[_]; 3] = match execution {
                _ if !may_start => [&[], &[], &[]],
                "LocalPredicted" => [&[Predicted, Confirmed], &[Predicted, Confirmed], &[Confirmed]],
                "ServerInitiated" => [&[Confirmed], &[Predicted, Confirmed], &[Confirmed]],
                "ServerOnly" => [&[Confirmed], &[Confirmed], &[Confirmed]],
                _ => [&[Confirmed], &[Confirmed], &[]],
            };
            let cues = [(ANA, "Cue.Shot"), (ANA, "Cue.Done"), (BO, "Cue.Done")].map(|it| game.cues(it.0, it.1));
            assert_eq!(cues, expected, "{case}");
            game.settle();
        }
    }
}

#[test]
fn the_server_starts_any_ability_and_the_player_stops_those_that_allow_it() {
    for execution in EXECUTIONS {
        for (security, _, may_stop) in SECURITIES {
            let ((mut game, ana), case) = (trial(execution, security), format!("{execution}, {security}"));
            game.truth().execute(&Command::Activate { by: ana, ability: TRIAL, aim: Aim::NONE }).unwrap();
            game.wait(300);
            let running = [1, usize::from(execution != "LocalOnly"), 0];
            assert_eq!(whereabouts(&game, ana, "Trial"), running, "{case}");

            let stop = game[ANA].stop(ana, TRIAL).unwrap();
            game.wait(600);
            let verdict = if may_stop { Some(Verdict::Confirmed) } else { refused(Refusal::NetSecurity) };
            assert_eq!(game.verdict(ANA, stop), verdict, "{case}");
            assert_eq!(whereabouts(&game, ana, "Trial"), if may_stop { [0; 3] } else { running }, "{case}");
            game.wait(2000);
            assert_eq!(game.cues(ANA, "Cue.Done").contains(&Confirmed), !may_stop, "{case}");
            game.settle();
        }
    }
}

#[test]
fn others_see_only_the_runs_that_replicate() {
    let (mut game, ana, _) = duel(100);
    game.press(ANA, "Cast", Aim::NONE);
    game.press(ANA, "Mutter", Aim::NONE);
    game.wait(500);
    assert_eq!(["Cast", "Mutter"].map(|ability| whereabouts(&game, ana, ability)), [[1, 1, 1], [1, 1, 0]]);
    let bar = game[BO].world().actor(ana).unwrap().runs().next().unwrap().progress().unwrap();
    assert_eq!((bar.duration, bar.remaining.floor_to_int()), (Num::from(2), 1));
    game.wait(2000);
    assert_eq!(whereabouts(&game, ana, "Cast"), [0; 3]);
    game.settle();
}

#[test]
fn replication_and_visibility_say_what_the_owner_another_player_and_a_spectator_have() {
    let table = [
        ("Open", Role::Owner, [true, true, true]),
        ("Hero", Role::Owner, [true, false, false]),
        ("Slight", Role::Proxy, [false, false, false]),
    ];
    for (archetype, role, effects) in table {
        let mut game = Match::new(gas_tests::library(GAME), ServerConfig::default(), lag(100), |world| world);
        let ana = game.give(ANA, archetype, 0);
        game.watch(CY);
        game.start(&[ANA, BO]);
        apply(game.truth(), "Glow", ana);
        game.wait(300);

        assert_eq!(game.hub.world().actor(ana).unwrap().role(), Role::Authority);
        for (player, has_effect) in [ANA, BO, CY].into_iter().zip(effects) {
            let (world, case) = (game[player].world(), format!("{archetype} for {player:?}"));
            let view = world.actor(ana).unwrap();
            assert_eq!(view.role(), if player == ANA { role } else { Role::Proxy }, "{case}");
            assert_eq!(view.effects().any(|it| it.effect() == EffectId::named("Glow")), has_effect, "{case}");
            assert_eq!(view.has(TagId::named("State.Glowing")), Ok(true), "{case}");
            assert_eq!(view.cues().map(|it| it.0).collect::<Vec<_>>(), [TagId::named("Cue.Glow")], "{case}");
            let values = ["Health", "Mana", "Luck"].map(|attribute| value(world, ana, attribute));
            assert_eq!(values, [Some(1000), (player == ANA).then_some(100), None], "{case}");
        }

        let press = game.press(ANA, "Spend", Aim::NONE);
        assert_eq!(press.result, if role == Role::Owner { Ok(()) } else { Err(Refusal::Unknown) });
        game.wait(400);
        assert_eq!(value(game[ANA].world(), ana, "Mana"), Some(60), "{archetype}");
        game.settle();
    }
}

#[test]
fn a_withheld_value_is_in_no_packet() {
    let (mut game, ana, _) = duel(50);
    let (mut found, figures) = (Vec::new(), [("Health", 123_457), ("Mana", 234_569), ("Luck", 345_679)]);
    figures.iter().for_each(|&(attribute, figure)| set(game.truth(), ana, attribute, figure));
    game.watch(CY);
    game.wait_with(1000, |player, _, packet| {
        for (attribute, figure) in figures {
            // A delta may leave out the bytes at each end.
            let bytes = postcard::to_stdvec(&Num::from(figure)).unwrap();
            let middle = &bytes[1..bytes.len() - 1];
            if packet.bytes.windows(middle.len()).any(|window| window == middle) {
                found.push((attribute, player));
            }
        }
        true
    });
    found.sort();
    found.dedup();
    assert_eq!(found, [("Health", ANA), ("Health", BO), ("Health", CY), ("Mana", ANA)]);
}

#[test]
fn a_refusal_does_not_tell_how_much_of_a_secret_pool_is_missing() {
    let (mut game, ..) = duel(50);
    let press = game.press(ANA, "Gamble", Aim::NONE);
    game.wait(300);
    let cost = Refusal::Cost { pool: AttributeId::named("Luck"), missing: Num::ZERO };
    assert_eq!(game.verdict(ANA, press), refused(cost));
}

#[test]
fn roles_follow_control_and_so_does_what_was_spawned() {
    let (mut game, ana, _) = duel(100);
    game.press(ANA, "Summon", Aim::NONE);
    game.wait(400);
    let wolf = game.hub.world().actors().last().unwrap().id();
    let seen = |world: &World| [ana, wolf].map(|it| (world.actor(it).unwrap().role(), value(world, it, "Mana")));
    let (own, other) = ([(Role::Owner, Some(100)); 2], [(Role::Proxy, None); 2]);
    assert_eq!([ANA, BO].map(|player| seen(game[player].world())), [own, other]);
    game.hub.control(BO, ana);
    game.wait(400);
    assert_eq!([ANA, BO].map(|player| seen(game[player].world())), [other, own]);
    assert_eq!([ANA, BO].map(|player| game[player].controlled().len()), [0, 2]);
    game.settle();
}

#[test]
fn a_local_run_outlasts_corrections_and_stays_on_its_machine() {
    let (mut game, ana, _) = duel(200);
    game.press(ANA, "Wave", Aim::NONE);
    for mana in 0..8 {
        set(game.truth(), ana, "Mana", mana);
        game.wait(100);
        assert_eq!(whereabouts(&game, ana, "Wave"), [1, 0, 0]);
    }
    let rest = game.until(|game| !game.cues(ANA, "Cue.Done").is_empty());
    assert!((170..=230).contains(&rest), "{rest}");
    game.settle();
    assert_eq!(["Cue.Wave", "Cue.Done"].map(|cue| game.cues(ANA, cue)), [[Confirmed]; 2]);
    assert_eq!(game.cues(BO, "Cue.Wave"), []);
}

#[test]
fn a_predicted_ask_starts_one_local_run_and_a_rejection_takes_it_back() {
    for is_stunned in [false, true] {
        let (mut game, ana, _) = duel(200);
        if is_stunned {
            apply(game.truth(), "Stun", ana);
        }
        game.press(ANA, "Greet", Aim::NONE);
        assert_eq!(runs(game[ANA].world(), ana, "Wave"), 1);
        game.wait(600);
        assert_eq!(runs(game[ANA].world(), ana, "Wave"), usize::from(!is_stunned));
        game.wait(1000);
        game.settle();
        assert_eq!(["Cue.Wave", "Cue.Done"].map(|cue| game.cues(ANA, cue).len()), [1, usize::from(!is_stunned)]);
    }
}

#[test]
fn a_rejected_press_cancels_its_cue_and_nobody_else_hears_of_it() {
    let (mut game, ana, _) = duel(200);
    apply(game.truth(), "Stun", ana);
    let press = game.press(ANA, "Snipe", Aim::NONE);
    game.settle();
    assert_eq!(game.verdict(ANA, press), refused(Refusal::BlockedTag(TagId::named("State.Stunned"))));
    assert_eq!([ANA, BO].map(|player| game.cues(player, "Cue.Shot")), [vec![Predicted, Cancelled], vec![]]);
}

#[test]
fn a_local_run_is_at_once_even_where_nothing_is_predicted() {
    for (archetype, even_latency) in [("Slight", None), ("Hero", Some(ms(300)))] {
        let config = config(|it| it.even_latency = even_latency);
        let mut game = Match::new(gas_tests::library(GAME), config, lag(100), |world| world);
        game.give(ANA, archetype, 0);
        game.start(&[ANA]);
        let press = game.press(ANA, "Wave", Aim::NONE);
        assert_eq!((press.result, game.cues(ANA, "Cue.Wave")), (Ok(()), vec![Confirmed]), "{archetype}");
        let lasted = game.until(|game| !game.cues(ANA, "Cue.Done").is_empty());
        assert!(lasted.abs_diff(1000) <= 70, "{archetype}: {lasted}");
        game.settle();
        assert_eq!(["Cue.Wave", "Cue.Done"].map(|cue| game.cues(ANA, cue)), [[Confirmed]; 2], "{archetype}");
    }
}

#[test]
fn a_local_run_that_stands_for_a_tag_follows_it_through_a_restart() {
    let (mut game, ana, _) = duel(100);
    apply(game.truth(), "Glow", ana);
    game.wait(400);
    assert_eq!(whereabouts(&game, ana, "Shine"), [1, 0, 0]);
    game.start(&[ANA]);
    assert_eq!(whereabouts(&game, ana, "Shine"), [1, 0, 0]);
    game.truth().remove(ana, EffectId::named("Glow")).unwrap();
    game.wait(400);
    assert_eq!(whereabouts(&game, ana, "Shine"), [0; 3]);
}
