//! From RON text to a [`Library`]. Broken input is ordinary here: each mistake is noted, and compiling carries on.

mod abilities;
mod actions;
pub(crate) mod allow;
mod archetypes;
mod attributes;
mod builder;
mod callables;
mod calls;
mod catalog;
mod digest;
mod effects;
mod extensions;
mod files;
mod formula;
mod index;
mod inherit;
pub mod language;
mod live;
mod locate;
mod lookup;
mod names;
mod notes;
mod order;
mod renames;
mod report;
mod scope;
mod script;
mod shapes;
mod sheet;
mod signals;
mod steps;
mod survey;
mod tables;
mod talents;
mod tree;
mod waits;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexSet;

use crate::diagnostic::{Diagnostic, LoadError, SourceFile, Span};
use crate::formula::Type;
use crate::id::{AbilityIx, AttributeIx, CurveIx, EffectIx, ExtensionIx, Id, LayoutIx, Names, SetIx, Table};
use crate::library::{Definitions, Keys, Kind};
use crate::tag::TagSet;
pub use builder::LibraryBuilder;
use catalog::Catalog;
pub(crate) use files::{find as find_files, read as read_files};
pub use index::{Index, Mention, Symbol, Variable};
pub(crate) use locate::{after, locate};
use report::Report;
use tree::Item;

pub(crate) fn build(
    files: Vec<SourceFile>,
    mut diagnostics: Vec<Diagnostic>,
    index: Option<&mut Index>,
) -> Result<Definitions, LoadError> {
    let mut files: Vec<Arc<SourceFile>> = files.into_iter().map(|file| Arc::new(normalized(file))).collect();
    let mut report = Report::default();
    (report.incomplete, report.seen.wanted) = (!diagnostics.is_empty(), index.is_some());
    let parsed: Vec<_> = (0..).zip(&files).map(|(place, file)| tree::parse(place, &file.text)).collect();
    let sheets = sheet::find(parsed.iter().flatten().flatten(), &mut files);
    let (mut trees, are_sheets): (_, BTreeSet<_>) = (Vec::new(), sheets.values().flatten().collect());
    for ((place, file), parsed) in (0..).zip(&files).zip(parsed) {
        match parsed {
            _ if are_sheets.contains(&place) => {}
            Err(error) if file.name.to_lowercase().ends_with(".csv") => {
                let problem = report.error(error.span, "no curve reads this spreadsheet");
                problem.help("name it in a curve, as in `curves: {\"Damage\": (file: \"levels.csv\")}`");
            }
            Ok(tree) => trees.extend(tree),
            Err(error) => {
                let problem = report.error(error.span, error.message);
                error.help.map(|help| problem.help(help));
                report.unparsed.push(file.clone());
            }
        }
    }
    let mut catalog = Catalog::new(&trees, &files, &mut report);
    sheet::fill(&mut catalog.curves, &sheets, &files, &mut report);
    let allowed = allow::read(&trees, &catalog, &mut report);
    let (definitions, mut report) = compile(&catalog, &files, &report);
    if let Some(index) = index {
        (index.files, index.allowed) = (files.clone(), allowed);
        std::mem::take(&mut report.seen).fill(index, &catalog, &trees);
    }
    diagnostics.extend(report.into_diagnostics(&files));
    if !diagnostics.is_empty() {
        return Err(LoadError { diagnostics });
    }
    let (manifest, mut keys) = (catalog.manifest(), <[Keys; Kind::WITH_IDS]>::default());
    for (&kind, listed) in manifest.definitions.iter().filter(|(kind, _)| kind.has_ids()) {
        keys[kind as usize] = Keys::new(listed.iter().map(|entry| entry.0.as_str())).map_err(|places| {
            let [first, second] = places.map(|place| &listed[place].0);
            let message = format!("the names `{first}` and `{second}` happen to have the same hash; rename one");
            LoadError { diagnostics: vec![Diagnostic::new(message, None)] }
        })?;
    }
    let fingerprint = manifest.fingerprint();
    let mut definitions = Definitions { names: catalog.names, keys, files, manifest, fingerprint, ..definitions };
    definitions.note_secrets();
    Ok(definitions)
}

/// The spreadsheets that a file's curves name.
pub(crate) fn sheets_of(file: SourceFile) -> Vec<std::path::PathBuf> {
    let file = normalized(file);
    let tree = file.text.contains("curves").then(|| tree::parse(0, &file.text).ok()).flatten().flatten();
    tree.iter().flat_map(|tree| sheet::named_in(tree, &file)).collect()
}

/// With no byte-order mark, one kind of line ending, and one of those at the end.
fn normalized(file: SourceFile) -> SourceFile {
    let text = file.text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    SourceFile { text: if text.ends_with('\n') { text } else { text + "\n" }, ..file }
}

/// Evidence of the type of an effect's parameter, which its declaration does not give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Hint {
    kind: Type,
    from_apply: bool,
}

type Hints = BTreeMap<(EffectIx, u32), Hint>;

/// Parameters are numbers until a mismatch suggests another type. Then the library is compiled again with that type,
/// and the attempt with the fewest mistakes stands.
fn compile(catalog: &Catalog, files: &[Arc<SourceFile>], report: &Report) -> (Definitions, Report) {
    /// How many effects a parameter may be handed down through.
    const ATTEMPTS: usize = 12;
    let attempt = |assumed: &Hints| Compiler::new(catalog, files, report.clone(), assumed.clone()).run();
    let mut assumed = Hints::new();
    let (mut best, mut hints) = attempt(&assumed);
    for _ in 1..ATTEMPTS {
        if hints == assumed || best.1.len() == report.len() {
            break;
        }
        assumed = hints;
        let next;
        (next, hints) = attempt(&assumed);
        if next.1.len() < best.1.len() {
            best = next;
        }
    }
    best
}

