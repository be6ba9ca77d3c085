//! Which files form a library, when nobody has said. `docs/editors.md` gives the rule.

use std::collections::HashSet;
use std::path::Path;

use super::outline;
use super::syntax::Form;
use super::text::Text;

/// The files come in the order of their paths, which are absolute.
pub fn libraries<'f>(files: &[(&'f Path, &'f Text)]) -> Vec<Vec<&'f Path>> {
    in_folder(files, 0).into_iter().map(|part| part.files).collect()
}

/// Files that belong together.
#[derive(Default)]
struct Part<'f> {
    files: Vec<&'f Path>,
    defined: HashSet<(&'static str, &'f str)>,
    /// The names of those, and its tags.
    provided: HashSet<&'f str>,
    /// Every text in it, of which some are names.
    quoted: HashSet<&'f str>,
}

/// The first `depth` parts of the paths are the folder's.
fn in_folder<'f>(files: &[(&'f Path, &'f Text)], depth: usize) -> Vec<Part<'f>> {
    let (mut own, mut below) = (Vec::new(), Vec::new());
    for entry in files.chunk_by(|a, b| a.0.components().nth(depth) == b.0.components().nth(depth)) {
        match entry {
            [(path, text)] if path.components().count() <= depth + 1 => own.push(Part::of(path, text)),
            _ => below.extend(in_folder(entry, depth + 1)),
        }
    }
    let has_own = !own.is_empty();
    let parts = Vec::from_iter(has_own.then(|| Part::joined(own)).into_iter().chain(below));
    let ties = Ties::between(&parts);
    let belong_together = if has_own { ties.borrowed >= ties.clashes } else { ties.borrowed > ties.clashes };
    if belong_together { vec![Part::joined(parts)] } else { parts }
}

impl<'f> Part<'f> {
    fn of(path: &'f Path, text: &'f Text) -> Self {
        let defined: HashSet<_> = outline::definitions(text).iter().map(|it| (it.kind.noun(), it.name)).collect();
        let provided = defined.iter().map(|definition| definition.1).collect();
        let (mut part, content) = (Self { files: vec![path], defined, provided, ..Self::default() }, &text.content);
        let Some(root) = &text.tree().root else { return part };
        for tag in root.field(content, "tags").into_iter().flat_map(|tags| tags.names(content)) {
            part.provided.extend(gas_core::tools::lineage(tag));
        }
        root.visit(&mut |node| part.quoted.extend(matches!(node.form, Form::Text(_)).then(|| node.name(content))));
        part
    }

    fn joined(parts: Vec<Self>) -> Self {
        let join = |mut all: Self, part: Self| {
            all.files.extend(part.files);
            all.defined.extend(part.defined);
            all.provided.extend(part.provided);
            all.quoted.extend(part.quoted);
            all
        };
        parts.into_iter().reduce(join).unwrap_or_default()
    }
}

#[derive(Default)]
struct Ties {
    /// Names that one part uses and only another provides.
    borrowed: usize,
    /// Definitions of a name beyond its first.
    clashes: usize,
}

impl Ties {
    fn between(parts: &[Part<'_>]) -> Self {
        if parts.len() < 2 {
            return Self::default();
        }
        let defined: HashSet<_> = parts.iter().flat_map(|part| &part.defined).collect();
        let provided: HashSet<_> = parts.iter().flat_map(|part| &part.provided).collect();
        let lacked = parts.iter().flat_map(|part| part.quoted.difference(&part.provided));
        Self {
            borrowed: lacked.filter(|name| provided.contains(name)).count(),
            clashes: parts.iter().map(|part| part.defined.len()).sum::<usize>() - defined.len(),
        }
    }
}
