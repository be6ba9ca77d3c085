//! Names that Rust would not take as they are.

use gas_core::{Apply, Num, World};

use crate::strict::exported::{self, abilities, archetypes, effects, tags};

/// The health of a dummy that had none before the effect.
fn healed_by(effect: impl Into<Apply>) -> Num {
    let mut world = World::new(&exported::embedded(), 7).unwrap();
    let dummy = world.spawn(archetypes::DUMMY).unwrap();
    world.apply(dummy, effect, dummy).unwrap();
    world.actor(dummy).unwrap().read::<crate::strict::Bar>().unwrap().health
}

#[test]
fn any_name_becomes_a_constant() {
    let library = exported::embedded();
    for (constant, name) in [
        (tags::TYPE, "type"),
        (tags::SELF, "self"),
        (tags::CRATE, "crate"),
        (tags::SUPER, "super"),
        (tags::GEN, "gen"),
        (tags::__, "_"),
        (tags::_1ST, "_1st"),
        (tags::HP_MAX_TIER2_SWORD, "HPMax.Tier2Sword"),
        (tags::STÄRKE, "Stärke"),
        (tags::体力, "体力"),
        (tags::हिन्दी, "हिन्दी"),
    ] {
        assert_eq!(library.name(constant), name);
    }
}

#[test]
fn a_keyword_gets_an_underscore() {
    let [type_, crate_, super_, gen_, self_] = [1, 2, 3, 4, 5].map(Num::from);
    assert_eq!(healed_by(effects::Self_ { type_, crate_, super_, gen_, self_ }), Num::from(54_321));
}

// Games spell these suffixes out, so they must never change.
#[test]
fn names_that_collide_each_get_a_suffix() {
    let library = exported::embedded();
    assert_eq!(library.name(abilities::FIRE_BALL__8040B0), "FireBall");
    assert_eq!(library.name(abilities::FIRE_BALL__1D0AFD), "Fire.Ball");
    assert_eq!(library.name(abilities::FIRE_BALL__6963ED), "Fire_Ball");
    // Rust reads these two spellings as one identifier.
    assert_eq!(library.name(tags::CAFÉ__189727), "Caf\u{e9}");
    assert_eq!(library.name(tags::CAFÉ__727620), "Cafe\u{301}");
}

#[test]
fn structs_and_fields_that_collide_do_too() {
    assert_eq!(healed_by(effects::IceBolt__714E88 { harm: 1.into() }), Num::from(1));
    assert_eq!(healed_by(effects::IceBolt__5AAC0B { harm: 1.into() }), Num::from(2));
    assert_eq!(healed_by(effects::Mend { hit_points__924503: 1.into(), hit_points__7d4395: 2.into() }), Num::from(12));
}

#[test]
fn a_struct_and_a_constant_may_share_a_name() {
    assert_eq!(exported::embedded().name(effects::X), "X");
    assert_eq!(healed_by(effects::X { harm: 3.into() }), Num::from(3));
}
