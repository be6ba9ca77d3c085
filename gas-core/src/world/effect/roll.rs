//! Finding a few of an actor's effects among many, without looking at them all.

use std::collections::BTreeSet;

use super::Instance;
use crate::id::{AttributeIx, EffectIx};
use crate::library::{Definitions, Interests};
use crate::world::actor::{Actor, Serial, push_tightly};

/// Up to this many effects, looking at each is quicker.
const FEW: usize = 24;

/// What the rules look for among an actor's effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Heading {
    Is(EffectIx),
    Modifies(AttributeIx),
    /// It has interests.
    Listens,
    /// It has live formulas.
    Reads,
}

/// Each of an actor's instances, under each heading that fits it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Roll(BTreeSet<(Heading, Serial)>);

fn entries<'l>(lib: &'l Definitions, instance: &Instance) -> impl Iterator<Item = (Heading, Serial)> + use<'l> {
    let (definition, serial) = (&lib.effects[instance.effect], instance.serial);
    let listens = (definition.interests != Interests::NONE).then_some(Heading::Listens);
    let reads = (!definition.readers.is_empty()).then_some(Heading::Reads);
    let modifies = definition.modifiers.iter().map(|modifier| Heading::Modifies(modifier.attribute));
    modifies.chain([Heading::Is(instance.effect)]).chain(listens).chain(reads).map(move |heading| (heading, serial))
}

impl Actor {
    /// The first place, from `from` on, of an effect that may fit the heading. None that fits is passed over.
    #[inline(always)]
    pub fn next_under(&self, heading: Heading, from: usize) -> Option<usize> {
        match self.effects.len() {
            count if from >= count => None,
            ..=FEW => Some(from),
            _ => self.look_up(heading, from),
        }
    }

    #[inline(never)]
    fn look_up(&self, heading: Heading, from: usize) -> Option<usize> {
        let Some(Roll(roll)) = self.more().roll.as_deref() else { return Some(from) };
        let &(_, serial) = roll.range((heading, self.effects[from].serial)..).next().filter(|it| it.0 == heading)?;
        if self.effects[from].serial == serial { Some(from) } else { self.effect_index(serial) }
    }

    /// Those that fit the heading, and perhaps others, oldest first.
    #[inline(always)]
    pub fn under(&self, heading: Heading) -> impl Iterator<Item = &Instance> {
        let mut from = 0;
        std::iter::from_fn(move || {
            from = self.next_under(heading, from)? + 1;
            self.effects.get(from - 1)
        })
    }

    /// It must be the newest.
    #[inline(always)]
    pub fn put_on(&mut self, lib: &Definitions, instance: Instance) {
        push_tightly(&mut self.effects, instance);
        if self.effects.len() > FEW / 2 {
            self.enrol_newest(lib);
        }
    }

    #[inline(never)]
    fn enrol_newest(&mut self, lib: &Definitions) {
        if let Some(roll) = self.more.as_mut().and_then(|more| more.roll.as_mut()) {
            roll.0.extend(self.effects.last().into_iter().flat_map(|instance| entries(lib, instance)));
        } else if self.effects.len() > FEW {
            let roll = Roll(self.effects.iter().flat_map(|instance| entries(lib, instance)).collect());
            self.more_mut().roll = Some(Box::new(roll));
        }
    }

    #[inline]
    pub fn take_off(&mut self, lib: &Definitions, index: usize) -> Instance {
        if self.effects.len() > FEW / 2 {
            self.strike_off(lib, index);
        }
        self.effects.remove(index)
    }

    /// As [`Self::take_off`], for one that is of no further use.
    #[inline(always)]
    pub fn drop_effect(&mut self, lib: &Definitions, index: usize) {
        if index + 1 == self.effects.len() && index < FEW / 2 {
            self.effects.truncate(index);
        } else {
            self.take_off(lib, index);
        }
    }

    /// The roll outlasts its need by a margin, so that one effect's coming and going does not rebuild it each time.
    #[inline(never)]
    fn strike_off(&mut self, lib: &Definitions, index: usize) {
        let Some(more) = &mut self.more else { return };
        more.roll.take_if(|_| self.effects.len() <= FEW / 2 + 1);
        if let Some(roll) = &mut more.roll {
            entries(lib, &self.effects[index]).for_each(|entry| _ = roll.0.remove(&entry));
        }
    }
}
