//! Restoring variables, and the contexts that hold them.

use std::collections::BTreeMap;

use super::{Restorer, saved};
use crate::formula::{Type, Value};
use crate::id::TagIx;
use crate::library::{Kind, Name, Program, VariableDef, When};
use crate::tag::TagSet;
use crate::world::event::Via;
use crate::world::frame::{Context, Locals};
use crate::world::image::Remedy;
use crate::world::image::repair::UNDEFINED;
use crate::world::origin::Origin;
use crate::world::signal::Signal;

impl Restorer<'_> {
    /// With ancestors.
    pub(super) fn tags(&mut self, names: &[Name]) -> TagSet {
        let lib = self.lib;
        names.iter().filter_map(|name| self.wanted(name)).flat_map(|tag: TagIx| lib.tags[tag].lineage.iter()).collect()
    }

    /// `None`, after a report, if the variable `owner.name` has no place or holds another type now.
    fn value(&mut self, [owner, name]: [&str; 2], value: &saved::Value, kind: Option<Type>) -> Option<Value> {
        let value = match *value {
            saved::Value::Nothing | saved::Value::Withheld => Value::Nothing,
            saved::Value::Number(number) => number.into(),
            saved::Value::Boolean(truth) => truth.into(),
            saved::Value::Actor(actor) => self.id(actor).somebody().map_or(Value::Nothing, Value::Actor),
            saved::Value::Point(point) => self.point(point).into(),
            saved::Value::Effect(ref effect) => self.wanted(effect).map_or(Value::Nothing, Value::Effect),
            saved::Value::Ability(ref ability) => self.wanted(ability).map_or(Value::Nothing, Value::Ability),
        };
        let fits = kind.is_some_and(|kind| [kind, Type::Unknown].contains(&value.kind()));
        if !fits {
            self.report("variable", &format!("{owner}.{name}"), if kind.is_some() { Remedy::Reset } else { UNDEFINED });
        }
        fits.then_some(value)
    }

    /// Also returns the slots to work out afresh: those that are new, and those that follow an edit.
    pub(super) fn variables<'v>(
        &mut self,
        owner: &str,
        definitions: &[VariableDef],
        saved: impl Iterator<Item = (&'v Name, &'v saved::Value, bool)>,
    ) -> (Vec<Value>, Vec<u32>) {
        let (lib, mut values) = (self.lib, vec![Value::Nothing; definitions.len()]);
        // For each that the save has, whether its value stands.
        let mut stands = vec![None; definitions.len()];
        for (name, value, pristine) in saved {
            let slot = lib.renames.variable_among(name, definitions.iter().map(|it| it.name.as_str()));
            let value = self.value([owner, name], value, slot.map(|slot| definitions[slot].kind));
            let Some(slot) = slot else { continue };
            let fixed = || definitions[slot].initial.is_some_and(|initial| lib.is_fixed(initial.root));
            stands[slot] = Some(value.is_some() && !(pristine && self.assets_are_edited() && fixed()));
            values[slot] = value.unwrap_or_default();
        }
        for (definition, _) in definitions.iter().zip(&stands).filter(|it| it.0.initial.is_none() && it.1.is_none()) {
            self.report("parameter", &format!("{owner}.{}", definition.name), Remedy::Reset);
        }
        (values, (0..).zip(stands).filter(|it| it.1 != Some(true)).map(|it| it.0).collect())
    }

    pub(super) fn kept_variables(
        &mut self,
        owner: &str,
        definitions: &[VariableDef],
        saved: &BTreeMap<Name, saved::Variable>,
    ) -> (Vec<Value>, Vec<u32>) {
        self.variables(owner, definitions, saved.iter().map(|(name, it)| (name, &it.value, it.pristine)))
    }

    /// Also returns the slots that were given a value.
    pub(super) fn locals(&mut self, program: &Program, saved: &saved::Locals) -> (Locals, Vec<u32>) {
        let (renames, mut locals, mut given) = (&self.lib.renames, Locals::EMPTY, Vec::new());
        for (name, value) in &saved.values {
            let slot = program.slot(name, renames);
            let value = self.value([&program.name, name], value, slot.map(|slot| program.locals[slot as usize].kind));
            if let Some((slot, value)) = slot.zip(value) {
                locals.set(slot, value);
                given.push(slot);
            }
        }
        let pending =
            saved.pending.iter().filter_map(|(index, actor)| Some((program.slot(index, renames)?, self.id(*actor))));
        locals.pending = pending.collect();
        locals.visited = self.sorted_ids(&saved.visited);
        (locals, given)
    }

    /// Also returns the slots of the locals that were given a value.
    pub(super) fn context(&mut self, program: &Program, saved: &saved::Context) -> (Context, Vec<u32>) {
        let (locals, given) = self.locals(program, &saved.locals);
        let mut context = Context {
            level: saved.level,
            began: self.time(saved.began),
            target: self.id(saved.target),
            aim: self.point(saved.aim),
            locals,
            event: saved.event.as_ref().map(|event| self.signal(event)).unwrap_or_default(),
            tags: self.tags(&saved.tags),
            withheld: self.is_sighting && program.is_secretive,
            ..Context::default()
        };
        let of_effect = program.kind == Kind::Effect;
        self.require(saved.instance.is_some() == of_effect, "an effect's steps lack its instance, or others have one");
        if let Some(instance) = &saved.instance {
            let variables = instance.variables.iter().map(|(name, value)| (name, value, false));
            context.own = self.variables(&program.name, self.lib.variables_of(program), variables).0.into();
            (context.source, context.stacks) = (self.id(instance.source), instance.stacks);
            (context.expires, context.fraction) = (self.time(instance.expires), instance.fraction);
        }
        (context, given)
    }

    pub(in crate::world::image) fn signal(&mut self, saved: &saved::Signal) -> Signal {
        let saved::Signal {
            source,
            target,
            ref ability,
            ref effect,
            ref tags,
            amount,
            raw,
            applied,
            old,
            new,
            duration,
            aim,
        } = *saved;
        let cause = self.cause(&saved::Cause {
            source,
            ability: ability.clone(),
            effect: effect.clone(),
            via: saved::Via::Command,
        });
        let plain = Signal::new(When::default(), self.id(target), cause.into());
        Signal { tags: self.tags(tags), amount, raw, applied, old, new, duration, aim: self.point(aim), ..plain }
    }

    pub(super) fn cause(&mut self, saved: &saved::Cause) -> Origin {
        let set = if let saved::Via::Set(name) = &saved.via { self.lib.find(name) } else { None };
        let via = if set.is_some() { Via::Set } else { saved.via.restored() };
        let (ability, effect) = (self.mentioned(saved.ability.as_ref()), self.mentioned(saved.effect.as_ref()));
        Origin { source: self.id(saved.source), ability, effect, set, via }
    }
}
