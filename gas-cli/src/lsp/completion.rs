//! What could be written at the cursor.

use std::ops::Range;

use gas_core::tools::Kind;
use lsp_types::{
    CompletionItem, CompletionItemKind as Icon, CompletionList, Documentation, InsertTextFormat, TextEdit,
};

use super::analysis::Analysis;
use super::built_ins::{self, BuiltIn};
use super::cursor::{Cursor, Wants};
use super::formula::Spot;
use super::hover::markdown;
use super::schema::{self, Record, Takes, Value, Whose};
use super::text::Text;
use super::{reference, variables};

/// Past this many, only those that fit what is typed are sent, and the editor asks again.
const MOST_ITEMS: usize = 500;

pub fn complete(text: &Text, at: usize, analysis: &Analysis, has_snippets: bool) -> CompletionList {
    let cursor = Cursor::new(text, at);
    let mut offers = Offers {
        text,
        cursor: &cursor,
        analysis,
        has_snippets,
        replaced: cursor.word.clone(),
        items: Vec::new(),
        is_incomplete: false,
    };
    match (cursor.formula(), cursor.wants) {
        (Some(formula), _) => offers.in_formula(formula),
        (None, Wants::Field(record)) => offers.fields(record),
        (None, Wants::Value(value)) => offers.values(value),
    }
    CompletionList { is_incomplete: offers.is_incomplete, items: offers.items }
}

struct Offers<'o> {
    text: &'o Text,
    cursor: &'o Cursor<'o>,
    analysis: &'o Analysis,
    has_snippets: bool,
    replaced: Range<usize>,
    items: Vec<CompletionItem>,
    is_incomplete: bool,
}

