//! Steady play does not allocate.

use allocation_counter::measure;
use gas_core::{Aim, Num, World};
use gas_workloads::{ACTORS, Brawl, Buff, Hit, Rollback, Tick};

/// Counts the allocations of `rounds` rounds, after as many to warm up.
fn steady_allocations(rounds: usize, mut once: impl FnMut()) -> u64 {
    (0..rounds).for_each(|_| once());
    measure(|| (0..rounds).for_each(|_| once())).count_total
}

#[test]
fn the_counter_counts() {
    assert_eq!(steady_allocations(3, || drop(std::hint::black_box(Box::new(1)))), 3);
}

#[test]
fn a_hit_allocates_nothing() {
    let mut hit = Hit::default();
    assert_eq!(steady_allocations(2 * ACTORS, || hit.once()), 0);
    hit.check();
}

#[test]
fn a_tick_allocates_nothing() {
    let mut tick = Tick::new(ACTORS, 2);
    assert_eq!(steady_allocations(600, || tick.once()), 0);
    tick.check();
}

#[test]
fn a_tick_with_a_mark_allocates_nothing() {
    let (mut tick, mut marks) = (Tick::new(ACTORS, 2), Default::default());
    assert_eq!(steady_allocations(600, || tick.once_marked(&mut marks)), 0);
    tick.check();
}

#[test]
fn a_buff_allocates_nothing() {
    let mut buff = Buff::default();
    assert_eq!(steady_allocations(2 * ACTORS, || buff.once()), 0);
}

/// Spawns allocate, and so does a copy whose pooled buffers were those of another kind of hero.
#[test]
fn a_brawl_and_its_rollback_allocate_little() {
    let (mut brawl, mut rollback) = (Brawl::new(100, 60, 0), Rollback::new(0));
    let of_plain_ticks = steady_allocations(600, || brawl.once());
    let of_rewinds = steady_allocations(75, || {
        rollback.once();
        (0..8).for_each(|_| rollback.move_on());
    });
    brawl.check();
    assert!(of_plain_ticks < 250 && of_rewinds < 45_000, "{of_plain_ticks} and {of_rewinds}");
}

#[test]
fn a_cast_with_a_projectile_and_reactions_allocates_nothing() {
    let library = gas_tests::library(
        r#"(
        tags: ["Damage.Fire", "State.Casting"],
        attribute_sets: {"Vitals": (
            attributes: {"Health": (kind: Pool, base: 100000), "Mana": (kind: Pool, base: 100000), "Damage": (kind: Meta)},
            reactions: [(when: Received("Damage"), steps: [Modify(attribute: "Health", value: "-event.amount")])],
        )},
        effects: {"Burn": (
            tags: ["Damage.Fire"], duration: Timed(1), vars: {"heat": 2},
            period: (every: 0.5, modifiers: [(attribute: "Damage", value: "heat")]),
        )},
        abilities: {"Bolt": (cost: {"Mana": 1}, cooldown: 1, grants_tags: ["State.Casting"], steps: [
            Wait(0.2), Launch(to: "aim", speed: 20, on_hit: [Apply(effect: "Burn", on: "it")]),
        ])},
        archetypes: {"Mage": (attribute_sets: ["Vitals"], abilities: ["Bolt"])},
    )"#,
    );
    let (mut world, mage) = (World::new(&library, 1).unwrap(), library.archetype("Mage").unwrap());
    let ana = world.spawn(mage).unwrap();
    let bo = world.spawn(gas_core::Spawn::new(mage).at(gas_core::Point::new(5, 0))).unwrap();
    let bolt = library.ability("Bolt").unwrap();
    let cast = || {
        world.press(ana, bolt, Aim::from(bo)).unwrap();
        world.advance(Num::from(2));
        world.drain_events().for_each(drop);
    };
    assert_eq!(steady_allocations(50, cast), 0);
    assert_eq!(
        world.actor(bo).unwrap().attribute(library.attribute("Health").unwrap()).unwrap(),
        Num::from(100_000 - 400)
    );
}

#[test]
fn an_actor_with_five_effects_takes_under_1200_bytes() {
    let mut tick = None;
    let bytes = measure(|| tick = Some(Tick::new(ACTORS, 2))).bytes_current as usize;
    assert!(bytes / ACTORS < 1200, "{} bytes", bytes / ACTORS);
}

#[test]
fn what_a_hud_asks_allocates_nothing() {
    use std::hint::black_box;
    let mut asked = 0;
    for world in crate::duel::moments_of_a_brawl() {
        let target = world.actors().next().unwrap().id();
        let ask = |actor: gas_core::ActorView<'_>| {
            for it in actor.abilities() {
                _ = black_box((it.can_press(target), it.readiness(), it.cost().count(), it.cooldown(), it.cooling()));
                black_box((it.charges(), it.range(), it.level(), it.tooltip().pieces().count()));
                asked += 1;
            }
            actor.effects().for_each(|it| _ = black_box((it.source(), it.progress(), it.tooltip())));
            actor.runs().for_each(|it| _ = black_box(it.progress()));
            black_box((actor.tags().count(), actor.attributes().count(), actor.cues().count()));
        };
        assert_eq!(measure(|| world.actors().for_each(ask)).count_total, 0);
    }
    assert!(asked > 1000);
}

#[test]
fn bursts_of_change_do_not_swell_a_window_of_marks() {
    let library = gas_tests::library(r#"(tags: ["Wet"], archetypes: {"Speck": ()})"#);
    let (mut world, tag) = (gas_core::World::new(&library, 1).unwrap(), library.tag("Wet").unwrap());
    let specks = [(); 200].map(|()| world.spawn(library.archetype("Speck").unwrap()).unwrap());
    let mut marks = std::collections::VecDeque::new();
    let mut bytes_gained_in = |bursts: usize| {
        let play = || {
            for tick in 0..bursts * 101 {
                marks.push_back(world.mark());
                marks.drain(..marks.len().saturating_sub(30));
                world.release_marks_before(marks[0]).unwrap();
                for &on in specks.iter().filter(|_| tick % 101 == 0) {
                    world.execute(&gas_core::Command::AddTag { on, tag }).unwrap();
                }
                world.drain_events().for_each(drop);
            }
        };
        allocation_counter::measure(play).bytes_current
    };
    let (first, later) = (bytes_gained_in(3), bytes_gained_in(30));
    assert!(later < first, "{first} bytes, and then {later} more");
}
