//! Playing a script: its timeline, its verdict, and the recording and sync test that may follow along.

use super::input::{Input, Reading, take_step};
use super::timeline::{Record, Timeline};
use super::{Outcome, PlayOptions};
use crate::diagnostic::{Diagnostic, Location};
use crate::formula::{Site, Value};
use crate::library::{Comparison, Coverage, Pc, ScenarioDef, ScriptStep, Step};
use crate::limits::{self, Limits};
use crate::num::{Num, SCALE};
use crate::save::{Part, Replay};
use crate::sync::Checker;
use crate::world::{Command, Event, EventKind, LATEST, Library, Refusal, Take, World};

pub(super) struct Player {
    library: Library,
    options: PlayOptions,
    pub world: World,
    pub outcome: Outcome,
    /// A game's replay has none.
    scenario: Option<usize>,
    next: Option<Pc>,
    /// That of the script's latest `Apply`, `Activate`, `Press` or `Stop`.
    latest: Option<Result<(), Refusal>>,
    /// The latest refusal, with its time, until the script checks it or a failure names it.
    unchecked_refusal: Option<(Num, Refusal)>,
    pub due_items: u64,
    pub stopped: bool,
    timeline_limit: usize,
    recording: Option<Part>,
    /// With the events that it has yet to be shown.
    sync: Option<(Checker<Input>, Vec<Event>)>,
}

/// With its actors on stage. `prepare` has the world while it is empty.
pub(super) fn begin(
    library: &Library,
    scenario: usize,
    options: PlayOptions,
    prepare: &mut dyn FnMut(&mut World),
) -> Player {
    let seed = options.seed.unwrap_or(library.0.scenarios[scenario].seed);
    // The sync test's copies are drained only between steps.
    let undrained_events = if options.sync { u32::MAX } else { options.limits.undrained_events };
    let library = &library.with_stand_ins();
    let mut world = World::unchecked(library, seed, Limits { undrained_events, ..options.limits });
    if options.cover {
        *world.coverage() = Coverage::new(&library.0);
    }
    prepare(&mut world);
    let assets = || Some(library.0.manifest.clone());
    let recording = options.record.then(|| Part { start: world.save(), assets: assets(), takes: Vec::new() });
    let sync = options.sync.then(|| (Checker::new(&mut world), Vec::new()));
    let mut player = Player { recording, sync, timeline_limit: limits::TIMELINE_EVENTS, ..Player::new(world, options) };
    player.stage(scenario);
    if let Err(mismatch) = library.check() {
        player.give_up(None, mismatch.to_string());
    }
    player
}

pub(super) fn play(library: &Library, scenario: usize, options: PlayOptions) -> Outcome {
    let mut player = begin(library, scenario, options, &mut |_| {});
    while let Some(time) = player.go_on() {
        player.advance_to(time);
    }
    player.outcome.coverage.add(player.world.coverage());
    Outcome { replay: player.recording.map(Replay::new), ..player.outcome }
}

impl Player {
    pub fn new(world: World, options: PlayOptions) -> Self {
        let outcome = Outcome {
            timeline: Timeline::new(&world),
            failures: Vec::new(),
            measures: Vec::new(),
            replay: None,
            coverage: Coverage::default(),
        };
        Self {
            library: world.library().clone(),
            options,
            world,
            outcome,
            scenario: None,
            next: None,
            latest: None,
            unchecked_refusal: None,
            due_items: 0,
            stopped: false,
            timeline_limit: usize::MAX,
            recording: None,
            sync: None,
        }
    }

    fn definition(&self) -> Option<&ScenarioDef> {
        self.scenario.map(|scenario| &self.library.0.scenarios[scenario])
    }

    pub fn stage(&mut self, scenario: usize) {
        let library = self.library.clone();
        let definition = &library.0.scenarios[scenario];
        (self.scenario, self.next) = (Some(scenario), definition.script);
        let mut sim = self.world.sim();
        let cast = sim.stage(definition).into_iter().map(|actor| sim.w.id(actor));
        self.outcome.timeline.cast(cast.zip(definition.actors.iter().map(|member| member.name.clone())));
        self.played(Input::Stage(scenario));
        self.note(|| {
            let (name, text) = library.0.carried(definition);
            Take::Stage { name, text }
        });
    }

