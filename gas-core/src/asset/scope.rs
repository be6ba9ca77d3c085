//! What names mean, and what is allowed, at the place being compiled.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Compiler;
use super::tree::Word;
use crate::diagnostic::Span;
use crate::formula::{EventField, Node, Type, Variable};
use crate::id::{AbilityIx, EffectIx, NodeIx};
use crate::library::{Commit, Instancing, Interests, Kind, Local, Name, Pc, SignalKind, When};

/// Names that mean the same everywhere, so that nothing may be called by one. Another would break assets that use it.
pub(super) const BUILT_IN_NAMES: [&str; 16] = [
    "self",
    "source",
    "target",
    "aim",
    "level",
    "elapsed",
    "stacks",
    "remaining",
    "fraction",
    "event",
    "it",
    "index",
    "impact",
    "time",
    "true",
    "false",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Place {
    /// A figure that is fixed at load.
    #[default]
    Constant,
    /// An attribute's formula, or a set's reaction.
    Actor,
    Effect {
        effect: EffectIx,
        instant: bool,
    },
    Ability {
        ability: AbilityIx,
        instancing: Instancing,
        local_only: bool,
    },
    /// An ability's `charges` or `queue`, which are needed without a run.
    AbilityFigure,
    Script,
    /// A function or routine that nothing uses. It is checked as far as that can be done without a caller.
    Unused,
}

/// Which list of steps of its place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Block {
    /// An ability's `steps` or a scenario's `script`.
    #[default]
    Main,
    /// A hook or tick of something that is still there.
    Hook,
    /// A hook of something that has ended.
    LastRites,
    Reaction(When),
    /// A reaction whose signal is misspelt, so that nothing in it is blamed for not fitting.
    ReactionToAnything,
    Projectile,
}

/// A compiled part of a formula.
#[derive(Clone, Copy, Debug)]
pub(super) struct Typed {
    pub node: NodeIx,
    pub kind: Type,
    pub span: Span,
    /// Set if it is nothing but an effect's parameter, whose type its uses help to find.
    pub parameter: Option<(EffectIx, u32)>,
}

#[derive(Clone, Debug)]
pub(super) struct Binding {
    pub name: Rc<str>,
    /// Where the name is given. Empty for a built-in one.
    pub declared: Span,
    pub value: Typed,
    /// Where `Set` writes, if it may.
    pub variable: Option<Variable>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    pub place: Place,
    pub block: Block,
    /// Variables, which last from their first `Set` on.
    pub variables: Vec<Binding>,
    /// Names that last for one loop, call or filter, innermost last.
    pub lexical: Vec<Binding>,
    pub locals: Vec<Local>,
    /// How many locals have each name.
    namesakes: BTreeMap<Name, u32>,
    /// Of the steps so far.
    pub digests: [u64; 2],
    /// How many of the first locals an ability keeps between runs.
    pub kept: u32,
    /// The heads of the loops around the step at hand.
    pub loops: Vec<Pc>,
    pub nesting: usize,
    pub in_reaction: bool,
    /// Set in a description that may quote values.
    pub described: Option<super::notes::Described>,
    pub found: Findings,
}

/// What compiling a definition's formulas and steps has shown about it.
#[derive(Clone, Debug, Default)]
pub(super) struct Findings {
    /// Checked at the end, when all the signals that can stand behind `event` are known. `None` is `event.has`.
    pub event_uses: Vec<(Option<EventField>, Span)>,
    pub signals: Vec<SignalKind>,
    pub awaited: Interests,
    pub commits: Commit,
    pub waits_for_target: bool,
    pub has_conditions: bool,
    pub reads_faults: bool,
    /// Whether it was an `Expect` that did.
    pub expects_faults: bool,
    /// The locals that a `Set` writes.
    pub written: BTreeSet<u32>,
}

impl Scope {
    pub fn new(place: Place) -> Self {
        Self { place, ..Self::default() }
    }

    pub fn find(&self, name: &str) -> Option<&Binding> {
        self.lexical.iter().rev().chain(self.variables.iter().rev()).find(|binding| &*binding.name == name)
    }

    /// Returns the slot of the first.
    pub fn new_locals<const N: usize>(&mut self, locals: [(&str, Type); N]) -> u32 {
        for (name, kind) in locals {
            let name = match self.namesakes.entry(name.into()).and_modify(|count| *count += 1).or_insert(1) {
                1 => name.into(),
                nth => format!("{name}#{nth}").into(),
            };
            self.locals.push(Local { name, kind });
        }
        (self.locals.len() - N) as u32
    }

