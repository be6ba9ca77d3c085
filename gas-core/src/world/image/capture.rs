//! From a world to its image. Each struct is taken apart whole, so that a new field cannot be forgotten here.

use std::collections::BTreeMap;

use super::records::{self as saved, Image};
use crate::formula::Value;
use crate::handle::Numbered;
use crate::id::{ActorIx, ArchetypeIx, AttributeIx};
use crate::library::{AttributeKind, Definitions, Kind, Name, Pc, Program, VariableDef};
use crate::num::Num;
use crate::tag::TagSet;
use crate::world::ability::{Kept, Known, QueuedPress, Run};
use crate::world::actor::{Actor, Faulty, More, Serial};
use crate::world::effect::{Extra, Instance};
use crate::world::event::Via;
use crate::world::frame::{Context, Frame, Home, Locals};
use crate::world::origin::Origin;
use crate::world::signal::Signal;
use crate::world::space::{Flight, Motion, Projectile};
use crate::world::step::Tie;
use crate::world::timer::NEVER;
use crate::world::{Evaluator, Script, State, World, WorldView};

#[derive(Clone, Copy)]
pub(in crate::world) struct Camera<'w> {
    lib: &'w Definitions,
    w: &'w State,
}

impl World {
    pub(super) fn camera(&self) -> Camera<'_> {
        self.view().camera()
    }
}

impl<'w> WorldView<'w> {
    pub(in crate::world) fn camera(self) -> Camera<'w> {
        Camera { lib: self.lib, w: self.w }
    }
}

fn ever(time: Num) -> Option<Num> {
    (time != NEVER).then_some(time)
}

/// The numbers of those of `live` that are faulting for the thing with this serial.
fn faulting(actor: &Actor, serial: Serial, live: impl Iterator<Item = Option<Faulty>>) -> Vec<u32> {
    let faulting = &actor.more().faulting;
    if faulting.is_empty() {
        return Vec::new();
    }
    (0..).zip(live).filter(|(_, it)| it.is_some_and(|it| faulting.contains(&(serial, it)))).map(|it| it.0).collect()
}

impl<'w> Camera<'w> {
    pub fn image(self, actors: impl Iterator<Item = &'w Actor>) -> Image {
        let (mut kits, mut digests, mut avatars) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        let actors = actors.inspect(|actor| {
            avatars.extend(
                self.w.avatars.by_actor.get(&self.w.id(actor.id)).filter(|_| actor.exists()).map(|&it| (actor.id, it)),
            );
            let more = actor.more();
            let (moving, flying) = (actor.own_motion().map(|it| it.step), more.projectiles.iter().map(|it| it.step));
            let running = more.runs.iter().filter_map(|run| self.lib.abilities[run.ability].steps);
            for program in moving.into_iter().chain(flying).chain(running).map(|pc| self.lib.program_at(pc)) {
                digests.insert((program.kind, program.name.clone()), program.digests);
            }
            actor.archetype.map(|id| kits.entry(self.lib.name(id)).or_insert_with(|| self.kit(id)));
        });
        let actors = actors.map(|actor| self.actor(actor)).collect();
        Image {
            fingerprint: self.lib.fingerprint,
            world: self.globals(),
            traveller: None,
            actors,
            kits,
            digests,
            avatars,
        }
    }

