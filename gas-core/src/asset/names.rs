//! What a name in a formula stands for.

use super::Compiler;
use super::calls::is_method;
use super::formula::Text;
use super::live::Read;
use super::report::listed;
use super::scope::{BUILT_IN_NAMES, Binding, Place, Typed};
use super::tree::{Item, Shape, Word};
use crate::diagnostic::Span;
use crate::formula::syntax::{self, Expression, Form, Reference};
use crate::formula::{ActorQuery, Context, EventField, Formula, Node, Scalar, Type, Variable};
use crate::id::{AttributeIx, CurveIx, Id, NodeIx};
use crate::library::{AttributeKind, Kind, SignalKind};
use crate::limits;

pub(super) const ACTOR_FIELDS: [&str; 3] = ["team", "owner", "position"];

pub(super) const EVENT_FIELDS: [(&str, EventField, Type); 11] = [
    ("source", EventField::Source, Type::Actor),
    ("target", EventField::Target, Type::Actor),
    ("amount", EventField::Amount, Type::Number),
    ("raw", EventField::Raw, Type::Number),
    ("applied", EventField::Applied, Type::Number),
    ("old", EventField::Old, Type::Number),
    ("new", EventField::New, Type::Number),
    ("duration", EventField::Duration, Type::Number),
    ("ability", EventField::Ability, Type::Ability),
    ("effect", EventField::Effect, Type::Effect),
    ("aim", EventField::Aim, Type::Point),
];

fn carries(signal: SignalKind, field: EventField) -> bool {
    use SignalKind as S;
    let of_ability = matches!(signal, S::AbilityActivated | S::AbilityCommitted | S::AbilityEnded);
    match field {
        EventField::Source | EventField::Target | EventField::Ability => true,
        EventField::Effect => !of_ability,
        EventField::Aim => of_ability,
        EventField::Amount => signal == S::Event || signal >= S::Outgoing,
        EventField::Raw => signal >= S::Outgoing,
        EventField::Applied => signal >= S::Received,
        EventField::Old | EventField::New => signal == S::Changed,
        EventField::Duration => matches!(signal, S::OutgoingEffect | S::IncomingEffect),
    }
}

