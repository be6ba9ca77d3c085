//! Going to a definition, and finding its uses.

use gas_core::tools::{COOLDOWN_PREFIX, Kind};
use lsp_types::Location;

use super::analysis::{Analysis, Occurrence, Place, Target};
use super::cursor::{Cursor, Wants};
use super::formula::Spot;
use super::schema::Value;

/// What a name at this place stands for.
pub fn named_at(analysis: &Analysis, file: usize, at: usize) -> Option<Occurrence> {
    analysis.occurrence_at(file, at).cloned().or_else(|| guess(analysis, file, at))
}

/// The loader never reaches the names in an unfinished formula or step, so those go by how they look.
fn guess(analysis: &Analysis, file: usize, at: usize) -> Option<Occurrence> {
    let cursor = Cursor::new(&analysis.files[file].source.text, at);
    let spot = cursor.formula().map(|formula| Spot::new(cursor.text, formula, at));
    let symbol = |kind, bytes: &std::ops::Range<usize>| {
        Some((Target::Symbol(analysis.index.find(kind, &cursor.text[bytes.clone()])?), bytes.clone()))
    };
    let whole = match cursor.wants {
        Wants::Value(Value::Name(kind) | Value::NameOrFormula(kind)) => symbol(kind, &cursor.word),
        _ => None,
    };
    let (target, bytes) = whole.or_else(|| {
        let spot = spot?;
        let is_call = cursor.text[spot.word.end..].starts_with('(');
        let kinds: &[Kind] =
            if is_call { &[Kind::Function, Kind::Curve, Kind::Extension] } else { &[Kind::Attribute, Kind::Function] };
        let variable = || {
            let (body, word) = (&cursor.owner?.1.range, &cursor.text[spot.word.clone()]);
            let is_namesake = |it: &&Occurrence| {
                let is_near = it.place.file == file && body.contains(&it.place.bytes.start);
                is_near && matches!(it.target, Target::Variable(_)) && analysis.written(&it.place) == word
            };
            let namesake =
                analysis.occurrences.iter().find(is_namesake).filter(|_| !is_call && spot.receiver.is_none());
            Some((namesake?.target, spot.word.clone()))
        };
        let named = spot.named_kind().and_then(|kind| symbol(kind, &spot.dotted));
        named.or_else(variable).or_else(|| kinds.iter().find_map(|&kind| symbol(kind, &spot.word)))
    })?;
    Some(Occurrence { place: Place { file, bytes }, target, is_declaration: false })
}

pub fn definition(analysis: &Analysis, file: usize, at: usize) -> Option<Vec<Location>> {
    let places = analysis.declarations(named_at(analysis, file, at)?.target);
    Some(places.iter().map(|place| analysis.location(place)).collect())
}

/// An ability's include those of its cooldown.
pub fn references(analysis: &Analysis, file: usize, at: usize, with_declarations: bool) -> Option<Vec<Location>> {
    let mut targets = vec![named_at(analysis, file, at)?.target];
    if let Target::Symbol(symbol) = targets[0] {
        targets.extend(cooldown_of(analysis, symbol).into_iter().map(Target::Symbol));
    }
    let found = analysis
        .occurrences
        .iter()
        .filter(|it| targets.contains(&it.target) && (with_declarations || !it.is_declaration));
    Some(found.map(|it| analysis.location(&it.place)).collect())
}

/// The effect and the tag that an ability's `cooldown` makes.
pub fn cooldown_of(analysis: &Analysis, ability: usize) -> Vec<usize> {
    let (index, ability) = (&analysis.index, &analysis.index.symbols[ability]);
    let name = format!("{COOLDOWN_PREFIX}{}", ability.name);
    let effect =
        index.find(Kind::Effect, &name).filter(|&it| ability.kind == Kind::Ability && index.symbols[it].is_implied);
    effect.into_iter().chain(effect.and(index.find(Kind::Tag, &name))).collect()
}
