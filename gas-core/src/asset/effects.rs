//! Effects.

use super::Compiler;
use super::catalog::Entry;
use super::live::Owner;
use super::scope::{Block, Place, Scope};
use super::shapes::Fields;
use super::tree::{Item, Shape};
use crate::formula::{Type, Variable};
use crate::id::{EffectIx, Id};
use crate::library::{
    AbilityGrant, Aura, Duration, EffectDef, Expiry, Interests, Kind, OnResume, Overflow, Period, Restack,
    SHORTEST_PERIOD, Stacking, VariableDef, WhenLost,
};
use crate::num::Num;

/// Those from `grants_tags` on need an effect that lasts.
pub(super) const FIELDS: &[&str] = &[
    "duration",
    "extends",
    "tags",
    "params",
    "vars",
    "modifiers",
    "apply_if",
    "chance",
    "removes",
    "cancels_abilities",
    "cues",
    "on_apply",
    "grants_tags",
    "reactions",
    "period",
    "stacking",
    "active_if",
    "remove_if",
    "immunity",
    "suspends",
    "grants_abilities",
    "blocks_abilities",
    "ability_modifiers",
    "aura",
    "on_overflow",
    "on_expire",
    "on_remove",
    "on_end",
];

impl<'c> Compiler<'c> {
    /// `None` for an ability's cooldown.
    pub(super) fn effect_entry(&self, effect: EffectIx) -> Option<&'c Entry> {
        self.catalog.effects.get(self.catalog.names.effects.name(effect))
    }

    /// Everything about effects that steps need to know. Returns the scope of each.
    pub(super) fn declare_effects(&mut self) -> Vec<Scope> {
        let ids = (0..self.catalog.names.effects.len()).map(EffectIx::at);
        let declare = |id| {
            let Some(entry) = self.effect_entry(id) else {
                self.out.effects.push(EffectDef { duration: Duration::Infinite, ..EffectDef::default() });
                return Scope::default();
            };
            let fields = &entry.fields;
            let kind =
                fields.get("duration").map(|it| self.report.variant(it, "duration", &["Instant", "Timed", "Infinite"]));
            // When in doubt it lasts, so that no other field is blamed.
            let instant =
                kind.map_or(!fields.damaged || fields.get("extends").is_none(), |kind| kind == Some("Instant"));
            self.scope = Scope::new(Place::Effect { effect: id, instant });
            let variables = self.effect_variables(id, fields);
            let duration = match (kind.flatten(), fields.get("duration")) {
                (Some("Timed"), Some(item)) => self
                    .report
                    .arguments(item, "Timed(seconds)")
                    .map(|[it]| Duration::Timed(self.value(it, Type::Number))),
                (Some(name), Some(item)) => self.report.arguments::<0>(item, name).and(None),
                _ => None,
            };
            let duration = duration.unwrap_or(if instant { Duration::Instant } else { Duration::Infinite });
            let (tags, grants_tags) = (self.identity(fields.get("tags")), self.tags(fields.get("grants_tags")));
            let matched_by = tags.with(&self.with_ancestors(&grants_tags));
            self.out.effects.push(EffectDef {
                duration,
                tags,
                grants_tags,
                matched_by,
                variables,
                ..EffectDef::default()
            });
            std::mem::take(&mut self.scope)
        };
        ids.map(declare).collect()
    }

    fn effect_variables(&mut self, effect: EffectIx, fields: &Fields) -> Vec<VariableDef> {
        let params = self.report.words(fields.get("params")).into_iter().map(|name| (name, None));
        let vars = self.report.entries(fields.get("vars")).into_iter().map(|(name, value)| (name, Some(value)));
        let mut variables = Vec::new();
        for (name, value) in params.chain(vars) {
            let (slot, initial) = (variables.len() as u32, value.map(|value| self.any_value(value)));
            if !self.check_new_variable(&name) {
                continue;
            }
            let guessed = self.assumed.get(&(effect, slot)).map_or(Type::Number, |hint| hint.kind);
            let kind = initial.map_or(guessed, |initial| initial.kind);
            let mut binding = self.binding(&name, Variable::Own(slot), kind, true);
            binding.value.parameter = initial.map_or(Some((effect, slot)), |initial| initial.parameter);
            self.scope.variables.push(binding);
            variables.push(VariableDef::new(&name.text, kind, initial.map(|initial| self.finish(initial))));
        }
        variables
    }

    pub(super) fn compile_effect(&mut self, id: EffectIx, scope: Scope) {
        let Some(Entry { name, fields, .. }) = self.effect_entry(id) else { return };
        self.scope = scope;
        let (instant, first) = (self.out.effects[id].is_instant(), self.pc());
        if instant {
            let lasting_only = &FIELDS[FIELDS.iter().position(|&name| name == "grants_tags").unwrap_or(0)..];
            self.report.forbid(fields, lasting_only, "cannot act on an instant effect; give it a `duration`");
        }
        let mut live = |name, owner| fields.get(name).map(|condition| self.live_value(condition, Type::Boolean, owner));
        let (active_if, remove_if) = (live("active_if", Owner::ActiveIf(id)), live("remove_if", Owner::RemoveIf(id)));
        let mut effect = EffectDef {
            active_if,
            remove_if,
            modifiers: self.modifiers(fields.get("modifiers"), (!instant).then_some(id)),
            ability_modifiers: self.ability_modifiers(fields.get("ability_modifiers"), id),
            reactions: self.reactions(fields.get("reactions")),
            period: fields.get("period").map(|period| self.period(period)),
            stacking: fields.get("stacking").map(|stacking| self.stacking(stacking)),
            apply_if: self.optional(fields, "apply_if", Type::Boolean),
            chance: self.optional(fields, "chance", Type::Number),
            immunity: self.tag_filter(fields.get("immunity")),
            suspends: self.tag_filter(fields.get("suspends")),
            removes: self.tag_filter(fields.get("removes")),
            grants_abilities: self.each(fields.get("grants_abilities"), Self::ability_grant),
            blocks_abilities: self.tag_filter(fields.get("blocks_abilities")),
            cancels_abilities: self.tag_filter(fields.get("cancels_abilities")),
            cues: self.tags(fields.get("cues")),
            aura: fields.get("aura").and_then(|aura| self.aura(aura)),
            on_apply: self.block(fields.get("on_apply"), Block::Hook),
            on_overflow: self.block(fields.get("on_overflow"), Block::Hook),
            on_expire: self.block(fields.get("on_expire"), Block::LastRites),
            on_remove: self.block(fields.get("on_remove"), Block::LastRites),
            on_end: self.block(fields.get("on_end"), Block::LastRites),
            ..std::mem::take(&mut self.out.effects[id])
        };
        let sound = fields.get("stacking").is_none_or(|stacking| !self.report.has_error_in(stacking.span));
        let template = self.effect_entry(id).is_some_and(|entry| entry.is_parent || entry.fields.damaged);
        if !instant && sound && !template && effect.stacking.as_ref().is_none_or(|stacking| stacking.limit.is_none()) {
            self.report.forbid(fields, &["on_overflow"], "cannot act without a `limit` in `stacking`");
        }
        if let Some(stacking) = fields.key("stacking").filter(|_| !template && effect.period.is_none())
            && effect.stacking.as_ref().is_some_and(|stacking| stacking.resets_period)
        {
            self.report.error(stacking, "`period: Reset` cannot act on an effect that has no `period`");
        }
        effect.interests = effect.reactions.iter().map(|reaction| reaction.when.interest()).collect::<Interests>()
            | Interests::IMMUNITY.only_if(!effect.immunity.is_empty())
            | Interests::BLOCKS.only_if(!effect.blocks_abilities.is_empty())
            | Interests::SUSPENDS.only_if(!effect.suspends.is_empty())
            | Interests::ABILITY_MODIFIERS.only_if(!effect.ability_modifiers.is_empty());
        self.out.effects[id] = effect;
        self.close_program(Kind::Effect, &name.text, first);
    }

    fn period(&mut self, item: &Item) -> Period {
        use OnResume::{Keep, Reset, TickAndReset};
        let names = ["every", "modifiers", "steps", "cues", "tick_at_start", "partial", "on_resume"];
        let fields = self.report.fields(item, "a `period`", &names);
        let every = self.required(&fields, "every", Type::Number);
        if fields.get("every").is_some() {
            self.check_constant(Some(every), |every| every >= SHORTEST_PERIOD, "`every` must be at least 0.001");
        }
        if !fields.damaged && names[1..4].iter().all(|name| fields.key(name).is_none()) {
            self.report
                .error(item.span, "this `period` has no `modifiers`, `steps` or `cues`, so its ticks would do nothing");
        }
        let resumptions = [("Keep", Keep), ("Reset", Reset), ("TickAndReset", TickAndReset)];
        Period {
            every,
            folded: None,
            modifiers: self.modifiers(fields.get("modifiers"), None),
            steps: self.block(fields.get("steps"), Block::Hook),
            cues: self.tags(fields.get("cues")),
            tick_at_start: self.report.is_set(&fields, "tick_at_start"),
            partial: self.report.is_set(&fields, "partial"),
            on_resume: self.report.choice(fields.get("on_resume"), "`on_resume`", &resumptions).unwrap_or_default(),
        }
    }

    fn stacking(&mut self, item: &Item) -> Stacking {
        let fields =
            self.report.fields(item, "`stacking`", &["per", "limit", "duration", "period", "expiry", "overflow"]);
        let limit = self.optional(&fields, "limit", Type::Number);
        self.check_constant(limit, |limit| limit >= Num::ONE, "a stack `limit` must be at least 1");
        if limit.is_none() && !fields.damaged {
            self.report.forbid(&fields, &["overflow"], "cannot act without a `limit`");
        }
        let duration = fields.get("duration").and_then(|item| {
            match self.report.variant(item, "`duration` policy", &["Refresh", "Keep", "Extend", "Carry"])? {
                "Carry" => self
                    .report
                    .arguments(item, "Carry(share)")
                    .map(|[share]| Restack::Carry(self.value(share, Type::Number))),
                _ => self.report.choice(
                    Some(item),
                    "",
                    &[("Refresh", Restack::Refresh), ("Keep", Restack::Keep), ("Extend", Restack::Extend)],
                ),
            }
        });
        let report = &mut self.report;
        let per = report.required(&fields, "per");
        let expiries = [("All", Expiry::All), ("One", Expiry::One), ("Renew", Expiry::Renew)];
        let overflows = [("Refresh", Overflow::Refresh), ("Refuse", Overflow::Refuse), ("Clear", Overflow::Clear)];
        Stacking {
            per_source: report.choice(per, "`per`", &[("Target", false), ("Source", true)]) == Some(true),
            limit,
            duration: duration.unwrap_or_default(),
            resets_period: report.choice(fields.get("period"), "`period` policy", &[("Keep", false), ("Reset", true)])
                == Some(true),
            expiry: report.choice(fields.get("expiry"), "`expiry`", &expiries).unwrap_or_default(),
            overflow: report.choice(fields.get("overflow"), "`overflow`", &overflows).unwrap_or_default(),
        }
    }

    fn ability_grant(&mut self, item: &Item) -> Option<AbilityGrant> {
        let fields = self.report.fields(item, "a granted ability", &["ability", "level", "when_lost"]);
        if let Some(Item { shape: Shape::Text(name), span }) = fields.get("ability")
            && self.scope.find(name).is_some()
            && self.catalog.names.abilities.id(name).is_none()
        {
            let problem =
                self.report.error(*span, format!("`grants_abilities` takes names, and `{name}` is a variable"));
            problem.help(format!("put `Grant(ability: \"{name}\", bound: true)` in `on_apply`"));
            return None;
        }
        let policies = [("Cancel", WhenLost::Cancel), ("Finish", WhenLost::Finish), ("Keep", WhenLost::Keep)];
        Some(AbilityGrant {
            level: self.optional(&fields, "level", Type::Number),
            when_lost: self.report.choice(fields.get("when_lost"), "`when_lost`", &policies).unwrap_or_default(),
            ability: self.report.required(&fields, "ability").and_then(|ability| self.ability(ability))?,
        })
    }

    fn aura(&mut self, item: &Item) -> Option<Aura> {
        let fields = self.report.fields(item, "an `aura`", &["radius", "effect", "if", "linger"]);
        let radius = self.required_size(&fields, "radius");
        let (filter, linger) = (self.filter(fields.get("if"), Type::Boolean, None), self.size(&fields, "linger"));
        let named = self.report.required(&fields, "effect")?;
        let effect = self.plain_effect(named)?;
        let stacks = self.effect_entry(effect).is_none_or(|entry| entry.fields.get("stacking").is_some());
        if stacks || !matches!(self.out.effects[effect].duration, Duration::Infinite) {
            let name = self.catalog.names.effects.name(effect);
            self.report.error(
                named.span,
                format!("an aura's effect must be `Infinite` and have no `stacking`, unlike `{name}`"),
            );
        }
        Some(Aura { radius, filter, effect, linger })
    }

    /// The checks that need every effect compiled.
    pub(super) fn check_effects(&mut self) {
        let (effects, names) = (&self.out.effects, &self.catalog.names.effects);
        let spread = |id: &EffectIx| effects[*id].aura.as_ref().map(|aura| aura.effect);
        for (id, _) in effects.iter() {
            let mut line =
                std::iter::successors(spread(&id), spread).take(effects.len()).take_while(|&other| other >= id);
            if let Some(aura) = self
                .effect_entry(id)
                .and_then(|entry| entry.fields.key("aura"))
                .filter(|_| line.any(|other| other == id))
            {
                self.report.error(aura, format!("the aura of `{0}` spreads `{0}` again, without end", names.name(id)));
            }
        }
        let from_variables = self.effect_values.iter().filter(|_| self.applies_variables);
        for &(id, span) in
            self.applied_values.iter().chain(from_variables).filter(|entry| effects[entry.0].needs_parameters())
        {
            let message = format!("`{}` has `params`, so it cannot be applied as a value", names.name(id));
            self.report.error(span, message).help("give them defaults by moving them to `vars`");
        }
    }
}
