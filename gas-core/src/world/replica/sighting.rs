//! What a client may have of an actor. Each record is taken apart whole, so that no new field is sent unconsidered.

use std::collections::BTreeMap;

use super::shots::Shot;
use super::{Course, Lasting, Sight};
use crate::formula::{Formula, Scalar};
use crate::geometry::Point;
use crate::id::{ActorIx, Id};
use crate::library::{Definitions, EffectDef, Kind, Replication, Topic};
use crate::num::Num;
use crate::world::actor::{Actor, Serial};
use crate::world::event::Via;
use crate::world::image::records as saved;
use crate::world::{Evaluator, WorldView};

/// Whether the client in question predicts an actor.
pub(super) type InUnit<'u> = &'u dyn Fn(ActorIx) -> bool;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Sighting {
    pub sight: Sight,
    pub actor: saved::Actor,
    /// For the unit: an instance, a place among its [`held_formulas`], and what that comes to.
    pub resolved: Vec<(Serial, u32, Num)>,
    // For a proxy.
    pub course: Option<Course>,
    /// Each is a tag's number, a source and a mark.
    pub cues: Vec<(u32, ActorIx, u32)>,
    pub shots: Vec<Shot>,
}

/// Those of its modifiers, but for any on a `Server` attribute.
pub(super) fn held_formulas<'l>(lib: &'l Definitions, effect: &'l EffectDef) -> impl Iterator<Item = Formula> + 'l {
    let shown = effect.modifiers.iter().filter(|modifier| !lib.is_secret(modifier.attribute));
    shown.flat_map(|modifier| modifier.adjustment.condition.into_iter().chain([modifier.adjustment.value]))
}

/// Keeps only what a cast bar needs.
fn blank(context: &mut saved::Context) {
    let saved::Context { locals, level: _, began: _, target, aim, event, tags: _, instance } = context;
    *locals = saved::Locals { values: BTreeMap::new(), pending: Vec::new(), visited: Vec::new() };
    (*target, *aim, *event) = (ActorIx::NOBODY, Point::ORIGIN, None);
    instance.iter_mut().for_each(|instance| instance.variables.clear());
}

fn is_secretive(lib: &Definitions, (kind, name): (Kind, &str)) -> bool {
    lib.program(kind, name).is_none_or(|program| program.is_secretive)
}

fn replicates(lib: &Definitions, run: &saved::Run) -> bool {
    lib.names.abilities.id(&run.ability).is_some_and(|ability| lib.abilities[ability].net.replicate)
}

/// One that is replicated still shows its aim and how far it has got.
fn make_stub(lib: &Definitions, run: &mut saved::Run) {
    let (target, aim) = (run.context.target, run.context.aim);
    blank(&mut run.context);
    if replicates(lib, run) {
        (run.context.target, run.context.aim) = (target, aim);
    } else {
        run.waits.clear();
    }
}

/// Leaves an actor no hold on any outside the unit, since a client may not change those.
pub(super) fn cut_ties(actor: &mut saved::Actor, in_unit: InUnit<'_>) {
    use saved::Tie::{Grant, Move, Stacks};
    let of_runs = actor.runs.iter_mut().map(|run| &mut run.ties);
    for ties in actor.effects.iter_mut().map(|instance| &mut instance.ties).chain(of_runs) {
        ties.retain(|&(Stacks { actor, .. } | Grant { actor, .. } | Move { actor, .. })| in_unit(actor));
    }
    for aura in actor.effects.iter_mut().filter_map(|instance| instance.aura.as_mut()) {
        aura.members.retain(|member| in_unit(member.0));
    }
}

fn trim_for_unit(lib: &Definitions, actor: &mut saved::Actor, in_unit: InUnit<'_>) {
    cut_ties(actor, in_unit);
    for run in actor.runs.iter_mut().filter(|run| is_secretive(lib, (Kind::Ability, &run.ability))) {
        make_stub(lib, run);
    }
    for known in actor.abilities.iter_mut().filter(|known| is_secretive(lib, (Kind::Ability, &known.ability))) {
        known.kept = None;
    }
    for projectile in actor.projectiles.iter_mut().filter(|it| is_secretive(lib, (it.program.0, &it.program.1))) {
        blank(&mut projectile.context);
    }
    if let Some(motion) = &mut actor.motion {
        motion.faulting = false;
        motion.context.take_if(|_| !in_unit(motion.mover) || is_secretive(lib, (motion.program.0, &motion.program.1)));
    }
}

/// Whether it has no more than a server sends of a proxy. Anything more could act on the client.
pub(super) fn is_trimmed_for_proxy(lib: &Definitions, actor: &saved::Actor, sight: Sight) -> bool {
    let mut trimmed = actor.clone();
    trim_for_proxy(lib, &mut trimmed, sight);
    trimmed == *actor
}

