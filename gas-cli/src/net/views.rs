//! A table of what each machine has of each actor, at the end of `gas net`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use gas_core::{ActorId, ActorView, Library, Role, World};
use gas_net::rehearsal::{PlayerView, Report};

use crate::terminal::HEADING;
use crate::text::{aligned, one_line};

/// For what a machine does not have.
const ABSENT: &str = "-";

pub struct Names<'r> {
    report: &'r Report,
    has_server: bool,
}

impl<'r> Names<'r> {
    pub fn new(report: &'r Report, has_server: bool) -> Self {
        Self { report, has_server }
    }

    pub fn hub(&self) -> &'static str {
        if self.has_server { "server" } else { "relay" }
    }

    pub fn actor(&self, id: ActorId) -> String {
        let (world, scripted) = (&self.report.world, self.report.cast.iter().find(|member| member.0 == id));
        let archetype =
            world.actor(id).ok().and_then(ActorView::archetype).map_or("actor", |it| world.library().name(it));
        scripted.map_or_else(|| format!("{archetype}#{}", id.birth_number()), |member| one_line(&member.1))
    }

    pub fn machine(&self, player: &PlayerView) -> String {
        let kind = if self.has_server { "client" } else { "peer" };
        player.actor.map_or("a spectator".into(), |actor| format!("{}'s {kind}", self.actor(actor)))
    }
}

/// Each by its section and its label.
fn facts(library: &Library, actor: ActorView<'_>) -> BTreeMap<(u8, String), String> {
    let mut facts = BTreeMap::from([((0, "position".into()), actor.position().to_string())]);
    facts.extend(actor.attributes().map(|(id, value)| ((1, library.name(id).into()), value.to_string())));
    facts.extend(actor.tags().map(|(id, count)| ((2, format!("tag {}", library.name(id))), format!("x{count}"))));
    for id in actor.effects().map(|instance| instance.effect()) {
        facts.insert((3, format!("effect {}", library.name(id))), format!("x{}", actor.stacks(id).unwrap_or(0)));
    }
    facts
}

fn rows_of(id: ActorId, worlds: &[&World], names: &Names<'_>) -> Vec<Vec<String>> {
    let views: Vec<Option<ActorView<'_>>> = worlds.iter().map(|world| world.actor(id).ok()).collect();
    let roles = views.iter().map(|view| match view.map(ActorView::role) {
        Some(_) if !names.has_server => "",
        Some(Role::Authority) => "authority",
        Some(Role::Owner) => "owner",
        Some(_) => "proxy",
        None => ABSENT,
    });
    let columns: Vec<_> =
        views.iter().map(|view| view.map(|it| facts(worlds[0].library(), it)).unwrap_or_default()).collect();
    let labels: BTreeSet<_> = columns.iter().flat_map(BTreeMap::keys).collect();
    let mut rows = vec![[names.actor(id)].into_iter().chain(roles.map(String::from)).collect()];
    for label in labels {
        let cells = columns.iter().map(|column| column.get(label).map_or(ABSENT, String::as_str).to_owned());
        rows.push([format!("  {}", label.1)].into_iter().chain(cells).collect());
    }
    rows
}

pub fn print(report: &Report, names: &Names<'_>, out: &mut impl Write) -> io::Result<()> {
    let worlds: Vec<&World> =
        [&report.world].into_iter().chain(report.players.iter().map(|player| &player.world)).collect();
    let heading = [format!("at {} s", report.world.time()), names.hub().into()];
    let mut rows =
        vec![heading.into_iter().chain(report.players.iter().map(|player| names.machine(player))).collect::<Vec<_>>()];
    rows.extend(report.world.actors().flat_map(|actor| rows_of(actor.id(), &worlds, names)));
    for line in aligned(&rows) {
        let style = if line.starts_with(' ') { anstyle::Style::new() } else { HEADING };
        writeln!(out, "{style}{line}{style:#}")?;
    }
    writeln!(out)
}
