//! What is legal but probably not meant.

use super::{Index, Kind, Mention, Span, Survey, costs, leaks, slips};
use crate::asset::allow::{LEAK, NEVER_GRANTED, SLIP, UNHEARD, UNPAYABLE, UNUSED};
use crate::diagnostic::Diagnostic;
use crate::library::Definitions;
use crate::tag::ancestors;
use crate::world::Library;

pub(super) struct Warning {
    /// What `allow` would name.
    pub about: String,
    pub span: Span,
    pub message: String,
    pub help: &'static str,
}

/// What a mention does with a tag.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Puts it on an actor.
    Grants,
    /// Puts it on an effect, an ability, a hit, a cue or a node.
    Labels,
    Sends,
    TestsActor,
    TestsLabel,
    Listens,
}

impl Index {
    fn role(&self, mention: &Mention) -> Option<Role> {
        let owner = self.symbols[mention.owner?].kind;
        Some(match (&*mention.call, &*mention.group, &*mention.field) {
            ("has" | "has_exact" | "count", ..) => Role::TestsActor,
            (_, "TagAdded" | "TagRemoved" | "TagPresent", _) | (_, "RemoveTag", "tag") => Role::TestsActor,
            (_, "", "required_tags" | "blocked_tags") => Role::TestsActor,
            (_, "Event", _) => Role::Listens,
            (_, "Send", "event") => Role::Sends,
            (_, "AddTag", "tag") | (_, "", "grants_tags") => Role::Grants,
            (_, "", "tags") if matches!(owner, Kind::Archetype | Kind::Scenario) => Role::Grants,
            (_, "" | "Apply" | "Modify" | "Send" | "Activate", "tags") | (_, "TagEvent", _) => Role::Labels,
            (_, _, "cue" | "cues" | "cooldown_tags") | (_, "Cue", "tag") => Role::Labels,
            _ => Role::TestsLabel,
        })
    }

    /// A tag and its ancestors.
    fn lineage(&self, tag: usize) -> impl Iterator<Item = usize> {
        ancestors(&self.symbols[tag].name).filter_map(|name| self.find(Kind::Tag, name)).chain([tag])
    }

    fn tag_uses(&self) -> impl Iterator<Item = (&Mention, Role)> {
        let of_tags = self.mentions.iter().filter(|mention| self.symbols[mention.symbol].kind == Kind::Tag);
        of_tags.filter_map(|mention| Some((mention, self.role(mention)?)))
    }

    /// For each symbol, whether it or a tag under it is mentioned in one of these roles.
    fn reached_by(&self, roles: &[Role]) -> Vec<bool> {
        let mut reached = vec![false; self.symbols.len()];
        let uses = self.tag_uses().filter(|(_, role)| roles.contains(role));
        uses.flat_map(|(mention, _)| self.lineage(mention.symbol)).for_each(|tag| reached[tag] = true);
        reached
    }

    fn unused(&self) -> Vec<Warning> {
        let mut used = vec![false; self.symbols.len()];
        for Mention { symbol, .. } in self.mentions.iter().filter(|it| it.owner.is_some_and(|owner| owner != it.symbol))
        {
            match self.symbols[*symbol].kind {
                Kind::Tag => self.lineage(*symbol).for_each(|tag| used[tag] = true),
                _ => used[*symbol] = true,
            }
        }
        // A game begins from its archetypes. A parent tag that has no declaration goes with its children.
        let unused = self.symbols.iter().zip(used).filter(|(symbol, used)| {
            !(*used || symbol.is_implied || matches!(symbol.kind, Kind::Archetype | Kind::Scenario))
                && (symbol.kind != Kind::Tag || self.text(symbol.span) == symbol.name)
        });
        let warning = |(symbol, _): (&super::Symbol, bool)| Warning {
            about: symbol.name.clone(),
            span: symbol.span,
            message: format!("nothing uses the {} `{}`", symbol.kind.noun(), symbol.name),
            help: "use it or remove it, unless the game's code names it",
        };
        unused.map(warning).collect()
    }

