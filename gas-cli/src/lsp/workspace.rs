//! The files as they stand, in the editor or else on disk, and the libraries that they form.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gas_core::Diagnostic;
use gas_core::tools::{self, language};
use lsp_types::Uri;

use super::disk::{self, Disk, Listing, Stamp};
use super::text::Text;
use super::{grouping, outline, uri};
use crate::paths::{identity, is_ron};

/// One version of a file.
pub struct Source {
    /// See [`identity`].
    pub id: PathBuf,
    pub path: PathBuf,
    pub uri: Uri,
    pub text: Text,
    /// Set at once if it cannot be read.
    defect: OnceLock<Option<Diagnostic>>,
}

struct Document {
    source: Arc<Source>,
    /// Of the file that was read. `None` while the editor has it.
    stamp: Option<Stamp>,
    is_asset: bool,
}

/// All that a load of one library depends on.
#[derive(Clone)]
pub struct Sources {
    pub files: Vec<Arc<Source>>,
    spreadsheets: Arc<Listing>,
}

impl PartialEq for Sources {
    fn eq(&self, other: &Self) -> bool {
        self.spreadsheets == other.spreadsheets
            && self.files.iter().map(Arc::as_ptr).eq(other.files.iter().map(Arc::as_ptr))
    }
}

pub struct Workspace {
    pub disk: Disk,
    /// The paths of each library that the user has spelt out.
    stated: Vec<Vec<PathBuf>>,
    documents: BTreeMap<PathBuf, Document>,
    spreadsheets: Arc<Listing>,
    libraries: Vec<BTreeSet<PathBuf>>,
    /// The files that have been open, the last edited first.
    visited: Vec<PathBuf>,
}

impl Source {
    fn new(path: PathBuf, uri: Uri, text: &str) -> Self {
        Self { id: identity(&path), path, uri, text: Text::new(text), defect: OnceLock::new() }
    }

    pub fn on_disk(path: &Path, text: &str) -> Self {
        Self::new(path.to_owned(), uri::from_path(path), text)
    }

    fn read(path: &Path) -> Self {
        let (mut files, mut problems) = tools::read_files(&[path.to_owned()]);
        let (text, unreadable) = (files.pop().map(|file| file.1), problems.pop());
        // What is legible of a file in another encoding still says what it defines.
        let is_misencoded = unreadable.as_ref().is_some_and(|problem| problem.location().is_some());
        let legible = || Some(String::from_utf8_lossy(&is_misencoded.then(|| fs::read(path))?.ok()?).into_owned());
        let text = text.or_else(legible).unwrap_or_default();
        Self {
            defect: unreadable.map_or_else(OnceLock::new, |problem| Some(problem).into()),
            ..Self::on_disk(path, &text)
        }
    }

    pub fn edited(&self, text: &str) -> Self {
        Self {
            id: self.id.clone(),
            path: self.path.clone(),
            uri: self.uri.clone(),
            text: Text::new(text),
            defect: OnceLock::new(),
        }
    }

    /// Why it cannot be read, or is not RON.
    pub fn defect(&self) -> Option<&Diagnostic> {
        self.defect.get_or_init(|| language::syntax_error(&self.name(), &self.text.content)).as_ref()
    }

    /// What the loader calls it.
    pub fn name(&self) -> String {
        self.path.display().to_string()
    }
}

impl Workspace {
    pub fn new(mut roots: Vec<PathBuf>, stated: Vec<Vec<PathBuf>>) -> Self {
        roots.extend(stated.iter().flatten().cloned());
        let (documents, spreadsheets, libraries, visited) = Default::default();
        let mut workspace = Self { disk: Disk::watch(roots), stated, documents, spreadsheets, libraries, visited };
        workspace.read_disk();
        workspace
    }

    pub fn read_disk(&mut self) {
        let (files, spreadsheets): (Listing, _) = self.disk.list().into_iter().partition(|it| is_ron(&it.0));
        self.spreadsheets = Arc::new(spreadsheets);
        let files: BTreeMap<_, _> = files.into_iter().map(|file| (identity(&file.0), file)).collect();
        self.documents.retain(|id, document| document.stamp.is_none() || files.contains_key(id));
        for (id, (path, stamp)) in files {
            if self.documents.get(&id).is_none_or(|known| known.stamp.is_some_and(|read| read != stamp)) {
                let source = Arc::new(Source::read(&path));
                // Nothing says whose a file is that is too large to read, or locked.
                let is_asset =
                    outline::is_asset(&source.text) && !(source.text.content.is_empty() && source.defect().is_some());
                self.documents.insert(id, Document { source, stamp: Some(stamp), is_asset });
            }
        }
        self.group();
    }

