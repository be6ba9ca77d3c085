//! A file as a tree, however unfinished it is. The loader's own parser stops at the first mistake.

mod mend;
mod tokens;

use std::ops::Range;

pub use mend::Mended;
pub use tokens::Bracket;
use tokens::{Sort, Token};

/// Past the loader's limit, and well within the stack.
const DEEPEST: usize = 100;

#[derive(Debug)]
pub struct Tree {
    /// The file's `( )`.
    pub root: Option<Node>,
    comments: Vec<Range<usize>>,
}

#[derive(Debug)]
pub struct Node {
    pub range: Range<usize>,
    pub form: Form,
}

#[derive(Debug)]
pub enum Form {
    Word,
    /// With what is between its quotes.
    Text(Range<usize>),
    Group(Group),
}

/// `Name(..)`, `(..)`, `[..]` or `{..}`.
#[derive(Debug)]
pub struct Group {
    pub name: Option<Range<usize>>,
    pub bracket: Bracket,
    pub inside: Range<usize>,
    pub entries: Vec<Entry>,
}

#[derive(Debug)]
pub struct Entry {
    pub key: Option<Node>,
    /// Only an entry with a key can lack it.
    pub value: Option<Node>,
    /// Where the value is, or would go.
    pub slot: Range<usize>,
}

impl Tree {
    pub fn parse(text: &str) -> Self {
        let (comments, tokens): (Vec<_>, _) = tokens::tokens(text).into_iter().partition(|it| it.sort == Sort::Comment);
        let mut parser = Parser { by_layout: !is_balanced(&tokens), tokens: &tokens, next: 0, open: Vec::new(), text };
        let root = if tokens.get(1).is_some_and(|second| second.sort == Sort::Colon) {
            let (entries, _) = parser.entries();
            let group = Group { name: None, bracket: Bracket::Round, inside: 0..text.len(), entries };
            Some(Node { range: 0..text.len(), form: Form::Group(group) })
        } else {
            parser.node()
        };
        Self { root, comments: comments.into_iter().map(|comment| comment.range).collect() }
    }

    pub fn is_comment(&self, text: &str, at: usize) -> bool {
        let comment = self.comments.iter().find(|comment| comment.start < at && at <= comment.end);
        comment.is_some_and(|comment| at < comment.end || text[comment.clone()].starts_with("//"))
    }
}

impl Node {
    pub fn group(&self) -> Option<&Group> {
        if let Form::Group(group) = &self.form { Some(group) } else { None }
    }

    pub fn entries(&self) -> &[Entry] {
        self.group().map_or(&[], |group| &group.entries)
    }

    /// Of a word, of the inside of a text, or of the name before a bracket.
    pub fn name_range(&self) -> Range<usize> {
        match &self.form {
            Form::Word => self.range.clone(),
            Form::Text(inside) => inside.clone(),
            Form::Group(group) => group.name.clone().unwrap_or(self.range.start..self.range.start),
        }
    }

    pub fn name<'t>(&self, text: &'t str) -> &'t str {
        &text[self.name_range()]
    }

    pub fn field(&self, text: &str, name: &str) -> Option<&Node> {
        self.keyed(text).find(|entry| entry.0 == name)?.1.value.as_ref()
    }

    pub fn keyed<'n, 't>(&'n self, text: &'t str) -> impl Iterator<Item = (&'t str, &'n Entry)> {
        self.entries().iter().filter_map(move |entry| Some((entry.key.as_ref()?.name(text), entry)))
    }

    /// The keys of a map, or the items of a list.
    pub fn names<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        self.entries().iter().filter_map(move |entry| Some(entry.key.as_ref().or(entry.value.as_ref())?.name(text)))
    }

    /// Itself, and all that is in it.
    pub fn visit<'n>(&'n self, visitor: &mut impl FnMut(&'n Node)) {
        visitor(self);
        self.entries().iter().flat_map(|entry| entry.key.iter().chain(&entry.value)).for_each(|it| it.visit(visitor));
    }
}

/// A cursor at either end of a word is still on it.
pub fn touches(range: &Range<usize>, at: usize) -> bool {
    range.start <= at && at <= range.end
}

fn is_balanced(tokens: &[Token]) -> bool {
    let mut open = Vec::new();
    let fits = |token: &Token| match token.sort {
        Sort::Open(bracket) => {
            open.push(bracket);
            true
        }
        Sort::Close(bracket) => open.pop() == Some(bracket),
        _ => true,
    };
    tokens.iter().all(fits) && open.is_empty()
}

