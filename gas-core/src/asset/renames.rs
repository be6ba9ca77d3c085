//! The `renames` section.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Compiler;
use super::catalog::Catalog;
use super::report::Report;
use super::tree::{Item, Word};
use crate::library::{Kind, Renames};

const FIELDS: [(&str, Kind); 12] = [
    ("tags", Kind::Tag),
    ("attributes", Kind::Attribute),
    ("attribute_sets", Kind::AttributeSet),
    ("effects", Kind::Effect),
    ("abilities", Kind::Ability),
    ("archetypes", Kind::Archetype),
    ("graphs", Kind::Graph),
    ("extensions", Kind::Extension),
    ("curves", Kind::Curve),
    ("functions", Kind::Function),
    ("routines", Kind::Routine),
    ("variables", Kind::Variable),
];

/// The old name and the new, by kind and old name.
pub(super) type Declared = BTreeMap<(Kind, Rc<str>), [Word; 2]>;

pub(super) fn declare(declared: &mut Declared, section: &Item, report: &mut Report) {
    let fields = report.fields(section, "`renames`", &FIELDS.map(|field| field.0));
    for (field, kind) in FIELDS {
        for (old, new) in report.entries(fields.get(field)) {
            let Some(new) = report.text(new) else { continue };
            report.seen.name(kind, &new);
            report.check_name(&old, kind);
            if let Some([first, _]) = declared.insert((kind, old.text.clone()), [old.clone(), new]) {
                report.error(old.span, format!("`{}` is renamed twice", old.text)).note("first here", first.span);
            }
        }
    }
}

impl Catalog {
    /// Each rename, followed through later ones to the name that it ends at. Those in a loop have no end.
    fn renames_to_their_ends(&self) -> impl Iterator<Item = (Kind, &Word, Option<&Word>)> {
        let mut ends = BTreeMap::<(Kind, &str), Option<&Word>>::new();
        self.renames.iter().map(move |(&(kind, _), [old, new])| {
            let (mut line, mut last) = (BTreeSet::from([&*old.text]), new);
            let end = loop {
                match (ends.get(&(kind, &*last.text)), self.renames.get(&(kind, last.text.clone()))) {
                    (Some(&end), _) => break end,
                    (_, None) => break Some(last),
                    (_, Some(_)) if !line.insert(&last.text) => break None,
                    (_, Some([_, next])) => last = next,
                }
            };
            ends.extend(line.into_iter().map(|name| ((kind, name), end)));
            (kind, old, end)
        })
    }

    pub fn compile_renames(&self) -> Renames {
        let taken_over: BTreeSet<(Kind, &str)> =
            self.renames.iter().map(|(key, [_, new])| (key.0, &*new.text)).collect();
        let mut renames = Renames::default();
        for (kind, old, end) in self.renames_to_their_ends() {
            end.inspect(|end| renames.insert(kind, &old.text, &end.text, !taken_over.contains(&(kind, &old.text))));
        }
        renames
    }
}

impl Compiler<'_> {
    /// Last, when it is known which names are variables anywhere.
    pub(super) fn check_renames(&mut self) {
        let catalog = self.catalog;
        let mut names = BTreeMap::<Kind, BTreeSet<&str>>::new();
        for (kind, old, end) in catalog.renames_to_their_ends() {
            let known = names.entry(kind).or_insert_with(|| match kind {
                Kind::Tag => catalog.names.tags.iter().map(|(_, name)| name).collect(),
                Kind::Effect => catalog.names.effects.iter().map(|(_, name)| name).collect(),
                Kind::Variable => self.variable_names.iter().map(|name| &**name).collect(),
                _ => (catalog.sections().into_iter().filter(|section| section.0 == kind))
                    .flat_map(|(_, section)| section.keys().map(|name| &**name))
                    .collect(),
            });
            match end {
                None => _ = self.report.error(old.span, format!("the renames of `{}` go round in a loop", old.text)),
                Some(end) if !known.contains(&*end.text) => {
                    self.report.unknown(kind.noun(), end, known.iter().copied());
                }
                Some(_) if kind != Kind::Variable && known.contains(&*old.text) => {
                    let message = format!("the {} `{}` is renamed, but is still defined", kind.noun(), old.text);
                    self.report.error(old.span, message).help("a save could mean either; remove one of the two");
                }
                Some(_) => {}
            }
        }
    }
}
