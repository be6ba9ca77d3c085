//! A game's own functions and steps, and the state that they keep in the world.

use gas_core::{
    AbilityId, ActorId, AttributeId, Command, EffectId, EventKind, ExtensionId, Extensions, Fault, GameState, Library,
    Limit, Num, Op, PlayOptions, Point, Recorder, Refusal, Replay, Save, StepContext, SyncTest, Unloadable, World,
    WorldView,
};
use serde::{Deserialize, Serialize};

use crate::duel::{Duel, with_base};

const GAME: &str = r#"(
    extensions: {
        "sees": (kind: Function, params: {"from": Point, "to": Point}, returns: Boolean, stand_in: true),
        "Crush": (kind: Step, params: {"who": Actor, "force": Number}),
    },
    abilities: {
        "Smash": (activate_if: "sees(self, target)", steps: [Call(extension: "Crush", with: {"force": 10, "who": "target"})]),
    },
    archetypes: {"Mage": (extends: "Unit", abilities: ["Smash"])},
    scenarios: {"smash": (
        actors: {"ana": (archetype: "Mage"), "bo": (archetype: "Mage")},
        script: [Press(ability: "Smash", by: "ana", target: "bo"), Expect("bo.Health == 990")],
    )},
)"#;
const SMASH: AbilityId = AbilityId::named("Smash");

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Dents(i32);

impl GameState for Dents {
    const NAME: &'static str = "dents";
}

/// Where on the x axis it stands.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Wall(Num);

impl GameState for Wall {
    const NAME: &'static str = "wall";
}

fn sees(world: WorldView<'_>, (from, to): (Point, Point)) -> bool {
    world.state(None).unwrap().is_none_or(|Wall(x)| (from.x < x) == (to.x < x))
}

/// Each blow does its force once for every dent so far.
fn crush(step: &mut StepContext<'_, '_>, (who, force): (Option<ActorId>, Num)) {
    let (on, source, attribute) = (who.unwrap(), step.actor().unwrap(), AttributeId::named("Damage"));
    let dents = step.world().state::<Dents>(on).unwrap().unwrap_or_default().0 + 1;
    step.set_state(on, &Dents(dents)).unwrap();
    let value = force * Num::from(dents);
    step.execute(&Command::Modify { source, attribute, op: Op::Add, value, on, tags: Vec::new() }).unwrap();
}

fn provided() -> Extensions {
    Extensions::new().function("sees", sees).step("Crush", crush)
}

fn game() -> Library {
    with_base(GAME).with_extensions(provided())
}

/// After one blow, with a wall behind bo.
fn dented() -> Duel {
    let mut duel = Duel::of(&game());
    duel.world.set_state(None, &Wall(9.into())).unwrap();
    duel.press("Smash");
    duel
}

fn assert_second_blow_lands(duel: &mut Duel) {
    assert_eq!(duel.world.state(None), Ok(Some(Wall(9.into()))));
    duel.press("Smash");
    assert_eq!((duel.value(duel.bo, "Health"), duel.world.state(duel.bo)), (970.into(), Ok(Some(Dents(2)))));
}

#[test]
fn a_function_decides_a_press_and_a_step_acts_for_its_ability() {
    let mut duel = dented();
    let events: Vec<_> = duel.world.drain_events().collect();
    assert!(events.iter().any(|it| it.kind == EventKind::ExtensionStep { extension: ExtensionId::named("Crush") }));
    let blow = events.iter().find(|it| matches!(it.kind, EventKind::MetaReceived { .. })).unwrap();
    assert_eq!((blow.actor(), blow.cause.source(), blow.cause.ability), (Some(duel.bo), Some(duel.ana), Some(SMASH)));
    assert_second_blow_lands(&mut duel);
    duel.world.set_state(None, &Wall(2.into())).unwrap();
    assert_eq!(duel.ability("Smash").can_press(duel.bo).unwrap_err().refusal, Refusal::Condition);
    assert_eq!(duel.world.press(duel.ana, SMASH, duel.bo), Err(Refusal::Condition));
}

