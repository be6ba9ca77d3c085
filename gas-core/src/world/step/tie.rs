//! What a run or an effect has started and stays responsible for.

use crate::id::{AbilityIx, ActorIx};
use crate::library::WhenLost;
use crate::num::Num;
use crate::world::Sim;
use crate::world::ability::Grantor;
use crate::world::actor::Serial;
use crate::world::actors::Actors;
use crate::world::frame::{Frame, Home};
use crate::world::origin::Origin;
use crate::world::settle::Review;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tie {
    /// Stacks to take back.
    Stacks {
        actor: ActorIx,
        serial: Serial,
        stacks: u32,
    },
    Grant {
        actor: ActorIx,
        ability: AbilityIx,
        grantor: Grantor,
    },
    /// A move whose speed may read the owner's variables. If `bound`, it stops with the owner.
    Move {
        actor: ActorIx,
        serial: Serial,
        bound: bool,
    },
}

impl Tie {
    /// An instance with all its stacks.
    pub fn whole(actor: ActorIx, serial: Serial) -> Self {
        Self::Stacks { actor, serial, stacks: u32::MAX }
    }

    pub fn actor(self) -> ActorIx {
        let (Self::Stacks { actor, .. } | Self::Grant { actor, .. } | Self::Move { actor, .. }) = self;
        actor
    }

    pub fn holds(self, actors: &Actors) -> bool {
        let actor = &actors[self.actor()];
        actor.exists()
            && match self {
                Self::Stacks { serial, .. } => actor.effect(serial).is_some(),
                Self::Grant { .. } => true,
                Self::Move { serial, .. } => actor.motion.as_ref().is_some_and(|it| it.serial == serial),
            }
    }
}

impl Sim<'_> {
    /// `None` unless the frame is that of a run or an instance that has not ended.
    fn ties_mut(&mut self, frame: &Frame<'_>) -> Option<&mut Vec<Tie>> {
        let owner = Some(self.w.actors.edit(frame.actor)).filter(|owner| owner.exists())?;
        match frame.home {
            Home::Run(serial) => Some(&mut owner.run_mut(serial)?.ties),
            Home::Effect(serial) => Some(&mut owner.effect_mut(serial)?.extra_mut(&mut self.w.scratch.extras).ties),
            _ => None,
        }
    }

    /// If the owner has ended already, what was bound goes at once.
    pub fn tie_and_settle(&mut self, frame: &Frame<'_>, tie: Tie, by: Origin) {
        let tied = self.tie(frame, tie);
        self.settle(by.into());
        if !tied {
            self.undo(tie, by);
        }
    }

    /// An owner keeps one grant of an ability to an actor, so that repeats do not pile up.
    pub fn grant_bound(&mut self, frame: &Frame<'_>, on: ActorIx, lent: AbilityIx, level: Num, by: Origin) {
        let is_same = |tie: &Tie| matches!(*tie, Tie::Grant { actor, ability, .. } if (actor, ability) == (on, lent));
        let earlier = self.ties_mut(frame).and_then(|ties| ties.iter().rposition(is_same).map(|at| ties.remove(at)));
        let grantor = match earlier {
            Some(Tie::Grant { grantor, .. }) => grantor,
            _ => Grantor::Bound(self.w.actors.edit(on).next_serial()),
        };
        self.give(on, lent, grantor, level, by);
        self.tie_and_settle(frame, Tie::Grant { actor: on, ability: lent, grantor }, by);
    }

    /// Returns whether the owner is still there to take it.
    pub fn tie(&mut self, frame: &Frame<'_>, tie: Tie) -> bool {
        let Some(mut ties) = self.ties_mut(frame).map(std::mem::take) else { return false };
        if ties.len().is_power_of_two() {
            ties.retain(|tie| tie.holds(&self.w.actors));
        }
        // Stacks of one pile go back together. Only a pile that had some before can be in the list.
        if let Tie::Stacks { actor: on, serial: pile, stacks: more } = tie
            && self.w.actors[on].effect(pile).is_some_and(|instance| instance.stacks > more)
            && let Some(Tie::Stacks { stacks, .. }) = ties
                .iter_mut()
                .rfind(|it| matches!(**it, Tie::Stacks { actor, serial, .. } if (actor, serial) == (on, pile)))
        {
            *stacks = stacks.saturating_add(more);
        } else {
            ties.push(tie);
        }
        if let Some(place) = self.ties_mut(frame) {
            *place = ties;
        }
        true
    }

    pub fn untie(&mut self, ties: &mut Vec<Tie>, by: Origin) {
        for tie in ties.drain(..) {
            self.undo(tie, by);
        }
    }

    pub fn undo(&mut self, tie: Tie, by: Origin) {
        match tie {
            Tie::Stacks { actor, serial, stacks } => self.remove_stacks(actor, serial, stacks, by),
            Tie::Move { actor, bound, .. } if bound && tie.holds(&self.w.actors) => self.end_move(actor, false, by),
            Tie::Grant { actor, ability, grantor } if tie.holds(&self.w.actors) => {
                self.withdraw(actor, ability, grantor, WhenLost::Cancel);
                self.settle(by.into());
            }
            Tie::Move { .. } | Tie::Grant { .. } => {}
        }
    }

    /// Hands the frame's variables anew to the moves that it started. The caller settles the change.
    pub fn steer_moves(&mut self, frame: &Frame<'_>) {
        let tie_at = |sim: &Self, nth: usize| {
            let owner = &sim.w.actors[frame.actor];
            match frame.home {
                Home::Run(serial) => owner.run(serial)?.ties.get(nth).copied(),
                Home::Effect(serial) => owner.effect(serial)?.extra.as_ref()?.ties.get(nth).copied(),
                _ => None,
            }
        };
        for nth in 0.. {
            match tie_at(self, nth) {
                Some(tie @ Tie::Move { actor, .. }) if tie.holds(&self.w.actors) => {
                    self.capture_for_move(frame, actor);
                    self.review(Review::Speed(actor));
                }
                Some(_) => {}
                None => return,
            }
        }
    }
}
