//! Curves from spreadsheets. Their cells become `points`, so the rest of the loader, and the fingerprint, see no
//! difference.

mod grid;
mod number;
mod series;

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::catalog::{Entry, Section};
use super::files;
use super::report::Report;
use super::tree::{Item, Shape, Word};
use crate::diagnostic::{SourceFile, Span};
use crate::num::Num;
use grid::Grid;
use number::Mark;
use series::Request;

pub(super) const FIELDS: [&str; 5] = ["file", "column", "row", "by", "decimals"];

/// Each spreadsheet that is named, by its path: its place among the files, or why it has none.
pub(super) type Found = BTreeMap<PathBuf, Result<u32, String>>;

/// Without `.`, and without `..` wherever a name stands before it.
pub(super) fn tidied(path: &Path) -> PathBuf {
    let mut parts = Vec::new();
    for part in path.components() {
        match (part, parts.last()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.into_iter().collect()
}

fn beside(asset: &SourceFile, written: &str) -> PathBuf {
    tidied(&Path::new(&asset.name).with_file_name("").join(written.replace('\\', "/")))
}

/// The spreadsheets that a file's curves name.
pub(super) fn named_in<'f>(tree: &'f Item, asset: &'f SourceFile) -> impl Iterator<Item = PathBuf> + 'f {
    let curves = match tree.field("curves").map(|curves| &curves.shape) {
        Some(Shape::Map(curves)) => &curves[..],
        _ => &[],
    };
    curves.iter().filter_map(move |(_, curve)| Some(beside(asset, curve.field("file")?.text()?)))
}

/// Looks among the files for each spreadsheet, and adds those that are on disk beside a file that is.
pub(super) fn find<'t>(trees: impl Iterator<Item = &'t Item>, files: &mut Vec<Arc<SourceFile>>) -> Found {
    let given: BTreeMap<_, _> = files.iter().map(|file| tidied(Path::new(&file.name))).zip(0..).collect();
    let mut found = Found::new();
    for tree in trees {
        let asset = files[tree.span.file as usize].clone();
        for path in named_in(tree, &asset) {
            found.entry(path).or_insert_with_key(|path| match given.get(path) {
                Some(&place) => Ok(place),
                None if !asset.is_on_disk => Err(format!("`{}` is not among the sources", path.display())),
                None => files::read_sheet(path).map(|sheet| {
                    files.push(Arc::new(super::normalized(SourceFile { layer: asset.layer, ..sheet })));
                    files.len() as u32 - 1
                }),
            });
        }
    }
    found
}

/// Gives each curve that has a `file` its `points`.
pub(super) fn fill(curves: &mut Section, found: &Found, files: &[Arc<SourceFile>], report: &mut Report) {
    let mut grids = BTreeMap::new();
    for curve in curves.values_mut() {
        let Some(file) = curve.fields.get("file") else {
            report.forbid(
                &curve.fields,
                if curve.fields.damaged { &[] } else { &FIELDS },
                "cannot act without a `file`",
            );
            continue;
        };
        report.forbid(&curve.fields, &["points"], "cannot stand beside `file`");
        let place = report.text(file).and_then(|written| {
            let place = found.get(&beside(&files[written.span.file as usize], &written.text))?.as_ref();
            place.map_err(|why| _ = report.error(written.span, why)).ok().copied()
        });
        let points = place.zip(request(curve, report)).and_then(|(place, request)| {
            let readings = grids.entry(place).or_insert_with(|| Grid::readings(place, &files[place as usize].text));
            series::read(readings, &request, &files[place as usize], report)
        });
        let number = |(value, span): (Num, Span)| Item { span, shape: Shape::Number(value.to_string().into()) };
        let (span, fields) = (file.span, &mut curve.fields);
        match points {
            Some(points) => {
                let shape = Shape::Map(points.into_iter().map(|[x, y]| (number(x), number(y))).collect());
                fields.entries.retain(|name, _| !FIELDS.contains(name));
                fields.entries.insert("points", (span, Item { span, shape }));
            }
            None => fields.damaged = true,
        }
    }
}

fn request(Entry { name, fields, .. }: &Entry, report: &mut Report) -> Option<Request> {
    let is_row = fields.get("row").is_some();
    if is_row {
        report.forbid(fields, &["column"], "cannot stand beside `row`");
    }
    let mut word = |field| -> Option<Option<Word>> { fields.get(field).map(|item| report.text(item)) };
    let heading = word(if is_row { "row" } else { "column" }).unwrap_or_else(|| Some(name.clone()));
    let by = word("by").flatten();
    let decimals =
        report.choice(fields.get("decimals"), "`decimals`", &[("Point", Mark::Point), ("Comma", Mark::Comma)]);
    Some(Request { heading: heading?, is_row, by, decimals })
}
