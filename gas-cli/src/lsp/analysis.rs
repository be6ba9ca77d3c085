//! One load of one library: its mistakes, and where its names stand.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use gas_core::tools::{Index, Kind, Span, Survey, Symbol};
use gas_core::{Diagnostic, Library, Location};

use super::syntax::{Mended, touches};
use super::workspace::{Source, Sources};

pub struct Analysis {
    pub sources: Sources,
    /// As spans count them: the sources, and then the spreadsheets that those name.
    pub files: Vec<File>,
    pub index: Index,
    /// Only if there are no `errors`.
    pub library: Option<Library>,
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    /// By place.
    pub occurrences: Vec<Occurrence>,
    by_name: HashMap<String, usize>,
}

pub struct File {
    pub source: Arc<Source>,
    /// What the loader was given in place of a file that does not parse.
    pub mended: Option<Mended>,
}

/// Bytes of a file as it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: usize,
    pub bytes: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Target {
    /// Its place in [`Index::symbols`].
    Symbol(usize),
    /// Its place in [`Index::variables`].
    Variable(usize),
}

#[derive(Clone, Debug)]
pub struct Occurrence {
    pub place: Place,
    pub target: Target,
    pub is_declaration: bool,
}

impl Analysis {
    pub fn new(sources: Sources) -> Self {
        let (mut files, mut errors) = (Vec::new(), Vec::new());
        for source in &sources.files {
            let error = source.defect().cloned();
            let mended = error.is_some().then(|| Mended::new(source.text.tree(), &source.text.content));
            files.push(File { source: source.clone(), mended });
            errors.extend(error);
        }
        let text = |file: &File| file.mended.as_ref().map_or(&file.source.text.content, |mended| &mended.text).clone();
        let survey = Survey::of_texts(files.iter().map(|file| (file.source.name(), text(file))));
        let warnings = if errors.is_empty() { survey.warnings(&[]) } else { Vec::new() };
        let Survey { library, index, .. } = survey;
        let spreadsheets =
            index.files().skip(files.len()).map(|(name, text)| Source::on_disk(name.as_ref(), text).into());
        files.extend(spreadsheets.map(|source| File { source, mended: None }));
        let by_name = files.iter().enumerate().map(|(at, file)| (file.source.name(), at)).collect();
        let mut analysis =
            Self { sources, files, index, library: None, errors, warnings, occurrences: Vec::new(), by_name };
        match library {
            Ok(library) => analysis.library = analysis.errors.is_empty().then_some(library),
            Err(error) => analysis.errors.extend(analysis.outside_mended_files(error.diagnostics())),
        }
        analysis.occurrences = analysis.find_occurrences();
        analysis
    }

    /// Mending guesses, so the mistakes that follow from it may not be the designer's.
    fn outside_mended_files(&self, diagnostics: &[Diagnostic]) -> Vec<Diagnostic> {
        let file = |diagnostic: &Diagnostic| self.file_of(diagnostic.location()?);
        diagnostics.iter().filter(|it| file(it).is_none_or(|file| self.files[file].mended.is_none())).cloned().collect()
    }

    fn find_occurrences(&self) -> Vec<Occurrence> {
        let mut found = Vec::new();
        let mut add =
            |span, target, is_declaration| found.push(Occurrence { place: self.place(span), target, is_declaration });
        for (at, symbol) in self.index.symbols.iter().enumerate().filter(|(_, symbol)| symbol.body.is_some()) {
            add(symbol.span, Target::Symbol(at), true);
        }
        for mention in &self.index.mentions {
            let declares = mention.owner.is_none() && mention.field == "tags" && self.is_listed_in_tags(mention.span);
            add(mention.span, Target::Symbol(mention.symbol), declares);
        }
        for (at, variable) in self.index.variables.iter().enumerate() {
            variable.declarations.iter().for_each(|&span| add(span, Target::Variable(at), true));
            variable.uses.iter().for_each(|&span| add(span, Target::Variable(at), false));
        }
        found.sort_by_key(|it| (it.place.file, it.place.bytes.start));
        found.dedup_by(|a, b| (&a.place, a.target) == (&b.place, b.target));
        found
    }

    /// And not in the `tags` of `renames`.
    fn is_listed_in_tags(&self, span: Span) -> bool {
        let place = self.place(span);
        let text = &self.files[place.file].source.text;
        let tags = text.tree().root.as_ref().and_then(|root| root.field(&text.content, "tags"));
        tags.is_some_and(|tags| tags.range.contains(&place.bytes.start))
    }

    pub fn spreadsheets(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.files[self.sources.files.len()..].iter().map(|file| &file.source)
    }

    pub fn file_of(&self, location: &Location) -> Option<usize> {
        self.by_name.get(location.file()).copied()
    }

    pub fn place(&self, span: Span) -> Place {
        self.original(span.file as usize, span.range())
    }

    /// Of bytes of what the loader was given.
    pub fn original(&self, file: usize, bytes: Range<usize>) -> Place {
        Place { file, bytes: self.files[file].mended.as_ref().map_or(bytes.clone(), |mended| mended.original(bytes)) }
    }

    pub fn written(&self, place: &Place) -> &str {
        self.files[place.file].source.text.part(place.bytes.clone())
    }

    pub fn location(&self, place: &Place) -> lsp_types::Location {
        let source = &self.files[place.file].source;
        lsp_types::Location::new(source.uri.clone(), source.text.range(place.bytes.clone()))
    }

    pub fn symbol(&self, kind: Kind, name: &str) -> Option<&Symbol> {
        self.index.find(kind, name).map(|at| &self.index.symbols[at])
    }

    pub fn symbols(&self, kind: Kind) -> impl Iterator<Item = &Symbol> {
        self.index.symbols.iter().filter(move |symbol| symbol.kind == kind)
    }

    /// A definition's `( )`, as the loader had it.
    pub fn body(&self, kind: Kind, name: &str) -> Option<&str> {
        self.symbol(kind, name)?.body.map(|body| self.index.text(body))
    }

    pub fn occurrence_at(&self, file: usize, at: usize) -> Option<&Occurrence> {
        let after = self.occurrences.partition_point(|it| (it.place.file, it.place.bytes.start) <= (file, at));
        self.occurrences[..after].last().filter(|it| it.place.file == file && touches(&it.place.bytes, at))
    }

    pub fn declarations(&self, target: Target) -> Vec<Place> {
        match target {
            Target::Symbol(at) => vec![self.place(self.index.symbols[at].span)],
            Target::Variable(at) => self.index.variables[at].declarations.iter().map(|&it| self.place(it)).collect(),
        }
    }

    /// Why the library cannot be played or rewritten.
    pub fn first_error(&self) -> String {
        let told = |error: &Diagnostic| match error.location() {
            Some(location) => format!("{location}: {}", error.message()),
            None => error.message().to_owned(),
        };
        self.errors.first().map(told).unwrap_or_default()
    }
}
