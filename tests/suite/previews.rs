//! What a press would do.

use gas_core::{AbilityId, AttributeId, EventKind, Num, PreviewOptions, Refusal};

use crate::duel::{Duel, effect, moments_of_a_brawl};
use crate::num;

const GAME: &str = r#"(
    tags: ["Kind.Slow"],
    effects: {
        "Burn": (duration: Timed(3), period: (every: 1, modifiers: [(attribute: "Damage", value: 10)])),
        "Thorns": (duration: Infinite, reactions: [
            (when: Received("Damage"), steps: [Modify(attribute: "Health", value: -1, on: "event.source")]),
        ]),
        "Crit": (chance: 0.3, modifiers: [(attribute: "Damage", value: 100)]),
    },
    abilities: {
        "Bolt": (cost: {"Mana": 30}, cooldown: 5, steps: [Wait(1), Launch(to: "target", speed: 10, on_hit: [
            Modify(attribute: "Damage", value: 50, on: "it"), Apply(effect: "Burn", on: "it"),
        ])]),
        "Gamble": (steps: [Apply(effect: "Crit", on: "target"), Modify(attribute: "Damage", value: "random() * 10", on: "target")]),
        "Draw": (steps: [WaitRelease, Modify(attribute: "Damage", value: "1 + elapsed * 10", on: "target")]),
        "Mark": (target: Actor, steps: [Wait(0.5), WaitTarget, Modify(attribute: "Damage", value: 7, on: "target")]),
        "Rite": (tags: ["Kind.Slow"], blocks_abilities: ["Kind.Slow"], steps: [WaitForever]),
        "Next": (tags: ["Kind.Slow"], queue: 9, steps: [Modify(attribute: "Damage", value: 500, on: "target")]),
        "Snap": (cancels_abilities: ["Kind.Slow"]),
    },
    archetypes: {"Mage": (extends: "Unit", effects: ["Thorns"], abilities: ["Bolt", "Gamble", "Draw", "Mark", "Rite", "Next", "Snap"])},
)"#;
const HEALTH: AttributeId = AttributeId::named("Health");

fn harm(duel: &Duel, ability: &str, set: impl FnOnce(&mut PreviewOptions)) -> Num {
    let mut options = PreviewOptions::default();
    set(&mut options);
    -duel.world.preview(duel.ana, AbilityId::named(ability), duel.bo, options).unwrap().change(duel.bo, HEALTH)
}

#[test]
fn with_no_chance_in_it_a_preview_is_what_the_press_then_does() {
    let (mut duel, bolt) = (Duel::new(GAME), AbilityId::named("Bolt"));
    duel.wait("1000");
    let preview = duel.world.preview(duel.ana, bolt, duel.bo, PreviewOptions::default()).unwrap();
    assert_eq!([duel.bo, duel.ana].map(|it| preview.change(it, HEALTH)), [-80, -4].map(Num::from));
    assert_eq!(preview.change(duel.ana, AttributeId::named("Mana")), Num::from(-30));
    assert_eq!(harm(&duel, "Bolt", |it| it.horizon = num("2.5")), Num::from(60));
    duel.press("Bolt");
    let refused = duel.world.preview(duel.ana, bolt, duel.bo, PreviewOptions::default());
    assert_eq!(refused.err(), Some(Refusal::Cooldown { remaining: 5.into() }));
    duel.wait("30");
    assert_eq!(preview.events, duel.world.drain_events().collect::<Vec<_>>());
}

#[test]
fn its_rolls_are_given_and_the_worlds_own_are_not_drawn() {
    let (mut duel, mut plain) = (Duel::new(GAME), Duel::new(GAME));
    assert_eq!(harm(&duel, "Gamble", |_| {}), Num::from(5));
    let harms = ["0", "0.2", "1"].map(|roll| harm(&duel, "Gamble", |it| it.roll = num(roll)));
    assert_eq!(harms, ["100", "102", "9.99999"].map(num));
    [&mut duel, &mut plain].into_iter().for_each(|it| it.press("Gamble"));
    assert_eq!(duel.events(), plain.events());
}

#[test]
fn it_releases_the_key_and_answers_a_later_wait_for_a_target() {
    let duel = Duel::new(GAME);
    assert_eq!([0, 2].map(|held| harm(&duel, "Draw", |it| it.held_for = held.into())), [1, 21].map(Num::from));
    assert_eq!([0, 2].map(|held| harm(&duel, "Mark", |it| it.held_for = held.into())), [7, 7].map(Num::from));
}

#[test]
fn what_is_under_way_or_queued_is_left_out_and_subscriptions_hide_nothing() {
    let mut duel = Duel::new(GAME);
    duel.world.subscribe(None, AttributeId::named("Mana")).unwrap();
    duel.world.apply(duel.ana, effect("Burn"), duel.bo).unwrap();
    ["Bolt", "Rite"].into_iter().for_each(|name| duel.press(name));
    duel.world.press(duel.ana, AbilityId::named("Next"), duel.bo).unwrap_err();
    duel.wait("1.2");
    assert_eq!(["Draw", "Snap"].map(|name| harm(&duel, name, |_| {})), [1, 0].map(Num::from));
}

#[test]
fn an_effect_that_it_restacks_ticks_on_its_old_beat() {
    let mut duel = Duel::new(&GAME.replace("Timed(3),", "Timed(3), stacking: (per: Target),"));
    duel.world.apply(duel.ana, effect("Burn"), duel.bo).unwrap();
    duel.wait("0.2");
    // The bolt lands at 1.7 s, and two stacks tick at 2, 3 and 4.
    assert_eq!(harm(&duel, "Bolt", |_| {}), Num::from(50 + 3 * 20));
    assert_eq!(harm(&duel, "Bolt", |it| it.horizon = num("1.8")), Num::from(50 + 20));
}

#[test]
fn throughout_a_brawl_a_preview_agrees_with_can_press_and_changes_nothing() {
    let mut accepted = 0;
    for mut world in moments_of_a_brawl() {
        let before = world.checksum();
        for user in world.actors() {
            let foes = world.actors().filter(|it| it.team() != user.team());
            let Some(foe) = foes.min_by_key(|it| it.position().distance(user.position())) else { continue };
            for ability in user.abilities() {
                let preview = world.preview(user.id(), ability.id(), foe.id(), PreviewOptions::default());
                assert_eq!(preview.as_ref().err().copied(), ability.can_press(foe.id()).err().map(|it| it.refusal));
                let events = preview.map_or(Vec::new(), |it| it.events);
                assert!([world.time()].into_iter().chain(events.iter().map(|it| it.time)).is_sorted(), "{ability:?}");
                assert!(!events.iter().any(|it| matches!(it.kind, EventKind::Fault(_))), "{ability:?}");
                accepted += usize::from(!events.is_empty());
            }
        }
        assert_eq!((world.checksum(), world.drain_events().len()), (before, 0));
    }
    assert!(accepted > 100, "{accepted}");
}
