//! Cues, and what is drawn between ticks.

use gas_core::{Aim, ArchetypeId, Command, EventKind, Num, Point, Refusal, Spawn};
use gas_net::CueStatus::{Cancelled, Confirmed, Predicted};
use gas_net::{Direction, Pacing, Player, PlayerEvent, Referee, RelayConfig, Verdict};

use super::harness::*;

#[test]
fn a_cue_is_predicted_once_however_often_it_is_replayed() {
    let (mut game, ..) = duel(Pacing::ROLLBACK, 300);
    for nth in 0..20 {
        game.tap(BO);
        if nth == 10 {
            game.press(ANA, "Snipe", Aim::NONE);
            assert_eq!(game.cues(ANA, "Cue.Shot"), [Predicted]);
        }
        game.wait(30);
    }
    game.settle();
    assert!(game[ANA].stats().corrections >= 15);
    assert_eq!([ANA, BO].map(|it| game.cues(it, "Cue.Shot")), [vec![Predicted, Confirmed], vec![Confirmed]]);
}

#[test]
fn without_prediction_a_cue_is_just_confirmed() {
    for pacing in [Pacing::LOCKSTEP, Pacing::OPTIMISTIC] {
        let (mut game, ..) = duel(pacing, 100);
        game.press(ANA, "Snipe", Aim::NONE);
        game.settle();
        assert_eq!([ANA, BO].map(|it| game.cues(it, "Cue.Shot")), [[Confirmed]; 2]);
    }
}

#[test]
fn a_rejected_press_has_its_cue_cancelled() {
    let (mut game, ana, _) = duel(Pacing::ROLLBACK, 200);
    game.execute(apply("Stun", ana));
    let press = game.press(ANA, "Snipe", Aim::NONE);
    game.wait(500);
    assert_eq!([ANA, BO].map(|it| game.cues(it, "Cue.Shot")), [vec![Predicted, Cancelled], vec![]]);
    assert!(press.result.is_ok() && matches!(game.verdict(ANA, press), Some(Verdict::Rejected(_))));
    game.settle();
}

#[test]
fn a_guessed_hit_that_was_dodged_has_its_cue_cancelled() {
    let (mut game, ..) = duel(Pacing::ROLLBACK, 400);
    game.press(ANA, "Bolt", Point::new(30, 0));
    game.wait(200);
    game.press(BO, "Run", Point::new(5, 50));
    game.wait(1500);
    assert_eq!([ANA, BO].map(|it| game.cues(it, "Cue.Hit")), [vec![Predicted, Cancelled], vec![]]);
    game.settle();
}

#[test]
fn a_late_press_keeps_its_cue() {
    let mut pacing = Pacing::ROLLBACK;
    pacing.deadline = Some(ms(0));
    let (mut game, ana, _) = duel(pacing, 100);
    let pressed = game[ANA].world().time();
    game.press(ANA, "Snipe", Aim::NONE);
    game.wait_with(600, cut(ANA, Direction::Up));
    game.wait(500);
    game.settle();
    assert!(millis(game.starts(ana)[0] - pressed) > 500);
    assert_eq!(game.cues(ANA, "Cue.Shot"), [Predicted, Confirmed]);
}

#[test]
fn a_queued_press_gets_its_verdict_and_its_cue_when_it_starts() {
    for pacing in PRESETS {
        let (mut game, ..) = duel(pacing, 100);
        game.press(ANA, "Patient", Aim::NONE);
        game.wait(500);
        let [replaced, kept] = [(); 2].map(|()| game.press(ANA, "Patient", Aim::NONE));
        game.wait(300);
        let verdict = Verdict::Rejected(gas_net::Rejection::Replaced);
        assert_eq!([replaced, kept].map(|it| game.verdict(ANA, it)), [Some(verdict), None]);
        game.wait(600);
        assert_eq!(game.verdict(ANA, kept), Some(Verdict::Confirmed));
        assert_eq!(game.cues(ANA, "Cue.Shot").iter().filter(|&&it| it == Confirmed).count(), 2);
        game.settle();
    }
}

