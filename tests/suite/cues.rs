//! Routing cues to a game's presentation.

use std::sync::atomic::{AtomicU32, Ordering};

use gas_core::{AbilityId, Command, Cue, CueRouter, EffectId, LastingCue, Point, TagId};

use crate::duel::{Duel, with_base};

const GAME: &str = r#"(
    tags: ["Cue.Hit.Fire.Big", "Cue.Hit.Ice", "Cue.Aura.Flames", "Cue.Aura.Smoke"],
    effects: {
        "Burn": (
            duration: Timed(1.5), cues: ["Cue.Aura.Flames"], active_if: "!has(State.Stunned)",
            period: (every: 1, cues: ["Cue.Aura.Flames"]),
        ),
        "Glow": (duration: Infinite, cues: ["Cue.Aura.Flames"]),
    },
    abilities: {
        "Hit": (steps: [Cue(tag: "Cue.Hit.Fire.Big"), Cue(tag: "Cue.Hit.Ice", on: "target", amount: 7, at: (1, 2))]),
        "Dance": (steps: [Montage(cue: "Cue.Aura.Smoke", length: 9)]),
    },
    archetypes: {"Mage": (extends: "Unit", abilities: ["Hit", "Dance"])},
)"#;

type Log = Vec<String>;

/// Numbered as it is made.
struct Emitter(u32);

impl LastingCue<Log> for Emitter {
    fn on_active(&mut self, log: &mut Log, _: &Cue<'_>) {
        log.push(format!("burst {}", self.0));
    }

    fn while_active(&mut self, log: &mut Log, _: &Cue<'_>) {
        log.push(format!("loop {}", self.0));
    }

    fn executed(&mut self, log: &mut Log, _: &Cue<'_>) {
        log.push(format!("pulse {}", self.0));
    }

    fn removed(&mut self, log: &mut Log, _: &Cue<'_>) {
        log.push(format!("stop {}", self.0));
    }
}

fn router() -> CueRouter<Log> {
    let (mut router, made) = (CueRouter::new(), AtomicU32::new(1));
    router.lasting(TagId::named("Cue.Aura"), move || Emitter(made.fetch_add(1, Ordering::Relaxed)));
    router
}

fn routed(router: &mut CueRouter<Log>, duel: &mut Duel) -> String {
    let (library, mut log) = (duel.world.library().clone(), Log::new());
    duel.world.drain_events().for_each(|event| router.route(&library, &event, &mut log));
    log.join(", ")
}

fn caught_up(router: &mut CueRouter<Log>, duel: &Duel) -> String {
    let mut log = Log::new();
    router.catch_up(&duel.world, &mut log);
    log.join(", ")
}

#[test]
fn a_one_shot_goes_to_the_handlers_of_the_nearest_tag_that_has_any() {
    let (mut duel, mut router) = (Duel::new(GAME), router());
    let (ana, bo) = (duel.ana, duel.bo);
    for (tag, word) in [("Cue", "any"), ("Cue.Hit.Fire", "roar"), ("Cue.Hit.Fire", "flash")] {
        router.one_shot(TagId::named(tag), move |log, cue| log.push(format!("{word} {:?}", cue.moment)));
    }
    router.one_shot(TagId::named("Cue.Hit"), move |log, cue| {
        assert_eq!((cue.tag, cue.actor, cue.cause.source()), (TagId::named("Cue.Hit.Ice"), bo, Some(ana)));
        log.push(format!("thud {} at {}", cue.amount, cue.at.unwrap()));
    });
    duel.press("Hit");
    assert_eq!(
        routed(&mut router, &mut duel),
        format!("roar Executed, flash Executed, thud 7 at {}", Point::new(1, 2))
    );
    duel.apply("Burn");
    duel.wait("2");
    assert_eq!(routed(&mut router, &mut duel), "burst 1, any OnActive, loop 1, pulse 1, any Executed, stop 1");
}

#[test]
fn instances_are_pooled_and_follow_suspension_montages_and_despawning() {
    let (mut duel, mut router) = (Duel::new(GAME), router());
    duel.apply("Burn");
    duel.press("Dance");
    assert_eq!(routed(&mut router, &mut duel), "burst 1, loop 1, burst 2, loop 2");
    duel.apply("Stun");
    duel.world.remove(duel.ana, EffectId::named("Stun")).unwrap();
    assert_eq!(routed(&mut router, &mut duel), "stop 1, burst 1, loop 1");
    duel.world.despawn(duel.ana).unwrap();
    assert_eq!(routed(&mut router, &mut duel), "stop 2, stop 1");
}

#[test]
fn a_cue_that_several_effects_show_lasts_from_the_first_to_the_last() {
    let (mut duel, mut router) = (Duel::new(GAME), router());
    ["Burn", "Glow"].into_iter().for_each(|name| duel.apply(name));
    duel.wait("2");
    assert_eq!(routed(&mut router, &mut duel), "burst 1, loop 1, pulse 1");
    duel.world.remove(duel.ana, EffectId::named("Glow")).unwrap();
    assert_eq!(routed(&mut router, &mut duel), "stop 1");
}

#[test]
fn a_late_observer_gets_while_active_only() {
    let (mut duel, mut router) = (Duel::new(GAME), router());
    router.one_shot(TagId::named("Cue"), |log, _| log.push("sound".into()));
    ["Glow", "Glow"].into_iter().for_each(|name| duel.apply(name));
    duel.events();
    assert_eq!([0, 1].map(|_| caught_up(&mut router, &duel)), ["loop 1", ""]);
    duel.world.load_actor(&duel.world.save_actor(duel.ana).unwrap(), Point::ORIGIN).unwrap();
    assert_eq!(routed(&mut router, &mut duel), "loop 2");
    for actor in duel.world.actors().map(|it| it.id()).collect::<Vec<_>>() {
        duel.world.remove(actor, EffectId::named("Glow")).unwrap();
    }
    assert_eq!(routed(&mut router, &mut duel), "stop 1, stop 2");
}

#[test]
fn catching_up_follows_a_rewind_both_ways() {
    let (mut duel, mut router) = (Duel::new(GAME), router());
    duel.press("Dance");
    let mark = duel.world.mark();
    duel.apply("Glow");
    duel.world.execute(&Command::Stop { by: duel.ana, ability: AbilityId::named("Dance") }).unwrap();
    assert_eq!(routed(&mut router, &mut duel), "burst 1, loop 1, burst 2, loop 2, stop 1");
    duel.world.rewind(mark).unwrap();
    assert_eq!(caught_up(&mut router, &duel), "stop 2, loop 2");
}

#[test]
fn a_reload_swaps_an_edited_cue_and_catching_up_stops_one_whose_tag_is_gone() {
    let (mut duel, mut router) = (Duel::new(GAME), router());
    duel.apply("Glow");
    routed(&mut router, &mut duel);
    let smoky = GAME.replace(r#"Infinite, cues: ["Cue.Aura.Flames"]"#, r#"Infinite, cues: ["Cue.Aura.Smoke"]"#);
    duel.world.reload(&with_base(&smoky)).unwrap();
    assert_eq!([routed(&mut router, &mut duel), caught_up(&mut router, &duel)], ["stop 1, burst 1, loop 1", ""]);
    duel.world.reload(&with_base(&smoky.replace("Smoke", "Steam"))).unwrap();
    assert_eq!([routed(&mut router, &mut duel), caught_up(&mut router, &duel)], ["burst 2, loop 2", "stop 1"]);
}
