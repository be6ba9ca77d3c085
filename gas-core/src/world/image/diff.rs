//! The first thing in which two worlds differ.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use super::{Image, Save};
use crate::geometry::Point;
use crate::handle::ActorId;
use crate::id::ActorIx;
use crate::library::{Kind, Name};
use crate::num::Num;
use crate::world::World;

/// Where two worlds first differ. It prints as `actor 2 (Mage), attributes.Health.value: 80 against 95`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The first actor that differs. `None` if it is something of the world's own, such as `time`.
    pub actor: Option<ActorId>,
    /// The path to the field, as [`Save::to_ron`] spells it.
    pub field: String,
    /// What this world has there, and what the other has.
    pub values: [String; 2],
    archetype: Option<Name>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.actor, &self.archetype) {
            (Some(actor), Some(archetype)) => write!(f, "actor {} ({archetype}), ", actor.birth_number())?,
            (Some(actor), None) => write!(f, "actor {}, ", actor.birth_number())?,
            (None, _) => {}
        }
        write!(f, "{}: {} against {}", self.field, self.values[0], self.values[1])
    }
}

pub(super) struct Discrepancy {
    path: String,
    values: [String; 2],
}

impl Discrepancy {
    pub fn of<T: Serialize>(sides: [Option<&T>; 2]) -> Self {
        const LONGEST: usize = 80;
        let shown = |side: Option<&T>| match side.and_then(|side| ron::to_string(side).ok()) {
            Some(text) if text.len() > LONGEST => format!("{}…", &text[..text.floor_char_boundary(LONGEST)]),
            text => text.unwrap_or_else(|| "nothing".into()),
        };
        Self { path: String::new(), values: sides.map(|side| shown(side).replace('"', "")) }
    }

    pub fn within(self, field: impl fmt::Display) -> Self {
        let dot = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        Self { path: format!("{field}{dot}{}", self.path), ..self }
    }
}

pub(super) trait Compare: Serialize {
    fn discrepancy(&self, other: &Self) -> Option<Discrepancy>;
}

macro_rules! compared_whole {
    ($($kind:ty),*) => {$(
        impl Compare for $kind {
            fn discrepancy(&self, other: &Self) -> Option<Discrepancy> {
                (self != other).then(|| Discrepancy::of([Some(self), Some(other)]))
            }
        }
    )*};
}
pub(super) use compared_whole;

compared_whole!(bool, u8, u32, u64, Num, Point, Name, ActorIx, Kind, [(Num, Point); 2], (Name, u32, Num));
compared_whole!((ActorIx, Name, u64), BTreeMap<(Kind, Name), [u64; 2]>);

impl<A: Compare, B: Compare> Compare for (A, B) {
    fn discrepancy(&self, other: &Self) -> Option<Discrepancy> {
        self.0.discrepancy(&other.0).or_else(|| self.1.discrepancy(&other.1))
    }
}

fn either<T: Compare>(left: Option<&T>, right: Option<&T>) -> Option<Discrepancy> {
    match (left, right) {
        (Some(left), Some(right)) => left.discrepancy(right),
        (None, None) => None,
        _ => Some(Discrepancy::of([left, right])),
    }
}

impl<T: Compare> Compare for Option<T> {
    fn discrepancy(&self, other: &Self) -> Option<Discrepancy> {
        either(self.as_ref(), other.as_ref())
    }
}

impl<T: Compare> Compare for Vec<T> {
    fn discrepancy(&self, other: &Self) -> Option<Discrepancy> {
        (0..self.len().max(other.len()))
            .find_map(|at| Some(either(self.get(at), other.get(at))?.within(format_args!("[{at}]"))))
    }
}

impl<T: Compare> Compare for BTreeMap<Name, T> {
    fn discrepancy(&self, other: &Self) -> Option<Discrepancy> {
        let names: BTreeSet<&Name> = self.keys().chain(other.keys()).collect();
        names.into_iter().find_map(|name| Some(either(self.get(name), other.get(name))?.within(name)))
    }
}

impl super::records::Actor {
    fn differs_in(&self, Discrepancy { path, values }: Discrepancy) -> Difference {
        let actor = ActorId { birth: self.id, check: self.check }.somebody();
        Difference { actor, field: path, values, archetype: self.archetype.clone() }
    }

    pub fn diff(&self, other: &Self) -> Option<Difference> {
        (self != other).then(|| self.discrepancy(other)).flatten().map(|discrepancy| self.differs_in(discrepancy))
    }
}

impl Image {
    fn first_actor_that_differs(&self, other: &Self) -> Option<Difference> {
        let ids: BTreeSet<ActorIx> = self.actors.iter().chain(&other.actors).map(|actor| actor.id).collect();
        ids.into_iter().find_map(|id| {
            let [left, right] = [self, other].map(|image| image.actor(id));
            match left.zip(right) {
                Some((left, right)) => left.diff(right),
                None => {
                    Some(left.or(right)?.differs_in(left.is_some().discrepancy(&right.is_some())?.within("exists")))
                }
            }
        })
    }

    pub fn actor(&self, id: ActorIx) -> Option<&super::records::Actor> {
        self.actors.binary_search_by_key(&id, |actor| actor.id).ok().map(|at| &self.actors[at])
    }
}

impl Save {
    /// As [`World::diff`], for two saves.
    pub fn diff(&self, other: &Self) -> Option<Difference> {
        let (left, right) = (&*self.0, &*other.0);
        let of_the_world = || {
            let Discrepancy { path, values } = left.world.discrepancy(&right.world)?;
            Some(Difference { actor: None, field: path, values, archetype: None })
        };
        // Worlds at different times differ in many ways, but that is the one to tell.
        let same_time = left.world.time == right.world.time;
        same_time.then(|| left.first_actor_that_differs(right)).flatten().or_else(of_the_world)
    }
}

impl World {
    /// The first actor and field in which the two differ, or `None` if they are in the same state.
    pub fn diff(&self, other: &Self) -> Option<Difference> {
        self.save().diff(&other.save())
    }
}
