//! The steps that wait or branch.

use super::Compiler;
use super::live::Owner;
use super::scope::{Block, Place, Typed};
use super::tree::Item;
use crate::diagnostic::Span;
use crate::formula::{Binary, Formula, Node, Scalar, Type, Variable};
use crate::library::{Instancing, Pc, Step, Wait};
use crate::num::Num;

pub(super) const NAMES: [&str; 10] = [
    "Wait",
    "WaitFor",
    "WaitUntil",
    "WaitPress",
    "WaitRelease",
    "WaitTarget",
    "WaitForever",
    "Race",
    "Parallel",
    "Montage",
];

impl Compiler<'_> {
    pub(super) fn check_may_wait(&mut self, name: &str, span: Span) {
        if !self.scope.is_ability() || self.scope.block != Block::Main {
            let problem =
                self.report.error(span, format!("`{name}` cannot stand here: only an ability's `steps` may wait"));
            problem.help("to do something later, apply a timed effect and use its `on_expire`");
        } else if matches!(self.scope.place, Place::Ability { instancing: Instancing::NonInstanced, .. }) {
            self.report
                .error(span, format!("a `NonInstanced` ability may not wait, so it cannot `{name}`"))
                .help("use `PerActor` or `PerExecution`");
        }
    }

    pub(super) fn wait_step(&mut self, name: &str, item: &Item, span: Span) {
        self.check_may_wait(name, span);
        let wait = match name {
            "Wait" => self
                .report
                .arguments(item, "Wait(seconds)")
                .map(|[seconds]| Wait::Seconds(self.value(seconds, Type::Number))),
            "WaitFor" => {
                let when =
                    self.report.arguments(item, "WaitFor(signal)").and_then(|[signal]| self.signal(signal, false));
                self.scope.found.awaited |= when.iter().map(|when| when.interest()).collect();
                when.map(Wait::Signal)
            }
            "WaitUntil" => self.report.arguments(item, "WaitUntil(\"condition\")").map(|[condition]| {
                self.scope.found.has_conditions = true;
                let owner = if let Place::Ability { ability, .. } = self.scope.place {
                    Owner::Run(ability)
                } else {
                    Owner::Move
                };
                Wait::Condition(self.live_value(condition, Type::Boolean, owner))
            }),
            "Race" | "Parallel" => return self.branches(name, item),
            "Montage" => return self.montage(item),
            _ => self.report.arguments::<0>(item, name).map(|_| match name {
                "WaitPress" => Wait::Press,
                "WaitRelease" => Wait::Release,
                "WaitTarget" => Wait::Target,
                _ => Wait::Forever,
            }),
        };
        self.scope.found.waits_for_target |= name == "WaitTarget";
        wait.map(|wait| self.push(Step::Wait(wait)));
    }

    /// Compiles one branch for each of `sources`.
    fn fork<T>(&mut self, race: bool, sources: impl IntoIterator<Item = T>, mut branch: impl FnMut(&mut Self, T)) {
        let fork = self.push(Step::Finish);
        let start = |source| {
            let start = self.pc();
            branch(self, source);
            self.push(Step::Join { fork });
            start
        };
        let branches: Vec<Pc> = sources.into_iter().map(start).collect();
        self.out.steps[fork as usize] = Step::Fork { race, branches, join: self.pc() };
    }

    fn branches(&mut self, name: &str, item: &Item) {
        let Some([list]) = self.report.arguments(item, &format!("{name}([[..], [..]])")) else { return };
        let branches = self.report.list(Some(list));
        if branches.is_empty() && !self.report.has_error_in(list.span) {
            self.report.error(item.span, format!("`{name}` needs at least one branch"));
        }
        self.fork(name == "Race", branches, |this, branch| _ = this.steps(Some(branch)));
    }

    /// Keeps a value in a new local, so that it is worked out once.
    fn once(&mut self, name: &str, value: Formula) -> Formula {
        if self.constant_of(value.root).is_some() {
            return value;
        }
        let variable = Variable::Local(self.scope.new_locals([(name, Type::Number)]));
        self.push(Step::Set { variable, value, kind: Type::Number });
        Formula { root: self.out.nodes.push(Node::Variable(variable)), ..value }
    }

    /// A montage is a lasting cue around a `Parallel`: a branch for each notify, and a last one for its own length.
    fn montage(&mut self, item: &Item) {
        let fields = self.step_fields(item, &["cue", "length", "rate", "notifies"]);
        let cue = self.report.required(&fields, "cue").and_then(|cue| self.tag(cue));
        let length = self.required_size(&fields, "length");
        let rate = self.optional(&fields, "rate", Type::Number);
        self.check_constant(rate, |rate| rate > Num::ZERO, "`rate` must be above 0");
        let (length, rate) = (self.once("Montage.length", length), rate.map(|rate| self.once("Montage.rate", rate)));
        let longest = self
            .constant_of(length.root)
            .filter(|_| fields.get("length").is_some_and(|it| !self.report.has_error_in(it.span)));
        let longest = longest.map_or(Num::MAX, Scalar::number);
        let notifies = self.report.numbered(fields.get("notifies"));
        for &(time, span, _) in notifies.iter().filter(|notify| !(Num::ZERO..=longest).contains(&notify.0)) {
            self.report.error(span, format!("the notify at {time} is outside the montage's `length`"));
        }
        let start = self.push(cue.map_or(Step::Finish, Step::StartMontage));
        let operate = |this: &mut Self, operator, a: Formula, b: Formula| {
            let Typed { node, .. } = this.typed(Node::Binary(operator, a.root, b.root), Type::Unknown, item.span);
            Formula { root: node, ..b }
        };
        let wait = |this: &mut Self, time: Formula| {
            let seconds = rate.map_or(time, |rate| operate(this, Binary::Divide, time, rate));
            this.push(Step::Wait(Wait::Seconds(seconds)));
        };
        self.fork(false, notifies.into_iter().map(Some).chain([None]), |this, notify| {
            let Some((time, span, steps)) = notify else {
                wait(this, length);
                this.push(Step::EndMontage { start });
                return;
            };
            let time = this.implied(Node::Constant(time.into()), span);
            let condition = operate(this, Binary::AtMost, time, length);
            let test = this.push(Step::JumpUnless { condition, to: 0 });
            wait(this, time);
            this.steps(Some(steps));
            this.land(test);
        });
    }
}
