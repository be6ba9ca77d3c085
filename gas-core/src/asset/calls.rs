//! The built-in functions.

use super::Compiler;
use super::formula::Text;
use super::live::Read;
use super::scope::{Place, Typed};
use super::tree::Word;
use crate::diagnostic::Span;
use crate::formula::syntax::{Expression, Operator};
use crate::formula::{
    AbilityQuery, ActorQuery, Binary, Context, EffectQuery, Node, Scalar, TagQuery, Ternary, Type, Unary,
};
use crate::id::{EffectIx, NodeIx, TagIx};

/// Each function that stands alone, as it is written. Square brackets mark what may be left out.
pub(super) const FUNCTIONS: [&str; 33] = [
    "if(condition, a, b)",
    "min(a, b, ..)",
    "max(a, b, ..)",
    "clamp(x, low, high)",
    "abs(x)",
    "floor(x)",
    "ceil(x)",
    "round(x)",
    "sqrt(x)",
    "pow(x, exponent)",
    "mod(x, divisor)",
    "lerp(a, b, share)",
    "sin(degrees)",
    "cos(degrees)",
    "near(a, b)",
    "random()",
    "point(x, y[, z])",
    "distance(a, b)",
    "toward(from, to, length)",
    "rotate(point, center, degrees)",
    "exists(a)",
    "ally(a)",
    "enemy(a)",
    "node(Graph, Tag, from)",
    "path_length(Graph, a, b)",
    "faults()",
    "population(Archetype)",
    "ability(Ability)",
    "effect(Effect)",
    "cooldown_of(Ability)",
    "no_ability()",
    "no_effect()",
    "nobody()",
];

/// Those that are asked of an actor.
pub(super) const METHODS: [&str; 16] = [
    "base(Attribute)",
    "has(Tag)",
    "has_exact(Tag)",
    "count(Tag)",
    "effects(Tag)",
    "cues(Tag)",
    "stacks(Effect[, source])",
    "remaining(Effect[, source])",
    "knows(Ability)",
    "running(Ability)",
    "cooldown(Ability)",
    "charges(Ability)",
    "level_of(Ability)",
    "can_activate(Ability[, target])",
    "var(Effect, name)",
    "moving()",
];

fn name_of(shape: &str) -> &str {
    shape.split('(').next().unwrap_or(shape)
}

