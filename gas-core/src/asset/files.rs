//! Finding and reading asset files.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use crate::diagnostic::{Diagnostic, Location, SourceFile, Span};
use crate::limits;

/// The asset files under `paths`, each once, and a diagnostic for each path that could not be searched.
pub(crate) fn find(paths: impl Iterator<Item = PathBuf>) -> Vec<Result<PathBuf, Box<Diagnostic>>> {
    let (mut files, mut seen) = (Vec::new(), BTreeSet::new());
    for root in paths {
        let mut found = false;
        let visible = |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry.path());
        for entry in WalkDir::new(&root).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) if entry.depth() > 0 && !(is_asset(entry.path()) && entry.file_type().is_file()) => continue,
                // A folder and a file in it may both be named.
                Ok(entry) if !seen.insert(entry.path().canonicalize().unwrap_or_else(|_| entry.path().to_owned())) => {}
                Ok(entry) => files.push(Ok(entry.into_path())),
                Err(error) if error.depth() > 0 && is_no_loss(&error) => continue,
                Err(error) => files.push(Err(unreadable(error.path().unwrap_or(&root), error.io_error()))),
            }
            found = true;
        }
        if !found {
            files.push(Err(Diagnostic::new(format!("there are no .ron files in `{}`", root.display()), None).into()));
        }
    }
    files
}

/// The files that could be read, and a diagnostic for each path that could not.
pub(crate) fn read(paths: impl Iterator<Item = PathBuf>) -> (Vec<SourceFile>, Vec<Diagnostic>) {
    let (mut files, mut problems) = (Vec::new(), Vec::new());
    for path in find(paths) {
        match path.and_then(|path| read_one(&path)) {
            Ok(file) => files.push(file),
            Err(problem) => problems.push(*problem),
        }
    }
    (files, problems)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

pub(super) fn is_asset(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

/// A link back to a folder above, or a link to nowhere that names no asset, such as an editor's lock.
fn is_no_loss(error: &walkdir::Error) -> bool {
    let dangling = error.io_error().is_some_and(|error| error.kind() == io::ErrorKind::NotFound);
    error.loop_ancestor().is_some() || error.path().is_some_and(|path| is_hidden(path) || (dangling && !is_asset(path)))
}

fn unreadable(path: &Path, error: Option<&io::Error>) -> Box<Diagnostic> {
    let message = match error {
        Some(error) if error.kind() != io::ErrorKind::NotFound => format!("cannot read `{}`: {error}", path.display()),
        _ => format!("`{}` does not exist", path.display()),
    };
    Box::new(Diagnostic::new(message, None))
}

pub(super) fn too_large(name: &str) -> Diagnostic {
    Diagnostic::new(
        format!("`{name}` is larger than the limit of {} MiB for one file; split it", limits::FILE_BYTES >> 20),
        None,
    )
}

fn read_bytes(path: &Path) -> Result<(String, Vec<u8>), Box<Diagnostic>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes));
    read.map_err(|error| unreadable(path, Some(&error)))?;
    Ok((path.display().to_string(), bytes))
}

/// With whether any of its bytes are no text.
fn decode(name: String, bytes: &[u8]) -> Result<(SourceFile, bool), Box<Diagnostic>> {
    if bytes.len() as u64 > limits::FILE_BYTES {
        return Err(too_large(&name).into());
    }
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    Ok((SourceFile { name, text: text.into_owned(), layer: 0, is_on_disk: false }, damaged))
}

/// A cell that is not UTF-8 matters only if a curve reads it.
pub(super) fn decode_sheet(name: String, bytes: &[u8]) -> Result<SourceFile, Box<Diagnostic>> {
    decode(name, bytes).map(|(file, _)| file)
}

pub(super) fn read_sheet(path: &Path) -> Result<SourceFile, String> {
    // An asset chooses this path, and reading a pipe or a terminal could wait for ever.
    if path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()) {
        return Err(format!("`{}` is not a regular file", path.display()));
    }
    let sheet = read_bytes(path).and_then(|(name, bytes)| decode_sheet(name, &bytes));
    sheet.map(|sheet| SourceFile { is_on_disk: true, ..sheet }).map_err(|problem| problem.message)
}

fn read_one(path: &Path) -> Result<SourceFile, Box<Diagnostic>> {
    let (name, bytes) = read_bytes(path)?;
    Ok(SourceFile { is_on_disk: true, ..decode_asset(name, &bytes)? })
}

pub(super) fn decode_asset(name: String, bytes: &[u8]) -> Result<SourceFile, Box<Diagnostic>> {
    let (file, damaged) = decode(name, bytes)?;
    let unreadable = file.text.find(|it| it == '\0' || (damaged && it == char::REPLACEMENT_CHARACTER));
    let Some(at) = unreadable else { return Ok(file) };
    let location = Location::new(&[Arc::new(file)], Span { file: 0, start: at as u32, end: at as u32 });
    let problem = Diagnostic::new("this file is not UTF-8, nor UTF-16 with a byte-order mark", Some(location));
    Err(Box::new(Diagnostic { help: Some("save it with the encoding UTF-8".into()), ..problem }))
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn a_device_is_no_spreadsheet() {
        assert!(super::read_sheet("/dev/null".as_ref()).is_err());
    }
}
