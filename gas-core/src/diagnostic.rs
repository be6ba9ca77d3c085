//! Messages that point into a designer's files.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

#[derive(Clone, Debug)]
pub(crate) struct SourceFile {
    pub name: String,
    pub text: String,
    /// Its definitions replace those of lower layers.
    pub layer: u32,
    /// Whether its name is a path, beside which its spreadsheets may be read.
    pub is_on_disk: bool,
}

/// Bytes of one of a library's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// In its file's text.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// A part of this span, counted from its start.
    pub fn part(self, range: Range<usize>) -> Self {
        Self { start: self.start + range.start as u32, end: self.start + range.end as u32, ..self }
    }
}

/// A stretch of an asset file.
#[derive(Clone)]
pub struct Location {
    file: Arc<SourceFile>,
    range: Range<usize>,
}

impl Location {
    pub(crate) fn new(files: &[Arc<SourceFile>], span: Span) -> Self {
        Self { file: files[span.file as usize].clone(), range: span.range() }
    }

    /// The file's path or name, as it was given.
    pub fn file(&self) -> &str {
        &self.file.name
    }

    #[doc(hidden)]
    pub fn bytes(&self) -> Range<usize> {
        self.range.clone()
    }

    /// The line on which it starts, from 1.
    pub fn line(&self) -> usize {
        self.file.text.as_bytes()[..self.range.start].iter().filter(|&&byte| byte == b'\n').count() + 1
    }

    /// The character of that line at which it starts, from 1.
    pub fn column(&self) -> usize {
        self.file.text[self.line_start()..self.range.start].chars().count() + 1
    }

    fn line_start(&self) -> usize {
        self.file.text[..self.range.start].rfind('\n').map_or(0, |newline| newline + 1)
    }

    /// Its first line, underlined. Marking the whole of a long definition would bury the message.
    fn quote<'a>(&'a self, title: Group<'a>) -> Group<'a> {
        const LONGEST_QUOTED_LINE: usize = 10_000;
        let start = self.line_start();
        let line = self.file.text[start..].lines().next().unwrap_or_default();
        if line.len() > LONGEST_QUOTED_LINE {
            return title
                .element(annotate_snippets::Origin::path(self.file()).line(self.line()).char_column(self.column()));
        }
        let marked = self.range.start - start..(self.range.end - start).min(line.len());
        let snippet = Snippet::source(line).path(self.file()).line_start(self.line());
        title.element(snippet.annotation(AnnotationKind::Primary.span(marked)))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file(), self.line(), self.column())
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// One mistake in the assets, or one reason that a scenario failed.
///
/// It prints with its line quoted and underlined; `{:#}` adds terminal colours.
#[derive(Clone)]
pub struct Diagnostic {
    pub(crate) message: String,
    pub(crate) location: Option<Location>,
    pub(crate) help: Option<String>,
    pub(crate) notes: Vec<(String, Option<Location>)>,
    pub(crate) is_warning: bool,
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>, location: Option<Location>) -> Self {
        Self { message: message.into(), location, help: None, notes: Vec::new(), is_warning: false }
    }

    /// What is wrong, in a sentence.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Where. A file that cannot be read has no location.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    #[doc(hidden)]
    pub fn notes(&self) -> &[(String, Option<Location>)] {
        &self.notes
    }

    /// How it might be mended.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.is_warning { Level::WARNING } else { Level::ERROR };
        let mut main = Group::with_title(level.primary_title(&self.message));
        if let Some(location) = &self.location {
            main = location.quote(main);
        }
        let mut elsewhere = Vec::new();
        for (note, location) in &self.notes {
            match location {
                Some(location) => elsewhere.push(location.quote(Group::with_title(Level::NOTE.primary_title(note)))),
                None => main = main.element(Level::NOTE.message(note)),
            }
        }
        elsewhere.insert(0, main.elements(self.help.iter().map(|help| Level::HELP.message(help))));
        let renderer = if f.alternate() { Renderer::styled() } else { Renderer::plain() };
        f.write_str(&renderer.render(&elsewhere))
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Diagnostic {}

/// Every independent mistake that kept a library from loading.
///
/// It prints as its diagnostics do, with `{:?}` too, so that `unwrap` and `main` show a readable report.
#[derive(Clone)]
pub struct LoadError {
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl LoadError {
    /// The mistakes, by file and then by place. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for diagnostic in &self.diagnostics {
            fmt::Display::fmt(diagnostic, f)?;
            f.write_str("\n\n")?;
        }
        match self.diagnostics.len() {
            1 => f.write_str("1 error"),
            count => write!(f, "{count} errors"),
        }
    }
}

impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for LoadError {}

/// With each run of white space as one space, and none at the ends.
pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The candidate that `name` is most likely a slip for.
pub(crate) fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = name.to_lowercase();
    let tolerance = (wanted.chars().count() / 3).clamp(1, 3);
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        // `Stunned` for `State.Stunned`.
        if candidate.rsplit('.').next() == wanted.rsplit('.').next() && candidate != wanted {
            return tolerance;
        }
        match candidate.chars().count().abs_diff(wanted.chars().count()) {
            gap if gap > tolerance => gap,
            _ => strsim::osa_distance(&wanted, &candidate),
        }
    };
    let scored = candidates.into_iter().filter(|&other| other != name).map(|other| (distance(other), other));
    scored.filter(|&(distance, _)| distance <= tolerance).min().map(|(_, candidate)| candidate)
}
