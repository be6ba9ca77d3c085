//! Events that leave no state behind, as they are sent: one-off cues, and asks to start a local ability.

use serde::{Deserialize, Serialize};

use super::{LocalStart, numbered};
use crate::geometry::Point;
use crate::handle::{ActorId, Definition};
use crate::id::{AbilityIx, ActorIx, EffectIx, Id, SetIx, TagIx};
use crate::library::Definitions;
use crate::num::Num;
use crate::world::World;
use crate::world::event::{Cause, CueMoment, Event, EventKind, Via};
use crate::world::origin::Origin;

/// Definitions go by their numbers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flash {
    /// Who it happened to.
    pub actor: ActorId,
    /// A birth number.
    pub source: u32,
    /// The signature of the input behind it, or 0.
    pub input: u32,
    ability: Option<u32>,
    effect: Option<u32>,
    set: Option<u32>,
    via: Via,
    what: What,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum What {
    Cue { tag: u32, amount: Num, at: Option<Point> },
    Guide { tag: u32, path: Box<[Point]> },
    Ask { ability: u32, start: LocalStart },
}

fn number(lib: &Definitions, id: impl Definition) -> Option<u32> {
    lib.number(id).map(|number| number.index() as u32)
}

impl Flash {
    /// Whether it is for the actor's player alone.
    pub fn is_private(&self) -> bool {
        matches!(self.what, What::Ask { .. })
    }

    /// The definitions that it tells of, and those behind it.
    pub fn definitions(&self) -> [Option<u32>; 4] {
        match self.what {
            What::Cue { tag, .. } | What::Guide { tag, .. } => [Some(tag), None, self.ability, self.effect],
            What::Ask { ability, .. } => [None, Some(ability), self.ability, self.effect],
        }
    }
}

#[doc(hidden)]
impl World {
    pub fn flash_of(&self, Event { actor, cause, kind, .. }: &Event) -> Option<Flash> {
        let lib = &*self.library.0;
        let what = match *kind {
            EventKind::Cue { tag, moment: CueMoment::Executed, amount, at } => {
                What::Cue { tag: number(lib, tag)?, amount, at }
            }
            EventKind::Guide { tag, ref path } => What::Guide { tag: number(lib, tag)?, path: path.clone() },
            EventKind::AskedOfOwner { ability, ref start } => {
                What::Ask { ability: number(lib, ability)?, start: start.clone() }
            }
            _ => return None,
        };
        let Cause { ability, effect, set, via, source, input } = *cause;
        let (ability, effect) = (ability.and_then(|it| number(lib, it)), effect.and_then(|it| number(lib, it)));
        Some(Flash {
            actor: *actor,
            source: source.birth.0,
            input,
            ability,
            effect,
            set: set.and_then(|it| number(lib, it)),
            via,
            what,
        })
    }

    /// `None` if it does not fit the library.
    pub fn event_of(&self, flash: &Flash, time: Num) -> Option<Event> {
        let (lib, &Flash { actor, source, input, ability, effect, set, via, ref what }) = (&*self.library.0, flash);
        let tag = |tag| numbered::<TagIx>(lib, tag).map(|tag| lib.id(tag));
        let kind = match *what {
            What::Cue { tag: cue, amount, at } => {
                EventKind::Cue { tag: tag(cue)?, moment: CueMoment::Executed, amount, at }
            }
            What::Guide { tag: cue, ref path } => EventKind::Guide { tag: tag(cue)?, path: path.clone() },
            What::Ask { ability, ref start } => {
                EventKind::AskedOfOwner { ability: lib.id(numbered::<AbilityIx>(lib, ability)?), start: start.clone() }
            }
        };
        let ability = ability.and_then(|it| numbered::<AbilityIx>(lib, it));
        let (effect, set) =
            (effect.and_then(|it| numbered::<EffectIx>(lib, it)), set.and_then(|it| numbered::<SetIx>(lib, it)));
        let cause = Cause { input, ..self.view().cause(Origin { source: ActorIx(source), ability, effect, set, via }) };
        Some(Event { time, cause, kind, actor })
    }
}

#[doc(hidden)]
impl Cause {
    /// The [signature](crate::Command::Sign) of the input behind it, or 0.
    pub fn input(&self) -> u32 {
        self.input
    }
}