    /// Takes the script's steps up to its next wait, and returns when that ends.
    pub fn go_on(&mut self) -> Option<Num> {
        self.next.filter(|_| !self.stopped)?;
        let (library, mut wait, mut unchecked) = (self.library.clone(), None, None);
        while let Some(pc) = self.next.filter(|_| !self.stopped && wait.is_none()) {
            let mut sim = self.world.sim();
            let (reading, next) = take_step(&mut sim, pc);
            let outcome = sim.w.script.as_mut().and_then(|script| script.outcome.take());
            self.latest = outcome.or(self.latest);
            if let Some(Err(refusal)) = outcome {
                self.unchecked_refusal = Some((self.world.time(), refusal));
            }
            let (step, (count, first)) = (&library.0.steps[pc as usize], unchecked.take().unwrap_or((0, pc)));
            self.next = next;
            // These are no steps of the designer's, and come just before one or before the end.
            if next.is_some()
                && matches!(step, Step::Jump(_) | Step::Bind { .. } | Step::NextPass { .. } | Step::NextActor { .. })
            {
                unchecked = Some((count + 1, first));
                self.collect();
            } else {
                self.played(Input::Steps(count + 1, first));
            }
            if let Step::Script(step) = step {
                wait = self.judge(step, reading);
            }
        }
        self.note(|| Take::Script);
        wait
    }

    /// Returns when the step's wait ends, if it is one.
    fn judge(&mut self, step: &ScriptStep, reading: Reading) -> Option<Num> {
        let now = self.world.time();
        match (step, reading) {
            (ScriptStep::At(formula), Reading::Number(time)) if time < now => {
                self.give_up(Some(formula.site), format!("`At({time})` is in the past: it is {now} s already"));
            }
            (ScriptStep::At(_), Reading::Number(time)) => return Some(time),
            (ScriptStep::Wait(formula), Reading::Number(seconds)) if seconds < Num::ZERO => {
                self.give_up(Some(formula.site), format!("`Wait({seconds})` ends in the past"));
            }
            (ScriptStep::Wait(_), Reading::Number(seconds)) => return Some(now + seconds),
            (ScriptStep::Measure { name, .. }, Reading::Number(value)) => {
                self.outcome.measures.push((name.clone(), value));
                self.record(Record::Measure { time: now, name: name.clone(), value });
            }
            (ScriptStep::Expect { condition, comparisons }, Reading::False(sides)) => {
                self.fail_condition(condition.site, comparisons, sides);
            }
            (&ScriptStep::ExpectOutcome { refusal, site }, _) => self.expect_outcome(refusal, site),
            _ => {}
        }
        None
    }

    pub fn advance_to(&mut self, time: Num) {
        /// Events are collected after this many due items, so that none is dropped however far one step reaches.
        const BATCH: u64 = 16;
        /// Past this many events, the sync test is given its turn early.
        const UNCHECKED_EVENTS: usize = 100_000;
        // A recording has a checksum for each instant at which something happens, so it can name the first that diverges.
        let (time, batch) = (time.min(LATEST), if self.recording.is_some() { 1 } else { BATCH });
        while self.world.time() < time && !self.stopped {
            let mut until = self.next_stop(time).min(time);
            loop {
                let fired = self.world.sim().fire_until(until, batch);
                self.due_items += fired;
                self.collect();
                if self.stopped {
                    return;
                } else if fired < batch {
                    break;
                } else if self.recording.is_some() || self.sync.as_ref().is_some_and(|it| it.1.len() > UNCHECKED_EVENTS)
                {
                    until = self.world.time();
                }
            }
            self.world.advance_to(until);
            self.played(Input::AdvanceTo(until));
            self.note(|| Take::Command(Command::AdvanceTo { time: until }));
        }
    }

    /// The end of the next tick, if there is a rate.
    fn next_stop(&mut self, goal: Num) -> Num {
        /// Ticks in a row with nothing due are taken one by one up to this many, and otherwise all at once.
        const LONG_SILENCE: u64 = 1000;
        let Some(rate) = self.options.rate else { return Num::MAX };
        let tick_after = |time: Num| {
            let ticks = (time.wide() + 1) as u128 * u128::from(rate.get());
            u64::try_from(ticks.div_ceil(SCALE as u128)).unwrap_or(u64::MAX)
        };
        let (next, busy) = (tick_after(self.world.time()), tick_after(self.world.sim().w.quiet_until().min(goal)));
        Num::tick_end(if busy > next.saturating_add(LONG_SILENCE) { busy } else { next }, rate)
            .max(self.world.time() + Num::from_millionths(1))
    }

    fn played(&mut self, input: Input) {
        self.collect();
        if let Some((checker, events)) = &mut self.sync
            && let Err(desync) = checker.follow(&mut self.world, std::mem::take(events), input, Input::play)
        {
            self.give_up(None, desync.to_string());
        }
    }

    fn note(&mut self, take: impl FnOnce() -> Take) {
        if let Some(part) = &mut self.recording {
            part.takes.extend([take(), Take::Checksum(self.world.checksum())]);
        }
    }

