//! What an ability bar and a bot ask.

use gas_core::{
    AbilityId, Aim, AttributeId, Command, EffectId, Limits, Num, Obstacle, Progress, Refusal, TagId, World,
};

use crate::duel::{Duel, effect, moments_of_a_brawl, with_base};
use crate::num;

const GAME: &str = r#"(
    tags: ["State.Casting", "State.Resting", "Kind.Spell", "Kind.Curse", "Cue.Swing"],
    effects: {
        "Rest": (duration: Timed(1.5), grants_tags: ["State.Resting"]),
        "Toll": (modifiers: [(attribute: "Mana", value: -5), (attribute: "Health", value: "-Health * 10%")]),
        "Thrift": (duration: Infinite, ability_modifiers: [
            (ability: "Bolt", change: Cost("Mana"), op: Increase, value: "-50%"), (ability: "Bolt", change: Cooldown, value: -1),
            (ability: "Bolt", change: Charges, value: 1), (ability: "Bolt", change: Range, value: 2),
            (ability: "Bolt", change: Level, value: 1),
        ]),
        "Hush": (duration: Timed(3), blocks_abilities: ["Kind.Spell"], stacking: (per: Target, expiry: One)),
        "Hex": (
            tags: ["Kind.Curse"], duration: Timed(8), stacking: (per: Source), active_if: "!has(State.Stunned)",
            period: (every: 3, modifiers: [(attribute: "Damage", value: 1)]),
        ),
    },
    abilities: {
        "Bolt": (
            tags: ["Kind.Spell"], target: Actor(range: 10), cost: {"Mana": [20, 30]}, cost_effect: "Toll",
            cooldown: [4, 6], charges: 2, blocked_tags: ["State.Stunned", "State.Casting"],
        ),
        "Jab": (cooldown: 1, cooldown_effects: ["Rest"]),
        "Kick": (cooldown_effects: ["Rest"]),
        "Cast": (grants_tags: ["State.Casting"], steps: [Wait(1), Montage(cue: "Cue.Swing", length: 4, rate: 2, notifies: {1: [Commit]})]),
        "Drum": (steps: [Parallel([[Wait(1)], [Repeat(times: 3, steps: [Wait(2)])]])]),
        "Combo": (cooldown: 9, steps: [WaitPress]),
        "Finish": (target: Actor, activate_if: "Power >= 100 && distance(self, target) > 1", cancel_if: "!exists(target)"),
    },
    archetypes: {"Mage": (extends: "Unit", abilities: ["Bolt", "Jab", "Kick", "Cast", "Drum", "Combo", "Finish"])},
)"#;

fn obstacle(duel: &Duel, ability: &str) -> (&'static str, Option<Num>) {
    let Obstacle { refusal, clears_in, .. } = duel.ability(ability).readiness().unwrap_err();
    (refusal.name(), clears_in)
}

fn bar(progress: Option<Progress>) -> Option<[Num; 3]> {
    progress.map(|it| [it.remaining, it.duration, it.fraction()])
}

#[test]
fn throughout_a_brawl_each_answer_is_what_a_press_then_does() {
    let mut seen = std::collections::BTreeSet::new();
    for mut world in moments_of_a_brawl() {
        let (before, actors) = (world.checksum(), world.actors().map(|it| it.id()).collect::<Vec<_>>());
        let mut copy = world.clone();
        let mark = copy.mark();
        for (nth, user) in world.actors().enumerate() {
            let other = world.actor(actors[(nth + 1) % actors.len()]).unwrap();
            for ability in user.abilities() {
                for aim in [Aim::NONE, user.id().into(), other.id().into(), other.position().into()] {
                    let asked = ability.can_press(aim).map_err(|it| it.refusal);
                    assert_eq!(asked, copy.press(user.id(), ability.id(), aim), "{ability:?} at {}", world.time());
                    copy.rewind(mark).unwrap();
                    assert!(asked.is_err() || ability.readiness().is_ok(), "{ability:?} at {}", world.time());
                    seen.insert(asked.map_err(|refusal| refusal.name()));
                }
                _ = (ability.cost().count(), ability.cooldown(), ability.charges(), ability.tooltip());
            }
        }
        assert_eq!((world.checksum(), world.drain_events().len()), (before, 0));
    }
    let wanted = ["Cooldown", "Cost", "BadTarget", "BlockedByAbility", "NetSecurity"].map(Err);
    assert!(seen.contains(&Ok(())) && wanted.iter().all(|it| seen.contains(it)), "{seen:?}");
}

