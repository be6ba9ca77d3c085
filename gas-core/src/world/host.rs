//! What a game has bound to a library, and whether the two fit.

use std::fmt;
use std::sync::Arc;

use super::Library;
use super::extension::{Extensions, Handler, Provided};
use crate::handle::ValueType;
use crate::id::{ExtensionIx, Id};
use crate::library::{Definitions, Kind};

/// Something that a game's code uses. `gas_macros::assets!` writes these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each holds the name of a definition of its kind")]
pub enum Need {
    Tag(&'static str),
    Attribute(&'static str),
    AttributeSet(&'static str),
    /// With all its `params`.
    Effect(&'static str, &'static [(&'static str, ValueType)]),
    Ability(&'static str),
    Archetype(&'static str),
    Graph(&'static str),
    Extension(&'static str),
}

/// The game's code and the assets do not fit. It prints a line for each way in which they do not.
#[derive(Clone, PartialEq, Eq)]
pub struct Mismatch(pub(super) Vec<String>);

impl Mismatch {
    /// Each as a sentence that names the definition.
    pub fn problems(&self) -> &[String] {
        &self.0
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("\n"))
    }
}

impl fmt::Debug for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Mismatch {}

#[derive(Clone, Default)]
pub(crate) struct Host {
    extensions: Extensions,
    needs: Vec<Need>,
    /// Whether an extension that the game does not provide is left to its stand-in.
    stand_ins: bool,
    // The rest follows from those and the definitions.
    handlers: Vec<Option<Handler>>,
    problems: Vec<String>,
}

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.extensions.fmt(f)
    }
}

impl Need {
    fn unmet(self, lib: &Definitions) -> Option<String> {
        let (kind, name) = match self {
            Self::Tag(name) => (Kind::Tag, name),
            Self::Attribute(name) => (Kind::Attribute, name),
            Self::AttributeSet(name) => (Kind::AttributeSet, name),
            Self::Effect(name, _) => (Kind::Effect, name),
            Self::Ability(name) => (Kind::Ability, name),
            Self::Archetype(name) => (Kind::Archetype, name),
            Self::Graph(name) => (Kind::Graph, name),
            Self::Extension(name) => (Kind::Extension, name),
        };
        if lib.manifest.listed(kind).binary_search_by(|entry| entry.0.as_str().cmp(name)).is_err() {
            return Some(format!("the game was built with the {} `{name}`, which these assets lack", kind.noun()));
        }
        let (Self::Effect(_, params), Some(effect)) = (self, lib.names.effects.id(name)) else { return None };
        let variables = &lib.effects[effect].variables;
        let has = |&(param, kind): &(&str, _)| variables.iter().any(|it| it.name == param && it.kind.public() == kind);
        let lost = params.iter().find(|param| !has(param)).map(|param| param.0);
        let mut needed = variables.iter().filter(|it| it.initial.is_none()).map(|it| it.name.as_str());
        let changed = lost.or_else(|| needed.find(|&it| params.iter().all(|param| param.0 != it)))?;
        Some(format!("the parameter `{changed}` of the effect `{name}` is not as it was when the game was built"))
    }
}

impl Host {
    pub fn bind(mut self, lib: &Definitions) -> Arc<Self> {
        (self.handlers, self.problems) = (Vec::new(), self.needs.iter().filter_map(|need| need.unmet(lib)).collect());
        for (extension, name) in lib.names.extensions.iter() {
            let (declared, provided) = (lib.extensions[extension].signature(), self.extensions.0.get(&name.into()));
            let problem = match provided {
                Some(Provided { signature, .. }) if *signature != declared => {
                    Some(format!("the game provides {signature}"))
                }
                None if !self.stand_ins => Some("the game does not provide it".into()),
                _ => None,
            };
            self.handlers.push(provided.filter(|_| problem.is_none()).map(|provided| provided.handler.clone()));
            self.problems
                .extend(problem.map(|problem| format!("the assets declare `{name}` as {declared}, but {problem}")));
        }
        Arc::new(self)
    }

    pub fn handler(&self, extension: ExtensionIx) -> Option<&Handler> {
        self.handlers[extension.index()].as_ref()
    }
}

impl Library {
    fn rebound(&self, change: impl FnOnce(&mut Host)) -> Self {
        let mut host = Host::clone(&self.1);
        change(&mut host);
        Self(self.0.clone(), host.bind(&self.0))
    }

    /// The same assets with the game's Rust. A world, a load, a replay or a scenario of this library then uses it, and a
    /// reload keeps it.
    #[must_use]
    pub fn with_extensions(&self, extensions: Extensions) -> Self {
        self.rebound(|host| host.extensions.0.extend(extensions.0))
    }

    /// The same assets, with each extension that the game does not provide left to its `stand_in`, as in a scenario.
    #[must_use]
    pub fn with_stand_ins(&self) -> Self {
        self.rebound(|host| host.stand_ins = true)
    }

    /// The same assets, with a note of what the game's code uses. A world refuses a library that lacks any of it, also
    /// at a reload.
    #[must_use]
    pub fn needing(&self, needs: &[Need]) -> Self {
        self.rebound(|host| host.needs.extend(needs))
    }

    /// Whether a world can be made of it.
    ///
    /// # Errors
    /// If an extension is missing or of other types, or something that the game [needs](Library::needing) is.
    pub fn check(&self) -> Result<(), Mismatch> {
        if self.1.problems.is_empty() { Ok(()) } else { Err(Mismatch(self.1.problems.clone())) }
    }

    /// With what was bound to `earlier`, where it has nothing of its own.
    pub(crate) fn bound_as(&self, earlier: &Self) -> Self {
        self.rebound(|host| {
            for (name, provided) in &earlier.1.extensions.0 {
                host.extensions.0.entry(*name).or_insert_with(|| provided.clone());
            }
            host.stand_ins |= earlier.1.stand_ins;
            if host.needs.is_empty() {
                host.needs.clone_from(&earlier.1.needs);
            }
        })
    }
}
