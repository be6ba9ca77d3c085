//! Values and formulas: types, operators and constant folding.

use std::ops::Range;

use super::live::{Owner, Read};
use super::scope::{Place, Scope, Typed};
use super::shapes::Fields;
use super::tree::{Item, Shape, Word};
use super::{Compiler, Hint};
use crate::diagnostic::Span;
use crate::formula::syntax::{self, Expression, Form, Operator};
use crate::formula::{Binary, Context, Formula, Node, Scalar, Site, Type, Unary};
use crate::id::{AttributeIx, NodeIx};
use crate::limits;
use crate::num::{Math, Num};

/// The state of the one formula that is being compiled.
#[derive(Debug, Default)]
pub(super) struct Progress {
    /// Where it stands, if it is live.
    pub live: Option<Span>,
    pub reads: Vec<Read>,
    /// The attributes that it reads of `self`.
    pub own_attributes: Vec<AttributeIx>,
    pub reads_level: bool,
    pub locals_read: Vec<u32>,
    /// How many arguments of functions are in reach.
    pub arguments: u32,
    pub depth: usize,
    size: usize,
    abandoned: bool,
}

/// A formula's text, which turns ranges of it into places in its file.
#[derive(Clone, Copy)]
pub(super) struct Text<'c> {
    /// Where its first character is.
    start: Span,
    /// As it is written, if that is with escapes.
    escaped: Option<&'c str>,
    /// How much of it comes before the formula.
    offset: usize,
}

/// Where the byte `at` of a text is written, counting its escapes at their written length.
fn written_offset(written: &str, at: usize) -> usize {
    let (mut offset, mut read) = (0, 0);
    while let Some(rest) = written.get(offset..).filter(|_| read < at) {
        let code = rest.strip_prefix("\\u{").and_then(|rest| rest.split_once('}')).map(|(code, _)| code);
        let (length, stands_for) = match (code, rest.as_bytes()) {
            (Some(code), _) => {
                (code.len() + 4, u32::from_str_radix(code, 16).ok().and_then(char::from_u32).map_or(1, char::len_utf8))
            }
            (_, [b'\\', b'x', ..]) => (4, 1),
            (_, [b'\\', b'\n' | b'\r', ..]) => (rest.len() - rest[1..].trim_ascii_start().len(), 0),
            (_, [b'\\', ..]) => (2, 1),
            _ => rest.chars().next().map_or((0, at), |character| (character.len_utf8(), character.len_utf8())),
        };
        (offset, read) = (offset + length, read + stands_for);
    }
    written.floor_char_boundary(offset)
}

impl Text<'_> {
    pub fn span(self, range: &Range<usize>) -> Span {
        let place = |at| self.escaped.map_or(at, |written| written_offset(written, at));
        self.start.part(place(self.offset + range.start)..place(self.offset + range.end))
    }

    /// For a formula that begins further on in the text.
    pub fn from(self, offset: usize) -> Self {
        Self { offset, ..self }
    }

    pub fn word(self, text: &str, range: &Range<usize>) -> Word {
        Word { text: text.into(), span: self.span(range) }
    }
}

impl<'c> Compiler<'c> {
    pub(super) fn site(&mut self, span: Span) -> Site {
        self.out.sites.push(span);
        Site(self.out.sites.len() as u32 - 1)
    }

    /// Operations on constants become constants, unless they fault: that must happen when they are used.
    pub(super) fn typed(&mut self, node: Node, kind: Type, span: Span) -> Typed {
        self.progress.reads_level |= matches!(node, Node::ByLevel { .. } | Node::Context(Context::Level));
        let (mut math, constant) = (Math::default(), |node| self.constant_of(node));
        let folded = (|| match node {
            Node::Unary(operator, a) => Some(operator.apply(&mut math, constant(a)?)),
            Node::Binary(operator, a, b) => Some(operator.apply(&mut math, constant(a)?, constant(b)?)),
            Node::Ternary(operator, a, b, c) => {
                Some(operator.apply(&mut math, [constant(a)?, constant(b)?, constant(c)?]))
            }
            Node::Curve(curve, x) => Some(self.out.curves[curve].at(constant(x)?.number()).into()),
            _ => None,
        })();
        let node = match (node, folded.filter(|_| math.fault.is_none())) {
            (_, Some(value)) => Node::Constant(value),
            (Node::If { condition, then, otherwise }, _) => {
                constant(condition).map_or(node, |truth| self.out.nodes[if truth.truth() { then } else { otherwise }])
            }
            (Node::And(left, right) | Node::Or(left, right), _) => constant(left).map_or(node, |truth| {
                self.out.nodes[if truth.truth() == matches!(node, Node::And(..)) { right } else { left }]
            }),
            _ => node,
        };
        Typed { node: self.out.nodes.push(node), kind, span, parameter: None }
    }

