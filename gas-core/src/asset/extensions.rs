//! Declarations of extensions, their uses, and what stands in for them in a scenario.

use std::collections::BTreeMap;

use super::Compiler;
use super::catalog::Entry;
use super::formula::{Progress, Text};
use super::scope::{Binding, Place, Scope, Typed};
use super::shapes::Fields;
use super::tree::{Item, Word};
use crate::diagnostic::Span;
use crate::formula::syntax::Expression;
use crate::formula::{Formula, Node, Type, Variable};
use crate::id::ExtensionIx;
use crate::library::{ExtensionDef, ExtensionKind, ExtensionStep, ExtensionUse, Kind, ScriptStep, Step, Wait};
use crate::limits;

pub(super) const FIELDS: &[&str] = &["kind", "params", "returns", "stand_in"];

type Params = Vec<(Word, Type)>;

const TYPES: [(&str, Type); 6] = [
    ("Number", Type::Number),
    ("Boolean", Type::Boolean),
    ("Actor", Type::Actor),
    ("Point", Type::Point),
    ("Effect", Type::Effect),
    ("Ability", Type::Ability),
];

impl<'c> Compiler<'c> {
    pub(super) fn declare_extension(&mut self, Entry { fields, .. }: &Entry) -> ExtensionDef {
        use ExtensionKind::{Function, Step, Task};
        let report = &mut self.report;
        let named = report.required(fields, "kind");
        let kind = report.choice(named, "`kind`", &[("Function", Function), ("Step", Step), ("Task", Task)]);
        let entries = report.entries(fields.get("params"));
        if let Some((name, _)) = entries.get(limits::EXTENSION_PARAMS) {
            report.error(name.span, format!("an extension has at most {} `params`", limits::EXTENSION_PARAMS));
        }
        let mut type_of = |item| report.choice(Some(item), "type", &TYPES).unwrap_or(Type::Unknown);
        let params = entries.iter().map(|entry| type_of(entry.1)).collect();
        let returns = fields.get("returns").map(type_of);
        match kind {
            Some(Function) => _ = report.required(fields, "returns"),
            Some(Step) => {
                report.forbid(fields, &["returns"], "cannot act on a step; only a function or a task has a result")
            }
            _ => {}
        }
        if let Some((name, _)) = entries.iter().find(|entry| kind == Some(Task) && &*entry.0.text == "result") {
            report.error(name.span, "`result` is what a task's stand-in sets, so it cannot name a parameter");
        }
        entries.iter().for_each(|(name, _)| _ = self.check_variable_name(name));
        ExtensionDef { kind: kind.unwrap_or_default(), params, returns }
    }

    /// With its entry, and the name and type of each parameter. `None`, after a report, if it is of another kind.
    fn extension_of(&mut self, name: &Word, kinds: &[ExtensionKind]) -> Option<(ExtensionIx, &'c Fields, Params)> {
        let extension = self.extension_named(name)?;
        let (fields, definition) = (&self.catalog.extensions[&name.text].fields, &self.out.extensions[extension]);
        if !kinds.contains(&definition.kind) {
            let usage = match definition.kind {
                ExtensionKind::Function => format!("use it in a formula, as `{}(..)`", name.text),
                _ => format!("take it with `Call(extension: \"{}\")`", name.text),
            };
            let sound = fields.get("kind").is_some_and(|kind| !self.report.has_error_in(kind.span));
            let message = format!("`{}` is a {}, so it cannot stand here", name.text, definition.kind.noun());
            sound.then(|| self.report.error(name.span, message).help(usage));
            return None;
        }
        let names = self.report.entries(fields.get("params")).into_iter().map(|entry| entry.0);
        Some((extension, fields, names.zip(definition.params.iter().copied()).collect()))
    }

    /// Its arguments are in reach as the next ones of the formula.
    fn function_stand_in(&mut self, name: &Word, params: &[(Word, Type)], body: &Item, returns: Type) -> Option<Typed> {
        let first = self.progress.arguments;
        let bind =
            |(nth, (param, kind)): (u32, &(Word, Type))| self.binding(param, Variable::Argument(nth), *kind, false);
        let bindings = (first..).zip(params).map(bind).collect();
        self.progress.arguments += params.len() as u32;
        let typed = self.written_out(name, Kind::Extension, bindings, |this| {
            let typed = this.item(body);
            Typed { node: this.expect(typed, returns), kind: returns, ..typed }
        });
        self.progress.arguments = first;
        typed
    }

