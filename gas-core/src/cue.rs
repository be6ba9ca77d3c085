//! Routing cues to a game's presentation.

use std::collections::BTreeMap;
use std::fmt;

use crate::geometry::Point;
use crate::handle::{ActorId, TagId};
use crate::num::Num;
use crate::world::{Cause, CueMoment, Event, EventKind, Library, World};

/// One moment of a cue, as a handler is given it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cue<'e> {
    /// The cue's own tag, which may be below the handler's.
    pub tag: TagId,
    /// When in its life this is.
    pub moment: CueMoment,
    /// Whom it is on.
    pub actor: ActorId,
    /// Who and what is behind it.
    pub cause: Cause,
    /// The `amount` of a `Cue` step.
    pub amount: Num,
    /// The `at` of a `Cue` step.
    pub at: Option<Point>,
    /// The way that a `Guide` step shows.
    pub path: &'e [Point],
}

/// Something that is shown for as long as a lasting cue is on an actor, such as flames. After `removed` it goes back to
/// a pool, and `on_active` or `while_active` begins its next use.
#[expect(unused_variables, reason = "the names are for the reader")]
pub trait LastingCue<Game>: Send + Sync {
    /// It began just now: the burst as something catches fire.
    fn on_active(&mut self, game: &mut Game, cue: &Cue<'_>) {}

    /// It is in force: the flames. This follows `on_active`, and comes alone to an observer who has joined late.
    fn while_active(&mut self, game: &mut Game, cue: &Cue<'_>) {}

    /// A one-off cue with its tag, such as a tick's, came while it is in force.
    fn executed(&mut self, game: &mut Game, cue: &Cue<'_>) {}

    /// It stopped.
    fn removed(&mut self, game: &mut Game, cue: &Cue<'_>) {}
}

type OneShot<Game> = Box<dyn Fn(&mut Game, &Cue<'_>) + Send + Sync>;
type Instance<Game> = Box<dyn LastingCue<Game>>;

struct Pool<Game> {
    make: Box<dyn Fn() -> Instance<Game> + Send + Sync>,
    idle: Vec<Instance<Game>>,
}

/// A lasting cue on an actor, however many effects and montages show it.
struct Showing<Game> {
    count: u32,
    /// Its `OnActive` has come, and the `WhileActive` that follows has not.
    opening: bool,
    cause: Cause,
    /// With the tag of its pool.
    instance: Option<(TagId, Instance<Game>)>,
}

/// Hands each cue to the handlers of its tag or, if that has none, of the nearest parent that has.
///
/// A lasting cue that several effects show on one actor is one: it begins with the first and ends with the last.
///
/// ```
/// # use gas_core::{CueRouter, Library, TagId, World};
/// # let library = Library::from_sources([("game.ron", r#"(
/// #     tags: ["Cue.Hit.Fire"], effects: {"Spark": (cues: ["Cue.Hit.Fire"])}, archetypes: {"Mage": (effects: ["Spark"])},
/// # )"#)])?;
/// let mut router = CueRouter::new();
/// router.one_shot(TagId::named("Cue.Hit"), |sounds: &mut Vec<&str>, _cue| sounds.push("thud"));
///
/// let (mut world, mut sounds) = (World::new(&library, 7)?, Vec::new());
/// world.spawn(library.archetype("Mage")?)?;
/// world.drain_events().for_each(|event| router.route(&library, &event, &mut sounds));
/// assert_eq!(sounds, ["thud"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct CueRouter<Game> {
    one_shots: BTreeMap<TagId, Vec<OneShot<Game>>>,
    pools: BTreeMap<TagId, Pool<Game>>,
    showing: BTreeMap<(ActorId, TagId), Showing<Game>>,
}

impl<Game> Default for CueRouter<Game> {
    fn default() -> Self {
        Self { one_shots: BTreeMap::new(), pools: BTreeMap::new(), showing: BTreeMap::new() }
    }
}

impl<Game> fmt::Debug for CueRouter<Game> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CueRouter").field("showing", &self.showing.keys()).finish_non_exhaustive()
    }
}

fn nearest<T>(library: &Library, handlers: &BTreeMap<TagId, T>, tag: TagId) -> Option<TagId> {
    std::iter::successors(Some(tag), |&tag| library.parent(tag)).find(|tag| handlers.contains_key(tag))
}

impl Cue<'static> {
    fn bare((actor, tag): (ActorId, TagId), moment: CueMoment, cause: Cause) -> Self {
        Self { tag, moment, actor, cause, amount: Num::ZERO, at: None, path: &[] }
    }
}

impl<Game> CueRouter<Game> {
    /// With no handlers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a handler that keeps nothing, such as a sound. It gets each `Executed`, and the `OnActive` with which a
    /// lasting cue begins.
    pub fn one_shot(&mut self, tag: TagId, handler: impl Fn(&mut Game, &Cue<'_>) + Send + Sync + 'static) -> &mut Self {
        self.one_shots.entry(tag).or_default().push(Box::new(handler));
        self
    }

    /// Sets what shows the lasting cues of a tag. `make` is called only when no instance is idle. These handlers and the
    /// one-shots fall back to parents apart from each other.
    pub fn lasting<L: LastingCue<Game> + 'static>(
        &mut self,
        tag: TagId,
        make: impl Fn() -> L + Send + Sync + 'static,
    ) -> &mut Self {
        self.pools.insert(tag, Pool { make: Box::new(move || Box::new(make())), idle: Vec::new() });
        self
    }