    pub(super) fn constant_of(&self, node: NodeIx) -> Option<Scalar> {
        if let Node::Constant(value) = self.out.nodes[node] { Some(value) } else { None }
    }

    pub(super) fn literal(&mut self, value: impl Into<Scalar>, kind: Type, span: Span) -> Typed {
        self.typed(Node::Constant(value.into()), kind, span)
    }

    /// What stands in for a part whose mistake has been reported.
    pub(super) fn broken(&mut self, span: Span) -> Typed {
        self.literal(Scalar::ZERO, Type::Unknown, span)
    }

    pub(super) fn mistake(&mut self, span: Span, message: impl Into<String>) -> Typed {
        self.report.error(span, message);
        self.broken(span)
    }

    pub(super) fn finish(&mut self, typed: Typed) -> Formula {
        Formula { root: typed.node, site: self.site(typed.span) }
    }

    /// A formula that the designer left out, such as the `self` of an `on`.
    pub(super) fn implied(&mut self, node: Node, span: Span) -> Formula {
        let typed = self.typed(node, Type::Unknown, span);
        self.finish(typed)
    }

    /// What is written at `span`, for a message.
    pub(super) fn quoted(&self, span: Span) -> String {
        let text = self.files[span.file as usize].text[span.range()].trim_matches('"');
        if text.len() <= 60 && !text.contains('\n') { format!("`{text}`") } else { "this".into() }
    }

    /// Checks a part's type. An actor can stand for its position.
    pub(super) fn expect(&mut self, typed: Typed, wanted: Type) -> NodeIx {
        if (typed.kind, wanted) == (Type::Actor, Type::Point) {
            return self.position_of(typed).node;
        }
        if typed.kind.fits(wanted) {
            return typed.node;
        }
        if let Some(parameter) = typed.parameter {
            self.hint(parameter, Hint { kind: wanted, from_apply: false });
        }
        let found = self.quoted(typed.span);
        let message = format!("expected {}, but {found} is {}", wanted.described(), typed.kind.described());
        let problem = self.report.error(typed.span, message);
        match (typed.kind, wanted) {
            (Type::Number, Type::Boolean) => _ = problem.help("compare it, as in `x > 0`"),
            (Type::Boolean, Type::Number) => _ = problem.help("choose a number with `if(condition, 1, 0)`"),
            _ => {}
        }
        self.broken(typed.span).node
    }

    pub(super) fn position_of(&mut self, actor: Typed) -> Typed {
        self.forbid_in_live("a position", actor.span);
        self.typed(Node::Position(actor.node), Type::Point, actor.span)
    }

    pub(super) fn forbid_in_live(&mut self, what: &str, span: Span) {
        // Once is enough for one formula.
        if let Some(formula) = self.progress.live.take() {
            let inside = formula.file == span.file && formula.range().contains(&span.range().start);
            let message = format!(
                "{} reads {what}, which a live formula cannot follow",
                self.quoted(if inside { formula } else { span })
            );
            let help = "to freeze a value, capture it in `vars`; \
                to keep watching one, use a `period`, an aura or a loop with `Wait`";
            self.report.error(span, message).help(help);
        }
    }

    /// Compiles a whole value, of whatever type.
    pub(super) fn any_value(&mut self, item: &Item) -> Typed {
        self.progress = Progress::default();
        self.item(item)
    }

    pub(super) fn value(&mut self, item: &Item, wanted: Type) -> Formula {
        let typed = self.any_value(item);
        Formula { root: self.expect(typed, wanted), site: self.site(item.span) }
    }

    pub(super) fn optional(&mut self, fields: &Fields, name: &str, wanted: Type) -> Option<Formula> {
        fields.get(name).map(|item| self.value(item, wanted))
    }

    pub(super) fn required(&mut self, fields: &Fields, name: &str, wanted: Type) -> Formula {
        self.report.required(fields, name);
        self.optional(fields, name, wanted).unwrap_or_else(|| self.implied(Node::Constant(Scalar::ZERO), fields.span))
    }

    /// A number that cannot sensibly be negative.
    pub(super) fn size(&mut self, fields: &Fields, name: &str) -> Option<Formula> {
        let size = self.optional(fields, name, Type::Number);
        self.check_constant(size, |size| size >= Num::ZERO, &format!("`{name}` cannot be negative"));
        size
    }

