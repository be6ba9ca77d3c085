//! Running the scenario under the cursor.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use gas_core::tools::Kind;
use gas_core::{Diagnostic, Library, PlayOptions};
use lsp_types::{CodeLens, Command, Position};
use serde_json::json;

use super::outline::{self, Definition};
use super::syntax::touches;
use super::workspace::Source;
use crate::text::one_line;

/// Its arguments are a file's URI, and a scenario's name or a position in one.
pub const RUN: &str = "gas.runScenario";

pub struct Played {
    pub name: String,
    pub failures: Vec<Diagnostic>,
    pub passed: bool,
    /// The timeline, and then the failures.
    pub report: String,
}

/// As a file's own text has them, so that they keep up with typing.
fn scenarios(source: &Source) -> impl Iterator<Item = Definition<'_>> {
    outline::definitions(&source.text).into_iter().filter(|definition| definition.kind == Kind::Scenario)
}

fn command(source: &Source, title: String, scenario: &Definition<'_>) -> Command {
    Command::new(title, RUN.into(), Some(vec![json!(source.uri), json!(scenario.name)]))
}

pub fn lenses(source: &Source) -> Vec<CodeLens> {
    let lens = |scenario: Definition<'_>| CodeLens {
        command: Some(command(source, "▶ Run".into(), &scenario)),
        range: source.text.range(scenario.name_range),
        data: None,
    };
    scenarios(source).map(lens).collect()
}

/// Anywhere on its lines will do.
pub fn at(source: &Source, position: Position) -> Option<Definition<'_>> {
    let (text, mut on_line) = (&source.text, None);
    let [at, start, end] = [position.character, 0, u32::MAX].map(|it| text.offset(Position::new(position.line, it)));
    for scenario in scenarios(source) {
        if touches(&scenario.range, at) {
            return Some(scenario);
        } else if scenario.range.start <= end && start <= scenario.range.end {
            on_line.get_or_insert(scenario);
        }
    }
    on_line
}

pub fn action(source: &Source, position: Position) -> Option<Command> {
    at(source, position).map(|scenario| command(source, format!("Run scenario \"{}\"", scenario.name), &scenario))
}

/// `written` is its name as it stands between the quotes.
pub fn play(library: &Library, written: &str) -> Result<Played, String> {
    let unescaped = serde_json::from_str(&format!("\"{written}\"")).unwrap_or_else(|_| written.to_owned());
    let scenario = library.scenario(written).or_else(|_| library.scenario(&unescaped)).map_err(|it| it.to_string())?;
    let outcome = scenario.play(PlayOptions::default());
    let mut report = format!("{}\n{}", scenario.name(), outcome.timeline);
    report.extend(outcome.failures.iter().map(|failure| format!("\n{failure}\n")));
    Ok(Played { name: scenario.name().into(), passed: outcome.passed(), failures: outcome.failures, report })
}

impl Played {
    pub fn verdict(&self) -> String {
        let name = one_line(&self.name);
        self.failures.first().map_or_else(|| format!("pass: {name}"), |it| format!("FAIL: {name}: {}", it.message()))
    }

    /// Each run has a file of its own, since an editor would go on showing the last one's text.
    pub fn write_report(&self, folder: &Path) -> io::Result<PathBuf> {
        let name: String = self.name.chars().take(40).map(|it| if it.is_alphanumeric() { it } else { '-' }).collect();
        let path = folder.join(format!("{name}.{}.txt", folder.read_dir()?.count() + 1));
        fs::write(&path, &self.report).map(|()| path)
    }
}
