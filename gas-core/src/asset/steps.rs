//! Lists of steps: variables, conditions and loops.

use super::report::listed;
use super::scope::{Block, Place, Scope, Typed};
use super::shapes::Fields;
use super::tree::{Item, Word};
use super::{Compiler, Hint, actions, script, signals, waits};
use crate::diagnostic::Span;
use crate::formula::{Context, Node, Type, Variable};
use crate::library::{Area, Commit, Kind, Pc, Program, Selection, SignalKind, Step};
use crate::limits;

/// Steps that only direct others, which even a `LocalOnly` ability may take.
const FLOW: [&str; 9] = ["Set", "If", "Choose", "Repeat", "ForEach", "Break", "Call", "End", "Cancel"];
const PAYMENTS: [&str; 4] = ["Commit", "CommitCost", "CommitCooldown", "Pay"];
const INTERCEPTIONS: [&str; 3] = ["TagEvent", "Refuse", "Redirect"];

impl Compiler<'_> {
    pub(super) fn pc(&self) -> Pc {
        self.out.steps.len() as Pc
    }

    pub(super) fn push(&mut self, step: Step) -> Pc {
        self.out.steps.push(step);
        self.pc() - 1
    }

    /// Points the step at `from` to the next one to be pushed.
    pub(super) fn land(&mut self, from: Pc) {
        let here = self.pc();
        match &mut self.out.steps[from as usize] {
            Step::Jump(to)
            | Step::JumpUnless { to, .. }
            | Step::NextPass { exit: to, .. }
            | Step::NextActor { exit: to, .. }
            | Step::ForEach { otherwise: to, .. }
            | Step::Fork { join: to, .. } => *to = here,
            _ => unreachable!("only these go elsewhere"),
        }
    }

    /// The steps from `first` on, and the locals of the scope, are those of this definition.
    pub(super) fn close_program(&mut self, kind: Kind, name: &str, first: Pc) {
        let Scope { digests, locals, .. } = std::mem::take(&mut self.scope);
        let stops = (first..self.pc()).filter(|&pc| self.out.steps[pc as usize].is_stop()).collect();
        self.out.program_places.insert((kind, name.into()), self.out.programs.len());
        let slots = locals.iter().map(|local| local.name.clone()).zip(0..).collect();
        let steps = first..self.pc();
        self.out.programs.push(Program {
            kind,
            name: name.into(),
            steps,
            digests,
            locals,
            slots,
            stops,
            is_secretive: false,
        });
    }

    /// A list of steps that is begun by itself. `None` if it is empty.
    pub(super) fn block(&mut self, list: Option<&Item>, block: Block) -> Option<Pc> {
        self.report.list(list).first()?;
        if self.scope.nesting == 0 {
            self.note_steps(list?);
        }
        let (start, variables) = (self.pc(), self.scope.variables.len());
        let outer = (std::mem::replace(&mut self.scope.block, block), std::mem::take(&mut self.scope.loops));
        self.steps(list);
        self.push(Step::Finish);
        (self.scope.block, self.scope.loops) = outer;
        // A run's hooks go on with its locals; all other steps have their own.
        if block == Block::Projectile || !self.scope.is_ability() {
            self.scope.variables.truncate(variables);
        }
        Some(start)
    }

    /// Returns the `End`, `Cancel` or `Break` that the steps always come to, if they do.
    pub(super) fn steps(&mut self, list: Option<&Item>) -> Option<Word> {
        let items = self.report.list(list);
        if self.scope.nesting >= limits::STEP_NESTING {
            let message = format!(
                "with its routines written out, this is nested deeper than the limit of {}",
                limits::STEP_NESTING
            );
            self.report.outermost_error(list?.span, message);
            return None;
        }
        self.scope.nesting += 1;
        let mut last: Option<Word> = None;
        for item in items {
            if !self.report.has_room_for(1, item.span) {
                break;
            }
            if let Some(end) = last.take() {
                let problem =
                    self.report.error(item.span, format!("this step comes after `{}`, so it never runs", end.text));
                problem.note("the steps stop here", end.span);
            }
            let first = self.pc();
            last = self.step(item);
            if first < self.pc() {
                self.report.seen.step(list?.span, item.span, (self.scope.place != Place::Unused).then_some(first));
            }
        }
        self.scope.nesting -= 1;
        last
    }

    fn step(&mut self, item: &Item) -> Option<Word> {
        let all = [&FLOW[..], &PAYMENTS, &INTERCEPTIONS, &actions::NAMES, &waits::NAMES, &script::NAMES].concat();
        let name = self.report.variant(item, "step", &all)?;
        let word = item.tag()?;
        let shows_only = FLOW.contains(&name) || waits::NAMES.contains(&name) || matches!(name, "Cue" | "Guide");
        if matches!(self.scope.place, Place::Ability { local_only: true, .. }) && !shows_only {
            self.report.error(
                word.span,
                format!("a `LocalOnly` ability has nothing but cues, waits and flow, so it cannot `{name}`"),
            );
            return None;
        }
        match name {
            "Set" => self.set_step(item),
            "If" => self.if_step(item),
            "Choose" => self.choose(item),
            "Repeat" => self.repeat(item),
            "ForEach" => self.for_each(item),
            "Call" => return self.call_routine(item),
            "Break" | "End" | "Cancel" => {
                self.report.arguments::<0>(item, name);
                self.ending_step(name, word.span);
                return Some(word.clone());
            }
            _ if PAYMENTS.contains(&name) => self.payment(name, item, word.span),
            _ if INTERCEPTIONS.contains(&name) => self.interception(name, item, word.span),
            _ if script::NAMES.contains(&name) || (name == "Wait" && self.scope.place == Place::Script) => {
                self.script_step(name, item, word.span);
            }
            _ if waits::NAMES.contains(&name) => self.wait_step(name, item, word.span),
            _ => self.action(name, item),
        }
        None
    }

    fn ending_step(&mut self, name: &str, span: Span) {
        let scope = &self.scope;
        let (step, mistake) = match (name, scope.loops.last()) {
            ("Break", Some(&head)) => (Step::Break { head }, None),
            ("Break", None) => (Step::Finish, Some("`Break` is not inside a loop's `steps`".into())),
            ("End", _) if scope.is_effect() || scope.is_ability() || scope.block == Block::Projectile => {
                (Step::End, None)
            }
            ("End", _) => {
                (Step::End, Some(format!("there is no run or effect for `End` to end in {}", scope.described())))
            }
            _ if scope.is_ability() && scope.block == Block::Main => (Step::Cancel, None),
            _ => (Step::Cancel, Some("`Cancel` can stand only in an ability's `steps`; elsewhere use `End`".into())),
        };
        if let Some(message) = mistake.filter(|_: &String| scope.place != Place::Unused) {
            self.report.error(span, message);
        }
        self.push(step);
    }

    fn payment(&mut self, name: &str, item: &Item, span: Span) {
        if !self.scope.is_ability() || self.scope.block == Block::Projectile {
            self.report.error(span, format!("`{name}` needs a run, so it can stand only in an ability's own steps"));
        }
        if name == "Pay" {
            let Some([costs]) = self.report.arguments(item, "Pay({\"Mana\": 25})") else { return };
            let costs = self.costs(Some(costs));
            self.push(Step::Pay(costs));
            return;
        }
        self.report.arguments::<0>(item, name);
        let parts = Commit { cost: name != "CommitCooldown", cooldown: name != "CommitCost" };
        self.scope.found.commits.cost |= parts.cost;
        self.scope.found.commits.cooldown |= parts.cooldown;
        self.push(Step::Commit(parts));
    }

    /// Reports `what` unless this is a reaction to one of `signals`.
    fn require_reaction_to(&mut self, what: &str, signals: &[SignalKind], span: Span) {
        let fits = matches!(self.scope.block, Block::Reaction(when) if signals.contains(&when.kind));
        if !fits && self.scope.place != Place::Unused && self.scope.block != Block::ReactionToAnything {
            let names: Vec<&str> = signals.iter().map(|&kind| signals::name_of(kind)).collect();
            self.report.error(span, format!("{what} only in a reaction to {}", listed(names)));
        }
    }

    fn interception(&mut self, name: &str, item: &Item, span: Span) {
        use SignalKind::{Incoming, IncomingEffect, Outgoing, OutgoingEffect};
        if name == "Redirect" {
            self.require_reaction_to("`Redirect` can stand", &[OutgoingEffect, IncomingEffect], span);
            let fields = self.step_fields(item, &["to", "source"]);
            let (to, source) =
                (self.required(&fields, "to", Type::Actor), self.optional(&fields, "source", Type::Actor));
            let source = source.unwrap_or_else(|| self.implied(Node::Context(Context::This), span));
            self.push(Step::Redirect { to, source });
            return;
        }
        self.require_reaction_to(
            &format!("`{name}` can stand"),
            &[Outgoing, Incoming, OutgoingEffect, IncomingEffect],
            span,
        );
        if name == "Refuse" {
            self.report.arguments::<0>(item, name);
            self.push(Step::Refuse);
        } else if let Some(tag) = self.report.arguments(item, "TagEvent(\"Tag\")").and_then(|[tag]| self.tag(tag)) {
            if let Block::Reaction(when) = self.scope.block
                && !when.kind.is_about_attribute()
            {
                for (effect, _) in self.out.effects.iter().filter(|(_, effect)| effect.matched_by.contains(when.tag()))
                {
                    self.applied_tags.entry(effect).or_default().add(&self.out.tags[tag].lineage);
                }
            }
            self.push(Step::TagEvent(tag));
        }
    }

    fn set_step(&mut self, item: &Item) {
        let Some([name, value]) = self.report.arguments(item, "Set(\"name\", value)") else { return };
        let Some(name) = self.report.text(name) else { return };
        if let Some(field) = name.text.strip_prefix("event.") {
            return self.set_event(field, &name, value);
        }
        let typed = self.any_value(value);
        self.report.seen.set(&name);
        self.assign(&name, typed);
    }

    /// Sets a variable, which is declared if it is new.
    pub(super) fn assign(&mut self, name: &Word, typed: Typed) {
        self.note_variable(name);
        let existing = self.scope.find(&name.text).map(|binding| (binding.variable, binding.value));
        let (variable, kind) = match existing {
            Some((Some(variable), current)) => {
                if let Some(parameter) = current.parameter.filter(|_| typed.kind != current.kind) {
                    self.hint(parameter, Hint { kind: typed.kind, from_apply: false });
                }
                if !typed.kind.fits(current.kind) && typed.parameter.is_none() {
                    let (holds, given) = (current.kind.described(), typed.kind.described());
                    let message = format!("`{}` holds {holds}, so it cannot be `Set` to {given}", name.text);
                    self.report.error(typed.span, message).note("its type comes from here", current.span);
                    return;
                }
                (variable, current.kind)
            }
            Some((None, _)) => {
                self.report.error(name.span, format!("`{}` cannot be `Set`", name.text));
                return;
            }
            None if self.catalog.attributes.contains_key(&name.text) => {
                let problem =
                    self.report.error(name.span, format!("`{}` is an attribute, so it cannot be `Set`", name.text));
                problem.help("change it with `Modify`");
                return;
            }
            None if self.check_variable_name(name) => (self.declare(name, typed.kind), typed.kind),
            None => return,
        };
        let typed = Typed { node: self.expect(typed, kind), ..typed };
        let value = self.finish(typed);
        if let Variable::Local(slot) = variable {
            self.scope.found.written.insert(slot);
        }
        match variable {
            Variable::Local(slot) if slot < self.scope.kept && self.scope.block != Block::Projectile => {
                self.push(Step::SetKept { slot, value, kind })
            }
            _ => self.push(Step::Set { variable, value, kind }),
        };
    }

    /// Makes a new local variable.
    pub(super) fn declare(&mut self, name: &Word, kind: Type) -> Variable {
        let variable = Variable::Local(self.scope.new_locals([(&name.text, kind)]));
        let binding = self.binding(name, variable, kind, true);
        self.scope.variables.push(binding);
        variable
    }

    fn set_event(&mut self, field: &str, name: &Word, value: &Item) {
        use SignalKind::{Incoming, IncomingEffect, Outgoing, OutgoingEffect};
        let value = self.value(value, Type::Number);
        let (step, signals) = match field {
            "amount" => (Step::SetAmount(value), [Outgoing, Incoming]),
            "duration" => (Step::SetDuration(value), [OutgoingEffect, IncomingEffect]),
            _ => {
                let problem = self.report.error(name.span, format!("`{}` cannot be `Set`", name.text));
                problem.help("only `event.amount` and `event.duration` can");
                return;
            }
        };
        self.require_reaction_to(&format!("`{}` can be `Set`", name.text), &signals, name.span);
        self.push(step);
    }

    pub(super) fn step_fields(&mut self, item: &Item, names: &[&'static str]) -> Fields {
        self.report.tagged_fields(item, &item.described(), names)
    }

    fn if_step(&mut self, item: &Item) {
        let fields = self.step_fields(item, &["cond", "then", "else"]);
        let condition = self.required(&fields, "cond", Type::Boolean);
        let test = self.push(Step::JumpUnless { condition, to: 0 });
        if fields.get("else").is_none() {
            self.report.required(&fields, "then");
        }
        self.steps(fields.get("then"));
        self.otherwise(test, &fields);
    }

    /// The first case whose `if` holds, or that has none.
    fn choose(&mut self, item: &Item) {
        let Some([cases]) = self.report.arguments(item, "Choose([(if: .., steps: [..]), ..])") else { return };
        let (mut exits, mut fallback) = (Vec::new(), None);
        for case in self.report.list(Some(cases)) {
            if let Some(fallback) = fallback.take() {
                self.report
                    .error(case.span, "this case of `Choose` is never reached")
                    .note("this one has no `if`", fallback);
            }
            let fields = self.report.fields(case, "a case of `Choose`", &["if", "steps"]);
            let test = self
                .optional(&fields, "if", Type::Boolean)
                .map(|condition| self.push(Step::JumpUnless { condition, to: 0 }));
            let steps = self.report.required(&fields, "steps");
            self.steps(steps);
            exits.push(self.push(Step::Jump(0)));
            match test {
                Some(test) => self.land(test),
                None => fallback = Some(case.span).filter(|_| !fields.damaged),
            }
        }
        exits.into_iter().for_each(|exit| self.land(exit));
    }

    /// Compiles `else`, for the step at `test` to go to.
    fn otherwise(&mut self, test: Pc, fields: &Fields) {
        let over = fields.get("else").map(|_| self.push(Step::Jump(0)));
        self.land(test);
        self.steps(fields.get("else"));
        over.into_iter().for_each(|over| self.land(over));
    }

    fn loop_body(&mut self, head: Pc, fields: &Fields) {
        self.scope.loops.push(head);
        self.steps(fields.get("steps"));
        self.scope.loops.pop();
        self.push(Step::Jump(head));
        self.land(head);
    }

    fn repeat(&mut self, item: &Item) {
        let fields = self.step_fields(item, &["steps", "times", "while"]);
        self.report.required(&fields, "steps");
        let index = self.scope.new_locals([("index", Type::Number), ("Repeat.times", Type::Number)]);
        let times = self.optional(&fields, "times", Type::Number);
        self.push(Step::Repeat { index, times });
        self.lexically(|this| {
            this.bind("index", Node::Variable(Variable::Local(index)), Type::Number);
            let condition = this.optional(&fields, "while", Type::Boolean);
            let head = this.push(Step::NextPass { index, condition, exit: 0 });
            this.loop_body(head, &fields);
        });
    }

    fn for_each(&mut self, item: &Item) {
        let fields = self.step_fields(item, &["in", "steps", "if", "order", "limit", "once_each", "as", "else"]);
        if fields.get("else").is_none() {
            self.report.required(&fields, "steps");
        }
        let alias =
            fields.get("as").and_then(|name| self.report.text(name)).filter(|name| self.check_variable_name(name));
        let hidden = alias
            .as_ref()
            .and_then(|alias| Some((alias, self.scope.variables.iter().find(|it| it.name == alias.text)?)));
        if let Some((alias, variable)) = hidden.filter(|_| self.open_calls.is_empty()) {
            self.report
                .error(alias.span, format!("`{}` names something else already", alias.text))
                .note("here", variable.value.span);
        }
        let selection = Selection {
            area: self.report.required(&fields, "in").and_then(|area| self.area(area)).unwrap_or(Area::Everyone),
            filter: self.filter(fields.get("if"), Type::Boolean, alias.as_ref()),
            order: self.filter(fields.get("order"), Type::Number, alias.as_ref()),
            limit: self.optional(&fields, "limit", Type::Number),
            once_each: self.report.is_set(&fields, "once_each"),
        };
        let (index, once_each) =
            (self.scope.new_locals([("index", Type::Number), ("it", Type::Actor)]), selection.once_each);
        let start = self.push(Step::ForEach { index, selection: Box::new(selection), otherwise: 0 });
        self.lexically(|this| {
            this.bind("index", Node::Variable(Variable::Local(index)), Type::Number);
            this.bind_it(alias.as_ref(), Node::Variable(Variable::Local(index + 1)));
            let head = this.push(Step::NextActor { index, once_each, exit: 0 });
            this.loop_body(head, &fields);
        });
        self.otherwise(start, &fields);
    }

    fn area(&mut self, item: &Item) -> Option<Area> {
        let shape = self.report.variant(item, "shape", &["Everyone", "Circle", "Cone", "Line"])?;
        let names: &[&str] = match shape {
            "Circle" => &["center", "radius"],
            "Cone" => &["from", "to", "range", "angle"],
            "Line" => &["from", "to", "width"],
            _ => return self.report.arguments::<0>(item, shape).map(|_| Area::Everyone),
        };
        let fields = self.step_fields(item, names);
        let mut field = |name| match name {
            "center" | "from" | "to" => self.required(&fields, name, Type::Point),
            _ => self.required_size(&fields, name),
        };
        Some(match shape {
            "Circle" => Area::Circle { center: field("center"), radius: field("radius") },
            "Cone" => Area::Cone { from: field("from"), to: field("to"), range: field("range"), angle: field("angle") },
            _ => Area::Line { from: field("from"), to: field("to"), width: field("width") },
        })
    }
}
