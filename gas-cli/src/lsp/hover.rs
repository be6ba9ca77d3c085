//! A field's meaning, or a name's definition.

use std::ops::Range;

use gas_core::tools::Kind;
use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind};

use super::analysis::{Analysis, Target};
use super::cursor::{Cursor, Wants};
use super::formula::Spot;
use super::schema::Value;
use super::{built_ins, navigation, reference};
use crate::text::dedented;

pub fn hover(analysis: &Analysis, file: usize, at: usize) -> Option<Hover> {
    let text = &analysis.files[file].source.text;
    let (bytes, value) = match navigation::named_at(analysis, file, at) {
        Some(named) => (named.place.bytes, definition(analysis, named.target)),
        None => meaning(&Cursor::new(text, at))?,
    };
    Some(Hover { contents: HoverContents::Markup(markdown(value)), range: Some(text.range(bytes)) })
}

pub fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

fn meaning(cursor: &Cursor<'_>) -> Option<(Range<usize>, String)> {
    let Some(formula) = cursor.formula() else {
        let meaning = match cursor.wants {
            Wants::Field(record) => record.meaning(cursor.word()),
            Wants::Value(value) => reference::meaning(value.variant(cursor.word())?.topics, cursor.word()),
        };
        return Some((cursor.word.clone(), meaning?));
    };
    let spot = Spot::new(cursor.text, formula, cursor.at);
    let mut known = spot.built_ins();
    if let Wants::Value(Value::Description) = cursor.wants {
        known.extend(built_ins::figures(true).chain(built_ins::figures(false)));
    }
    let (word, is_call) = (&cursor.text[spot.word.clone()], cursor.text[spot.word.end..].starts_with('('));
    Some((spot.word, known.iter().find(|it| it.name() == word && it.is_call() == is_call)?.meaning()?))
}

fn definition(analysis: &Analysis, target: Target) -> String {
    let place = &analysis.declarations(target)[0];
    let source = &analysis.files[place.file].source;
    let line = source.text.position(place.bytes.start).line + 1;
    let home = format!("{}:{line}", source.path.file_name().unwrap_or_default().display());
    let Target::Symbol(at) = target else {
        let line = source.text.content.lines().nth(line as usize - 1).unwrap_or_default();
        return format!("variable `{}`, {home}\n\n{}", analysis.written(place), code(line.trim()));
    };
    let symbol = &analysis.index.symbols[at];
    let mut parts = vec![format!("{} `{}`, {home}", symbol.kind.noun(), symbol.name)];
    match symbol.body {
        Some(body) => parts.push(code(&dedented(analysis.written(&analysis.place(body))))),
        None if symbol.is_implied => parts.extend(reference::meaning(&["abilities#Cooldowns#`Cooldown."], "Cooldown")),
        None => {
            let prefix = format!("{}.", symbol.name);
            let children = analysis.symbols(Kind::Tag).filter(|tag| tag.name.starts_with(&prefix));
            let children: Vec<_> = children.map(|tag| format!("- `{}`", tag.name)).collect();
            parts.extend((!children.is_empty()).then(|| shortened(&children.join("\n"))));
        }
    }
    parts.join("\n\n")
}

fn shortened(text: &str) -> String {
    const MOST_LINES: usize = 40;
    const MOST_BYTES: usize = 4000;
    let lines = text.match_indices('\n').nth(MOST_LINES - 1).map_or(text.len(), |(at, _)| at);
    let end = text.floor_char_boundary(lines.min(MOST_BYTES));
    if end < text.len() { format!("{}\n…", &text[..end]) } else { text.to_owned() }
}

/// The fence is longer than any in a description, which so stays text.
fn code(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    format!("{0}ron\n{1}\n{0}", "`".repeat(3.max(longest + 1)), shortened(text))
}
