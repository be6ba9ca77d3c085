//! What the editor is told about mistakes, and when.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use gas_core::Diagnostic;
use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsParams};

use super::analysis::{Analysis, File, Place};
use super::workspace::Source;

const FROM_LOADING: &str = "gas";
const FROM_PLAYING: &str = "gas run";

/// What the editor shows, by URI.
#[derive(Default)]
pub struct Shown(BTreeMap<String, (Arc<Source>, Vec<lsp_types::Diagnostic>)>);

impl Shown {
    /// The changes that a load makes to those of its files that are `its_own`.
    pub fn load(&mut self, analysis: &Analysis, its_own: impl Fn(&Source) -> bool) -> Vec<PublishDiagnosticsParams> {
        let errors = analysis.errors.iter().map(|error| (error, DiagnosticSeverity::ERROR));
        let warnings = analysis.warnings.iter().map(|warning| (warning, DiagnosticSeverity::WARNING));
        let found = by_file(analysis, errors.chain(warnings), FROM_LOADING);
        let is_edited =
            |file: &File| self.0.get(file.source.uri.as_str()).is_none_or(|it| it.0.text != file.source.text);
        let edited: Vec<bool> = analysis.files.iter().map(is_edited).collect();
        let changes = || analysis.files.iter().zip(&edited).filter(|(file, edited)| **edited && its_own(&file.source));
        // What is missing from a half-typed file says nothing about the others.
        let others_wait = changes().next().is_some() && changes().all(|(file, _)| file.mended.is_some());
        let mut news = Vec::new();
        for ((file, diagnostics), &is_edited) in analysis.files.iter().zip(found).zip(&edited) {
            let differs = self.0.get(file.source.uri.as_str()).is_none_or(|shown| shown.1 != diagnostics);
            if its_own(&file.source) && (is_edited || (differs && !others_wait)) {
                news.push(self.show(&file.source, diagnostics));
            }
        }
        news
    }

    /// A scenario's failures take the place of the last one's, until the next load.
    pub fn play(&mut self, analysis: &Analysis, failures: &[Diagnostic]) -> Vec<PublishDiagnosticsParams> {
        let found = by_file(analysis, failures.iter().map(|it| (it, DiagnosticSeverity::ERROR)), FROM_PLAYING);
        let mut news = Vec::new();
        for (file, failures) in analysis.files.iter().zip(found) {
            let Some((source, shown)) = self.0.get(file.source.uri.as_str()) else { continue };
            let lasting = shown.iter().filter(|it| it.source.as_deref() == Some(FROM_LOADING)).cloned();
            let diagnostics: Vec<_> = lasting.chain(failures).collect();
            if source.text == file.source.text && *shown != diagnostics {
                news.push(self.show(&file.source, diagnostics));
            }
        }
        news
    }

    /// Clears every file but these.
    pub fn keep_only(&mut self, uris: &HashSet<String>) -> Vec<PublishDiagnosticsParams> {
        let gone = self.0.extract_if(.., |uri, _| !uris.contains(uri));
        gone.map(|(_, (source, _))| PublishDiagnosticsParams::new(source.uri.clone(), Vec::new(), None)).collect()
    }

    fn show(&mut self, source: &Arc<Source>, diagnostics: Vec<lsp_types::Diagnostic>) -> PublishDiagnosticsParams {
        self.0.insert(source.uri.as_str().to_owned(), (source.clone(), diagnostics.clone()));
        PublishDiagnosticsParams::new(source.uri.clone(), diagnostics, None)
    }
}

fn by_file<'d>(
    analysis: &Analysis,
    diagnostics: impl Iterator<Item = (&'d Diagnostic, DiagnosticSeverity)>,
    source: &str,
) -> Vec<Vec<lsp_types::Diagnostic>> {
    let mut found = vec![Vec::new(); analysis.files.len()];
    for (diagnostic, severity) in diagnostics {
        let place = diagnostic.location().and_then(|it| Some(Place { file: analysis.file_of(it)?, bytes: it.bytes() }));
        // One about the whole library has to stand somewhere.
        let place = place.unwrap_or(Place { file: 0, bytes: 0..0 });
        let (mut message, mut related) = (diagnostic.message().to_owned(), Vec::new());
        for (note, location) in diagnostic.notes() {
            match location.as_ref().and_then(|it| Some(analysis.original(analysis.file_of(it)?, it.bytes()))) {
                Some(place) => related
                    .push(DiagnosticRelatedInformation { location: analysis.location(&place), message: note.clone() }),
                None => message += &format!("\nnote: {note}"),
            }
        }
        message.extend(diagnostic.help().map(|help| format!("\nhelp: {help}")));
        let (text, start) = (&analysis.files[place.file].source.text, place.bytes.start);
        // Underlining the whole of a long definition would bury the mistakes in it.
        let end = start + text.part(place.bytes).lines().next().map_or(0, str::len);
        found[place.file].push(lsp_types::Diagnostic {
            range: text.range(start..end),
            severity: Some(severity),
            source: Some(source.to_owned()),
            message,
            related_information: Some(related).filter(|related| !related.is_empty()),
            ..lsp_types::Diagnostic::default()
        });
    }
    found
}