    fn names<I: Numbered + 'w>(self, ids: impl IntoIterator<Item = &'w I>) -> Vec<Name> {
        ids.into_iter().map(|&id| self.lib.name(id)).collect()
    }

    fn maybe(self, id: Option<impl Numbered>) -> Option<Name> {
        id.map(|id| self.lib.name(id))
    }

    /// Without ancestors, which follow from these, and without those that are `implied`.
    fn tags(self, tags: &TagSet, implied: Option<&TagSet>) -> Vec<Name> {
        let parents: TagSet = tags.iter().filter_map(|tag| self.lib.tags[tag].parent).collect();
        let told = tags.iter().filter(|&tag| !parents.contains(tag) && !implied.is_some_and(|it| it.contains(tag)));
        told.map(|tag| self.lib.name(tag)).collect()
    }

    fn kit(self, archetype: ArchetypeIx) -> saved::Kit {
        let (lib, definition) = (self.lib, &self.lib.archetypes[archetype]);
        saved::Kit {
            tags: self.names(&definition.tags),
            effects: self.names(definition.effects.iter().filter(|&&effect| !lib.effects[effect].is_instant())),
            abilities: definition.abilities.iter().map(|&(ability, level)| (lib.name(ability), level)).collect(),
            radius: definition.radius,
        }
    }

    pub fn globals(self) -> saved::Globals {
        let State { time, seed, births, faults, networked, limits, ref script, .. } = *self.w;
        let (limits, script) = (saved::Limits::of(limits), script.as_ref().map(|script| self.script(script)));
        saved::Globals { time, seed, births, faults, networked, limits, script }
    }

    fn script(
        self,
        Script { scenario, context, rolls, rolled, cue_counts, outcome: _, place: _ }: &Script,
    ) -> saved::Script {
        saved::Script {
            scenario: scenario.clone(),
            locals: self.locals(self.lib.program(Kind::Scenario, scenario), &context.locals, 0),
            rolls: rolls.clone(),
            rolled: *rolled as u32,
            cue_counts: cue_counts.iter().map(|(&(actor, tag), &count)| (actor, self.lib.name(tag), count)).collect(),
        }
    }

    pub fn actor(self, actor: &'w Actor) -> saved::Actor {
        let Actor {
            id,
            check,
            layout,
            host_moved,
            ref tags,
            ref effects,
            last_serial,
            team,
            position,
            radius,
            placed_at,
            ref dice,
            archetype,
            owner,
            replication,
            motion: _,
            gap: _,
            sight: _,
            presence: _,
            has_queued_press: _,
            epoch: _,
            interests: _,
            values: _,
            more: _,
        } = *actor;
        let More {
            known,
            runs,
            held_keys,
            queued,
            resting,
            trail,
            projectiles,
            leaves_at,
            states,
            made,
            birthmark,
            faulting: _,
            watchers: _,
            chasers: _,
            roll: _,
        } = actor.more();
        let (lib, layout) = (self.lib, &self.lib.layouts[layout]);
        let inherited = archetype.map_or(&[][..], |archetype| &lib.layouts[lib.archetypes[archetype].layout].sets);
        let valued = layout.attributes.iter().filter(|&&it| lib.attributes[it].kind != AttributeKind::Meta);
        saved::Actor {
            id,
            check,
            archetype: self.maybe(archetype),
            departed: !actor.exists(),
            sets: self.names(inherited),
            own_sets: self.names(layout.sets.iter().filter(|set| !inherited.contains(set))),
            attributes: valued.map(|&attribute| (lib.name(attribute), self.attribute(actor, attribute))).collect(),
            tags: tags.exact().map(|(tag, count, loose)| (lib.name(tag), saved::TagCount { count, loose })).collect(),
            effects: effects.iter().map(|instance| self.instance(actor, instance)).collect(),
            abilities: known.iter().map(|known| self.known(id, known)).collect(),
            runs: runs.iter().map(|run| self.run(actor, run)).collect(),
            held_keys: self.names(held_keys),
            queued: queued.map(|QueuedPress { ability, aimed, until, retry_at, input }| saved::QueuedPress {
                input,
                ability: lib.name(ability),
                target: aimed.target,
                at: aimed.at,
                stood: aimed.stood,
                until,
                retry_at: ever(retry_at),
                stuck: self.w.stuck_presses.contains(&id),
            }),
            resting: resting.iter().map(|&((set, nth), until)| (lib.name(set), nth as u32, until)).collect(),
            position,
            placed_at,
            radius,
            host_moved,
            motion: actor.own_motion().map(|motion| self.motion(actor, motion)),
            trail: trail.clone(),
            projectiles: projectiles.iter().map(|projectile| self.projectile(projectile)).collect(),
            states: states.iter().cloned().collect(),
            team,
            owner,
            replication: Some(replication).filter(|&it| it != lib.replication_of(archetype)),
            birthmark: *birthmark,
            made: made.clone(),
            leaves_at: ever(*leaves_at),
            dice: (dice.state(), dice.stream()),
            last_serial,
        }
    }

    fn attribute(self, actor: &Actor, attribute: AttributeIx) -> saved::Attribute {
        let (lib, slot) = (self.lib, actor.slot(self.lib, attribute));
        let is_stat = lib.attributes[attribute].kind == AttributeKind::Stat;
        saved::Attribute {
            value: slot.current,
            base: (is_stat && slot.base != slot.current).then_some(slot.base),
            pristine: is_stat && lib.starting_constant(actor.archetype, attribute) == Some(slot.base),
            faulting: faulting(actor, 0, Faulty::of_attribute(lib, attribute)),
        }
    }

    fn value(self, value: Value) -> saved::Value {
        match value {
            Value::Nothing => saved::Value::Nothing,
            Value::Withheld => saved::Value::Withheld,
            Value::Number(number) => saved::Value::Number(number),
            Value::Boolean(truth) => saved::Value::Boolean(truth),
            Value::Actor(actor) => saved::Value::Actor(actor),
            Value::Point(point) => saved::Value::Point(point),
            Value::Effect(effect) => saved::Value::Effect(self.lib.name(effect)),
            Value::Ability(ability) => saved::Value::Ability(self.lib.name(ability)),
        }
    }

    fn variables(
        self,
        definitions: &[VariableDef],
        values: &[Value],
        frame: &Frame<'_>,
    ) -> BTreeMap<Name, saved::Variable> {
        let variable = |(definition, &value): (&VariableDef, &Value)| {
            let fixed = definition.initial.filter(|initial| self.lib.is_fixed(initial.root));
            let pristine =
                fixed.is_some_and(|it| Evaluator::new(self.lib, self.w, frame).typed(it, definition.kind) == value);
            (definition.name.as_str().into(), saved::Variable { value: self.value(value), pristine })
        };
        definitions.iter().zip(values).map(variable).collect()
    }

    fn instance(self, holder: &Actor, instance: &Instance) -> saved::Instance {
        let Instance {
            serial,
            effect,
            source,
            ability,
            stacks,
            active,
            level,
            began,
            expires,
            duration,
            next_tick,
            period,
            input,
            ref extra,
            shown: _,
            resumed: _,
            doomed: _,
        } = *instance;
        let Extra { variables, tags, ties, resting, members, aura_due, linger, lingers_until } =
            extra.as_deref().unwrap_or(Extra::none());
        let definition = &self.lib.effects[effect];
        saved::Instance {
            effect: self.lib.name(effect),
            stacks,
            expires: ever(expires),
            duration: ever(duration),
            began,
            level,
            source,
            ability: self.maybe(ability),
            active,
            period: definition.period.as_ref().map(|_| saved::Period { next_tick: ever(next_tick), length: period }),
            variables: self.variables(&definition.variables, variables, &instance.loose_frame(holder.id, Via::Itself)),
            added_tags: self.tags(tags, None),
            cues: self.names(definition.cues.iter().filter(|_| active)),
            ties: self.ties(ties),
            resting: resting.iter().map(|&(nth, until)| (nth as u32, until)).collect(),
            aura: (definition.aura.as_ref()).map(|_| saved::Aura {
                members: members.clone(),
                due: ever(*aura_due),
                linger: *linger,
            }),
            lingers_until: ever(*lingers_until),
            input,
            faulting: faulting(holder, serial, Faulty::of_effect(definition)),
            serial,
        }
    }

    pub fn ties(self, ties: &[Tie]) -> Vec<saved::Tie> {
        let tie = |tie: &Tie| match *tie {
            Tie::Stacks { actor, serial, stacks } => saved::Tie::Stacks { actor, serial, stacks },
            Tie::Grant { actor, ability, grantor: by } => {
                saved::Tie::Grant { actor, ability: self.lib.name(ability), grantor: saved::Grantor::of(by) }
            }
            Tie::Move { actor, serial, bound } => saved::Tie::Move { actor, serial, bound },
        };
        ties.iter().map(tie).collect()
    }

    fn known(self, user: ActorIx, Known { serial, ability, grants, kept, greeted: _ }: &Known) -> saved::Known {
        let kept = kept.as_ref().map(|kept @ Kept { variables, level }| {
            let (context, definitions) = (kept.context(), &self.lib.abilities[*ability].variables);
            let frame = Frame::new(user, Home::Context(&context), Origin::default());
            saved::Kept { variables: self.variables(definitions, variables, &frame), level: *level }
        });
        let grants = grants.iter().map(|&(by, level)| (saved::Grantor::of(by), level)).collect();
        saved::Known { ability: self.lib.name(*ability), grants, kept, serial: *serial }
    }

    fn run(self, user: &Actor, run: &Run) -> saved::Run {
        let Run {
            serial,
            ability,
            ref context,
            ref ties,
            ref montages,
            committed,
            free,
            once,
            input,
            strands: _,
            tickets_issued: _,
            doomed: _,
        } = *run;
        let definition = &self.lib.abilities[ability];
        let program = self.lib.program_at(definition.steps.expect("only a run with steps outlasts its start"));
        saved::Run {
            ability: self.lib.name(ability),
            waits: run
                .parked()
                .map(|it| saved::Wait { step: program.stop_number(it.pc), since: it.since, until: ever(it.until) })
                .collect(),
            context: saved::Context {
                tags: self.tags(&context.tags, Some(&definition.tags)),
                ..self.context(program, context)
            },
            ties: self.ties(ties),
            montages: montages.iter().map(|&(pc, cue)| (program.stop_number(pc), self.lib.name(cue))).collect(),
            committed,
            free,
            once: once.map(saved::Grantor::of),
            input,
            faulting: faulting(user, serial, Faulty::of_run(self.lib, definition, program)),
            serial,
        }
    }

    /// One that holds nothing is left out, unless it is among the first, which are `declared`.
    fn locals(
        self,
        program: Option<&Program>,
        Locals { values, pending, visited }: &Locals,
        declared: usize,
    ) -> saved::Locals {
        let locals = program.map_or(&[][..], |program| &program.locals);
        let told =
            locals.iter().zip(values).enumerate().filter(|&(slot, (_, &it))| slot < declared || it != Value::Nothing);
        saved::Locals {
            values: told.map(|(_, (local, &value))| (local.name.clone(), self.value(value))).collect(),
            pending: pending.iter().map(|&(index, actor)| (locals[index as usize].name.clone(), actor)).collect(),
            visited: visited.clone(),
        }
    }

    fn context(self, program: &Program, context: &Context) -> saved::Context {
        let Context {
            level,
            began,
            target,
            aim,
            ref locals,
            ref event,
            ref tags,
            source,
            stacks,
            expires,
            fraction,
            ref own,
            withheld: _,
        } = *context;
        let variables = self.lib.variables_of(program);
        let copied = || {
            let values = variables.iter().zip(own).map(|(it, &value)| (it.name.as_str().into(), self.value(value)));
            saved::CopiedInstance { source, stacks, expires: ever(expires), fraction, variables: values.collect() }
        };
        let declared = if program.kind == Kind::Ability { variables.len() } else { 0 };
        saved::Context {
            locals: self.locals(Some(program), locals, declared),
            level,
            began,
            target,
            aim,
            event: Some(self.signal(event)).filter(|event| *event != self.signal(&Signal::default())),
            tags: self.tags(tags, None),
            instance: (program.kind == Kind::Effect).then(copied),
        }
    }

    /// What `event` can read of it.
    pub fn signal(self, signal: &Signal) -> saved::Signal {
        let Signal {
            cause,
            target,
            ref tags,
            amount,
            raw,
            applied,
            old,
            new,
            duration,
            aim,
            when: _,
            refused_by: _,
            redirected: _,
            redirect_to: _,
            change: _,
        } = *signal;
        let (source, ability, effect) = (cause.source, self.maybe(cause.ability), self.maybe(cause.effect));
        let tags = self.tags(tags, None);
        saved::Signal { source, target, ability, effect, tags, amount, raw, applied, old, new, duration, aim }
    }

    fn cause(self, Origin { source, ability, effect, set, via }: Origin) -> saved::Cause {
        let via = saved::Via::of(via, self.maybe(set));
        saved::Cause { source, ability: self.maybe(ability), effect: self.maybe(effect), via }
    }

    fn step(self, pc: Pc) -> (&'w Program, saved::Program, u32) {
        let program = self.lib.program_at(pc);
        (program, (program.kind, program.name.clone()), program.stop_number(pc))
    }

    fn motion(self, walker: &Actor, motion: &Motion) -> saved::Motion {
        let Motion { serial, ref path, covered, since, speed, arrives, step, mover, ref context, cause } = *motion;
        let (formula, (owner, program, step)) = (motion.formula(self.lib), self.step(step));
        saved::Motion {
            path: path.iter().map(|point| point.1).collect(),
            covered,
            since,
            speed,
            arrives: ever(arrives),
            program,
            step,
            mover,
            context: self.lib.constant(formula).is_none().then(|| self.context(owner, context)),
            cause: self.cause(cause),
            faulting: walker.more().faulting.contains(&(serial, Faulty::Formula(formula.site))),
            serial,
        }
    }

    fn projectile(self, projectile: &Projectile) -> saved::Projectile {
        let Projectile { serial, birthmark, step, cause, ref context, ref flight, ref met, hits, hits_left, due } =
            *projectile;
        let Flight { quarry, origin, goal, length, began, speed, radius, range, ends, looked_at, direction: _ } =
            *flight;
        let (owner, program, step) = self.step(step);
        saved::Projectile {
            flight: saved::Flight { quarry, origin, goal, length, began, speed, radius, range, ends, looked_at },
            due,
            met: met.clone(),
            birthmark,
            hits,
            hits_left,
            program,
            step,
            context: self.context(owner, context),
            cause: self.cause(cause),
            serial,
        }
    }
}
