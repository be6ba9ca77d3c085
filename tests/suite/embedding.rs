//! A world as a game uses it.

use gas_core::{
    ActorId, Aim, Apply, Command, CueMoment, EventKind, Library, NetExecution, NetSecurity, Num, Op, Point, Refusal,
    Replication, Spawn, Via, Visibility, World,
};

use crate::num;

const GAME: &str = r#"(
    tags: ["State.Burning", "State.Stunned", "Cue.Burning", "Cue.Spark"],
    attribute_sets: {"Vitals": (attributes: {
        "Power": (base: 20, visibility: Server),
        "Twice": (derive: "Power * 2"),
        "Luck": (base: "random()"),
        "Mana": (kind: Pool, base: 50, min: 0),
        "Health": (kind: Pool, base: 100, min: 0, visibility: Everyone),
    })},
    effects: {
        "Burn": (
            grants_tags: ["State.Burning"], cues: ["Cue.Burning"], duration: Timed(2), active_if: "!has(State.Stunned)",
            period: (every: 1, modifiers: [(attribute: "Health", value: "-source.Power * 25%")], cues: ["Cue.Spark"]),
        ),
        "Drain": (params: ["amount", "to"], on_apply: [
            Modify(attribute: "Health", value: "-amount * level"), Modify(attribute: "Health", value: "amount", on: "to"),
        ]),
        "Gamble": (chance: 0.5),
        "Charm": (duration: Infinite, reactions: [(when: Changed("Mana"), chance: 0.5, steps: [Cue(tag: "Cue.Spark")])]),
    },
    abilities: {
        "Ignite": (
            target: Actor(range: 10), cost: {"Mana": 30}, cooldown: 8, blocked_tags: ["State.Stunned"],
            net_execution: ServerInitiated, net_security: ServerOnlyTermination, replicate: true,
            steps: [Wait(0.5), Commit, Apply(effect: "Burn", on: "target")],
        ),
        "Dash": (target: Point, steps: [Move(to: "aim", speed: 5), WaitUntil("!moving()"), Teleport(to: (0, 9))]),
    },
    archetypes: {"Mage": (attribute_sets: ["Vitals"], abilities: ["Ignite", "Dash"], replication: Full)},
)"#;

fn duel(seed: u64) -> (Library, World, ActorId, ActorId) {
    let library = gas_tests::library(GAME);
    let (mut world, mage) = (World::new(&library, seed).unwrap(), library.archetype("Mage").unwrap());
    let (ana, bo) = (world.spawn(mage).unwrap(), world.spawn(Spawn::new(mage).at(Point::new(5, 0))).unwrap());
    world.drain_events().for_each(drop);
    (library, world, ana, bo)
}

fn health(world: &World, actor: ActorId) -> Num {
    world.actor(actor).unwrap().attribute(world.library().attribute("Health").unwrap()).unwrap()
}

#[test]
fn a_world_can_be_cloned_and_sent_between_threads() {
    fn plain_data<T: Send + Sync + Clone + 'static>(value: &T) -> T {
        value.clone()
    }
    let (library, mut world, ana, bo) = duel(1);
    world.press(ana, library.ability("Ignite").unwrap(), bo).unwrap();
    let mut copy = plain_data(&world);
    world.advance(Num::from(3));
    assert_eq!(health(&copy, bo), Num::from(100));
    copy.advance(Num::from(3));
    assert!(copy.drain_events().eq(world.drain_events()));
    assert_eq!(health(&copy, bo), Num::from(90));
}

#[test]
fn refusals_carry_their_details() {
    let (library, mut world, ana, bo) = duel(1);
    let (ignite, stunned) = (library.ability("Ignite").unwrap(), library.tag("State.Stunned").unwrap());
    assert_eq!(world.press(ana, ignite, Aim::NONE), Err(Refusal::BadTarget));
    world.press(ana, ignite, bo).unwrap();
    world.advance(Num::from(2));
    assert_eq!(world.press(ana, ignite, bo), Err(Refusal::Cooldown { remaining: num("6.5") }));
    world.advance(Num::from(7));
    assert_eq!(
        world.press(ana, ignite, bo),
        Err(Refusal::Cost { pool: library.attribute("Mana").unwrap(), missing: 10.into() })
    );
    world.execute(&Command::AddTag { on: bo, tag: stunned }).unwrap();
    assert_eq!(world.press(bo, ignite, ana), Err(Refusal::BlockedTag(stunned)));
}

