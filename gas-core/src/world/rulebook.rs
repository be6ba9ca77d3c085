//! A library as a host has it: compiled definitions, with what the game has bound to them.

use std::sync::Arc;

use ron::extensions::Extensions;
use serde::de::DeserializeOwned;

use super::host::Host;
use crate::diagnostic::{Diagnostic, Location, closest};
use crate::geometry::Point;
use crate::handle::{
    AbilityId, ArchetypeId, AttributeId, AttributeSetId, Definition, EffectId, ExtensionId, GraphId, Numbered,
    ParameterId, TagId, ValueType,
};
use crate::id::Id;
use crate::library::{Definitions, GraphPath, NetPolicy, Replication, Visibility};

/// A game's tags, attributes, effects, abilities and archetypes, checked and compiled. Clones share one copy.
#[derive(Clone)]
pub struct Library(pub(crate) Arc<Definitions>, pub(super) Arc<Host>);

/// A name that the library does not define.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no {kind} named `{name}`{}", closest.as_ref().map_or(String::new(), |other| format!("; did you mean `{other}`?")))]
pub struct UnknownName {
    kind: &'static str,
    name: String,
    closest: Option<String>,
}

impl UnknownName {
    #[doc(hidden)]
    pub fn new<'a>(kind: &'static str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let (known, part) = (Vec::from_iter(known), name.to_lowercase());
        // A scenario's name is a sentence, of which people type a word or two.
        let only_holder = || {
            let mut holders = known.iter().copied().filter(|other| other.to_lowercase().contains(&part));
            holders.next().filter(|&holder| holder != name && holders.next().is_none())
        };
        let closest = closest(name, known.iter().copied()).or_else(only_holder).map(str::to_owned);
        Self { kind, name: name.to_owned(), closest }
    }
}

macro_rules! lookups {
    ($($id:ident $table:ident $method:ident $kind:literal;)*) => {
        impl Library {$(
            #[doc = concat!("The ", $kind, " with this name.")]
            ///
            /// # Errors
            /// If there is none.
            pub fn $method(&self, name: &str) -> Result<$id, UnknownName> {
                let names = &self.0.names.$table;
                let found = names.id(name).map(|number| self.0.id(number));
                found.ok_or_else(|| UnknownName::new($kind, name, names.iter().map(|(_, name)| name)))
            }
        )*}
    };
}

lookups! {
    TagId tags tag "tag";
    AttributeId attributes attribute "attribute";
    AttributeSetId sets attribute_set "attribute set";
    EffectId effects effect "effect";
    AbilityId abilities ability "ability";
    ArchetypeId archetypes archetype "archetype";
    GraphId graphs graph "graph";
    ExtensionId extensions extension "extension";
}

impl Library {
    pub(crate) fn new(definitions: Definitions) -> Self {
        let host = Host::default().bind(&definitions);
        Self(Arc::new(definitions), host)
    }

