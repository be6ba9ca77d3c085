//! One event in words, and as named figures.

use super::timeline::{Record, Timeline};
use crate::diagnostic::one_line;
use crate::geometry::Point;
use crate::handle::{ActorId, Definition};
use crate::library::COOLDOWN_PREFIX;
use crate::num::Num;
use crate::world::{Cause, CueMoment, Event, EventKind, Refusal, Via};

/// One line of a [`Timeline`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// When.
    pub time: Num,
    /// Who it happened to.
    pub actor: Option<String>,
    /// What kind of thing happened, such as `attribute_changed`.
    pub kind: &'static str,
    /// The attribute, tag, effect or ability that it is about.
    pub subject: String,
    /// What happened to that, in words.
    pub change: String,
    /// Why, in words.
    pub cause: String,
    /// The same as named figures, for programs.
    pub details: Vec<(&'static str, Detail)>,
    pub(super) tone: Tone,
}

/// A figure of an [`Entry`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    /// A number or a time.
    Number(Num),
    /// A name.
    Name(String),
    /// Yes or no.
    Flag(bool),
    /// A place.
    Point(Point),
    /// Several places, in order.
    Path(Vec<Point>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tone {
    Plain,
    Loss,
    Gain,
    Refusal,
    Ability,
    Effect,
    Background,
    Alarm,
    /// Another line says it already.
    Implied,
}

macro_rules! details {
    ($($from:ty => $convert:expr),*) => {$(
        #[doc(hidden)]
        impl From<$from> for Detail {
            fn from(value: $from) -> Self {
                $convert(value)
            }
        }
    )*};
}
details!(Num => Self::Number, bool => Self::Flag, Point => Self::Point, &str => |name: &str| Self::Name(name.into()));

impl Entry {
    fn new(kind: &'static str, subject: &str, change: impl Into<String>, tone: Tone) -> Self {
        let (subject, change) = (subject.to_owned(), change.into());
        Self { time: Num::ZERO, actor: None, kind, subject, change, cause: String::new(), details: Vec::new(), tone }
    }

    fn with(self, name: &'static str, detail: impl Into<Detail>) -> Self {
        self.maybe(name, Some(detail))
    }

    fn maybe(mut self, name: &'static str, detail: Option<impl Into<Detail>>) -> Self {
        self.details.extend(detail.map(|detail| (name, detail.into())));
        self
    }

    fn moved(kind: &'static str, subject: &str, old: Num, new: Num, tone: Tone) -> Self {
        Self::new(kind, subject, format!("{old} → {new}"), tone).with("old", old).with("new", new)
    }

    pub(super) fn cells(&self) -> [&str; 3] {
        [self.actor.as_deref().unwrap_or_default(), &self.subject, &self.change]
    }
}

fn lasting(stacks: u32, seconds: Option<Num>) -> String {
    let stacks = if stacks == 1 { String::new() } else { format!(" ×{stacks}") };
    seconds.map_or(stacks.clone(), |seconds| format!("{stacks} for {seconds} s"))
}

fn route(path: &[Point]) -> String {
    path.iter().map(Point::to_string).collect::<Vec<_>>().join(" → ")
}

impl Timeline {
    pub(super) fn entry(&self, record: &Record) -> Entry {
        match *record {
            Record::Measure { time, ref name, value } => {
                let name = one_line(name);
                Entry {
                    time,
                    ..Entry::new("measure", &name, format!("measures {value}"), Tone::Plain).with("value", value)
                }
            }
            Record::Failure { time, ref expected, ref found } => Entry {
                time,
                cause: found.clone(),
                ..Entry::new("expectation_failed", "FAILED", expected, Tone::Alarm)
            },
            Record::Event(ref event) => {
                let Cause { ability, effect, .. } = event.cause;
                let entry =
                    (self.described(event).maybe("source", event.cause.source().map(|source| self.name(source))))
                        .maybe("cause_ability", ability.map(|ability| self.of(ability)))
                        .maybe("cause_effect", effect.map(|effect| self.of(effect)));
                let (actor, cause) =
                    (event.actor().map(|actor| self.name(actor).to_owned()), self.because(event, &entry.subject));
                Entry { time: event.time, actor, cause, ..entry }
            }
        }
    }

    fn of(&self, id: impl Definition) -> &str {
        self.library.name(id)
    }

    fn because(&self, event: &Event, subject: &str) -> String {
        let Cause { ability, effect, set, via, source, .. } = event.cause;
        let (ability, effect) = (ability.map(|id| self.of(id)), effect.map(|id| self.of(id)));
        // A line need not give its own subject as its cause.
        let thing = effect.or(ability).map(|thing| if thing == subject { "" } else { thing });
        let means = match via {
            Via::Command if self.scripted => "script",
            Via::Command => "command",
            Via::Input => "input",
            Via::Queue => "queued press",
            Via::Archetype => "archetype",
            Via::Itself | Via::Set | Via::Trigger => "",
            Via::Tick => "tick",
            Via::Reaction => "reaction",
            Via::Cost => "commit",
            Via::Aura => "aura",
            Via::Projectile => "projectile",
            Via::Ending if thing == Some("") => "",
            Via::Ending => "ended",
            Via::Condition if effect.is_some() => "remove_if",
            Via::Condition => "cancel_if",
            Via::Assets => "load",
            Via::Network => "network",
            Via::Time => return String::new(),
        };
        let origin = ability
            .filter(|&ability| effect.is_some_and(|effect| !effect.ends_with(ability)))
            .map(|it| format!("({it})"));
        let from = (source != event.actor && source != ActorId::NOBODY && !(via == Via::Ending && effect.is_some()))
            .then(|| format!("from {}", self.name(source)));
        let through = set.map(|set| format!("via {}", self.of(set)));
        let lead = (via == Via::Trigger && !matches!(event.kind, EventKind::AbilityEnded { .. }))
            .then_some(if thing.is_some_and(|it| !it.is_empty()) { "triggered by" } else { "triggered" });
        let parts = [lead, thing, Some(means), origin.as_deref(), from.as_deref(), through.as_deref()];
        parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    }

    fn refused(&self, kind: &'static str, subject: &str, what: &str, refusal: Refusal) -> Entry {
        let detail = match refusal {
            Refusal::Cooldown { remaining } => format!(", {remaining} s left"),
            Refusal::Cost { pool, missing } => format!(", {missing} {} short", self.of(pool)),
            Refusal::BlockedByAbility(ability) => format!(" ({})", self.of(ability)),
            Refusal::BlockedByEffect(effect) | Refusal::Immune(effect) => format!(" ({})", self.of(effect)),
            Refusal::BlockedTag(tag) | Refusal::MissingTag(tag) => format!(" ({})", self.of(tag)),
            _ => String::new(),
        };
        Entry::new(kind, subject, format!("{what}: {}{detail}", refusal.name()), Tone::Refusal)
            .with("refusal", refusal.name())
    }

    fn described(&self, event: &Event) -> Entry {
        use EventKind as Kind;
        let shown_unless = |implied: bool| if implied { Tone::Implied } else { Tone::Background };
        match event.kind {
            Kind::Spawned { archetype, at } => {
                Entry::new("spawned", archetype.map_or("", |id| self.of(id)), format!("arrives at {at}"), Tone::Plain)
                    .with("at", at)
            }
            Kind::Despawned => Entry::new("despawned", "", "despawns", Tone::Plain),
            Kind::AttributeChanged { attribute, old, new } => Entry::moved(
                "attribute_changed",
                self.of(attribute),
                old,
                new,
                if new < old { Tone::Loss } else { Tone::Gain },
            ),
            Kind::MetaReceived { attribute, amount, raw } => {
                Entry::new("meta_received", self.of(attribute), format!("takes {amount}"), Tone::Plain)
                    .with("amount", amount)
                    .with("raw", raw)
            }
            Kind::AmountAdjusted { attribute, old, new } => {
                let entry = Entry::moved("amount_adjusted", self.of(attribute), old, new, Tone::Plain);
                Entry { change: format!("adjusted {}", entry.change), ..entry }
            }
            Kind::AmountRefused { attribute, amount, refusal } => self
                .refused("amount_refused", self.of(attribute), &format!("{amount} refused"), refusal)
                .with("amount", amount),
            Kind::TagAdded { tag, implied } | Kind::TagRemoved { tag, implied } => {
                let (kind, change) = if let Kind::TagAdded { .. } = event.kind {
                    ("tag_added", "tag on")
                } else {
                    ("tag_removed", "tag off")
                };
                let own_cooldown = event.cause.effect.is_some_and(|effect| self.of(effect) == self.of(tag))
                    && self.of(tag).starts_with(COOLDOWN_PREFIX);
                Entry::new(kind, self.of(tag), change, shown_unless(implied || own_cooldown)).with("implied", implied)
            }
            Kind::Sent { event, amount } => {
                let change = if amount == Num::ZERO { "event".into() } else { format!("event, amount {amount}") };
                Entry::new("event", self.of(event), change, Tone::Plain).with("amount", amount)
            }
            Kind::Cue { tag, moment, amount, at } => {
                let (name, words) = match moment {
                    CueMoment::Executed => ("Executed", "cue"),
                    CueMoment::OnActive => ("OnActive", "cue on"),
                    CueMoment::WhileActive => ("WhileActive", "cue in force"),
                    CueMoment::Removed => ("Removed", "cue off"),
                };
                let (size, place) =
                    ((amount != Num::ZERO).then(|| format!(", amount {amount}")), at.map(|at| format!(" at {at}")));
                let change = format!("{words}{}{}", size.unwrap_or_default(), place.unwrap_or_default());
                let entry = Entry::new("cue", self.of(tag), change, shown_unless(moment == CueMoment::WhileActive));
                entry.with("moment", name).with("amount", amount).maybe("at", at)
            }
            Kind::AskedOfOwner { ability, .. } => {
                Entry::new("asked_of_owner", self.of(ability), "asked of its player", Tone::Ability)
            }
            Kind::ExtensionStep { extension } => Entry::new("extension_step", self.of(extension), "taken", Tone::Plain),
            Kind::TaskStarted { extension, .. } => {
                Entry::new("task_started", self.of(extension), "awaited", Tone::Ability)
            }
            Kind::TaskEnded { extension, finished, .. } => Entry::new(
                "task_ended",
                self.of(extension),
                if finished { "finished" } else { "given up" },
                Tone::Ability,
            )
            .with("finished", finished),
            Kind::Fault(fault) => Entry::new("fault", "FAULT", fault.describe(&self.library), Tone::Alarm),
            _ => (self.about_effect(&event.kind).or_else(|| self.about_ability(event)))
                .unwrap_or_else(|| self.about_space(&event.kind)),
        }
    }

    fn about_effect(&self, kind: &EventKind) -> Option<Entry> {
        let entry = |kind, effect, change: &str| Entry::new(kind, self.of(effect), change, Tone::Effect);
        Some(match *kind {
            EventKind::EffectAdded { effect, stacks, duration } => {
                let entry = entry("effect_added", effect, &format!("applied{}", lasting(stacks, duration)));
                entry.with("stacks", Num::from_count(stacks)).maybe("duration", duration)
            }
            EventKind::EffectChanged { effect, old_stacks, stacks, remaining } => {
                let piled = (old_stacks != stacks).then(|| format!("stacks {old_stacks} → {stacks}"));
                let parts: Vec<String> =
                    piled.into_iter().chain(remaining.map(|seconds| format!("{seconds} s left"))).collect();
                let entry = entry(
                    "effect_changed",
                    effect,
                    &if parts.is_empty() { "renewed".into() } else { parts.join(", ") },
                );
                entry
                    .with("old_stacks", Num::from_count(old_stacks))
                    .with("stacks", Num::from_count(stacks))
                    .maybe("remaining", remaining)
            }
            EventKind::EffectSuspended { effect } => entry("effect_suspended", effect, "suspended"),
            EventKind::EffectResumed { effect } => entry("effect_resumed", effect, "resumed"),
            EventKind::EffectRemoved { effect, expired } => {
                entry("effect_removed", effect, if expired { "runs out" } else { "removed" }).with("expired", expired)
            }
            EventKind::EffectRefused { effect, refusal } => {
                self.refused("effect_refused", self.of(effect), "refused", refusal)
            }
            EventKind::DurationAdjusted { effect, old, new } => {
                let entry = Entry::moved("duration_adjusted", self.of(effect), old, new, Tone::Effect);
                Entry { change: format!("adjusted {} s", entry.change), ..entry }
            }
            _ => return None,
        })
    }

    fn about_ability(&self, event: &Event) -> Option<Entry> {
        let entry = |kind, ability, change: &str| Entry::new(kind, self.of(ability), change, Tone::Ability);
        Some(match event.kind {
            EventKind::AbilityGranted { ability, level } => {
                let change = if level == Num::ONE { "granted".into() } else { format!("granted at level {level}") };
                let usual = level == Num::ONE && event.cause.via == Via::Archetype;
                Entry {
                    tone: if usual { Tone::Implied } else { Tone::Ability },
                    ..entry("ability_granted", ability, &change).with("level", level)
                }
            }
            EventKind::AbilityLost { ability } => entry("ability_lost", ability, "lost"),
            EventKind::AbilityStarted { ability, target, aim } => {
                // A trigger aims every ability at somebody, though most make no use of it.
                let aimed = event.cause.via != Via::Trigger
                    || self.library.0.number(ability).is_some_and(|it| self.library.0.abilities[it].target.is_some());
                let change = match (target.map(|target| self.name(target)).filter(|_| aimed), aim) {
                    (Some(target), _) => format!("starts on {target}"),
                    (None, Some(aim)) => format!("starts at {aim}"),
                    (None, None) => "starts".into(),
                };
                entry("ability_started", ability, &change)
                    .maybe("target", target.map(|target| self.name(target)))
                    .maybe("at", aim)
            }
            EventKind::AbilityCommitted { ability } => {
                Entry { tone: Tone::Implied, ..entry("ability_committed", ability, "commits") }
            }
            EventKind::AbilityEnded { ability, cancelled } => {
                entry("ability_ended", ability, if cancelled { "cancelled" } else { "ends" })
                    .with("cancelled", cancelled)
            }
            EventKind::AbilityRefused { ability, refusal, queued } => self
                .refused("ability_refused", self.of(ability), if queued { "queued" } else { "refused" }, refusal)
                .with("queued", queued),
            _ => return None,
        })
    }

    fn about_space(&self, kind: &EventKind) -> Entry {
        let entry = |kind, subject, change: String| Entry::new(kind, subject, change, Tone::Plain);
        match *kind {
            EventKind::Guide { tag, ref path } => {
                let change = if path.is_empty() { "finds no way".into() } else { format!("shows {}", route(path)) };
                entry("guide", self.of(tag), change).with("path", Detail::Path(path.to_vec()))
            }
            EventKind::MoveStarted { to, ref via, speed } => {
                let entry = entry("move_started", "move", format!("to {to} at speed {speed}"));
                entry.with("to", to).with("via", Detail::Path(via.to_vec())).with("speed", speed)
            }
            EventKind::SpeedChanged { old, new } => {
                let entry = Entry::moved("speed_changed", "move", old, new, Tone::Plain);
                Entry { change: format!("speed {}", entry.change), ..entry }
            }
            EventKind::MoveEnded { at, arrived } => {
                let change = format!("{} {at}", if arrived { "reaches" } else { "stops at" });
                entry("move_ended", "move", change).with("at", at).with("arrived", arrived)
            }
            EventKind::Teleported { to } => entry("teleported", "move", format!("teleports to {to}")).with("at", to),
            EventKind::Launched { cue, from, toward, target, .. } => {
                let (cue, target) = (cue.map(|cue| self.of(cue)), target.map(|target| self.name(target)));
                let change = target
                    .map_or_else(|| format!("launched toward {toward}"), |target| format!("launched at {target}"));
                entry("launched", cue.unwrap_or("projectile"), change)
                    .with("at", from)
                    .with("to", toward)
                    .maybe("target", target)
                    .maybe("cue", cue)
            }
            EventKind::ProjectileHit { target, at, .. } => {
                let target = self.name(target);
                entry("projectile_hit", "projectile", format!("hits {target}")).with("target", target).with("at", at)
            }
            EventKind::ProjectileEnded { at, missed, .. } => {
                let entry = entry(
                    "projectile_ended",
                    "projectile",
                    format!("{} at {at}", if missed { "misses" } else { "is spent" }),
                );
                Entry {
                    tone: if missed { Tone::Plain } else { Tone::Implied },
                    ..entry.with("at", at).with("missed", missed)
                }
            }
            _ => unreachable!("the callers take the other kinds"),
        }
    }
}