#[test]
fn an_event_has_its_time_and_its_cause() {
    let (library, mut world, ana, bo) = duel(1);
    let (ignite, attribute) = (library.ability("Ignite").unwrap(), library.attribute("Health").unwrap());
    world.press(ana, ignite, bo).unwrap();
    world.advance(Num::from(2));
    let hurt = EventKind::AttributeChanged { attribute, old: 100.into(), new: 95.into() };
    let event = world.drain_events().find(|event| event.kind == hurt).unwrap();
    assert_eq!((event.time, event.actor(), event.cause.source()), (num("1.5"), Some(bo), Some(ana)));
    assert_eq!(
        (event.cause.ability, event.cause.effect, event.cause.via),
        (Some(ignite), library.effect("Burn").ok(), Via::Tick)
    );
    assert_eq!(world.drain_events().len(), 0);
}

#[test]
fn a_lasting_cue_follows_activity_and_ends_with_a_despawn() {
    use CueMoment::{Executed, OnActive, Removed, WhileActive};
    let (library, mut world, ana, bo) = duel(1);
    let tag = library.tag("State.Stunned").unwrap();
    world.apply(ana, library.effect("Burn").unwrap(), bo).unwrap();
    world.execute(&Command::AddTag { on: bo, tag }).unwrap();
    world.execute(&Command::RemoveTag { on: bo, tag }).unwrap();
    world.advance(Num::ONE);
    world.despawn(bo).unwrap();
    let moments = world
        .drain_events()
        .filter_map(|event| if let EventKind::Cue { moment, .. } = event.kind { Some(moment) } else { None });
    assert_eq!(moments.collect::<Vec<_>>(), [OnActive, WhileActive, Removed, OnActive, WhileActive, Executed, Removed]);
}

#[test]
fn parameters_are_checked_against_the_effect() {
    let (library, mut world, ana, bo) = duel(1);
    let drain = library.effect("Drain").unwrap();
    let [amount, to] = ["amount", "to"].map(|name| library.parameter(drain, name).unwrap());
    let burn = Apply::new(library.effect("Burn").unwrap());
    for unfit in [drain.into(), Apply::new(drain).with(amount, 5), Apply::new(drain).with(amount, true).with(to, ana)] {
        assert!(matches!(world.apply(ana, unfit, bo), Err(Refusal::Invalid(_))));
    }
    assert!(matches!(world.apply(ana, burn.with(amount, 1), bo), Err(Refusal::NoSuchDefinition(_))));
    world.apply(ana, Apply::new(drain).level(2).with(amount, 5).with(to, ana), bo).unwrap();
    assert_eq!((health(&world, ana), health(&world, bo)), (105.into(), 90.into()));
}

