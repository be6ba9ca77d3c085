//! Attributes, their sets and modifiers of them.

use super::Compiler;
use super::live::Owner;
use super::names::ACTOR_FIELDS;
use super::scope::{BUILT_IN_NAMES, Place, Scope};
use super::shapes::Fields;
use super::tree::{Item, Word};
use crate::diagnostic::Span;
use crate::formula::{Formula, Type};
use crate::id::{AttributeIx, EffectIx, Id, LayoutIx};
use crate::library::{Adjustment, AttributeDef, AttributeKind, Kind, Modifier, OnMaxChange, Op, SetDef, Visibility};
use crate::num::Num;

pub(super) const FIELDS: &[&str] = &["kind", "base", "derive", "min", "max", "on_max_change", "visibility"];
pub(super) const ADJUSTMENT_FIELDS: [&str; 6] = ["value", "op", "if", "strongest_of", "channel", "per_stack"];

/// A formula that gives a starting value, with the attributes that it reads of its own actor.
#[derive(Clone, Debug)]
pub(super) struct Starting {
    pub formula: Formula,
    pub reads: Vec<AttributeIx>,
    pub span: Span,
}

impl Compiler<'_> {
    /// Everything about attributes that formulas need to know.
    pub(super) fn declare_attributes(&mut self) {
        use AttributeKind::{Meta, Pool, Stat};
        use OnMaxChange::{Clamp, KeepMissing, KeepRatio};
        use Visibility::{Everyone, Owner, Server};
        for entry in self.catalog.attributes.values() {
            let (fields, report) = (&entry.fields, &mut self.report);
            if BUILT_IN_NAMES.contains(&&*entry.name.text) || ACTOR_FIELDS.contains(&&*entry.name.text) {
                report.error(
                    entry.name.span,
                    format!("`{}` is a built-in name, so it cannot name an attribute", entry.name.text),
                );
            }
            let kind = report.choice(
                fields.get("kind"),
                "kind of attribute",
                &[("Stat", Stat), ("Pool", Pool), ("Meta", Meta)],
            );
            let policies = [("Clamp", Clamp), ("KeepRatio", KeepRatio), ("KeepMissing", KeepMissing)];
            let on_max_change = report.choice(fields.get("on_max_change"), "policy", &policies).unwrap_or_default();
            let audiences = [("Everyone", Everyone), ("Owner", Owner), ("Server", Server)];
            let visibility = report.choice(fields.get("visibility"), "visibility", &audiences).unwrap_or_default();
            match kind.or(fields.get("kind").is_none().then_some(Stat)) {
                Some(Meta) => {
                    report.forbid(fields, &FIELDS[1..6], "cannot act on a meta attribute, which has no value")
                }
                Some(Pool) => report.forbid(fields, &["derive"], "cannot act on a pool; only a stat can be derived"),
                Some(Stat) => report.forbid(fields, &["on_max_change"], "cannot act on a stat; give it `kind: Pool`"),
                None => {}
            }
            if kind == Some(Pool) && fields.get("max").is_none() {
                report.forbid(fields, &["on_max_change"], "cannot act without a `max`");
            } else if kind.is_none_or(|kind| kind == Stat) && fields.get("derive").is_some() {
                report.forbid(fields, &["base"], "cannot act beside `derive`, which is the base value");
            }
            self.out.attributes.push(AttributeDef {
                kind: kind.unwrap_or_default(),
                on_max_change,
                visibility,
                ..AttributeDef::default()
            });
        }
        for set in self.catalog.sets.values() {
            let names = &self.catalog.names.attributes;
            let keys =
                self.report.map(set.fields.get("attributes")).iter().filter_map(|entry| self.report.text(&entry.0));
            self.out.sets.push(SetDef {
                attributes: keys.filter_map(|name| names.id(&name.text)).collect(),
                reactions: Vec::new(),
            });
        }
    }

    pub(super) fn compile_attributes(&mut self) {
        self.scope = Scope::new(Place::Actor);
        for (index, entry) in self.catalog.attributes.values().enumerate() {
            let (id, fields) = (AttributeIx::at(index), &entry.fields);
            let [min, max] = ["min", "max"]
                .map(|name| fields.get(name).map(|it| self.live_value(it, Type::Number, Owner::Bounds(id))));
            let derive = fields.get("derive").map(|derive| self.live_value(derive, Type::Number, Owner::Derive(id)));
            let starting = match derive.zip(fields.get("derive")) {
                Some((formula, item)) => {
                    Some(Starting { formula, reads: self.progress.own_attributes.clone(), span: item.span })
                }
                None => fields.get("base").map(|base| self.starting(base)),
            };
            let definition = &mut self.out.attributes[id];
            definition.starting = starting.as_ref().map(|starting| starting.formula);
            self.starting.push(starting);
            (definition.min, definition.max, definition.derive) = (min, max, derive);
        }
    }

    pub(super) fn starting(&mut self, item: &Item) -> Starting {
        let (formula, _) = self.within(Scope::new(Place::Actor), |this| this.value(item, Type::Number));
        Starting { formula, reads: self.progress.own_attributes.clone(), span: item.span }
    }

    pub(super) fn compile_set_reactions(&mut self) {
        for (index, set) in self.catalog.sets.values().enumerate() {
            self.scope = Scope::new(Place::Actor);
            let first = self.pc();
            self.out.sets[Id::at(index)].reactions = self.reactions(set.fields.get("reactions"));
            self.close_program(Kind::AttributeSet, &set.name.text, first);
        }
        for id in (0..self.out.layouts.len()).map(LayoutIx::at) {
            let reactions = self.out.layouts[id].sets.iter().flat_map(|&set| &self.out.sets[set].reactions);
            self.out.layouts[id].interests = reactions.map(|reaction| reaction.when.interest()).collect();
        }
    }

    pub(super) fn is_derived(&self, attribute: AttributeIx) -> bool {
        self.out.attributes[attribute].derive.is_some()
    }

    /// An attribute that is given a starting value, on an actor with this layout if that is known.
    pub(super) fn starting_attribute(&mut self, name: &Word, layout: Option<LayoutIx>) -> Option<AttributeIx> {
        let attribute = self.attribute_named(name)?;
        let reason = if self.is_derived(attribute) {
            "is derived, so it cannot be given a value"
        } else if self.out.attributes[attribute].kind == AttributeKind::Meta {
            "is a meta attribute, which has no value"
        } else if layout.is_some_and(|layout| self.out.layouts[layout].slot(attribute).is_none()) {
            "is in none of this archetype's `attribute_sets`"
        } else {
            return Some(attribute);
        };
        self.report.error(name.span, format!("`{}` {reason}", name.text));
        None
    }

    pub(super) fn op(&mut self, fields: &Fields) -> Op {
        let ops = [
            ("Add", Op::Add),
            ("Increase", Op::Increase),
            ("DivideAdditive", Op::DivideAdditive),
            ("Multiply", Op::Multiply),
            ("AddFinal", Op::AddFinal),
            ("Override", Op::Override),
        ];
        self.report.choice(fields.get("op"), "`op`", &ops).unwrap_or_default()
    }

    /// The `attribute` of a modifier that is `held`, or else executed.
    pub(super) fn written_attribute(&mut self, fields: &Fields, op: Op, held: bool) -> Option<AttributeIx> {
        let item = self.report.required(fields, "attribute")?;
        let attribute = self.attribute(item)?;
        let once =
            "to change it once, use an instant effect or a `Modify` in `on_apply`; to change it over time, a `period`";
        let (mistake, help) = match self.out.attributes[attribute].kind {
            AttributeKind::Pool if held => ("is a pool, so a lasting effect cannot hold a modifier on it", once),
            AttributeKind::Meta if held => {
                ("is a meta attribute, so a lasting effect cannot hold a modifier on it", once)
            }
            AttributeKind::Meta if op != Op::Add => {
                ("is a meta attribute, which can only be added to", "leave `op` out; `Add` is the default")
            }
            AttributeKind::Stat if !held && self.is_derived(attribute) => (
                "is derived, so it cannot be written",
                "hold a modifier on it with a lasting effect, or change what it is derived from",
            ),
            _ => return Some(attribute),
        };
        self.report
            .error(item.span, format!("`{}` {mistake}", self.catalog.names.attributes.name(attribute)))
            .help(help);
        None
    }

    /// `holder` is the lasting effect that holds them. Without one they are executed.
    pub(super) fn modifiers(&mut self, list: Option<&Item>, holder: Option<EffectIx>) -> Vec<Modifier> {
        let names = [&["attribute"][..], &ADJUSTMENT_FIELDS].concat();
        let mut modifiers = Vec::new();
        for item in self.report.list(list) {
            let fields = self.report.fields(item, "a modifier", &names);
            let op = self.op(&fields);
            let attribute = self.written_attribute(&fields, op, holder.is_some());
            if holder.is_none() {
                self.report.forbid(
                    &fields,
                    &["strongest_of", "channel"],
                    "cannot act on a modifier that is executed and not held",
                );
            }
            let adjustment = self
                .adjustment(&fields, holder.zip(attribute).map(|(effect, attribute)| Owner::Held(effect, attribute)));
            if let Some(attribute) = attribute {
                self.out.attributes[attribute].held |= holder.is_some();
                modifiers.push(Modifier { attribute, adjustment });
            }
        }
        modifiers
    }

    /// Its formulas are live if they have an `owner`.
    pub(super) fn adjustment(&mut self, fields: &Fields, owner: Option<Owner>) -> Adjustment {
        let mut formula = |name, wanted| match owner {
            Some(owner) => fields.get(name).map(|item| self.live_value(item, wanted, owner)),
            None => self.optional(fields, name, wanted),
        };
        let (value, condition) = (formula("value", Type::Number), formula("if", Type::Boolean));
        let rivalry = fields.get("strongest_of").and_then(|name| self.report.text(name));
        let channel = fields.get("channel").and_then(|item| {
            let number = self.report.number(item)?;
            let channel = (0..=9).find(|&channel| Num::from(i32::from(channel)) == number);
            if channel.is_none() {
                self.report.error(item.span, "a `channel` is a whole number from 0 to 9");
            }
            channel
        });
        Adjustment {
            op: self.op(fields),
            value: value.unwrap_or_else(|| self.required(fields, "value", Type::Number)),
            condition,
            rivalry: rivalry.map(|name| self.rivalries.insert_full(name.text).0 as u32),
            channel: channel.unwrap_or(0),
            per_stack: self.report.flag(fields.get("per_stack")).unwrap_or(true),
        }
    }
}
