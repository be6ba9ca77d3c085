//! Signals, the reactions that hear them, and what `event` tells of them.

use super::Compiler;
use super::formula::Text;
use super::report::listed;
use super::scope::{Block, Typed};
use super::tree::{Item, Word};
use crate::diagnostic::Span;
use crate::formula::syntax::Expression;
use crate::formula::{EventField, Node, Type};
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

pub(super) const EVENT_FIELDS: [(&str, EventField, Type); 11] = [
    ("source", EventField::Source, Type::Actor),
    ("target", EventField::Target, Type::Actor),
    ("amount", EventField::Amount, Type::Number),
    ("raw", EventField::Raw, Type::Number),
    ("applied", EventField::Applied, Type::Number),
    ("old", EventField::Old, Type::Number),
    ("new", EventField::New, Type::Number),
    ("duration", EventField::Duration, Type::Number),
    ("ability", EventField::Ability, Type::Ability),
    ("effect", EventField::Effect, Type::Effect),
    ("aim", EventField::Aim, Type::Point),
];

fn carries(signal: SignalKind, field: EventField) -> bool {
    use SignalKind as S;
    let of_ability = matches!(signal, S::AbilityActivated | S::AbilityCommitted | S::AbilityEnded);
    match field {
        EventField::Source | EventField::Target | EventField::Ability => true,
        EventField::Effect => !of_ability,
        EventField::Aim => of_ability,
        EventField::Amount => signal == S::Event || signal >= S::Outgoing,
        EventField::Raw => signal >= S::Outgoing,
        EventField::Applied => signal >= S::Received,
        EventField::Old | EventField::New => signal == S::Changed,
        EventField::Duration => matches!(signal, S::OutgoingEffect | S::IncomingEffect),
    }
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
        let reactions = self.each(list, Self::reaction);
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

    /// Returns whether there is an `event` here. If not, that is reported.
    pub(super) fn use_event(&mut self, field: Option<EventField>, span: Span) -> bool {
        if self.scope.has_event() {
            self.scope.found.event_uses.push((field, span));
        } else {
            self.report.error(
                span,
                format!(
                    "{} needs an event, and only a reaction, or an ability with a trigger or a `WaitFor`, has one",
                    self.quoted(span)
                ),
            );
        }
        self.scope.has_event()
    }

    pub(super) fn of_event(&mut self, name: &Word, arguments: Option<&[Expression]>, text: Text, span: Span) -> Typed {
        match (EVENT_FIELDS.iter().find(|field| *field.0 == *name.text), arguments) {
            (None, Some([tag])) if &*name.text == "has" => {
                if let (Some(tag), true) = (self.tag_argument(tag, text), self.use_event(None, span)) {
                    return self.typed(Node::EventHas(tag), Type::Boolean, span);
                }
            }
            (None, _) if &*name.text == "has" => _ = self.report.error(span, "`event.has` is written `event.has(Tag)`"),
            (Some(&(_, field, kind)), None) if self.use_event(Some(field), span) => {
                return self.typed(Node::Event(field), kind, span);
            }
            (Some(_), None) => {}
            (Some(_), Some(_)) => _ = self.report.error(span, format!("`event.{}` takes no brackets", name.text)),
            (None, _) => {
                _ = self.report.unknown(
                    "field of `event`",
                    name,
                    EVENT_FIELDS.map(|field| field.0).into_iter().chain(["has"]),
                )
            }
        }
        self.broken(span)
    }

    /// Checks the uses of `event` against the signals that can stand behind it, and forgets both.
    pub(super) fn check_event_uses(&mut self) {
        let signals = std::mem::take(&mut self.scope.found.signals);
        for (field, span) in std::mem::take(&mut self.scope.found.event_uses) {
            let lacking = field.filter(|&field| !signals.iter().any(|&signal| carries(signal, field)));
            if signals.is_empty() {
                self.report.error(
                    span,
                    format!(
                        "{} needs an event, and an ability without a trigger or a `WaitFor` has none",
                        self.quoted(span)
                    ),
                );
            } else if let Some((name, ..)) = EVENT_FIELDS.iter().find(|known| Some(known.1) == lacking) {
                let present =
                    EVENT_FIELDS.iter().filter(|known| signals.iter().any(|&signal| carries(signal, known.1)));
                let help = format!("it has {}", listed(present.map(|known| known.0)));
                self.report.error(span, format!("the signal here has no `event.{name}`")).help(help);
            }
        }
    }
}