    fn never_granted(&self) -> Vec<Warning> {
        let (granted, sent) = (self.reached_by(&[Role::Grants]), self.reached_by(&[Role::Sends]));
        let carried = self.reached_by(&[Role::Grants, Role::Labels, Role::Sends]);
        let mut reported = vec![false; self.symbols.len()];
        let warning = |(mention, role): (&Mention, Role)| {
            let (tag, name) = (mention.symbol, &self.symbols[mention.symbol].name);
            let (mistake, help) = match role {
                _ if self.symbols[tag].is_implied => return None,
                Role::TestsActor if !granted[tag] && carried[tag] => (
                    "is tested on an actor, but nothing grants it",
                    "`tags` say what an effect or ability is; `grants_tags` are put on the actor",
                ),
                Role::TestsActor if !granted[tag] => (
                    "is tested, but nothing grants it",
                    "put it in `grants_tags`, in an `AddTag` or in an archetype's `tags`",
                ),
                Role::TestsLabel if !carried[tag] => {
                    ("is tested, but nothing has it", "put it in the `tags` of an effect, an ability or a step")
                }
                Role::Listens if !sent[tag] => ("is listened for, but nothing sends it", "add a `Send` step"),
                _ => return None,
            };
            let message = format!("the tag `{name}` {mistake}");
            let is_first = !std::mem::replace(&mut reported[tag], true);
            is_first.then(|| Warning { about: name.clone(), span: mention.span, message, help })
        };
        self.tag_uses().filter_map(warning).collect()
    }

    fn unheard(&self) -> Vec<Warning> {
        let mut settled = vec![false; self.symbols.len()];
        self.tag_uses().filter(|(_, role)| *role == Role::Listens).for_each(|(it, _)| settled[it.symbol] = true);
        let sends = self.tag_uses().filter(|(_, role)| *role == Role::Sends).map(|(mention, _)| mention);
        let mut unheard: Vec<_> = sends.filter(|it| !self.lineage(it.symbol).any(|tag| settled[tag])).collect();
        unheard.retain(|mention| !std::mem::replace(&mut settled[mention.symbol], true));
        let warning = |mention: &Mention| {
            let name = &self.symbols[mention.symbol].name;
            let help = "listen with `Event(..)` in a reaction, a trigger or a `WaitFor`, unless the game's code does";
            Warning {
                about: name.clone(),
                span: mention.span,
                message: format!("nobody hears the event `{name}`"),
                help,
            }
        };
        unheard.into_iter().map(warning).collect()
    }

    /// By file and then by place, without the kinds that are `allowed`.
    pub(crate) fn warnings(&self, library: &Definitions, allowed: &[&str]) -> Vec<Diagnostic> {
        let found = [
            (UNUSED, self.unused()),
            (NEVER_GRANTED, self.never_granted()),
            (UNHEARD, self.unheard()),
            (UNPAYABLE, costs::unpayable(library, self)),
            (LEAK, leaks::leaks(library)),
            (SLIP, slips::slips(library, self)),
        ];
        let kept = found.into_iter().filter(|(lint, _)| !allowed.contains(lint));
        let mut warnings: Vec<_> = kept.flat_map(|(lint, all)| all.into_iter().map(move |it| (lint, it))).collect();
        warnings.retain(|(lint, warning)| !self.allowed.contains(&(lint, warning.about.clone())));
        warnings.sort_by_key(|(_, warning)| warning.span);
        let diagnostic = |(lint, Warning { about, span, message, help })| Diagnostic {
            is_warning: true,
            help: Some(help.into()),
            notes: vec![(format!("if it is meant, give a file the section `allow: ({lint}: [\"{about}\"])`"), None)],
            ..Diagnostic::new(message, Some(self.location(span)))
        };
        warnings.into_iter().map(diagnostic).collect()
    }
}

impl Library {
    /// What is legal but probably not meant, as `gas check` reports it. This takes as long as loading did.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        Index::of(self).warnings(&self.0, &[])
    }
}

impl Survey {
    /// Without the `allowed` of the [`LINTS`](super::LINTS). There are none unless it loaded.
    pub fn warnings(&self, allowed: &[&str]) -> Vec<Diagnostic> {
        self.library.as_ref().map_or(Vec::new(), |library| self.index.warnings(&library.0, allowed))
    }
}