fn shape_in(shapes: &[&'static str], name: &str) -> Option<&'static str> {
    shapes.iter().copied().find(|shape| name_of(shape) == name)
}

pub(super) fn is_method(name: &str) -> bool {
    shape_in(&METHODS, name).is_some()
}

/// A library's own function or curve may take the name of any other built-in one, which it then hides. So a new built-in
/// one breaks no assets, as long as it is not added here.
pub(super) fn is_reserved_function(name: &str) -> bool {
    const RESERVED: &str = "if min max clamp abs floor ceil round sqrt pow mod lerp sin cos near random point distance toward \
        exists ally enemy node path_length faults population base has has_exact count effects cues stacks remaining knows \
        running cooldown charges moving";
    RESERVED.split(' ').any(|reserved| reserved == name)
}

fn takes(shape: &str, count: usize) -> bool {
    let most = if shape.ends_with("()") { 0 } else { shape.split(',').count() };
    if shape.contains("..") { count >= most - 1 } else { count == most || (shape.contains('[') && count == most - 1) }
}

impl Compiler<'_> {
    /// Returns whether the number of arguments fits. If not, that is reported.
    fn check_count(&mut self, shape: &str, arguments: &[Expression], span: Span) -> bool {
        if !takes(shape, arguments.len()) {
            self.report.error(span, format!("`{}` is written `{shape}`", name_of(shape)));
        }
        takes(shape, arguments.len())
    }

    fn argument(&mut self, argument: &Expression, wanted: Type, text: Text) -> NodeIx {
        let typed = self.expression(argument, text);
        self.expect(typed, wanted)
    }

    pub(super) fn name_argument(&mut self, argument: &Expression, what: &str, text: Text) -> Option<Word> {
        let name = argument.dotted_name().map(|name| text.word(&name, &argument.range));
        if name.is_none() {
            self.report.error(text.span(&argument.range), format!("expected the name of {what}"));
        }
        name
    }

    pub(super) fn tag_argument(&mut self, argument: &Expression, text: Text) -> Option<TagIx> {
        self.name_argument(argument, "a tag", text).and_then(|name| self.tag_named(&name))
    }

    pub(super) fn call(&mut self, name: &Word, arguments: &[Expression], text: Text, span: Span) -> Typed {
        let catalog = self.catalog;
        if catalog.functions.contains_key(&name.text) {
            return self.call_function(name, arguments, text, span);
        }
        if catalog.curves.contains_key(&name.text) {
            return self.call_curve(name, arguments, text, span);
        }
        if catalog.extensions.contains_key(&name.text) {
            return self.call_extension(name, arguments, text, span);
        }
        if is_method(&name.text) {
            let this = self.implied_self(name);
            return self.call_on(this, name, arguments, text, span);
        }
        let Some(shape) = shape_in(&FUNCTIONS, &name.text) else {
            let own = catalog
                .functions
                .keys()
                .chain(catalog.curves.keys())
                .chain(catalog.extensions.keys())
                .map(|name| &**name);
            self.report.unknown(
                "function or curve",
                name,
                own.chain(FUNCTIONS.iter().chain(&METHODS).map(|shape| name_of(shape))),
            );
            return self.broken(span);
        };
        if !self.check_count(shape, arguments, span) {
            return self.broken(span);
        }
        let call = self.call_on_definitions(name, arguments, text, span);
        call.unwrap_or_else(|| {
            let values: Vec<Typed> = arguments.iter().map(|argument| self.expression(argument, text)).collect();
            self.call_on_values(name, &values, span)
        })
    }

    fn call_on_values(&mut self, name: &Word, values: &[Typed], span: Span) -> Typed {
        let mut of = |nth: usize, wanted: Type| self.expect(values[nth], wanted);
        let mut unary = |operator| (Node::Unary(operator, of(0, Type::Number)), Type::Number);
        let (node, kind) = match &*name.text {
            "abs" => unary(Unary::Abs),
            "floor" => unary(Unary::Floor),
            "ceil" => unary(Unary::Ceil),
            "round" => unary(Unary::Round),
            "sqrt" => unary(Unary::Sqrt),
            "sin" => unary(Unary::Sin),
            "cos" => unary(Unary::Cos),
            "min" => return self.fold(Binary::Min, values, span),
            "max" => return self.fold(Binary::Max, values, span),
            "pow" => return self.fold(Binary::Pow, values, span),
            "mod" => return self.fold(Binary::Mod, values, span),
            "near" => return self.fold(Binary::Near, values, span),
            "point" => return self.point(values, span),
            name @ ("clamp" | "lerp") => {
                let [a, b, c] = [0, 1, 2].map(|nth| of(nth, Type::Number));
                (Node::Ternary(if name == "clamp" { Ternary::Clamp } else { Ternary::Lerp }, a, b, c), Type::Number)
            }
            "distance" => (Node::Distance(of(0, Type::Point), of(1, Type::Point)), Type::Number),
            "toward" => (Node::Toward(of(0, Type::Point), of(1, Type::Point), of(2, Type::Number)), Type::Point),
            "rotate" => (Node::Rotate(of(0, Type::Point), of(1, Type::Point), of(2, Type::Number)), Type::Point),
            "if" => {
                let condition = of(0, Type::Boolean);
                let (kind, branches) = self.unify(&values[1..]);
                (Node::If { condition, then: branches[0], otherwise: branches[1] }, kind)
            }
            "exists" if matches!(values[0].kind, Type::Ability | Type::Effect) => {
                (Node::Binary(Binary::Unequal, values[0].node, self.broken(span).node), Type::Boolean)
            }
            "exists" => {
                let actor = of(0, Type::Actor);
                self.progress.reads.push(Read::Body);
                (Node::OfActor(ActorQuery::Exists, actor), Type::Boolean)
            }
            side @ ("ally" | "enemy") => {
                let actor = of(0, Type::Actor);
                if !self.scope.has_self() {
                    let message =
                        format!("`{side}` compares with `self`, and there is none in {}", self.scope.described());
                    self.report.error(span, message).help("compare teams, as in `a.team == b.team`");
                }
                (Node::OfActor(if side == "ally" { ActorQuery::Ally } else { ActorQuery::Enemy }, actor), Type::Boolean)
            }
            "random" => {
                self.forbid_in_live("chance", span);
                (Node::Context(Context::Random), Type::Number)
            }
            "faults" => {
                self.only_in_scripts(name);
                self.scope.found.reads_faults = true;
                (Node::Context(Context::Faults), Type::Number)
            }
            "no_ability" => (Node::Constant(Scalar::ZERO), Type::Ability),
            "no_effect" => (Node::Constant(Scalar::ZERO), Type::Effect),
            _ => (Node::Constant(Scalar::ZERO), Type::Actor),
        };
        self.typed(node, kind, span)
    }

    /// As a balanced tree, so that a long list of arguments is not deep.
    fn fold(&mut self, operator: Binary, values: &[Typed], span: Span) -> Typed {
        if let [only] = values {
            return *only;
        }
        let (left, right) = values.split_at(values.len() / 2);
        let operands = [self.fold(operator, left, span), self.fold(operator, right, span)];
        self.binary(Operator::Plain(operator), operands, span)
    }

    fn only_in_scripts(&mut self, name: &Word) {
        if !self.scope.is_script() {
            self.report.error(name.span, format!("only a scenario's script can read `{}`", name.text));
        }
        self.forbid_in_live("a scenario's tally", name.span);
    }

    /// The functions that take names of definitions. `None` for the others.
    fn call_on_definitions(&mut self, name: &Word, arguments: &[Expression], text: Text, span: Span) -> Option<Typed> {
        let found = match &*name.text {
            "ability" => return Some(self.definition_argument(&arguments[0], Type::Ability, text)),
            "effect" => {
                let effect = self.definition_argument(&arguments[0], Type::Effect, text);
                let id = self.constant_of(effect.node).and_then(Scalar::id::<EffectIx>);
                self.effect_values.extend(id.map(|id| (id, span)));
                return Some(effect);
            }
            "cooldown_of" => Some((
                Node::CooldownOf(self.definition_argument(&arguments[0], Type::Ability, text).node),
                Type::Effect,
            )),
            "population" => {
                self.only_in_scripts(name);
                let archetype = self
                    .name_argument(&arguments[0], "an archetype", text)
                    .and_then(|name| self.archetype_named(&name));
                archetype.map(|archetype| (Node::Population(archetype), Type::Number))
            }
            function @ ("node" | "path_length") => {
                let graph = self.name_argument(&arguments[0], "a graph", text).and_then(|name| self.graph_named(&name));
                let last = self.argument(&arguments[2], Type::Point, text);
                if function == "node" {
                    let found = graph.zip(self.tag_argument(&arguments[1], text));
                    if let Some((graph, tag)) = found.filter(|&(graph, tag)| !self.out.graphs[graph].has_tag(tag)) {
                        let names = &self.catalog.names;
                        let message =
                            format!("no node of `{}` has the tag `{}`", names.graphs.name(graph), names.tags.name(tag));
                        self.report.error(text.span(&arguments[1].range), message);
                    }
                    found.map(|(graph, tag)| (Node::Waypoint(graph, tag, last), Type::Point))
                } else {
                    let from = self.argument(&arguments[1], Type::Point, text);
                    graph.map(|graph| (Node::PathLength(graph, from, last), Type::Number))
                }
            }
            _ => return None,
        };
        let (node, kind) = found.unwrap_or((Node::Constant(Scalar::ZERO), Type::Unknown));
        Some(self.typed(node, kind, span))
    }

    pub(super) fn call_on(
        &mut self,
        of: Typed,
        name: &Word,
        arguments: &[Expression],
        text: Text,
        span: Span,
    ) -> Typed {
        let actor = self.expect(of, Type::Actor);
        let Some(shape) = shape_in(&METHODS, &name.text) else {
            let problem = self.report.unknown("call on an actor", name, METHODS.map(name_of));
            shape_in(&FUNCTIONS, &name.text).map(|shape| problem.help(format!("it stands alone: `{shape}`")));
            return self.broken(span);
        };
        if !self.check_count(shape, arguments, span) {
            return self.broken(span);
        }
        let method = &*name.text;
        if matches!(method, "remaining" | "cooldown") {
            self.forbid_in_live("the clock", span);
        }
        let found = match method {
            "base" => match self
                .name_argument(&arguments[0], "an attribute", text)
                .and_then(|name| self.attribute_named(&name))
            {
                Some(attribute) => return self.attribute_value(actor, attribute, true, span),
                None => None,
            },
            "can_activate" => Some(self.can_activate(actor, arguments, text, span)),
            "var" => self.effect_variable(actor, arguments, text, span),
            "moving" => Some((Node::OfActor(ActorQuery::Moving, actor), Type::Boolean, Read::Body)),
            "stacks" | "remaining" => {
                let effect = self.definition_argument(&arguments[0], Type::Effect, text).node;
                let source = arguments.get(1).map(|source| self.argument(source, Type::Actor, text));
                let query = if method == "stacks" { EffectQuery::Stacks } else { EffectQuery::Remaining };
                Some((Node::OfEffect { query, actor, effect, source }, Type::Number, Read::Effects))
            }
            _ if shape.ends_with("(Ability)") => Some(self.ask_about_ability(actor, name, &arguments[0], text)),
            _ => self.tag_argument(&arguments[0], text).map(|tag| {
                self.report.seen.call(text.span(&arguments[0].range), method);
                let (query, kind, read) = match method {
                    "has" => (TagQuery::Has, Type::Boolean, Read::Tag(tag)),
                    "has_exact" => (TagQuery::HasExact, Type::Boolean, Read::ExactTag(tag)),
                    "count" => (TagQuery::Count, Type::Number, Read::Tag(tag)),
                    "effects" => (TagQuery::Effects, Type::Number, Read::Effects),
                    _ => {
                        self.only_in_scripts(name);
                        (TagQuery::Cues, Type::Number, Read::Body)
                    }
                };
                (Node::OfTag(query, actor, tag), kind, read)
            }),
        };
        let Some((node, kind, read)) = found else { return self.broken(span) };
        self.progress.reads.push(read);
        self.typed(node, kind, span)
    }

    fn can_activate(&mut self, actor: NodeIx, arguments: &[Expression], text: Text, span: Span) -> (Node, Type, Read) {
        // Each formula that a start tests stands outside steps, so none can ask this in turn.
        if self.scope.nesting == 0 && !self.scope.in_reaction && self.scope.place != Place::Unused {
            self.report.error(span, "`can_activate` can stand only in steps and reactions");
        } else {
            self.forbid_in_live("the clock and positions", span);
        }
        let ability = self.definition_argument(&arguments[0], Type::Ability, text).node;
        let (target, at) = match arguments.get(1).map(|aim| self.expression(aim, text)) {
            Some(aim) if aim.kind == Type::Point => (None, Some(aim.node)),
            aim => (aim.map(|aim| self.expect(aim, Type::Actor)), None),
        };
        (Node::CanActivate { actor, ability, target, at }, Type::Boolean, Read::Runs)
    }

    fn effect_variable(
        &mut self,
        actor: NodeIx,
        arguments: &[Expression],
        text: Text,
        span: Span,
    ) -> Option<(Node, Type, Read)> {
        let effect = self.name_argument(&arguments[0], "an effect", text).and_then(|name| self.effect_named(&name))?;
        let name = self.name_argument(&arguments[1], "a variable", text)?;
        self.effect_entry(effect).inspect(|entry| self.report.seen.variable_of(&name, &entry.fields));
        if self.out.effects.len() < self.catalog.names.effects.len() {
            let problem =
                self.report.error(span, "`var` cannot stand in an attribute, or in an effect's `vars` or `duration`");
            problem.help("read it in a step, and pass it on with `with`");
            return None;
        }
        let variables = &self.out.effects[effect].variables;
        let Some(slot) = variables.iter().position(|variable| variable.name == *name.text) else {
            let kind = format!("variable of `{}`", self.catalog.names.effects.name(effect));
            self.report.unknown(&kind, &name, variables.iter().map(|variable| variable.name.as_str()));
            return None;
        };
        Some((Node::EffectVariable { actor, effect, slot: slot as u32 }, variables[slot].kind, Read::Effects))
    }

    fn ask_about_ability(
        &mut self,
        actor: NodeIx,
        name: &Word,
        argument: &Expression,
        text: Text,
    ) -> (Node, Type, Read) {
        let ability = self.definition_argument(argument, Type::Ability, text).node;
        let named = self.constant_of(ability).and_then(Scalar::id);
        let (query, kind, read) = match &*name.text {
            "knows" => (AbilityQuery::Knows, Type::Boolean, Read::Knows(named)),
            "running" => (AbilityQuery::Running, Type::Number, Read::Runs),
            "cooldown" => (AbilityQuery::Cooldown, Type::Number, Read::Figures(named)),
            "charges" => (AbilityQuery::Charges, Type::Number, Read::Figures(named)),
            _ => (AbilityQuery::Level, Type::Number, Read::Figures(named)),
        };
        let circular = self.in_figure && matches!(read, Read::Figures(_));
        if circular {
            self.report.error(
                name.span,
                format!("`{}` could feed itself here, where charges or levels are worked out", name.text),
            );
        }
        (Node::OfAbility { query, actor, ability }, kind, if circular { Read::Runs } else { read })
    }
}
