//! A library with one value changed.

use super::{Index, Kind, Span};
use crate::{Library, LoadError, asset};

impl Index {
    /// Where a value such as `Firebolt.cost.Mana` is written. The path begins with a definition, or with an actor of
    /// `scenario`. A kind may stand before it, as in `effect.Burn.duration`.
    ///
    /// # Errors
    /// Why the path leads to no one value.
    pub fn locate(&self, path: &str, scenario: &str) -> Result<Span, String> {
        let mut outcomes = Vec::new();
        for (symbol, body) in self.symbols.iter().filter_map(|symbol| Some((symbol, symbol.body?))) {
            let (text, kind) = (self.text(body), symbol.kind.noun().replace(' ', "_"));
            if symbol.kind != Kind::Scenario {
                let rest = asset::after(asset::after(path, &kind).unwrap_or(path), &symbol.name);
                outcomes.extend(rest.map(|rest| (kind, asset::locate(text, body, rest))));
            } else if symbol.name == scenario {
                let path = asset::after(path, "actor").unwrap_or(path);
                let (actor, in_cast) = (path.split('.').next().unwrap_or(path), format!("actors.{path}"));
                if text.contains(&format!("\"{actor}\":")) {
                    outcomes.push(("actor".into(), asset::locate(text, body, &in_cast)));
                }
            }
        }
        let found: Vec<_> = outcomes.iter().filter_map(|(kind, span)| Some((kind, *span.as_ref().ok()?))).collect();
        match found[..] {
            [(_, span)] => Ok(span),
            [(one, _), (other, _), ..] => Err(format!("write `{one}.{path}` or `{other}.{path}`")),
            [] => outcomes.into_iter().next().map_or(Err("it begins with no definition or actor".into()), |it| it.1),
        }
    }

    /// The library with `value` written at `span`.
    ///
    /// # Errors
    /// If it does not load so.
    pub fn with_value(&self, span: Span, value: &str) -> Result<Library, LoadError> {
        Library::from_sources(self.files().zip(0..).map(|((name, text), place)| {
            let mut text = text.to_owned();
            if place == span.file {
                text.replace_range(span.range(), value);
            }
            (name, text)
        }))
    }
}