fn trim_for_proxy(lib: &Definitions, actor: &mut saved::Actor, sight: Sight) {
    let saved::Actor {
        id: _,
        check: _,
        archetype,
        departed,
        sets: _,
        own_sets: _,
        attributes,
        tags,
        effects,
        abilities,
        runs,
        held_keys,
        queued,
        resting,
        position,
        placed_at,
        radius: _,
        host_moved: _,
        motion,
        trail: _,
        projectiles,
        states,
        team: _,
        owner: _,
        replication,
        birthmark: _,
        made,
        leaves_at,
        dice: _,
        last_serial,
    } = actor;
    (*position, *placed_at, *motion, *queued, *leaves_at) = (Point::ORIGIN, Num::ZERO, None, None, None);
    (*held_keys, *resting, *projectiles, *made) = Default::default();
    *last_serial = u32::MAX.into();
    states.retain(|_, _| sight == Sight::OwnProxy);
    attributes.retain(|_, _| !*departed);
    tags.retain(|_, count| (count.loose = 0, !*departed).1);
    abilities.retain_mut(|known| (known.kept = None, sight == Sight::OwnProxy).1);
    let replication = replication.unwrap_or_else(|| lib.replication_of(archetype.as_ref().and_then(|it| lib.find(it))));
    effects.retain(|_| replication == Replication::Full && !*departed);
    for instance in effects {
        let saved::Instance { period, ties, resting, aura, lingers_until, input, cues, .. } = instance;
        (*period, *ties, *resting, *aura, *lingers_until, *input, *cues) = Default::default();
    }
    runs.retain(|run| replicates(lib, run));
    for run in runs {
        make_stub(lib, run);
        (run.ties, run.montages, run.once, run.input) = Default::default();
    }
}

impl Actor {
    /// Those that the server shows on a proxy are kept by the replica.
    pub fn lasting_cues<'a>(&'a self, lib: &'a Definitions) -> impl Iterator<Item = Lasting> + 'a {
        let effects = self.active_effects().filter(|_| !self.sight.is_proxy());
        let of_effects = effects.flat_map(|instance| {
            lib.effects[instance.effect].cues.iter().map(|&tag| Lasting {
                tag,
                origin: instance.cause(Via::Itself),
                mark: 0,
            })
        });
        of_effects.chain(self.more().runs.iter().flat_map(|run| {
            let (origin, mark) =
                (run.frame(self.id, Via::Itself).cause, if run.input == 0 { run.serial as u32 } else { run.input });
            run.montages.iter().map(move |&(_, tag)| Lasting { tag, origin, mark })
        }))
    }
}

impl WorldView<'_> {
    /// A client gets from its own copy what the server gets from the original, but for `resolved`.
    pub(super) fn sighting(self, actor: &Actor, sight: Sight, in_unit: InUnit<'_>) -> Sighting {
        let (lib, mut record) = (self.lib, self.camera().actor(actor));
        record.attributes.retain(|name, _| lib.find(name).is_some_and(|attribute| sight.shows(lib, attribute)));
        record.runs.retain(|run| !lib.is_local_only(lib.find(&run.ability)));
        record.sets.retain(|_| actor.archetype.is_none());
        (record.dice, record.trail) = Default::default();
        record.attributes.values_mut().for_each(|it| (it.pristine, it.faulting) = Default::default());
        record.effects.iter_mut().for_each(|instance| instance.faulting.clear());
        record.runs.iter_mut().for_each(|run| run.faulting.clear());
        let mut sighting =
            Sighting { sight, actor: record, resolved: Vec::new(), course: None, cues: Vec::new(), shots: Vec::new() };
        if !sight.is_proxy() {
            trim_for_unit(lib, &mut sighting.actor, in_unit);
            return sighting;
        }
        trim_for_proxy(lib, &mut sighting.actor, sight);
        let listed = |cue: Lasting| (cue.tag.index() as u32, cue.origin.source, cue.mark);
        match &self.w.replica {
            Some(replica) => {
                sighting.cues = replica.cues_of(actor.id).map(listed).collect();
                sighting.shots = replica.shots.get(&actor.id).into_iter().flatten().map(|it| it.shot).collect();
            }
            None => {
                sighting.cues = actor.lasting_cues(lib).filter(|_| actor.exists()).map(listed).collect();
                sighting.shots = actor.more().projectiles.iter().map(|it| Shot::of(lib, it)).collect();
            }
        }
        Sighting { course: Some(Course::of(actor)), ..sighting }
    }

    /// The held modifiers that read another actor or a `Server` attribute.
    pub(super) fn resolved(self, actor: &Actor) -> Vec<(Serial, u32, Num)> {
        let (lib, mut resolved) = (self.lib, Vec::new());
        for instance in actor.active_effects().filter(|_| actor.exists()) {
            let frame = instance.frame(actor.id, Via::Itself);
            for (nth, formula) in (0..).zip(held_formulas(lib, &lib.effects[instance.effect])) {
                let mut evaluator = Evaluator::new(lib, self.w, &frame).watching_all();
                let value: Scalar = evaluator.scalar(formula.root);
                let is_withheld = |&(of, topic): &(ActorIx, Topic)| {
                    of != actor.id || topic.as_attribute().is_some_and(|it| lib.is_secret(it))
                };
                if evaluator.watched.iter().any(is_withheld) {
                    resolved.push((instance.serial, nth, value.number()));
                }
            }
        }
        resolved
    }
}