#[test]
fn every_type_goes_in_and_comes_out() {
    let library = with_base(
        r#"(
        extensions: {
            "all": (kind: Function, returns: Number, params: {
                "n": Number, "b": Boolean, "a": Actor, "p": Point, "e": Effect, "y": Ability, "m": Number, "z": Actor,
            }),
            "beyond": (kind: Function, params: {"p": Point}, returns: Point),
            "last": (kind: Function, returns: Actor),
            "curse": (kind: Function, params: {"known": Boolean}, returns: Effect),
        },
        abilities: {"Try": (steps: [
            Modify(attribute: "Armor", value: "all(1, true, target, beyond(aim), effect(Stun), ability(Try), beyond(self).x, nobody())"),
            Apply(effect: "curse(true)", on: "last()"), Apply(effect: "curse(false)"),
        ])},
        archetypes: {"Mage": (extends: "Unit", abilities: ["Try"])},
    )"#,
    );
    type Actor = Option<ActorId>;
    type All = (Num, bool, Actor, Point, Option<EffectId>, Option<AbilityId>, Num, Actor);
    let extensions = Extensions::new()
        .function("all", |_, (n, b, a, p, e, y, m, z): All| {
            assert_eq!((b, a.map(ActorId::birth_number), z), (true, Some(2), None));
            assert_eq!((e, y), (Some(EffectId::named("Stun")), Some(AbilityId::named("Try"))));
            n + p.x + m
        })
        .function("beyond", |_, (p,): (Point,)| Point { x: p.x + Num::from(100), ..p })
        .function("last", |world, ()| world.actors().last().map(|actor| actor.id()))
        .function("curse", |_, (known,): (bool,)| Some(EffectId::named(if known { "Stun" } else { "Unheard" })));
    let mut duel = Duel::of(&library.with_extensions(extensions));
    duel.press("Try");
    assert_eq!(duel.value(duel.ana, "Armor"), Num::from(1 + 105 + 100));
    assert_eq!([duel.ana, duel.bo].map(|it| duel.world.actor(it).unwrap().effects().count()), [0, 1]);
}

#[test]
fn state_is_rewound_and_checksummed() {
    let mut duel = dented();
    let (before, mark) = (duel.world.checksum(), duel.world.mark());
    duel.world.set_state(None, &Wall(7.into())).unwrap();
    assert_ne!(duel.world.checksum(), before);
    duel.press("Smash");
    duel.world.rewind(mark).unwrap();
    assert_eq!(duel.world.checksum(), before);
    assert_second_blow_lands(&mut duel);
}

#[test]
fn state_outlasts_a_save_and_a_reload_and_travels_with_its_actor() {
    let save = dented().world.save();
    for save in [Save::from_bytes(&save.to_bytes().unwrap()).unwrap(), Save::from_ron(&save.to_ron()).unwrap()] {
        assert_second_blow_lands(&mut Duel { world: World::load(&game(), &save).unwrap().0, ..dented() });
    }
    let mut duel = dented();
    duel.world.reload(&with_base(&GAME.replace("activate_if", "cooldown: 0, activate_if"))).unwrap();
    assert_second_blow_lands(&mut duel);
    let mut other = World::new(&game(), 2).unwrap();
    let (bo, _) = other.load_actor(&duel.world.save_actor(duel.bo).unwrap(), Point::ORIGIN).unwrap();
    assert_eq!((other.state(bo), other.state::<Wall>(None)), (Ok(Some(Dents(2))), Ok(None)));
}

#[test]
fn a_replay_takes_each_step_once_and_needs_the_game() {
    let (mut duel, mut bytes) = (dented(), Vec::new());
    let recorder = Recorder::new(&mut bytes, &mut duel.world).unwrap();
    assert_second_blow_lands(&mut duel);
    duel.world.set_state(None, &Wall(2.into())).unwrap();
    recorder.finish(&mut duel.world).unwrap();
    let replay = Replay::from_bytes(&bytes).unwrap();
    assert_eq!(crate::replayed(&replay, &game()).1.diff(&duel.world), None);
    assert!(replay.play(&with_base(GAME)).err().unwrap().to_string().contains("`Crush`"));
}

#[test]
fn the_sync_test_passes_state_in_the_world_and_fails_state_outside_it() {
    let play = |library: &Library| {
        let Duel { world, ana, bo } = Duel::of(library);
        let mut test = SyncTest::new(world);
        (0..9).try_for_each(|_| test.step((), |world, ()| world.press(ana, SMASH, bo).unwrap()).map(drop))
    };
    assert_eq!(play(&game()), Ok(()));
    let calls = std::sync::atomic::AtomicI32::new(1);
    let leaky = provided().step("Crush", move |step, (who, _): (Option<ActorId>, Num)| {
        crush(step, (who, calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed).into()));
    });
    assert!(play(&game().with_extensions(leaky)).unwrap_err().to_string().contains("Health"));
}

