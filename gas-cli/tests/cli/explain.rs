//! `gas explain`.

use crate::folder::{Folder, Ran};

const GAME: &str = r#"(
    tags: ["State.Stunned"],
    attribute_sets: {"Vitals": (attributes: {
        "Health": (kind: Pool, base: 100, min: 0), "Mana": (kind: Pool, base: 50), "Power": (base: 20),
    })},
    effects: {
        "Stun": (duration: Timed(2), grants_tags: ["State.Stunned"]),
        "Focus": (duration: Infinite, modifiers: [(attribute: "Power", op: Increase, value: "25%")]),
        "Burn": (duration: Timed(3), period: (every: 1, modifiers: [(attribute: "Health", value: -5)])),
    },
    abilities: {
        "Ignite": (
            cost: {"Mana": 30}, cooldown: 1, blocked_tags: ["State"], target: Actor(range: 6, if: "it != self"),
            steps: [Apply(effect: "Burn", on: "target")],
        ),
        "Rally": (activate_if: "Health < 50"),
    },
    archetypes: {"Mage": (attribute_sets: ["Vitals"], abilities: ["Ignite", "Rally"])},
    scenarios: {
        "s": (
            actors: {"ana": (archetype: "Mage"), "bo": (archetype: "Mage", position: (5, 0)), "cy": (position: (9, 0))},
            script: [
                At(1), Press(ability: "Ignite", by: "ana", target: "bo"),
                Apply(effect: "Focus", on: "ana", source: "bo"), Apply(effect: "Stun", on: "bo", source: "ana"),
                At(3), Despawn(on: "cy"), At(3.5),
            ],
        ),
        "broken": (actors: {"ana": ()}, script: [At(2), At(1)]),
    },
)"#;

fn explain(at: &str, subject: &str) -> Ran {
    Folder::with("game.ron", GAME).gas(&["explain", "game.ron", "--scenario", "s", "--at", at, subject])
}

/// With each run of spaces as one.
fn said(at: &str, subject: &str) -> String {
    let ran = explain(at, subject);
    assert_eq!((ran.code, ran.err.as_str()), (0, ""));
    ran.out.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ") + "\n").collect()
}

#[test]
fn an_actor_is_shown_whole_as_it_is_between_events() {
    let expected = "bo at 2.25 s: Mage, team 0, at (5, 0)\n\n\
        attributes\nHealth 95\nMana 50\nPower 20\n\n\
        tags\nState.Stunned\n\n\
        effects\nBurn from ana, 1.75 s left, ticks in 0.75 s\nStun from ana, 0.75 s left\n\n\
        abilities\nIgnite level 1 blocked by the tag State for 0.75 s more\nRally level 1 its condition is not met\n";
    assert_eq!(said("2.25", "bo"), expected);
}

#[test]
fn all_of_the_instant_has_happened_and_nothing_later() {
    assert!(said("0.999999", "ana").contains("Mana 50\n"));
    assert!(said("1s", "ana").contains("Mana 20\nPower 25 base 20\n"));
}

#[test]
fn an_attribute_has_its_modifiers_with_their_sources() {
    let text = said("2", "ana.Power");
    assert!(text.contains("Power = 25\nbase 20\nIncrease 0.25 = 25%, Focus from bo\n"), "{text}");
}

#[test]
fn a_pool_has_its_changes_and_the_way_back_to_the_press() {
    let text = said("3", "bo.Health");
    let chain = "what led to the last\n\
        1 s script Press(ability: \"Ignite\", by: \"ana\", target: \"bo\") game.ron:23\n\
        1 s ana Ignite starts on bo input\n\
        1 s ana Ignite Apply(effect: \"Burn\", on: \"target\") game.ron:14\n\
        1 s bo Burn applied for 3 s Ignite from ana\n\
        3 s bo Health 95 → 90 Burn tick (Ignite) from ana\n";
    assert!(text.contains("2 s bo Health 100 → 95") && text.ends_with(chain), "{text}");
}

#[test]
fn a_refusal_names_what_stands_in_the_way() {
    for (at, subject, part) in [
        ("1.25", "ana.Ignite", "refused with Cooldown: on cooldown for 0.75 s more\n"),
        ("2", "ana.Ignite", "refused with Cost: short of Mana by 10\nMana is 20\n"),
        ("2", "bo.Ignite", "BlockedTag: blocked by the tag State for 1 s more\nthe effect Stun: from ana, 1 s left\n"),
        ("0", "bo.Rally", "`activate_if` must be true: Health < 50\n"),
        ("0", "cy.Ignite", "refused with NotGranted"),
        ("0", "ana.Ignite", "`if` is false\nbo 5 away accepted\ncy 9 away BadTarget: out of range\n"),
    ] {
        assert!(said(at, subject).contains(part), "no {part:?} in:\n{}", said(at, subject));
    }
}

#[test]
fn past_the_script_the_world_runs_on_with_a_warning() {
    let ran = explain("10", "bo.Health");
    assert!(ran.out.contains("Health = 85") && ran.err.contains("the script ends at 3.5 s"), "{}{}", ran.out, ran.err);
}

#[test]
fn a_scenario_that_stops_short_is_not_explained() {
    let ran = Folder::with("game.ron", GAME).gas(&["explain", "game.ron", "--scenario", "broken", "--at", "3", "ana"]);
    assert!(ran.code == 1 && ran.out.is_empty() && ran.err.contains("stops at 2 s"), "{}", ran.err);
}

#[test]
fn several_paths_may_come_before_the_options() {
    let folder = Folder::with("game.ron", GAME);
    folder.write("more.ron", r#"(abilities: {"Wave": ()})"#);
    let ran = folder.gas(&["explain", "game.ron", "more.ron", "--scenario", "s", "--at", "0", "ana.Wave"]);
    assert!(ran.code == 0 && ran.out.contains("NotGranted"), "{}", ran.err);
    let ran = folder.gas(&["explain", "game.ron", "--scenario", "s", "--at", "0"]);
    assert!(ran.code == 2 && ran.err.contains("and then the actor"), "{}", ran.err);
}

#[test]
fn a_wrong_name_or_time_is_named() {
    for (at, subject, message) in [
        ("1", "anna", "did you mean `ana`?"),
        ("1", "ana.Powr", "did you mean `Power`?"),
        ("3", "cy", "it despawned at 3 s"),
        ("-1", "ana", "give seconds from 0"),
    ] {
        let ran = explain(at, subject);
        assert!(ran.code == 2 && ran.err.contains(message), "{subject}: {}", ran.err);
    }
}
