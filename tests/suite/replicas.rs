//! What `gas-net` asks of a world, tried with no network.

use gas_core::net::Sight;
use gas_core::{AbilityId, ActorId, Aim, Command, EffectId, EventKind, Num, Op, Point, Refusal, Unloadable, World};

const SERVED: &str = r#"(
    tags: ["Cue.Spark", "Event.Ping"],
    attribute_sets: {"Vitals": (
        attributes: {"Health": (kind: Pool, base: 100), "Secret": (kind: Pool, base: 5, visibility: Server),
            "Mana": (kind: Pool, base: 9, min: 0, visibility: Everyone)},
        reactions: [(when: Dealt("Health"), steps: [Cue(tag: "Cue.Spark")])],
    )},
    effects: {"Held": (duration: Infinite), "Spy": (modifiers: [(attribute: "Secret", value: 1)]),
        "Sap": (modifiers: [(attribute: "Mana", value: -1)])},
    abilities: {
        "Amble": (steps: [Cue(tag: "Cue.Spark"), Move(to: (9, 0), speed: "if(knows(Amble), 2, 1)")]),
        "Brood": (net_execution: ServerOnly, steps: [WaitForever]),
        "Grab": (replicate: true, steps: [Apply(effect: "Held", on: "target", bound: true), WaitForever]),
        "Gamble": (activate_if: "random() < 2"),
        "Blink": (net_execution: LocalOnly, steps: [Wait(1)]),
        "Poke": (target: Actor(range: 2), cooldown: 1, queue: 2),
        "Listen": (net_execution: LocalOnly, steps: [WaitFor(Event("Event.Ping"))]),
    },
    archetypes: {
        "Hero": (attribute_sets: ["Vitals"], abilities: ["Amble", "Brood", "Grab", "Listen", "Gamble", "Blink", "Poke"], replication: Full),
        "Pet": (extends: "Hero", replication: Minimal),
    },
)"#;

/// A server's world, in which the first of two actors has pressed an ability at the second.
fn served(archetypes: [&str; 2], pressed: &str) -> (World, [ActorId; 2]) {
    let library = gas_tests::library(SERVED);
    let mut server = World::new(&library, 1).unwrap();
    let actors = archetypes.map(|name| server.spawn(library.archetype(name).unwrap()).unwrap());
    server.press(actors[0], library.ability(pressed).unwrap(), actors[1]).unwrap();
    server.advance(Num::ONE);
    (server, actors)
}

/// A client with these assets. It is sent each actor as if both were in its unit.
fn client_of(server: &World, assets: &str, sights: [Sight; 2]) -> Result<World, Unloadable> {
    let mut client = World::new(&gas_tests::library(assets), 0).unwrap();
    client.become_replica(None, server.terms()).unwrap();
    let fields = [server.fields(1, sights[0], |_| true, None), server.fields(2, sights[1], |_| true, None)];
    client.install(server.time(), server.births(), [(1, Some(&fields[0])), (2, Some(&fields[1]))])?;
    client.caught_up();
    Ok(client)
}

#[test]
fn a_local_run_on_a_proxy_wakes_neither_its_move_nor_its_reactions() {
    let (server, [pet, hero]) = served(["Pet", "Hero"], "Amble");
    let mut client = client_of(&server, SERVED, [Sight::OwnProxy, Sight::Unit]).unwrap();
    let (listen, health) = (client.library().ability("Listen").unwrap(), client.library().attribute("Health").unwrap());
    client.press(pet, listen, Aim::NONE).unwrap();
    client.execute(&Command::Stop { by: pet, ability: listen }).unwrap();
    let (op, value) = (Op::Add, -Num::ONE);
    client.execute(&Command::Modify { source: pet, attribute: health, op, value, on: hero, tags: Vec::new() }).unwrap();
    assert!(client.drain_events().all(|event| !matches!(event.kind, EventKind::Cue { .. })));
    assert_eq!(client.actor(pet).unwrap().position(), Point::new(2, 0));
}

