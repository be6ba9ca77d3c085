//! Turning the names of definitions into ids.

use super::Compiler;
use super::formula::Text;
use super::scope::Typed;
use super::tree::{Item, Shape, Word};
use crate::formula::syntax::{self, Expression, Form};
use crate::formula::{Formula, Node, Scalar, Type};
use crate::id::{AbilityIx, ArchetypeIx, AttributeIx, EffectIx, ExtensionIx, GraphIx, SetIx, TagIx};
use crate::library::{AttributeKind, Kind};
use crate::tag::TagSet;

macro_rules! lookups {
    ($($id:ident $table:ident $kind:ident: $named:ident $(, $item:ident)?;)*) => {
        impl Compiler<'_> {$(
            pub(super) fn $named(&mut self, name: &Word) -> Option<$id> {
                let names = &self.catalog.names.$table;
                let id = names.id(&name.text);
                self.report.seen.name(Kind::$kind, name);
                if id.is_none() {
                    self.report.unknown(Kind::$kind.noun(), name, names.iter().map(|(_, name)| name));
                }
                id
            }

            $(pub(super) fn $item(&mut self, item: &Item) -> Option<$id> {
                self.report.text(item).and_then(|name| self.$named(&name))
            })?
        )*}
    };
}

lookups! {
    TagIx tags Tag: tag_named, tag;
    AttributeIx attributes Attribute: attribute_named, attribute;
    SetIx sets AttributeSet: set_named, set;
    EffectIx effects Effect: effect_named, effect;
    AbilityIx abilities Ability: ability_named, ability;
    ArchetypeIx archetypes Archetype: archetype_named, archetype;
    GraphIx graphs Graph: graph_named, graph;
    ExtensionIx extensions Extension: extension_named;
}

impl Compiler<'_> {
    /// Each once, in the order written.
    pub(super) fn tags(&mut self, list: Option<&Item>) -> Vec<TagIx> {
        indexmap::IndexSet::<TagIx>::from_iter(self.each(list, Self::tag)).into_iter().collect()
    }

    pub(super) fn tag_filter(&mut self, list: Option<&Item>) -> TagSet {
        self.tags(list).into_iter().collect()
    }

    pub(super) fn with_ancestors(&self, tags: &[TagIx]) -> TagSet {
        tags.iter().flat_map(|&tag| self.out.tags[tag].lineage.iter()).collect()
    }

    /// What something is.
    pub(super) fn identity(&mut self, list: Option<&Item>) -> TagSet {
        let tags = self.tags(list);
        self.with_ancestors(&tags)
    }

    /// An attribute that can pay a cost.
    pub(super) fn pool_named(&mut self, name: &Word) -> Option<AttributeIx> {
        let attribute = self.attribute_named(name)?;
        if self.out.attributes[attribute].kind != AttributeKind::Pool {
            self.report
                .error(name.span, format!("only a pool can pay a cost, and `{}` is not one", name.text))
                .help("give it `kind: Pool`");
            return None;
        }
        Some(attribute)
    }

    /// An effect that is applied with no `with`, so that it can have no parameters.
    pub(super) fn plain_effect(&mut self, item: &Item) -> Option<EffectIx> {
        let effect = self.effect(item)?;
        if let Some(parameter) = self.out.effects[effect].variables.first().filter(|first| first.initial.is_none()) {
            let message = format!(
                "`{}` needs the parameter `{}`, which nothing can give it here",
                self.catalog.names.effects.name(effect),
                parameter.name
            );
            self.report.error(item.span, message).help("extend it, and give the value in `vars`");
        }
        Some(effect)
    }

    fn definition(&mut self, name: &Word, kind: Type) -> Option<Scalar> {
        match kind {
            Type::Effect => self.effect_named(name).map(|id| Scalar::of_id(Some(id))),
            _ => self.ability_named(name).map(|id| Scalar::of_id(Some(id))),
        }
    }

    /// Whether `dotted` is meant as the name of an effect or ability, and not as a formula that gives one.
    fn names_definition(&self, dotted: &str, kind: Type) -> bool {
        let names = &self.catalog.names;
        let defined = if kind == Type::Effect {
            names.effects.id(dotted).is_some()
        } else {
            names.abilities.id(dotted).is_some()
        };
        defined || !self.starts_with_a_value(dotted)
    }

    /// An argument that is an effect or an ability: its name, or a formula that gives one.
    pub(super) fn definition_argument(&mut self, argument: &Expression, kind: Type, text: Text) -> Typed {
        let span = text.span(&argument.range);
        match argument.dotted_name().filter(|dotted| self.names_definition(dotted, kind)) {
            Some(dotted) => match self.definition(&text.word(&dotted, &argument.range), kind) {
                Some(id) => self.literal(id, kind, span),
                None => self.broken(span),
            },
            None => {
                let typed = self.expression(argument, text);
                Typed { node: self.expect(typed, kind), kind, ..typed }
            }
        }
    }

    /// As [`Self::definition_argument`], for a step's field.
    pub(super) fn definition_field(&mut self, item: &Item, kind: Type) -> Formula {
        let is_formula = |text: &str| match syntax::parse(text) {
            Ok(expression) => match expression.dotted_name() {
                Some(dotted) => !self.names_definition(&dotted, kind),
                None => matches!(expression.form, Form::Name(_) | Form::List(_)),
            },
            Err(_) => text.contains('('),
        };
        if matches!(&item.shape, Shape::Text(text) if is_formula(text)) {
            return self.value(item, kind);
        }
        let id = self.report.text(item).and_then(|name| self.definition(&name, kind));
        self.implied(Node::Constant(id.unwrap_or(Scalar::ZERO)), item.span)
    }
}
