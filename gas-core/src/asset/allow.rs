//! The `allow` section: the warnings that are meant.

use std::collections::BTreeSet;

use super::catalog::Catalog;
use super::report::Report;
use super::tree::{Item, Shape};
use crate::library::Kind;

/// The kinds of warning, as `allow` names them.
pub const LINTS: [&str; 6] = [UNUSED, NEVER_GRANTED, UNHEARD, UNPAYABLE, LEAK, SLIP];
pub(crate) const UNUSED: &str = "unused";
pub(crate) const NEVER_GRANTED: &str = "never_granted";
pub(crate) const UNHEARD: &str = "unheard";
pub(crate) const UNPAYABLE: &str = "unpayable";
pub(crate) const LEAK: &str = "leak";
pub(crate) const SLIP: &str = "slip";

/// Each by its lint and the name that it is about.
pub(super) fn read(files: &[Item], catalog: &Catalog, report: &mut Report) -> BTreeSet<(&'static str, String)> {
    let mut allowed = BTreeSet::new();
    for section in files.iter().filter_map(|file| file.field("allow")).filter(|it| !matches!(it.shape, Shape::Absent)) {
        let fields = report.fields(section, "`allow`", &LINTS);
        for lint in LINTS {
            for name in report.words(fields.get(lint)) {
                let sections = catalog.sections().into_iter().filter(|section| section.1.contains_key(&name.text));
                let tag = catalog.names.tags.id(&name.text).map(|_| Kind::Tag);
                match sections.map(|section| section.0).chain(tag).next() {
                    Some(kind) => report.seen.name(kind, &name),
                    None => {
                        let defined = catalog.sections().into_iter().flat_map(|it| it.1.keys().map(|name| &**name));
                        let tags = catalog.names.tags.iter().map(|(_, name)| name);
                        report.unknown("definition or tag", &name, defined.chain(tags));
                    }
                }
                allowed.insert((lint, name.text.to_string()));
            }
        }
    }
    allowed
}
