//! A world's events in words, with the steps and commands between them, each linked to what led to it.

use std::collections::BTreeMap;

use super::entry::Tone;
use super::timeline::Record;
use super::{Entry, Timeline};
use crate::asset::Index;
use crate::diagnostic::{Span, one_line};
use crate::handle::{ActorId, GraphId};
use crate::library::{Pc, Verb};
use crate::num::Num;
use crate::world::{Aim, Command, Event, Library, Note, NoteNumber, Noted, Origin, Via, World};

/// One link of a chain of causes. Links are counted from 0, in the order that a [`Tracer`] gives them.
#[derive(Debug)]
pub struct Link {
    /// When.
    pub time: Num,
    /// What led to it, unless that was nothing in the world or came before the tracing.
    pub parent: Option<usize>,
    /// Whom it happened to, or whose step it is.
    pub actor: Option<ActorId>,
    /// What it is.
    pub what: Happening,
}

/// What a [`Link`] is.
#[derive(Debug)]
pub enum Happening {
    /// See [`Tracer::describe`].
    Event(Event),
    /// A step that something came of.
    Step {
        /// What it is a step of: `script`, `Burn tick`.
        of: String,
        /// Its place in [`Tracer::steps`].
        written: usize,
        /// The start of its run, or the application of its effect.
        home: Option<usize>,
    },
    /// A game's or a player's command, in words.
    Command(String),
}

/// A step as it is written.
#[derive(Debug)]
pub struct WrittenStep {
    /// On one line.
    pub text: String,
    /// `file:line`.
    pub place: String,
    /// The one that it finds a way along.
    pub graph: Option<GraphId>,
}

/// Follows a world, and any that take its place.
#[derive(Debug)]
pub struct Tracer {
    timeline: Timeline,
    /// Each step that has been a link.
    pub steps: Vec<WrittenStep>,
    given: usize,
    /// How many links had been given when the present world began.
    earlier: usize,
    source: Option<Source>,
}

#[derive(Debug)]
struct Source {
    library: Library,
    index: Index,
    /// By first instruction.
    spans: BTreeMap<Pc, Span>,
    places: BTreeMap<Pc, usize>,
}

impl Source {
    fn new(library: &Library) -> Self {
        let (index, mut spans) = (Index::of(library), BTreeMap::new());
        for (span, firsts) in index.step_lists.iter().flat_map(|list| &list.steps) {
            // A step may begin with one inside it, or with one of the routine that it calls. That is the one taken.
            let outwardness = |span: Span| (index.text(span).starts_with("Call"), span.range().len());
            for &first in firsts {
                let known = spans.entry(first).or_insert(*span);
                *known = std::cmp::min_by_key(*known, *span, |&span| outwardness(span));
            }
        }
        Self { library: library.clone(), index, spans, places: BTreeMap::new() }
    }

    fn span_of(&self, pc: Pc) -> Option<Span> {
        let lib = &self.library.0;
        let Some(Verb::Launch(launch)) = lib.steps[pc as usize].verb() else {
            return self.spans.range(..=pc).next_back().map(|(_, &span)| span);
        };
        // A launch is compiled after the steps inside it, so it is found by where its speed is written.
        let speed = lib.span(launch.speed.site);
        let all = self.index.step_lists.iter().flat_map(|list| &list.steps).map(|step| step.0);
        let around = all.filter(|span| span.file == speed.file && span.range().contains(&speed.range().start));
        around.min_by_key(|span| span.range().len())
    }

    fn written(&self, pc: Pc) -> WrittenStep {
        let lib = &self.library.0;
        let graph = match lib.steps[pc as usize].verb() {
            Some(&(Verb::Move { graph: Some(graph), .. } | Verb::Guide { graph, .. })) => Some(lib.id(graph)),
            _ => None,
        };
        let Some(span) = self.span_of(pc) else {
            return WrittenStep { text: String::new(), place: String::new(), graph };
        };
        let location = self.index.location(span);
        WrittenStep {
            text: one_line(self.index.text(span)).replacen("( ", "(", 1),
            place: format!("{}:{}", location.file(), location.line()),
            graph,
        }
    }
}

impl Tracer {
    /// It follows no world yet.
    pub fn new(library: &Library) -> Self {
        let timeline = Timeline::new(&World::unchecked(library, 0, Default::default()));
        Self { timeline, steps: Vec::new(), given: 0, earlier: 0, source: None }
    }

