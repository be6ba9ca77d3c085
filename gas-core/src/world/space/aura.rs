//! Auras: an effect that keeps an instance of another on each actor in range.

use crate::geometry::Shape;
use crate::id::ActorIx;
use crate::library::{Aura, Topic};
use crate::num::Num;
use crate::world::Sim;
use crate::world::actor::Serial;
use crate::world::effect::{Application, Extra, Instance, Means};
use crate::world::event::Via;
use crate::world::frame::{Blame, Frame};
use crate::world::origin::Origin;
use crate::world::timer::{NEVER, Phase};

/// Range is tested at each multiple of this.
const AURA_BEAT: Num = Num::from_millionths(100_000);

impl Sim<'_> {
    /// The instance, if its aura is in force.
    fn radiating(&self, holder: ActorIx, serial: Serial) -> Option<&Instance> {
        let holder = &self.w.actors[holder];
        holder.effect(serial).filter(|instance| instance.active && holder.exists())
    }

    fn extra_of(&mut self, (holder, serial): (ActorIx, Serial)) -> Option<&mut Extra> {
        Some(self.w.actors.edit(holder).effect_mut(serial)?.extra_mut(&mut self.w.scratch.extras))
    }

    fn members(&self, holder: ActorIx, serial: Serial) -> &[(ActorIx, Serial)] {
        self.w.actors[holder]
            .effect(serial)
            .and_then(|instance| instance.extra.as_ref())
            .map_or(&[], |extra| &extra.members)
    }

    /// The instance that the aura keeps on `actor`, if it is still there.
    fn member(&self, holder: ActorIx, serial: Serial, actor: ActorIx) -> Option<&Instance> {
        let members = self.members(holder, serial);
        let at = members.binary_search_by_key(&actor, |member| member.0).ok()?;
        self.w.actors[actor].effect(members[at].1).filter(|_| self.w.actors[actor].exists())
    }

    /// Tests range. A suspended aura finds nobody.
    pub fn spread_aura(&mut self, holder: ActorIx, serial: Serial) {
        let Some(instance) = self.w.actors[holder].effect(serial) else { return };
        let Some(aura) = &self.lib.effects[instance.effect].aura else { return };
        let (frame, in_force) = (instance.frame(holder, Via::Aura), self.radiating(holder, serial).is_some());
        if !self.knows(&frame, |it| it.scalars([aura.linger, Some(aura.radius)])) {
            self.extra_of((holder, serial)).into_iter().for_each(|extra| extra.aura_due = NEVER);
            return;
        }
        let linger = self.maybe_number(&frame, aura.linger).unwrap_or_default();
        let circle = in_force
            .then(|| Shape::circle(self.w.actors[holder].position_at(self.w.time), self.number(&frame, aura.radius)));
        let mut inside = self.touching(circle.flatten());
        inside.retain(|&(_, actor)| match frame.testing(actor) {
            _ if self.w.actors[actor].sight.is_proxy() => false,
            testing if self.knows(&testing, |it| it.scalars([aura.filter])) => self.holds(&testing, aura.filter),
            _ => self.member(holder, serial, actor).is_some(),
        });
        let due = if in_force { self.w.time.next_multiple(AURA_BEAT) } else { NEVER };
        if let Some(extra) = self.extra_of((holder, serial)) {
            (extra.aura_due, extra.linger) = (due, linger);
        }
        self.arm(due, Phase::Aura, holder, serial);
        let mut outside = self.w.scratch.take_list();
        outside.extend(
            self.members(holder, serial)
                .iter()
                .map(|member| (Num::ZERO, member.0))
                .filter(|it| inside.binary_search(it).is_err()),
        );
        for &(_, actor) in &outside {
            if let Some(member) = self.member(holder, serial, actor) {
                self.let_go((actor, member.serial), linger, frame.cause);
            }
            if self.member(holder, serial, actor).is_none()
                && let Some(extra) = self.extra_of((holder, serial))
                && let Ok(at) = extra.members.binary_search_by_key(&actor, |member| member.0)
            {
                extra.members.remove(at);
            }
        }
        for &(_, actor) in &inside {
            self.keep_up_member(&frame, serial, aura, actor, linger);
        }
        self.w.scratch.give_list(outside);
        self.w.scratch.give_list(inside);
    }

    fn keep_up_member(&mut self, frame: &Frame<'_>, serial: Serial, aura: &Aura, actor: ActorIx, linger: Num) {
        let holder = frame.actor;
        let Some(instance) = self.radiating(holder, serial) else { return };
        let (level, cause) = (instance.level, instance.cause(Via::Aura));
        if let Some(member) = self.member(holder, serial, actor) {
            let lingering = member.extra.as_ref().is_some_and(|extra| extra.lingers_until != NEVER);
            let (kept, outdated) = (member.serial, (member.level, member.source) != (level, cause.source));
            if lingering && let Some(extra) = self.extra_of((actor, kept)) {
                extra.lingers_until = NEVER;
            }
            if outdated && let Some(member) = self.w.actors.edit(actor).effect_mut(kept) {
                (member.level, member.source) = (level, cause.source);
                let (cause, tags) = (member.cause(Via::Itself), member.tags(self.lib));
                self.touch(actor, Topic::EFFECTS);
                self.reconsider(actor, kept);
                self.settle(Blame { cause, tags: &tags });
            }
            return;
        }
        let application = Application { means: Means::Aura, ..Application::new(aura.effect, cause, level) };
        let mut applied = None;
        self.deeper(frame, |sim| applied = sim.apply(actor, &application).ok());
        let Some(applied) = applied else { return };
        // What the application caused may have stopped the aura, or started it again.
        if self.radiating(holder, serial).is_none() || self.member(holder, serial, actor).is_some() {
            return self.let_go((actor, applied.serial), linger, cause);
        }
        if let Some(Extra { members, .. }) = self.extra_of((holder, serial)) {
            match members.binary_search_by_key(&actor, |member| member.0) {
                Ok(at) => members[at].1 = applied.serial,
                Err(at) => members.insert(at, (actor, applied.serial)),
            }
        }
    }

    /// An aura's instance goes after `linger`, unless it is on its way out already.
    pub fn let_go(&mut self, member @ (actor, serial): (ActorIx, Serial), linger: Num, by: Origin) {
        if linger <= Num::ZERO {
            return self.remove_effect(actor, serial, by);
        }
        let until = self.w.time + linger;
        if let Some(extra) = self.extra_of(member).filter(|extra| extra.lingers_until == NEVER) {
            extra.lingers_until = until;
            self.arm(until, Phase::Linger, actor, serial);
        }
    }

    /// For an instance that has ended.
    pub fn disband_aura(&mut self, extra: &mut Extra, by: Origin) {
        for member in extra.members.drain(..) {
            self.let_go(member, extra.linger, by);
        }
    }
}
