//! The numbers of abilities, effects and curves, level by level.

use super::Kind;
use crate::formula::{Context, Formula, Node, Type, Variable};
use crate::id::{AbilityIx, EffectIx, Id, NodeIx};
use crate::library::{self, Definitions, Duration, Modifier, Op, Part, Quoted, Step, VariableDef, Verb, Wait};
use crate::{ActorView, ArchetypeId, Library, Limits, Num, Refusal, World};

/// One number of one definition.
#[derive(Clone, Debug)]
pub struct Figure {
    /// An ability, an effect or a curve.
    pub kind: Kind,
    /// The definition's.
    pub name: String,
    /// Which number: `cooldown`, `cost Mana`.
    pub label: String,
    /// What it comes to.
    pub values: Values,
}

/// What a [`Figure`] comes to.
#[derive(Clone, Debug)]
pub enum Values {
    /// From level 1 on.
    ByLevel(Vec<Num>),
    /// As it is written, since it turns on what happens in play.
    Formula(String),
}

/// The figures of one ability or effect.
struct Sheet<'l> {
    library: &'l Definitions,
    kind: Kind,
    variables: &'l [VariableDef],
    /// Whether each variable so far can be worked out.
    known: Vec<bool>,
    has_actor: bool,
    rows: Vec<(String, Formula, Part)>,
}

impl<'l> Sheet<'l> {
    fn new(library: &'l Definitions, kind: Kind, variables: &'l [VariableDef], has_actor: bool) -> Self {
        let mut sheet = Self { library, kind, variables, known: Vec::new(), has_actor, rows: Vec::new() };
        for variable in variables {
            sheet.known.push(variable.initial.is_some_and(|initial| sheet.is_known(initial.root)));
        }
        sheet
    }

    fn is_known(&self, node: NodeIx) -> bool {
        match self.library.nodes[node] {
            Node::Constant(_) | Node::Variable(Variable::Argument(_)) => true,
            Node::Context(context) => matches!(context, Context::Level | Context::Stacks),
            Node::Variable(Variable::Local(_)) if self.kind == Kind::Effect => false,
            Node::Variable(Variable::Own(slot) | Variable::Local(slot)) => self.known.get(slot as usize) == Some(&true),
            Node::Attribute(of, _) | Node::Base(of, _) => {
                self.has_actor && matches!(self.library.nodes[of], Node::Context(Context::This | Context::Source))
            }
            node => node.is_arithmetic() && self.library.operands(node).all(|it| self.is_known(it)),
        }
    }

    fn add(&mut self, label: impl Into<String>, formula: Option<Formula>) {
        self.rows.extend(formula.map(|formula| (label.into(), formula, Part::Formula(formula))));
    }

    fn add_change(&mut self, when: &str, attribute: crate::id::AttributeIx, op: Op, value: Formula) {
        let op = if op == Op::Add { String::new() } else { format!(" ({op:?})") };
        self.add(format!("{when} {}{op}", self.library.names.attributes.name(attribute)), Some(value));
    }

    fn add_modifiers(&mut self, when: &str, modifiers: &[Modifier]) {
        modifiers.iter().for_each(|it| self.add_change(when, it.attribute, it.adjustment.op, it.adjustment.value));
    }

    fn add_variables_and_steps(&mut self, name: &str) {
        for (slot, variable) in (0..).zip(self.variables).filter(|(_, variable)| variable.kind == Type::Number) {
            self.rows.extend(variable.initial.map(|it| (format!("var {}", variable.name), it, Part::Variable(slot))));
        }
        let library = self.library;
        for pc in library.steps_of(self.kind, name) {
            match (&library.steps[pc as usize], library.steps[pc as usize].verb()) {
                (Step::Wait(Wait::Seconds(seconds)), _) => self.add("Wait", Some(*seconds)),
                (_, Some(&Verb::Modify { attribute, op, value, .. })) => {
                    self.add_change("Modify", attribute, op, value)
                }
                (_, Some(Verb::Apply(step))) => {
                    let Some(effect) = library.constant(step.effect).and_then(|it| it.id()) else { continue };
                    let (name, variables) = (library.names.effects.name(effect), &library.effects[effect].variables);
                    self.add(format!("Apply {name} duration"), step.duration);
                    for &(slot, value, _) in step.with.iter().filter(|given| given.2 == Type::Number) {
                        self.add(format!("Apply {name} {}", variables[slot as usize].name), Some(value));
                    }
                }
                _ => {}
            }
        }
    }

