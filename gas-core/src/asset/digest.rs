//! Digests of definitions as written. Layout, comments, descriptions and the order of fields leave them unchanged.
//!
//! Saves and replays store them, so they come from the text and not from what it compiles to, which may be tuned.

use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::Compiler;
use super::catalog::{Catalog, Section};
use super::tree::{Item, Shape};
use crate::id::{Id, Names};
use crate::library::{Kind, Manifest, Name, Renames};
use crate::num::Num;

/// Names are taken back to what they first were.
struct Digest<'r> {
    hasher: Xxh3Default,
    renames: &'r Renames,
}

fn in_word(character: char) -> bool {
    unicode_ident::is_xid_continue(character) || character == '.'
}

impl Digest<'_> {
    fn of(renames: &Renames, fill: impl FnOnce(&mut Digest<'_>)) -> u64 {
        let mut digest = Digest { hasher: Xxh3Default::new(), renames };
        fill(&mut digest);
        digest.hasher.digest()
    }

    fn token(&mut self, token: &str) {
        self.hasher.update(token.as_bytes());
        self.hasher.update(&[0]);
    }

    fn number(&mut self, text: &str) {
        self.token(&text.parse::<Num>().map_or_else(|_| text.to_owned(), |number| number.to_string()));
    }

    fn word(&mut self, word: &str) {
        use Kind::{Ability, Archetype, Attribute, Curve, Effect, Extension, Function, Graph, Routine, Tag, Variable};
        if word.starts_with(|first: char| first.is_ascii_digit()) {
            return self.number(word);
        }
        let renames = self.renames;
        let original = |kinds: &[Kind], name: &str| kinds.iter().find_map(|&kind| renames.original(kind, name));
        let whole = original(&[Tag, Effect, Ability], word);
        for part in whole.as_deref().unwrap_or(word).split('.') {
            let kinds = [Attribute, Variable, Archetype, Graph, Curve, Function, Routine, Extension];
            self.token(original(&kinds, part).filter(|_| whole.is_none()).as_deref().unwrap_or(part));
        }
    }

    fn text(&mut self, text: &str) {
        let mut rest = text.trim_start();
        while let Some(first) = rest.chars().next() {
            let (token, after) =
                rest.split_at(rest.find(|it| !in_word(it)).unwrap_or(rest.len()).max(first.len_utf8()));
            self.word(token);
            rest = after.trim_start();
        }
    }

    fn fields<'i>(&mut self, fields: impl Iterator<Item = (&'i str, &'i Item)>) {
        let mut fields: Vec<_> = fields
            .filter(|(name, item)| !matches!(*name, "description" | "data") && !matches!(item.shape, Shape::Absent))
            .collect();
        fields.sort_by_key(|field| field.0);
        for (name, item) in fields {
            self.token(name);
            self.item(item);
        }
    }

    fn item(&mut self, item: &Item) {
        self.token("(");
        match &item.shape {
            Shape::Number(text) => self.number(text),
            Shape::Text(text) => self.text(text),
            Shape::Boolean(truth) => self.token(if *truth { "true" } else { "false" }),
            Shape::List(items) => items.iter().for_each(|item| self.item(item)),
            Shape::Map(entries) => entries.iter().flat_map(|(key, value)| [key, value]).for_each(|it| self.item(it)),
            Shape::Group(group) => {
                self.token(group.name.as_ref().map_or("", |name| &name.text));
                group.items.iter().for_each(|item| self.item(item));
                self.fields(group.fields.iter().map(|(name, item)| (&*name.text, item)));
            }
            Shape::Absent | Shape::Other => {}
        }
        self.token(")");
    }
}

/// Tags and cooldowns have names but no entries.
fn listed<'n>(names: impl Iterator<Item = &'n str>, section: Option<&Section>) -> Vec<(Name, u64)> {
    let digest = |name: &str| {
        let fields = section?.get(name)?.fields.entries.iter().filter(|field| *field.0 != "extends");
        Some(Digest::of(&Renames::default(), |digest| digest.fields(fields.map(|(&name, (_, item))| (name, item)))))
    };
    names.map(|name| (name.into(), digest(name).unwrap_or(0))).collect()
}

impl Catalog {
    pub fn manifest(&self) -> Manifest {
        fn all<I: Id>(names: &Names<I>) -> impl Iterator<Item = &str> {
            names.iter().map(|(_, name)| name)
        }
        let sections = self.sections().map(|(kind, section)| match kind {
            Kind::Effect => (kind, listed(all(&self.names.effects), Some(section))),
            _ => (kind, listed(section.keys().map(|name| &**name), Some(section))),
        });
        let definitions = sections.into_iter().chain([(Kind::Tag, listed(all(&self.names.tags), None))]).collect();
        Manifest { definitions }
    }
}

impl Manifest {
    pub fn fingerprint(&self) -> u64 {
        xxh3_64(&postcard::to_stdvec(&self.definitions).expect("names and numbers can be written"))
    }
}

impl Compiler<'_> {
    /// Counts a list of steps toward the digest of the definition at hand.
    pub(super) fn note_steps(&mut self, list: &Item) {
        for (so_far, renames) in self.scope.digests.iter_mut().zip([&Renames::default(), &self.out.renames]) {
            *so_far = Digest::of(renames, |digest| {
                digest.hasher.update(&so_far.to_le_bytes());
                digest.item(list);
            });
        }
    }
}
