//! Gathering a library's sources.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{build, files, sheet, sheets_of};
use crate::diagnostic::{Diagnostic, LoadError, SourceFile};
use crate::limits;
use crate::world::Library;

/// Builds a [`Library`] from files, strings and single definitions.
///
/// ```
/// use gas_core::Library;
///
/// let game = Library::builder()
///     .tag("State.Slowed")
///     .define("attribute_sets", "Legs", r#"(attributes: {"Speed": (base: 5)})"#)
///     .define("effects", "Slow", r#"(duration: Timed(2), grants_tags: ["State.Slowed"])"#)
///     .build()?;
///
/// // A mod adds to the game, and replaces what it defines again.
/// let modded = game.to_builder().patch("mod.ron", r#"(effects: {"Slow": (duration: Timed(9))})"#).build()?;
/// assert_ne!(modded.fingerprint(), game.fingerprint());
/// # Ok::<(), gas_core::LoadError>(())
/// ```
#[derive(Debug, Default)]
#[must_use]
pub struct LibraryBuilder {
    paths: Vec<PathBuf>,
    patch_paths: Vec<(PathBuf, u32)>,
    files: Vec<SourceFile>,
    /// Each counts only if a curve names it.
    sheets: BTreeMap<PathBuf, Result<SourceFile, Box<Diagnostic>>>,
    patches: u32,
    problems: Vec<Diagnostic>,
    /// The library whose extensions and needs it keeps.
    base: Option<Library>,
}

impl LibraryBuilder {
    /// Adds a `.ron` file, or every one in a folder and the folders below it. Hidden files are skipped.
    pub fn path(mut self, path: impl AsRef<Path>) -> Self {
        self.paths.push(path.as_ref().to_owned());
        self
    }

    /// Adds the text of one file, with a name for messages.
    pub fn source(self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.add(name.into(), text.into(), 0)
    }

    /// Adds a file as it is stored, for a game that reads its own. One whose path does not end in `.ron` is taken for a
    /// spreadsheet, and is passed over unless a curve names it.
    pub fn file(mut self, path: impl Into<String>, bytes: &[u8]) -> Self {
        let name = path.into();
        if files::is_asset(Path::new(&name)) {
            self.take(files::decode_asset(name, bytes));
        } else {
            self.sheets.insert(sheet::tidied(Path::new(&name)), files::decode_sheet(name, bytes));
        }
        self
    }

    fn take(&mut self, file: Result<SourceFile, Box<Diagnostic>>) {
        match file {
            Ok(file) => self.files.push(file),
            Err(problem) => self.problems.push(*problem),
        }
    }

    /// As [`source`](Self::source), except that its definitions replace those of the same name in the other sources and
    /// in earlier patches.
    pub fn patch(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.patches += 1;
        let layer = self.patches;
        self.add(name.into(), text.into(), layer)
    }

    /// As [`path`](Self::path), with all its files as one [`patch`](Self::patch).
    pub fn patch_path(mut self, path: impl AsRef<Path>) -> Self {
        self.patches += 1;
        self.patch_paths.push((path.as_ref().to_owned(), self.patches));
        self
    }

    fn add(mut self, name: String, text: String, layer: u32) -> Self {
        if text.len() as u64 > limits::FILE_BYTES {
            self.problems.push(files::too_large(&name));
        } else {
            self.files.push(SourceFile { name, text, layer, is_on_disk: false });
        }
        self
    }

    /// Declares a tag.
    pub fn tag(self, name: &str) -> Self {
        self.source(format!("tags: {name}"), format!("(tags: [{name:?}])"))
    }

    /// Adds one definition, in RON, to a section such as `"effects"`.
    pub fn define(self, section: &str, name: &str, definition: &str) -> Self {
        self.source(format!("{section}: {name}"), format!("({section}: {{{name:?}: {definition}\n}})"))
    }

    /// As [`define`](Self::define), from a value of the game's own whose fields are named as the language's are.
    pub fn define_value(mut self, section: &str, name: &str, definition: &impl Serialize) -> Self {
        match ron::to_string(definition) {
            Ok(text) => return self.define(section, name, &text),
            Err(error) => {
                self.problems.push(Diagnostic::new(format!("`{name}` cannot be written as RON: {error}"), None))
            }
        }
        self
    }

    /// Checks and compiles it all.
    ///
    /// # Errors
    /// Every independent mistake.
    pub fn build(mut self) -> Result<Library, LoadError> {
        if !self.sheets.is_empty() {
            for path in self.files.clone().into_iter().flat_map(sheets_of) {
                self.sheets.remove(&path).into_iter().for_each(|sheet| self.take(sheet));
            }
        }
        let patches = self.patch_paths.into_iter().map(|(path, layer)| (vec![path], layer));
        for (paths, layer) in [(self.paths, 0)].into_iter().chain(patches) {
            let (read, unreadable) = files::read(paths.into_iter());
            self.files.extend(read.into_iter().map(|file| SourceFile { layer, ..file }));
            self.problems.extend(unreadable);
        }
        self.files.sort_by_key(|file| file.layer);
        let library = Library::new(build(self.files, self.problems, None)?);
        Ok(self.base.map(|base| library.bound_as(&base)).unwrap_or(library))
    }
}

impl Library {
    /// An empty builder.
    pub fn builder() -> LibraryBuilder {
        LibraryBuilder::default()
    }

    /// A builder that has this library's sources and extensions.
    pub fn to_builder(&self) -> LibraryBuilder {
        let files = self.copy_files();
        let patches = files.iter().map(|file| file.layer).max().unwrap_or(0);
        LibraryBuilder { files, patches, base: Some(self.clone()), ..LibraryBuilder::default() }
    }

    /// Loads a `.ron` file, or every one in a folder and the folders below it. Hidden files are skipped.
    ///
    /// # Errors
    /// Every independent mistake in them.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::load_all([path])
    }

    /// As [`Library::load`], merging several files and folders. Their order changes nothing.
    ///
    /// # Errors
    /// Every independent mistake in them.
    pub fn load_all(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, LoadError> {
        paths.into_iter().fold(Self::builder(), LibraryBuilder::path).build()
    }

    /// Loads RON that is in memory, as pairs of a name for messages and the text.
    ///
    /// # Errors
    /// Every independent mistake in them.
    pub fn from_sources(
        sources: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Result<Self, LoadError> {
        sources.into_iter().fold(Self::builder(), |builder, (name, text)| builder.source(name, text)).build()
    }

    pub(super) fn copy_files(&self) -> Vec<SourceFile> {
        self.0.files.iter().map(|file| SourceFile::clone(file)).collect()
    }

    /// This library with a scenario that a replay has carried, in place of any of its own by that name.
    pub(crate) fn with_scenario(&self, name: &str, text: &str) -> Result<Self, LoadError> {
        if self.0.scenarios.iter().any(|own| own.name == name && self.0.written(own.text) == text) {
            return Ok(self.clone());
        }
        self.to_builder().patch("the recorded scenario", format!("(scenarios: {{{name:?}:\n{text}\n}})")).build()
    }
}