    pub(super) fn required_size(&mut self, fields: &Fields, name: &str) -> Formula {
        self.size(fields, name).unwrap_or_else(|| self.required(fields, name, Type::Number))
    }

    /// A formula that follows what it reads.
    pub(super) fn live_value(&mut self, item: &Item, wanted: Type, owner: Owner) -> Formula {
        self.progress = Progress { live: Some(item.span), ..Progress::default() };
        let typed = self.item(item);
        let root = self.expect(typed, wanted);
        if self.scope.place != Place::Unused {
            self.live_uses.push((owner, std::mem::take(&mut self.progress.reads), item.span));
        }
        Formula { root, site: self.site(item.span) }
    }

    /// A filter, in which `it` and `alias` are the actor being tested.
    pub(super) fn filter(&mut self, item: Option<&Item>, wanted: Type, alias: Option<&Word>) -> Option<Formula> {
        self.lexically(|this| {
            this.bind_it(alias, Node::Context(Context::Candidate));
            item.map(|item| this.value(item, wanted))
        })
    }

    /// A number that is fixed at load. It may be a formula of constants.
    pub(super) fn constant(&mut self, item: &Item) -> Option<Num> {
        let errors = self.report.len();
        let (formula, _) = self.within(Scope::new(Place::Constant), |this| this.value(item, Type::Number));
        let value = self.constant_of(formula.root).map(Scalar::number);
        if value.is_none() && self.report.len() == errors {
            self.report.error(item.span, "this must come to a number that is fixed at load");
        }
        value.filter(|_| self.report.len() == errors)
    }

    /// Reports a constant, or a list of constants by level, that breaks a `rule` such as "`every` must be above 0".
    pub(super) fn check_constant(&mut self, formula: Option<Formula>, allowed: impl Fn(Num) -> bool, rule: &str) {
        let Some(formula) = formula else { return };
        let (span, bad) = (self.out.span(formula.site), self.out.constants(formula).flatten().find(|&it| !allowed(it)));
        if let Some(value) = bad.filter(|_| !self.report.has_error_in(span)) {
            self.report.error(span, format!("{rule}, but it is {value}"));
        }
    }

    pub(super) fn item(&mut self, item: &Item) -> Typed {
        if item.text().is_none() {
            return self.operation(item.span, |this| this.unquoted(item));
        }
        match self.parse(item) {
            Some((expression, text)) => Typed { span: item.span, ..self.expression(&expression, text) },
            None => self.broken(item.span),
        }
    }

    fn unquoted(&mut self, item: &Item) -> Typed {
        match &item.shape {
            Shape::Number(_) => match self.report.number(item) {
                Some(number) => self.literal(number, Type::Number, item.span),
                None => self.broken(item.span),
            },
            Shape::Boolean(truth) => self.literal(*truth, Type::Boolean, item.span),
            Shape::List(items) => {
                let choices = items.iter().map(|item| self.item(item)).collect();
                self.by_level(choices, item.span)
            }
            Shape::Group(group) if group.name.is_none() && (2..=3).contains(&group.items.len()) => {
                let coordinates: Vec<Typed> = group.items.iter().map(|item| self.item(item)).collect();
                self.point(&coordinates, item.span)
            }
            _ => {
                let problem = self.report.expected(item, "a number, a list by level or a formula in quotes");
                item.tag().map(|name| problem.help(format!("a formula goes in quotes: \"{}\"", name.text)));
                self.broken(item.span)
            }
        }
    }

