//! A module of constants for each kind of definition.

use std::collections::BTreeSet;

use gas_core::{
    AbilityId, ArchetypeId, AttributeId, AttributeSetId, Definition, EffectId, ExtensionId, GraphId, Library, TagId,
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{params, rustdoc};
use crate::naming::{Namespace, Style};

/// All the definitions of one kind.
pub struct Kind<'l> {
    library: &'l Library,
    module: &'static str,
    /// Its variant of `Need`, and its id's type less the `Id`.
    variant: &'static str,
    noun: &'static str,
    /// Each name with its description.
    definitions: Vec<(&'l str, Option<&'l str>)>,
}

pub fn kinds(library: &Library) -> [Kind<'_>; 8] {
    [
        Kind::of::<TagId>(library, "tags", "Tag", "tag"),
        Kind::of::<AttributeId>(library, "attributes", "Attribute", "attribute"),
        Kind::of::<AttributeSetId>(library, "attribute_sets", "AttributeSet", "attribute set"),
        Kind::of::<EffectId>(library, "effects", "Effect", "effect"),
        Kind::of::<AbilityId>(library, "abilities", "Ability", "ability"),
        Kind::of::<ArchetypeId>(library, "archetypes", "Archetype", "archetype"),
        Kind::of::<GraphId>(library, "graphs", "Graph", "graph"),
        Kind::of::<ExtensionId>(library, "extensions", "Extension", "extension"),
    ]
}

impl<'l> Kind<'l> {
    fn of<H: Definition>(
        library: &'l Library,
        module: &'static str,
        variant: &'static str,
        noun: &'static str,
    ) -> Self {
        let definitions = library.all::<H>().map(|id| (library.name(id), library.description(id))).collect();
        Self { library, module, variant, noun, definitions }
    }

    fn is_effect(&self) -> bool {
        self.variant == "Effect"
    }

    fn names(&self) -> impl Iterator<Item = &'l str> {
        self.definitions.iter().map(|definition| definition.0)
    }

    pub fn module(&self) -> TokenStream {
        let (module, id) = (format_ident!("{}", self.module), format_ident!("{}Id", self.variant));
        let namespace = Namespace::new(Style::Constant, self.names());
        let constants = self.definitions.iter().map(|&(name, description)| {
            let (constant, doc) = (namespace.ident(name), rustdoc::described(&self.summary(name), description));
            quote!(#[doc = #doc] pub const #constant: ::gas_core::#id = ::gas_core::#id::named(#name);)
        });
        let signposts = signposts(&namespace);
        let structs = self.is_effect().then(|| params::structs(self.library));
        let doc = format!("A constant for each {} of the assets.", self.noun);
        quote!(#[doc = #doc] pub mod #module { #(#constants)* #signposts #structs })
    }

    /// The ability whose `cooldown` makes this effect or tag.
    fn cooled<'n>(&self, name: &'n str) -> Option<&'n str> {
        let ability = name.strip_prefix("Cooldown.").filter(|_| matches!(self.variant, "Effect" | "Tag"))?;
        let library = self.library;
        (library.ability(ability).is_ok() && library.effect(name).is_ok() && library.tag(name).is_ok())
            .then_some(ability)
    }

    /// The names that go when a designer deletes a `cooldown`: its effect, its tag and that tag's parents.
    fn of_cooldowns(&self) -> BTreeSet<&'l str> {
        let own = self.names().filter(|name| self.cooled(name).is_some());
        let parent = |name: &&'l str| name.rsplit_once('.').filter(|_| !self.is_effect()).map(|parts| parts.0);
        own.flat_map(|name| std::iter::successors(Some(name), parent)).collect()
    }

    fn summary(&self, name: &str) -> String {
        // No file spells out an ability's own cooldown, so say where it comes from.
        match self.cooled(name) {
            Some(ability) => format!("The {} `{name}`, for the cooldown of the ability `{ability}`.", self.noun),
            None => format!("The {} `{name}`.", self.noun),
        }
    }

    /// A `Need` for each constant but those of cooldowns, since deleting a `cooldown` is ordinary tuning.
    pub fn needs(&self) -> impl Iterator<Item = TokenStream> {
        let variant = format_ident!("{}", self.variant);
        let optional = self.of_cooldowns();
        self.names().filter(move |name| !optional.contains(name)).map(move |name| {
            let params = self.is_effect().then(|| params::need(self.library, EffectId::named(name))).into_iter();
            quote!(::gas_core::Need::#variant(#name #(, #params)*))
        })
    }
}

/// In place of each ambiguous constant, one that is of no use as an id and tells its user what to write.
fn signposts(namespace: &Namespace) -> TokenStream {
    let signpost = |(short, names): (_, &[&str])| {
        let choices: Vec<_> = names.iter().map(|name| format!("`{}` for `{name}`", namespace.ident(name))).collect();
        let note = format!("several assets come to this name; write {}", choices.join(", or "));
        quote!(#[doc(hidden)] #[deprecated(note = #note)] pub const #short: () = ();)
    };
    namespace.collisions().map(signpost).collect()
}
