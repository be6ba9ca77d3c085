//! The steps that change the world.

use super::live::Owner;
use super::scope::{Block, Place, Typed};
use super::shapes::Fields;
use super::tree::{Item, Shape, Word};
use super::{Compiler, Hint};
use crate::formula::{Context, EventField, Formula, Node, Scalar, Type, Variable};
use crate::id::{EffectIx, TagIx};
use crate::library::{Action, AimStep, ApplyStep, Launch, Matching, SignalKind, SpawnStep, Step, Verb, Which};
use crate::num::Num;
use crate::tag::TagSet;

pub(super) const NAMES: [&str; 20] = [
    "Apply",
    "Modify",
    "Remove",
    "Extend",
    "Transfer",
    "AddTag",
    "RemoveTag",
    "Send",
    "Cue",
    "Activate",
    "CancelAbilities",
    "Grant",
    "Revoke",
    "Move",
    "Teleport",
    "Halt",
    "Spawn",
    "Despawn",
    "Launch",
    "Guide",
];

fn fields_of(step: &str) -> &'static [&'static str] {
    match step {
        "Apply" => &["effect", "on", "source", "level", "stacks", "duration", "with", "tags", "bound"],
        "Modify" => &["attribute", "value", "op", "on", "source", "tags", "forward_tags"],
        "Remove" => &["effect", "tags", "except", "on", "source", "stacks", "limit"],
        "Extend" => &["effect", "tags", "except", "on", "source", "seconds"],
        "Transfer" => &["effect", "tags", "except", "on", "to", "limit"],
        "AddTag" | "RemoveTag" => &["tag", "on"],
        "Send" => &["event", "on", "source", "amount", "tags"],
        "Cue" => &["tag", "on", "amount", "at"],
        "Activate" => &["ability", "by", "target", "at", "free", "tags"],
        "CancelAbilities" => &["tags", "on"],
        "Grant" => &["ability", "on", "level", "once", "bound"],
        "Revoke" => &["ability", "on"],
        "Move" => &["to", "speed", "on", "graph", "bound"],
        "Teleport" => &["to", "on"],
        "Spawn" => &["archetype", "at", "lifetime", "attributes", "as"],
        "Despawn" | "Halt" => &["on"],
        "Launch" => &["from", "to", "speed", "range", "radius", "pierce", "if", "cue", "on_hit", "on_miss", "on_end"],
        _ => &["graph", "to", "cue", "on"],
    }
}

