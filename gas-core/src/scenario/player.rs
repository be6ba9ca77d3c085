//! Taking a script's steps against a world.

use super::timeline::{Record, Timeline};
use super::{Outcome, PlayOptions};
use crate::diagnostic::{Diagnostic, Location};
use crate::formula::{Formula, Site, Value};
use crate::library::{Comparison, Library, Pc, ScenarioDef, ScriptStep, Step};
use crate::limits;
use crate::num::{Num, SCALE};
use crate::world::{Evaluator, EventKind, Flow, LATEST, Script, World};

struct Player<'l> {
    library: &'l Library,
    scenario: &'l ScenarioDef,
    options: PlayOptions,
    world: World,
    outcome: Outcome,
    due_items: u64,
    stopped: bool,
}

pub(super) fn play(library: &Library, scenario: &ScenarioDef, options: PlayOptions) -> Outcome {
    let mut world = World::with_limits(library, options.seed.unwrap_or(scenario.seed), options.limits);
    let cast = world.sim().stage(scenario).into_iter().zip(scenario.actors.iter().map(|member| member.name.clone()));
    let outcome = Outcome { timeline: Timeline::new(library, cast), failures: Vec::new(), measures: Vec::new() };
    let mut player = Player { library, scenario, options, world, outcome, due_items: 0, stopped: false };
    player.collect();
    let mut next = scenario.script;
    while let Some(pc) = next.filter(|_| !player.stopped) {
        next = player.step(pc);
        player.collect();
    }
    player.outcome
}

