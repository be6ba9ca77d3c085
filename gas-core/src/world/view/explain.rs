//! Why an attribute has its value.

use std::fmt;

use super::{ActorView, WorldView};
use crate::formula::Formula;
use crate::handle::{ActorId, AttributeId, EffectId};
use crate::id::{ActorIx, AttributeIx};
use crate::library::{Op, Topic};
use crate::num::{Math, Num};
use crate::world::aggregate::{Aggregate, stacked};
use crate::world::event::{Refusal, Via};
use crate::world::frame::Frame;

/// Attributes that one explanation goes into. Those past it are given without their parts.
const EXPLAINED: usize = 200;

/// An attribute's value, as a tree of what makes it up. It prints as one, indented.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// Whose attribute it is. That may be another actor's, or one's that has despawned.
    pub actor: ActorId,
    /// Which attribute.
    pub attribute: AttributeId,
    name: String,
    /// Its current value.
    pub value: Num,
    /// What the modifiers start from; for a pool, its value.
    pub base: Working,
    /// Every modifier that an effect on the actor holds on it, oldest first.
    pub modifiers: Vec<Contribution>,
    /// What those come to, before the bounds.
    pub unbounded: Num,
    /// Its `min`, if it has one.
    pub min: Option<Working>,
    /// Its `max`, if it has one.
    pub max: Option<Working>,
}

/// A number, and where it comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Working {
    /// What it comes to.
    pub value: Num,
    /// As it is written, unless it is a plain number.
    pub formula: Option<String>,
    /// The attributes that the formula has read.
    pub inputs: Vec<Explanation>,
}

/// One held modifier.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contribution {
    /// The effect that holds it.
    pub effect: EffectId,
    name: String,
    /// Who applied that.
    pub source: Option<ActorId>,
    /// How it changes the value.
    pub op: Op,
    /// Its `channel`.
    pub channel: u8,
    /// The instance's stacks.
    pub stacks: u32,
    /// Its value at those stacks. The formula is that of one stack.
    pub amount: Working,
    /// Its value at one stack.
    pub each: Num,
    /// Whether it counts.
    pub standing: Standing,
}

/// Whether a held modifier counts and, if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Standing {
    /// It is part of the value.
    Counts,
    /// Its effect is suspended.
    Suspended,
    /// Its `if` is false.
    ConditionFalse,
    /// Another with the same `strongest_of` is stronger, or as strong and older.
    Outdone,
    /// An `Override` replaces the result that it is part of.
    Overridden,
}

struct Explainer<'w> {
    world: WorldView<'w>,
    /// Those that are being explained, outermost first. `base(X)` can stand in what makes up `X`.
    open: Vec<(ActorIx, AttributeIx)>,
    explained: usize,
}

impl Explainer<'_> {
    fn working(&mut self, frame: &Frame<'_>, formula: Formula) -> Working {
        let lib = self.world.lib;
        let mut evaluator = self.world.evaluator(frame).watching_all();
        let value = evaluator.formula(formula).number();
        let mut read: Vec<_> =
            evaluator.watched.iter().filter_map(|&(actor, topic)| Some((actor, topic.as_attribute()?))).collect();
        read.sort_unstable();
        read.dedup();
        read.retain(|read| read.0 != ActorIx::NOBODY && !self.open.contains(read));
        let inputs = read.into_iter().map(|(actor, attribute)| self.attribute(actor, attribute)).collect();
        Working { value, formula: Some(lib.text(formula.site)).filter(|text| text.parse::<Num>().is_err()), inputs }
    }

    fn attribute(&mut self, id: ActorIx, attribute: AttributeIx) -> Explanation {
        let (WorldView { lib, w }, own) = (self.world, Frame::own(id));
        let (actor, definition) = (&w.actors[id], &lib.attributes[attribute]);
        let (slot, base) = (actor.slot(lib, attribute), actor.base(lib, attribute));
        let mut explanation = Explanation {
            actor: w.id(id),
            attribute: lib.id(attribute),
            name: lib.name(attribute).into(),
            value: slot.current,
            base: Working { value: base, formula: None, inputs: Vec::new() },
            modifiers: Vec::new(),
            unbounded: slot.current,
            min: None,
            max: None,
        };
        self.explained += 1;
        // What has left stays as it was, whatever its formulas would give now.
        if actor.exists() && lib.layouts[actor.layout].slot(attribute).is_some() && self.explained <= EXPLAINED {
            self.open.push((id, attribute));
            explanation.base = definition.derive.map_or(explanation.base, |derive| self.working(&own, derive));
            (explanation.modifiers, explanation.unbounded) = self.modifiers(id, attribute, base);
            [explanation.min, explanation.max] =
                [definition.min, definition.max].map(|it| Some(self.working(&own, it?)));
            self.open.pop();
        }
        explanation
    }

    /// Also returns what they make of `base`.
    fn modifiers(&mut self, id: ActorIx, attribute: AttributeIx, base: Num) -> (Vec<Contribution>, Num) {
        let (WorldView { lib, w }, mut math) = (self.world, Math::default());
        let (mut aggregate, mut all, mut offered) = (Aggregate::default(), Vec::new(), Vec::new());
        for instance in &w.actors[id].effects {
            let frame = instance.loose_frame(id, Via::Itself);
            for held in lib.effects[instance.effect].modifiers.iter().filter(|held| held.attribute == attribute) {
                let (adjustment, each) = (&held.adjustment, self.working(&frame, held.adjustment.value));
                let standing = if !instance.active {
                    Standing::Suspended
                } else if !self.world.evaluator(&frame).holds(adjustment.condition) {
                    Standing::ConditionFalse
                } else {
                    aggregate.push(&mut math, adjustment, each.value, instance.stacks);
                    offered.push(all.len());
                    Standing::Outdone
                };
                all.push(Contribution {
                    effect: lib.id(instance.effect),
                    name: lib.name(instance.effect).into(),
                    source: w.somebody(instance.source),
                    op: adjustment.op,
                    channel: adjustment.channel,
                    stacks: instance.stacks,
                    each: each.value,
                    amount: Working { value: stacked(&mut math, adjustment, each.value, instance.stacks), ..each },
                    standing,
                });
            }
        }
        for (nth, overridden) in aggregate.survivors() {
            all[offered[nth]].standing = if overridden { Standing::Overridden } else { Standing::Counts };
        }
        (all, aggregate.total(&mut math, base))
    }
}

