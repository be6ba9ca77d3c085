//! What a name in a formula stands for.

use super::Compiler;
use super::calls::is_method;
use super::formula::Text;
use super::live::Read;
use super::scope::{BUILT_IN_NAMES, Place, Typed};
use super::tree::Word;
use crate::diagnostic::Span;
use crate::formula::syntax::Reference;
use crate::formula::{ActorQuery, Context, Node, Type, Variable};
use crate::id::{AttributeIx, NodeIx};
use crate::library::{AttributeKind, Kind};

/// No attribute may be called by one of these, so another would break assets that use it.
pub(super) const ACTOR_FIELDS: [&str; 3] = ["team", "owner", "position"];

impl Compiler<'_> {
    pub(super) fn reference(&mut self, reference: &Reference, text: Text, span: Span) -> Typed {
        if let Some(figure) = self.figure(reference, text, span) {
            return figure;
        }
        let name = text.word(&reference.name, &reference.name_range);
        let Some(of) = &reference.of else {
            return match &reference.arguments {
                Some(arguments) => self.call(&name, arguments, text, span),
                None => self.bare_name(&name, text),
            };
        };
        if of.dotted_name().is_some_and(|of| of == "event") {
            return self.of_event(&name, reference.arguments.as_deref(), text, span);
        }
        if let Some(tag) =
            of.dotted_name().map(|of| format!("{of}.{}", name.text)).filter(|whole| self.is_only_a_tag(whole))
        {
            self.report
                .error(span, format!("`{tag}` is a tag, not a value"))
                .help(format!("test it with `has({tag})`"));
            return self.broken(span);
        }
        let of = self.expression(of, text);
        match &reference.arguments {
            Some(arguments) => self.call_on(of, &name, arguments, text, span),
            None => self.field(of, &name, span),
        }
    }

    fn is_only_a_tag(&self, dotted: &str) -> bool {
        self.catalog.names.tags.id(dotted).is_some() && !self.starts_with_a_value(dotted)
    }

    /// Whether the first part of a dotted name means something in a formula here.
    pub(super) fn starts_with_a_value(&self, dotted: &str) -> bool {
        let first = dotted.split('.').next().unwrap_or_default();
        let maybe_callers = self.scope.place == Place::Unused && self.variable_names.contains(first);
        BUILT_IN_NAMES.contains(&first)
            || self.scope.find(first).is_some()
            || self.catalog.functions.contains_key(first)
            || maybe_callers
    }

    /// The `self` that an attribute or a call leaves out.
    pub(super) fn implied_self(&mut self, name: &Word) -> Typed {
        if self.scope.has_self() {
            return self.typed(Node::Context(Context::This), Type::Actor, name.span);
        }
        let message = format!("`{}` needs an actor, and there is no `self` in {}", name.text, self.scope.described());
        let actor =
            self.scope.variables.iter().find(|binding| binding.value.kind == Type::Actor).map(|it| it.name.clone());
        let problem = self.report.error(name.span, message);
        actor.map(|actor| problem.help(format!("name one, as in `{actor}.{}`", name.text)));
        self.broken(name.span)
    }

    fn bare_name(&mut self, name: &Word, formula: Text) -> Typed {
        let (text, catalog) = (&*name.text, self.catalog);
        if let Some(binding) = self.scope.find(text) {
            self.report.seen.variable(name, binding.declared);
            if let Some(Variable::Local(slot)) = binding.variable {
                self.progress.locals_read.push(slot);
            }
            return binding.value;
        }
        if BUILT_IN_NAMES.contains(&text) {
            return self.built_in_name(name);
        }
        if catalog.functions.contains_key(text) {
            return self.call_function(name, &[], formula, name.span);
        }
        if catalog.attributes.contains_key(text) || ACTOR_FIELDS.contains(&text) {
            let this = self.implied_self(name);
            return self.field(this, name, name.span);
        }
        if self.scope.place == Place::Unused && self.variable_names.contains(text) {
            return self.broken(name.span);
        }
        let help = [
            (catalog.curves.contains_key(text), format!("it is a curve: write `{text}(level)`")),
            (catalog.abilities.contains_key(text), format!("for the ability as a value, write `ability({text})`")),
            (catalog.effects.contains_key(text), format!("for the effect as a value, write `effect({text})`")),
            (catalog.names.tags.id(text).is_some(), format!("it is a tag: write `has({text})`")),
            (text == "random", "write `random()`".into()),
        ];
        let bound = self.scope.variables.iter().chain(&self.scope.lexical).map(|binding| &*binding.name);
        let known = bound.chain(catalog.attributes.keys().chain(catalog.functions.keys()).map(|name| &**name));
        let kind = if self.scope.place == Place::Script { "actor or variable" } else { "attribute or variable" };
        let problem = self.report.unknown(kind, name, known.chain(BUILT_IN_NAMES));
        help.into_iter().find(|help| help.0).map(|help| problem.help(help.1));
        self.broken(name.span)
    }

    fn built_in_name(&mut self, name: &Word) -> Typed {
        let scope = &self.scope;
        let (effect, ability) = (scope.is_effect(), scope.is_ability());
        let (allowed, context, kind, home) = match &*name.text {
            "self" => (scope.has_self(), Context::This, Type::Actor, "name the actor"),
            "source" => (effect, Context::Source, Type::Actor, "only an effect has one; a reaction has `event.source`"),
            "target" => {
                (ability, Context::Target, Type::Actor, "only an ability has one; an effect's holder is `self`")
            }
            "aim" => (ability, Context::Aim, Type::Point, "only an ability has one"),
            "level" => (scope.has_level(), Context::Level, Type::Number, "only effects and abilities have one"),
            "elapsed" => (effect || ability, Context::Elapsed, Type::Number, "only effects and abilities have it"),
            "stacks" => (effect, Context::Stacks, Type::Number, "ask of an actor with `stacks(Effect)`"),
            "remaining" => (effect, Context::Remaining, Type::Number, "ask of an actor with `remaining(Effect)`"),
            "fraction" => (effect, Context::Fraction, Type::Number, "only an effect's tick has one"),
            "time" => (scope.place != Place::Constant, Context::Time, Type::Number, "write a number"),
            "event" => return self.mistake(name.span, "`event` needs a field, as in `event.source`"),
            _ if scope.place == Place::Unused => return self.broken(name.span),
            "impact" => return self.mistake(name.span, "there is no `impact` outside a projectile's steps"),
            other => {
                return self.mistake(
                    name.span,
                    format!("there is no `{other}` outside a loop, a filter or a projectile's `on_hit`"),
                );
            }
        };
        if !allowed {
            self.report.error(name.span, format!("there is no `{}` in {}", name.text, scope.described())).help(home);
            return self.broken(name.span);
        }
        if matches!(context, Context::Time | Context::Elapsed | Context::Remaining) {
            self.forbid_in_live("the clock", name.span);
        }
        self.typed(Node::Context(context), kind, name.span)
    }

    fn field(&mut self, of: Typed, name: &Word, span: Span) -> Typed {
        let attribute = self.catalog.names.attributes.id(&name.text);
        let axis = ["x", "y", "z"].iter().position(|&axis| axis == &*name.text);
        if let Some(axis) = axis.filter(|_| attribute.is_none() || of.kind == Type::Point) {
            let point = self.expect(of, Type::Point);
            return self.typed(Node::Axis(point, axis as u8), Type::Number, span);
        }
        let actor = self.expect(of, Type::Actor);
        match (&*name.text, attribute) {
            (_, Some(attribute)) => {
                self.report.seen.name(Kind::Attribute, name);
                self.attribute_value(actor, attribute, false, span)
            }
            ("team", _) => self.typed(Node::OfActor(ActorQuery::Team, actor), Type::Number, span),
            ("owner", _) => self.typed(Node::OfActor(ActorQuery::Owner, actor), Type::Actor, span),
            ("position", _) => self.position_of(Typed { node: actor, span, ..of }),
            (text, _) => {
                let known = self.catalog.attributes.keys().map(|name| &**name).chain(ACTOR_FIELDS);
                let problem = self.report.unknown("attribute", name, known);
                if is_method(text) {
                    problem.help(format!("it is a call: write `{text}(..)`"));
                }
                self.broken(span)
            }
        }
    }

    pub(super) fn attribute_value(&mut self, actor: NodeIx, attribute: AttributeIx, base: bool, span: Span) -> Typed {
        let kind = self.out.attributes[attribute].kind;
        if kind == AttributeKind::Meta {
            let message = format!(
                "`{}` is a meta attribute, which has no value to read",
                self.catalog.names.attributes.name(attribute)
            );
            self.report.error(span, message).help("a reaction to it reads `event.amount`");
            return self.broken(span);
        }
        if matches!(self.out.nodes[actor], Node::Context(Context::This)) {
            self.progress.own_attributes.push(attribute);
        }
        let base = base && kind == AttributeKind::Stat;
        self.progress.reads.push(if base { Read::Base(attribute) } else { Read::Current(attribute) });
        self.typed(
            if base { Node::Base(actor, attribute) } else { Node::Attribute(actor, attribute) },
            Type::Number,
            span,
        )
    }
}