impl Player<'_> {
    /// Each step is a command, and so a chain of its own.
    fn step(&mut self, pc: Pc) -> Option<Pc> {
        let mut sim = self.world.sim();
        match (sim.command(|sim| sim.take_step(&Script::frame(), pc)), &self.library.0.steps[pc as usize]) {
            (Flow::Go(next), _) => Some(next),
            (Flow::Driver, &Step::Break { head }) => Some(sim.loop_exit(head)),
            (Flow::Driver, Step::Script(step)) => {
                self.script_step(step);
                Some(pc + 1)
            }
            _ => None,
        }
    }

    fn number(&mut self, formula: Formula) -> Num {
        self.world.sim().number(&Script::frame(), formula)
    }

    fn script_step(&mut self, step: &ScriptStep) {
        let now = self.world.time();
        match *step {
            ScriptStep::At(formula) => match self.number(formula) {
                time if time < now => {
                    self.give_up(formula.site, format!("`At({time})` is in the past: it is {now} s already"))
                }
                time => self.advance_to(time),
            },
            ScriptStep::Wait(formula) => match self.number(formula) {
                seconds if seconds < Num::ZERO => {
                    self.give_up(formula.site, format!("`Wait({seconds})` ends in the past"))
                }
                seconds => self.advance_to(now + seconds),
            },
            ScriptStep::Expect { condition, ref comparisons } => self.expect(condition, comparisons),
            ScriptStep::ExpectOutcome { refusal, site } => self.expect_outcome(refusal, site),
            ScriptStep::Measure { ref name, value } => {
                let value = self.number(value);
                self.outcome.measures.push((name.clone(), value));
                self.record(Record::Measure { time: now, name: name.clone(), value });
            }
            _ => self.world.sim().command(|sim| sim.give_input(step)),
        }
    }

    fn advance_to(&mut self, time: Num) {
        /// Events are collected after this many due items, so that none is dropped however far one step reaches.
        const BATCH: u64 = 16;
        let time = time.min(LATEST);
        while self.world.time() < time && !self.stopped {
            let (until, mut fired) = (self.next_stop().min(time), BATCH);
            while fired == BATCH && !self.stopped {
                fired = self.world.sim().fire_until(until, BATCH);
                self.due_items += fired;
                self.collect();
            }
            if !self.stopped {
                self.world.advance_to(until);
            }
        }
    }

    /// The end of the next tick, if there is a rate.
    fn next_stop(&mut self) -> Num {
        /// Ticks in a row with nothing due are taken one by one up to this many, and otherwise all at once.
        const LONG_SILENCE: u64 = 1000;
        let Some(rate) = self.options.rate else { return Num::MAX };
        let tick_after = |time: Num| {
            let ticks = (time.wide() + 1) as u128 * u128::from(rate.get());
            u64::try_from(ticks.div_ceil(SCALE as u128)).unwrap_or(u64::MAX)
        };
        let (next, busy) = (tick_after(self.world.time()), tick_after(self.world.sim().w.quiet_until()));
        Num::tick_end(if busy > next.saturating_add(LONG_SILENCE) { busy } else { next }, rate)
            .max(self.world.time() + Num::from_millionths(1))
    }

    /// Moves the world's events to the timeline, and checks the limits.
    fn collect(&mut self) {
        let mut faults = Vec::new();
        for event in self.world.drain_events() {
            self.outcome.timeline.learn_names(&event);
            if let (EventKind::Fault(fault), false) = (&event.kind, self.scenario.expects_faults) {
                faults.push((*fault, event.time));
            }
            if !self.options.verdict_only {
                self.outcome.timeline.push(Record::Event(event));
            }
        }
        for (fault, time) in faults {
            let mut failure = self.failure(
                fault.site().unwrap_or(self.scenario.site),
                format!("a fault at {time} s: {}", fault.describe(self.library)),
            );
            failure.help = Some("if it is meant, read `faults()` in an `Expect`".into());
            self.fail(failure);
        }
        if self.due_items + self.world.sim().w.steps_taken > limits::SCENARIO_WORK {
            self.give_up(
                self.scenario.site,
                format!("the scenario passed the limit of {} steps and due items", limits::SCENARIO_WORK),
            );
        } else if self.outcome.timeline.len() > limits::TIMELINE_EVENTS {
            self.give_up(
                self.scenario.site,
                format!("the timeline passed the limit of {} events", limits::TIMELINE_EVENTS),
            );
        }
    }

    fn record(&mut self, record: Record) {
        self.collect();
        if !self.options.verdict_only {
            self.outcome.timeline.push(record);
        }
    }

    fn failure(&self, site: Site, message: String) -> Diagnostic {
        let library = &self.library.0;
        Diagnostic::new(message, Some(Location::new(&library.files, library.sites[site.0 as usize])))
    }

    fn fail(&mut self, failure: Diagnostic) {
        if self.outcome.failures.len() < limits::SCENARIO_FAILURES {
            self.outcome.failures.push(failure);
        }
    }

    fn give_up(&mut self, site: Site, message: String) {
        if !std::mem::replace(&mut self.stopped, true) {
            self.outcome.failures.push(self.failure(site, message));
        }
    }

    fn fail_expectation(&mut self, site: Site, message: String, notes: Vec<String>) {
        let time = self.world.time();
        self.record(Record::Failure { time, expected: self.library.0.text(site), found: notes.join("; ") });
        let notes = notes.into_iter().map(|note| (note, None)).collect();
        self.fail(Diagnostic { notes, ..self.failure(site, format!("{message} at {time} s")) });
    }

    fn expect(&mut self, condition: Formula, comparisons: &[Comparison]) {
        // Looked at first, while any draws that the condition makes are still to come.
        let sim = self.world.sim();
        let frame = Script::frame();
        let mut evaluator = Evaluator::new(sim.lib, sim.w, &frame);
        let sides: Vec<[Value; 2]> =
            comparisons.iter().map(|it| it.sides.map(|(side, kind)| evaluator.value(side.root, kind))).collect();

        if self.world.sim().holds(&Script::frame(), Some(condition)) {
            return;
        }
        self.collect();
        let (library, timeline) = (&self.library.0, &self.outcome.timeline);
        let shown = |(comparison, sides): (&Comparison, [Value; 2])| {
            let [left, right] = sides.map(|side| timeline.shown(side));
            let which =
                if comparisons.len() > 1 { format!("in `{}`, ", library.text(comparison.site)) } else { String::new() };
            format!("{which}the left side is {left} and the right side is {right}")
        };
        let notes = comparisons.iter().zip(sides).map(shown).collect();
        self.fail_expectation(condition.site, format!("`{}` is false", library.text(condition.site)), notes);
    }

    fn expect_outcome(&mut self, expected: Option<&str>, site: Site) {
        let latest = self.world.sim().w.script.as_ref().and_then(|script| script.outcome);
        let found = match latest {
            Some(outcome) if outcome.err().map(|refusal| refusal.name()) == expected => return,
            Some(Ok(())) => "it was accepted".into(),
            Some(Err(refusal)) => format!("it was refused with `{}`: {refusal}", refusal.name()),
            None => "no `Apply`, `Activate`, `Press` or `Stop` has come before".into(),
        };
        self.fail_expectation(site, format!("`{}` does not hold", self.library.0.text(site)), vec![found]);
    }
}
