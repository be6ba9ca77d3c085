//! Scenarios, and the steps that only their scripts have.

use super::catalog::Entry;
use super::formula::{Progress, Text};
use super::inherit::extend;
use super::scope::{Block, Place, Scope};
use super::shapes::Fields;
use super::tree::{Item, Shape};
use super::{Compiler, archetypes};
use crate::diagnostic::Span;
use crate::formula::syntax::{Expression, Form, Operator, Reference};
use crate::formula::{Type, Unary, Variable};
use crate::geometry::Point;
use crate::library::{CastMember, Comparison, Kind, REFUSALS, ScenarioDef, ScriptStep, Step};
use crate::num::Num;

pub(super) const NAMES: [&str; 10] =
    ["FinishTask", "At", "Press", "Release", "Aim", "Stop", "Expect", "ExpectRefused", "ExpectAccepted", "Measure"];

impl Compiler<'_> {
    pub(super) fn scenario(&mut self, Entry { name, fields, text, .. }: &Entry) -> ScenarioDef {
        self.scope = Scope::new(Place::Script);
        let (mut actors, first) = (Vec::new(), self.pc());
        for (name, item) in self.report.entries(fields.get("actors")) {
            self.check_variable_name(&name);
            let variable = Variable::Local(self.scope.new_locals([(&name.text, Type::Actor)]));
            let binding = self.binding(&name, variable, Type::Actor, false);
            self.scope.variables.push(binding);
            actors.push(self.cast_member(&name.text, item));
        }
        let seed = fields.get("seed").and_then(|item| {
            let seed = if let Shape::Number(text) = &item.shape { text.replace('_', "").parse().ok() } else { None };
            if seed.is_none() {
                self.report.expected(item, "a `seed`, which is a whole number from 0");
            }
            seed
        });
        let mut rolls = Vec::new();
        for item in self.report.list(fields.get("rolls")) {
            let roll = self.report.number(item).unwrap_or_default();
            if !(Num::ZERO..Num::ONE).contains(&roll) {
                self.report.error(
                    item.span,
                    format!("each of the `rolls` is from 0 up to, but not including, 1, unlike {roll}"),
                );
            }
            rolls.push(roll);
        }
        let stand_ins = self.stand_ins(fields.get("stand_ins"));
        let script = self.block(fields.get("script"), Block::Main);
        let (name, site, expects_faults) =
            (name.text.to_string(), self.site(name.span), self.scope.found.expects_faults);
        self.close_program(Kind::Scenario, &name, first);
        ScenarioDef {
            name,
            site,
            text: *text,
            actors,
            script,
            seed: seed.unwrap_or(0),
            rolls,
            stand_ins,
            expects_faults,
            featured: self.report.is_set(fields, "featured"),
        }
    }

    fn cast_member(&mut self, name: &str, item: &Item) -> CastMember {
        let own = self.report.fields(
            item,
            "an actor",
            &[&["archetype", "position", "description"], archetypes::FIELDS].concat(),
        );
        let archetype = own.get("archetype").and_then(|archetype| self.archetype(archetype));
        let fields = match archetype {
            Some(id) => extend(&self.catalog.archetypes[self.catalog.names.archetypes.name(id)].fields, &own, true),
            None => Fields { damaged: own.damaged || own.get("archetype").is_some(), ..own },
        };
        let position = fields.get("position").map_or(Point::ORIGIN, |position| self.position(position));
        CastMember { name: name.to_owned(), archetype, definition: self.compile_archetype(&fields), position }
    }

    pub(super) fn script_step(&mut self, name: &str, item: &Item, span: Span) {
        if !self.scope.is_script() || self.scope.block != Block::Main {
            let problem = self.report.error(span, format!("`{name}` can stand only in a scenario's `script`"));
            if name == "Press" {
                problem.help("start an ability with `Activate`");
            }
            return;
        }
        let step = match name {
            "At" => {
                self.report.arguments(item, "At(time)").map(|[time]| ScriptStep::At(self.value(time, Type::Number)))
            }
            "Wait" => {
                self.report.arguments(item, "Wait(seconds)").map(|[it]| ScriptStep::Wait(self.value(it, Type::Number)))
            }
            "Expect" => {
                self.report.arguments(item, "Expect(\"condition\")").map(|[condition]| self.expectation(condition))
            }
            "ExpectAccepted" => self
                .report
                .arguments::<0>(item, name)
                .map(|_| ScriptStep::ExpectOutcome { refusal: None, site: self.site(item.span) }),
            "ExpectRefused" => self.report.arguments(item, "ExpectRefused(Reason)").map(|[reason]| {
                let refusal = self.report.choice(Some(reason), "refusal", &REFUSALS.map(|name| (name, name)));
                ScriptStep::ExpectOutcome { refusal, site: self.site(item.span) }
            }),
            "Measure" => self.report.arguments(item, "Measure(\"name\", value)").and_then(|[name, value]| {
                Some(ScriptStep::Measure {
                    value: self.value(value, Type::Number),
                    name: self.report.text(name)?.text.to_string(),
                })
            }),
            "FinishTask" => self.finish_task(item),
            _ => self.input(name, item),
        };
        step.map(|step| self.push(Step::Script(Box::new(step))));
    }

    fn input(&mut self, name: &str, item: &Item) -> Option<ScriptStep> {
        let all = ["ability", "by", "target", "at"];
        let fields = self.step_fields(
            item,
            if name == "Press" {
                &all
            } else if name == "Aim" {
                &all[1..]
            } else {
                &all[..2]
            },
        );
        let (by, aim) = (self.required(&fields, "by", Type::Actor), self.aim_fields(&fields));
        Some(match name {
            "Aim" => ScriptStep::Aim { by, aim },
            "Press" => ScriptStep::Press { ability: self.ability_field(&fields)?, by, aim },
            "Release" => ScriptStep::Release { ability: self.ability_field(&fields)?, by },
            _ => ScriptStep::Stop { ability: self.ability_field(&fields)?, by },
        })
    }

    fn expectation(&mut self, item: &Item) -> ScriptStep {
        self.scope.found.reads_faults = false;
        let (condition, mut comparisons) = (self.value(item, Type::Boolean), Vec::new());
        self.scope.found.expects_faults |= self.scope.found.reads_faults;
        if let Some((expression, text)) = self.parse(item) {
            self.find_comparisons(&expression, text, &mut comparisons);
        }
        ScriptStep::Expect { condition, comparisons }
    }

    fn find_comparisons(&mut self, expression: &Expression, text: Text, found: &mut Vec<Comparison>) {
        let sides = match &expression.form {
            Form::Unary(Unary::Not, inner) => return self.find_comparisons(inner, text, found),
            Form::Binary(Operator::And | Operator::Or, left, right) => {
                return [left, right].into_iter().for_each(|side| self.find_comparisons(side, text, found));
            }
            Form::Binary(_, left, right) => [&**left, &**right],
            Form::Name(Reference { name, arguments: Some(sides), of: None, .. })
                if name == "near" && sides.len() == 2 =>
            {
                [&sides[0], &sides[1]]
            }
            _ => return,
        };
        let sides = sides.map(|side| {
            self.progress = Progress::default();
            let typed = self.expression(side, text);
            (self.finish(typed), typed.kind)
        });
        found.push(Comparison { site: self.site(text.span(&expression.range)), sides });
    }
}