#[test]
fn only_its_player_hears_a_local_abilitys_cues() {
    for pacing in PRESETS {
        let (mut game, ..) = duel(pacing, 100);
        game.watch(CY);
        game.wait(500);
        for ability in ["Wave", "Greet"] {
            game.press(ANA, ability, Aim::NONE);
            game.tap(BO);
            game.wait(1500);
        }
        game.settle();
        let once = if pacing == Pacing::ROLLBACK { &[Predicted, Confirmed][..] } else { &[Confirmed] };
        for cue in ["Cue.Wave", "Cue.Done"] {
            assert_eq!([ANA, BO, CY].map(|it| game.cues(it, cue)), [once.repeat(2), vec![], vec![]]);
        }
    }
}

#[test]
fn confirmed_events_come_once_and_leave_out_what_was_undone() {
    let (mut game, ana, bo) = duel(Pacing::ROLLBACK, 200);
    game.execute(apply("Stun", ana));
    assert_eq!([ANA, BO].map(|it| game.press(it, "Snipe", Aim::NONE).result), [Ok::<_, Refusal>(()); 2]);
    game.settle();
    let starter = |it: &PlayerEvent| match it {
        PlayerEvent::Confirmed(event) if matches!(event.kind, EventKind::AbilityStarted { .. }) => event.actor(),
        _ => None,
    };
    assert_eq!([ANA, BO].map(|it| game.heard(it).iter().filter_map(starter).collect::<Vec<_>>()), [[bo]; 2]);
}

/// For a second, while `BO` taps, `drawn` moves at this speed in every frame, give or take a clock's dilation.
#[track_caller]
fn assert_glides(game: &mut Match, speed: i64, drawn: impl Fn(&Match) -> Num) {
    let frame = game.frame.as_millis() as i64;
    for nth in 0..1000 / frame {
        if nth % 10 == 0 {
            game.tap(BO);
        }
        let before = drawn(game);
        game.step();
        let stride = millis(drawn(game) - before);
        assert!(stride.abs_diff(speed * frame) as i64 <= speed * frame / 8, "{stride} thousandths in {frame} ms");
    }
}

#[test]
fn actors_and_projectiles_glide_at_any_frame_rate() {
    for (pacing, frame) in PRESETS.into_iter().flat_map(|pacing| [3, 16, 40].map(|frame| (pacing, frame))) {
        let mut link = lag(100);
        link.jitter = ms(20);
        let (mut game, ana, bo) = staged(RelayConfig::new(pacing), link);
        let walker = game.execute(Command::Spawn(Spawn::new(ArchetypeId::named("Hero")).host_moved())).unwrap();
        game.hub.control(BO, walker);
        game.frame = ms(frame);
        game.start(&[ANA, BO]);
        game.press(ANA, "Run", Point::new(0, 900));
        game.press(BO, "Run", Point::new(900, 0));
        game.press(BO, "Bolt", Point::new(5, -90));
        game[BO].send(walker, &(-1, vec![])).unwrap();
        game.wait(1000);
        let launch = |it| if let (_, EventKind::Launched { projectile, .. }) = it { Some(projectile) } else { None };
        let bolt = game.changes(ANA).into_iter().find_map(launch).unwrap();
        assert_glides(&mut game, 10, |game| game[ANA].position(ana).unwrap().y);
        assert_glides(&mut game, 10, |game| game[ANA].position(bo).unwrap().x);
        assert_glides(&mut game, 10, |game| -game[ANA].projectile_position(bolt).unwrap().y);
        assert_glides(&mut game, 6, |game| -game[ANA].position(walker).unwrap().x);
        assert_glides(&mut game, 60, |game| game[ANA].world().time() * 60.into() + game[ANA].fraction());
        game.settle();
    }
}
