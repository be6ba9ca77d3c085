//! Two actors on a stage, for the tests of what a game asks of a world.

use gas_core::{AbilityId, AbilityView, ActorId, ActorView, Apply, AttributeId, EffectId, EventKind, Library, Num};
use gas_core::{Point, Spawn, World};
use gas_tests::in_repository;

/// `tests/cases/base.ron` and one more file.
pub fn with_base(text: &str) -> Library {
    Library::builder().path(in_repository("tests/cases/base.ron")).source("test.ron", text).build().unwrap()
}

/// Two of the archetype `Mage`, 5 apart.
pub struct Duel {
    pub world: World,
    pub ana: ActorId,
    pub bo: ActorId,
}

impl Duel {
    pub fn new(text: &str) -> Self {
        Self::of(&with_base(text))
    }

    pub fn of(library: &Library) -> Self {
        Self::within(World::new(library, 1).unwrap())
    }

    pub fn within(mut world: World) -> Self {
        let mage = world.library().archetype("Mage").unwrap();
        let [ana, bo] = [0, 5].map(|x| world.spawn(Spawn::new(mage).at(Point::new(x, 0))).unwrap());
        world.drain_events().for_each(drop);
        Self { world, ana, bo }
    }

    pub fn ana(&self) -> ActorView<'_> {
        self.world.actor(self.ana).unwrap()
    }

    /// As ana has it.
    pub fn ability(&self, name: &str) -> AbilityView<'_> {
        self.ana().ability(AbilityId::named(name)).unwrap()
    }

    pub fn value(&self, actor: ActorId, attribute: &str) -> Num {
        self.world.actor(actor).unwrap().attribute(AttributeId::named(attribute)).unwrap()
    }

    /// Ana presses it, at bo.
    pub fn press(&mut self, name: &str) {
        self.world.press(self.ana, AbilityId::named(name), self.bo).unwrap();
    }

    /// Bo applies it to ana.
    pub fn apply(&mut self, name: &str) {
        self.world.apply(self.bo, effect(name), self.ana).unwrap();
    }

    pub fn wait(&mut self, seconds: &str) {
        self.world.advance(crate::num(seconds));
    }

    pub fn events(&mut self) -> Vec<EventKind> {
        self.world.drain_events().map(|event| event.kind).collect()
    }
}

pub fn effect(name: &str) -> Apply {
    Apply::new(EffectId::named(name))
}

/// The arena's bots in a fight, as it stands every 0.7 s for half a minute.
pub fn moments_of_a_brawl() -> impl Iterator<Item = World> {
    let mut world = gas_workloads::Brawl::new(16, 1, 0).world().clone();
    (0..43).map(move |_| {
        world.advance(crate::num("0.7"));
        world.drain_events().for_each(drop);
        world.clone()
    })
}
