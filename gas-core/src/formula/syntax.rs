//! A formula's text as a tree. Names mean nothing yet.

use std::ops::Range;

use unicode_ident::{is_xid_continue, is_xid_start};

use super::{Binary, Unary};
use crate::limits;
use crate::num::Num;

#[derive(Debug)]
pub(crate) struct Expression {
    pub range: Range<usize>,
    pub form: Form,
    depth: usize,
}

#[derive(Debug)]
pub(crate) enum Form {
    Number(Num),
    Boolean(bool),
    List(Vec<Expression>),
    /// `name`, `name(..)`, `of.name` or `of.name(..)`.
    Name(Reference),
    Unary(Unary, Box<Expression>),
    Binary(Operator, Box<Expression>, Box<Expression>),
}

#[derive(Debug)]
pub(crate) struct Reference {
    pub of: Option<Box<Expression>>,
    pub name: String,
    pub name_range: Range<usize>,
    pub arguments: Option<Vec<Expression>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    And,
    Or,
    Plain(Binary),
}

#[derive(Debug)]
pub(crate) struct SyntaxError {
    pub range: Range<usize>,
    pub message: String,
}

impl Expression {
    /// The text of `A.B.C`, if this is nothing but names and dots.
    pub fn dotted_name(&self) -> Option<String> {
        match &self.form {
            Form::Name(Reference { of: None, name, arguments: None, .. }) => Some(name.clone()),
            Form::Name(Reference { of: Some(of), name, arguments: None, .. }) => {
                Some(format!("{}.{name}", of.dotted_name()?))
            }
            _ => None,
        }
    }
}

pub(crate) fn is_identifier(text: &str) -> bool {
    text.starts_with(starts_name) && text.chars().all(is_xid_continue)
}

fn starts_name(character: char) -> bool {
    character == '_' || is_xid_start(character)
}

/// Each operator with how tightly it binds. Longer spellings come before their prefixes.
const OPERATORS: [(&str, u8, Operator); 12] = [
    ("||", 0, Operator::Or),
    ("&&", 1, Operator::And),
    ("<=", 2, Operator::Plain(Binary::AtMost)),
    (">=", 2, Operator::Plain(Binary::AtLeast)),
    ("==", 2, Operator::Plain(Binary::Equal)),
    ("!=", 2, Operator::Plain(Binary::Unequal)),
    ("<", 2, Operator::Plain(Binary::Less)),
    (">", 2, Operator::Plain(Binary::Greater)),
    ("+", 3, Operator::Plain(Binary::Add)),
    ("-", 3, Operator::Plain(Binary::Subtract)),
    ("*", 4, Operator::Plain(Binary::Multiply)),
    ("/", 4, Operator::Plain(Binary::Divide)),
];

/// What people write who know other languages or paste from a document.
const HABITS: [(&str, &str); 15] = [
    ("=", "to compare, write `==`"),
    ("&", "write `&&`"),
    ("|", "write `||`"),
    ("and ", "write `&&`"),
    ("or ", "write `||`"),
    ("^", "for a power, write `pow(a, b)`"),
    ("%", "`%` goes straight after a number, as in `25%`; for a remainder, write `mod(a, b)`"),
    ("?", "to choose, write `if(condition, a, b)`"),
    (",", "decimals take a point, as in `1.5`, thousands take no comma, and a place is written `point(1, 2)`"),
    ("×", "write `*`"),
    ("÷", "write `/`"),
    ("−", "write a plain `-`"),
    ("–", "write a plain `-`"),
    ("'", "names in a formula take no quotes"),
    ("\"", "names in a formula take no quotes"),
];

pub(crate) fn parse(text: &str) -> Result<Expression, SyntaxError> {
    if text.len() > limits::FORMULA_BYTES {
        let message = format!("this formula is longer than the limit of {} bytes", limits::FORMULA_BYTES);
        return Err(SyntaxError { range: 0..text.len(), message });
    }
    let mut parser = Parser { text, at: 0, nesting: 0 };
    let expression = parser.operation(0)?;
    if parser.rest().is_empty() { Ok(expression) } else { Err(parser.unexpected("an operator")) }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    nesting: usize,
}

