//! Descriptions with their values worked out.

use std::fmt::{self, Write};

use smallvec::SmallVec;

use super::{AbilityView, ActorView, EffectView};
use crate::formula::{Value, Variable};
use crate::handle::Numbered;
use crate::id::{ActorIx, AttributeIx, EffectIx};
use crate::library::{Figure, Modifier, Part, Pc, Quoted, Step, Verb};
use crate::num::Num;
use crate::world::ability::{Aimed, Start};
use crate::world::aggregate::stacked;
use crate::world::event::{Refusal, Via};
use crate::world::frame::{Context, Frame, Home};
use crate::world::origin::Origin;
use crate::world::timer::NEVER;
use crate::world::{Apply, Evaluator};

/// A description, with its text and its numbers apart. It prints with the numbers in place, to at most two decimals
/// unless the format gives another precision.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tooltip<'t> {
    template: &'t str,
    values: SmallVec<[Num; 8]>,
}

/// A stretch of a [`Tooltip`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Piece<'t> {
    /// Words.
    Text(&'t str),
    /// A quoted value.
    Number(Num),
}

impl<'t> Tooltip<'t> {
    /// The text, with `{0}`, `{1}` and so on where the values go and its own braces doubled. It is the same for every
    /// actor and level, so it can be the key of a translation.
    pub fn template(&self) -> &'t str {
        self.template
    }

    /// The values, in the order written.
    pub fn values(&self) -> &[Num] {
        &self.values
    }

    /// The same values in another template, such as a translation. A number that it lacks is left as it is written.
    pub fn in_template<'o>(&self, template: &'o str) -> Tooltip<'o> {
        Tooltip { template, values: self.values.clone() }
    }

    /// The words and numbers in order, for a game that styles or formats them itself.
    pub fn pieces(&self) -> impl Iterator<Item = Piece<'t>> {
        let mut rest = self.template;
        std::iter::from_fn(move || {
            let value = || {
                let (number, after) = rest.strip_prefix('{')?.split_once('}')?;
                Some((Piece::Number(*self.values.get(number.parse::<usize>().ok()?)?), after))
            };
            let (piece, after) = match rest.find(['{', '}']) {
                _ if rest.is_empty() => return None,
                _ if rest.starts_with("{{") || rest.starts_with("}}") => (Piece::Text(&rest[..1]), &rest[2..]),
                Some(0) => value().unwrap_or((Piece::Text(&rest[..1]), &rest[1..])),
                end => {
                    rest.split_at_checked(end.unwrap_or(rest.len())).map(|(text, after)| (Piece::Text(text), after))?
                }
            };
            rest = after;
            Some(piece)
        })
    }
}

impl fmt::Display for Tooltip<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let step = Num::from(10_i32.pow(6 - f.precision().unwrap_or(2).min(6) as u32));
        self.pieces().try_for_each(|piece| match piece {
            Piece::Text(text) => text.chars().try_for_each(|character| f.write_char(character)),
            Piece::Number(number) => write!(f, "{}", number / step * step),
        })
    }
}

impl<'e> Evaluator<'e> {
    /// The description's quotes, from where this evaluator stands.
    fn quotes(&mut self, of: impl Numbered) -> SmallVec<[Num; 8]> {
        self.lib.notes(of).iter().flat_map(|notes| &notes.quotes).map(|&quote| self.formula(quote).number()).collect()
    }

    #[inline(never)]
    pub(in crate::world) fn figure(&mut self, Figure { of, part }: Figure) -> Num {
        let (frame, mut context) = (*self.frame, Context::default());
        let holder = match of {
            Quoted::Ability { other: false, .. } | Quoted::Effect { other: false, .. } => return self.part(of, part),
            Quoted::Ability { ability, .. } => {
                self.draft(
                    &self.w.actors[frame.actor],
                    &Start::new(ability, Aimed::nowhere(), frame.cause),
                    &mut context,
                );
                frame.actor
            }
            Quoted::Effect { effect, step, .. } => self.draft_as_step(effect, step, &mut context),
        };
        self.within(Frame::new(holder, Home::Context(&context), frame.cause), |it| it.part(of, part))
    }

    /// Returns whom the step would apply it to.
    fn draft_as_step(&mut self, effect: EffectIx, step: Option<Pc>, context: &mut Context) -> ActorIx {
        let (mut holder, mut with) = (self.frame.actor, SmallVec::<[(u32, Value); 4]>::new());
        (context.source, context.level) = (holder, self.level());
        if let Some(Step::Act(action)) = step.map(|pc| &self.lib.steps[pc as usize])
            && let Verb::Apply(step) = &action.verb
        {
            holder = self.formula(action.on).actor();
            context.source = action.source.map_or(holder, |source| self.formula(source).actor());
            context.level = self.formula(step.level).number();
            context.stacks = step.stacks.map_or(1, |stacks| self.formula(stacks).number().count());
            context.expires = step.duration.map_or(NEVER, |seconds| self.w.time + self.formula(seconds).number());
            with.extend(step.with.iter().map(|&(slot, value, kind)| (slot, self.typed(value, kind))));
        }
        self.draft_effect(holder, effect, &with, context);
        holder
    }

