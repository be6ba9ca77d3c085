//! The words that a formula can use without their being defined.

use gas_core::tools::{Kind, language};

use super::reference;
use super::schema::Topics;

#[derive(Clone, Copy)]
pub struct BuiltIn {
    /// `level`, or `has(Tag)`.
    pub shape: &'static str,
    topics: Topics,
}

impl BuiltIn {
    pub fn name(self) -> &'static str {
        self.shape.split('(').next().unwrap_or(self.shape)
    }

    pub fn is_call(self) -> bool {
        self.shape.contains('(')
    }

    pub fn meaning(self) -> Option<String> {
        reference::meaning(self.topics, self.name())
    }

    /// The kind of name that an argument is, if it is a name.
    pub fn argument(self, nth: usize) -> Option<Kind> {
        let argument = self.shape.split_once('(')?.1.split(',').nth(nth)?.trim_matches([' ', '[', ']', ')']);
        let kinds = [Kind::Tag, Kind::Attribute, Kind::Effect, Kind::Ability, Kind::Archetype, Kind::Graph];
        let named = kinds.into_iter().find(|kind| kind.noun().eq_ignore_ascii_case(argument));
        named.or((argument == "name").then_some(Kind::Variable))
    }

    /// Whether it can have a meaning in this kind of definition.
    pub fn suits(self, owner: Kind) -> bool {
        let is_written_out = matches!(owner, Kind::Function | Kind::Routine | Kind::Extension);
        is_written_out
            || match self.shape {
                "source" | "stacks" | "remaining" | "fraction" => owner == Kind::Effect,
                "target" | "aim" => owner == Kind::Ability,
                "level" | "elapsed" => matches!(owner, Kind::Effect | Kind::Ability),
                "self" | "event" | "ally(a)" | "enemy(a)" => owner != Kind::Scenario,
                "faults()" | "population(Archetype)" | "cues(Tag)" => owner == Kind::Scenario,
                _ => true,
            }
    }
}

fn explained(shapes: impl IntoIterator<Item = &'static str>, topics: Topics) -> impl Iterator<Item = BuiltIn> {
    shapes.into_iter().map(move |shape| BuiltIn { shape, topics })
}

/// Those that follow no dot.
pub fn alone() -> impl Iterator<Item = BuiltIn> {
    let topics = &[
        "space#Graphs#(Graph",
        "formulas#Built-in functions",
        "talents#Abilities and effects as values#(",
        "scenarios#Script steps",
    ];
    let names = explained(language::BUILT_IN_NAMES.iter().copied(), &["formulas#Built-in names", "formulas#Formulas"]);
    names.chain(explained(language::FUNCTIONS.iter().copied(), topics))
}

/// Besides attributes.
pub fn of_actors() -> impl Iterator<Item = BuiltIn> {
    let shapes = language::METHODS.iter().chain(language::ACTOR_FIELDS).copied();
    explained(shapes, &["formulas#Asking about an actor", "scenarios#Script steps"])
}

pub fn of_events() -> impl Iterator<Item = BuiltIn> {
    explained(language::event_fields().chain(["has(Tag)"]), &["signals#The signals#| `event."])
}

pub fn of_points() -> impl Iterator<Item = BuiltIn> {
    explained(["x", "y", "z"], &["formulas#Built-in functions#`p.x`"])
}

/// What a description can quote of an ability, or else of an effect.
pub fn figures(of_ability: bool) -> impl Iterator<Item = BuiltIn> {
    let shapes = language::figures(of_ability).map(|name| match name {
        "cost" => "cost(Attribute)",
        "tick" => "tick(Attribute)",
        "amount" => "amount(Attribute)",
        plain => plain,
    });
    let topics: Topics =
        if of_ability { &["descriptions#Quotes#| An ability"] } else { &["descriptions#Quotes#| An effect"] };
    explained(shapes, topics)
}

pub fn call_named(name: &str) -> Option<BuiltIn> {
    let mut all = alone().chain(of_actors()).chain(figures(true)).chain(figures(false));
    all.find(|built_in| built_in.is_call() && built_in.name() == name)
}