#[test]
fn left_alone_each_obstacle_of_a_brawl_clears_when_it_says() {
    let mut checked = 0;
    for mut world in moments_of_a_brawl().step_by(2) {
        // With no bot to press anything and no shot in the air, time acts alone.
        for on in world.actors().map(|it| it.id()).collect::<Vec<_>>() {
            world.execute(&Command::Revoke { on, ability: AbilityId::named("Think") }).unwrap();
        }
        world.advance(Num::ONE);
        for (user, ability) in world.actors().flat_map(|user| user.abilities().map(move |it| (user.id(), it))) {
            let Err(Obstacle { refusal, clears_in: Some(seconds), .. }) = ability.readiness() else { continue };
            let mut later = world.clone();
            later.advance(seconds);
            let Ok(user) = later.actor(user) else { continue };
            let still = user.ability(ability.id()).unwrap().readiness().err().map(|it| it.refusal);
            assert!(
                still != Some(refusal) && !matches!(still, Some(Refusal::Cooldown { .. })),
                "{ability:?}: {still:?}"
            );
            checked += 1;
        }
    }
    assert!(checked > 100, "{checked}");
}

#[test]
fn figures_follow_levels_and_talents() {
    let mut duel = Duel::new(GAME);
    let figures = |it: gas_core::AbilityView<'_>| {
        let cost = |pool| it.cost().find(|cost| cost.0 == AttributeId::named(pool)).unwrap().1;
        [it.level(), cost("Mana"), cost("Health"), it.cooldown(), it.range().unwrap(), (it.charges().max as i32).into()]
    };
    assert_eq!(figures(duel.ability("Bolt")), [1, 25, 100, 4, 10, 2].map(Num::from));
    assert_eq!(figures(duel.ability("Bolt").at_level(2)), [2, 35, 100, 6, 10, 2].map(Num::from));
    duel.apply("Thrift");
    assert_eq!(figures(duel.ability("Bolt")), [2, 20, 100, 5, 12, 3].map(Num::from));
    duel.press("Bolt");
    assert_eq!(["Mana", "Health"].map(|pool| duel.value(duel.ana, pool)), [80, 900].map(Num::from));
}

#[test]
fn charges_come_back_one_at_a_time() {
    let mut duel = Duel::new(GAME);
    let state = |duel: &Duel| {
        let bolt = duel.ability("Bolt");
        (bolt.charges().left, bar(bolt.charges().next), bar(bolt.cooling()))
    };
    assert_eq!(state(&duel), (2, None, None));
    duel.press("Bolt");
    duel.wait("1");
    let quarter = Some(["3", "4", "0.25"].map(num));
    assert_eq!(state(&duel), (1, quarter, None));
    duel.press("Bolt");
    assert_eq!((state(&duel), obstacle(&duel, "Bolt")), ((0, quarter, quarter), ("Cooldown", Some(3.into()))));
    duel.wait("4");
    assert_eq!(state(&duel), (1, quarter, None));
}

#[test]
fn a_shared_cooldown_shows_on_each_ability_and_a_loose_tag_never_clears() {
    let mut duel = Duel::new(GAME);
    duel.press("Jab");
    duel.wait("0.3");
    for ability in ["Jab", "Kick"] {
        assert_eq!(bar(duel.ability(ability).cooling()), Some(["1.2", "1.5", "0.2"].map(num)));
        assert_eq!(obstacle(&duel, ability), ("Cooldown", Some(num("1.2"))));
    }
    duel.world.execute(&Command::AddTag { on: duel.ana, tag: TagId::named("State.Resting") }).unwrap();
    assert_eq!(obstacle(&duel, "Jab"), ("Cooldown", None));
}

#[test]
fn a_block_clears_with_the_last_that_keeps_it_up() {
    let mut duel = Duel::new(GAME);
    duel.apply("Stun");
    duel.wait("0.5");
    ["Stun", "Hush", "Hush"].into_iter().for_each(|name| duel.apply(name));
    assert_eq!(obstacle(&duel, "Bolt"), ("BlockedTag", Some(2.into())));
    assert_eq!(["State", "State.Stunned", "Kind"].map(|tag| duel.ana().count(TagId::named(tag)).unwrap()), [2, 2, 0]);
    assert!(duel.ana().tags().eq([(TagId::named("State.Stunned"), 2)]));
    duel.wait("2");
    assert_eq!(obstacle(&duel, "Bolt"), ("BlockedByAbility", Some(4.into())));
    duel.wait("4");
    assert_eq!(duel.ability("Bolt").readiness(), Ok(()));
}

