//! Giving something a new name everywhere. The result is loaded before it is offered, and must mean what it did.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use gas_core::tools::{COOLDOWN_PREFIX, Kind, lineage};
use lsp_types::{PrepareRenameResponse, TextEdit, WorkspaceEdit};

use super::analysis::{Analysis, Place, Target};
use super::formula::is_in_name;
use super::navigation::cooldown_of;
use super::syntax::Tree;

/// The new name of each thing whose name changes.
type Names = BTreeMap<Target, String>;

struct Subject {
    target: Target,
    kind: Kind,
    name: String,
    /// At the cursor.
    place: Place,
}

pub fn prepare(analysis: &Analysis, file: usize, at: usize) -> Result<PrepareRenameResponse, String> {
    let Subject { name, place, .. } = subject(analysis, file, at)?;
    Ok(PrepareRenameResponse::RangeWithPlaceholder { range: analysis.location(&place).range, placeholder: name })
}

pub fn rename(analysis: &Analysis, file: usize, at: usize, new: &str) -> Result<WorkspaceEdit, String> {
    let subject = subject(analysis, file, at)?;
    check_spelling(subject.kind, new)?;
    if new == subject.name {
        return Ok(WorkspaceEdit::default());
    }
    let names = match subject.target {
        _ if subject.kind == Kind::Tag => {
            let (old, new) = part_that_changes(analysis, &subject, at, new);
            with_children(analysis, old, new)?
        }
        Target::Symbol(symbol) => {
            let cooldown = cooldown_of(analysis, symbol)
                .into_iter()
                .map(|it| (Target::Symbol(it), format!("{COOLDOWN_PREFIX}{new}")));
            cooldown.chain([(subject.target, new.to_owned())]).collect()
        }
        variable => Names::from([(variable, new.to_owned())]),
    };
    check_free(analysis, &names)?;
    check_lineages(analysis, &names)?;
    let renamed = analysis.occurrences.iter().filter_map(|it| Some((&it.place, &**names.get(&it.target)?)));
    let heading = implied_heading(analysis, &subject);
    let mut edits: Vec<(&Place, &str)> =
        renamed.chain(heading.as_ref().map(|(place, field)| (place, &**field))).collect();
    edits.sort_by_key(|(place, _)| (place.file, place.bytes.start));
    edits.dedup();
    check_result(analysis, &edits)?;
    let of_file = |edits: &[(&Place, &str)]| {
        let edit = |(place, name): &(&Place, &str)| TextEdit::new(analysis.location(place).range, name.to_string());
        (analysis.location(edits[0].0).uri, edits.iter().map(edit).collect())
    };
    Ok(WorkspaceEdit::new(edits.chunk_by(|a, b| a.0.file == b.0.file).map(of_file).collect()))
}

fn subject(analysis: &Analysis, file: usize, at: usize) -> Result<Subject, String> {
    if analysis.library.is_none() {
        return Err(format!("a mistake could hide a use of this name, so mend it first: {}", analysis.first_error()));
    }
    let found = analysis.occurrence_at(file, at).ok_or("there is no name here that can be renamed")?;
    let (target, mut place) = (found.target, found.place.clone());
    let Target::Symbol(symbol) = target else {
        return Ok(Subject { target, kind: Kind::Variable, name: analysis.written(&place).into(), place });
    };
    let symbol = &analysis.index.symbols[symbol];
    if !symbol.is_implied {
        return Ok(Subject { target, kind: symbol.kind, name: symbol.name.clone(), place });
    }
    let ability = symbol
        .name
        .strip_prefix(COOLDOWN_PREFIX)
        .and_then(|name| Some((name, analysis.index.find(Kind::Ability, name)?)));
    let (name, ability) = ability.ok_or_else(|| format!("`{}` is built in", symbol.name))?;
    place.bytes.start += COOLDOWN_PREFIX.len();
    Ok(Subject { target: Target::Symbol(ability), kind: Kind::Ability, name: name.into(), place })
}

/// A curve reads the column with its own name unless it is told another, so now it has to be told.
fn implied_heading(analysis: &Analysis, subject: &Subject) -> Option<(Place, String)> {
    let body = analysis.symbol(Kind::Curve, &subject.name).filter(|_| subject.kind == Kind::Curve)?.body?;
    let (place, text) = (analysis.place(body), analysis.index.text(body));
    let curve = Tree::parse(text).root?;
    let end = place.bytes.start + curve.field(text, "file")?.range.end;
    let is_implied = ["column", "row"].iter().all(|field| curve.field(text, field).is_none());
    is_implied.then(|| (Place { bytes: end..end, ..place }, format!(", column: \"{}\"", subject.name)))
}

