//! The clock: what actors have due, and firing each item as a chain when its time comes.

use super::Sim;
use super::actor::{Actor, Serial};
use super::actors::Actors;
use super::chain::Chain;
use super::event::Via;
use super::origin::Origin;
use super::timer::{NEVER, Phase, Timer};
use crate::id::ActorIx;
use crate::num::Num;

/// The serial under which an actor's own time runs out: after that of all its effects.
pub(crate) const LIFETIME: Serial = Serial::MAX;

/// Whether the actor still has this due.
#[inline]
pub(super) fn is_due(actors: &Actors, timer: Timer) -> bool {
    input_behind(actors, timer).is_some()
}

/// The input that it follows from, or 0. `None` if the actor no longer has it due.
#[inline]
fn input_behind(actors: &Actors, timer: Timer) -> Option<u32> {
    let actor = &actors[timer.actor];
    let (due, input) = match timer.phase {
        Phase::Projectile => {
            actor.projectile(timer.serial).map(|it| (it.due, it.birthmark.map_or(0, |mark| mark.0)))?
        }
        _ if !actor.exists() => return None,
        Phase::Arrival => (actor.motion.as_ref()?.arrives, 0),
        Phase::Expiry if timer.serial == LIFETIME => (actor.more().leaves_at, 0),
        Phase::Wait => {
            actor.run(timer.serial).and_then(|run| run.strand_due(timer.time).map(|_| (timer.time, run.input)))?
        }
        Phase::Queue => actor.more().queued.as_ref().map(|queued| (queued.retry_at, queued.input))?,
        Phase::Tick | Phase::Expiry | Phase::Aura | Phase::Linger => {
            let instance = actor.effect(timer.serial)?;
            let due = match timer.phase {
                Phase::Tick => instance.next_tick,
                Phase::Expiry => instance.expires,
                Phase::Aura => instance.extra.as_ref()?.aura_due,
                _ => instance.extra.as_ref()?.lingers_until,
            };
            (due, instance.input)
        }
    };
    (due == timer.time).then_some(input)
}

/// Visits everything that an actor has due.
pub(super) fn timers_of(actor: &Actor, mut visit: impl FnMut(Timer)) {
    let mut due = |time, phase, serial| {
        if time != NEVER {
            visit(Timer { time, phase, actor: actor.id, serial });
        }
    };
    let more = actor.more();
    more.projectiles.iter().for_each(|projectile| due(projectile.due, Phase::Projectile, projectile.serial));
    if !actor.exists() {
        return;
    }
    for instance in &actor.effects {
        due(instance.next_tick, Phase::Tick, instance.serial);
        due(instance.expires, Phase::Expiry, instance.serial);
        if let Some(extra) = &instance.extra {
            due(extra.aura_due, Phase::Aura, instance.serial);
            due(extra.lingers_until, Phase::Linger, instance.serial);
        }
    }
    more.runs.iter().for_each(|run| run.parked().for_each(|wait| due(wait.until, Phase::Wait, run.serial)));
    actor.motion.iter().for_each(|motion| due(motion.arrives, Phase::Arrival, 0));
    more.queued.iter().for_each(|queued| due(queued.retry_at, Phase::Queue, 0));
    due(more.leaves_at, Phase::Expiry, LIFETIME);
}

impl Sim<'_> {
    #[inline]
    pub fn arm(&mut self, time: Num, phase: Phase, actor: ActorIx, serial: Serial) {
        if time == NEVER {
            return;
        }
        let scratch = &mut self.w.scratch;
        let chain = (time <= self.w.time).then(|| {
            *scratch.chain.paused_as.get_or_insert_with(|| {
                scratch.paused_chains.push(Chain::default());
                scratch.paused_chains.len() as u32 - 1
            })
        });
        self.w.timers.push(Timer { time, phase, actor, serial }, chain);
    }

    #[inline]
    pub fn advance_to(&mut self, time: Num) {
        if self.w.timers.earliest() <= time {
            self.fire_until(time, u64::MAX);
        }
        self.w.time = time;
    }

    /// Fires what is due by `until`, up to `enough` items. Returns how many.
    pub fn fire_until(&mut self, until: Num, enough: u64) -> u64 {
        let mut fired = 0;
        while let Some((timer, chain)) = self.w.timers.pop(until, |timer| is_due(&self.w.actors, timer)) {
            let Some(input) = input_behind(&self.w.actors, timer) else { continue };
            if timer.time != self.w.time {
                self.w.time = timer.time;
                self.w.scratch.paused_chains.clear();
            }
            let scratch = &mut self.w.scratch;
            // A queued press is the player's own, and starts only once, whatever made way for it.
            let chain = chain.filter(|_| timer.phase != Phase::Queue);
            scratch.chain = chain.map_or_else(Chain::default, |index| scratch.paused_chains[index as usize]);
            self.w.scratch.chain.input = input;
            let outer = self.w.trace.at;
            self.w.trace.resume_timer(timer);
            let changed = self.fire(timer);
            self.end_chain(changed);
            self.w.trace.at = outer;
            fired += 1;
            if fired >= enough {
                return fired;
            }
        }
        self.w.scratch.paused_chains.clear();
        fired
    }

    /// Returns whether anything may have changed.
    fn fire(&mut self, Timer { phase, actor, serial, .. }: Timer) -> bool {
        match phase {
            Phase::Arrival => self.end_move(actor, true, Origin::new(actor, Via::Time)),
            Phase::Projectile => self.fly(actor, serial),
            Phase::Aura => self.spread_aura(actor, serial),
            Phase::Linger => self.remove_effect(actor, serial, Origin::new(actor, Via::Time)),
            Phase::Tick => self.tick_on_the_beat(actor, serial),
            Phase::Expiry if serial == LIFETIME => self.despawn(actor, Origin::new(actor, Via::Time)),
            Phase::Expiry => self.run_out(actor, serial),
            Phase::Wait => self.wake_due(actor, serial),
            Phase::Queue => return self.retry_queued_press(actor),
        }
        true
    }
}
