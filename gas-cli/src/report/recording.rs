//! Following a world as it plays, for one scenario, replay or match of a report.

use std::collections::BTreeSet;

use gas_core::tools::Tracer;
use gas_core::{Library, Num, World};
use serde::Serialize;

use super::cast::{Cast, Member};
use super::facts::Reader;
use super::history::{History, Track};
use super::log::Log;
use super::values::{Number, Place, Words, place};
use crate::terminal::warn;

/// Rows and spans in one recording. A browser would choke on many more.
const MOST_ITEMS: usize = 2_000_000;

/// What the page knows of a recording before it is opened.
#[derive(Default, Serialize)]
pub struct Heading {
    name: String,
    kind: &'static str,
    pub failures: Vec<String>,
    pub warnings: Vec<String>,
    pub figures: Vec<(String, String)>,
}

impl Heading {
    pub fn measure(&mut self, measures: &[(String, Num)]) {
        self.figures.extend(measures.iter().map(|(name, value)| (name.clone(), value.to_string())));
    }
}

#[derive(Default, Serialize)]
pub struct Machine {
    pub name: String,
    /// The one that its player controls.
    pub actor: Option<usize>,
    tracks: Vec<Track>,
}

#[derive(Default, Serialize)]
pub struct Recording {
    #[serde(skip)]
    pub heading: Heading,
    start: Number,
    end: Number,
    actors: Vec<Member>,
    /// The first is the one whose events these are.
    pub machines: Vec<Machine>,
    words: Words,
    #[serde(flatten)]
    log: Log,
    links: Vec<[Place; 2]>,
    walls: Vec<[Place; 2]>,
}

impl Recording {
    pub fn empty(name: &str, kind: &'static str) -> Self {
        let heading = Heading { name: name.into(), kind, ..Heading::default() };
        Self { heading, machines: vec![Machine::default()], ..Self::default() }
    }
}

pub struct Recorder {
    kind: &'static str,
    tracer: Tracer,
    pub cast: Cast,
    words: Words,
    log: Log,
    histories: Vec<History>,
    /// The first and latest times seen, as the page has them.
    times: Option<(Num, Num)>,
    shift: Num,
    is_full: bool,
    warnings: Vec<String>,
}

impl Recorder {
    pub fn new(library: &Library, kind: &'static str) -> Self {
        Self {
            kind,
            tracer: Tracer::new(library),
            cast: Cast::default(),
            words: Words::default(),
            log: Log::default(),
            histories: vec![History::default()],
            times: None,
            shift: Num::ZERO,
            is_full: false,
            warnings: Vec::new(),
        }
    }

    /// At the world that has the last word.
    pub fn look(&mut self, world: &mut World) {
        let links = self.tracer.take(world);
        if self.is_full {
            return;
        }
        self.keep_time(world.time());
        let Self { cast, words, shift, .. } = self;
        let mut reader = Reader { library: world.library(), cast, words, shift: *shift, now: world.time() + *shift };
        links.into_iter().for_each(|link| self.log.add(link, &self.tracer, &mut reader));
        self.histories[0].look(world, &mut reader);
        if self.log.rows.len() + self.histories.iter().map(|history| history.spans).sum::<usize>() > MOST_ITEMS {
            self.is_full = true;
            self.warn(format!(
                "the report stops at {} s, where it passes {MOST_ITEMS} events and changes",
                world.time()
            ));
        }
    }

    /// At a player's world, which keeps its own time.
    pub fn look_at_player(&mut self, nth: usize, world: &World) {
        self.histories.resize_with(self.histories.len().max(nth + 2), History::default);
        if !self.is_full {
            let Self { cast, words, .. } = self;
            let mut reader = Reader { library: world.library(), cast, words, shift: Num::ZERO, now: world.time() };
            self.histories[nth + 1].look(world, &mut reader);
        }
    }

    /// A game that loads an earlier save turns its clock back, but the page's only goes forward.
    fn keep_time(&mut self, time: Num) {
        let (start, latest) = self.times.unwrap_or((time, time));
        if time + self.shift < latest {
            self.shift = latest - time;
            self.warn(format!("at {latest} s the game went back to {time} s; the report's clock runs on"));
        }
        self.times = Some((start, time + self.shift));
    }

    fn warn(&mut self, message: String) {
        warn(&message);
        self.warnings.push(message);
    }

    /// `world` is the last one looked at, as it was left.
    pub fn finish(self, name: &str, world: &World) -> Recording {
        let (start, latest) = self.times.unwrap_or_default();
        let graphs: BTreeSet<_> = self.tracer.steps.iter().filter_map(|step| step.graph).collect();
        let plans: Vec<_> = graphs
            .into_iter()
            .map(|graph| [world.library().links(graph), world.library().walls(graph).to_vec()])
            .collect();
        let [links, walls] =
            [0, 1].map(|part| plans.iter().flat_map(|plan| &plan[part]).map(|it| it.map(place)).collect());
        let machine = |history: History| Machine { tracks: history.tracks, ..Machine::default() };
        Recording {
            heading: Heading { name: name.into(), kind: self.kind, warnings: self.warnings, ..Heading::default() },
            start: Number(start),
            end: Number(if self.is_full { latest } else { latest.max(world.time() + self.shift) }),
            actors: self.cast.named(&self.tracer),
            machines: self.histories.into_iter().map(machine).collect(),
            words: self.words,
            log: self.log,
            links,
            walls,
        }
    }
}
