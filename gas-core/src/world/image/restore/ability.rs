//! Restoring grants, runs and input.

use super::{Restorer, saved};
use crate::id::AbilityIx;
use crate::library::{AbilityDef, Kind, Program, Step};
use crate::world::ability::{Aimed, Kept, Known, Parked, QueuedPress, Run};
use crate::world::actor::{Actor, Faulty};
use crate::world::image::Remedy;
use crate::world::image::adapt::Chore;
use crate::world::image::repair::UNDEFINED;

impl Restorer<'_> {
    pub(super) fn abilities(&mut self, image: &saved::Actor, actor: &mut Actor) {
        image.abilities.iter().for_each(|known| self.known(known, actor));
        image.runs.iter().for_each(|run| self.run(run, actor));
        for key in image.held_keys.iter().filter_map(|key| self.lib.find(key)) {
            actor.hold_key(key);
        }
        if let Some(press) = image.queued.as_ref().and_then(|press| self.queued_press(press)) {
            (actor.has_queued_press, actor.more_mut().queued) = (true, Some(press));
        }
    }

    fn queued_press(&mut self, press: &saved::QueuedPress) -> Option<QueuedPress> {
        let Some(ability) = self.lib.find(&press.ability) else {
            self.report("queued press of", &press.ability, UNDEFINED);
            return None;
        };
        if press.stuck {
            self.plan(Chore::Stuck);
        }
        let [at, stood] = [press.at, press.stood].map(|point| point.map(|point| self.point(point)));
        let aimed = Aimed { target: self.id(press.target), at, stood, seen: None };
        Some(QueuedPress {
            ability,
            aimed,
            until: self.time(press.until),
            retry_at: self.due(press.retry_at),
            input: press.input,
        })
    }

    fn known(&mut self, saved: &saved::Known, actor: &mut Actor) {
        self.require(!saved.grants.is_empty(), "an ability is known without a grant");
        let Some(ability): Option<AbilityIx> = self.wanted(&saved.ability) else { return };
        let grants = saved.grants.iter().map(|&(by, level)| (by.restored(), level));
        // Two abilities may have been renamed to one.
        if let Some(known) = actor.known_mut(ability) {
            let more: Vec<_> = grants.filter(|new| known.grants.iter().all(|old| old.0 != new.0)).collect();
            return known.grants.extend(more);
        }
        let definition = &self.lib.abilities[ability];
        let kept = saved.kept.as_ref().and_then(|kept| {
            let wanted = if definition.keeps_variables() { &definition.variables[..] } else { &[] };
            let (variables, afresh) = self.kept_variables(&saved.ability, wanted, &kept.variables);
            if !afresh.is_empty() {
                self.plan(Chore::KeptVariables(ability, afresh));
            }
            definition.keeps_variables().then_some(Kept { variables, level: kept.level })
        });
        actor.more_mut().known.push(Known {
            serial: saved.serial,
            ability,
            grants: grants.collect(),
            kept,
            greeted: true,
        });
    }

    /// Where its branches wait, if its steps are as they were.
    fn waits(&mut self, saved: &saved::Run, definition: &AbilityDef) -> Option<Vec<Parked>> {
        let ordered = (self.is_sighting || !saved.waits.is_empty()) && saved.waits.is_sorted_by(|a, b| a.step < b.step);
        self.require(ordered, "a run's waits are missing or out of order");
        let program = self.unchanged(&(Kind::Ability, saved.ability.clone()))?;
        let wait = |&saved::Wait { step, since, until }: &_| {
            let pc = self.stop(program, step, |it| matches!(it, Step::Wait(_)))?;
            Some(Parked { pc, since: self.time(since), until: self.due(until) })
        };
        let waits = saved.waits.iter().map(wait).collect::<Option<Vec<_>>>();
        let waits =
            waits.filter(|waits| definition.steps.is_some() && waits.is_sorted_by(|a, b| a.runs_beside(self.lib, b)));
        self.require(waits.is_some() || self.assets_are_edited(), "a run waits where its steps cannot");
        waits
    }

    /// One whose steps have changed is restored with no branches, so that it can be cancelled as any other is.
    fn run(&mut self, saved: &saved::Run, actor: &mut Actor) {
        let (lib, serial, ties) = (self.lib, saved.serial, self.ties(&saved.ties));
        let Some((ability, program)): Option<(AbilityIx, &Program)> =
            lib.find(&saved.ability).zip(lib.program(Kind::Ability, &saved.ability))
        else {
            self.report("run of", &saved.ability, UNDEFINED);
            self.change_cues(saved.montages.iter().map(|montage| &montage.1), &[]);
            return ties.into_iter().for_each(|tie| self.plan(Chore::Undo(tie)));
        };
        let (definition, reported) = (&lib.abilities[ability], self.out.repairs.len());
        let (waits, (mut context, given)) = (self.waits(saved, definition), self.context(program, &saved.context));
        context.tags.add(&definition.tags);
        let montage = |(step, cue): &(u32, _)| {
            Some((program.stops.get(*step as usize).copied().unwrap_or(0), self.mentioned(Some(cue))?))
        };
        let mut run = Run {
            serial,
            ability,
            context,
            ties,
            montages: saved.montages.iter().filter_map(montage).collect(),
            committed: saved.committed,
            free: saved.free,
            input: saved.input,
            once: saved.once.map(saved::Grantor::restored),
            ..Run::default()
        };
        let afresh: Vec<u32> = (0..definition.variables.len() as u32).filter(|slot| !given.contains(slot)).collect();
        if !afresh.is_empty() {
            self.plan(Chore::RunVariables(serial, afresh));
        }
        if let Some(waits) = waits {
            waits.into_iter().for_each(|wait| run.park(wait));
            Self::faults(actor, serial, &saved.faulting, Faulty::of_run(lib, definition, program));
        } else {
            // What its old steps held is no further loss.
            self.out.repairs.truncate(reported);
            self.report("run of", &saved.ability, Remedy::Cancelled);
            self.plan(Chore::CancelRun(serial, ability));
        }
        actor.more_mut().runs.push(Box::new(run));
    }
}
