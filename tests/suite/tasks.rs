//! Runs that wait for the game.

use gas_core::{
    AbilityId, ActorId, AnyValue, AttributeId, Command, EventKind, ExtensionId, Extensions, Library, Num, Point,
    PreviewOptions, Recorder, Refusal, Replay, SyncTest, TaskId, World,
};

use crate::duel::{Duel, with_base};

const GAME: &str = r#"(
    extensions: {
        "Trace": (kind: Task, params: {"at": Point}, returns: Number, stand_in: [Wait(1), Set("result", 7)]),
        "Talk": (kind: Task),
    },
    abilities: {
        "Shoot": (instancing: PerExecution, steps: [
            Call(extension: "Trace", with: {"at": "aim"}, as: "depth"),
            Modify(attribute: "Damage", value: "depth", on: "target"),
        ]),
        "Chat": (steps: [Race([[Call(extension: "Talk")], [Wait(2)]]), Wait(1)]),
    },
    archetypes: {"Mage": (extends: "Unit", abilities: ["Shoot", "Chat"])},
    scenarios: {"shoot": (
        actors: {"ana": (archetype: "Mage"), "bo": (archetype: "Mage")},
        script: [Press(ability: "Shoot", by: "ana", target: "bo"), At(1), Expect("bo.Health == 993")],
    )},
)"#;
const SHOOT: AbilityId = AbilityId::named("Shoot");

fn game() -> Library {
    with_base(GAME).with_extensions(Extensions::new().task_returning::<(Point,), Num>("Trace").task::<()>("Talk"))
}

fn start(duel: &mut Duel, ability: &str) -> TaskId {
    duel.press(ability);
    let Some(EventKind::TaskStarted { task, .. }) = duel.events().pop() else { panic!("it does not wait") };
    task
}

fn waiting(ability: &str) -> (Duel, TaskId) {
    let mut duel = Duel::of(&game());
    let task = start(&mut duel, ability);
    (duel, task)
}

/// Each with whether it was finished.
fn ends(duel: &mut Duel) -> Vec<(TaskId, bool)> {
    let ended =
        |kind| if let EventKind::TaskEnded { task, finished, .. } = kind { Some((task, finished)) } else { None };
    duel.events().into_iter().filter_map(ended).collect()
}

#[test]
fn a_task_shows_its_arguments_and_waits_for_its_result() {
    let (mut duel, first) = waiting("Shoot");
    let second = start(&mut duel, "Shoot");
    duel.wait("60");
    let view = duel.world.task(first).unwrap();
    assert_eq!((view.extension(), view.ability(), first.actor()), (ExtensionId::named("Trace"), SHOOT, duel.ana));
    assert_eq!(view.arguments(), Ok((Point::new(5, 0),)));
    assert!(matches!(view.arguments::<(Option<ActorId>,)>(), Err(Refusal::Invalid(_))));
    assert!(matches!(duel.world.finish_task(second, true), Err(Refusal::Invalid(_))));
    duel.world.finish_task(second, 30).unwrap();
    assert_eq!((duel.value(duel.bo, "Health"), ends(&mut duel)), (970.into(), vec![(second, true)]));
    assert_eq!(duel.world.finish_task(second, 30), Err(Refusal::NoSuchTask));
    assert!(duel.ana().tasks().map(|task| task.id()).eq([first]));
}

#[test]
fn one_with_no_result_takes_none_and_ends_its_race() {
    let (mut duel, task) = waiting("Chat");
    assert!(matches!(duel.world.finish_task(task, 1), Err(Refusal::Invalid(_))));
    duel.world.finish_task(task, AnyValue::Nothing).unwrap();
    duel.wait("1");
    assert_eq!((ends(&mut duel), duel.ana().runs().count()), (vec![(task, true)], 0));
}

#[test]
fn the_game_hears_once_of_each_way_that_a_task_is_given_up() {
    fn edit(duel: &mut Duel, from: &str, to: &str) {
        duel.world.reload(&with_base(&GAME.replace(from, to))).unwrap();
    }
    let ways: [fn(&mut Duel); 6] = [
        |duel| duel.wait("2"),
        |duel| _ = duel.world.execute(&Command::Stop { by: duel.ana, ability: AbilityId::named("Chat") }),
        |duel| duel.world.despawn(duel.ana).unwrap(),
        |duel| edit(duel, "Wait(2)", "Wait(3)"),
        |duel| edit(duel, "Chat", "Chatter"),
        |duel| edit(duel, r#", "Chat"]"#, "]"),
    ];
    for (nth, way) in ways.into_iter().enumerate() {
        let (mut duel, task) = waiting("Chat");
        way(&mut duel);
        assert_eq!(ends(&mut duel), [(task, false)], "way {nth}");
        assert_eq!(duel.world.finish_task(task, AnyValue::Nothing), Err(Refusal::NoSuchTask));
    }
}

#[test]
fn a_reload_cancels_a_run_whose_task_has_become_a_step() {
    let (mut duel, task) = waiting("Chat");
    let edited = with_base(&GAME.replace("(kind: Task)", "(kind: Step)"));
    duel.world.reload(&edited.with_extensions(Extensions::new().step("Talk", |_, ()| {}))).unwrap();
    assert_eq!((ends(&mut duel), duel.ana().runs().count()), (vec![(task, false)], 0));
}

#[test]
fn a_task_outlasts_a_rewind_a_save_and_a_reload() {
    let ways: [fn(&mut World, TaskId); 3] = [
        |world, task| {
            let mark = world.mark();
            world.finish_task(task, 500).unwrap();
            world.rewind(mark).unwrap();
        },
        |world, _| *world = World::load(&game(), &world.save()).unwrap().0,
        |world, _| _ = world.reload(&with_base(&GAME.replace("Wait(2)", "Wait(3)"))).unwrap(),
    ];
    for way in ways {
        let (mut duel, task) = waiting("Shoot");
        way(&mut duel.world, task);
        assert_eq!(duel.world.task(task).unwrap().arguments(), Ok((Point::new(5, 0),)));
        duel.world.finish_task(task, 30).unwrap();
        assert_eq!((duel.value(duel.bo, "Health"), ends(&mut duel)), (970.into(), vec![(task, true)]));
    }
}

#[test]
fn answers_are_replayed_and_pass_the_sync_test() {
    let (Duel { mut world, ana, bo }, mut bytes) = (Duel::of(&game()), Vec::new());
    let play = |world: &mut World, &depth: &i32| {
        let task = world.actor(ana).unwrap().tasks().next().map(|task| task.id());
        task.into_iter().for_each(|task| world.finish_task(task, depth).unwrap());
        world.press(ana, SHOOT, bo).unwrap();
    };
    let mut test = SyncTest::new(world.clone());
    let recorder = Recorder::new(&mut bytes, &mut world).unwrap();
    for depth in 0..5 {
        test.step(depth, play).unwrap();
        play(&mut world, &depth);
    }
    recorder.finish(&mut world).unwrap();
    let (_, world) = crate::replayed(&Replay::from_bytes(&bytes).unwrap(), &game());
    assert_eq!(world.diff(test.world()), None);
    assert_eq!(Duel { world, ana, bo }.value(bo, "Health"), Num::from(990));
}

#[test]
fn a_scenario_and_a_preview_take_the_stand_in_since_no_game_answers_them() {
    gas_tests::assert_passes_at_every_rate(&game());
    let Duel { world, ana, bo } = Duel::of(&game());
    let preview = world.preview(ana, SHOOT, bo, PreviewOptions::default()).unwrap();
    assert_eq!(preview.change(bo, AttributeId::named("Health")), Num::from(-7));
}