impl Compiler<'_> {
    pub(super) fn action(&mut self, name: &str, item: &Item) {
        let fields = self.step_fields(item, fields_of(name));
        let on = match name {
            "Spawn" | "Launch" => self.implied(Node::Context(Context::This), fields.span),
            "Activate" => self.actor_field(&fields, "by", Type::Actor),
            _ => self.actor_field(&fields, "on", Type::Actor),
        };
        // In these two, `source` picks the instances.
        let given = fields.get("source").filter(|_| !matches!(name, "Remove" | "Extend"));
        let source = match (given, self.scope.place) {
            (Some(source), _) => Some(self.value(source, Type::Actor)),
            (None, Place::Script) => None,
            (None, Place::Effect { .. }) => Some(self.implied(Node::Context(Context::Source), fields.span)),
            (None, _) => Some(self.implied(Node::Context(Context::This), fields.span)),
        };
        if let Some(verb) = self.verb(name, &fields) {
            self.push(Step::Act(Box::new(Action { on, source, verb })));
        }
    }

    /// A field that is `self` when left out, wherever there is one.
    fn actor_field(&mut self, fields: &Fields, name: &str, wanted: Type) -> Formula {
        if fields.get(name).is_some() || !self.scope.has_self() {
            return self.required(fields, name, wanted);
        }
        self.progress.live = None;
        let this = self.typed(Node::Context(Context::This), Type::Actor, fields.span);
        let node = self.expect(this, wanted);
        self.finish(Typed { node, ..this })
    }

    fn tag_field(&mut self, fields: &Fields, name: &str) -> Option<TagIx> {
        self.report.required(fields, name).and_then(|tag| self.tag(tag))
    }

    pub(super) fn ability_field(&mut self, fields: &Fields) -> Option<Formula> {
        self.report.required(fields, "ability").map(|ability| self.definition_field(ability, Type::Ability))
    }

    pub(super) fn aim_fields(&mut self, fields: &Fields) -> AimStep {
        AimStep { target: self.optional(fields, "target", Type::Actor), at: self.optional(fields, "at", Type::Point) }
    }

    fn level_field(&mut self, fields: &Fields) -> Formula {
        let inherited =
            if self.scope.has_level() { Node::Context(Context::Level) } else { Node::Constant(Num::ONE.into()) };
        self.optional(fields, "level", Type::Number).unwrap_or_else(|| self.implied(inherited, fields.span))
    }

    fn bound_field(&mut self, fields: &Fields) -> bool {
        let bound = self.report.is_set(fields, "bound");
        let lasts =
            matches!(self.scope.place, Place::Ability { .. } | Place::Effect { instant: false, .. } | Place::Unused);
        if bound && (!lasts || matches!(self.scope.block, Block::LastRites | Block::Projectile)) {
            self.report.forbid(
                fields,
                &["bound"],
                "needs a run or a lasting effect that has not ended, and there is none here",
            );
        }
        bound
    }

    /// Every field is compiled before any is found wanting, so that each mistake is reported.
    fn verb(&mut self, name: &str, fields: &Fields) -> Option<Verb> {
        Some(match name {
            "Apply" => Verb::Apply(self.apply_step(fields)?),
            "Modify" => {
                let (value, tags) = (self.required(fields, "value", Type::Number), self.identity(fields.get("tags")));
                let forward_tags = self.report.is_set(fields, "forward_tags");
                if let Some(key) = fields.key("forward_tags").filter(|_| forward_tags) {
                    self.use_event(None, key);
                }
                let op = self.op(fields);
                Verb::Modify { attribute: self.written_attribute(fields, op, false)?, op, value, tags, forward_tags }
            }
            "Remove" => Verb::Remove { stacks: self.size(fields, "stacks"), matching: self.matching(fields)? },
            "Extend" => Verb::Extend {
                seconds: self.required(fields, "seconds", Type::Number),
                matching: self.matching(fields)?,
            },
            "Transfer" => {
                Verb::Transfer { to: self.required(fields, "to", Type::Actor), matching: self.matching(fields)? }
            }
            "AddTag" => Verb::AddTag(self.tag_field(fields, "tag")?),
            "RemoveTag" => Verb::RemoveTag(self.tag_field(fields, "tag")?),
            "Send" => {
                let (amount, tags) = (self.optional(fields, "amount", Type::Number), self.identity(fields.get("tags")));
                Verb::Send { amount, tags, event: self.tag_field(fields, "event")? }
            }
            "Cue" => {
                let (amount, at) =
                    (self.optional(fields, "amount", Type::Number), self.optional(fields, "at", Type::Point));
                Verb::Cue { amount, at, tag: self.tag_field(fields, "tag")? }
            }
            "Activate" => {
                let (aim, free, tags) =
                    (self.aim_fields(fields), self.report.is_set(fields, "free"), self.identity(fields.get("tags")));
                Verb::Activate { aim, free, tags, ability: self.ability_field(fields)? }
            }
            "CancelAbilities" => {
                Verb::CancelAbilities(self.report.required(fields, "tags").map(|tags| self.picking_tags(tags))?)
            }
            "Grant" => {
                let (level, once, bound) =
                    (self.level_field(fields), self.report.is_set(fields, "once"), self.bound_field(fields));
                if once && bound {
                    self.report.forbid(
                        fields,
                        &["bound"],
                        "cannot act beside `once`, whose grant goes with its own run",
                    );
                }
                Verb::Grant { level, once, bound, ability: self.ability_field(fields)? }
            }
            "Revoke" => Verb::Revoke(self.ability_field(fields)?),
            "Move" => {
                let (to, bound) = (self.required(fields, "to", Type::Point), self.bound_field(fields));
                let graph = fields.get("graph").and_then(|graph| self.graph(graph));
                let speed = self
                    .report
                    .required(fields, "speed")
                    .map(|speed| self.live_value(speed, Type::Number, Owner::Move));
                self.check_constant(speed, |speed| speed >= Num::ZERO, "`speed` cannot be negative");
                Verb::Move { to, bound, graph, speed: speed? }
            }
            "Teleport" => Verb::Teleport(self.required(fields, "to", Type::Point)),
            "Guide" => {
                let (to, cue) = (self.required(fields, "to", Type::Point), self.tag_field(fields, "cue"));
                Verb::Guide {
                    graph: self.report.required(fields, "graph").and_then(|graph| self.graph(graph))?,
                    to,
                    cue: cue?,
                }
            }
            "Spawn" => Verb::Spawn(self.spawn_step(fields)?),
            "Launch" => Verb::Launch(self.launch(fields)?),
            "Halt" => Verb::Halt,
            _ => Verb::Despawn,
        })
    }

    fn apply_step(&mut self, fields: &Fields) -> Option<ApplyStep> {
        let (level, stacks) = (self.level_field(fields), self.size(fields, "stacks"));
        let (duration, bound) = (self.optional(fields, "duration", Type::Number), self.bound_field(fields));
        let (tags, item) = (self.identity(fields.get("tags")), self.report.required(fields, "effect")?);
        let effect = self.definition_field(item, Type::Effect);
        let with = match self.constant_of(effect.root).map(Scalar::id::<EffectIx>) {
            Some(Some(id)) => {
                self.applied_tags.entry(id).or_default().add(&tags);
                let name = Word { text: self.catalog.names.effects.name(id).into(), span: item.span };
                if self.out.effects[id].is_instant() {
                    let lasting_only = if bound { &["duration", "bound"][..] } else { &["duration"] };
                    self.report.forbid(
                        fields,
                        lasting_only,
                        &format!("cannot act on `{}`, which is an instant effect", name.text),
                    );
                }
                self.parameter_values(fields, id, &name)
            }
            Some(None) => Vec::new(),
            None => {
                self.report.forbid(fields, &["with"], "needs to know the effect at load, so name it outright");
                self.note_applied_value(effect, item);
                Vec::new()
            }
        };
        Some(ApplyStep { effect, level, stacks, duration, with, tags, bound })
    }

    /// An effect that comes from a formula gets no parameters, so note which effects it could be.
    fn note_applied_value(&mut self, effect: Formula, item: &Item) {
        use SignalKind::{EffectApplied, EffectRemoved, IncomingEffect, OutgoingEffect};
        match (self.out.nodes[effect.root], self.scope.block) {
            (Node::Event(EventField::Effect), Block::Reaction(when))
                if matches!(when.kind, OutgoingEffect | IncomingEffect | EffectApplied | EffectRemoved) =>
            {
                let candidates = self.out.effects.iter().filter(|(_, effect)| effect.matched_by.contains(when.tag()));
                self.applied_values.extend(candidates.map(|(id, _)| (id, item.span)));
            }
            (Node::CooldownOf(_) | Node::Event(_), _) => {}
            _ => self.applies_variables = true,
        }
    }

    fn parameter_values(&mut self, fields: &Fields, effect: EffectIx, name: &Word) -> Vec<(u32, Formula, Type)> {
        self.effect_entry(effect).inspect(|entry| self.report.seen.given(fields, &entry.fields));
        let variables = self.out.effects[effect].variables.clone();
        let names: Vec<&str> = variables.iter().map(|variable| variable.name.as_str()).collect();
        let needed = variables.iter().filter(|variable| variable.initial.is_none()).count();
        let given = self.given_values(fields, name, &names, needed);
        let compile = |(slot, value): (usize, &Item)| {
            let (typed, kind) = (self.any_value(value), variables[slot].kind);
            if slot < needed && typed.kind != kind && typed.parameter.is_none() {
                self.hint((effect, slot as u32), Hint { kind: typed.kind, from_apply: true });
            }
            let node = self.expect(typed, kind);
            (slot as u32, self.finish(Typed { node, ..typed }), kind)
        };
        given.into_iter().map(compile).collect()
    }

    fn picking_tags(&mut self, list: &Item) -> TagSet {
        if matches!(&list.shape, Shape::List(tags) if tags.is_empty()) {
            self.report.error(list.span, "with no `tags`, this step matches nothing");
        }
        self.tag_filter(Some(list))
    }

    fn matching(&mut self, fields: &Fields) -> Option<Matching> {
        let (except, limit) = (self.tag_filter(fields.get("except")), self.size(fields, "limit"));
        let source = self.optional(fields, "source", Type::Actor);
        let which = match (fields.get("effect"), fields.get("tags")) {
            (Some(Item { shape: Shape::Text(this), span }), None) if &**this == "this" => {
                let lasts = matches!(self.scope.place, Place::Effect { instant: false, .. } | Place::Unused);
                if !lasts || self.scope.block == Block::Projectile {
                    self.report.error(
                        *span,
                        "`\"this\"` means the instance at hand, and only a lasting effect's own steps have one",
                    );
                }
                Which::This
            }
            (Some(effect), None) => {
                let formula = self.definition_field(effect, Type::Effect);
                if let Some(id) =
                    self.constant_of(formula.root).and_then(Scalar::id).filter(|&id| self.out.effects[id].is_instant())
                {
                    let name = self.catalog.names.effects.name(id);
                    self.report.error(effect.span, format!("`{name}` is an instant effect, so nobody ever has it"));
                }
                Which::Effect(formula)
            }
            (None, Some(tags)) => Which::Tags(self.picking_tags(tags)),
            (None, None) if fields.damaged => return None,
            _ => {
                self.report.error(fields.span, format!("{} takes either `effect` or `tags`", fields.what));
                return None;
            }
        };
        Some(Matching { which, except, source, limit })
    }

    fn spawn_step(&mut self, fields: &Fields) -> Option<SpawnStep> {
        let at = match fields.get("at") {
            None if !self.scope.has_self() => {
                let origin = self.point(&[], fields.span);
                self.finish(origin)
            }
            _ => self.actor_field(fields, "at", Type::Point),
        };
        let lifetime = self.size(fields, "lifetime");
        let archetype = self.report.required(fields, "archetype").and_then(|archetype| self.archetype(archetype));
        let layout = archetype.map(|archetype| self.out.archetypes[archetype].layout);
        let mut attributes = Vec::new();
        for (name, value) in self.report.entries(fields.get("attributes")) {
            let value = self.value(value, Type::Number);
            attributes.extend(self.starting_attribute(&name, layout).map(|attribute| (attribute, value)));
        }
        let name =
            fields.get("as").and_then(|name| self.report.text(name)).filter(|name| self.check_variable_name(name));
        name.iter().for_each(|name| self.note_variable(name));
        let name =
            name.and_then(|name| match self.scope.find(&name.text).map(|binding| (binding.variable, binding.value)) {
                Some((Some(variable), value)) => {
                    self.expect(Typed { span: name.span, ..value }, Type::Actor);
                    Some(variable)
                }
                Some((None, _)) => {
                    self.report.error(name.span, format!("`{}` names something else already", name.text));
                    None
                }
                None => Some(self.declare(&name, Type::Actor)),
            });
        if let Some(Variable::Local(slot)) = name {
            self.scope.found.written.insert(slot);
        }
        let kept = matches!(name, Some(Variable::Local(slot)) if slot < self.scope.kept)
            && self.scope.block != Block::Projectile;
        Some(SpawnStep { archetype: archetype?, at, lifetime, attributes, name, kept })
    }

    fn launch(&mut self, fields: &Fields) -> Option<Launch> {
        let from = self.actor_field(fields, "from", Type::Point);
        let to = self.report.required(fields, "to").map(|to| self.any_value(to));
        let homing = to.is_some_and(|to| to.kind == Type::Actor);
        let to = to
            .map(|to| Typed { node: if homing { to.node } else { self.expect(to, Type::Point) }, ..to })
            .map(|to| self.finish(to));
        if homing {
            self.report.forbid(
                fields,
                &["pierce"],
                "cannot act on a projectile that homes on an actor; aim at a point",
            );
        }
        let speed = self.required(fields, "speed", Type::Number);
        let [range, radius, pierce] = ["range", "radius", "pierce"].map(|name| self.size(fields, name));
        let cue = fields.get("cue").and_then(|cue| self.tag(cue));
        let index = self.scope.new_locals([("index", Type::Number), ("it", Type::Actor), ("impact", Type::Point)]);
        let over = self.push(Step::Jump(0));
        let (filter, on_hit, [on_miss, on_end]) = self.lexically(|this| {
            let local = |nth| Node::Variable(Variable::Local(index + nth));
            this.bind("index", local(0), Type::Number);
            this.bind("impact", local(2), Type::Point);
            let endings = ["on_miss", "on_end"].map(|name| this.block(fields.get(name), Block::Projectile));
            this.bind("it", local(1), Type::Actor);
            (this.optional(fields, "if", Type::Boolean), this.block(fields.get("on_hit"), Block::Projectile), endings)
        });
        self.land(over);
        Some(Launch {
            from,
            to: to?,
            homing,
            speed,
            range,
            radius,
            pierce,
            filter,
            cue,
            index,
            on_hit,
            on_miss,
            on_end,
        })
    }
}