    /// What has happened since the last call. A world is traced from the first call with it.
    pub fn take(&mut self, world: &mut World) -> Vec<Link> {
        let is_new = !world.sim().w.trace.is_on();
        if !self.timeline.scripted {
            self.learn_cast(world);
        }
        if is_new {
            self.earlier = self.given;
            self.source.take_if(|source| !std::sync::Arc::ptr_eq(&source.library.0, &world.library().0));
            world.actors().for_each(|actor| self.timeline.learn_name(actor.id(), actor.archetype()));
        }
        let notes = world.sim().w.trace.take();
        self.given += notes.len();
        notes.into_iter().map(|note| self.link(world.library(), note)).collect()
    }

    fn learn_cast(&mut self, world: &mut World) {
        let sim = world.sim();
        let Some((script, place)) = sim.w.script.as_ref().and_then(|script| Some((script, script.place?))) else {
            return;
        };
        let cast = sim.lib.scenarios[place].actors.iter().zip(&script.context.locals.values);
        self.timeline
            .cast(cast.filter_map(|(it, value)| Some((sim.w.somebody(value.scalar().actor())?, it.name.clone()))));
    }

    fn link(&mut self, library: &Library, Note { time, parent, noted }: Note) -> Link {
        let earlier = self.earlier;
        let counted = |number: NoteNumber| Some(earlier + number?.get() - 1);
        let (actor, what) = match noted {
            Noted::Event(event) => {
                self.timeline.learn_names(&event);
                (event.actor(), Happening::Event(event))
            }
            Noted::Step { pc, actor, cause, home } => {
                let source = self.source.get_or_insert_with(|| Source::new(library));
                let written = *source.places.entry(pc).or_insert(self.steps.len());
                if written == self.steps.len() {
                    self.steps.push(source.written(pc));
                }
                (actor.somebody(), Happening::Step { of: owner(library, cause), written, home: counted(home) })
            }
            Noted::Command(command) => {
                let (actor, words) = self.command(&command);
                (actor, Happening::Command(words))
            }
        };
        Link { time, parent: counted(parent), actor, what }
    }

    fn command(&self, command: &Command) -> (Option<ActorId>, String) {
        let library = &self.timeline.library;
        let aimed = |aim: Aim| match (aim.target, aim.at) {
            (Some(target), _) => format!(" on {}", self.name(target)),
            (None, Some(at)) => format!(" at {at}"),
            (None, None) => String::new(),
        };
        let (actor, words) = match *command {
            Command::Press { by, ability, aim } => (by, format!("Press {}{}", library.name(ability), aimed(aim))),
            Command::Activate { by, ability, aim } => (by, format!("Activate {}{}", library.name(ability), aimed(aim))),
            Command::Release { by, ability } => (by, format!("Release {}", library.name(ability))),
            Command::Stop { by, ability } => (by, format!("Stop {}", library.name(ability))),
            Command::Aim { by, aim } => (by, format!("Aim{}", aimed(aim))),
            // The events that follow say the rest.
            _ => return (None, format!("{command:?}").chars().take_while(char::is_ascii_alphabetic).collect()),
        };
        (Some(actor), words)
    }

    /// As a timeline has it.
    pub fn name(&self, actor: ActorId) -> &str {
        self.timeline.name(actor)
    }

    /// As a timeline has it, and whether the printed table leaves it out because another line implies it.
    pub fn describe(&self, event: &Event) -> (Entry, bool) {
        let entry = self.timeline.entry(&Record::Event(event.clone()));
        let is_implied = entry.tone == Tone::Implied;
        (entry, is_implied)
    }
}

fn owner(library: &Library, Origin { ability, effect, set, via, .. }: Origin) -> String {
    let lib = &library.0;
    let name = set.map(|it| lib.name(it)).or(effect.map(|it| lib.name(it))).or(ability.map(|it| lib.name(it)));
    let part = match via {
        Via::Set | Via::Reaction => " reaction",
        Via::Tick => " tick",
        Via::Projectile => " projectile",
        Via::Ending => " ending",
        _ => "",
    };
    format!("{}{part}", name.as_deref().unwrap_or("script"))
}
