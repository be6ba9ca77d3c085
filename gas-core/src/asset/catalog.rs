//! Every file's definitions, merged by name, with `extends` worked in.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use super::inherit::inherit;
use super::report::Report;
use super::shapes::Fields;
use super::tree::{Item, Word};
use super::{abilities, archetypes, attributes, effects, extensions, renames, sheet};
use crate::diagnostic::{SourceFile, Span};
use crate::id::Names;
use crate::library::{AllNames, COOLDOWN_PREFIX, Kind};
use crate::num::Num;
use crate::tag::lineage;

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub name: Word,
    pub fields: Fields,
    /// Where its `( )` is.
    pub text: Span,
    /// Whether another definition extends it, so that it may be no more than a template.
    pub is_parent: bool,
}

/// In name order, which is the order of the ids.
pub(super) type Section = BTreeMap<Rc<str>, Entry>;

#[derive(Debug, Default)]
pub(super) struct Catalog {
    pub names: AllNames,
    pub declared_tags: Vec<Word>,
    pub attributes: Section,
    pub sets: Section,
    pub curves: Section,
    pub functions: Section,
    pub routines: Section,
    pub effects: Section,
    pub abilities: Section,
    pub archetypes: Section,
    pub graphs: Section,
    pub extensions: Section,
    pub scenarios: Section,
    pub renames: renames::Declared,
}

const SECTIONS: [&str; 15] = [
    "tags",
    "attribute_sets",
    "curves",
    "functions",
    "routines",
    "effects",
    "abilities",
    "archetypes",
    "graphs",
    "extensions",
    "scenarios",
    "renames",
    "allow",
    "version",
    "description",
];

pub(super) fn cooldown_name(ability: &str) -> String {
    format!("{COOLDOWN_PREFIX}{ability}")
}

impl Catalog {
    /// The files come in the order of their layers.
    pub fn new(files: &[Item], sources: &[Arc<SourceFile>], report: &mut Report) -> Self {
        let (mut catalog, mut tags) = (Self::default(), BTreeSet::from(["Cooldown".to_owned()]));
        for file in files {
            let file = report.fields(file, "a file", &SECTIONS);
            if let Some(version) =
                file.get("version").filter(|&item| report.number(item).is_some_and(|it| it != Num::ONE))
            {
                report.error(version.span, format!("this gas reads `version` 1, not {}", version.described()));
            }

            for tag in report.words(file.get("tags")) {
                if report.check_name(&tag, Kind::Tag) {
                    report.seen.name(Kind::Tag, &tag);
                    tags.insert(tag.text.to_string());
                    catalog.declared_tags.push(tag);
                }
            }
            catalog.add_file(&file, sources, report);
        }
        for set in catalog.sets.values() {
            add(&mut catalog.attributes, set.fields.get("attributes"), Kind::Attribute, attributes::FIELDS, report);
        }
        inherit(&mut catalog.effects, Kind::Effect, report);
        inherit(&mut catalog.abilities, Kind::Ability, report);
        inherit(&mut catalog.archetypes, Kind::Archetype, report);
        let with_cooldown = catalog.abilities.values().filter(|ability| ability.fields.get("cooldown").is_some());
        let cooldowns: Vec<String> = with_cooldown.map(|ability| cooldown_name(&ability.name.text)).collect();
        for clash in cooldowns.iter().filter_map(|name| catalog.effects.remove(name.as_str())) {
            report.error(
                clash.name.span,
                format!("`{}` is defined already, by that ability's `cooldown`", clash.name.text),
            );
        }
        let lineages = tags.iter().chain(&cooldowns).flat_map(|tag| lineage(tag));
        catalog.names = AllNames {
            tags: Names::new(lineages),
            attributes: Names::new(catalog.attributes.keys()),
            sets: Names::new(catalog.sets.keys()),
            effects: Names::new(catalog.effects.keys().map(|name| &**name).chain(cooldowns.iter().map(String::as_str))),
            abilities: Names::new(catalog.abilities.keys()),
            archetypes: Names::new(catalog.archetypes.keys()),
            graphs: Names::new(catalog.graphs.keys()),
            extensions: Names::new(catalog.extensions.keys()),
        };
        catalog
    }

    fn add_file(&mut self, file: &Fields, sources: &[Arc<SourceFile>], report: &mut Report) {
        let sections: [(&mut Section, &str, Kind, &[&'static str]); 10] = [
            (&mut self.extensions, "extensions", Kind::Extension, extensions::FIELDS),
            (&mut self.sets, "attribute_sets", Kind::AttributeSet, &["attributes", "reactions"]),
            (&mut self.curves, "curves", Kind::Curve, &[&["points", "interpolation"][..], &sheet::FIELDS].concat()),
            (&mut self.functions, "functions", Kind::Function, &["value", "params"]),
            (&mut self.routines, "routines", Kind::Routine, &["steps", "params"]),
            (&mut self.effects, "effects", Kind::Effect, effects::FIELDS),
            (&mut self.abilities, "abilities", Kind::Ability, abilities::FIELDS),
            (&mut self.archetypes, "archetypes", Kind::Archetype, &[archetypes::FIELDS, &["extends"]].concat()),
            (&mut self.graphs, "graphs", Kind::Graph, &["nodes", "auto_link", "walls"]),
            (
                &mut self.scenarios,
                "scenarios",
                Kind::Scenario,
                &["actors", "script", "seed", "rolls", "featured", "stand_ins"],
            ),
        ];
        for (section, key, kind, fields) in sections {
            let layer = |span: Span| sources[span.file as usize].layer;
            for name in report.map(file.get(key)).iter().filter_map(|entry| entry.0.text()) {
                if section.get(name).is_some_and(|first| layer(first.text) < layer(file.span)) {
                    section.remove(name);
                }
            }
            add(section, file.get(key), kind, fields, report);
        }
        file.get("renames").inspect(|section| renames::declare(&mut self.renames, section, report));
    }

    /// Those that make up the rules.
    pub fn sections(&self) -> [(Kind, &Section); 10] {
        [
            (Kind::Extension, &self.extensions),
            (Kind::Attribute, &self.attributes),
            (Kind::AttributeSet, &self.sets),
            (Kind::Effect, &self.effects),
            (Kind::Ability, &self.abilities),
            (Kind::Archetype, &self.archetypes),
            (Kind::Graph, &self.graphs),
            (Kind::Curve, &self.curves),
            (Kind::Function, &self.functions),
            (Kind::Routine, &self.routines),
        ]
    }
}

fn add(section: &mut Section, map: Option<&Item>, kind: Kind, fields: &[&'static str], report: &mut Report) {
    let what = format!("{} {}", if kind.noun().starts_with(['a', 'e']) { "an" } else { "a" }, kind.noun());
    // A host asks for `data` by id.
    let fields = [fields, &["description", "data"][..if kind.has_ids() { 2 } else { 1 }]].concat();
    for (key, item) in report.map(map) {
        let Some(name) = report.text(key) else { continue };
        if kind != Kind::Scenario && !report.check_name(&name, kind) {
            continue;
        }
        let fields = report.fields(item, &what, &fields);
        match section.get(&name.text) {
            Some(first) => {
                let message = format!("{what} named `{}` is defined twice", name.text);
                report
                    .error(name.span.max(first.name.span), message)
                    .note("first here", name.span.min(first.name.span));
            }
            None => {
                _ = section.insert(
                    name.text.clone(),
                    Entry { fields: Fields { span: name.span, ..fields }, name, text: item.span, is_parent: false },
                )
            }
        }
    }
}
