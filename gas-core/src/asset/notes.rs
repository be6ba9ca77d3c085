//! Descriptions, the values that they quote, and `data`.

use super::Compiler;
use super::catalog::Entry;
use super::formula::{Progress, Text};
use super::scope::{Place, Scope, Typed};
use super::survey::declaration_in;
use super::tree::{Item, Shape};
use crate::diagnostic::Span;
use crate::formula::syntax::{self, Reference};
use crate::formula::{EventField, Formula, Node, Scalar, Type, Variable};
use crate::id::{AbilityIx, AttributeIx, EffectIx, Id, NodeIx};
use crate::library::{Duration, Figure, Kind, Modifier, Notes, Part, Pc, Quoted, Step, Verb};

pub(super) const OF_ABILITIES: [&str; 4] = ["cost", "cooldown", "charges", "range"];
pub(super) const OF_EFFECTS: [&str; 5] = ["duration", "every", "limit", "chance", "tick"];

/// The ability or effect whose description is being compiled.
#[derive(Clone, Debug)]
pub(super) struct Described {
    itself: Quoted,
    steps: std::ops::Range<Pc>,
    /// What a template lacks, those that extend it may have.
    is_template: bool,
}

impl Compiler<'_> {
    /// Last, since a description may quote any ability or effect.
    pub(super) fn compile_notes(&mut self) {
        let catalog = self.catalog;
        for (kind, section) in catalog.sections().into_iter().filter(|section| section.0.has_ids()) {
            for (place, entry) in section
                .values()
                .enumerate()
                .filter(|(_, it)| it.fields.get("description").or(it.fields.get("data")).is_some())
            {
                let mut notes = Notes { data: entry.fields.get("data").map(|data| data.span), ..Notes::default() };
                if let Some(item @ Item { shape: Shape::Text(text), .. }) = entry.fields.get("description") {
                    notes.description = Some(text.to_string());
                    self.scope = self.description_scope(kind, entry);
                    self.split_quotes(item, text, &mut notes);
                }
                // Cooldowns stand between the entries of the effects.
                let place = catalog
                    .names
                    .effects
                    .id(&entry.name.text)
                    .filter(|_| kind == Kind::Effect)
                    .map_or(place, Id::index);
                self.out.notes.insert((kind, place), notes);
            }
        }
    }

    fn description_scope(&mut self, kind: Kind, entry: &Entry) -> Scope {
        let (names, name) = (&self.catalog.names, &*entry.name.text);
        let (place, itself, variables) = match (kind, names.abilities.id(name), names.effects.id(name)) {
            (Kind::Ability, Some(ability), _) => {
                let definition = &self.out.abilities[ability];
                let place = Place::Ability { ability, instancing: definition.instancing, local_only: false };
                (place, Quoted::Ability { ability, other: false }, definition.variables.clone())
            }
            (Kind::Effect, _, Some(effect)) => {
                let itself = Quoted::Effect { effect, other: false, step: None };
                (Place::Effect { effect, instant: false }, itself, self.out.effects[effect].variables.clone())
            }
            _ => return Scope::default(),
        };
        let steps = self.out.steps_of(kind, name);
        let mut scope = Scope::new(place);
        scope.described = Some(Described { itself, steps, is_template: entry.is_parent || entry.fields.damaged });
        for (slot, variable) in (0..).zip(variables) {
            let place = if kind == Kind::Ability { Variable::Local(slot) } else { Variable::Own(slot) };
            let span = declaration_in(&entry.fields, &variable.name).unwrap_or(entry.name.span);
            let name = super::tree::Word { text: variable.name.into(), span };
            scope.variables.push(self.binding(&name, place, variable.kind, false));
        }
        scope
    }

    /// A quote is `{=formula}`. Any other brace is text.
    fn split_quotes(&mut self, item: &Item, description: &str, notes: &mut Notes) {
        let (whole, mut done) = (self.text_of(item), 0);
        let plain = |text: &str| text.replace('{', "{{").replace('}', "}}");
        while let Some(open) = description[done..].find("{=").map(|at| done + at) {
            let Some(close) = description[open..].find('}').map(|at| open + at) else {
                self.report.error(whole.span(&(open..open + 2)), "this `{=` has no closing `}`");
                return;
            };
            let (text, span) = (whole.from(open + 2), whole.span(&(open..close + 1)));
            notes.template += &format!("{}{{{}}}", plain(&description[done..open]), notes.quotes.len());
            done = close + 1;
            match syntax::parse(&description[open + 2..close]) {
                _ if self.scope.described.is_none() => {
                    self.report.error(span, "only the `description` of an ability or an effect can quote a value");
                }
                Ok(expression) => {
                    self.progress = Progress::default();
                    let typed = self.expression(&expression, text);
                    let typed = Typed { node: self.expect(typed, Type::Number), ..typed };
                    notes.quotes.push(self.finish(typed));
                }
                Err(error) => _ = self.report.error(text.span(&error.range), error.message),
            }
        }
        notes.template += &plain(&description[done..]);
        self.check_event_uses();
    }

    /// Whose figure a name is, if it is one.
    fn quoted_by(&self, reference: &Reference, described: &Described) -> Option<Quoted> {
        let (catalog, name) = (self.catalog, reference.name.as_str());
        let Some(of) = &reference.of else {
            let own: &[&str] = if let Quoted::Ability { .. } = described.itself { &OF_ABILITIES } else { &OF_EFFECTS };
            let takes_attribute = matches!(name, "cost" | "tick" | "amount");
            let taken = self.scope.find(name).is_some()
                || catalog.functions.contains_key(name)
                || catalog.attributes.contains_key(name);
            let is_figure =
                (own.contains(&name) || name == "amount") && reference.arguments.is_some() == takes_attribute;
            return (is_figure && !taken).then_some(described.itself);
        };
        let of = of.dotted_name().filter(|of| !self.starts_with_a_value(of))?;
        // By its own name it is still the one at hand, with that one's level.
        let ability = catalog.names.abilities.id(&of).map(|ability| {
            let own = matches!(described.itself, Quoted::Ability { ability: own, .. } if own == ability);
            Quoted::Ability { ability, other: !own }
        });
        let effect = catalog.names.effects.id(&of).map(|effect| {
            if matches!(described.itself, Quoted::Effect { effect: own, .. } if own == effect) {
                return described.itself;
            }
            let is_it = |applied| self.out.constant(applied).and_then(Scalar::id) == Some(effect);
            let applies = |verb: &Verb| matches!(verb, Verb::Apply(step) if is_it(step.effect));
            let step = described.steps.clone().find(|&pc| self.out.steps[pc as usize].verb().is_some_and(applies));
            Quoted::Effect { effect, other: true, step }
        });
        if OF_ABILITIES.contains(&name) { ability.or(effect) } else { effect.or(ability) }
    }

    /// `cooldown`, `cost(Mana)`, `Burn.tick(Health)` and the like. `None` for any other name.
    pub(super) fn figure(&mut self, reference: &Reference, text: Text, span: Span) -> Option<Typed> {
        let described = self.scope.described.clone()?;
        let (of, name) = (self.quoted_by(reference, &described)?, reference.name.as_str());
        if let Some((owner, written)) = reference.of.as_ref().and_then(|it| Some((it.dotted_name()?, &it.range))) {
            let kind = if let Quoted::Ability { .. } = of { Kind::Ability } else { Kind::Effect };
            self.report.seen.name(kind, &text.word(&owner, written));
        }
        let attribute = match reference.arguments.as_deref() {
            None => None,
            Some([argument]) => {
                match self.name_argument(argument, "an attribute", text).and_then(|it| self.attribute_named(&it)) {
                    None => return Some(self.broken(span)),
                    attribute => attribute,
                }
            }
            Some(_) => return Some(self.mistake(span, format!("`{name}` takes one attribute"))),
        };
        let (part, owner, all) = match of {
            Quoted::Ability { ability, .. } => (
                self.part_of_ability(ability, name, attribute),
                self.catalog.names.abilities.name(ability),
                "`cost(Pool)`, `cooldown`, `charges`, `range`",
            ),
            Quoted::Effect { effect, other: true, step: None } if self.out.effects[effect].needs_parameters() => {
                let name = self.catalog.names.effects.name(effect);
                return Some(
                    self.mistake(span, format!("`{name}` has `params`, and no `Apply` here says what they are")),
                );
            }
            Quoted::Effect { effect, step, .. } => (
                self.part_of_effect(effect, step, name, attribute),
                self.catalog.names.effects.name(effect),
                "`duration`, `every`, `limit`, `chance`, `tick(Attribute)`",
            ),
        };
        let Some(part) = part else {
            if described.is_template {
                return Some(self.literal(Scalar::ZERO, Type::Number, span));
            }
            let figure =
                attribute.map_or(name.to_owned(), |it| format!("{name}({})", self.catalog.names.attributes.name(it)));
            let problem = self.report.error(span, format!("`{owner}` has no `{figure}` to quote"));
            problem.help(format!("where it has them, quote {all}, `amount(Attribute)` or a variable that is a number"));
            return Some(self.broken(span));
        };
        if let Part::Variable(_) = part {
            let section = if let Quoted::Ability { .. } = of { &self.catalog.abilities } else { &self.catalog.effects };
            self.report.seen.variable_of(&text.word(name, &reference.name_range), &section[owner].fields);
        }
        if self.needs_a_run(of, part) {
            let message = format!("`{name}` of `{owner}` turns on a value that only steps under way have");
            self.report.error(span, message).help("put the number in `vars`, and quote that");
        }
        self.out.figures.push(Figure { of, part });
        Some(self.typed(Node::Figure(self.out.figures.len() as u32 - 1), Type::Number, span))
    }

    /// Whether a figure comes from a step that reads a local, a routine's argument or an event. It would show them as 0.
    fn needs_a_run(&self, of: Quoted, part: Part) -> bool {
        let unknown = |pc, formula: Formula| self.reads_a_run(pc, formula.root);
        let by_apply = |pc: Pc| match self.out.steps[pc as usize].verb() {
            Some(Verb::Apply(step)) => {
                let given = step.with.iter().map(|given| given.1);
                given.chain([step.level]).chain(step.stacks).chain(step.duration).any(|it| unknown(pc, it))
            }
            _ => false,
        };
        matches!(part, Part::Modify(pc, value) if unknown(pc, value))
            || matches!(of, Quoted::Effect { step: Some(pc), .. } if by_apply(pc))
    }

    /// Only arithmetic is gone into: an actor that is not known yet reads as nobody, as `target` does.
    fn reads_a_run(&self, pc: Pc, node: NodeIx) -> bool {
        match self.out.nodes[node] {
            Node::Variable(local @ Variable::Local(slot)) => {
                let program = self.out.program_at(pc);
                let ability = self.catalog.names.abilities.id(&program.name).filter(|_| program.kind == Kind::Ability);
                let declared = ability.is_some_and(|it| (slot as usize) < self.out.abilities[it].variables.len());
                let sets = |pc: Pc| match self.out.steps[pc as usize] {
                    Step::Bind { slot: bound, kind, .. } => bound == slot && kind != Type::Actor,
                    Step::Set { variable, kind, .. } => variable == local && kind != Type::Actor,
                    _ => false,
                };
                !declared && program.steps.clone().any(sets)
            }
            Node::Event(field) => !matches!(field, EventField::Source | EventField::Target),
            node => node.is_arithmetic() && self.out.operands(node).any(|it| self.reads_a_run(pc, it)),
        }
    }

    /// The value of the first `Modify` of an attribute in a definition's steps.
    fn first_modify(&self, kind: Kind, name: &str, wanted: AttributeIx) -> Option<Part> {
        self.out.steps_of(kind, name).find_map(|pc| match self.out.steps[pc as usize].verb()? {
            &Verb::Modify { attribute, value, .. } if attribute == wanted => Some(Part::Modify(pc, value)),
            _ => None,
        })
    }

    fn part_of_ability(&self, id: AbilityIx, name: &str, attribute: Option<AttributeIx>) -> Option<Part> {
        let ability = &self.out.abilities[id];
        let by_effect = ability.cost_effect.iter().flat_map(|&effect| &self.out.effects[effect].modifiers);
        let mut pools = ability.cost.iter().map(|cost| cost.pool).chain(by_effect.map(|modifier| modifier.attribute));
        match (name, attribute) {
            ("cost", Some(pool)) => pools.any(|paid| paid == pool).then_some(Part::Cost(pool)),
            ("amount", Some(attribute)) => {
                self.first_modify(Kind::Ability, self.catalog.names.abilities.name(id), attribute)
            }
            ("cooldown", None) => ability.cooldown.as_ref().map(|_| Part::Cooldown),
            ("charges", None) => ability.cooldown.as_ref().map(|_| Part::Charges),
            ("range", None) => ability.target.as_ref()?.range.map(|_| Part::Range),
            (_, None) => numeric_variable(&ability.variables, name),
            _ => None,
        }
    }

    fn part_of_effect(
        &self,
        id: EffectIx,
        step: Option<Pc>,
        name: &str,
        attribute: Option<AttributeIx>,
    ) -> Option<Part> {
        let effect = &self.out.effects[id];
        let modifies = |modifiers: &[Modifier], attribute| modifiers.iter().any(|it| it.attribute == attribute);
        let timed = step.is_some_and(
            |pc| matches!(self.out.steps[pc as usize].verb(), Some(Verb::Apply(it)) if it.duration.is_some()),
        );
        match (name, attribute) {
            ("amount", Some(attribute)) if modifies(&effect.modifiers, attribute) => Some(Part::Amount(attribute)),
            ("amount", Some(attribute)) => {
                self.first_modify(Kind::Effect, self.catalog.names.effects.name(id), attribute)
            }
            ("tick", Some(attribute)) => {
                modifies(&effect.period.as_ref()?.modifiers, attribute).then_some(Part::Tick(attribute))
            }
            ("duration", None) => match effect.duration {
                Duration::Timed(seconds) => Some(Part::Duration(Some(seconds))),
                _ => timed.then_some(Part::Duration(None)),
            },
            ("every", None) => Some(Part::Formula(effect.period.as_ref()?.every)),
            ("limit", None) => effect.stacking.as_ref()?.limit.map(Part::Formula),
            ("chance", None) => effect.chance.map(Part::Formula),
            (_, None) => numeric_variable(&effect.variables, name),
            _ => None,
        }
    }
}

fn numeric_variable(variables: &[crate::library::VariableDef], name: &str) -> Option<Part> {
    let slot = variables.iter().position(|variable| variable.name == name && variable.kind.fits(Type::Number))?;
    Some(Part::Variable(slot as u32))
}
