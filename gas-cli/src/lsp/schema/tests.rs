//! The loader says what it accepts when it is given nonsense. The schema must say the same, with a meaning for each.

use std::collections::BTreeSet;

use gas_core::Library;

use super::{FILE, Record, Takes, Value};
use crate::lsp::{built_ins, reference};

const NONSENSE: &str = "Qqqqqqqq";

#[derive(Default)]
struct Audit {
    faults: BTreeSet<String>,
    has_seen_steps: bool,
}

/// `@` marks the place at hand in a file.
fn within(file: &str, part: &str) -> String {
    file.replace('@', part)
}

impl Audit {
    fn compare(&mut self, file: &str, names: impl Iterator<Item = &'static str>) {
        let error = Library::from_sources([("probe.ron", file)]).err();
        let mistakes = error.iter().flat_map(|error| error.diagnostics());
        let helps = mistakes.filter(|it| it.message().contains(NONSENSE)).filter_map(|it| it.help());
        let accepted: BTreeSet<&str> = helps.flat_map(|help| help.split('`').skip(1).step_by(2)).collect();
        let offered = names.collect();
        let differences = accepted.symmetric_difference(&offered);
        self.faults.extend(differences.map(|name| format!("the loader and the schema differ on `{name}` in {file}")));
    }

    fn explained(&mut self, word: &str, meaning: Option<String>, file: &str) {
        match meaning {
            // For reading them all through, with `--nocapture`.
            Some(meaning) => println!("{file} {word}: {}", meaning.replace('\n', " ")),
            None => _ = self.faults.insert(format!("the reference does not explain `{word}` in {file}")),
        }
    }

    fn record(&mut self, record: &Record, file: &str) {
        self.compare(&within(file, &format!("({NONSENSE}: 0)")), record.fields().map(|field| field.0));
        // Last first, so that steps are met in a scenario, which can take all of them.
        for (name, value) in record.fields().collect::<Vec<_>>().into_iter().rev() {
            self.explained(name, record.meaning(name), file);
            let needed = if name == "decimals" { "file: \"a.csv\", " } else { "" };
            self.value(value, &within(file, &format!("({needed}{name}: @)")));
        }
    }

    fn value(&mut self, value: Value, file: &str) {
        match value {
            Value::Record(record) => self.record(record, file),
            Value::List(&item) => self.value(item, &within(file, "[@]")),
            Value::Map(_, &entry) => self.value(entry, &within(file, "{\"X\": @}")),
            Value::Step if std::mem::replace(&mut self.has_seen_steps, true) => {}
            Value::Step | Value::Choice(_) => self.choice(value, file),
            // In case the loader has a choice where the schema has none.
            _ => self.no_choice(file),
        }
    }

    fn no_choice(&mut self, file: &str) {
        let error = Library::from_sources([("probe.ron", within(file, NONSENSE))]).err();
        let mut helps = error.iter().flat_map(|error| error.diagnostics()).filter_map(|it| it.help());
        if helps.any(|help| help.starts_with("it can be")) {
            self.faults.insert(format!("the schema has no choices for {file}"));
        }
    }

    fn choice(&mut self, choice: Value, file: &str) {
        self.compare(&within(file, NONSENSE), choice.variants().map(|variant| variant.0));
        for (name, variant) in choice.variants() {
            self.explained(name, reference::meaning(variant.topics, name), file);
            match &variant.takes {
                Takes::Fields(record) => self.record(record, &within(file, &format!("{name}@"))),
                Takes::InOrder([only]) => self.value(*only, &within(file, &format!("{name}(@)"))),
                _ => {}
            }
        }
    }
}

#[test]
fn every_field_step_signal_and_choice_of_the_loader_is_offered_and_explained() {
    let mut audit = Audit::default();
    audit.record(&FILE, "@");
    assert!(audit.faults.is_empty(), "{}", Vec::from_iter(audit.faults).join("\n"));
}

#[test]
fn every_built_in_of_the_loader_is_explained() {
    let mut audit = Audit::default();
    let figures = built_ins::figures(true).chain(built_ins::figures(false));
    for built_in in built_ins::alone().chain(built_ins::of_actors()).chain(built_ins::of_events()).chain(figures) {
        audit.explained(built_in.shape, built_in.meaning(), "a formula");
    }
    assert!(audit.faults.is_empty(), "{}", Vec::from_iter(audit.faults).join("\n"));
}