    fn of_ability(library: &'l Definitions, id: AbilityIx, has_actor: bool) -> Self {
        let ability = &library.abilities[id];
        let mut sheet = Self::new(library, Kind::Ability, &ability.variables, has_actor);
        for cost in &ability.cost {
            sheet.rows.push((
                format!("cost {}", library.names.attributes.name(cost.pool)),
                cost.amount,
                Part::Cost(cost.pool),
            ));
        }
        let cooldown = ability.cooldown.as_ref();
        let figures = [
            ("cooldown", cooldown.map(|it| it.seconds), Part::Cooldown),
            ("charges", cooldown.and_then(|it| it.charges), Part::Charges),
            ("range", ability.target.as_ref().and_then(|it| it.range), Part::Range),
        ];
        sheet
            .rows
            .extend(figures.into_iter().filter_map(|(label, formula, part)| Some((label.into(), formula?, part))));
        sheet.add_variables_and_steps(library.names.abilities.name(id));
        // Steps may have set these by the time that they read them.
        ability.written.iter().for_each(|&slot| _ = sheet.known.get_mut(slot as usize).map(|known| *known = false));
        sheet
    }

    fn of_effect(library: &'l Definitions, id: EffectIx, has_actor: bool) -> Self {
        let (effect, name) = (&library.effects[id], library.names.effects.name(id));
        let mut sheet = Self::new(library, Kind::Effect, &effect.variables, has_actor);
        sheet.add("duration", if let Duration::Timed(seconds) = effect.duration { Some(seconds) } else { None });
        sheet.add("chance", effect.chance);
        sheet.add("stack limit", effect.stacking.as_ref().and_then(|it| it.limit));
        sheet.add_modifiers("modifier", &effect.modifiers);
        if let Some(period) = &effect.period {
            sheet.add("every", Some(period.every));
            sheet.add_modifiers("tick", &period.modifiers);
        }
        sheet.add("aura radius", effect.aura.as_ref().map(|aura| aura.radius));
        sheet.add_variables_and_steps(name);
        for pc in library.steps_of(Kind::Effect, name) {
            if let Step::Set { variable: Variable::Own(slot), .. } = library.steps[pc as usize] {
                sheet.known[slot as usize] = false;
            }
        }
        sheet
    }

    fn figures(&self, of: Quoted, actor: ActorView<'_>, levels: u32) -> impl Iterator<Item = Figure> {
        let name = match of {
            Quoted::Ability { ability, .. } => self.library.names.abilities.name(ability),
            Quoted::Effect { effect, .. } => self.library.names.effects.name(effect),
        };
        self.rows.iter().map(move |(label, formula, part)| {
            let at = |level| actor.figure_at(library::Figure { of, part: *part }, Num::from_count(level));
            let values = match self.is_known(formula.root) {
                true => Values::ByLevel((1..=levels).map(at).collect()),
                false => Values::Formula(self.library.text(formula.site)),
            };
            Figure { kind: self.kind, name: name.into(), label: label.clone(), values }
        })
    }
}

impl Figure {
    /// Every figure, at levels 1 to `levels`. Attributes, and talents, are those of a new actor of `archetype`.
    ///
    /// # Errors
    /// If that actor cannot be spawned.
    pub fn all(library: &Library, archetype: Option<ArchetypeId>, levels: u32) -> Result<Vec<Self>, Refusal> {
        let mut world = World::unchecked(&library.with_stand_ins(), 0, Limits::default());
        let actor = archetype.map(|archetype| world.spawn(archetype)).transpose()?;
        let (library, has_actor) = (&*library.0, actor.is_some());
        let actor = actor.map_or(Ok(world.nobody()), |actor| world.actor(actor))?;
        let mut figures = Vec::new();
        for (ability, _) in library.abilities.iter() {
            let of = Quoted::Ability { ability, other: false };
            figures.extend(Sheet::of_ability(library, ability, has_actor).figures(of, actor, levels));
        }
        for (effect, _) in library.effects.iter() {
            let of = Quoted::Effect { effect, other: false, step: None };
            figures.extend(Sheet::of_effect(library, effect, has_actor).figures(of, actor, levels));
        }
        for (id, curve) in library.curves.iter() {
            let values = Values::ByLevel((1..=levels).map(|level| curve.at(Num::from_count(level))).collect());
            let name = library.manifest.listed(Kind::Curve)[id.index()].0.to_string();
            figures.push(Self { kind: Kind::Curve, name, label: "result".into(), values });
        }
        Ok(figures)
    }
}
