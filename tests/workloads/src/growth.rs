//! Workloads that come in several sizes. Each returns one round of work, which checks its own result.

use gas_core::{Command, Num};

use crate::crowd::Crowd;
use crate::{RATE, drain};

/// One actor holds `effects` different effects, each with a modifier and a one-second period.
fn burdened(effects: usize) -> Crowd {
    let effect = |nth| {
        let tick = r#"period: (every: 1, modifiers: [(attribute: "Health", value: "-Power / 100")])"#;
        format!(r#""Load{nth}": (duration: Infinite, modifiers: [(attribute: "Weight", value: 1)], {tick}),"#)
    };
    let more = format!(
        r#"(attribute_sets: {{"Load": (attributes: {{"Weight": ()}})}}, effects: {{{}}},
            archetypes: {{"Bearer": (extends: "Unit", attribute_sets: ["Load"], attributes: {{"MaxHealth": 1e12}})}})"#,
        String::from_iter((0..effects).map(effect))
    );
    let mut crowd = Crowd::new(1, "Bearer", &more);
    let actor = crowd.next();
    for nth in 0..effects {
        crowd.world.advance_to(Num::from_millionths(((nth + 1) * 1_000_000 / effects) as i64));
        crowd.world.apply(actor, crowd.effect(&format!("Load{nth}")), actor).unwrap();
    }
    drain(&mut crowd.world);
    crowd
}

/// A 60 Hz tick of such an actor.
pub fn ticks_among(effects: usize) -> impl FnMut() {
    let (mut crowd, mut ticks, mut events) = (burdened(effects), 60, 0);
    move || {
        ticks += 1;
        crowd.world.advance_to(Num::tick_end(ticks, RATE));
        events += drain(&mut crowd.world);
        assert!(ticks % 60 != 0 || std::mem::take(&mut events) == effects);
    }
}

/// Adds a buff to each actor in turn, and removes it.
fn buffing(mut crowd: Crowd, buff: &str, attribute: &str, raised: i32) -> impl FnMut() + use<> {
    let (buff, attribute) = (crowd.effect(buff), crowd.attribute(attribute));
    move || {
        let (actor, world) = (crowd.next(), &mut crowd.world);
        world.apply(actor, buff, actor).unwrap();
        assert_eq!(world.actor(actor).unwrap().attribute(attribute), Ok(raised.into()));
        world.remove(actor, buff).unwrap();
        drain(world);
    }
}

/// A buff comes and goes on an actor with many other effects.
pub fn buffs_among(effects: usize) -> impl FnMut() {
    buffing(burdened(effects), "Buff", "Attack", 240)
}

/// A buff that grants the last of `names` tags, and modifies the last of as many attributes, comes and goes.
pub fn buffs_in_a_library_of(names: usize) -> impl FnMut() {
    let tags = Vec::from_iter((0..names).map(|nth| format!("Z{:03}.T{nth:05}", nth / 10)));
    let set = |nth: usize| {
        let attributes =
            String::from_iter((nth * 10..nth * 10 + 10).map(|it| format!(r#""Z{it:05}": (min: "-Power"),"#)));
        format!(r#""S{nth}": (attributes: {{{attributes}}}),"#)
    };
    let (sets, last) = (String::from_iter((0..names / 10).map(set)), format!("Z{:05}", names - 1));
    let more = format!(
        r#"(tags: {tags:?}, attribute_sets: {{{sets}}},
            effects: {{"Wide": (duration: Timed(9), grants_tags: [{:?}], modifiers: [
                (attribute: "{last}", value: 5), (attribute: "Power", value: 1),
            ])}},
            archetypes: {{"Wide": (extends: "Unit", attribute_sets: ["S{}"])}})"#,
        tags[names - 1],
        names / 10 - 1
    );
    buffing(Crowd::new(100, "Wide", &more), "Wide", &last, 5)
}

/// Gives each actor an effect, and returns the tick on which they all expire.
pub struct Expiry(Crowd);

impl Expiry {
    pub fn new(effects: usize) -> Self {
        Self(Crowd::new(effects, "Unit", ""))
    }

    pub fn prepare(&mut self) {
        let (effect, Crowd { world, order, .. }) = (self.0.effect("Fleeting"), &mut self.0);
        for &actor in &*order {
            world.apply(actor, effect, actor).unwrap();
            drain(world);
        }
        world.advance(Num::ONE - Num::tick_end(1, RATE));
    }

    pub fn once(&mut self) {
        self.0.world.advance(Num::tick_end(1, RATE));
        assert_eq!(drain(&mut self.0.world), 3 * self.0.order.len());
    }
}

/// Changes an attribute that a modifier on each of `readers` other actors reads.
pub fn changes_read_by(readers: usize) -> impl FnMut() {
    let mut crowd = Crowd::new(readers + 1, "Unit", "");
    let (leader, inspired, grow) = (crowd.next(), crowd.effect("Inspired"), crowd.effect("Grow"));
    for &reader in &crowd.order[1..] {
        crowd.world.execute(&Command::Apply { source: leader, effect: inspired.into(), on: reader }).unwrap();
        drain(&mut crowd.world);
    }
    move || {
        crowd.world.apply(leader, grow, leader).unwrap();
        assert_eq!(drain(&mut crowd.world), 1 + 2 * readers);
    }
}
