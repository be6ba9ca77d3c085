//! All that is true of an actor, read from the world in a form that time alone does not change.

use gas_core::{
    AbilityId, AbilityView, ActorView, AttributeId, EffectId, Library, Num, Obstacle, Point, ProjectileId, Refusal,
    TagId,
};
use serde::Serialize;

use super::cast::Cast;
use super::values::{Number, Place, Words, place};
use crate::refusal::refusal_in_brief;

/// What a fact is about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Body,
    Course,
    Attribute(AttributeId),
    Tag(TagId),
    Effect(EffectId),
    Cooldown(EffectId),
    Ability(AbilityId),
    Run(AbilityId),
    Flight,
}

/// Tells apart facts of one topic that hold at once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Which {
    Only,
    Nth(u64),
    Projectile(ProjectileId),
}

pub type Key = (Topic, Which);

/// `page/types.js` names the fields.
#[derive(Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Fact {
    Body(Number, Number),
    Way(Vec<(Number, Place)>),
    Attribute(Number, Number),
    Tag(u32),
    Effect(u32, Option<usize>, Number, bool, Option<Number>),
    Ability(Number, u32, u32, Option<usize>, Option<Number>),
    Run(Number, Option<usize>, Option<Number>),
}

impl Topic {
    pub fn kind_and_name(self, library: &Library) -> (&'static str, &str) {
        match self {
            Self::Body => ("body", ""),
            Self::Course => ("course", ""),
            Self::Flight => ("flight", ""),
            Self::Attribute(id) => ("attribute", library.name(id)),
            Self::Tag(id) => ("tag", library.name(id)),
            Self::Effect(id) => ("effect", library.name(id)),
            Self::Cooldown(id) => ("cooldown", library.name(id)),
            Self::Ability(id) => ("ability", library.name(id)),
            Self::Run(id) => ("run", library.name(id)),
        }
    }
}

pub struct Reader<'r> {
    pub library: &'r Library,
    pub cast: &'r mut Cast,
    pub words: &'r mut Words,
    /// From the world's time to the page's.
    pub shift: Num,
    /// In the page's time.
    pub now: Num,
}

impl Reader<'_> {
    pub fn way(&self, corners: impl IntoIterator<Item = (Num, Point)>) -> Fact {
        Fact::Way(corners.into_iter().map(|(time, at)| (Number(time + self.shift), place(at))).collect())
    }

    fn after(&self, seconds: Num) -> Number {
        Number(self.now + seconds)
    }

    pub fn read(&mut self, actor: ActorView<'_>, facts: &mut Vec<(Key, Fact)>) {
        let mut only = |topic, fact| facts.push(((topic, Which::Only), fact));
        only(Topic::Body, Fact::Body(Number(actor.team()), Number(actor.radius())));
        only(Topic::Course, self.way(actor.course()));
        for (id, value) in actor.attributes() {
            only(Topic::Attribute(id), Fact::Attribute(Number(value), Number(actor.base(id).unwrap_or(value))));
        }
        actor.tags().for_each(|(id, count)| only(Topic::Tag(id), Fact::Tag(count)));
        actor.abilities().for_each(|ability| only(Topic::Ability(ability.id()), self.ability(ability)));
        for it in actor.effects() {
            let topic = if it.is_cooldown() { Topic::Cooldown(it.effect()) } else { Topic::Effect(it.effect()) };
            let source = it.source().map(|source| self.cast.number(source));
            let ends = it.progress().map(|progress| self.after(progress.remaining));
            let fact = Fact::Effect(it.stacks(), source, Number(it.level()), it.is_active(), ends);
            facts.push(((topic, Which::Nth(it.serial())), fact));
        }
        for (nth, run) in actor.runs().enumerate() {
            let older = actor.runs().take(nth).filter(|other| other.ability() == run.ability()).count();
            let target = run.target().map(|target| self.cast.number(target));
            let wait_ends = run.progress().map(|progress| self.after(progress.remaining));
            let fact = Fact::Run(Number(self.now - run.elapsed()), target, wait_ends);
            facts.push(((Topic::Run(run.ability()), Which::Nth(older as u64)), fact));
        }
    }

    fn ability(&mut self, ability: AbilityView<'_>) -> Fact {
        let (obstacle, charges) = (ability.readiness().err(), ability.charges());
        let mut words = |refusal: Refusal| self.words.number(&refusal_in_brief(self.library, refusal));
        let why = obstacle.map(|obstacle| words(obstacle.refusal));
        let clears = obstacle.and_then(|Obstacle { clears_in, .. }| clears_in).map(|seconds| self.after(seconds));
        Fact::Ability(Number(ability.level()), charges.left, charges.max, why, clears)
    }
}