/// Only so far that the name cannot break out of its place. The loader judges the rest.
fn check_spelling(kind: Kind, name: &str) -> Result<(), String> {
    let is_word = |word: &str| word.starts_with(|first: char| !first.is_ascii_digit()) && word.chars().all(is_in_name);
    let (is_valid, rule) = match kind {
        Kind::Scenario => (
            !name.is_empty() && !name.contains(|character: char| character.is_control() || "\"\\".contains(character)),
            "write one line, with no `\"` or `\\`",
        ),
        Kind::Tag | Kind::Effect | Kind::Ability => (
            name.split('.').all(is_word),
            "a name is letters, digits and `_`, and does not start with a digit; dots may join several",
        ),
        _ => (is_word(name), "a name is letters, digits and `_`, and does not start with a digit"),
    };
    if is_valid { Ok(()) } else { Err(format!("`{name}` cannot be a name: {rule}")) }
}

/// A parent is often written only as the start of its children. To change just that start, with the cursor on it and
/// to something new, is to rename the parent.
fn part_that_changes<'n>(analysis: &Analysis, tag: &'n Subject, at: usize, new: &'n str) -> (&'n str, &'n str) {
    let dot = tag.name.match_indices('.').find(|(dot, _)| tag.place.bytes.start + dot >= at);
    let parents = dot.and_then(|(dot, _)| Some((&tag.name[..dot], new.strip_suffix(&tag.name[dot..])?)));
    parents.filter(|(_, new)| analysis.symbol(Kind::Tag, new).is_none()).unwrap_or((&tag.name, new))
}

fn with_children(analysis: &Analysis, old: &str, new: &str) -> Result<Names, String> {
    let symbols = analysis.index.symbols.iter().enumerate();
    let family = symbols.filter(|(_, it)| it.kind == Kind::Tag && lineage(&it.name).any(|tag| tag == old));
    let renamed = family.map(|(at, tag)| match tag.is_implied {
        true => Err(format!("`{}` is built in", tag.name)),
        false => Ok((Target::Symbol(at), format!("{new}{}", &tag.name[old.len()..]))),
    });
    renamed.collect()
}

fn check_free(analysis: &Analysis, names: &Names) -> Result<(), String> {
    for (&target, name) in names {
        let Target::Symbol(at) = target else { continue };
        let kind = analysis.index.symbols[at].kind;
        if analysis.index.find(kind, name).is_some_and(|other| !names.contains_key(&Target::Symbol(other))) {
            return Err(format!("the {} `{name}` exists already", kind.noun()));
        }
    }
    Ok(())
}

/// A tag counts as its parents, so it may not gain or lose one that anything asks about.
fn check_lineages(analysis: &Analysis, names: &Names) -> Result<(), String> {
    let uses = analysis.occurrences.iter().filter(|it| !it.is_declaration);
    let used: BTreeSet<Target> = uses.map(|it| it.target).collect();
    let tags = analysis.index.symbols.iter().enumerate().filter(|(_, symbol)| symbol.kind == Kind::Tag);
    let (mut before, mut after, mut all) = (HashMap::new(), HashMap::new(), Vec::new());
    for (target, tag) in tags.map(|(at, tag)| (Target::Symbol(at), tag)) {
        let (old, new) = (&*tag.name, &**names.get(&target).unwrap_or(&tag.name));
        if used.contains(&target) {
            before.insert(old, old);
            after.insert(new, old);
        }
        // One that is only a parent is never on an actor by itself.
        if used.contains(&target) || analysis.symbol(Kind::Effect, old).is_some_and(|effect| effect.is_implied) {
            all.push((old, new));
        }
    }
    for (old, new) in all {
        let [had, has] = [(old, &before), (new, &after)]
            .map(|(name, used)| lineage(name).filter_map(|tag| used.get(tag)).collect::<BTreeSet<_>>());
        if let Some(parent) = had.symmetric_difference(&has).next() {
            let change = if had.contains(parent) { "no longer" } else { "then" };
            return Err(format!("`{old}` would {change} count as `{parent}`, which is in use"));
        }
    }
    Ok(())
}

fn check_result(analysis: &Analysis, edits: &[(&Place, &str)]) -> Result<(), String> {
    let mut sources = analysis.sources.clone();
    for edits in edits.chunk_by(|a, b| a.0.file == b.0.file) {
        let source = &mut sources.files[edits[0].0.file];
        let (mut text, mut done) = (String::new(), 0);
        for (place, name) in edits {
            text.extend([source.text.part(done..place.bytes.start), name]);
            done = place.bytes.end;
        }
        *source = source.edited(&(text + &source.text.content[done..])).into();
    }
    let result = Analysis::new(sources);
    match result.errors.first() {
        Some(error) => Err(format!("the library would not load: {}", error.message())),
        None if pattern(analysis) != pattern(&result) => Err("something else has that name where this is used".into()),
        None => Ok(()),
    }
}

/// Which places name the same thing, whatever it is called.
fn pattern(analysis: &Analysis) -> Vec<usize> {
    let mut firsts = HashMap::new();
    analysis.occurrences.iter().enumerate().map(|(at, it)| *firsts.entry(it.target).or_insert(at)).collect()
}
