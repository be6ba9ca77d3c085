//! Constants and `params` structs in a world.

use gas_core::{ActorId, Apply, Library, Need, Num, Point, Refusal, World};

use crate::bout;
use crate::game::{self, abilities, archetypes, attribute_sets, attributes, effects, extensions, graphs, tags};

fn health(world: &World, actor: ActorId) -> Num {
    world.actor(actor).unwrap().attribute(attributes::HEALTH).unwrap()
}

/// The assets with some text replaced, and not bound.
fn edited(old: &str, new: &str) -> Library {
    Library::from_sources(game::embedded().sources().map(|(name, text)| (name, text.replace(old, new)))).unwrap()
}

#[test]
fn each_kind_has_its_constants() {
    let library = game::load().unwrap();
    assert_eq!(library.name(tags::STATE), "State");
    assert_eq!(library.name(tags::STATE_STUNNED), "State.Stunned");
    assert_eq!(library.name(attributes::MAX_HEALTH), "MaxHealth");
    assert_eq!(library.name(attribute_sets::VITALS), "Vitals");
    assert_eq!(library.name(effects::STUN), "Stun");
    assert_eq!(library.name(abilities::JAB), "Jab");
    assert_eq!(library.name(archetypes::BOXER), "Boxer");
    assert_eq!(library.name(graphs::RING), "Ring");
    assert_eq!(library.name(extensions::CROWD), "crowd");
}

#[test]
fn constants_play_and_reach_a_cooldown() {
    let (mut world, [ana, bo]) = bout(&game::load().unwrap());
    world.press(ana, abilities::JAB, bo).unwrap();
    assert_eq!(world.actor(bo).unwrap().has(tags::STATE_STUNNED), Ok(true));
    assert_eq!(world.actor(ana).unwrap().has(tags::COOLDOWN_JAB), Ok(true));
    world.remove(ana, effects::COOLDOWN_JAB).unwrap();
    world.press(ana, abilities::JAB, bo).unwrap();
    assert_eq!(health(&world, bo), Num::from(60));
}

#[test]
fn constants_outlast_a_reload_that_renumbers_everything() {
    let (mut world, [ana, bo]) = bout(&game::load().unwrap());
    let library = (edited("-20", "-35").to_builder().tag("Aa"))
        .define("attribute_sets", "Aa", r#"(attributes: {"Aa": (base: 1)})"#)
        .define("abilities", "Aa", "(cooldown: 1)");
    world.reload(&library.build().unwrap()).unwrap();
    world.press(ana, abilities::JAB, bo).unwrap();
    assert_eq!(health(&world, bo), Num::from(65));
}

#[test]
fn a_reload_that_lacks_something_is_refused_by_name_and_changes_nothing() {
    let loaders = [game::load().unwrap(), game::load_from(game::FOLDER).unwrap(), game::embedded()];
    for library in loaders {
        let (mut world, [ana, bo]) = bout(&library);
        world.press(ana, abilities::JAB, bo).unwrap();
        let before = world.checksum();
        for (old, new, named) in [
            ("Stunned", "Dazed", "tag `State.Stunned`"),
            ("Speed", "Pace", "attribute `Speed`"),
            ("Vitals", "Body", "attribute set `Vitals`"),
            ("Drain", "Sap", "effect `Drain`"),
            ("Taunt", "Jeer", "ability `Taunt`"),
            ("Boxer", "Fighter", "archetype `Boxer`"),
            ("Ring", "Square", "graph `Ring`"),
            ("crowd", "fans", "extension `crowd`"),
            ("harm", "hurt", "parameter `harm` of the effect `Drain`"),
        ] {
            let refusal = world.reload(&edited(old, new)).unwrap_err().to_string();
            assert!(refusal.contains(named), "{refusal}");
            assert_eq!((world.checksum(), world.library().fingerprint()), (before, library.fingerprint()));
        }
    }
}

#[test]
fn a_reload_may_delete_a_cooldown_unless_the_game_says_that_it_needs_it() {
    let (mut world, [ana, bo]) = bout(&game::load().unwrap());
    world.press(ana, abilities::JAB, bo).unwrap();
    let without = game::bind(&edited("cooldown: 2,", ""));
    assert!(world.reload(&without.needing(&[Need::Tag("Cooldown.Jab")])).is_err());
    world.reload(&without).unwrap();
    world.press(ana, abilities::JAB, bo).unwrap();
    assert_eq!(world.actor(ana).unwrap().has(tags::COOLDOWN_JAB), Err(Refusal::NoSuchDefinition("tag")));
}

#[test]
fn the_parent_tags_of_a_cooldown_may_go_with_it() {
    gas_macros::assets!(mod dotted = "tests/assets/dotted.ron");
    assert_eq!(dotted::load().unwrap().name(dotted::tags::COOLDOWN_FROST), "Cooldown.Frost");
    let without = Library::builder().define("abilities", "Frost.Nova", "()").build().unwrap();
    assert_eq!(dotted::bind(&without).check().unwrap_err().problems().len(), 1);
    dotted::bind(&without.to_builder().tag("Cooldown.Global").build().unwrap()).check().unwrap();
}

#[test]
fn bind_makes_a_new_world_check_any_library() {
    let library = edited("Taunt", "Jeer").with_stand_ins();
    assert!(World::new(&library, 7).is_ok());
    let refusal = World::new(&game::bind(&library), 7).err().unwrap();
    assert_eq!(refusal.problems(), ["the game was built with the ability `Taunt`, which these assets lack"]);
}

#[test]
fn a_params_struct_is_an_apply() {
    let (mut world, [ana, bo]) = bout(&game::load().unwrap());
    let drain = effects::Drain { harm: 10.into() };
    world.apply(ana, drain, bo).unwrap();
    world.apply(ana, Apply::from(drain).level(3), bo).unwrap();
    assert_eq!(health(&world, bo), Num::from(60));
}

#[test]
fn params_of_every_type_arrive() {
    let (mut world, [ana, bo]) = bout(&game::load().unwrap());
    world.press(bo, abilities::JAB, ana).unwrap();
    let trick = effects::Trick {
        harm: 5.into(),
        twice: true,
        helper: Some(ana),
        spot: Point::new(3, 4),
        after: Some(effects::STUN),
        known: Some(abilities::JAB),
    };
    world.apply(ana, trick, bo).unwrap();
    assert_eq!([health(&world, ana), health(&world, bo)], [75, 98].map(Num::from));
    assert_eq!(world.actor(bo).unwrap().position(), Point::new(3, 4));
    assert_eq!(world.actor(bo).unwrap().stacks(effects::STUN), Ok(1));

    world.apply(ana, effects::Trick { helper: None, after: None, known: None, ..trick }, bo).unwrap();
    assert_eq!([health(&world, ana), health(&world, bo)], [75, 98].map(Num::from));
}