impl ActorView<'_> {
    /// Why an attribute has its value: its base, each modifier with its source, and its bounds.
    pub fn explain(self, attribute: AttributeId) -> Result<Explanation, Refusal> {
        let mut explainer = Explainer { world: self.world, open: Vec::new(), explained: 0 };
        Ok(explainer.attribute(self.actor.id, self.shown(attribute, Topic::attribute)?))
    }
}

type Namer<'n> = &'n dyn Fn(ActorId) -> String;

impl Explanation {
    /// As it prints, with the caller's names for actors.
    #[doc(hidden)]
    pub fn with_names(&self, name: Namer<'_>) -> String {
        fmt::from_fn(|f| self.print(f, self.actor, name, 0)).to_string()
    }

    fn is_plain(&self) -> bool {
        self.modifiers.is_empty() && self.base.formula.is_none() && self.base.value == self.value
    }

    /// An input says whose it is if that is not `subject`'s, and leaves out bounds that do not bind.
    fn print(&self, f: &mut fmt::Formatter<'_>, subject: ActorId, name: Namer<'_>, depth: usize) -> fmt::Result {
        let whose = if self.actor == subject { String::new() } else { format!(" of {}", name(self.actor)) };
        writeln!(f, "{:1$}{2}{whose} = {3}", "", 2 * depth, self.name, self.value)?;
        let mut line = |label: &str, working: &Working, each: Num, after: &str| {
            let formula = match &working.formula {
                Some(formula) if each == working.value => format!(" = {formula}"),
                Some(formula) => format!(" (each stack {each} = {formula})"),
                None => String::new(),
            };
            writeln!(f, "{:1$}{label} {2}{formula}{after}", "", 2 * depth + 2, working.value)?;
            working.inputs.iter().try_for_each(|input| input.print(f, subject, name, depth + 2))
        };
        if !self.is_plain() {
            line("base", &self.base, self.base.value, "")?;
        }
        for modifier in &self.modifiers {
            line(&format!("{:?}", modifier.op), &modifier.amount, modifier.each, &modifier.provenance(name))?;
        }
        for (label, bound) in [("min", &self.min), ("max", &self.max)] {
            let binds = bound.as_ref().is_some_and(|bound| bound.value == self.value && self.unbounded != self.value);
            if let Some(bound) = bound.as_ref().filter(|_| binds || depth == 0) {
                line(
                    label,
                    bound,
                    bound.value,
                    &if binds { format!(", which holds it back from {}", self.unbounded) } else { String::new() },
                )?;
            }
        }
        Ok(())
    }
}

impl Contribution {
    fn provenance(&self, name: Namer<'_>) -> String {
        let parts = [
            (self.stacks != 1).then(|| format!(" ×{}", self.stacks)),
            self.source.map(|source| format!(" from {}", name(source))),
            (self.channel != 0).then(|| format!(", channel {}", self.channel)),
        ];
        let standing = match self.standing {
            Standing::Counts => "",
            Standing::Suspended => " (suspended)",
            Standing::ConditionFalse => " (its `if` is false)",
            Standing::Outdone => " (outdone)",
            Standing::Overridden => " (overridden)",
        };
        format!(", {}{}{standing}", self.name, parts.into_iter().flatten().collect::<String>())
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.print(f, self.actor, &|actor| format!("actor {}", actor.birth_number()), 0)
    }
}
