//! Functions and routines as definitions. Their bodies are checked wherever they are used.

use super::Compiler;
use super::calls::is_reserved_function;
use super::catalog::Entry;
use super::scope::{BUILT_IN_NAMES, Place, Scope};
use crate::formula::{Type, Variable};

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
            [(&catalog.routines, "routine", "steps"), (&catalog.functions, "function", "value")]
        {
            for Entry { name, fields, .. } in section.values() {
                self.scope = Scope::new(Place::Unused);
                for param in self.report.words(fields.get("params")) {
                    self.check_new_variable(&param);
                    let binding = self.binding(&param, Variable::Local(0), Type::Unknown, true);
                    self.scope.lexical.push(binding);
                }
                let used = if kind == "routine" { &self.used_routines } else { &self.used_functions };
                let Some(body) = self.report.required(fields, body).filter(|_| !used.contains(&name.text)) else {
                    continue;
                };
                self.written_out(name, kind, Vec::new(), |this| match kind {
                    "routine" => _ = this.steps(Some(body)),
                    _ => _ = this.any_value(body),
                });
            }
        }
    }
}
