//! Ids and floats that a world cannot use are typed errors.

use gas_core::{
    AbilityId, ActorId, Aim, ArchetypeId, AttributeId, Command, EffectId, Num, NumError, ParameterId, Point,
    PreviewOptions, Refusal, Spawn, TagId, World,
};

use crate::duel::{Duel, effect, with_base};

const GAME: &str = r#"(
    effects: {"Bond": (duration: Infinite, vars: {"with": "self"})},
    abilities: {"Jab": ()},
    archetypes: {"Mage": (extends: "Unit", abilities: ["Jab"])},
)"#;
const JAB: AbilityId = AbilityId::named("Jab");

/// Whatever takes an actor refuses this one, and changes nothing.
fn assert_is_stale(world: &mut World, good: ActorId, stale: ActorId) {
    let (before, tag) = (world.checksum(), TagId::named("State.Dead"));
    let refusals = [
        world.actor(stale).err(),
        world.actor(good).unwrap().ability(JAB).unwrap().can_press(stale).err().map(|it| it.refusal),
        world.preview(stale, JAB, good, PreviewOptions::default()).err(),
        world.preview(good, JAB, stale, PreviewOptions::default()).err(),
        world.press(stale, JAB, good).err(),
        world.press(good, JAB, stale).err(),
        world.apply(stale, effect("Stun"), good).err(),
        world.apply(good, effect("Stun"), stale).err(),
        world.apply(good, effect("Bond").with(ParameterId::named("with"), stale), good).err(),
        world.spawn(Spawn::new(ArchetypeId::named("Mage")).owner(stale)).err(),
        world.execute(&Command::AddTag { on: stale, tag }).err(),
        world.execute(&Command::SetState { on: Some(stale), name: "n".into(), bytes: Some(vec![1]) }).err(),
        world.subscribe(stale, tag).err(),
        world.set_avatar(stale, 1).err(),
        world.save_actor(stale).err(),
        world.despawn(stale).err(),
    ];
    assert_eq!((refusals, world.checksum()), ([Some(Refusal::NoSuchActor); 16], before));
}

#[test]
fn an_actor_that_has_despawned_is_stale_also_after_a_reload() {
    let Duel { mut world, ana, bo } = Duel::new(GAME);
    world.despawn(bo).unwrap();
    assert_is_stale(&mut world, ana, bo);
    world.reload(&with_base(GAME)).unwrap();
    world.spawn(ArchetypeId::named("Mage")).unwrap();
    assert_is_stale(&mut world, ana, bo);
}

#[test]
fn an_actor_that_a_rewind_has_voided_is_stale_when_another_kind_has_its_number() {
    let Duel { mut world, ana, .. } = Duel::new(GAME);
    let mark = world.mark();
    let voided = world.spawn(ArchetypeId::named("Mage")).unwrap();
    assert_eq!(world.rewind(mark).unwrap().voided, [voided]);
    assert_is_stale(&mut world, ana, voided);
    assert_eq!(world.spawn(ArchetypeId::named("Unit")).unwrap().birth_number(), voided.birth_number());
    assert_is_stale(&mut world, ana, voided);
}

#[test]
fn an_actor_of_a_world_with_another_seed_is_refused() {
    let Duel { mut world, ana, .. } = Duel::new(GAME);
    let foreign = Duel::within(World::new(world.library(), 2).unwrap()).bo;
    assert_is_stale(&mut world, ana, foreign);
}

#[test]
fn a_definition_of_another_library_or_of_before_a_reload_is_refused_by_kind() {
    let Duel { mut world, ana, .. } = Duel::new(GAME);
    let reloaded = world.reload(&with_base(&GAME.replace("Jab", "Poke"))).unwrap();
    assert!(reloaded.stale::<AbilityId>().eq([(JAB, "Jab")]));
    let (tag, attribute) = (TagId::named("Other"), AttributeId::named("Other"));
    let view = world.actor(ana).unwrap();
    let refusals = [
        (view.ability(JAB).err(), "ability"),
        (view.attribute(attribute).err(), "attribute"),
        (view.explain(attribute).err(), "attribute"),
        (view.has(tag).err(), "tag"),
        (view.effect_tooltip(effect("Other")).err(), "effect"),
        (world.preview(ana, JAB, Aim::NONE, PreviewOptions::default()).err(), "ability"),
        (world.press(ana, JAB, Aim::NONE).err(), "ability"),
        (world.remove(ana, EffectId::named("Other")).err(), "effect"),
        (world.apply(ana, effect("Stun").tag(tag), ana).err(), "tag"),
        (world.apply(ana, effect("Stun").with(ParameterId::named("with"), ana), ana).err(), "parameter of this effect"),
        (world.spawn(ArchetypeId::named("Other")).err(), "archetype"),
        (world.subscribe(None, attribute).err(), "attribute"),
    ];
    refusals.into_iter().for_each(|(refusal, kind)| assert_eq!(refusal, Some(Refusal::NoSuchDefinition(kind))));
    assert_eq!((world.library().name(JAB), world.library().parent(tag)), ("", None));
}

#[test]
fn a_float_that_is_no_number_is_refused() {
    for float in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let errors =
            [Num::from_f32(float).err(), Num::from_f64(float.into()).err(), Point::from_f32([0., 0., float]).err()];
        assert_eq!(errors, [Some(NumError::NotANumber); 3]);
    }
    assert_eq!([f64::MAX, -1e13].map(Num::from_f64), [Err(NumError::OutOfRange); 2]);
    assert_eq!([f64::MIN_POSITIVE, -0.0].map(Num::from_f64), [Ok(Num::ZERO); 2]);
}
