//! Abilities.

use super::Compiler;
use super::catalog::{Entry, cooldown_name};
use super::live::Owner;
use super::scope::{Block, Place, Scope};
use super::shapes::Fields;
use super::signals::SIGNALS;
use super::tree::Item;
use crate::formula::Type;
use crate::id::{AbilityIx, EffectIx};
use crate::library::{
    AbilityDef, AttributeKind, Commit, Cooldown, Cost, Duration, EffectDef, Expiry, Instancing, Interests, Kind,
    NetExecution, NetPolicy, NetSecurity, Restack, SignalKind, Stacking, Target, Trigger, TriggerWhen, VariableDef,
    When,
};
use crate::num::Num;

pub(super) const FIELDS: &[&str] = &[
    "steps",
    "extends",
    "tags",
    "grants_tags",
    "required_tags",
    "blocked_tags",
    "blocks_abilities",
    "cancels_abilities",
    "activate_if",
    "cancel_if",
    "target",
    "cost",
    "cost_effect",
    "cooldown",
    "charges",
    "cooldown_tags",
    "cooldown_effects",
    "instancing",
    "retrigger",
    "triggers",
    "queue",
    "net_execution",
    "net_security",
    "replicate",
    "vars",
    "on_cancel",
    "on_end",
];

impl Compiler<'_> {
    pub(super) fn compile_ability(&mut self, id: AbilityIx, entry: &Entry) {
        use Instancing::{NonInstanced, PerActor, PerExecution};
        let (fields, first) = (&entry.fields, self.pc());
        let policies = [("PerActor", PerActor), ("PerExecution", PerExecution), ("NonInstanced", NonInstanced)];
        let instancing = self.report.choice(fields.get("instancing"), "`instancing`", &policies).unwrap_or_default();
        let (net, retrigger) = (self.net_policy(fields), self.report.is_set(fields, "retrigger"));
        if retrigger && instancing != PerActor {
            self.report.forbid(fields, &["retrigger"], "can act only on a `PerActor` ability");
        }
        let (queue, _) = self.within(Scope::new(Place::AbilityFigure), |this| this.size(fields, "queue"));
        self.scope = Scope::new(Place::Ability {
            ability: id,
            instancing,
            local_only: net.execution == NetExecution::LocalOnly,
        });
        let (variables, by_level) = self.ability_variables(fields);
        self.scope.kept = if instancing == PerActor { self.scope.locals.len() as u32 } else { 0 };
        let mut ability = AbilityDef {
            site: self.site(entry.name.span),
            tags: self.identity(fields.get("tags")),
            grants_tags: self.tags(fields.get("grants_tags")),
            required_tags: self.tags(fields.get("required_tags")),
            blocked_tags: self.tags(fields.get("blocked_tags")),
            blocks_abilities: self.tag_filter(fields.get("blocks_abilities")),
            cancels_abilities: self.tag_filter(fields.get("cancels_abilities")),
            activate_if: self.optional(fields, "activate_if", Type::Boolean),
            cancel_if: fields
                .get("cancel_if")
                .map(|condition| self.live_value(condition, Type::Boolean, Owner::Run(id))),
            target: fields.get("target").and_then(|target| self.target(target)),
            cost: self.costs(fields.get("cost")),
            cost_effect: fields.get("cost_effect").and_then(|effect| self.plain_effect(effect)),
            cooldown: self.cooldown(id, entry),
            cooldown_effects: self.each(fields.get("cooldown_effects"), Self::cooldown_effect),
            triggers: self.each(fields.get("triggers"), Self::trigger),
            steps: self.block(fields.get("steps"), Block::Main),
            on_cancel: self.block(fields.get("on_cancel"), Block::LastRites),
            on_end: self.block(fields.get("on_end"), Block::LastRites),
            instancing,
            retrigger,
            queue,
            net,
            variables,
            by_level,
            ..AbilityDef::default()
        };
        // A template's `event` is judged in those that extend it, which may bring the trigger.
        if (entry.is_parent || fields.damaged) && self.scope.found.signals.is_empty() {
            self.scope.found.event_uses.clear();
        }
        self.check_event_uses();
        let found = std::mem::take(&mut self.scope.found);
        ability.commits_at_start = commits_at_start(&ability, found.commits);
        ability.waits_for_target = found.waits_for_target;
        ability.has_conditions = found.has_conditions || ability.cancel_if.is_some();
        ability.run_interests = found.awaited | Interests::BLOCKS.only_if(!ability.blocks_abilities.is_empty());
        ability.trigger_interests = ability.triggers.iter().map(trigger_interests).collect();
        ability.written = found.written.into_iter().collect();
        self.out.abilities.push(ability);
        self.close_program(Kind::Ability, &entry.name.text, first);
    }

    fn net_policy(&mut self, fields: &Fields) -> NetPolicy {
        let executions = [
            ("LocalPredicted", NetExecution::LocalPredicted),
            ("ServerInitiated", NetExecution::ServerInitiated),
            ("ServerOnly", NetExecution::ServerOnly),
            ("LocalOnly", NetExecution::LocalOnly),
        ];
        let securities = [
            ("ClientOrServer", NetSecurity::ClientOrServer),
            ("ServerOnlyExecution", NetSecurity::ServerOnlyExecution),
            ("ServerOnlyTermination", NetSecurity::ServerOnlyTermination),
            ("ServerOnly", NetSecurity::ServerOnly),
        ];
        let report = &mut self.report;
        let execution = report.choice(fields.get("net_execution"), "`net_execution`", &executions).unwrap_or_default();
        let replicate = report.is_set(fields, "replicate");
        if execution == NetExecution::LocalOnly {
            let changing = [
                "cost",
                "cost_effect",
                "cooldown",
                "cooldown_effects",
                "grants_tags",
                "blocks_abilities",
                "cancels_abilities",
            ];
            let reason = "cannot act on a `LocalOnly` ability, which runs on one machine and changes nothing";
            report.forbid(fields, &changing, reason);
            report.forbid(fields, if replicate { &["replicate"] } else { &[] }, reason);
        }
        let security = report.choice(fields.get("net_security"), "`net_security`", &securities).unwrap_or_default();
        NetPolicy { execution, security, replicate }
    }

    /// Also returns the slots of those that read `level`.
    fn ability_variables(&mut self, fields: &Fields) -> (Vec<VariableDef>, Vec<u32>) {
        let (mut variables, mut by_level) = (Vec::new(), Vec::new());
        for (slot, (name, value)) in (0..).zip(self.report.entries(fields.get("vars"))) {
            let initial = self.any_value(value);
            if self.progress.reads_level || self.progress.locals_read.iter().any(|read| by_level.contains(read)) {
                by_level.push(slot);
            }
            self.check_variable_name(&name);
            self.declare(&name, initial.kind);
            variables.push(VariableDef::new(&name.text, initial.kind, Some(self.finish(initial))));
        }
        (variables, by_level)
    }

    fn target(&mut self, item: &Item) -> Option<Target> {
        let needs_actor = self.report.variant(item, "kind of target", &["Actor", "Point"])? == "Actor";
        let fields = self.step_fields(item, if needs_actor { &["range", "if"] } else { &["range"] });
        Some(Target {
            needs_actor,
            range: self.size(&fields, "range"),
            filter: self.filter(fields.get("if"), Type::Boolean, None),
        })
    }

    pub(super) fn costs(&mut self, map: Option<&Item>) -> Vec<Cost> {
        let entries = self.report.entries(map).into_iter();
        entries
            .filter_map(|(name, amount)| {
                Some(Cost { amount: self.value(amount, Type::Number), pool: self.pool_named(&name)? })
            })
            .collect()
    }

    /// Also defines the effect that stands for it.
    fn cooldown(&mut self, ability: AbilityIx, entry: &Entry) -> Option<Cooldown> {
        let fields = &entry.fields;
        let tags = self.identity(fields.get("cooldown_tags"));
        self.in_figure = true;
        let (charges, _) = self.within(Scope::new(Place::AbilityFigure), |this| {
            fields.get("charges").map(|charges| this.live_value(charges, Type::Number, Owner::Figure(ability)))
        });
        self.in_figure = false;
        self.check_constant(charges, |charges| charges >= Num::ONE, "`charges` must be at least 1");
        let Some(seconds) = self.optional(fields, "cooldown", Type::Number) else {
            if !entry.is_parent && !fields.damaged {
                self.report.forbid(fields, &["charges", "cooldown_tags"], "cannot act without a `cooldown`");
            }
            return None;
        };
        let (names, name) = (&self.catalog.names, cooldown_name(&entry.name.text));
        let (effect, tag) = (names.effects.id(&name)?, names.tags.id(&name)?);
        self.out.effects[effect] = EffectDef {
            duration: Duration::Cooldown(ability),
            matched_by: tags.with(&self.out.tags[tag].lineage),
            tags,
            grants_tags: vec![tag],
            stacking: Some(Stacking { duration: Restack::Keep, expiry: Expiry::One, ..Stacking::default() }),
            ..EffectDef::default()
        };
        Some(Cooldown { effect, seconds, charges })
    }

    fn cooldown_effect(&mut self, item: &Item) -> Option<EffectIx> {
        let effect = self.plain_effect(item)?;
        if self.out.effects[effect].is_instant() {
            let name = self.catalog.names.effects.name(effect);
            self.report
                .error(item.span, format!("`{name}` is an instant effect, so it cannot serve in `cooldown_effects`"));
        }
        Some(effect)
    }

    fn trigger(&mut self, item: &Item) -> Option<Trigger> {
        let fields = self.report.fields(item, "a trigger", &["when", "if"]);
        let condition = self.optional(&fields, "if", Type::Boolean);
        let item = self.report.required(&fields, "when")?;
        let names = [&SIGNALS.map(|signal| signal.0)[..], &["Granted", "TagPresent"]].concat();
        let name = self.report.variant(item, "signal", &names);
        let when = match name {
            Some("Granted") => self.report.arguments::<0>(item, "Granted").map(|_| TriggerWhen::Granted),
            Some("TagPresent") => self
                .report
                .arguments(item, "TagPresent(\"Tag\")")
                .and_then(|[tag]| self.tag(tag))
                .map(TriggerWhen::TagPresent),
            Some(_) => self.signal(item, false).map(TriggerWhen::Signal),
            None => {
                self.scope.found.signals.extend(SIGNALS.map(|signal| signal.1));
                None
            }
        };
        // Every signal has at least what this one has.
        self.scope.found.signals.push(SignalKind::TagAdded);
        Some(Trigger { when: when?, condition })
    }

    /// Needs the effects compiled.
    pub(super) fn check_cost_effect(&mut self, id: AbilityIx, entry: &Entry) {
        let (Some(effect), Some(item)) = (self.out.abilities[id].cost_effect, entry.fields.get("cost_effect")) else {
            return;
        };
        let (names, definition) = (&self.catalog.names, &self.out.effects[effect]);
        let name = names.effects.name(effect);
        let mut paid = definition.modifiers.iter().map(|modifier| modifier.attribute);
        if !definition.is_instant() {
            self.report.error(item.span, format!("a `cost_effect` must be instant, and `{name}` lasts"));
        } else if definition.chance.is_some() {
            self.report.error(item.span, format!("a `cost_effect` is always paid, so `{name}` cannot have a `chance`"));
        } else if let Some(other) = paid.find(|&attribute| self.out.attributes[attribute].kind != AttributeKind::Pool) {
            let other = names.attributes.name(other);
            self.report.error(item.span, format!("only a pool can pay a cost, but `{name}` changes `{other}`"));
        }
    }
}

/// Whatever no step commits; but if that is nothing and a step commits, the start is no commit.
fn commits_at_start(ability: &AbilityDef, by_steps: Commit) -> Option<Commit> {
    let has_cost = !ability.cost.is_empty() || ability.cost_effect.is_some();
    let has_cooldown = ability.cooldown.is_some() || !ability.cooldown_effects.is_empty();
    let rest = Commit { cost: has_cost && !by_steps.cost, cooldown: has_cooldown && !by_steps.cooldown };
    (rest != Commit::default() || by_steps == Commit::default()).then_some(rest)
}

fn trigger_interests(trigger: &Trigger) -> Interests {
    match trigger.when {
        TriggerWhen::Signal(when) => when.interest(),
        TriggerWhen::TagPresent(_) => {
            When::any(SignalKind::TagAdded).interest() | When::any(SignalKind::TagRemoved).interest()
        }
        TriggerWhen::Granted => Interests::NONE,
    }
}
