//! Signals and reactions.

use super::Compiler;
use super::scope::Block;
use super::tree::Item;
use crate::formula::Type;
use crate::library::{AttributeKind, Reaction, SignalKind, When};

pub(super) const SIGNALS: [(&str, SignalKind); 15] = [
    ("Outgoing", SignalKind::Outgoing),
    ("Incoming", SignalKind::Incoming),
    ("Received", SignalKind::Received),
    ("Dealt", SignalKind::Dealt),
    ("Changed", SignalKind::Changed),
    ("OutgoingEffect", SignalKind::OutgoingEffect),
    ("IncomingEffect", SignalKind::IncomingEffect),
    ("EffectApplied", SignalKind::EffectApplied),
    ("EffectRemoved", SignalKind::EffectRemoved),
    ("TagAdded", SignalKind::TagAdded),
    ("TagRemoved", SignalKind::TagRemoved),
    ("AbilityActivated", SignalKind::AbilityActivated),
    ("AbilityCommitted", SignalKind::AbilityCommitted),
    ("AbilityEnded", SignalKind::AbilityEnded),
    ("Event", SignalKind::Event),
];

pub(super) fn name_of(kind: SignalKind) -> &'static str {
    SIGNALS.iter().find(|signal| signal.1 == kind).map_or("", |signal| signal.0)
}

impl Compiler<'_> {
    /// Notes it among the signals that can stand behind `event`.
    pub(super) fn signal(&mut self, item: &Item, in_reaction: bool) -> Option<When> {
        let name = self.report.variant(item, "signal", &SIGNALS.map(|signal| signal.0));
        // Any of them, if the name is wrong, so that no use of `event` is blamed for it.
        let kinds = SIGNALS.iter().filter(|signal| name.is_none_or(|name| name == signal.0)).map(|signal| signal.1);
        self.scope.found.signals.extend(kinds);
        let (name, kind) = (name?, *self.scope.found.signals.last()?);
        if kind.comes_before() && !in_reaction {
            self.report.error(item.span, format!("only a reaction can hear `{name}`, which comes before its change"));
        }
        if !kind.is_about_attribute() {
            let [tag] = self.report.arguments(item, &format!("{name}(\"Tag\")"))?;
            return Some(When::new(kind, self.tag(tag)?));
        }
        let [subject] = self.report.arguments(item, &format!("{name}(\"Attribute\")"))?;
        let attribute = self.attribute(subject)?;
        let attribute_name = self.catalog.names.attributes.name(attribute);
        if kind == SignalKind::Changed && self.out.attributes[attribute].kind == AttributeKind::Meta {
            let problem =
                self.report.error(item.span, format!("`Changed` never fires for `{attribute_name}`, a meta attribute"));
            problem.help("react to `Received`");
        } else if kind != SignalKind::Changed && self.is_derived(attribute) {
            let problem = self
                .report
                .error(item.span, format!("`{name}` never fires for `{attribute_name}`, a derived attribute"));
            problem.help("react to `Changed`");
        }
        Some(When::new(kind, attribute))
    }

    pub(super) fn reactions(&mut self, list: Option<&Item>) -> Vec<Reaction> {
        self.scope.in_reaction = true;
        let reactions = self.report.list(list).iter().filter_map(|item| self.reaction(item)).collect();
        self.scope.in_reaction = false;
        reactions
    }

    fn reaction(&mut self, item: &Item) -> Option<Reaction> {
        let fields = self.report.fields(
            item,
            "a reaction",
            &["when", "steps", "if", "chance", "cooldown", "priority", "description"],
        );
        self.report.required(&fields, "steps");
        let when = self.report.required(&fields, "when").and_then(|when| self.signal(when, true));
        let condition = self.optional(&fields, "if", Type::Boolean);
        let [chance, cooldown, priority] =
            ["chance", "cooldown", "priority"].map(|name| self.optional(&fields, name, Type::Number));
        let heard = match self.scope.found.signals[..] {
            [kind] => Block::Reaction(when.unwrap_or(When::any(kind))),
            _ => Block::ReactionToAnything,
        };
        let steps = self.block(fields.get("steps"), heard);
        if self.scope.found.signals.is_empty() {
            self.scope.found.event_uses.clear();
        }
        self.check_event_uses();
        Some(Reaction { when: when?, condition, chance, cooldown, priority, steps })
    }
}