    /// The name and text of each of its files.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.files.iter().map(|file| (file.name.as_str(), file.text.as_str()))
    }

    /// A definition's `description`, as it is written. For one with its values worked out, see [`Tooltip`](crate::Tooltip).
    pub fn description(&self, id: impl Definition) -> Option<&str> {
        self.0.notes(self.0.number(id)?)?.description.as_deref()
    }

    /// A definition's `data`, as a type of the game's own. It is parsed at each call, so keep the result.
    ///
    /// # Errors
    /// If it does not fit `T`. That points into the file.
    pub fn data<T: DeserializeOwned>(&self, id: impl Definition) -> Result<Option<T>, Box<Diagnostic>> {
        let Some(span) = self.0.number(id).and_then(|number| self.0.notes(number)?.data) else { return Ok(None) };
        let file = ron::Deserializer::from_str(&self.0.files[span.file as usize].text);
        let enabled = file.map_or(Extensions::empty(), |file| file.extensions()) | Extensions::IMPLICIT_SOME;
        let (text, options) = (self.0.written(span), ron::Options::default().with_default_extension(enabled));
        options.from_str(text).map(Some).map_err(|error| {
            let line = text.split_inclusive('\n').take(error.span.start.line - 1).map(str::len).sum::<usize>();
            let at = line + text[line..].chars().take(error.span.start.col - 1).map(char::len_utf8).sum::<usize>();
            let message = format!("the `data` of `{}` does not fit the game: {}", self.name(id), error.code);
            Box::new(Diagnostic::new(message, Some(Location::new(&self.0.files, span.part(at..text.len())))))
        })
    }

    /// A definition's name. It is empty if this library has no such id.
    pub fn name<H: Definition>(&self, id: H) -> &str {
        self.0.number(id).map_or("", |number| &self.0.manifest.listed(H::Ix::KIND)[number.index()].0)
    }

    /// Every definition of one kind, in name order: `library.all::<AbilityId>()`.
    pub fn all<H: Definition>(&self) -> impl Iterator<Item = H> {
        (0..self.0.manifest.listed(H::Ix::KIND).len()).map(|number| self.0.id(H::Ix::at(number)))
    }

    /// The tag that this one is a child of.
    pub fn parent(&self, tag: TagId) -> Option<TagId> {
        self.0.tags[self.0.number(tag)?].parent.map(|parent| self.0.id(parent))
    }

    /// A digest of the rules. File names and order, layout, comments, descriptions, `data`, scenarios and `renames`
    /// leave it unchanged.
    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }

    /// The parameter or variable of `effect` with this name.
    ///
    /// # Errors
    /// If there is none.
    pub fn parameter(&self, effect: EffectId, name: &str) -> Result<ParameterId, UnknownName> {
        let variables = self.0.number(effect).map_or(&[][..], |effect| &self.0.effects[effect].variables);
        let found = variables.iter().find(|variable| variable.name == name).map(|variable| variable.parameter);
        found
            .ok_or_else(|| UnknownName::new("parameter", name, variables.iter().map(|variable| variable.name.as_str())))
    }

    /// The names and types of an effect's `params`, which every application must give.
    pub fn parameters(&self, effect: EffectId) -> impl Iterator<Item = (&str, ValueType)> {
        let variables = self.0.number(effect).into_iter().flat_map(|effect| &self.0.effects[effect].variables);
        variables.filter(|it| it.initial.is_none()).map(|it| (it.name.as_str(), it.kind.public()))
    }

    /// Where an ability runs and what its player may ask for.
    pub fn net_policy(&self, ability: AbilityId) -> Option<NetPolicy> {
        Some(self.0.abilities[self.0.number(ability)?].net)
    }

    /// Who may receive an attribute over a network.
    pub fn visibility(&self, attribute: AttributeId) -> Option<Visibility> {
        Some(self.0.attributes[self.0.number(attribute)?].visibility)
    }

    /// Who may receive the effects of an archetype's actors over a network.
    pub fn replication(&self, archetype: ArchetypeId) -> Option<Replication> {
        Some(self.0.archetypes[self.0.number(archetype)?].replication)
    }

    /// The shortest way along a graph, with the legs to and from its nearest nodes. `None` if there is no way.
    pub fn path(&self, graph: GraphId, from: Point, to: Point) -> Option<GraphPath> {
        self.0.graphs[self.0.number(graph)?].path(from.clamped(), to.clamped())
    }

    /// The two ends of each of a graph's links, for drawing.
    pub fn links(&self, graph: GraphId) -> Vec<[Point; 2]> {
        self.0.number(graph).map(|graph| self.0.graphs[graph].links()).unwrap_or_default()
    }

    /// The two ends of each of a graph's walls, for drawing.
    pub fn walls(&self, graph: GraphId) -> &[[Point; 2]] {
        self.0.number(graph).map_or(&[], |graph| &self.0.graphs[graph].walls)
    }

    /// Where the node with `tag` nearest to `from` is. `None` if no node has the tag.
    pub fn node(&self, graph: GraphId, tag: TagId, from: Point) -> Option<Point> {
        self.0.graphs[self.0.number(graph)?].nearest_tagged(self.0.number(tag)?, from.clamped())
    }
}

impl std::fmt::Debug for Library {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Library").field(&self.0.files.iter().map(|file| &file.name).collect::<Vec<_>>()).finish()
    }
}