#[test]
fn a_client_takes_nothing_back_from_a_proxy() {
    let (server, [ana, bo]) = served(["Hero", "Hero"], "Grab");
    let mut client = client_of(&server, SERVED, [Sight::Unit, Sight::Proxy]).unwrap();
    let (grab, held) = (client.library().ability("Grab").unwrap(), client.library().effect("Held").unwrap());
    client.execute(&Command::Stop { by: ana, ability: grab }).unwrap();
    assert_eq!(client.actor(bo).unwrap().stacks(held), Ok(1));
}

#[test]
fn a_client_refuses_what_no_server_with_its_assets_would_send() {
    for (pressed, sight, left_out) in
        [("Brood", Sight::Unit, " steps: [WaitForever]"), ("Grab", Sight::Proxy, "replicate: true, ")]
    {
        let (server, _) = served(["Hero", "Hero"], pressed);
        assert!(client_of(&server, &SERVED.replace(left_out, ""), [sight; 2]).is_err(), "{pressed}");
        let mut client = client_of(&server, SERVED, [sight; 2]).unwrap();
        assert!(client.reload(server.library()).is_err());
        assert!(client.install(Num::ZERO, server.births(), []).is_err());
    }
}

#[test]
fn a_client_cannot_tell_whether_a_roll_lets_an_ability_start() {
    let (server, [ana, _]) = served(["Hero", "Hero"], "Gamble");
    let mut client = client_of(&server, SERVED, [Sight::Unit, Sight::Proxy]).unwrap();
    assert_eq!(client.press(ana, AbilityId::named("Gamble"), Aim::NONE), Err(Refusal::Unknown));
}

#[test]
fn a_client_writes_to_no_attribute_that_it_is_not_shown() {
    let (server, [ana, _]) = served(["Hero", "Hero"], "Gamble");
    let mut client = client_of(&server, SERVED, [Sight::Unit, Sight::Proxy]).unwrap();
    client.drain_events().for_each(drop);
    _ = client.apply(ana, EffectId::named("Spy"), ana);
    assert!(client.drain_events().all(|event| !matches!(event.kind, EventKind::AttributeChanged { .. })));
}

#[test]
fn a_plain_hit_changes_a_clients_own_actor_and_no_proxy() {
    let (server, actors @ [ana, _]) = served(["Hero", "Hero"], "Gamble");
    let mut client = client_of(&server, SERVED, [Sight::Unit, Sight::Proxy]).unwrap();
    let mana = client.library().attribute("Mana").unwrap();
    actors.into_iter().for_each(|on| _ = client.apply(ana, EffectId::named("Sap"), on));
    assert_eq!(actors.map(|actor| client.actor(actor).unwrap().attribute(mana)), [8, 9].map(|it| Ok(Num::from(it))));
}

#[test]
fn a_local_wait_that_a_new_state_has_passed_ends_then() {
    let (mut server, [ana, _]) = served(["Hero", "Hero"], "Gamble");
    let mut client = client_of(&server, SERVED, [Sight::Unit, Sight::Proxy]).unwrap();
    client.press(ana, AbilityId::named("Blink"), Aim::NONE).unwrap();
    server.advance(Num::from(5));
    let fields = server.fields(1, Sight::Unit, |_| true, None);
    client.install(server.time(), server.births(), [(1, Some(&fields))]).unwrap();
    client.caught_up();
    assert_eq!((client.time(), client.actor(ana).unwrap().runs().count()), (server.time(), 0));
}

#[test]
fn a_queued_press_is_checked_against_where_its_target_is_and_not_where_it_was_seen() {
    let (mut server, [ana, bo]) = served(["Hero", "Hero"], "Gamble");
    let poke = AbilityId::named("Poke");
    server.execute(&Command::ReportPosition { actor: bo, at: Point::new(9, 0) }).unwrap();
    server.execute(&Command::Sign { input: 1, seen: Some((bo, Point::ORIGIN)) }).unwrap();
    assert_eq!([(); 2].map(|()| server.press(ana, poke, bo).is_ok()), [true, false]);
    server.advance(Num::from(3));
    let is_poke = |kind: &EventKind| matches!(*kind, EventKind::AbilityStarted { ability, .. } if ability == poke);
    assert_eq!(server.drain_events().filter(|event| is_poke(&event.kind)).count(), 1);
}
