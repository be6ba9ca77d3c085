//! The bodies that a game ties to its actors.

use gas_core::{ArchetypeId, Num, Refusal, World};

use crate::duel::{Duel, with_base};

const GAME: &str =
    r#"(abilities: {"Jab": (cooldown: 5)}, archetypes: {"Mage": (extends: "Unit", abilities: ["Jab"])})"#;

#[test]
fn a_swap_keeps_cooldowns_and_the_checksum() {
    let mut duel = Duel::new(GAME);
    assert_eq!(duel.world.set_avatar(duel.ana, 10), Ok(None));
    duel.press("Jab");
    duel.wait("2");
    let before = duel.world.checksum();
    assert_eq!(duel.world.set_avatar(duel.ana, 11), Ok(Some(10)));
    assert_eq!([10, 11].map(|body| duel.world.actor_of(body)), [None, Some(duel.ana)]);
    assert_eq!((duel.ability("Jab").cooling().unwrap().remaining, duel.world.checksum()), (Num::from(3), before));
}

#[test]
fn a_body_has_one_actor_and_is_known_just_after_a_despawn() {
    let Duel { mut world, ana, bo } = Duel::new(GAME);
    [ana, bo].into_iter().for_each(|actor| _ = world.set_avatar(actor, 10).unwrap());
    assert_eq!((world.avatar(ana), world.actor_of(10)), (None, Some(bo)));
    assert_eq!([world.set_avatar(ana, 11), world.set_avatar(ana, None)], [Ok(None), Ok(Some(11))]);
    world.despawn(bo).unwrap();
    assert_eq!((world.avatar(bo), world.actor_of(10), world.actor_of(11)), (Some(10), None, None));
    assert_eq!(world.set_avatar(bo, 12), Err(Refusal::NoSuchActor));
}

#[test]
fn ties_outlast_a_save_a_reload_and_a_long_game() {
    let Duel { mut world, ana, bo } = Duel::new(GAME);
    [(ana, 0), (bo, 1)].into_iter().for_each(|(actor, body)| _ = world.set_avatar(actor, body).unwrap());
    world.despawn(bo).unwrap();
    for body in 2..2000 {
        let minion = world.spawn(ArchetypeId::named("Unit")).unwrap();
        world.set_avatar(minion, body).unwrap();
        world.despawn(minion).unwrap();
    }
    assert_eq!((world.avatar(ana), world.avatar(bo)), (Some(0), None));
    let (mut world, _) = World::load(world.library(), &world.save()).unwrap();
    world.reload(&with_base(&GAME.replace('5', "6"))).unwrap();
    assert_eq!(world.actor_of(0), Some(ana));
}