type Parsed = Result<Expression, SyntaxError>;

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        self.text[self.at..].trim_start()
    }

    fn next_start(&self) -> usize {
        self.text.len() - self.rest().len()
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.at = self.next_start() + token.len();
        }
        found
    }

    fn word(&self) -> &'a str {
        self.rest().split(|character| !is_xid_continue(character)).next().unwrap_or_default()
    }

    fn unexpected(&self, wanted: &str) -> SyntaxError {
        let (start, rest) = (self.next_start(), self.rest());
        let Some(first) = rest.chars().next() else {
            let message = format!("this formula ends where {wanted} should be");
            return SyntaxError { range: self.at..self.at, message };
        };
        let found = &rest[..self.word().len().max(first.len_utf8())];
        let habit = HABITS.iter().find(|(habit, _)| rest.starts_with(habit));
        let advice = habit.map_or(String::new(), |(_, advice)| format!(": {advice}"));
        SyntaxError {
            range: start..start + found.len(),
            message: format!("expected {wanted}, found `{found}`{advice}"),
        }
    }

    fn finish(&self, start: usize, form: Form) -> Parsed {
        let deepest = |items: &[Expression]| items.iter().map(|item| item.depth).max().unwrap_or(0);
        let depth = 1 + match &form {
            Form::Number(_) | Form::Boolean(_) => 0,
            Form::List(items) => deepest(items),
            Form::Name(Reference { of, arguments, .. }) => {
                of.as_ref().map_or(0, |of| of.depth).max(arguments.as_deref().map_or(0, deepest))
            }
            Form::Unary(_, operand) => operand.depth,
            Form::Binary(_, left, right) => left.depth.max(right.depth),
        };
        if depth > limits::FORMULA_DEPTH {
            let message = format!("this formula chains more operations than the limit of {}", limits::FORMULA_DEPTH);
            return Err(SyntaxError { range: start..self.at, message });
        }
        Ok(Expression { range: start..self.at, form, depth })
    }

    fn operation(&mut self, tightness: u8) -> Parsed {
        let start = self.next_start();
        let mut left = self.operand()?;
        while let Some(&(token, binds, operator)) = OPERATORS.iter().find(|entry| self.rest().starts_with(entry.0)) {
            if binds < tightness {
                break;
            }
            self.eat(token);
            let right = self.operation(binds + 1)?;
            left = self.finish(start, Form::Binary(operator, Box::new(left), Box::new(right)))?;
        }
        Ok(left)
    }

    fn operand(&mut self) -> Parsed {
        let start = self.next_start();
        if self.nesting > limits::FORMULA_NESTING {
            let message = format!("this formula is nested deeper than the limit of {}", limits::FORMULA_NESTING);
            return Err(SyntaxError { range: start..self.text.len(), message });
        }
        self.nesting += 1;
        let sign = [("-", Unary::Negate), ("!", Unary::Not)].into_iter().find(|(token, _)| self.eat(token));
        let operand = if let Some((_, sign)) = sign {
            let operand = self.operand()?;
            self.finish(start, Form::Unary(sign, Box::new(operand)))?
        } else {
            // A bonus is often written "+20%".
            self.eat("+");
            let mut operand = self.atom()?;
            while self.eat(".") {
                operand = self.reference(start, Some(Box::new(operand)))?;
            }
            operand
        };
        self.nesting -= 1;
        Ok(operand)
    }

    fn atom(&mut self) -> Parsed {
        let start = self.next_start();
        if self.eat("(") {
            let inner = self.operation(0)?;
            return if self.eat(")") { self.finish(start, inner.form) } else { Err(self.unexpected("`)`")) };
        }
        if self.eat("[") {
            let items = self.items("]")?;
            return self.finish(start, Form::List(items));
        }
        if self.rest().trim_start_matches('.').starts_with(|character: char| character.is_ascii_digit()) {
            return self.number();
        }
        match self.word().parse() {
            Ok(truth) => {
                self.eat(self.word());
                self.finish(start, Form::Boolean(truth))
            }
            Err(_) => self.reference(start, None),
        }
    }

    fn number(&mut self) -> Parsed {
        let (start, rest) = (self.next_start(), self.rest());
        let in_number = |&(at, character): &(usize, char)| {
            is_xid_continue(character)
                || character == '.'
                || (matches!(character, '-' | '+') && rest[..at].ends_with(['e', 'E']))
        };
        let text = &rest[..rest.char_indices().find(|entry| !in_number(entry)).map_or(rest.len(), |(at, _)| at)];
        self.eat(text);
        let shift = if self.eat("%") { -2 } else { 0 };
        if shift != 0 && self.rest().starts_with(|character| is_xid_continue(character) || character == '(') {
            self.at -= 1;
            return Err(self.unexpected("an operator"));
        }
        match Num::parse_shifted(text, shift) {
            Ok(number) => self.finish(start, Form::Number(number)),
            Err(error) => Err(SyntaxError { range: start..self.at, message: format!("`{text}` is {error}") }),
        }
    }

    fn reference(&mut self, start: usize, of: Option<Box<Expression>>) -> Parsed {
        let (name_start, name) = (self.next_start(), self.word());
        if !is_identifier(name) {
            return Err(self.unexpected(if of.is_some() { "a name" } else { "a value" }));
        }
        self.eat(name);
        let name_range = name_start..self.at;
        let arguments = if self.eat("(") { Some(self.items(")")?) } else { None };
        self.finish(start, Form::Name(Reference { of, name: name.to_owned(), name_range, arguments }))
    }

    fn items(&mut self, close: &str) -> Result<Vec<Expression>, SyntaxError> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(self.operation(0)?);
            if !self.eat(",") && !self.rest().starts_with(close) {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }
}
