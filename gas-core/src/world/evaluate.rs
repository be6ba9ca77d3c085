//! The one evaluator. It only reads the world, and collects the fault, draws and reads that its caller may keep.

use smallvec::SmallVec;

use super::State;
use super::ability::Start;
use super::actor::Actor;
use super::dice::Dice;
use super::effect::time_left;
use super::frame::{Frame, Home};
use super::origin::Origin;
use crate::formula::{
    AbilityQuery, ActorQuery, Context, EffectQuery, EventField, Formula, Node, Scalar, Site, TagQuery, Type, Value,
    Variable,
};
use crate::geometry::Point;
use crate::id::{AbilityIx, ActorIx, AttributeIx, ExtensionIx, NodeIx, TagIx};
use crate::library::{Definitions, Topic};
use crate::num::{Math, Num};

pub(crate) struct Evaluator<'e> {
    pub lib: &'e Definitions,
    pub w: &'e State,
    pub frame: &'e Frame<'e>,
    pub math: Math,
    pub(super) arguments: SmallVec<[Value; 8]>,
    /// A function of the game's that was called with nothing to stand in for it.
    pub(super) unprovided: Option<ExtensionIx>,
    /// The formula in which `math` first went wrong, if that was not the outermost.
    pub(super) faulty: Option<Site>,
    /// Tags to leave out of `self`'s: those of a run that is about to be replaced.
    pub overlooked: &'e [TagIx],
    /// Whether `target` or `aim` has been read, so that a question with no aim can tell what turns on it.
    pub read_aim: bool,
    /// Whether it has read something that a client lacks, so that its result means nothing.
    pub unknown: bool,
    pub(super) dice: Option<(ActorIx, Dice)>,
    /// The actor that must be told when what a live formula read changes.
    pub(super) watcher: Option<ActorIx>,
    pub(super) watched: SmallVec<[(ActorIx, Topic); 6]>,
}

impl<'e> Evaluator<'e> {
    #[inline]
    pub fn new(lib: &'e Definitions, w: &'e State, frame: &'e Frame<'e>) -> Self {
        let (arguments, watched) = (SmallVec::new(), SmallVec::new());
        Self {
            lib,
            w,
            frame,
            math: Math::default(),
            arguments,
            unprovided: None,
            faulty: None,
            overlooked: &[],
            read_aim: false,
            unknown: false,
            dice: None,
            watcher: None,
            watched,
        }
    }