    /// A curve may read one from outside the workspace, or with any extension.
    pub fn watch_spreadsheet(&self, path: &Path) {
        if !self.spreadsheets.contains_key(path) {
            self.disk.edit_roots(|roots| roots.extend(roots.iter().all(|root| root != path).then(|| path.to_owned())));
        }
    }

    pub fn open(&mut self, uri: Uri, text: &str) {
        let Some(path) = uri::to_path(&uri).filter(|path| is_ron(path)) else { return };
        let source = Source::new(path, uri, text);
        let known = self.documents.remove(&source.id).map(|document| document.source);
        if known.is_none() {
            self.disk.edit_roots(|roots| {
                if !roots.iter().any(|root| source.id.starts_with(identity(root))) {
                    roots.extend(disk::root_for(&source.path).map(Path::to_owned));
                }
            });
        }
        let is_new = known.is_none();
        let source =
            known.filter(|it| (&it.uri, &it.text) == (&source.uri, &source.text)).unwrap_or_else(|| source.into());
        self.visit(&source.id);
        self.documents
            .insert(source.id.clone(), Document { is_asset: outline::is_asset(&source.text), source, stamp: None });
        if is_new { self.read_disk() } else { self.group() }
    }

    pub fn change(&mut self, uri: &Uri, text: &str) {
        let Some((id, document)) = self.document(uri) else { return };
        document.source = document.source.edited(text).into();
        // An asset stays one through whatever is typed.
        if !document.is_asset && outline::is_asset(&document.source.text) {
            document.is_asset = true;
            self.group();
        }
        self.visit(&id);
    }

    pub fn close(&mut self, uri: &Uri) {
        if let Some((id, _)) = self.document(uri) {
            self.documents.remove(&id);
            self.read_disk();
        }
    }

    fn document(&mut self, uri: &Uri) -> Option<(PathBuf, &mut Document)> {
        let id = identity(&uri::to_path(uri)?);
        self.documents.get_mut(&id).map(|document| (id, document))
    }

    fn visit(&mut self, id: &Path) {
        self.visited.retain(|other| other != id);
        self.visited.insert(0, id.to_owned());
    }

    fn group(&mut self) {
        let members = |paths: &Vec<PathBuf>| -> BTreeSet<PathBuf> {
            let paths: Vec<_> = paths.iter().map(|path| (path, identity(path))).collect();
            let is_in = |it: &Source| paths.iter().any(|(path, id)| it.path.starts_with(path) || it.id.starts_with(id));
            self.documents.iter().filter(|(_, it)| is_in(&it.source)).map(|(id, _)| id.clone()).collect()
        };
        self.libraries = self.stated.iter().map(members).collect();
        let others = self.documents.iter().filter(|(id, document)| document.is_asset && self.home(id).is_none());
        let found = grouping::libraries(&Vec::from_iter(others.map(|(id, it)| (id.as_path(), &it.source.text))));
        self.libraries.extend(found.into_iter().map(|files| files.into_iter().map(Path::to_owned).collect()));
    }

    /// The first library that has this file.
    pub fn home(&self, id: &Path) -> Option<usize> {
        self.libraries.iter().position(|library| library.contains(id))
    }

    /// With its library. `None` for a file that is in none.
    pub fn find(&self, uri: &Uri) -> Option<(Arc<Source>, usize)> {
        let id = identity(&uri::to_path(uri)?);
        Some((self.documents.get(&id)?.source.clone(), self.home(&id)?))
    }

    pub fn sources(&self, library: usize) -> Sources {
        let files = self.libraries[library].iter().map(|id| self.documents[id].source.clone()).collect();
        Sources { files, spreadsheets: self.spreadsheets.clone() }
    }

    /// The libraries that have had a file open, the last edited first.
    pub fn in_use(&self) -> Vec<usize> {
        let mut seen = BTreeSet::new();
        self.visited.iter().filter_map(|id| self.home(id)).filter(|&library| seen.insert(library)).collect()
    }
}