    pub(super) fn text_of(&self, item: &Item) -> Text<'c> {
        let written = &self.files[item.span.file as usize].text[item.span.range()];
        let start = written.find('"').map_or(0, |quote| quote + 1);
        let escaped = Some(&written[start..]).filter(|_| start == 1 && written.contains('\\'));
        Text { start: item.span.part(start..start), escaped, offset: 0 }
    }

    pub(super) fn parse(&mut self, item: &Item) -> Option<(Expression, Text<'c>)> {
        let Shape::Text(formula) = &item.shape else { return None };
        let text = self.text_of(item);
        let parsed =
            syntax::parse(formula).map_err(|error| _ = self.report.error(text.span(&error.range), error.message));
        Some((parsed.ok()?, text))
    }

    pub(super) fn point(&mut self, coordinates: &[Typed], span: Span) -> Typed {
        let [x, y, z] = [0, 1, 2].map(|axis| match coordinates.get(axis) {
            Some(&coordinate) => self.expect(coordinate, Type::Number),
            None => self.broken(span).node,
        });
        self.typed(Node::Point(x, y, z), Type::Point, span)
    }

    /// The one type of several parts, and their nodes as that type.
    pub(super) fn unify(&mut self, parts: &[Typed]) -> (Type, Vec<NodeIx>) {
        // A parameter's type is only a guess, so let the others decide.
        let known = || parts.iter().filter(|part| part.kind != Type::Unknown);
        let first =
            known().find(|part| part.parameter.is_none()).or(known().next()).map_or(Type::Unknown, |part| part.kind);
        let kind =
            if first == Type::Actor && known().any(|part| part.kind == Type::Point) { Type::Point } else { first };
        (kind, parts.iter().map(|&part| self.expect(part, kind)).collect())
    }

    fn by_level(&mut self, choices: Vec<Typed>, span: Span) -> Typed {
        if choices.is_empty() {
            return self.mistake(span, "`[]` has no value for any level; a list needs at least one");
        }
        if !self.scope.has_level() {
            return self
                .mistake(span, format!("a list is read by `level`, and there is none in {}", self.scope.described()));
        }
        let (kind, nodes) = self.unify(&choices);
        let first = self.out.level_lists.len() as u32;
        self.out.level_lists.extend(&nodes);
        self.typed(Node::ByLevel { first, len: nodes.len() as u32 }, kind, span)
    }

    /// Compiles one operation, unless the formula or the library has passed a limit.
    fn operation(&mut self, span: Span, compile: impl FnOnce(&mut Self) -> Typed) -> Typed {
        let progress = &mut self.progress;
        progress.size += 1;
        let passed = progress.size > limits::FORMULA_SIZE || progress.depth > limits::FORMULA_DEPTH;
        if passed && !std::mem::replace(&mut progress.abandoned, true) {
            let limits = format!("{} operations or a depth of {}", limits::FORMULA_SIZE, limits::FORMULA_DEPTH);
            self.report
                .outermost_error(span, format!("with its functions written out, this passes the limit of {limits}"));
        }
        if self.progress.abandoned || !self.report.has_room_for(1, span) {
            return self.broken(span);
        }
        self.progress.depth += 1;
        let typed = compile(self);
        self.progress.depth -= 1;
        typed
    }

    pub(super) fn expression(&mut self, expression: &Expression, text: Text) -> Typed {
        let span = text.span(&expression.range);
        self.operation(span, |this| match &expression.form {
            Form::Number(number) => this.literal(*number, Type::Number, span),
            Form::Boolean(truth) => this.literal(*truth, Type::Boolean, span),
            Form::List(items) => {
                let choices = items.iter().map(|item| this.expression(item, text)).collect();
                this.by_level(choices, span)
            }
            Form::Name(reference) => Typed { span, ..this.reference(reference, text, span) },
            Form::Unary(operator, operand) => {
                let kind = if *operator == Unary::Not { Type::Boolean } else { Type::Number };
                let operand = this.expression(operand, text);
                let operand = this.expect(operand, kind);
                this.typed(Node::Unary(*operator, operand), kind, span)
            }
            Form::Binary(operator, left, right) => {
                let operands = [this.expression(left, text), this.expression(right, text)];
                this.binary(*operator, operands, span)
            }
        })
    }

    pub(super) fn binary(&mut self, operator: Operator, operands: [Typed; 2], span: Span) -> Typed {
        let Operator::Plain(operator) = operator else {
            let [left, right] = operands.map(|operand| self.expect(operand, Type::Boolean));
            return self.typed(
                if operator == Operator::And { Node::And(left, right) } else { Node::Or(left, right) },
                Type::Boolean,
                span,
            );
        };
        if operands.iter().any(|operand| operand.kind == Type::Point) && !operator.compares() {
            self.report
                .error(span, "points cannot be added or scaled")
                .help("use `toward`, `rotate`, or `point(p.x + 1, p.y)`");
            return self.broken(span);
        }
        let (kind, nodes) = match operator {
            Binary::Equal | Binary::Unequal => self.unify(&operands),
            _ => (Type::Number, operands.map(|operand| self.expect(operand, Type::Number)).to_vec()),
        };
        if kind != Type::Point {
            let result = if operator.compares() { Type::Boolean } else { Type::Number };
            return self.typed(Node::Binary(operator, nodes[0], nodes[1]), result, span);
        }
        let same = self.typed(Node::SamePoint(nodes[0], nodes[1]), Type::Boolean, span);
        if operator == Binary::Equal {
            same
        } else {
            self.typed(Node::Unary(Unary::Not, same.node), Type::Boolean, span)
        }
    }
}