#[test]
fn a_stale_actor_or_a_foreign_id_is_refused() {
    let (library, mut world, ana, bo) = duel(1);
    world.despawn(bo).unwrap();
    for _ in 0..500 {
        let other = world.spawn(library.archetype("Mage").unwrap()).unwrap();
        assert_eq!(world.actor(bo).err(), Some(Refusal::NoSuchActor));
        world.despawn(other).unwrap();
    }
    assert_eq!(world.press(ana, library.ability("Ignite").unwrap(), bo), Err(Refusal::NoSuchActor));
    let mut small = World::new(&gas_tests::library(r#"(archetypes: {"Rock": ()})"#), 1).unwrap();
    let rock = small.spawn(small.library().archetype("Rock").unwrap()).unwrap();
    assert_eq!(small.apply(rock, library.effect("Burn").unwrap(), rock), Err(Refusal::NoSuchDefinition("effect")));
    let write = Command::Modify {
        source: ana,
        attribute: library.attribute("Twice").unwrap(),
        op: Op::Add,
        value: Num::ONE,
        on: ana,
        tags: vec![],
    };
    assert!(matches!(world.execute(&write), Err(Refusal::Invalid(_))));
}

#[test]
fn a_despawned_source_is_remembered_while_others_come_and_go() {
    let (library, mut world, ana, bo) = duel(1);
    world.apply(ana, library.effect("Burn").unwrap(), bo).unwrap();
    world.despawn(ana).unwrap();
    for _ in 0..500 {
        let other = world.spawn(library.archetype("Mage").unwrap()).unwrap();
        world.despawn(other).unwrap();
    }
    world.advance(Num::from(2));
    assert_eq!(health(&world, bo), Num::from(90));
}

#[test]
fn commands_survive_being_written_down() {
    let (library, mut live, ana, bo) = duel(3);
    let (mut replayed, drain) = (live.clone(), library.effect("Drain").unwrap());
    let effect = Apply::new(drain)
        .with(library.parameter(drain, "amount").unwrap(), num("0.1"))
        .with(library.parameter(drain, "to").unwrap(), ana);
    let commands = [
        Command::Spawn(Spawn::new(library.archetype("Mage").unwrap()).team(2).owner(ana)),
        Command::Press { by: ana, ability: library.ability("Ignite").unwrap(), aim: bo.into() },
        Command::Apply { source: ana, effect, on: bo },
        Command::AdvanceTo { time: 5.into() },
    ];
    let read: Vec<Command> = ron::from_str(&ron::to_string(&commands[..]).unwrap()).unwrap();
    for (command, read) in commands.iter().zip(&read) {
        assert_eq!(live.execute(command), replayed.execute(read));
    }
    assert_eq!(health(&replayed, bo), num("89.9"));
    assert!(live.drain_events().eq(replayed.drain_events()));
}

#[test]
fn an_effects_chance_draws_from_its_sources_stream_alone() {
    let rolls = |seed, others_roll: bool, swap: bool| {
        let (library, mut world, ana, bo) = duel(seed);
        let gamble = library.effect("Gamble").unwrap();
        let roll = |_| {
            if others_roll {
                let _ = world.apply(bo, gamble, ana);
            }
            world.apply(ana, gamble, if swap { ana } else { bo }).is_ok()
        };
        (0..64).map(roll).collect::<Vec<_>>()
    };
    assert_eq!(rolls(1, false, false), rolls(1, true, true));
    assert_ne!(rolls(1, false, false), rolls(2, false, false));
    assert!((20..44).contains(&rolls(1, false, false).iter().filter(|&&won| won).count()));
}

#[test]
fn a_reactions_chance_draws_from_its_holders_stream() {
    let sparks = |source_rolls: bool| {
        let (library, mut world, ana, bo) = duel(1);
        world.apply(ana, library.effect("Charm").unwrap(), bo).unwrap();
        let attribute = library.attribute("Mana").unwrap();
        let round = |_| {
            if source_rolls {
                let _ = world.apply(ana, library.effect("Gamble").unwrap(), ana);
            }
            world
                .execute(&Command::Modify {
                    source: ana,
                    attribute,
                    op: Op::Add,
                    value: Num::ONE,
                    on: bo,
                    tags: vec![],
                })
                .unwrap();
            world.drain_events().any(|event| matches!(event.kind, EventKind::Cue { .. }))
        };
        (0..64).map(round).collect::<Vec<_>>()
    };
    assert_eq!(sparks(false), sparks(true));
    assert!(sparks(false).contains(&true) && sparks(false).contains(&false));
}

#[test]
fn streams_are_the_same_on_every_machine() {
    let (library, world, ana, bo) = duel(7);
    let luck =
        [ana, bo].map(|actor| world.actor(actor).unwrap().attribute(library.attribute("Luck").unwrap()).unwrap());
    assert_eq!(luck, ["0.521061", "0.965943"].map(num));
}

#[test]
fn a_host_that_owns_positions_is_asked_to_move_and_reports_back() {
    let (library, mut world, ..) = duel(1);
    let actor = world.spawn(Spawn::new(library.archetype("Mage").unwrap()).host_moved()).unwrap();
    let (dash, goal) = (library.ability("Dash").unwrap(), Point::new(10, 0));
    world.press(actor, dash, goal).unwrap();
    world.advance(Num::from(60));
    let request = EventKind::MoveStarted { to: goal, via: [].into(), speed: 5.into() };
    assert!(world.drain_events().any(|event| event.kind == request));
    assert_eq!((world.actor(actor).unwrap().position(), world.actor(actor).unwrap().moving()), (Point::ORIGIN, true));
    world.execute(&Command::ReportPosition { actor, at: Point::new(9, 0) }).unwrap();
    world.execute(&Command::ReportRadius { actor, radius: 2.into() }).unwrap();
    assert_eq!(
        (world.actor(actor).unwrap().running(dash).unwrap(), world.actor(actor).unwrap().radius()),
        (1, 2.into())
    );
    world.execute(&Command::ReportMoveEnded { actor, arrived: true }).unwrap();
    assert!(world.drain_events().any(|event| event.kind == EventKind::Teleported { to: Point::new(0, 9) }));
    assert_eq!(
        (world.actor(actor).unwrap().position(), world.actor(actor).unwrap().running(dash).unwrap()),
        (Point::new(9, 0), 0)
    );
}

#[test]
fn the_library_tells_its_network_policies() {
    let library = gas_tests::library(GAME);
    let policy = library.net_policy(library.ability("Ignite").unwrap()).unwrap();
    assert_eq!(
        (policy.execution, policy.security, policy.replicate),
        (NetExecution::ServerInitiated, NetSecurity::ServerOnlyTermination, true)
    );
    let visibilities =
        ["Power", "Mana", "Health"].map(|name| library.visibility(library.attribute(name).unwrap()).unwrap());
    assert_eq!(visibilities, [Visibility::Server, Visibility::Owner, Visibility::Everyone]);
    assert_eq!(library.replication(library.archetype("Mage").unwrap()), Some(Replication::Full));
}

#[test]
fn an_unknown_name_suggests_the_nearest() {
    let error = gas_tests::library(GAME).ability("Ignit").unwrap_err();
    assert_eq!(error.to_string(), "there is no ability named `Ignit`; did you mean `Ignite`?");
}
