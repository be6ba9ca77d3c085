//! Hearing only of the attributes and tags that a game shows.

use gas_core::{AttributeId, EventKind, SyncTest, TagId};

use crate::duel::{Duel, effect, with_base};

const GAME: &str = r#"(
    effects: {"Maul": (duration: Timed(1), grants_tags: ["State.Stunned"], modifiers: [
        (attribute: "Speed", value: -100), (attribute: "Armor", value: -1),
    ])},
    archetypes: {"Mage": (extends: "Unit")},
)"#;
const SPEED: AttributeId = AttributeId::named("Speed");

/// Each change since the last call, as the actor's birth number and what has changed.
fn heard(duel: &mut Duel) -> Vec<String> {
    let library = duel.world.library().clone();
    let told = duel.world.drain_events().filter_map(|event| {
        let name = match event.kind {
            EventKind::AttributeChanged { attribute, .. } => library.name(attribute),
            EventKind::TagAdded { tag, .. } | EventKind::TagRemoved { tag, .. } => library.name(tag),
            _ => return None,
        };
        Some(format!("{} {name}", event.actor()?.birth_number()))
    });
    let mut told: Vec<String> = told.collect();
    told.sort();
    told
}

fn maul_both(duel: &mut Duel) {
    [duel.ana, duel.bo].into_iter().for_each(|on| duel.world.apply(on, effect("Maul"), on).unwrap());
}

#[test]
fn only_what_is_subscribed_to_is_reported_and_no_result_changes() {
    let (mut duel, mut plain) = (Duel::new(GAME), Duel::new(GAME));
    duel.world.subscribe(duel.ana, SPEED).unwrap();
    duel.world.subscribe(None, TagId::named("State")).unwrap();
    [&mut duel, &mut plain].into_iter().for_each(maul_both);
    assert_eq!(heard(&mut duel), ["1 Speed", "1 State", "2 State"]);
    assert_eq!((heard(&mut plain).len(), plain.world.checksum()), (8, duel.world.checksum()));

    assert_eq!([0, 1].map(|_| duel.world.unsubscribe(None, TagId::named("State"))), [true, false]);
    duel.wait("1");
    assert_eq!(heard(&mut duel), ["1 Speed"]);
    duel.world.subscribe_to_everything();
    maul_both(&mut duel);
    assert_eq!(heard(&mut duel).len(), 8);
}

#[test]
fn they_outlast_a_rewind_and_a_reload_and_pass_the_sync_test() {
    let mut duel = Duel::new(GAME);
    let mark = duel.world.mark();
    duel.world.subscribe(duel.bo, SPEED).unwrap();
    duel.world.rewind(mark).unwrap();
    maul_both(&mut duel);
    assert_eq!(heard(&mut duel), ["2 Speed"]);
    duel.world.reload(&with_base(&GAME.replace("-1", "-2"))).unwrap();
    assert_eq!(heard(&mut duel), ["2 Speed"]);
    let events = SyncTest::new(duel.world).step((), |world, ()| world.advance(1.into())).unwrap();
    assert_eq!(events.len(), 3, "two effects end, and one speed changes");
}
