//! The sync test: a world that has been saved and loaded, or rewound, must go on as one that has not.

use std::collections::VecDeque;
use std::fmt;

use crate::num::Num;
use crate::world::{Difference, Event, Mark, Save, World};

/// Rewinds go back by each number of steps up to this, in turn.
const DEEPEST_REWIND: usize = 4;

/// Checks that a game is deterministic, as rollback, saves and replays need it to be.
///
/// Each step is taken by the world itself, by a copy that was saved and loaded just before, and by one that is rewound
/// a few steps and takes them again. All must give the same events and checksums. A game that keeps state outside the
/// world, or reads a clock, fails.
///
/// ```
/// # use gas_core::{Library, Num, SyncTest, World};
/// # let library = Library::from_sources([("game.ron", "()")])?;
/// let mut test = SyncTest::new(World::new(&library, 7)?);
/// for tick in 1..=60 {
///     test.step(Num::tick_end(tick, 60.try_into()?), |world, &time| world.advance_to(time))?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct SyncTest<Input> {
    world: World,
    checker: Checker<Input>,
}

impl<Input> SyncTest<Input> {
    /// Starts from this world. Its undrained events are dropped.
    pub fn new(mut world: World) -> Self {
        world.drain_events().for_each(drop);
        Self { checker: Checker::new(&mut world), world }
    }

    /// Takes one step, and returns its events. `play` is called several times, with earlier inputs too, and should
    /// leave the events undrained and the marks alone.
    ///
    /// # Errors
    /// The first difference. The test is of no further use then.
    pub fn step(&mut self, input: Input, mut play: impl FnMut(&mut World, &Input)) -> Result<Vec<Event>, OutOfSync> {
        play(&mut self.world, &input);
        let events: Vec<Event> = self.world.drain_events().collect();
        self.checker.follow(&mut self.world, events.clone(), input, play).map(|()| events)
    }

    /// The world that is played straight through.
    pub fn world(&self) -> &World {
        &self.world
    }
}

/// A world did not go on as it should have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("out of sync at {time} s, {when}: {}", self.what())]
#[non_exhaustive]
pub struct OutOfSync {
    /// World time at the end of the step.
    pub time: Num,
    /// What had been done to the world, in words.
    pub when: &'static str,
    /// The first field that differs, with the straight world's value first. `None` if only events or checksums do.
    pub difference: Option<Box<Difference>>,
    detail: String,
}

impl OutOfSync {
    fn what(&self) -> &dyn fmt::Display {
        self.difference.as_ref().map_or(&self.detail, |difference| difference)
    }
}

/// The straight world between two steps.
#[derive(Debug)]
struct Moment {
    save: Save,
    checksum: u64,
}

impl Moment {
    fn of(world: &mut World) -> Self {
        Self { save: world.save(), checksum: world.checksum() }
    }

    fn failure(&self, when: &'static str, world: Option<&World>, detail: String) -> OutOfSync {
        let difference = world.and_then(|world| self.save.diff(&world.save())).map(Box::new);
        OutOfSync { time: self.save.time(), when, difference, detail }
    }

    /// `world` should be at this moment, and have just these events.
    fn compare(&self, world: &mut World, expected: &[Event], when: &'static str) -> Result<(), OutOfSync> {
        let events: Vec<Event> = world.drain_events().collect();
        let detail = match (0..expected.len().max(events.len())).find(|&at| expected.get(at) != events.get(at)) {
            Some(at) => {
                let [straight, other] =
                    [expected, &events].map(|all| all.get(at).map_or("nothing".into(), |it| format!("{it:?}")));
                format!("event {} of the step is {straight} against {other}", at + 1)
            }
            None if world.checksum() != self.checksum => "the checksums differ, though no field does".into(),
            None => return Ok(()),
        };
        Err(self.failure(when, Some(world), detail))
    }

    fn load(&self, straight: &World) -> Result<World, OutOfSync> {
        const WHEN: &str = "after a save and a load";
        let failed = |error: &dyn fmt::Display| self.failure(WHEN, None, error.to_string());
        let save = self.save.to_bytes().and_then(|bytes| Save::from_bytes(&bytes)).map_err(|error| failed(&error))?;
        let (mut world, repairs) = World::load_as_it_was(straight.library(), &save).map_err(|error| failed(&error))?;
        world.take_over_from(straight);
        repairs.first().map_or(Ok(()), |repair| Err(failed(repair)))?;
        self.compare(&mut world, &[], WHEN).map(|()| world)
    }
}

#[derive(Debug)]
struct Step<Input> {
    mark: Mark,
    input: Input,
    events: Vec<Event>,
}

/// The copies that follow a straight world.
#[derive(Debug)]
pub(crate) struct Checker<Input> {
    loaded: Option<World>,
    rewound: World,
    /// The last few, oldest first. There is a moment before each, and one after the last.
    steps: VecDeque<Step<Input>>,
    moments: VecDeque<Moment>,
    taken: usize,
}

impl<Input> Checker<Input> {
    pub fn new(straight: &mut World) -> Self {
        Self {
            loaded: None,
            rewound: straight.clone(),
            steps: VecDeque::new(),
            moments: [Moment::of(straight)].into(),
            taken: 0,
        }
    }

    /// `straight` has just played `input`, which gave `events`.
    pub fn follow(
        &mut self,
        straight: &mut World,
        events: Vec<Event>,
        input: Input,
        mut play: impl FnMut(&mut World, &Input),
    ) -> Result<(), OutOfSync> {
        let (before, after) = (&self.moments[self.steps.len()], Moment::of(straight));
        let mut loaded = self.loaded.take().map_or_else(|| before.load(straight), Ok)?;
        play(&mut loaded, &input);
        after.compare(&mut loaded, &events, "one step after a load")?;
        self.loaded = Some(after.load(straight)?);

        let mark = self.rewound.mark();
        play(&mut self.rewound, &input);
        after.compare(&mut self.rewound, &events, "in a copy that had been rewound before")?;
        self.steps.push_back(Step { mark, input, events });
        self.moments.push_back(after);
        self.taken += 1;
        self.rewind_and_replay(self.steps.len().saturating_sub(1 + self.taken % DEEPEST_REWIND), play)?;
        if self.steps.len() == DEEPEST_REWIND {
            self.steps.pop_front();
            self.moments.pop_front();
            // It has only just been made, or was used for the rewind above.
            let _ = self.rewound.release_marks_before(self.steps[0].mark);
        }
        Ok(())
    }

    fn rewind_and_replay(&mut self, first: usize, mut play: impl FnMut(&mut World, &Input)) -> Result<(), OutOfSync> {
        const WHEN: &str = "after a rewind";
        let (world, start) = (&mut self.rewound, &self.moments[first]);
        world.rewind(self.steps[first].mark).map_err(|error| start.failure(WHEN, None, error.to_string()))?;
        start.compare(world, &[], WHEN)?;
        for (step, after) in self.steps.range_mut(first..).zip(self.moments.range(first + 1..)) {
            step.mark = world.mark();
            play(world, &step.input);
            after.compare(world, &step.events, "when a step was played again after a rewind")?;
        }
        Ok(())
    }
}
