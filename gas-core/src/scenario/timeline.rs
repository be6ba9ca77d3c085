//! What happened in a scenario, as an aligned table.

use std::collections::BTreeMap;
use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::entry::{Entry, Tone};
use crate::handle::{ActorId, AnyValue, ArchetypeId};
use crate::num::Num;
use crate::world::{Event, EventKind, Library, World};

#[derive(Clone, Debug)]
pub(super) enum Record {
    Event(Event),
    Measure { time: Num, name: String, value: Num },
    Failure { time: Num, expected: String, found: String },
}

/// What happened in a scenario.
///
/// It prints as a table of time, who, what, how it changed and why; `{:#}` adds terminal colours. The text holds no
/// ids and no places in files, so an edit changes it only by changing what happens.
#[derive(Clone, Debug)]
pub struct Timeline {
    pub(super) library: Library,
    /// Whether its commands are a script's, and not a game's.
    pub(super) scripted: bool,
    names: BTreeMap<ActorId, String>,
    /// How many actors of each archetype have been spawned along the way.
    spawned: BTreeMap<String, usize>,
    records: Vec<Record>,
}

impl Timeline {
    /// It starts from this world as it is.
    pub(super) fn new(world: &World) -> Self {
        let library = world.library().clone();
        let mut timeline =
            Self { library, scripted: false, names: BTreeMap::new(), spawned: BTreeMap::new(), records: Vec::new() };
        world.actors().for_each(|actor| timeline.learn_name(actor.id(), actor.archetype()));
        timeline
    }

    pub(super) fn cast(&mut self, names: impl Iterator<Item = (ActorId, String)>) {
        self.scripted = true;
        self.names.extend(names);
    }

    /// Puts the lines of an earlier stretch before its own. An id that both use keeps the name that it had.
    pub(super) fn follow_on_from(&mut self, mut earlier: Self) {
        for (actor, name) in std::mem::take(&mut self.names) {
            earlier.learn_stem(actor, name.split('#').next().unwrap_or_default());
        }
        *self = earlier;
    }

    pub(super) fn learn_names(&mut self, event: &Event) {
        if let EventKind::Spawned { archetype, .. } = event.kind {
            self.learn_name(event.actor, archetype);
        }
    }

    /// An actor that the scenario does not name is called after its archetype: `Wolf#2`.
    pub(super) fn learn_name(&mut self, actor: ActorId, archetype: Option<ArchetypeId>) {
        let library = self.library.clone();
        self.learn_stem(actor, archetype.map_or("actor", |archetype| library.name(archetype)));
    }

    fn learn_stem(&mut self, actor: ActorId, stem: &str) {
        self.names.entry(actor).or_insert_with(|| {
            let count = self.spawned.entry(stem.to_owned()).or_default();
            *count += 1;
            format!("{stem}#{count}")
        });
    }

    pub(super) fn drain(&mut self) -> Self {
        let records = std::mem::take(&mut self.records);
        Self { records, ..self.clone() }
    }

    pub(super) fn drain_events(&mut self) -> impl Iterator<Item = Event> {
        self.records.drain(..).filter_map(|record| if let Record::Event(event) = record { Some(event) } else { None })
    }

    pub(super) fn push(&mut self, record: Record) {
        self.records.push(record);
    }

    pub(super) fn len(&self) -> usize {
        self.records.len()
    }

    pub(super) fn name(&self, actor: ActorId) -> &str {
        // One that had left before a recording began is never seen to arrive.
        self.names
            .get(&actor)
            .map_or(if actor == ActorId::NOBODY { "nobody" } else { "a departed actor" }, String::as_str)
    }

    pub(super) fn shown(&self, value: AnyValue) -> String {
        match value {
            AnyValue::Nothing => "nothing".into(),
            AnyValue::Number(number) => number.to_string(),
            AnyValue::Boolean(truth) => truth.to_string(),
            AnyValue::Actor(actor) => self.name(actor).into(),
            AnyValue::Point(point) => point.to_string(),
            AnyValue::Effect(effect) => self.library.name(effect).into(),
            AnyValue::Ability(ability) => self.library.name(ability).into(),
        }
    }

    /// Every event, with names for ids. The table leaves out those that another line implies.
    #[doc(hidden)]
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.records.iter().map(|record| self.entry(record))
    }
}

/// A cell wider than this does not widen its column, or one long line would push every other aside.
const WIDEST_COLUMN: usize = 40;

impl fmt::Display for Timeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = || self.entries().filter(|entry| entry.tone != Tone::Implied);
        let (mut widths, mut whole_digits, mut decimals) = ([0; 3], 1, 3);
        for entry in rows() {
            let time = entry.time.to_string();
            let (whole, fraction) = time.split_once('.').unwrap_or((&time, ""));
            (whole_digits, decimals) = (whole_digits.max(whole.len()), decimals.max(fraction.len()));
            for (width, cell) in widths.iter_mut().zip(entry.cells()).filter(|(_, cell)| cell.width() <= WIDEST_COLUMN)
            {
                *width = cell.width().max(*width);
            }
        }
        for entry in rows() {
            let time = entry.time.to_string();
            let (whole, fraction) = time.split_once('.').unwrap_or((&time, ""));
            let time = format!("{whole:>whole_digits$}.{:decimals$}", format!("{fraction:0<3}"));
            let [who, what, change] = entry.cells();
            let cells = [
                (&*time, DIM, 0),
                (who, BOLD, widths[0]),
                (what, entry.tone.colour(), widths[1]),
                (change, entry.tone.colour(), widths[2]),
            ];
            let mut gap = 0;
            for (text, colour, width) in cells.into_iter().chain([(&*entry.cause, DIM, 0)]) {
                if !text.is_empty() {
                    let (start, end) = if f.alternate() && !colour.is_empty() { (colour, "\x1b[0m") } else { ("", "") };
                    write!(f, "{:gap$}{start}{text}{end}", "")?;
                    gap = 0;
                }
                gap += width.saturating_sub(text.width()) + 2;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

const BOLD: &str = "\x1b[1m";
const DIM: &str = "\x1b[2m";

impl Tone {
    fn colour(self) -> &'static str {
        match self {
            Self::Plain | Self::Implied => "",
            Self::Loss => "\x1b[31m",
            Self::Gain => "\x1b[32m",
            Self::Refusal => "\x1b[33m",
            Self::Ability => "\x1b[36m",
            Self::Effect => "\x1b[35m",
            Self::Background => DIM,
            Self::Alarm => "\x1b[1;31m",
        }
    }
}