    /// Gives it an event. Those that are not cues are passed over.
    pub fn route(&mut self, library: &Library, event: &Event, game: &mut Game) {
        let bare = |tag, moment| Cue::bare((event.actor, tag), moment, event.cause);
        let cue = match event.kind {
            EventKind::Cue { tag, moment, amount, at } => Cue { amount, at, ..bare(tag, moment) },
            EventKind::Guide { tag, ref path } => Cue { path, ..bare(tag, CueMoment::Executed) },
            _ => return,
        };
        self.handle(library, &cue, game);
    }

    fn handle(&mut self, library: &Library, cue: &Cue<'_>, game: &mut Game) {
        let (key, pools) = ((cue.actor, cue.tag), &mut self.pools);
        if cue.moment == CueMoment::Removed {
            match self.showing.get_mut(&key) {
                Some(showing) if showing.count > 1 => showing.count -= 1,
                _ => self.stop(cue, game),
            }
            return;
        }
        let mut is_news = true;
        if cue.moment != CueMoment::Executed {
            let showing = self.showing.entry(key).or_insert_with(|| {
                let pool = nearest(library, pools, cue.tag).and_then(|tag| Some((tag, pools.get_mut(&tag)?)));
                let instance = pool.map(|(tag, pool)| (tag, pool.idle.pop().unwrap_or_else(&pool.make)));
                Showing { count: 0, opening: false, cause: cue.cause, instance }
            });
            let follows_on = std::mem::replace(&mut showing.opening, cue.moment == CueMoment::OnActive);
            showing.count += u32::from(cue.moment == CueMoment::OnActive || !follows_on);
            is_news = showing.count == 1;
        }
        if let Some((_, instance)) = self.showing.get_mut(&key).and_then(|it| it.instance.as_mut()).filter(|_| is_news)
        {
            match cue.moment {
                CueMoment::OnActive => instance.on_active(game, cue),
                CueMoment::WhileActive => instance.while_active(game, cue),
                _ => instance.executed(game, cue),
            }
        }
        if let Some(tag) =
            nearest(library, &self.one_shots, cue.tag).filter(|_| is_news && cue.moment != CueMoment::WhileActive)
        {
            self.one_shots[&tag].iter().for_each(|handler| handler(game, cue));
        }
    }

    fn stop(&mut self, cue: &Cue<'_>, game: &mut Game) {
        if let Some((tag, mut instance)) =
            self.showing.remove(&(cue.actor, cue.tag)).and_then(|showing| showing.instance)
        {
            instance.removed(game, cue);
            self.pools.entry(tag).and_modify(|pool| pool.idle.push(instance));
        }
    }

    /// Brings what is shown in line with a world, as when joining late or after a load, a rewind or a reload. Cues that
    /// it has missed get `WhileActive` only, and those that are over get `Removed`. Route or drop the world's events first.
    pub fn catch_up(&mut self, world: &World, game: &mut Game) {
        let mut wanted = BTreeMap::<(ActorId, TagId), (u32, Cause)>::new();
        for actor in world.actors() {
            actor.cues().for_each(|(tag, cause)| wanted.entry((actor.id(), tag)).or_insert((0, cause)).0 += 1);
        }
        let over = self.showing.iter().filter(|(key, _)| !wanted.contains_key(key));
        for cue in over.map(|(&key, it)| Cue::bare(key, CueMoment::Removed, it.cause)).collect::<Vec<_>>() {
            self.stop(&cue, game);
        }
        for (key, (count, cause)) in wanted {
            if !self.showing.contains_key(&key) {
                self.handle(world.library(), &Cue::bare(key, CueMoment::WhileActive, cause), game);
            }
            self.showing.entry(key).and_modify(|showing| (showing.count, showing.opening) = (count, false));
        }
    }
}
