//! `gas explain`.

mod ability;
mod attribute;
mod sheet;

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use gas_core::tools::{Happening, Link, Tracer};
use gas_core::{AbilityId, ActorId, ActorView, AttributeId, EventKind, Library, Num, UnknownName, World};

use crate::error::Error;
use crate::options::parse_seed;
use crate::terminal::{fail, point_out, warn};
use crate::text::{aligned, one_line};

const LISTED_ACTORS: usize = 20;

#[derive(Args)]
#[command(override_usage = "gas explain <PATH>... --scenario <NAME> --at <TIME> <ACTOR[.NAME]>")]
pub struct Explain {
    /// Asset files and folders, and last the actor: `ana`, or with an attribute or an ability, `ana.Power`
    // One list, since clap cannot tell where a list ends if options stand between it and the last argument.
    #[arg(required = true, value_name = "PATH")]
    paths_and_subject: Vec<PathBuf>,
    /// The scenario to play
    #[arg(long, value_name = "NAME")]
    scenario: String,
    /// When, in seconds. All that happens at that instant has happened
    #[arg(long, value_name = "TIME", value_parser = parse_time, allow_negative_numbers = true)]
    at: Num,
    /// Replace the scenario's seed
    #[arg(long, value_name = "N", value_parser = parse_seed, allow_negative_numbers = true)]
    seed: Option<u64>,
}

fn parse_time(text: &str) -> Result<Num, &'static str> {
    let seconds = text.trim().trim_end_matches('s').trim_end().parse().ok();
    seconds.filter(|&seconds| seconds >= Num::ZERO).ok_or("give seconds from 0, such as 2.5")
}

/// A scenario, stopped.
struct Moment {
    world: World,
    tracer: Tracer,
    links: Vec<Link>,
}

impl Moment {
    fn library(&self) -> &Library {
        self.world.library()
    }

    fn name(&self, actor: ActorId) -> String {
        one_line(self.tracer.name(actor))
    }

    fn actor(&self, name: &str) -> Result<ActorView<'_>, Error> {
        let is_it = |actor: &ActorId| self.tracer.name(*actor) == name;
        if let Some(actor) = self.world.actors().find(|actor| is_it(&actor.id())) {
            return Ok(actor);
        }
        let time = self.world.time();
        if let Some(last) = self.links.iter().rfind(|link| link.actor.as_ref().is_some_and(is_it) && is_despawn(link)) {
            return Err(Error::Usage(format!("`{name}` is gone at {time} s: it despawned at {} s", last.time)));
        }
        let names = Vec::from_iter(self.world.actors().map(|actor| self.tracer.name(actor.id())));
        let unknown = UnknownName::new("actor", name, names.iter().copied());
        let more = if names.len() > LISTED_ACTORS { ", ..." } else { "" };
        let listed = names[..names.len().min(LISTED_ACTORS)].join(", ") + more;
        Err(Error::Usage(format!(
            "{unknown}\n  at {time} s there {}",
            if names.is_empty() { "is nobody".into() } else { format!("are: {listed}") }
        )))
    }
}

fn is_despawn(link: &Link) -> bool {
    matches!(&link.what, Happening::Event(event) if event.kind == EventKind::Despawned)
}

impl Explain {
    /// Returns whether the scenario got as far as the time asked for.
    pub fn run(&self, out: &mut impl Write) -> Result<bool, Error> {
        let Some((subject, paths @ [_, ..])) = self.paths_and_subject.split_last() else {
            return Err(Error::Usage(
                "give the assets, and then the actor to explain, such as `ana` or `ana.Health`".into(),
            ));
        };
        let library = Library::load_all(paths)?;
        let (mut tracer, mut links) = (Tracer::new(&library), Vec::new());
        let scenario = library.scenario(&self.scenario)?;
        let watched = scenario.watch(self.seed, Some(self.at), &mut |world| links.extend(tracer.take(world)));
        if watched.world.time() < self.at {
            watched.outcome.failures.last().into_iter().for_each(point_out);
            fail(format_args!("the scenario stops at {} s, before {} s", watched.world.time(), self.at));
            return Ok(false);
        }
        if let Some(end) = watched.script_ended.filter(|&end| end < self.at) {
            warn(format_args!("the script ends at {end} s, so the world has run on without it"));
        }
        let (moment, subject) = (Moment { world: watched.world, tracer, links }, subject.to_string_lossy());
        match subject.split_once('.') {
            Some((actor, name)) => explain_part(&moment, moment.actor(actor)?, name, out)?,
            None => sheet::print(&moment, moment.actor(&subject)?, out)?,
        }
        Ok(true)
    }
}

/// An attribute and an ability may share a name, and then both are meant.
fn explain_part(moment: &Moment, actor: ActorView<'_>, name: &str, out: &mut impl Write) -> Result<(), Error> {
    let library = moment.library();
    let (attribute, ability) =
        (library.attribute(name).ok(), library.ability(name).ok().and_then(|id| actor.ability(id).ok()));
    if attribute.is_none() && ability.is_none() {
        let attributes = library.all::<AttributeId>().map(|id| library.name(id));
        let names = attributes.chain(library.all::<AbilityId>().map(|id| library.name(id)));
        return Err(UnknownName::new("attribute or ability", name, names).into());
    }
    attribute.map_or(Ok(()), |attribute| attribute::print(moment, actor, attribute, out))?;
    if attribute.is_some() && ability.is_some() {
        writeln!(out)?;
    }
    Ok(ability.map_or(Ok(()), |ability| ability::print(moment, actor, ability, out))?)
}

/// A column with nothing in it takes no room.
fn print_table<const N: usize>(rows: &[[String; N]], out: &mut impl Write) -> io::Result<()> {
    let filled = Vec::from_iter((0..N).filter(|&nth| rows.iter().any(|row| !row[nth].is_empty())));
    let rows = Vec::from_iter(rows.iter().map(|row| filled.iter().map(|&nth| one_line(&row[nth])).collect()));
    aligned(&rows).try_for_each(|line| writeln!(out, "  {line}"))
}