struct Compiler<'c> {
    catalog: &'c Catalog,
    files: &'c [Arc<SourceFile>],
    report: Report,
    out: Definitions,
    scope: scope::Scope,
    progress: formula::Progress,
    /// Whether the formula at hand gives an ability's charges or level.
    in_figure: bool,
    in_scenario_stand_in: bool,
    /// The functions and routines being written out, by kind and name.
    open_calls: Vec<(Kind, Rc<str>)>,
    assumed: Hints,
    hints: Hints,
    // What one part of the library tells another.
    curve_names: Names<CurveIx>,
    layouts: BTreeMap<Vec<SetIx>, LayoutIx>,
    starting: Table<AttributeIx, Option<attributes::Starting>>,
    rivalries: IndexSet<Rc<str>>,
    live_uses: Vec<(live::Owner, Vec<live::Read>, Span)>,
    /// The tags that `Apply` and `TagEvent` steps add to each effect.
    applied_tags: BTreeMap<EffectIx, TagSet>,
    /// Each `effect(..)` literal, which an `Apply` could come to if any `applies_variables`.
    effect_values: Vec<(EffectIx, Span)>,
    applies_variables: bool,
    /// Effects that an `Apply` of `event.effect` could come to.
    applied_values: Vec<(EffectIx, Span)>,
    variable_names: BTreeSet<Rc<str>>,
    used_functions: BTreeSet<Rc<str>>,
    used_routines: BTreeSet<Rc<str>>,
    used_extensions: BTreeSet<ExtensionIx>,
}

impl<'c> Compiler<'c> {
    fn new(catalog: &'c Catalog, files: &'c [Arc<SourceFile>], report: Report, assumed: Hints) -> Self {
        Self {
            catalog,
            files,
            report,
            out: Definitions { renames: catalog.compile_renames(), ..Definitions::default() },
            scope: scope::Scope::default(),
            progress: formula::Progress::default(),
            in_figure: false,
            open_calls: Vec::new(),
            hints: assumed.clone(),
            assumed,
            curve_names: Names::new(catalog.curves.keys()),
            layouts: BTreeMap::new(),
            starting: Table::default(),
            rivalries: IndexSet::new(),
            live_uses: Vec::new(),
            applied_tags: BTreeMap::new(),
            effect_values: Vec::new(),
            applies_variables: false,
            applied_values: Vec::new(),
            variable_names: BTreeSet::new(),
            used_functions: BTreeSet::new(),
            used_routines: BTreeSet::new(),
            used_extensions: BTreeSet::new(),
            in_scenario_stand_in: false,
        }
    }

    /// Each stage needs what those before it have found.
    fn run(mut self) -> ((Definitions, Report), Hints) {
        let catalog = self.catalog;
        let abilities = || catalog.abilities.values().enumerate().map(|(index, entry)| (AbilityIx::at(index), entry));
        self.compile_tags();
        self.check_callable_names();
        self.out.curves = catalog.curves.values().map(|curve| self.curve(curve)).collect();
        self.out.graphs = catalog.graphs.values().map(|graph| self.compile_graph(graph)).collect();
        self.out.extensions = catalog.extensions.values().map(|entry| self.declare_extension(entry)).collect();
        self.declare_attributes();
        self.compile_attributes();
        let scopes = self.declare_effects();
        // The empty layout comes first, for absent actors.
        self.layout(Vec::new());
        self.out.archetypes = catalog.archetypes.values().map(|entry| self.compile_archetype(&entry.fields)).collect();
        abilities().for_each(|(id, entry)| self.compile_ability(id, entry));
        scopes.into_iter().enumerate().for_each(|(index, scope)| self.compile_effect(EffectIx::at(index), scope));
        self.out.scenarios = catalog.scenarios.values().map(|scenario| self.scenario(scenario)).collect();
        self.compile_set_reactions();
        abilities().for_each(|(id, entry)| self.check_cost_effect(id, entry));
        self.check_effects();
        self.order_live_formulas();
        self.compile_notes();
        self.check_unused_extensions();
        self.check_callables();
        self.check_renames();
        self.out.note_shortcuts();
        ((self.out, self.report), self.hints)
    }

    /// What an `Apply` gives outranks a use, and an actor outranks the point that it could stand for.
    fn hint(&mut self, parameter: (EffectIx, u32), hint: Hint) {
        let outranks = |known: &Hint| match (known.from_apply, hint.from_apply) {
            (_, true) if (known.kind, hint.kind) == (Type::Actor, Type::Point) => true,
            (false, false) => (known.kind, hint.kind) == (Type::Point, Type::Actor),
            (known, new) => new && !known,
        };
        if hint.kind != Type::Unknown && self.hints.get(&parameter).is_none_or(outranks) {
            self.hints.insert(parameter, hint);
        }
    }

    /// Compiles each item of a list, and leaves out those that fail.
    fn each<T>(&mut self, list: Option<&Item>, mut compile: impl FnMut(&mut Self, &Item) -> Option<T>) -> Vec<T> {
        self.report.list(list).iter().filter_map(|item| compile(self, item)).collect()
    }
}
