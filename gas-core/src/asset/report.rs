//! Collecting mistakes, each once.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::survey::Sightings;
use super::tree::Word;
use crate::diagnostic::{Diagnostic, Location, SourceFile, Span, closest};
use crate::limits;

#[derive(Clone, Debug, Default)]
pub(super) struct Problem {
    help: Option<String>,
    notes: Vec<(String, Span)>,
}

impl Problem {
    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub fn note(&mut self, note: impl Into<String>, span: Span) -> &mut Self {
        self.notes.push((note.into(), span));
        self
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Report {
    /// An inherited field or a function's body is checked many times, but its mistake is one.
    problems: BTreeMap<(Span, String), Problem>,
    /// Takes the details of a problem that is known already.
    repeat: Problem,
    /// Those of the library so far, as [`limits::LIBRARY_SIZE`] counts them.
    parts: usize,
    /// The functions and routines being written out, outermost first, each with its call.
    pub calls: Vec<Word>,
    /// The text of files that did not parse. A name that they mention may well be defined there.
    pub unparsed: Vec<Arc<SourceFile>>,
    /// A file could not be read at all, so any name may be defined there.
    pub incomplete: bool,
    /// They belong to the attempt that made the mistakes.
    pub seen: Sightings,
}

pub(super) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

/// As macOS may write them. They look the same as letters that have their accents built in.
fn has_loose_accents(name: &str) -> bool {
    name.contains(|it| ('\u{300}'..='\u{36f}').contains(&it))
}

impl Report {
    pub fn len(&self) -> usize {
        self.problems.len()
    }

    pub fn is_full(&self) -> bool {
        self.len() >= limits::REPORTED_ERRORS
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Problem {
        let key = (span, message.into());
        if self.is_full() || self.problems.contains_key(&key) {
            self.repeat = Problem::default();
            return &mut self.repeat;
        }
        let problem = self.problems.entry(key).or_default();
        if let Some(call) = self.calls.first() {
            problem.note(format!("it is reached from this use of `{}`", call.text), call.span);
        }
        problem
    }

    /// For a mistake that is no one call's, but that of all together.
    pub fn outermost_error(&mut self, span: Span, message: String) {
        let calls = std::mem::take(&mut self.calls);
        self.error(calls.first().map_or(span, |call| call.span), message);
        self.calls = calls;
    }

    /// Counts parts, and returns whether the library is still within its size. Whatever grows as one part of the assets
    /// times another must be counted here.
    pub fn has_room_for(&mut self, parts: usize, span: Span) -> bool {
        let limit = limits::LIBRARY_SIZE;
        let had_room = self.parts <= limit;
        self.parts += parts;
        if had_room && self.parts > limit {
            self.outermost_error(span, format!("written out in full, the library passes the limit of {limit} parts"));
        }
        self.parts <= limit
    }

    pub fn has_error_in(&self, span: Span) -> bool {
        let bound = |at| (Span { start: at, end: 0, ..span }, String::new());
        self.problems.range(bound(span.start)..bound(span.end)).next().is_some()
    }

    /// `kind` is a noun, such as "tag".
    pub fn unknown<'a>(&mut self, kind: &str, name: &Word, known: impl IntoIterator<Item = &'a str>) -> &mut Problem {
        if self.incomplete || self.is_full() || self.unparsed.iter().any(|file| file.text.contains(&*name.text)) {
            return &mut self.repeat;
        }
        /// A search compares every name, and nobody reads further than this before mending some.
        const WITH_SUGGESTIONS: usize = 50;
        let suggestion = if self.len() < WITH_SUGGESTIONS { closest(&name.text, known) } else { None };
        let problem = self.error(name.span, format!("there is no {kind} named `{}`", name.text));
        problem.help = suggestion
            .map(|other| match has_loose_accents(other) == has_loose_accents(&name.text) {
                true => format!("did you mean `{other}`?"),
                false => format!(
                    "did you mean `{other}`? One of the two has an accent as a character of its own; copy the name"
                ),
            })
            .or_else(|| (kind == "tag").then(|| "declare each tag in a file's `tags`".into()));
        problem
    }

    pub fn into_diagnostics(self, files: &[Arc<SourceFile>]) -> Vec<Diagnostic> {
        let cut =
            self.is_full().then(|| Diagnostic::new(format!("stopped at the limit of {} errors", self.len()), None));
        let place = |span| Some(Location::new(files, span));
        let diagnostic = |((span, message), problem): ((Span, String), Problem)| Diagnostic {
            help: problem.help,
            notes: problem.notes.into_iter().map(|(note, span)| (note, place(span))).collect(),
            ..Diagnostic::new(message, place(span))
        };
        self.problems.into_iter().map(diagnostic).chain(cut).collect()
    }
}
