//! Chance. Each actor has a stream of its own, so one actor's rolls never shift another's.

use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use super::State;
use crate::id::ActorIx;
use crate::num::{Num, SCALE};

pub(crate) const EVEN_ROLL: Num = Num::from_millionths(SCALE / 2);

pub(crate) fn stream(seed: u64, actor: ActorIx) -> Pcg32 {
    Pcg32::seed_from_u64(seed ^ u64::from(actor.0).wrapping_mul(0x9E37_79B9_7F4A_7C15))
}

/// A copy of where an actor's draws come from. Drawing changes the world only once it is put back.
#[derive(Clone, Debug)]
pub(crate) enum Dice {
    Stream(Pcg32),
    /// A scenario's `rolls`, and how many have been used.
    Loaded(usize),
    /// For a question, which may not show what the next draw will be.
    Fixed(Num),
}

impl State {
    pub fn dice(&self, actor: ActorIx) -> Dice {
        match (self.fixed_roll, &self.script) {
            (Some(roll), _) => Dice::Fixed(roll),
            (_, Some(script)) if !script.rolls.is_empty() => Dice::Loaded(script.rolled),
            _ => Dice::Stream(self.actors[actor].dice.clone()),
        }
    }

    pub fn put_dice_back(&mut self, actor: ActorIx, dice: Dice) {
        match (dice, &mut self.script) {
            (Dice::Stream(stream), _) => self.actors.edit(actor).dice = stream,
            (Dice::Loaded(rolled), Some(script)) => script.rolled = rolled,
            (Dice::Loaded(_), None) | (Dice::Fixed(_), _) => {}
        }
    }

    /// A number from 0 up to, but not including, 1.
    pub fn draw(&self, dice: &mut Dice) -> Num {
        match dice {
            Dice::Stream(stream) => Num::saturating((i128::from(stream.next_u64()) * i128::from(SCALE)) >> 64),
            Dice::Fixed(roll) => *roll,
            Dice::Loaded(rolled) => {
                let rolls = self.script.as_ref().map_or(&[][..], |script| &script.rolls);
                let roll = rolls[*rolled];
                *rolled = (*rolled + 1) % rolls.len();
                roll
            }
        }
    }

    pub fn passes(&mut self, actor: ActorIx, chance: Num) -> bool {
        if chance <= Num::ZERO || chance >= Num::ONE {
            return chance > Num::ZERO;
        }
        let mut dice = self.dice(actor);
        let roll = self.draw(&mut dice);
        self.put_dice_back(actor, dice);
        roll < chance
    }
}
