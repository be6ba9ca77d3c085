//! Recording a match of `gas net`: the hub's world, and each player's as it was predicted.

use std::cell::RefCell;
use std::collections::BTreeMap;

use gas_core::{Library, Scenario, World};
use gas_net::rehearsal::{Rehearsal, RehearsalError, Report};

use super::recording::{Recorder, Recording};

/// The caller names the machines: the hub, and then the report's players.
pub fn rehearse(
    library: &Library,
    rehearsal: &Rehearsal,
    scenario: Scenario<'_>,
) -> Result<(Report, Recording), RehearsalError> {
    let (recorder, mut clocks) = (RefCell::new(Recorder::new(library, "match")), BTreeMap::new());
    // A player's clock can be set back as it joins, and the page's cannot.
    let mut look_at_player = |nth: usize, world: &World| {
        if clocks.get(&nth).is_none_or(|&latest| latest <= world.time()) {
            clocks.insert(nth, world.time());
            recorder.borrow_mut().look_at_player(nth, world);
        }
    };
    let report = rehearsal.watch(scenario, &mut |world| recorder.borrow_mut().look(world), &mut look_at_player)?;
    let mut recorder = recorder.into_inner();
    let actors: Vec<_> = report.players.iter().map(|it| it.actor.map(|actor| recorder.cast.number(actor))).collect();
    let mut recording = recorder.finish(scenario.name(), &report.world);
    recording.machines[1..].iter_mut().zip(actors).for_each(|(machine, actor)| machine.actor = actor);
    Ok((report, recording))
}