struct Parser<'p> {
    text: &'p str,
    tokens: &'p [Token],
    next: usize,
    open: Vec<Token>,
    /// The brackets do not add up, so indentation has to tell which one is missing or stray.
    by_layout: bool,
}

impl<'p> Parser<'p> {
    fn peek(&self, ahead: usize) -> Option<&'p Sort> {
        self.tokens.get(self.next + ahead).map(|token| &token.sort)
    }

    fn next_start(&self) -> usize {
        self.tokens.get(self.next).map_or(self.text.len(), |token| token.range.start)
    }

    fn node(&mut self) -> Option<Node> {
        let token = self.tokens.get(self.next)?;
        let form = match &token.sort {
            Sort::Open(_) => return self.bracketed(None),
            Sort::Word => Form::Word,
            Sort::Text(inside) => Form::Text(inside.clone()),
            _ => return None,
        };
        self.next += 1;
        if token.sort == Sort::Word && self.peek(0) == Some(&Sort::Open(Bracket::Round)) {
            return self.bracketed(Some(token.range.clone()));
        }
        Some(Node { range: token.range.clone(), form })
    }

    fn bracketed(&mut self, name: Option<Range<usize>>) -> Option<Node> {
        self.next += 1;
        self.group(name, &self.tokens[self.next - 1])
    }

    /// Where keys are indented under a key, with no bracket to open them.
    fn unbracketed(&mut self, colon: &Token) -> Option<Node> {
        let first = self.tokens.get(self.next).filter(|first| self.by_layout && first.indent > colon.indent)?;
        let bracket = if first.sort == Sort::Word { Bracket::Round } else { Bracket::Curly };
        self.group(None, &Token { sort: Sort::Open(bracket), range: colon.range.end..colon.range.end, ..*colon })
    }

    fn group(&mut self, name: Option<Range<usize>>, opener: &Token) -> Option<Node> {
        let Sort::Open(bracket) = opener.sort else { return None };
        if self.open.len() >= DEEPEST {
            return None;
        }
        self.open.push(opener.clone());
        let (entries, closed) = self.entries();
        self.open.pop();
        let inside = opener.range.end..self.next_start();
        self.next += usize::from(closed);
        let range = name.as_ref().unwrap_or(&opener.range).start..inside.end + usize::from(closed);
        Some(Node { range, form: Form::Group(Group { name, bracket, inside, entries }) })
    }

    /// Also returns whether they end at a bracket of their own.
    fn entries(&mut self) -> (Vec<Entry>, bool) {
        let mut entries = Vec::new();
        while let Some(token) = self.tokens.get(self.next) {
            if self.closes(token) {
                return (entries, true);
            } else if self.is_outside(token) {
                break;
            }
            let start = self.next;
            entries.extend(self.node().map(|node| self.entry(node)));
            self.next = self.next.max(start + 1);
        }
        (entries, false)
    }

    fn entry(&mut self, first: Node) -> Entry {
        if self.peek(0) != Some(&Sort::Colon) {
            return Entry { key: None, slot: first.range.clone(), value: Some(first) };
        }
        let colon = &self.tokens[self.next];
        self.next += 1;
        let value = match self.tokens.get(self.next) {
            _ if self.peek(1) == Some(&Sort::Colon) => self.unbracketed(colon),
            Some(token) if !self.is_outside(token) => self.node(),
            _ => None,
        };
        let start = colon.range.end;
        let end_of_line = || self.text[start..self.next_start()].find('\n').map_or(self.next_start(), |at| start + at);
        let end = value.as_ref().map_or_else(end_of_line, |value| value.range.end);
        Entry { key: Some(first), value, slot: start..end }
    }

    fn closes(&self, token: &Token) -> bool {
        match &self.open[..] {
            [.., last] if !pairs(last, token) => false,
            [] => false,
            _ if !self.by_layout => true,
            [_] => self.next + 1 == self.tokens.len(),
            [.., last] => !token.starts_line() || token.indent == last.indent,
        }
    }

    /// Whether the innermost bracket should have been closed before this.
    fn is_outside(&self, token: &Token) -> bool {
        let [around @ .., last] = &self.open[..] else { return false };
        let is_outdented = token.starts_line() && token.indent <= last.indent;
        let closes_another = around.iter().any(|other| other.line == last.line && pairs(other, token));
        self.by_layout && !around.is_empty() && (is_outdented || closes_another)
    }
}

fn pairs(opener: &Token, closer: &Token) -> bool {
    matches!((&opener.sort, &closer.sort), (Sort::Open(open), Sort::Close(close)) if open == close)
}
