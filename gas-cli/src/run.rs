//! `gas run`.

use std::io::Write;

use crate::{Error, HEADING, Play, complain, json, one_line};

/// Returns whether every scenario passed.
pub fn run(play: &Play, as_json: bool, out: &mut impl Write) -> Result<bool, Error> {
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
    let mut passed = true;
    for (nth, scenario) in scenarios.into_iter().enumerate() {
        let outcome = scenario.play(play.options());
        if as_json {
            outcome
                .timeline
                .entries()
                .try_for_each(|entry| writeln!(out, "{}", json::entry(scenario.name(), entry)))?;
        } else {
            let gap = if nth == 0 { "" } else { "\n" };
            write!(out, "{gap}{HEADING}{}{HEADING:#}\n{:#}", one_line(scenario.name()), outcome.timeline)?;
        }
        out.flush()?;
        outcome.failures.iter().for_each(|failure| complain(format_args!("{failure:#}\n")));
        passed &= outcome.passed();
    }
    if others > 0 && !as_json {
        writeln!(out, "\n{others} more not featured: `gas test` lists them, and --scenario NAME plays one")?;
    }
    Ok(passed)
}