    /// A replay has the limit on work for each of its commands, since it may be as long as its file.
    pub fn forget_work(&mut self) {
        (self.due_items, self.world.sim().w.steps_taken) = (0, 0);
    }

    /// Moves the world's events to the timeline, and checks the limits.
    pub fn collect(&mut self) {
        let (mut faults, unexpected) = (Vec::new(), self.definition().is_some_and(|it| !it.expects_faults));
        for event in self.world.drain_events() {
            self.outcome.timeline.learn_names(&event);
            if self.options.cover {
                let (coverage, library) = (&mut self.outcome.coverage, &self.library.0);
                match event.kind {
                    EventKind::AbilityStarted { ability, .. } => coverage.note_other(library.number(ability)),
                    EventKind::Spawned { archetype: Some(id), .. } => coverage.note_other(library.number(id)),
                    _ => {}
                }
            }
            if let (EventKind::Fault(fault), true) = (&event.kind, unexpected) {
                faults.push((*fault, event.time));
            }
            self.sync.iter_mut().for_each(|(_, unchecked)| unchecked.push(event.clone()));
            if !self.options.verdict_only {
                self.outcome.timeline.push(Record::Event(event));
            }
        }
        for (fault, time) in faults {
            let failure = self.failure(fault.site(), format!("a fault at {time} s: {}", fault.describe(&self.library)));
            self.fail(Diagnostic { help: Some("if it is meant, read `faults()` in an `Expect`".into()), ..failure });
        }
        if self.due_items + self.world.sim().w.steps_taken > limits::SCENARIO_WORK {
            self.give_up(
                None,
                format!("the scenario passed the limit of {} steps and due items", limits::SCENARIO_WORK),
            );
        } else if self.outcome.timeline.len() > self.timeline_limit {
            self.give_up(None, format!("the timeline passed the limit of {} events", self.timeline_limit));
        }
    }

    fn record(&mut self, record: Record) {
        if !self.options.verdict_only {
            self.outcome.timeline.push(record);
        }
    }

    /// With no site, it is laid at the scenario.
    fn failure(&self, site: Option<Site>, message: String) -> Diagnostic {
        let (library, site) = (&self.library.0, site.or(self.definition().map(|it| it.site)));
        Diagnostic::new(message, site.map(|site| Location::new(&library.files, library.span(site))))
    }

    fn fail(&mut self, failure: Diagnostic) {
        if self.outcome.failures.len() < limits::SCENARIO_FAILURES {
            self.outcome.failures.push(failure);
        }
    }

    fn give_up(&mut self, site: Option<Site>, message: String) {
        if !std::mem::replace(&mut self.stopped, true) {
            self.outcome.failures.push(self.failure(site, message));
        }
    }

    fn fail_expectation(&mut self, site: Site, verdict: &str, notes: Vec<String>) {
        let (time, expected) = (self.world.time(), self.library.0.text(site));
        let message = format!("`{expected}` {verdict} at {time} s");
        self.record(Record::Failure { time, expected, found: notes.join("; ") });
        let notes = notes.into_iter().map(|note| (note, None)).collect();
        let help = self.unchecked_refusal.take().map(|(time, refusal)| {
            format!("at {time} s a step of the script was refused with `{}`: {refusal}", refusal.name())
        });
        self.fail(Diagnostic { notes, help, ..self.failure(Some(site), message) });
    }

    fn fail_condition(&mut self, site: Site, comparisons: &[Comparison], sides: Vec<[Value; 2]>) {
        let (library, timeline) = (&self.library.0, &self.outcome.timeline);
        let shown = |(comparison, sides): (&Comparison, [Value; 2])| {
            let [left, right] = sides.map(|side| timeline.shown(self.world.export(side)));
            let which =
                if comparisons.len() > 1 { format!("in `{}`, ", library.text(comparison.site)) } else { String::new() };
            format!("{which}the left side is {left} and the right side is {right}")
        };
        let notes = comparisons.iter().zip(sides).map(shown).collect();
        self.fail_expectation(site, "is false", notes);
    }

    fn expect_outcome(&mut self, expected: Option<&str>, site: Site) {
        if matches!(self.latest, Some(Err(_))) {
            self.unchecked_refusal = None;
        }
        let found = match self.latest {
            Some(outcome) if outcome.err().map(|refusal| refusal.name()) == expected => return,
            Some(Ok(())) => "it was accepted".into(),
            Some(Err(refusal)) => format!("it was refused with `{}`: {refusal}", refusal.name()),
            None => "no `Apply`, `Activate`, `Press` or `Stop` has come before".into(),
        };
        self.fail_expectation(site, "does not hold", vec![found]);
    }
}
