//! The library as a report lists it: each definition and tag, and what uses it.

use gas_core::tools::{Index, Span};
use serde::Serialize;

use crate::text::dedented;

#[derive(Serialize)]
pub struct Definition<'i> {
    kind: &'static str,
    name: &'i str,
    description: Option<&'i str>,
    place: String,
    text: Option<String>,
    implied: bool,
    /// The definition that each use is in, the step or field that it stands in, and where that is.
    uses: Vec<(usize, &'i str, String)>,
}

struct Lines<'i>(Vec<(&'i str, Vec<usize>)>);

impl<'i> Lines<'i> {
    fn new(index: &'i Index) -> Self {
        Self(index.files().map(|(name, text)| (name, text.match_indices('\n').map(|it| it.0).collect())).collect())
    }

    fn place(&self, span: Span) -> String {
        let (name, ends) = &self.0[span.file as usize];
        format!("{name}:{}", ends.partition_point(|&end| end < span.range().start) + 1)
    }
}

pub fn listing(index: &Index) -> Vec<Definition<'_>> {
    let lines = Lines::new(index);
    let mut definitions = Vec::from_iter(index.symbols.iter().map(|symbol| Definition {
        kind: symbol.kind.noun(),
        name: &symbol.name,
        description: symbol.description.as_deref(),
        place: lines.place(symbol.span),
        text: symbol.body.map(|body| dedented(index.text(body))),
        implied: symbol.is_implied,
        uses: Vec::new(),
    }));
    for mention in &index.mentions {
        let how = if mention.group.is_empty() { &mention.field } else { &mention.group };
        let found = mention.owner.map(|owner| (owner, how.as_str(), lines.place(mention.span)));
        definitions[mention.symbol].uses.extend(found);
    }
    definitions
}
