//! `gas check`.

use std::io::Write;

use clap::Args;
use clap::builder::PossibleValuesParser;
use gas_core::tools::{LINTS, Survey};
use gas_core::{AbilityId, ArchetypeId, AttributeId, EffectId};

use crate::error::Error;
use crate::options::Assets;
use crate::terminal::{GOOD, fail, point_out};
use crate::text::counted;

const SHOWN_WARNINGS: usize = 100;

#[derive(Args)]
#[group(skip)]
pub struct Check {
    #[command(flatten)]
    pub assets: Assets,
    /// Exit with 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
    /// Leave out every warning of this kind
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = PossibleValuesParser::new(LINTS))]
    allow: Vec<String>,
}

impl Check {
    /// Returns whether no warning was denied.
    pub fn run(&self, out: &mut impl Write) -> Result<bool, Error> {
        let survey = Survey::of_paths(&self.assets.paths);
        let warnings = survey.warnings(&Vec::from_iter(self.allow.iter().map(String::as_str)));
        let library = survey.library?;
        warnings.iter().take(SHOWN_WARNINGS).for_each(point_out);
        let shown = if warnings.len() > SHOWN_WARNINGS {
            format!(", of which {SHOWN_WARNINGS} are shown")
        } else {
            String::new()
        };
        let warned = counted(warnings.len(), "warning", "warnings") + &shown;
        if self.deny_warnings && !warnings.is_empty() {
            fail(format_args!("--deny-warnings refuses {warned}"));
            return Ok(false);
        }
        let counts = [
            counted(library.all::<AttributeId>().count(), "attribute", "attributes"),
            counted(library.all::<EffectId>().count(), "effect", "effects"),
            counted(library.all::<AbilityId>().count(), "ability", "abilities"),
            counted(library.all::<ArchetypeId>().count(), "archetype", "archetypes"),
            counted(library.scenarios().count(), "scenario", "scenarios"),
        ];
        let warned = if warnings.is_empty() { String::new() } else { format!("; {warned}") };
        writeln!(out, "{GOOD}ok{GOOD:#}: {}{warned}", counts.join(", "))?;
        Ok(true)
    }
}
