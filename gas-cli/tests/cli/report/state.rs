//! What a report holds for any time is what a world that is played to that time has.

use std::collections::BTreeSet;

use gas_core::{ActorView, Library, Num, PlayOptions, World};
use serde_json::Value;

use super::{ARENA, ESCAPE, Page, item, list, number, text};
use crate::folder::Folder;

/// By a plain replay, at each instant that it stops at and a third of the way to the next.
pub fn true_worlds(assets: &str, scenario: &str) -> Vec<World> {
    let (library, mut options) = (Library::load(assets).unwrap(), PlayOptions::default());
    options.record = true;
    let replay = library.scenario(scenario).unwrap().play(options).replay.unwrap();
    let mut playback = replay.play(&library).unwrap();
    let mut worlds = vec![playback.world().clone()];
    while playback.step().unwrap() {
        let (before, now) = (worlds.pop().unwrap(), playback.world());
        if before.time() < now.time() {
            let mut between = before.clone();
            between.advance((now.time() - before.time()) / Num::from(3));
            worlds.extend([before, between]);
        }
        worlds.push(now.clone());
    }
    worlds
}

fn truth(world: &World, actor: ActorView<'_>) -> BTreeSet<String> {
    let library = world.library();
    let attributes = actor.attributes().map(|(id, value)| format!("{} = {}", library.name(id), value.to_f64()));
    let tags = actor.tags().map(|(id, count)| format!("{} ×{count}", library.name(id)));
    let effects = actor.effects().map(|it| {
        let ends = it.progress().map(|progress| (world.time() + progress.remaining).to_f64());
        format!("{} ×{} until {ends:?}", library.name(it.effect()), it.stacks())
    });
    let abilities = actor.abilities().map(|it| format!("{} ready: {}", library.name(it.id()), it.readiness().is_ok()));
    let runs = actor
        .runs()
        .map(|it| format!("{} since {}", library.name(it.ability()), (world.time() - it.elapsed()).to_f64()));
    attributes.chain(tags).chain(effects).chain(abilities).chain(runs).collect()
}

/// Each with its track.
fn facts_at(machine: &Value, time: f64) -> Vec<(&Value, &Value)> {
    let holds = |span: &&Value| number(&span[0]) <= time && span[1].as_f64().is_none_or(|until| time < until);
    let tracks = list(&machine["tracks"]).iter();
    tracks.flat_map(|track| list(&track["spans"]).iter().filter(holds).map(move |span| (track, &span[2]))).collect()
}

fn in_words(track: &Value, fact: &Value) -> Option<String> {
    let name = text(&track["name"]);
    Some(match text(&track["kind"]) {
        "attribute" => format!("{name} = {}", number(&fact[0])),
        "tag" => format!("{name} ×{fact}"),
        "effect" | "cooldown" => format!("{name} ×{} until {:?}", fact[0], fact[4].as_f64()),
        "ability" => format!("{name} ready: {}", fact[3].is_null()),
        "run" => format!("{name} since {}", number(&fact[0])),
        _ => return None,
    })
}

fn place_on(way: &[Value], time: f64) -> [f64; 2] {
    let passed = way.iter().filter(|corner| number(&corner[0]) <= time).count();
    let (from, to) = (&way[passed - 1], &way[passed.min(way.len() - 1)]);
    let share = if from == to { 0.0 } else { (time - number(&from[0])) / (number(&to[0]) - number(&from[0])) };
    [0, 1].map(|axis| number(&from[1][axis]) * (1.0 - share) + number(&to[1][axis]) * share)
}

#[test]
fn at_every_time_it_has_the_worlds_state() {
    for (assets, scenario) in [(ARENA, "the duel"), (ARENA, "three bots against three"), (ESCAPE, "the whole escape")] {
        let page = Page::written_by(&Folder::empty(), &["report", assets, "--scenario", scenario, "-o"]);
        let (recording, worlds) = (page.recording(), true_worlds(assets, scenario));
        assert!(worlds.len() > 20);
        for world in worlds {
            let (time, facts) = (world.time().to_f64(), facts_at(&recording["machines"][0], world.time().to_f64()));
            let courses = Vec::from_iter(facts.iter().filter(|it| it.0["kind"] == "course"));
            assert_eq!(courses.len(), world.actors().count(), "{scenario} at {time}");
            for (actor, (course, way)) in world.actors().zip(courses) {
                let own =
                    facts.iter().filter(|it| it.0["actor"] == course["actor"]).filter_map(|it| in_words(it.0, it.1));
                assert_eq!(BTreeSet::from_iter(own), truth(&world, actor), "{scenario} at {time}");
                let ([x, y], at) = (place_on(list(way), time), actor.position());
                assert!(
                    (x - at.x.to_f64()).hypot(y - at.y.to_f64()) < 0.001,
                    "{scenario} at {time}: {x}, {y} for {at}"
                );
            }
        }
    }
}

#[test]
fn a_match_has_what_a_player_wrongly_predicted_beside_what_the_server_had() {
    let arguments = ["net", ARENA, "--scenario", "the duel", "--rtt", "200", "--report"];
    let recording = Page::written_by(&Folder::empty(), &arguments).recording();
    let mana = |machine: &str, time| {
        let machine = list(&recording["machines"]).iter().find(|it| it["name"] == machine).unwrap();
        let is_it =
            |track: &Value| track["name"] == "Mana" && item(&recording["actors"], &track["actor"])["name"] == "ana";
        facts_at(machine, time).into_iter().find(|it| is_it(it.0)).map(|it| number(&it.1[0]))
    };
    // She presses Flashstep at 1.1 s, before she hears that she is stunned.
    assert_eq!(
        [mana("server", 1.15), mana("ana's client", 1.15), mana("ana's client", 1.5)],
        [280.0, 260.0, 280.0].map(Some)
    );
}
