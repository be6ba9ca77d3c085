//! Turning the names of definitions into ids.

use super::Compiler;
use super::tree::{Item, Word};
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
        let tags: indexmap::IndexSet<TagIx> = self.report.list(list).iter().filter_map(|item| self.tag(item)).collect();
        tags.into_iter().collect()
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
}
