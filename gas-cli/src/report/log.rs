//! What happened, a row for each link of a chain of causes.

use gas_core::tools::{Happening, Link, Tracer};
use gas_core::{Event, EventKind, Num};
use serde::Serialize;

use super::facts::Reader;
use super::values::{Number, Place, place};

/// `page/types.js` names the fields.
type Row = (Number, Option<usize>, [usize; 4], Option<usize>, Option<usize>, u8);

#[derive(Default, Serialize)]
pub struct Log {
    pub rows: Vec<Row>,
    /// Each change of an attribute, and each amount of a meta attribute: its row, how much, from whom and by what.
    flows: Vec<(usize, Number, Option<usize>, usize)>,
    /// Each way shown, with its row.
    guides: Vec<(usize, Vec<Place>)>,
}

impl Log {
    pub fn add(&mut self, link: Link, tracer: &Tracer, reader: &mut Reader<'_>) {
        let mut number = |texts: [&str; 4]| texts.map(|text| reader.words.number(text));
        let (texts, home, is_implied) = match &link.what {
            Happening::Event(event) => {
                let (entry, is_implied) = tracer.describe(event);
                (number([entry.kind, &entry.subject, &entry.change, &entry.cause]), None, is_implied)
            }
            Happening::Step { of, written, home } => {
                let step = &tracer.steps[*written];
                (number(["step", of, &step.text, &step.place]), *home, true)
            }
            Happening::Command(words) => (number(["command", "command", words, ""]), None, true),
        };
        if let Happening::Event(event) = &link.what {
            self.note_figures(event, reader);
        }
        let actor = link.actor.map(|actor| reader.cast.number(actor));
        self.rows.push((Number(link.time + reader.shift), actor, texts, link.parent, home, is_implied.into()));
    }

    fn note_figures(&mut self, event: &Event, reader: &mut Reader<'_>) {
        let (row, cause, library) = (self.rows.len(), event.cause, reader.library);
        let amount: Num = match &event.kind {
            EventKind::AttributeChanged { old, new, .. } => *new - *old,
            EventKind::MetaReceived { amount, .. } => *amount,
            EventKind::Guide { path, .. } => return self.guides.push((row, path.iter().copied().map(place).collect())),
            _ => return,
        };
        let means = match (cause.ability.map(|it| library.name(it)), cause.effect.map(|it| library.name(it))) {
            (Some(ability), Some(effect)) if ability != effect => &format!("{effect} ({ability})"),
            (Some(name), _) | (None, Some(name)) => name,
            (None, None) => "",
        };
        let source = cause.source().map(|source| reader.cast.number(source));
        self.flows.push((row, Number(amount), source, reader.words.number(means)));
    }
}
