//! `gas test`.

use std::io::Write;

use crate::snapshot::Store;
use crate::{ERROR, Error, GOOD, Play, complain, one_line};

/// Returns whether every scenario passed.
pub fn test(play: &Play, sync: bool, snapshots: Option<Store<'_>>, out: &mut impl Write) -> Result<bool, Error> {
    let library = play.assets.load()?;
    let mut options = play.options();
    (options.verdict_only, options.sync) = (snapshots.is_none(), sync);
    let (mut passed, mut failed) = (0, 0);
    for scenario in play.scenarios(&library)? {
        let outcome = scenario.play(options);
        let difference = snapshots.as_ref().map(|store| store.settle(scenario.name(), &outcome.timeline.to_string()));
        let (difference, name) = (difference.transpose()?.flatten(), one_line(scenario.name()));
        if outcome.passed() && difference.is_none() {
            passed += 1;
            writeln!(out, "{GOOD}pass{GOOD:#}  {name}")?;
        } else {
            failed += 1;
            writeln!(out, "{ERROR}FAIL{ERROR:#}  {name}")?;
        }
        difference.iter().try_for_each(|difference| writeln!(out, "{difference}"))?;
        out.flush()?;
        outcome.failures.iter().for_each(|failure| complain(format_args!("{failure:#}\n")));
    }
    writeln!(out, "{passed} passed, {failed} failed")?;
    Ok(failed == 0)
}