impl Compiler<'_> {
    pub(super) fn reference(&mut self, reference: &Reference, text: Text, span: Span) -> Typed {
        if let Some(figure) = self.figure(reference, text, span) {
            return figure;
        }
        let name = text.word(&reference.name, &reference.name_range);
        let Some(of) = &reference.of else {
            return match &reference.arguments {
                Some(arguments) => self.call(&name, arguments, text, span),
                None => self.bare_name(&name),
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

    fn bare_name(&mut self, name: &Word) -> Typed {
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
            return self.call_function(name, &[], None, name.span);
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

    /// Returns whether there is an `event` here. If not, that is reported.
    pub(super) fn use_event(&mut self, field: Option<EventField>, span: Span) -> bool {
        if self.scope.has_event() {
            self.scope.found.event_uses.push((field, span));
        } else {
            self.report.error(
                span,
                format!(
                    "{} needs an event, and only a reaction, or an ability with a trigger or a `WaitFor`, has one",
                    self.quoted(span)
                ),
            );
        }
        self.scope.has_event()
    }

    fn of_event(&mut self, name: &Word, arguments: Option<&[Expression]>, text: Text, span: Span) -> Typed {
        match (EVENT_FIELDS.iter().find(|field| *field.0 == *name.text), arguments) {
            (None, Some([tag])) if &*name.text == "has" => {
                if let (Some(tag), true) = (self.tag_argument(tag, text), self.use_event(None, span)) {
                    return self.typed(Node::EventHas(tag), Type::Boolean, span);
                }
            }
            (None, _) if &*name.text == "has" => _ = self.report.error(span, "`event.has` is written `event.has(Tag)`"),
            (Some(&(_, field, kind)), None) if self.use_event(Some(field), span) => {
                return self.typed(Node::Event(field), kind, span);
            }
            (Some(_), None) => {}
            (Some(_), Some(_)) => _ = self.report.error(span, format!("`event.{}` takes no brackets", name.text)),
            (None, _) => {
                _ = self.report.unknown(
                    "field of `event`",
                    name,
                    EVENT_FIELDS.map(|field| field.0).into_iter().chain(["has"]),
                )
            }
        }
        self.broken(span)
    }

    /// Checks the uses of `event` against the signals that can stand behind it, and forgets both.
    pub(super) fn check_event_uses(&mut self) {
        let signals = std::mem::take(&mut self.scope.found.signals);
        for (field, span) in std::mem::take(&mut self.scope.found.event_uses) {
            let lacking = field.filter(|&field| !signals.iter().any(|&signal| carries(signal, field)));
            if signals.is_empty() {
                self.report.error(
                    span,
                    format!(
                        "{} needs an event, and an ability without a trigger or a `WaitFor` has none",
                        self.quoted(span)
                    ),
                );
            } else if let Some((name, ..)) = EVENT_FIELDS.iter().find(|known| Some(known.1) == lacking) {
                let present =
                    EVENT_FIELDS.iter().filter(|known| signals.iter().any(|&signal| carries(signal, known.1)));
                let help = format!("it has {}", listed(present.map(|known| known.0)));
                self.report.error(span, format!("the signal here has no `event.{name}`")).help(help);
            }
        }
    }

    pub(super) fn call_curve(&mut self, name: &Word, arguments: &[Expression], text: Text, span: Span) -> Typed {
        self.report.seen.name(Kind::Curve, name);
        let [x] = arguments else {
            return self.mistake(span, format!("the curve `{0}` is written `{0}(x)`", name.text));
        };
        let x = self.expression(x, text);
        let x = self.expect(x, Type::Number);
        let curve: CurveIx = self.curve_names.id(&name.text).unwrap_or(CurveIx::at(0));
        self.typed(Node::Curve(curve, x), Type::Number, span)
    }

    /// Writes a function's body out in its caller's scope.
    pub(super) fn call_function(
        &mut self,
        name: &Word,
        arguments: &[Expression],
        text: Option<Text>,
        span: Span,
    ) -> Typed {
        let function = &self.catalog.functions[&name.text];
        let params = self.report.words(function.fields.get("params"));
        self.used_functions.insert(name.text.clone());
        self.report.seen.name(Kind::Function, name);
        if params.len() != arguments.len() {
            let shape = params.iter().map(|param| &*param.text).collect::<Vec<_>>().join(", ");
            let shape = if params.is_empty() { shape } else { format!("({shape})") };
            return self.mistake(span, format!("`{0}` is written `{0}{shape}`", name.text));
        }
        let (outer, mut bindings, mut computed) =
            ((self.progress.arguments, self.progress.depth), Vec::new(), Vec::new());
        for ((param, argument), text) in params.iter().zip(arguments).zip(text.into_iter().cycle()) {
            let mut value = self.expression(argument, text);
            // Only what is cheap and always the same may be repeated at each use.
            let node = self.out.nodes[value.node];
            if !matches!(node, Node::Constant(_) | Node::Variable(_) | Node::Event(_) | Node::Context(_))
                || matches!(node, Node::Context(Context::Random))
            {
                computed.push(value);
                value = self.typed(Node::Variable(Variable::Argument(self.progress.arguments)), value.kind, value.span);
                self.progress.arguments += 1;
                self.progress.depth += 1;
            }
            bindings.push(Binding { name: param.text.clone(), declared: param.span, value, variable: None });
        }
        // A call takes far more of the stack here than an operator does.
        self.progress.depth += limits::FORMULA_DEPTH / limits::FUNCTION_NESTING - 1;
        let body = self
            .written_out(name, "function", bindings, |this| function.fields.get("value").map(|body| this.item(body)));
        (self.progress.arguments, self.progress.depth) = outer;
        let body = body.flatten().unwrap_or_else(|| self.broken(span));
        let wrap = |body: Typed, value: Typed| {
            self.typed(Node::Let { value: value.node, kind: value.kind, body: body.node }, body.kind, span)
        };
        computed.into_iter().rev().fold(body, wrap)
    }

    /// Does `work` inside a call of a function or routine, unless that would recurse.
    pub(super) fn written_out<T>(
        &mut self,
        name: &Word,
        kind: &'static str,
        params: Vec<Binding>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        if let Some(first) = self.open_calls.iter().position(|open| *open == (kind, name.text.clone())) {
            let mut ring: Vec<&str> = self.open_calls[first..].iter().map(|open| &*open.1).collect();
            let mut spans: Vec<Span> =
                self.report.calls[first + 1..].iter().chain([name]).map(|call| call.span).collect();
            // Whichever member the loop was entered by, it is told the same way, and so only once.
            let least = (0..ring.len()).min_by_key(|&at| ring[at]).unwrap_or(0);
            ring.rotate_left(least);
            spans.rotate_left(least);
            let message = format!("the {kind} `{0}` calls itself: {1} → {0}", ring[0], ring.join(" → "));
            let problem = self.report.error(spans[0], message);
            (1..ring.len()).for_each(|at| _ = problem.note(format!("`{}` is part of the loop", ring[at]), spans[at]));
            return None;
        }
        self.open_calls.push((kind, name.text.clone()));
        self.report.calls.push(name.clone());
        let result = self.lexically(|this| {
            this.scope.lexical.extend(params);
            work(this)
        });
        self.report.calls.pop();
        self.open_calls.pop();
        Some(result)
    }

    fn definition(&mut self, name: &Word, kind: Type) -> Option<Scalar> {
        match kind {
            Type::Effect => self.effect_named(name).map(|id| Scalar::of_id(Some(id))),
            _ => self.ability_named(name).map(|id| Scalar::of_id(Some(id))),
        }
    }

    /// Whether `dotted` is meant as the name of an effect or ability, and not as a formula that gives one.
    fn names_definition(&self, dotted: &str, kind: Type) -> bool {
        let names = &self.catalog.names;
        let defined = if kind == Type::Effect {
            names.effects.id(dotted).is_some()
        } else {
            names.abilities.id(dotted).is_some()
        };
        defined || !self.starts_with_a_value(dotted)
    }

    /// An argument that is an effect or an ability: its name, or a formula that gives one.
    pub(super) fn definition_argument(&mut self, argument: &Expression, kind: Type, text: Text) -> Typed {
        let span = text.span(&argument.range);
        match argument.dotted_name().filter(|dotted| self.names_definition(dotted, kind)) {
            Some(dotted) => match self.definition(&text.word(&dotted, &argument.range), kind) {
                Some(id) => self.literal(id, kind, span),
                None => self.broken(span),
            },
            None => {
                let typed = self.expression(argument, text);
                Typed { node: self.expect(typed, kind), kind, ..typed }
            }
        }
    }

    /// As [`Self::definition_argument`], for a step's field.
    pub(super) fn definition_field(&mut self, item: &Item, kind: Type) -> Formula {
        let is_formula = |text: &str| match syntax::parse(text) {
            Ok(expression) => match expression.dotted_name() {
                Some(dotted) => !self.names_definition(&dotted, kind),
                None => matches!(expression.form, Form::Name(_) | Form::List(_)),
            },
            Err(_) => text.contains('('),
        };
        if matches!(&item.shape, Shape::Text(text) if is_formula(text)) {
            return self.value(item, kind);
        }
        let id = self.report.text(item).and_then(|name| self.definition(&name, kind));
        self.implied(Node::Constant(id.unwrap_or(Scalar::ZERO)), item.span)
    }
}
