//! `gas run`.

use std::io::Write;
use std::path::Path;

use gas_core::Timeline;

use crate::{Error, HEADING, Play, complain, json, one_line};

/// A game's replay has no scenario.
pub fn print_timeline(
    timeline: &Timeline,
    scenario: Option<&str>,
    heading: bool,
    as_json: bool,
    out: &mut impl Write,
) -> Result<(), Error> {
    if as_json {
        timeline.entries().try_for_each(|entry| writeln!(out, "{}", json::entry(scenario, entry)))?;
    } else {
        scenario.filter(|_| heading).map_or(Ok(()), |name| writeln!(out, "{HEADING}{}{HEADING:#}", one_line(name)))?;
        write!(out, "{timeline:#}")?;
    }
    Ok(out.flush()?)
}

pub fn check_replay_name(record: Option<&Path>) -> Result<(), Error> {
    if let Some(file) = record.filter(|file| file.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron"))) {
        return Err(Error::Usage(format!(
            "`{}` is named as an asset file is; end a replay's name in .replay",
            file.display()
        )));
    }
    Ok(())
}

/// Returns whether every scenario passed.
pub fn run(play: &Play, as_json: bool, record: Option<&Path>, out: &mut impl Write) -> Result<bool, Error> {
    let library = play.assets.load()?;
    let mut scenarios = play.scenarios(&library)?;
    let all = scenarios.len();
    if scenarios.iter().any(|scenario| scenario.is_featured()) {
        scenarios.retain(|scenario| scenario.is_featured());
    }
    let others = all - scenarios.len();
    if scenarios.is_empty() {
        return Err(Error::Usage("these assets have no `scenarios` to run".into()));
    }
    if record.is_some() && scenarios.len() > 1 {
        return Err(Error::Usage("a replay holds one scenario; say which with --scenario NAME".into()));
    }
    check_replay_name(record)?;
    let (mut passed, mut options) = (true, play.options());
    options.record = record.is_some();
    for (nth, scenario) in scenarios.into_iter().enumerate() {
        let outcome = scenario.play(options);
        if nth > 0 && !as_json {
            writeln!(out)?;
        }
        print_timeline(&outcome.timeline, Some(scenario.name()), true, as_json, out)?;
        if let Some((file, replay)) = record.zip(outcome.replay.as_ref()) {
            replay.write(file).map_err(|error| Error::file("write", file, &error))?;
        }
        outcome.failures.iter().for_each(|failure| complain(format_args!("{failure:#}\n")));
        passed &= outcome.passed();
    }
    if others > 0 && !as_json {
        writeln!(out, "\n{others} more not featured: `gas test` lists them, and --scenario NAME plays one")?;
    }
    Ok(passed)
}