#[test]
fn a_cast_shows_its_progress_and_promises_an_end_only_in_its_last_wait() {
    let mut duel = Duel::new(GAME);
    duel.press("Cast");
    duel.wait("0.25");
    let progress = |duel: &Duel| bar(duel.ability("Cast").runs().next().unwrap().progress());
    assert_eq!(progress(&duel), Some(["0.75", "1", "0.25"].map(num)));
    assert_eq!(obstacle(&duel, "Cast"), ("AlreadyActive", None));
    duel.wait("1");
    assert_eq!(progress(&duel), Some(["1.75", "2", "0.125"].map(num)));
    assert_eq!(obstacle(&duel, "Bolt"), ("BlockedTag", Some(num("1.75"))));
    let run = duel.ana().runs().next().unwrap();
    assert_eq!((run.ability(), run.target(), run.elapsed()), (AbilityId::named("Cast"), Some(duel.bo), num("1.25")));
    duel.press("Drum");
    assert_eq!(obstacle(&duel, "Drum"), ("AlreadyActive", None));
}

#[test]
fn a_run_that_waits_for_a_press_can_be_pressed_on_cooldown() {
    let mut duel = Duel::new(GAME);
    duel.press("Combo");
    assert_eq!(duel.ability("Combo").readiness(), Ok(()));
    duel.press("Combo");
    assert_eq!(obstacle(&duel, "Combo"), ("Cooldown", Some(9.into())));
}

#[test]
fn readiness_leaves_out_only_the_conditions_that_turn_on_the_target() {
    let mut duel = Duel::new(GAME);
    assert_eq!(duel.ability("Finish").readiness(), Ok(()));
    assert_eq!(duel.ability("Finish").can_press(duel.ana).unwrap_err().refusal, Refusal::Condition);
    let weak = gas_core::Spawn::new(gas_core::ArchetypeId::named("Mage")).attribute(AttributeId::named("Power"), 1);
    duel.ana = duel.world.spawn(weak).unwrap();
    assert_eq!(obstacle(&duel, "Finish"), ("Condition", None));
}

#[test]
fn the_limit_on_runs_is_an_obstacle() {
    let mut limits = Limits::default();
    limits.runs_per_actor = 1;
    let mut duel = Duel::within(World::with_limits(&with_base(GAME), 1, limits).unwrap());
    duel.press("Drum");
    assert_eq!(obstacle(&duel, "Jab"), ("Limit", None));
    assert_eq!(duel.world.press(duel.ana, AbilityId::named("Jab"), Aim::NONE), Err(Refusal::Limit));
}

#[test]
fn effects_show_their_stacks_source_and_time() {
    let mut duel = Duel::new(GAME);
    duel.world.apply(duel.bo, effect("Hex").stacks(3).level(2), duel.ana).unwrap();
    duel.wait("2");
    ["Stun", "Thrift"].into_iter().for_each(|name| duel.apply(name));
    let [hex, stun, thrift] = duel.ana().effects().collect::<Vec<_>>()[..] else { panic!("there are three") };
    assert_eq!((hex.effect(), hex.stacks(), hex.level()), (EffectId::named("Hex"), 3, 2.into()));
    assert_eq!((hex.source(), hex.is_active(), hex.is(TagId::named("Kind"))), (Some(duel.bo), false, Ok(true)));
    assert_eq!((bar(hex.progress()), hex.next_tick_in()), (Some(["6", "8", "0.25"].map(num)), Some(Num::ONE)));
    assert!(stun.is_active() && hex.serial() != stun.serial());
    assert_eq!((thrift.progress(), thrift.next_tick_in()), (None, None));
}

#[test]
fn a_bar_s_full_length_follows_the_attribute_s_max() {
    let library = gas_tests::library(
        r#"(attribute_sets: {"Vitals": (attributes: {"Grit": (base: 4), "Health": (kind: Pool, max: "Grit * 10")})},
            effects: {"Tough": (duration: Infinite, modifiers: [(attribute: "Grit", value: 1)])},
            archetypes: {"Ox": (attribute_sets: ["Vitals"])})"#,
    );
    let mut world = World::new(&library, 1).unwrap();
    let ox = world.spawn(library.archetype("Ox").unwrap()).unwrap();
    world.apply(ox, library.effect("Tough").unwrap(), ox).unwrap();
    let max = |name| world.actor(ox).unwrap().max(AttributeId::named(name));
    assert_eq!([max("Health"), max("Grit")], [Ok(Some(50.into())), Ok(None)]);
}