    pub(super) fn call_extension(&mut self, name: &Word, arguments: &[Expression], text: Text, span: Span) -> Typed {
        let Some((extension, fields, params)) = self.extension_of(name, &[ExtensionKind::Function]) else {
            return self.broken(span);
        };
        if params.len() != arguments.len() {
            let shape = params.iter().map(|param| &*param.0.text).collect::<Vec<_>>().join(", ");
            return self.mistake(span, format!("`{0}` is written `{0}({shape})`", name.text));
        } else if self.in_scenario_stand_in {
            return self.mistake(span, "a scenario's stand-in cannot use an extension");
        }
        self.forbid_in_live("an extension", span);
        self.used_extensions.insert(extension);
        let (first, returns) =
            (self.progress.arguments, self.out.extensions[extension].returns.unwrap_or(Type::Unknown));
        let mut values = Vec::new();
        for (argument, &(_, kind)) in arguments.iter().zip(&params) {
            let typed = self.expression(argument, text);
            values.push((self.expect(typed, kind), kind));
            self.progress.arguments += 1;
        }
        self.progress.arguments = first;
        let depth = self.progress.depth;
        self.progress.depth += limits::FORMULA_DEPTH / limits::FUNCTION_NESTING + params.len();
        let stand_in = fields.get("stand_in").and_then(|body| self.function_stand_in(name, &params, body, returns));
        self.progress.depth = depth;
        let call =
            self.typed(Node::Extension { extension, first, stand_in: stand_in.map(|it| it.node) }, returns, span);
        let wrap = |body: Typed, (value, kind)| self.typed(Node::Let { value, kind, body: body.node }, returns, span);
        values.into_iter().rev().fold(call, wrap)
    }

    /// `Call(extension, with, as)`.
    pub(super) fn extension_step(&mut self, fields: &Fields, named: &Item) -> Option<()> {
        let name = self.report.text(named)?;
        let (extension, declared, params) = self.extension_of(&name, &[ExtensionKind::Step, ExtensionKind::Task])?;
        let ExtensionDef { kind, returns, .. } = self.out.extensions[extension];
        self.used_extensions.insert(extension);
        // These lay out the waits and locals of a run, so one that is under way cannot outlast a change of them.
        ["kind", "params", "returns"].iter().filter_map(|&it| declared.get(it)).for_each(|it| self.note_steps(it));
        if matches!(self.scope.place, Place::Ability { local_only: true, .. }) {
            self.report
                .error(name.span, "a `LocalOnly` ability changes nothing, so it cannot take an extension's step");
        }
        self.report.seen.given(fields, declared);
        let (call, bindings) = self.extension_locals(extension, &name, &params);
        let names: Vec<&str> = params.iter().map(|param| &*param.0.text).collect();
        for (nth, value) in self.given_values(fields, &name, &names, names.len()) {
            let (slot, kind) = (call.first + nth as u32, params[nth].1);
            let value = self.value(value, kind);
            self.push(Step::Bind { slot, value, kind });
        }
        let result = bindings.get(params.len()).map(|result| result.value);
        if kind == ExtensionKind::Task {
            self.check_may_wait(&name.text, name.span);
        }
        self.extension_body(call, &name, declared, bindings);
        match (fields.get("as").and_then(|name| self.report.text(name)), result.filter(|_| returns.is_some())) {
            (Some(variable), Some(result)) => self.assign(&variable, Typed { span: variable.span, ..result }),
            (Some(_), None) => {
                self.report.forbid(fields, &["as"], &format!("cannot act: `{}` has no result", name.text))
            }
            (None, _) => {}
        }
        Some(())
    }

