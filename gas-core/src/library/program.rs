//! Each definition's share of the library's steps, so that a save can say where a run stands without the library's
//! own numbering.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Definitions, Kind, Name, Pc, Renames, Step, VariableDef, Verb};
use crate::formula::Type;

#[derive(Debug)]
pub(crate) struct Program {
    /// An ability, effect, attribute set or scenario.
    pub kind: Kind,
    pub name: Name,
    pub steps: Range<Pc>,
    /// Of its steps, with the routines that they call: once as written, and once with names as they first were. Steps
    /// that share either have not changed, so a rename may be declared, and later taken out.
    pub digests: [u64; 2],
    pub locals: Vec<Local>,
    pub slots: BTreeMap<Name, u32>,
    /// The steps that a world can be left at, in order: waits, montages, moves and launches.
    pub stops: Vec<Pc>,
    /// Whether the server keeps what its steps know to itself.
    pub is_secretive: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Local {
    /// As written, with `Call.` before it if it is an argument, and `#2` and so on after it where it repeats.
    pub name: Name,
    pub kind: Type,
}

impl Step {
    pub fn is_stop(&self) -> bool {
        matches!(self, Self::Wait(_) | Self::StartMontage(_))
            || matches!(self.verb(), Some(Verb::Move { .. } | Verb::Launch(_)))
    }

    pub fn verb(&self) -> Option<&Verb> {
        if let Self::Act(action) = self { Some(&action.verb) } else { None }
    }
}

impl Program {
    /// That of the local that has this name, or used to have it.
    pub fn slot(&self, name: &str, renames: &Renames) -> Option<u32> {
        let renamed = || {
            let word = name.rfind('.').map_or(0, |dot| dot + 1)..name.find('#').unwrap_or(name.len());
            let current = renames.current(Kind::Variable, name.get(word.clone())?)?;
            self.slots.get(&(Name::from(&name[..word.start]) + &current + &name[word.end..]))
        };
        self.slots.get(name).or_else(renamed).copied()
    }

    pub fn stop_number(&self, pc: Pc) -> u32 {
        self.stops.partition_point(|&stop| stop < pc) as u32
    }
}

impl Definitions {
    /// The `params` and `vars` of its effect or ability.
    pub fn variables_of(&self, program: &Program) -> &[VariableDef] {
        match program.kind {
            Kind::Effect => self.names.effects.id(&program.name).map_or(&[], |id| &self.effects[id].variables),
            Kind::Ability => self.names.abilities.id(&program.name).map_or(&[], |id| &self.abilities[id].variables),
            _ => &[],
        }
    }

    pub fn program_at(&self, pc: Pc) -> &Program {
        &self.programs[self.programs.partition_point(|program| program.steps.start <= pc) - 1]
    }

    /// That of the definition that has this name, or used to have it.
    pub fn program(&self, kind: Kind, name: &str) -> Option<&Program> {
        let named = |name: Name| self.program_places.get(&(kind, name));
        named(name.into()).or_else(|| named(self.renames.current(kind, name)?)).map(|&place| &self.programs[place])
    }

    pub fn steps_of(&self, kind: Kind, name: &str) -> Range<Pc> {
        self.program(kind, name).map_or(0..0, |program| program.steps.clone())
    }
}