#[test]
fn one_that_is_missing_or_mistyped_is_refused_by_name_before_play() {
    let library = with_base(GAME).with_extensions(Extensions::new().function("sees", |_, (_,): (Point,)| Num::ONE));
    let mismatch = World::new(&library, 1).unwrap_err();
    let expected = [
        "the assets declare `Crush` as a step (Actor, Number), but the game does not provide it",
        "the assets declare `sees` as a function (Point, Point) -> Boolean, but the game provides a function (Point) -> Number",
    ];
    assert_eq!(mismatch.problems(), expected);
    assert_eq!(library.with_stand_ins().check().unwrap_err().problems(), &expected[1..]);
    let outcome = library.scenario("smash").unwrap().play(PlayOptions::default());
    assert_eq!(outcome.failures[0].message(), expected[1]);

    let mut duel = dented();
    assert_eq!(World::load(&library, &duel.world.save()).unwrap_err(), Unloadable::Mismatch(mismatch));
    for (from, to, name) in [
        ("extensions: {", r#"extensions: {"Shove": (kind: Step),"#, "`Shove`"),
        (r#""who": Actor"#, r#""who": Point"#, "`Crush`"),
    ] {
        assert!(duel.world.reload(&with_base(&GAME.replace(from, to))).unwrap_err().to_string().contains(name));
    }
    assert_second_blow_lands(&mut duel);
}

#[test]
fn a_scenario_uses_the_games_rust_where_it_has_no_stand_in_of_its_own() {
    let passes = |library: Library| library.scenario("smash").unwrap().play(PlayOptions::default()).passed();
    gas_tests::assert_passes_at_every_rate(&game());
    assert!(!passes(with_base(GAME)));
    let blind = with_base(&GAME.replace("script:", r#"stand_ins: {"sees": false}, script:"#));
    assert!(!passes(blind.with_extensions(provided())));
}

#[test]
fn a_function_with_no_stand_in_is_a_fault_that_names_it() {
    let mut duel = Duel::of(&with_base(&GAME.replace(", stand_in: true", "")).with_stand_ins());
    assert_eq!(duel.world.press(duel.ana, SMASH, duel.bo), Err(Refusal::Condition));
    let fault = Fault::NoStandIn(ExtensionId::named("sees"));
    assert_eq!(duel.events()[0], EventKind::Fault(fault));
    assert!(fault.describe(duel.world.library()).starts_with("sees "));
}

fn crushing_by(step: impl Fn(&mut StepContext<'_, '_>, ActorId) + Send + Sync + 'static) -> Duel {
    let crush = move |context: &mut StepContext<'_, '_>, (who, _): (Option<ActorId>, Num)| step(context, who.unwrap());
    let mut duel = Duel::of(&game().with_extensions(Extensions::new().step("Crush", crush)));
    duel.press("Smash");
    duel
}

#[test]
fn a_step_that_never_stops_is_cut_as_any_chain_is() {
    let is_cut = |mut duel: Duel, wanted| {
        let faults = duel.events().into_iter().filter(|it| matches!(it, EventKind::Fault(_))).collect::<Vec<_>>();
        matches!(faults[..], [EventKind::Fault(Fault::Chain(limit, _))] if limit == wanted)
    };
    assert!(is_cut(crushing_by(|step, who| while step.set_state(who, &Dents(1)).is_ok() {}), Limit::ChainSteps));
    let summoning = crushing_by(|step, who| {
        let mage = gas_core::ArchetypeId::named("Mage");
        if let Ok(Some(by)) = step.execute(&Command::Spawn(mage.into())) {
            _ = step.execute(&Command::Activate { by, ability: SMASH, aim: who.into() });
        }
    });
    assert!(is_cut(summoning, Limit::ChainDepth));
}

#[test]
fn a_command_that_names_no_source_has_the_steps() {
    let mut duel = crushing_by(|step, on| {
        let (effect, tag) = (EffectId::named("Stun"), gas_core::TagId::named("State.Dead"));
        let stun = Command::Apply { source: step.actor().unwrap(), effect: effect.into(), on };
        for command in
            [stun, Command::Remove { on, effect }, Command::AddTag { on, tag }, Command::Despawn { actor: on }]
        {
            step.execute(&command).unwrap();
        }
    });
    let of_bo = duel.world.drain_events().filter(|it| it.actor() == Some(duel.bo));
    let sources: std::collections::BTreeSet<_> = of_bo.map(|it| (it.cause.source(), it.cause.ability)).collect();
    assert_eq!(sources, [(Some(duel.ana), Some(SMASH))].into());
}

#[test]
fn a_step_may_despawn_its_user_but_not_move_time() {
    let duel = crushing_by(|step, _| {
        assert!(matches!(step.execute(&Command::AdvanceTo { time: Num::ONE }), Err(Refusal::Invalid(_))));
        step.execute(&Command::Despawn { actor: step.actor().unwrap() }).unwrap();
    });
    assert_eq!((duel.world.time(), duel.world.actor(duel.ana).err()), (Num::ZERO, Some(Refusal::NoSuchActor)));
}

#[test]
fn state_has_limits_and_a_type() {
    let Duel { mut world, ana, .. } = dented();
    let mut store = |name: &str, size: Option<usize>| {
        let bytes = size.map(|size| vec![0; size]);
        world.execute(&Command::SetState { on: Some(ana), name: name.into(), bytes }).map(drop)
    };
    assert_eq!([1 << 20, (1 << 20) + 1].map(|size| store("dents", Some(size))), [Ok(()), Err(Refusal::Limit)]);
    assert_eq!(store(&"n".repeat(257), Some(1)), Err(Refusal::Limit));
    assert_eq!((0..300).filter(|nth| store(&nth.to_string(), Some(1)).is_ok()).count(), 255);
    assert_eq!([store("0", None), store("299", Some(1))], [Ok(()), Ok(())]);
    assert!(matches!(world.state::<Dents>(ana), Err(Refusal::Invalid(_))));
}
