//! What makes up one attribute, and how it came to be so.

use std::io::{self, Write};

use gas_core::tools::{Happening, Link};
use gas_core::{ActorView, AttributeId, EventKind};

use super::{Moment, print_table};
use crate::terminal::HEADING;

const LATEST_CHANGES: usize = 5;
/// A longer chain has its middle left out.
const LONGEST_CHAIN: usize = 24;
const LONGEST_STEP: usize = 72;

fn row(moment: &Moment, link: &Link) -> [String; 5] {
    let [subject, change, cause] = match &link.what {
        Happening::Event(event) => {
            let (entry, _) = moment.tracer.describe(event);
            [entry.subject, entry.change, entry.cause]
        }
        Happening::Step { of, written, .. } => {
            let step = &moment.tracer.steps[*written];
            let cut = step.text.char_indices().nth(LONGEST_STEP).map(|(at, _)| format!("{}…", &step.text[..at]));
            [of.clone(), cut.unwrap_or_else(|| step.text.clone()), step.place.clone()]
        }
        Happening::Command(words) => ["command".into(), words.clone(), String::new()],
    };
    [format!("{} s", link.time), link.actor.map(|actor| moment.name(actor)).unwrap_or_default(), subject, change, cause]
}

fn print_chain(moment: &Moment, last: &Link, out: &mut impl Write) -> io::Result<()> {
    let chain = std::iter::successors(Some(last), |link| Some(&moment.links[link.parent?]));
    let mut rows = Vec::from_iter(chain.map(|link| row(moment, link)));
    rows.reverse();
    if rows.len() > LONGEST_CHAIN {
        let gap = ["…", "", "", &format!("{} more", rows.len() - LONGEST_CHAIN), ""].map(String::from);
        rows.splice(LONGEST_CHAIN / 2..rows.len() - LONGEST_CHAIN / 2, [gap]);
    }
    writeln!(out, "\n{HEADING}what led to the last{HEADING:#}")?;
    print_table(&rows, out)
}

pub(super) fn print(moment: &Moment, actor: ActorView<'_>, id: AttributeId, out: &mut impl Write) -> io::Result<()> {
    let (who, name) = (moment.name(actor.id()), moment.library().name(id));
    writeln!(out, "{HEADING}{who}.{name} at {} s{HEADING:#}", moment.world.time())?;
    let is_change = |link: &&Link| match &link.what {
        Happening::Event(event) if link.actor == Some(actor.id()) => matches!(event.kind,
            EventKind::AttributeChanged { attribute, .. } | EventKind::MetaReceived { attribute, .. } if attribute == id),
        _ => false,
    };
    let latest = Vec::from_iter(moment.links.iter().rev().filter(is_change).take(LATEST_CHANGES));
    match actor.explain(id).ok().filter(|_| actor.attributes().any(|own| own.0 == id)) {
        Some(explanation) => write!(out, "{}", explanation.with_names(&|actor| moment.name(actor)))?,
        None if latest.is_empty() => writeln!(out, "{who} keeps no value of {name}, so it reads 0")?,
        None => writeln!(out, "{name} is a meta attribute: amounts land on it, and it keeps no value")?,
    }
    let Some(last) = latest.first() else { return Ok(()) };
    writeln!(out, "\n{HEADING}latest changes{HEADING:#}")?;
    print_table(&Vec::from_iter(latest.iter().rev().map(|link| row(moment, link))), out)?;
    print_chain(moment, last, out)
}