impl Offers<'_> {
    /// `tail` follows the label, and `$0` in it is where the cursor goes.
    fn offer(&mut self, label: &str, tail: &str, icon: Icon, meaning: Option<String>) -> &mut CompletionItem {
        let is_begun = self.cursor.text[self.replaced.end..].starts_with([':', '(']);
        let tail = match tail.split_once("$0") {
            _ if is_begun => "",
            Some((opening, _)) if !self.has_snippets => opening.trim_end_matches(['(', '[', '{']),
            _ => tail,
        };
        let is_name = matches!(icon, Icon::VARIABLE | Icon::CONSTANT | Icon::PROPERTY);
        let written = if is_name && !self.cursor.is_quoted { format!("\"{label}\"") } else { format!("{label}{tail}") };
        self.items.push(CompletionItem {
            label: label.to_owned(),
            kind: Some(icon),
            documentation: meaning.map(|meaning| Documentation::MarkupContent(markdown(meaning))),
            insert_text_format: tail.contains("$0").then_some(InsertTextFormat::SNIPPET),
            text_edit: Some(TextEdit::new(self.text.range(self.replaced.clone()), written).into()),
            ..CompletionItem::default()
        });
        self.items.last_mut().expect("one was just pushed")
    }

    fn fields(&mut self, record: &Record) {
        let cursor = self.cursor;
        let is_given = |name| cursor.around.last().is_some_and(|it| it.keyed(cursor.text).any(|given| given.0 == name));
        for (name, value) in
            record.fields().filter(|it| !cursor.is_quoted && (it.0 == cursor.word() || !is_given(it.0)))
        {
            let tail = match value {
                Value::List(_) if name != "stand_in" => ": [$0]",
                Value::Map(..) => ": {$0}",
                Value::Record(_) => ": ($0)",
                _ => ": ",
            };
            self.offer(name, tail, Icon::FIELD, record.meaning(name));
        }
    }

    fn values(&mut self, value: Value) {
        let cursor = self.cursor;
        match value {
            Value::Name(kind) => self.definitions(kind),
            Value::AnyName => {
                let kinds = schema::FILE.fields().filter_map(|section| schema::kind_in(section.0));
                let kinds = kinds.filter(|kind| !matches!(kind, Kind::Archetype | Kind::Scenario));
                kinds.chain([Kind::Attribute, Kind::Tag]).for_each(|kind| self.definitions(kind));
            }
            Value::NameOrFormula(kind) => self.definitions_and_values(kind),
            Value::Variable(whose) => self.variables(variables::at(cursor, whose, self.analysis)),
            Value::Waypoint => {
                let nodes = cursor.owner.and_then(|(_, graph)| graph.field(cursor.text, "nodes"));
                self.variables(nodes.into_iter().flat_map(|nodes| nodes.names(cursor.text)).map(str::to_owned));
            }
            _ if cursor.is_quoted => {}
            Value::Flag => ["true", "false"].into_iter().for_each(|flag| _ = self.offer(flag, "", Icon::KEYWORD, None)),
            _ => {
                let has_script = matches!(cursor.owner, Some((Kind::Scenario | Kind::Routine, _)));
                for (name, variant) in value.variants().filter(|it| has_script || !schema::is_script_step(it.0)) {
                    let tail = if let Takes::Nothing = variant.takes { "" } else { "($0)" };
                    self.offer(name, tail, Icon::ENUM_MEMBER, reference::meaning(variant.topics, name));
                }
            }
        }
    }

    fn in_formula(&mut self, formula: Range<usize>) {
        let (cursor, spot) = (self.cursor, Spot::new(self.cursor.text, formula.clone(), self.cursor.at));
        self.replaced = spot.dotted.clone();
        match (spot.named_kind(), cursor.wants) {
            (Some(Kind::Variable), _) => {
                self.variables(variables::of(Kind::Effect, spot.first_argument().unwrap_or_default(), self.analysis));
            }
            (Some(kind @ (Kind::Effect | Kind::Ability)), _) => self.definitions_and_values(kind),
            (Some(kind), _) => self.definitions(kind),
            (None, Wants::Value(Value::NameOrFormula(kind))) if spot.dotted == formula => {
                self.definitions_and_values(kind)
            }
            (None, Wants::Value(Value::Description)) => self.in_quote(&spot),
            (None, _) => self.terms(&spot),
        }
    }

    /// Of a description.
    fn in_quote(&mut self, spot: &Spot<'_>) {
        let (kinds, analysis) = ([Kind::Ability, Kind::Effect], self.analysis);
        let named: Vec<_> = kinds.into_iter().filter_map(|kind| analysis.symbol(kind, spot.receiver?)).collect();
        if named.is_empty() {
            self.terms(spot);
        }
        self.replaced = spot.word.clone();
        if let Some((kind, _)) = self.cursor.owner.filter(|_| spot.receiver.is_none()) {
            self.built_ins(built_ins::figures(kind == Kind::Ability));
            kinds.into_iter().for_each(|kind| self.definitions(kind));
        }
        for other in named {
            self.built_ins(built_ins::figures(other.kind == Kind::Ability));
            self.variables(variables::of(other.kind, &other.name, analysis));
        }
    }

    fn terms(&mut self, spot: &Spot<'_>) {
        self.replaced = spot.word.clone();
        if self.cursor.text[spot.dotted.clone()].starts_with(|first: char| first.is_ascii_digit()) {
            return;
        }
        if spot.receiver.is_none() {
            self.variables(variables::at(self.cursor, Whose::Own, self.analysis));
            [Kind::Function, Kind::Curve, Kind::Extension].into_iter().for_each(|kind| self.definitions(kind));
        }
        if spot.is_of_actor() {
            self.definitions(Kind::Attribute);
        }
        let owner = self.cursor.owner.map(|owner| owner.0).filter(|_| spot.receiver != Some("event"));
        self.built_ins(spot.built_ins().into_iter().filter(|it| owner.is_none_or(|owner| it.suits(owner))));
    }

    fn built_ins(&mut self, built_ins: impl Iterator<Item = BuiltIn>) {
        for built_in in built_ins {
            let (tail, icon) = match built_in.shape {
                shape if shape.ends_with("()") => ("()", Icon::FUNCTION),
                _ if built_in.is_call() => ("($0)", Icon::FUNCTION),
                _ => ("", Icon::KEYWORD),
            };
            self.offer(built_in.name(), tail, icon, built_in.meaning()).detail = Some(built_in.shape.to_owned());
        }
    }

    fn variables(&mut self, names: impl IntoIterator<Item = String>) {
        names.into_iter().for_each(|name| _ = self.offer(&name, "", Icon::VARIABLE, None));
    }

    /// Where a formula can give an effect or an ability.
    fn definitions_and_values(&mut self, kind: Kind) {
        self.definitions(kind);
        let Some((owner, _)) = self.cursor.owner.filter(|owner| owner.0 != Kind::Scenario) else { return };
        self.variables(variables::at(self.cursor, Whose::Own, self.analysis));
        if self.cursor.text[self.replaced.clone()].starts_with("ev") {
            self.variables([format!("event.{}", kind.noun())]);
        }
        let step = self.cursor.around.last().map(|step| step.name(self.cursor.text));
        if (owner, kind) == (Kind::Effect, Kind::Effect) && matches!(step, Some("Remove" | "Extend")) {
            self.variables(["this".to_owned()]);
        }
    }

    fn definitions(&mut self, kind: Kind) {
        let mut symbols: Vec<_> = self.analysis.symbols(kind).collect();
        if symbols.len() > MOST_ITEMS {
            let typed = self.cursor.text[self.replaced.start..self.cursor.at].to_lowercase();
            symbols.retain(|symbol| symbol.name.to_lowercase().contains(&typed));
            symbols.sort_by_key(|symbol| symbol.name.len());
            symbols.truncate(MOST_ITEMS);
            self.is_incomplete = true;
        }
        for symbol in symbols {
            let icon = match kind {
                Kind::Function | Kind::Curve | Kind::Extension if self.cursor.formula().is_some() => Icon::FUNCTION,
                Kind::Attribute => Icon::PROPERTY,
                _ => Icon::CONSTANT,
            };
            let item = self.offer(&symbol.name, "", icon, None);
            (item.detail, item.documentation) =
                (Some(kind.noun().into()), symbol.description.clone().map(Documentation::String));
        }
    }
}
