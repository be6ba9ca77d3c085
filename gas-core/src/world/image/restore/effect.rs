//! Restoring effects, and what they have bound.

use super::actor::differences;
use super::{Restorer, saved};
use crate::id::{ActorIx, EffectIx, TagIx};
use crate::library::Name;
use crate::num::Num;
use crate::world::actor::{Actor, Faulty, Serial};
use crate::world::effect::{Extra, Instance};
use crate::world::event::{CueMoment, EventKind};
use crate::world::image::Remedy;
use crate::world::image::adapt::Chore;
use crate::world::step::Tie;
use crate::world::timer::NEVER;

impl Restorer<'_> {
    /// A traveller has no hold on those that it has left behind.
    fn held(&mut self, actor: ActorIx) -> Option<ActorIx> {
        let stays = self.image.traveller.as_ref().is_some_and(|traveller| traveller.id != actor);
        self.id(actor).somebody().filter(|_| !stays)
    }

    pub(in crate::world::image) fn ties(&mut self, ties: &[saved::Tie]) -> Vec<Tie> {
        let tie = |tie: &saved::Tie| {
            Some(match *tie {
                saved::Tie::Stacks { actor, serial, stacks } => {
                    Tie::Stacks { actor: self.held(actor)?, serial, stacks }
                }
                saved::Tie::Move { actor, serial, bound } => Tie::Move { actor: self.held(actor)?, serial, bound },
                saved::Tie::Grant { actor, ref ability, grantor: by } => {
                    Tie::Grant { actor: self.held(actor)?, ability: self.lib.find(ability)?, grantor: by.restored() }
                }
            })
        };
        ties.iter().filter_map(tie).collect()
    }

    fn members(&mut self, saved: &saved::Instance) -> Vec<(ActorIx, Serial)> {
        let members = saved.aura.as_ref().map_or(&[][..], |aura| &aura.members);
        self.require(members.is_sorted_by(|a, b| a.0 < b.0), "an aura's members are out of order");
        members.iter().filter_map(|&(actor, serial)| Some((self.held(actor)?, serial))).collect()
    }

    /// Turns off the lasting cues that were `shown` and are not `wanted`, and turns on the reverse.
    pub(super) fn change_cues<'n>(&mut self, shown: impl IntoIterator<Item = &'n Name>, wanted: &[TagIx]) {
        let lib = self.lib;
        for (cue, on) in differences(shown.into_iter().filter_map(|cue| lib.find(cue)), wanted.iter().copied()) {
            self.plan(Chore::Cue(cue, if on { CueMoment::OnActive } else { CueMoment::Removed }));
        }
    }

    /// One that cannot stay goes without its hooks, and what it bound is taken back.
    pub(super) fn instance(&mut self, saved: &saved::Instance, holder: &mut Actor) {
        let sound = saved.stacks > 0 && saved.duration.is_none_or(|duration| duration > Num::ZERO);
        self.require(sound, "an effect has no stacks or no duration");
        let (lib, mut members, ties) = (self.lib, self.members(saved), self.ties(&saved.ties));
        let named: Option<EffectIx> = self.wanted(&saved.effect);
        let lasting = named.filter(|&effect| !lib.effects[effect].is_instant());
        if lasting.is_none_or(|effect| lib.effects[effect].aura.is_none()) {
            members.drain(..).for_each(|(actor, serial)| self.plan(Chore::Undo(Tie::whole(actor, serial))));
        }
        let Some(effect) = lasting else {
            if let Some(effect) = named {
                self.report("effect", &saved.effect, Remedy::Dropped("it is instant now"));
                self.plan(Chore::Tell(EventKind::EffectRemoved { effect: self.lib.id(effect), expired: false }));
            }
            self.change_cues(&saved.cues, &[]);
            return ties.into_iter().for_each(|tie| self.plan(Chore::Undo(tie)));
        };
        let (definition, serial) = (&lib.effects[effect], saved.serial);
        let (variables, afresh) = self.kept_variables(&saved.effect, &definition.variables, &saved.variables);
        let (period, aura) =
            (definition.period.as_ref().and(saved.period.as_ref()), definition.aura.as_ref().and(saved.aura.as_ref()));
        let resting = saved.resting.iter().filter(|it| (it.0 as usize) < definition.reactions.len());
        let extra = Extra {
            variables,
            ties,
            members,
            resting: resting.map(|&(nth, until)| (nth as usize, self.time(until))).collect(),
            tags: self.tags(&saved.added_tags),
            aura_due: self.due(aura.and_then(|aura| aura.due)),
            linger: aura.map_or(Num::ZERO, |aura| aura.linger),
            lingers_until: self.due(saved.lingers_until),
        };
        holder.effects.push(Instance {
            serial,
            effect,
            source: self.id(saved.source),
            ability: self.mentioned(saved.ability.as_ref()),
            stacks: saved.stacks,
            active: saved.active,
            input: saved.input,
            shown: Some(saved.active),
            resumed: false,
            doomed: false,
            level: saved.level,
            began: self.time(saved.began),
            expires: self.due(saved.expires),
            duration: saved.duration.unwrap_or(NEVER),
            next_tick: self.due(period.and_then(|period| period.next_tick)),
            period: period.map_or(Num::ONE, |period| period.length),
            extra: (extra != *Extra::none()).then(|| Box::new(extra)),
        });
        Self::faults(holder, serial, &saved.faulting, Faulty::of_effect(definition));
        self.change_cues(&saved.cues, if saved.active { &definition.cues } else { &[] });
        if !afresh.is_empty() {
            self.plan(Chore::EffectVariables(serial, afresh));
        }
        if definition.period.is_some() && period.is_none() {
            self.plan(Chore::StartPeriod(serial));
        }
        if definition.aura.is_some() && (aura.is_none() || self.journey.is_some()) {
            self.plan(Chore::SpreadAura(serial));
        }
    }
}