    pub fn is_effect(&self) -> bool {
        matches!(self.place, Place::Effect { .. } | Place::Unused)
    }

    pub fn is_ability(&self) -> bool {
        matches!(self.place, Place::Ability { .. } | Place::Unused)
    }

    pub fn is_script(&self) -> bool {
        matches!(self.place, Place::Script | Place::Unused)
    }

    pub fn has_self(&self) -> bool {
        !matches!(self.place, Place::Script | Place::Constant)
    }

    pub fn has_event(&self) -> bool {
        self.in_reaction || self.is_ability()
    }

    pub fn has_level(&self) -> bool {
        self.is_effect() || self.is_ability() || self.place == Place::AbilityFigure
    }

    /// For "… in a script".
    pub fn described(&self) -> &'static str {
        match self.place {
            Place::Constant => "a figure that is fixed at load",
            Place::Actor => "an attribute set or archetype",
            Place::Effect { .. } => "an effect",
            Place::Ability { .. } => "an ability",
            Place::AbilityFigure => "`charges` or `queue`, which are needed without a run",
            Place::Script => "a script",
            Place::Unused => "this",
        }
    }
}

impl Compiler<'_> {
    /// Returns whether `name` is free to be a variable's. If not, that is reported.
    pub(super) fn check_variable_name(&mut self, name: &Word) -> bool {
        self.report.check_name(name, Kind::Variable);
        self.report.seen.variable(name, name.span);
        self.variable_names.insert(name.text.clone());
        let constant =
            self.catalog.functions.get(&name.text).is_some_and(|function| function.fields.key("params").is_none());
        let taken_by = match &*name.text {
            text if BUILT_IN_NAMES.contains(&text) => "a built-in name",
            text if self.catalog.attributes.contains_key(text) => "an attribute",
            _ if constant => "a function",
            _ => return true,
        };
        self.report.error(name.span, format!("`{}` is {taken_by}, so it cannot name anything else", name.text));
        false
    }

    /// Returns whether a new variable may be called `name`. If not, that is reported.
    pub(super) fn check_new_variable(&mut self, name: &Word) -> bool {
        if let Some(first) = self.scope.find(&name.text).map(|binding| binding.value.span) {
            self.report.error(name.span, format!("`{}` is declared twice", name.text)).note("first here", first);
            return false;
        }
        self.check_variable_name(name);
        true
    }

    pub(super) fn binding(&mut self, name: &Word, variable: Variable, kind: Type, settable: bool) -> Binding {
        let value = self.typed(Node::Variable(variable), kind, name.span);
        Binding { name: name.text.clone(), declared: name.span, value, variable: settable.then_some(variable) }
    }

    /// Gives a loop's or a filter's name a meaning until `lexical` is cut back.
    pub(super) fn bind(&mut self, name: &str, node: Node, kind: Type) {
        let value = self.typed(node, kind, Span::default());
        self.scope.lexical.push(Binding { name: name.into(), declared: Span::default(), value, variable: None });
    }

    /// Binds `it`, and its second name if it has one.
    pub(super) fn bind_it(&mut self, alias: Option<&Word>, node: Node) {
        self.bind("it", node, Type::Actor);
        if let Some(alias) = alias {
            let value = self.typed(node, Type::Actor, Span::default());
            self.scope.lexical.push(Binding { name: alias.text.clone(), declared: alias.span, value, variable: None });
        }
    }

    /// Notes that `name` is a use of the variable that has it here, if one does.
    pub(super) fn note_variable(&mut self, name: &Word) {
        if let Some(binding) = self.scope.find(&name.text) {
            self.report.seen.variable(name, binding.declared);
        }
    }

    /// Does `work`, and then forgets the lexical names that it bound.
    pub(super) fn lexically<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.lexical.len();
        let result = work(self);
        self.scope.lexical.truncate(outer);
        result
    }

    /// Does `work` in another scope, and returns that too.
    pub(super) fn within<T>(&mut self, scope: Scope, work: impl FnOnce(&mut Self) -> T) -> (T, Scope) {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = work(self);
        (result, std::mem::replace(&mut self.scope, outer))
    }
}
