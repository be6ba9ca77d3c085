//! A library's own curves, functions and routines. A body is written out, and checked, wherever it is called.

use super::Compiler;
use super::calls::is_reserved_function;
use super::catalog::Entry;
use super::formula::Text;
use super::scope::{BUILT_IN_NAMES, Binding, Place, Scope, Typed};
use super::shapes::Fields;
use super::tree::{Item, Word};
use crate::diagnostic::Span;
use crate::formula::syntax::Expression;
use crate::formula::{Context, Node, Type, Variable};
use crate::id::{CurveIx, Id};
use crate::library::{Kind, Step};
use crate::limits;

impl Compiler<'_> {
    pub(super) fn check_callable_names(&mut self) {
        let catalog = self.catalog;
        let (functions, curves) =
            (catalog.functions.values().map(|it| (it, true)), catalog.curves.values().map(|it| (it, false)));
        for Entry { name, .. } in catalog.extensions.values() {
            let text = &*name.text;
            if is_reserved_function(text) || catalog.functions.contains_key(text) || catalog.curves.contains_key(text) {
                self.report.error(
                    name.span,
                    format!("`{text}` is a function or a curve already, so it cannot name an extension"),
                );
            }
        }
        for (Entry { name, .. }, is_function) in functions.chain(curves) {
            let taken_by = match &*name.text {
                text if is_reserved_function(text) || BUILT_IN_NAMES.contains(&text) => "built in",
                text if is_function && catalog.curves.contains_key(text) => "a curve",
                text if is_function && catalog.attributes.contains_key(text) => "an attribute",
                _ => continue,
            };
            self.report.error(name.span, format!("`{}` is {taken_by}, so it cannot name anything else", name.text));
        }
    }

    /// Last, when it is known which were used, and which names are variables anywhere.
    pub(super) fn check_callables(&mut self) {
        let catalog = self.catalog;
        for (section, kind, body) in
            [(&catalog.routines, Kind::Routine, "steps"), (&catalog.functions, Kind::Function, "value")]
        {
            for Entry { name, fields, .. } in section.values() {
                self.scope = Scope::new(Place::Unused);
                for param in self.report.words(fields.get("params")) {
                    self.check_new_variable(&param);
                    let binding = self.binding(&param, Variable::Local(0), Type::Unknown, true);
                    self.scope.lexical.push(binding);
                }
                let used = if kind == Kind::Routine { &self.used_routines } else { &self.used_functions };
                let Some(body) = self.report.required(fields, body).filter(|_| !used.contains(&name.text)) else {
                    continue;
                };
                self.written_out(name, kind, Vec::new(), |this| match kind {
                    Kind::Routine => _ = this.steps(Some(body)),
                    _ => _ = this.any_value(body),
                });
            }
        }
    }

    pub(super) fn call_curve(&mut self, name: &Word, arguments: &[Expression], text: Text, span: Span) -> Typed {
        self.report.seen.name(Kind::Curve, name);
        let [x] = arguments else {
            return self.mistake(span, format!("the curve `{0}` is written `{0}(x)`", name.text));
        };
        let x = self.expression(x, text);
        let x = self.expect(x, Type::Number);
        let curve: CurveIx = self.curve_names.id(&name.text).unwrap_or(CurveIx::at(0));
        self.typed(Node::Curve(curve, x), Type::Number, span)
    }

    /// Writes a function's body out in its caller's scope.
    pub(super) fn call_function(&mut self, name: &Word, arguments: &[Expression], text: Text, span: Span) -> Typed {
        let function = &self.catalog.functions[&name.text];
        let params = self.report.words(function.fields.get("params"));
        self.used_functions.insert(name.text.clone());
        self.report.seen.name(Kind::Function, name);
        if params.len() != arguments.len() {
            let shape = params.iter().map(|param| &*param.text).collect::<Vec<_>>().join(", ");
            let shape = if params.is_empty() { shape } else { format!("({shape})") };
            return self.mistake(span, format!("`{0}` is written `{0}{shape}`", name.text));
        }
        let (outer, mut bindings, mut computed) =
            ((self.progress.arguments, self.progress.depth), Vec::new(), Vec::new());
        for (param, argument) in params.iter().zip(arguments) {
            let mut value = self.expression(argument, text);
            // Only what is cheap and always the same may be repeated at each use.
            let node = self.out.nodes[value.node];
            if !matches!(node, Node::Constant(_) | Node::Variable(_) | Node::Event(_) | Node::Context(_))
                || matches!(node, Node::Context(Context::Random))
            {
                computed.push(value);
                value = self.typed(Node::Variable(Variable::Argument(self.progress.arguments)), value.kind, value.span);
                self.progress.arguments += 1;
                self.progress.depth += 1;
            }
            bindings.push(Binding { name: param.text.clone(), declared: param.span, value, variable: None });
        }
        // A call takes far more of the stack here than an operator does.
        self.progress.depth += limits::FORMULA_DEPTH / limits::FUNCTION_NESTING - 1;
        let body = self.written_out(name, Kind::Function, bindings, |this| {
            function.fields.get("value").map(|body| this.item(body))
        });
        (self.progress.arguments, self.progress.depth) = outer;
        let body = body.flatten().unwrap_or_else(|| self.broken(span));
        let wrap = |body: Typed, value: Typed| {
            self.typed(Node::Let { value: value.node, kind: value.kind, body: body.node }, body.kind, span)
        };
        computed.into_iter().rev().fold(body, wrap)
    }

    pub(super) fn call_routine(&mut self, item: &Item) -> Option<Word> {
        let fields = self.step_fields(item, &["routine", "with", "extension", "as"]);
        if let Some(extension) = fields.get("extension") {
            self.report.forbid(&fields, &["routine"], "cannot stand beside `extension`; a `Call` takes one of the two");
            self.extension_step(&fields, extension);
            return None;
        }
        self.report.forbid(&fields, &["as"], "cannot act on a routine, which has no result");
        let name = self.report.required(&fields, "routine").and_then(|name| self.report.text(name))?;
        let Some(routine) = self.catalog.routines.get(&name.text) else {
            self.report.unknown(Kind::Routine.noun(), &name, self.catalog.routines.keys().map(|name| &**name));
            return None;
        };
        self.used_routines.insert(name.text.clone());
        self.report.seen.name(Kind::Routine, &name);
        self.report.seen.given(&fields, &routine.fields);
        let (params, mut bindings) = (self.report.words(routine.fields.get("params")), Vec::new());
        let names: Vec<&str> = params.iter().map(|param| &*param.text).collect();
        for (nth, value) in self.given_values(&fields, &name, &names, names.len()) {
            let typed = self.any_value(value);
            let slot = self.scope.new_locals([(&format!("Call.{}", names[nth]), typed.kind)]);
            let value = self.finish(typed);
            self.push(Step::Bind { slot, value, kind: typed.kind });
            let mut binding = self.binding(&params[nth], Variable::Local(slot), typed.kind, true);
            binding.value.parameter = typed.parameter;
            bindings.push(binding);
        }
        for param in &params {
            if bindings.iter().all(|binding| binding.name != param.text) {
                bindings.push(self.binding(param, Variable::Local(0), Type::Unknown, true));
            }
        }
        routine.fields.get("steps").inspect(|steps| self.note_steps(steps));
        self.written_out(&name, Kind::Routine, bindings, |this| this.steps(routine.fields.get("steps")))?
    }

    /// The entries of a step's `with`, each with its place in `names`, of which the first `needed` must be given.
    pub(super) fn given_values<'f>(
        &mut self,
        fields: &'f Fields,
        of: &Word,
        names: &[&str],
        needed: usize,
    ) -> Vec<(usize, &'f Item)> {
        let entries = self.report.entries(fields.get("with"));
        let mut given = Vec::new();
        for (name, value) in &entries {
            match names.iter().position(|&known| known == &*name.text) {
                Some(nth) => given.push((nth, *value)),
                None => _ = self.report.unknown(&format!("parameter of `{}`", of.text), name, names.iter().copied()),
            }
        }
        let missing = (0..needed).filter(|&nth| given.iter().all(|given| given.0 != nth));
        for name in missing.map(|nth| names[nth]).filter(|_| given.len() == entries.len() && !fields.damaged) {
            let problem = self.report.error(of.span, format!("`{}` needs the parameter `{name}`", of.text));
            problem.help(format!("add `with: {{\"{name}\": ..}}`"));
        }
        given
    }

    /// Does `work` inside a call of a function or routine, unless that would recurse.
    pub(super) fn written_out<T>(
        &mut self,
        name: &Word,
        kind: Kind,
        params: Vec<Binding>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        if let Some(first) = self.open_calls.iter().position(|open| *open == (kind, name.text.clone())) {
            let mut ring: Vec<&str> = self.open_calls[first..].iter().map(|open| &*open.1).collect();
            let mut spans: Vec<Span> =
                self.report.calls[first + 1..].iter().chain([name]).map(|call| call.span).collect();
            // Whichever member the loop was entered by, it is told the same way, and so only once.
            let least = (0..ring.len()).min_by_key(|&at| ring[at]).unwrap_or(0);
            ring.rotate_left(least);
            spans.rotate_left(least);
            let message = format!("the {} `{1}` calls itself: {2} → {1}", kind.noun(), ring[0], ring.join(" → "));
            let problem = self.report.error(spans[0], message);
            (1..ring.len()).for_each(|at| _ = problem.note(format!("`{}` is part of the loop", ring[at]), spans[at]));
            return None;
        }
        self.open_calls.push((kind, name.text.clone()));
        self.report.calls.push(name.clone());
        let result = self.lexically(|this| {
            this.scope.lexical.extend(params);
            work(this)
        });
        self.report.calls.pop();
        self.open_calls.pop();
        Some(result)
    }
}