    /// Does `work` from somewhere else. Its fault, draws and reads count as this evaluator's.
    #[inline]
    pub fn within<T>(&mut self, frame: Frame<'_>, work: impl FnOnce(&mut Evaluator<'_>) -> T) -> T {
        let mut inner = Evaluator::new(self.lib, self.w, &frame);
        (inner.dice, inner.watcher) = (self.dice.take(), self.watcher);
        let result = work(&mut inner);
        (self.dice, self.unprovided) = (inner.dice.take(), inner.unprovided.or(self.unprovided));
        self.read_aim |= inner.read_aim;
        self.unknown |= inner.unknown;
        if self.math.fault.is_none() {
            (self.math.fault, self.faulty) = (inner.math.fault, inner.faulty);
        }
        inner.watched.iter().for_each(|&read| self.watched.push(read));
        result
    }

    #[inline]
    fn blaming<T>(&mut self, formula: Formula, work: impl FnOnce(&mut Self) -> T) -> T {
        let (sound, result) = (self.math.fault.is_none(), work(self));
        if sound && self.math.fault.is_some() {
            self.faulty.get_or_insert(formula.site);
        }
        result
    }

    #[inline]
    pub fn formula(&mut self, formula: Formula) -> Scalar {
        self.blaming(formula, |this| this.scalar(formula.root))
    }

    pub fn typed(&mut self, formula: Formula, kind: Type) -> Value {
        self.if_known(|this| this.blaming(formula, |this| this.value(formula.root, kind))).unwrap_or(Value::Withheld)
    }

    /// `None` if `work` reads an unknown, which then spoils nothing else.
    #[inline]
    pub fn if_known<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let before = std::mem::take(&mut self.unknown);
        let result = work(self);
        (!std::mem::replace(&mut self.unknown, before)).then_some(result)
    }

    /// A condition that is left out holds.
    #[inline]
    pub fn holds(&mut self, condition: Option<Formula>) -> bool {
        condition.is_none_or(|condition| self.formula(condition).truth())
    }

    pub fn value(&mut self, node: NodeIx, kind: Type) -> Value {
        if kind == Type::Point { Value::Point(self.point(node)) } else { self.scalar(node).value(kind) }
    }

    fn number(&mut self, node: NodeIx) -> Num {
        self.scalar(node).number()
    }

    #[inline(always)]
    pub fn read(&mut self, actor: ActorIx, topic: Topic) -> &'e Actor {
        if self.watcher.is_some_and(|watcher| watcher != actor) || self.w.replica.is_some() {
            self.note_read(actor, topic);
        }
        &self.w.actors[actor]
    }

    #[inline(never)]
    fn note_read(&mut self, actor: ActorIx, topic: Topic) {
        if self.watcher.is_some_and(|watcher| watcher != actor) {
            self.watched.push((actor, topic));
        }
        self.unknown |= self.w.replica.is_some() && self.w.hides(self.lib, actor, topic);
    }

    /// Makes `watched` list every read, also those of the frame's own actor.
    pub fn watching_all(self) -> Self {
        // A read is noted unless it is of the watcher, and no actor has this number.
        Self { watcher: Some(ActorIx(u32::MAX)), ..self }
    }

    /// For what no live formula follows.
    #[inline]
    fn glance(&mut self, id: ActorIx) -> &'e Actor {
        self.unknown |= self.w.replica.is_some() && self.w.hides(self.lib, id, Topic::BODY);
        &self.w.actors[id]
    }

    fn glance_at(&mut self, node: NodeIx) -> &'e Actor {
        let id = self.scalar(node).actor();
        self.glance(id)
    }

    fn held(&mut self, value: Value) -> Value {
        self.unknown |= matches!(value, Value::Withheld);
        value
    }

    #[inline]
    fn read_at(&mut self, node: NodeIx, topic: Topic) -> &'e Actor {
        let actor = self.scalar(node).actor();
        self.read(actor, topic)
    }

    /// Leaves are settled here, without a call.
    #[inline]
    pub fn scalar(&mut self, node: NodeIx) -> Scalar {
        match &self.lib.nodes[node] {
            Node::Constant(value) => *value,
            Node::Context(Context::This) => self.frame.actor.into(),
            node => self.operation(node),
        }
    }

    /// An attribute is the commonest operand after a constant, so it needs no call either.
    #[inline(always)]
    fn operand(&mut self, node: NodeIx) -> Scalar {
        match &self.lib.nodes[node] {
            Node::Constant(value) => *value,
            &Node::Attribute(actor, attribute) => self.attribute(actor, attribute),
            node => self.operation(node),
        }
    }

    #[inline(always)]
    fn attribute(&mut self, actor: NodeIx, attribute: AttributeIx) -> Scalar {
        self.read_at(actor, Topic::attribute(attribute)).slot(self.lib, attribute).current.into()
    }

    fn operation(&mut self, node: &Node) -> Scalar {
        match *node {
            Node::Constant(value) => value,
            Node::Variable(variable) => self.held(*self.variable(variable)).scalar(),
            Node::Let { value, kind, body } => self.with_argument(value, kind, |this| this.scalar(body)),
            Node::If { .. } | Node::ByLevel { .. } => {
                let chosen = self.choose(node);
                self.scalar(chosen)
            }
            Node::And(left, right) => (self.scalar(left).truth() && self.scalar(right).truth()).into(),
            Node::Or(left, right) => (self.scalar(left).truth() || self.scalar(right).truth()).into(),
            Node::Unary(operator, a) => {
                let a = self.scalar(a);
                operator.apply(&mut self.math, a)
            }
            Node::Binary(operator, a, b) => {
                let (a, b) = (self.operand(a), self.operand(b));
                operator.apply(&mut self.math, a, b)
            }
            Node::Context(context) => self.context(context),
            Node::Event(field) => self.event(field),
            Node::EventHas(tag) => self.w.event_of(self.frame).is_some_and(|event| event.tags.contains(tag)).into(),
            Node::Attribute(actor, attribute) => self.attribute(actor, attribute),
            Node::OfActor(query, actor) => self.of_actor(query, actor),
            Node::CanActivate { actor, ability, target, at } => self.can_activate(actor, ability, target, at).into(),
            Node::OfTag(TagQuery::Has, actor, tag) if self.overlooked.is_empty() => {
                self.read_at(actor, Topic::tag(tag)).tags.has(tag).into()
            }
            Node::OfTag(query, actor, tag) => self.of_tag(query, actor, tag),
            _ => self.rare_operation(node),
        }
    }

    /// Apart from the common ones, to keep their stack frame small.
    #[inline(never)]
    fn rare_operation(&mut self, node: &Node) -> Scalar {
        match *node {
            Node::Ternary(operator, a, b, c) => {
                let operands = [a, b, c].map(|operand| self.scalar(operand));
                operator.apply(&mut self.math, operands)
            }
            Node::Curve(curve, x) => self.lib.curves[curve].at(self.number(x)).into(),
            Node::Base(actor, attribute) => {
                self.read_at(actor, Topic::attribute(attribute)).base(self.lib, attribute).into()
            }
            Node::OfEffect { query, actor, effect, source } => {
                let (actor, effect) = (self.read_at(actor, Topic::EFFECTS), self.scalar(effect).id());
                let source = source.map(|source| self.scalar(source).actor());
                match (effect, query) {
                    (None, _) => Scalar::ZERO,
                    (Some(effect), EffectQuery::Stacks) => Num::from_count(actor.stacks(effect, source)).into(),
                    (Some(effect), EffectQuery::Remaining) => actor.remaining(effect, source, self.w.time).into(),
                }
            }
            Node::OfAbility { query, actor, ability } => {
                let (actor, ability) = (self.read_at(actor, Topic::ABILITIES), self.scalar(ability).id());
                ability.map_or(Scalar::ZERO, |ability| self.of_ability(query, actor, ability))
            }
            Node::EffectVariable { .. } => self.effect_variable(node).scalar(),
            Node::Extension { extension, first, stand_in } => self.extension(extension, first, stand_in).scalar(),
            Node::Figure(place) => self.figure(self.lib.figures[place as usize]).into(),
            Node::CooldownOf(ability) => {
                let cooldown =
                    self.scalar(ability).id().and_then(|id: AbilityIx| self.lib.abilities[id].cooldown.as_ref());
                Scalar::of_id(cooldown.map(|cooldown| cooldown.effect))
            }
            Node::Population(archetype) => {
                Num::from_count(self.w.actors.existing().filter(|actor| actor.archetype == Some(archetype)).count())
                    .into()
            }
            Node::Axis(point, axis) => {
                let Point { x, y, z } = self.point(point);
                [x, y, z][usize::from(axis)].into()
            }
            Node::SamePoint(a, b) => (self.point(a) == self.point(b)).into(),
            Node::Distance(a, b) => self.point(a).distance(self.point(b)).into(),
            Node::PathLength(graph, from, to) => match self.lib.graphs[graph].path(self.point(from), self.point(to)) {
                Some(path) if path.length == Num::MAX => self.math.saturate(false).into(),
                path => path.map_or(-Num::ONE, |path| path.length).into(),
            },
            _ => unreachable!("types were checked at load"),
        }
    }

    #[inline(never)]
    fn can_activate(&mut self, actor: NodeIx, ability: NodeIx, target: Option<NodeIx>, at: Option<NodeIx>) -> bool {
        let (user, ability) = (self.glance_at(actor), self.scalar(ability).id());
        let target = target.map_or(ActorIx::NOBODY, |target| self.scalar(target).actor());
        let at = at.map(|at| self.point(at));
        // A list that many kinds of actor share mostly asks for what the one at hand lacks.
        let ability = ability.filter(|&ability| user.known(ability).is_some() || user.sight.is_proxy());
        ability.is_some_and(|ability| self.would_start(user, ability, target, at))
    }

    /// With an evaluator of its own, so that asking draws nothing and reports nothing.
    #[inline(never)]
    fn would_start(&mut self, user: &'e Actor, ability: AbilityIx, target: ActorIx, at: Option<Point>) -> bool {
        let (start, mut asking) = (
            Start::new(ability, self.w.aimed(target, at), Origin::default()),
            Evaluator::new(self.lib, self.w, self.frame),
        );
        let accepted = asking.check_start(user, &start, &mut Default::default()).is_ok();
        self.unknown |= asking.unknown;
        accepted
    }

    pub fn point(&mut self, node: NodeIx) -> Point {
        let node = &self.lib.nodes[node];
        match *node {
            Node::Variable(variable) => self.held(*self.variable(variable)).point(),
            Node::Let { value, kind, body } => self.with_argument(value, kind, |this| this.point(body)),
            Node::If { .. } | Node::ByLevel { .. } => {
                let chosen = self.choose(node);
                self.point(chosen)
            }
            Node::Context(Context::Aim) => {
                self.read_aim = true;
                self.w.context_of(self.frame).map_or(Point::ORIGIN, |context| context.aim)
            }
            Node::Event(EventField::Aim) => self.w.event_of(self.frame).map_or(Point::ORIGIN, |event| event.aim),
            Node::Point(x, y, z) => {
                Point { x: self.number(x), y: self.number(y), z: self.number(z) }.checked(&mut self.math)
            }
            Node::Position(actor) => self.glance_at(actor).position_at(self.w.time),
            Node::Toward(from, to, length) => {
                self.point(from).toward(self.point(to), self.number(length)).checked(&mut self.math)
            }
            Node::Rotate(point, center, degrees) => {
                self.point(point).rotated(self.point(center), self.number(degrees)).checked(&mut self.math)
            }
            Node::EffectVariable { .. } => self.effect_variable(node).point(),
            Node::Extension { extension, first, stand_in } => self.extension(extension, first, stand_in).point(),
            Node::Waypoint(graph, tag, from) => {
                let from = self.point(from);
                self.lib.graphs[graph].nearest_tagged(tag, from).unwrap_or(from)
            }
            _ => unreachable!("types were checked at load"),
        }
    }

    #[inline(never)]
    fn with_argument<T>(&mut self, value: NodeIx, kind: Type, body: impl FnOnce(&mut Self) -> T) -> T {
        let value = self.value(value, kind);
        self.arguments.push(value);
        let result = body(self);
        self.arguments.pop();
        result
    }

    fn choose(&mut self, node: &Node) -> NodeIx {
        match *node {
            Node::If { condition, then, otherwise } => {
                if self.scalar(condition).truth() {
                    then
                } else {
                    otherwise
                }
            }
            Node::ByLevel { first, len } => {
                let level = self.level().count();
                self.lib.level_lists[(first + level.clamp(1, len) - 1) as usize]
            }
            _ => unreachable!("only these choose"),
        }
    }

    pub(super) fn level(&mut self) -> Num {
        self.context(Context::Level).number()
    }

    pub(super) fn variable(&self, variable: Variable) -> &Value {
        match variable {
            Variable::Local(slot) => self.w.locals_of(self.frame).get(slot),
            Variable::Argument(nth) => &self.arguments[nth as usize],
            Variable::Own(slot) => {
                let copied = || self.w.context_of(self.frame).map(|context| &context.own[..]);
                let own = self.w.instance_of(self.frame).map(|instance| instance.variables()).or_else(copied);
                own.and_then(|own| own.get(slot as usize)).unwrap_or(&Value::Nothing)
            }
        }
    }

    /// That of the newest instance.
    fn effect_variable(&mut self, node: &Node) -> Value {
        let Node::EffectVariable { actor, effect, slot } = *node else { return Value::Nothing };
        let instance = self.read_at(actor, Topic::EFFECTS).instances(effect, None).last();
        instance.map_or(Value::Nothing, |instance| self.held(instance.variables()[slot as usize]))
    }

    fn context(&mut self, name: Context) -> Scalar {
        let (w, frame) = (self.w, self.frame);
        match name {
            Context::This => return frame.actor.into(),
            Context::Candidate => return frame.candidate.into(),
            Context::Time => return w.time.into(),
            Context::Faults => return Num::from_count(w.faults).into(),
            Context::Random => {
                let (_, dice) = self.dice.get_or_insert_with(|| (frame.actor, w.dice(frame.actor)));
                let (roll, drawn) = (w.draw(dice), !matches!(dice, Dice::Fixed(_)));
                self.unknown |= drawn && w.replica.is_some() && !self.lib.is_local_only(frame.cause.ability);
                return roll.into();
            }
            _ => {}
        }
        let (level, began, source, stacks, expires, fraction, target) = if let Some(it) = w.instance_of(frame) {
            (it.level, it.began, it.source, it.stacks, it.expires, frame.fraction, ActorIx::NOBODY)
        } else if let Some(it) = w.context_of(frame) {
            (it.level, it.began, it.source, it.stacks, it.expires, it.fraction, it.target)
        } else {
            return match (name, frame.home) {
                (Context::Level, Home::Level(level)) => level.into(),
                _ => Scalar::ZERO,
            };
        };
        match name {
            Context::Source => source.into(),
            Context::Target => {
                self.read_aim = true;
                target.into()
            }
            Context::Level => level.into(),
            Context::Elapsed => (w.time - began).into(),
            Context::Stacks => Num::from_count(stacks).into(),
            Context::Remaining => time_left(expires, w.time).unwrap_or_default().into(),
            Context::Fraction => fraction.into(),
            _ => unreachable!("the others are answered above, or are points"),
        }
    }

    fn event(&self, field: EventField) -> Scalar {
        let Some(event) = self.w.event_of(self.frame) else { return Scalar::ZERO };
        match field {
            EventField::Source => event.cause.source.into(),
            EventField::Target => event.target.into(),
            EventField::Amount => event.amount.into(),
            EventField::Raw => event.raw.into(),
            EventField::Applied => event.applied.into(),
            EventField::Old => event.old.into(),
            EventField::New => event.new.into(),
            EventField::Duration => event.duration.unwrap_or_default().into(),
            EventField::Ability => Scalar::of_id(event.cause.ability),
            EventField::Effect => Scalar::of_id(event.cause.effect),
            EventField::Aim => unreachable!("it is a point"),
        }
    }

    #[inline(never)]
    fn of_actor(&mut self, query: ActorQuery, actor: NodeIx) -> Scalar {
        let id = self.scalar(actor).actor();
        let actor = self.glance(id);
        let allied = || actor.team == self.w.actors[self.frame.actor].team;
        match query {
            ActorQuery::Ally => (id != ActorIx::NOBODY && allied()).into(),
            ActorQuery::Enemy => (id != ActorIx::NOBODY && !allied()).into(),
            ActorQuery::Team => actor.team.into(),
            ActorQuery::Owner => actor.owner.into(),
            ActorQuery::Exists => self.read(id, Topic::BODY).exists().into(),
            ActorQuery::Moving => self.read(id, Topic::BODY).motion.is_some().into(),
        }
    }

    #[inline(never)]
    fn of_tag(&mut self, query: TagQuery, actor: NodeIx, tag: TagIx) -> Scalar {
        let topic = if let TagQuery::Effects = query { Topic::EFFECTS } else { Topic::tag(tag) };
        let actor = self.read_at(actor, topic);
        let overlooked = if actor.id == self.frame.actor { self.overlooked } else { &[] };
        let count = || {
            let left_out = overlooked.iter().filter(|&&it| self.lib.tags[it].lineage.contains(tag)).count();
            (actor.tags.count(tag) as usize).saturating_sub(left_out)
        };
        let count = match query {
            TagQuery::Has => return (count() > 0).into(),
            TagQuery::HasExact if overlooked.contains(&tag) => return (actor.tags.exact_count(tag) > 1).into(),
            TagQuery::HasExact => return actor.tags.has_exact(tag).into(),
            TagQuery::Count => count(),
            TagQuery::Effects => actor.effects.iter().filter(|instance| instance.is(self.lib, tag)).count(),
            TagQuery::Cues => {
                return Num::from_count(self.w.script.as_ref().map_or(0, |it| it.cues(actor.id, tag))).into();
            }
        };
        Num::from_count(count).into()
    }

    fn of_ability(&mut self, query: AbilityQuery, actor: &'e Actor, ability: AbilityIx) -> Scalar {
        match query {
            AbilityQuery::Knows => actor.known(ability).is_some().into(),
            AbilityQuery::Running => Num::from_count(actor.runs_of(ability).count()).into(),
            AbilityQuery::Level => self.level_of(actor, ability).unwrap_or_default().into(),
            AbilityQuery::Cooldown => self.cooldown_left(actor, ability).unwrap_or_default().into(),
            AbilityQuery::Charges => Num::from_count(self.charges_left(actor, ability)).into(),
        }
    }
}