    fn sum(&mut self, modifiers: &[Modifier], attribute: AttributeIx) -> Num {
        let (w, frame) = (self.w, self.frame);
        let stacks = w.instance_of(frame).map(|it| it.stacks).or(w.context_of(frame).map(|it| it.stacks)).unwrap_or(1);
        modifiers.iter().filter(|it| it.attribute == attribute).fold(Num::ZERO, |sum, Modifier { adjustment, .. }| {
            let value = self.formula(adjustment.value).number();
            sum + stacked(&mut self.math, adjustment, value, stacks)
        })
    }

    fn part(&mut self, of: Quoted, part: Part) -> Num {
        let (lib, w, frame) = (self.lib, self.w, self.frame);
        match (part, of) {
            (Part::Formula(formula) | Part::Modify(_, formula), _) => self.formula(formula).number(),
            (Part::Cost(pool), Quoted::Ability { ability, .. }) => {
                self.cost(ability).iter().find(|owed| owed.0 == pool).map_or(Num::ZERO, |owed| owed.1)
            }
            (Part::Cooldown, Quoted::Ability { ability, .. }) => self.cooldown_seconds(ability).max(Num::ZERO),
            (Part::Charges, Quoted::Ability { ability, .. }) => {
                let level = self.level();
                Num::from_count(self.charges(&w.actors[frame.actor], ability, Some(level)).0)
            }
            (Part::Range, Quoted::Ability { ability, .. }) => self.range(ability).unwrap_or_default(),
            (Part::Variable(slot), Quoted::Ability { .. }) => w.locals_of(frame).get(slot).scalar().number(),
            (Part::Variable(slot), _) => self.variable(Variable::Own(slot)).scalar().number(),
            (Part::Duration(usual), _) => {
                let drafted = w.context_of(frame).filter(|it| it.expires != NEVER).map(|it| it.expires - w.time);
                let given = drafted.or(w.instance_of(frame).map(|it| it.duration).filter(|&it| it != NEVER));
                given.or_else(|| usual.map(|seconds| self.formula(seconds).number())).unwrap_or_default()
            }
            (Part::Amount(attribute), Quoted::Effect { effect, .. }) => {
                self.sum(&lib.effects[effect].modifiers, attribute)
            }
            (Part::Tick(attribute), Quoted::Effect { effect, .. }) => {
                self.sum(lib.effects[effect].period.as_ref().map_or(&[], |period| &period.modifiers), attribute)
            }
            _ => unreachable!("each part was matched with its kind at load"),
        }
    }
}

impl<'w> ActorView<'w> {
    fn tooltip(self, of: impl Numbered, values: SmallVec<[Num; 8]>) -> Tooltip<'w> {
        Tooltip { template: self.world.lib.notes(of).map_or("", |notes| &notes.template), values }
    }

    /// Asks in the instance that this actor would have if it applied an effect to itself.
    fn in_own_effect<T>(
        self,
        effect: EffectIx,
        with: &[(u32, Value)],
        context: Context,
        question: impl FnOnce(&mut Evaluator<'_>) -> T,
    ) -> T {
        let id = self.actor.id;
        let (mut context, cause) = (Context { source: id, ..context }, Origin::new(id, Via::Itself));
        self.world.evaluator(&Frame::new(id, Home::Actor, cause)).draft_effect(id, effect, with, &mut context);
        question(&mut self.world.evaluator(&Frame::new(id, Home::Context(&context), cause)))
    }

    /// A figure of an ability that this actor presses, or of an effect that it applies to itself.
    pub(crate) fn figure_at(self, Figure { of, part }: Figure, level: Num) -> Num {
        match of {
            Quoted::Ability { ability, .. } => {
                AbilityView { user: self, ability, level: Some(level) }.in_draft(|run| run.part(of, part))
            }
            Quoted::Effect { effect, .. } => {
                self.in_own_effect(effect, &[], Context { level, ..Context::default() }, |it| it.part(of, part))
            }
        }
    }

    /// An effect's description, as if this actor applied it to itself. [`Apply`] gives it a level, stacks and `params`.
    ///
    /// # Errors
    /// If the application does not fit the library.
    pub fn effect_tooltip(self, effect: impl Into<Apply>) -> Result<Tooltip<'w>, Refusal> {
        let (lib, w, apply) = (self.world.lib, self.world.w, effect.into());
        let (effect, details) = (lib.known(apply.effect)?, apply.details.map(|details| *details).unwrap_or_default());
        let with = w.check_parameters(lib, effect, &details.with)?;
        let (level, stacks) = (details.level.unwrap_or(Num::ONE), details.stacks.unwrap_or(1));
        let expires = details.duration.map_or(NEVER, |seconds| w.time + seconds);
        let context = Context { level, stacks, expires, ..Context::default() };
        let values = self.in_own_effect(effect, &with, context, |it| it.quotes(effect));
        Ok(self.tooltip(effect, values))
    }
}

impl<'w> AbilityView<'w> {
    /// Its description, worked out for this actor and level. It is empty if there is none.
    pub fn tooltip(self) -> Tooltip<'w> {
        self.user.tooltip(self.ability, self.in_draft(|run| run.quotes(self.ability)))
    }
}

impl<'w> EffectView<'w> {
    /// Its description, worked out for this instance. It is empty if there is none.
    pub fn tooltip(self) -> Tooltip<'w> {
        let frame = self.instance.loose_frame(self.holder.actor.id, Via::Itself);
        self.holder.tooltip(self.instance.effect, self.holder.world.evaluator(&frame).quotes(self.instance.effect))
    }
}
