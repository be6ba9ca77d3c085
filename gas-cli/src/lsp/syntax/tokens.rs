//! RON's tokens, from any text at all.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sort {
    /// A name, a number or anything else that stands between punctuation.
    Word,
    /// With what is between its quotes.
    Text(Range<usize>),
    Open(Bracket),
    Close(Bracket),
    Colon,
    Comma,
    Comment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub sort: Sort,
    pub range: Range<usize>,
    /// Where its line starts.
    pub line: usize,
    /// Of its line.
    pub indent: usize,
}

impl Token {
    pub fn starts_line(&self) -> bool {
        self.range.start == self.line + self.indent
    }
}

pub fn tokens(text: &str) -> Vec<Token> {
    let (mut tokens, mut at, mut line) = (Vec::new(), 0, 0);
    let indent_at = |line: usize| text[line..].bytes().take_while(|byte| b" \t".contains(byte)).count();
    let mut indent = indent_at(0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let (sort, length) = match first {
            _ if first.is_whitespace() => (None, first.len_utf8()),
            '(' => (Some(Sort::Open(Bracket::Round)), 1),
            '[' => (Some(Sort::Open(Bracket::Square)), 1),
            '{' => (Some(Sort::Open(Bracket::Curly)), 1),
            ')' => (Some(Sort::Close(Bracket::Round)), 1),
            ']' => (Some(Sort::Close(Bracket::Square)), 1),
            '}' => (Some(Sort::Close(Bracket::Curly)), 1),
            ':' => (Some(Sort::Colon), 1),
            ',' => (Some(Sort::Comma), 1),
            _ if rest.starts_with("//") => (Some(Sort::Comment), line_length(rest)),
            _ if rest.starts_with("/*") => (Some(Sort::Comment), block_comment_length(rest)),
            _ if rest.starts_with("#![") => (None, rest.find(']').map_or(3, |end| end + 1)),
            _ => match quoted(rest) {
                Some((inside, length)) => (Some(Sort::Text(at + inside.start..at + inside.end)), length),
                None => (Some(Sort::Word), word_length(rest)),
            },
        };
        tokens.extend(sort.map(|sort| Token { sort, range: at..at + length, line, indent }));
        if let Some(newline) = rest[..length].rfind('\n') {
            line = at + newline + 1;
            indent = indent_at(line);
        }
        at += length;
    }
    tokens
}

fn line_length(rest: &str) -> usize {
    rest.find('\n').unwrap_or(rest.len())
}

/// They nest. One that never closes ends with its line.
fn block_comment_length(rest: &str) -> usize {
    let (mut depth, mut at) = (0, 0);
    while let Some(pair) = rest.as_bytes().get(at..at + 2) {
        match pair {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return at + 2,
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    line_length(rest)
}

fn word_length(rest: &str) -> usize {
    // A character, which may be a bracket or a quote.
    if let [b'\'', b'\\', b'\'', b'\'', ..] | [b'\'', b'\\', b'"', b'\'', ..] = rest.as_bytes() {
        return 4;
    } else if let [b'\'', _, b'\'', ..] = rest.as_bytes() {
        return 3;
    }
    let ends = |&(_, character): &(usize, char)| character.is_whitespace() || "()[]{}:,\"/".contains(character);
    rest.char_indices().skip(1).find(ends).map_or(rest.len(), |(at, _)| at)
}

/// What is inside the text that `rest` starts with, and its whole length. One left open ends with its line.
fn quoted(rest: &str) -> Option<(Range<usize>, usize)> {
    let hashes = rest.strip_prefix('r').map(|raw| raw.bytes().take_while(|&byte| byte == b'#').count());
    let start = hashes.map_or(1, |hashes| hashes + 2);
    if rest.as_bytes().get(start - 1) != Some(&b'"') {
        return None;
    }
    let end = match hashes {
        Some(hashes) => rest[start..].find(&format!("\"{}", "#".repeat(hashes))),
        None => {
            let mut escaped = false;
            rest[start..].bytes().position(|byte| {
                let closes = byte == b'"' && !escaped;
                escaped = byte == b'\\' && !escaped;
                closes
            })
        }
    };
    let closed = end.map(|end| (start..start + end, start + end + 1 + hashes.unwrap_or(0)));
    // On a later line, a quote with a word straight after it opens some other text.
    let is_its_own = |(inside, length): &(Range<usize>, usize)| {
        !rest[inside.clone()].contains('\n')
            || rest[*length..].starts_with(|next: char| next.is_whitespace() || ",:)]}/".contains(next))
    };
    closed.filter(is_its_own).or_else(|| Some((start..line_length(rest), line_length(rest))))
}
