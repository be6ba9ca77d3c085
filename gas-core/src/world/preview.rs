//! What a press would do. It is done for real, in a copy in which nothing else is due.

use super::actor::Serial;
use super::event::{Event, EventKind, Refusal};
use super::timer::Phase;
use super::{ActorView, Aim, Command, LATEST, Sim, State, World};
use crate::handle::{AbilityId, ActorId, AttributeId};
use crate::id::ActorIx;
use crate::library::Wait;
use crate::num::Num;

/// How to [preview](World::preview) a press.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PreviewOptions {
    /// How many seconds to look ahead: 30.
    pub horizon: Num,
    /// What every random draw gives, from 0 up to 1: a half. With 0 every chance passes, and just under 1 none does.
    pub roll: Num,
    /// How many seconds the key is held for: 0.
    pub held_for: Num,
}

impl Default for PreviewOptions {
    fn default() -> Self {
        Self { horizon: 30.into(), roll: super::dice::EVEN_ROLL, held_for: Num::ZERO }
    }
}

/// What a press would cause.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Preview {
    /// All of it, in order, whatever the world's subscriptions.
    pub events: Vec<Event>,
}

impl Preview {
    /// By how much an actor's attribute would have moved in the end.
    pub fn change(&self, actor: ActorId, attribute: AttributeId) -> Num {
        self.events.iter().filter(|event| event.actor == actor).fold(Num::ZERO, |sum, event| match event.kind {
            EventKind::AttributeChanged { attribute: changed, old, new } if changed == attribute => sum + (new - old),
            _ => sum,
        })
    }
}

impl State {
    pub fn is_preview(&self) -> bool {
        self.fixed_roll.is_some()
    }
}

impl Sim<'_> {
    /// An instance that the press has restacked no longer stands still, or a second poison would seem to do nothing.
    #[cold]
    pub fn set_going(&mut self, actor: ActorIx, serial: Serial) {
        let now = self.w.time;
        let Some(instance) = self.w.actors.edit(actor).effect_mut(serial) else { return };
        if instance.next_tick < now {
            let beat = (instance.next_tick - now).millionths().rem_euclid(instance.period.millionths().max(1));
            instance.next_tick = now + Num::from_millionths(beat);
        }
        instance.expires = instance.expires.max(now);
        for (time, phase) in [(instance.next_tick, Phase::Tick), (instance.expires, Phase::Expiry)] {
            self.arm(time, phase, actor, serial);
        }
    }
}

impl World {
    /// What a press would do, with its waits, projectiles, ticks and the reactions to them, while all that is already
    /// under way stands still, though those who are moving keep their course. An effect that it restacks counts
    /// in full from then on. The aim also answers the first `WaitTarget`, and a task is left to its stand-in. This
    /// world is left as it is.
    ///
    /// It copies the world's actors, so it costs more than the other queries.
    ///
    /// # Errors
    /// The first reason that the ability cannot start.
    pub fn preview(
        &self,
        by: ActorId,
        ability: AbilityId,
        aim: impl Into<Aim>,
        options: PreviewOptions,
    ) -> Result<Preview, Refusal> {
        let (now, aim, state) = (self.time(), aim.into(), &self.state);
        let copy = State {
            time: now,
            actors: state.actors.without_journal(),
            births: state.births,
            script: state.script.clone(),
            projectiles: state.projectiles,
            departed: state.departed,
            salt: state.salt,
            replica: state.replica.clone(),
            fixed_roll: Some(options.roll.clamp(Num::ZERO, Num::ONE - Num::from_millionths(1))),
            ..State::new(&self.library, state.seed, state.limits)
        };
        let mut copy = Self { library: self.library.clone(), state: copy };
        for waiting in self.actors().filter(|it| it.actor.has_queued_press) {
            copy.sim().set_queued_press(waiting.actor.id, None);
        }
        copy.press(by, ability, aim)?;
        let (end, mut aim) = ((now + options.horizon).min(LATEST), Some(aim));
        copy.play_out(by, ability, &mut aim, (now + options.held_for).min(end));
        // It is refused only if the press has despawned its user.
        _ = copy.release(by, ability);
        copy.play_out(by, ability, &mut aim, end);
        Ok(Preview { events: copy.state.events })
    }

    /// Advances an instant at a time for as long as there is an `aim` to give, and gives it when it is asked for.
    fn play_out(&mut self, by: ActorId, ability: AbilityId, aim: &mut Option<Aim>, until: Num) {
        let asks = |user: ActorView<'_>| {
            let lib = user.world.lib;
            let runs = user.actor.more().runs.iter().filter(|run| lib.id(run.ability) == ability);
            runs.flat_map(|run| run.waits(lib)).any(|wait| matches!(wait.1, Wait::Target))
        };
        while aim.is_some() {
            if let Some(aim) = aim.take_if(|_| self.actor(by).is_ok_and(asks)) {
                // It is refused only if its target has despawned.
                _ = self.execute(&Command::Aim { by, aim });
            } else if self.sim().fire_until(until, 1) == 0 {
                break;
            }
            self.advance_to(self.time());
        }
        self.advance_to(until);
    }
}