    /// Makes the locals of one use. A stand-in knows them by the names of the parameters, and `result`.
    fn extension_locals(
        &mut self,
        extension: ExtensionIx,
        name: &Word,
        params: &[(Word, Type)],
    ) -> (ExtensionUse, Vec<Binding>) {
        let ExtensionDef { kind, returns, .. } = self.out.extensions[extension];
        let call = ExtensionUse { extension, first: self.scope.locals.len() as u32 };
        let result = (Word { text: "result".into(), span: name.span }, returns.unwrap_or(Type::Number));
        let mut bindings = Vec::new();
        for (param, kind) in params.iter().chain((kind == ExtensionKind::Task).then_some(&result)) {
            let slot = self.scope.new_locals([(&format!("Call.{}", param.text), *kind)]);
            bindings.push(self.binding(param, Variable::Local(slot), *kind, true));
        }
        if kind == ExtensionKind::Task {
            self.scope.new_locals([("Call.task", Type::Number)]);
        }
        (call, bindings)
    }

    fn extension_body(&mut self, call: ExtensionUse, name: &Word, declared: &Fields, bindings: Vec<Binding>) {
        let (step, is_task) =
            (self.push(Step::Finish), self.out.extensions[call.extension].kind == ExtensionKind::Task);
        let past_wait = declared.get("stand_in").and_then(|steps| {
            self.note_steps(steps);
            self.written_out(name, Kind::Extension, bindings, |this| this.steps(Some(steps)));
            is_task.then(|| self.push(Step::Jump(0)))
        });
        self.out.steps[step as usize] = Step::Extension(ExtensionStep { call, over: self.pc() });
        if is_task {
            self.push(Step::Wait(Wait::Task(call)));
        }
        past_wait.into_iter().for_each(|jump| self.land(jump));
    }

    /// A scenario's `stand_ins`, in the scope of its script.
    pub(super) fn stand_ins(&mut self, map: Option<&Item>) -> BTreeMap<ExtensionIx, Formula> {
        self.in_scenario_stand_in = true;
        let entries = self.report.entries(map).into_iter();
        let stand_ins = entries
            .filter_map(|(name, body)| {
                let (extension, _, params) = self.extension_of(&name, &[ExtensionKind::Function])?;
                self.progress = Progress::default();
                let typed = self.function_stand_in(&name, &params, body, self.out.extensions[extension].returns?)?;
                Some((extension, self.finish(typed)))
            })
            .collect();
        self.in_scenario_stand_in = false;
        stand_ins
    }

    pub(super) fn finish_task(&mut self, item: &Item) -> Option<ScriptStep> {
        let fields = self.step_fields(item, &["extension", "by", "result"]);
        let by = self.required(&fields, "by", Type::Actor);
        let name = self.report.required(&fields, "extension").and_then(|name| self.report.text(name))?;
        let (extension, ..) = self.extension_of(&name, &[ExtensionKind::Task])?;
        let returns = self.out.extensions[extension].returns;
        if returns.is_none() {
            self.report.forbid(&fields, &["result"], &format!("cannot act: `{}` has none", name.text));
        }
        Some(ScriptStep::FinishTask {
            extension,
            by,
            result: returns.map(|kind| (self.required(&fields, "result", kind), kind)),
        })
    }

    /// One that nothing uses has its stand-in checked as far as that can be done without a caller.
    pub(super) fn check_unused_extensions(&mut self) {
        let (catalog, all) = (self.catalog, [ExtensionKind::Function, ExtensionKind::Step, ExtensionKind::Task]);
        for (extension, entry) in catalog.names.extensions.iter().map(|it| it.0).zip(catalog.extensions.values()) {
            let Some(body) = entry.fields.get("stand_in").filter(|_| !self.used_extensions.contains(&extension)) else {
                continue;
            };
            let Some((_, fields, params)) = self.extension_of(&entry.name, &all) else { continue };
            (self.scope, self.progress) = (Scope::new(Place::Unused), Progress::default());
            match self.out.extensions[extension] {
                ExtensionDef { kind: ExtensionKind::Function, returns, .. } => {
                    self.function_stand_in(&entry.name, &params, body, returns.unwrap_or(Type::Unknown));
                }
                _ => {
                    let (call, bindings) = self.extension_locals(extension, &entry.name, &params);
                    self.extension_body(call, &entry.name, fields, bindings);
                }
            }
        }
    }
}
