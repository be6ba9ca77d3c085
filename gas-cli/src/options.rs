//! The options that several commands take.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::Args;
use gas_core::{Library, LoadError, PlayOptions, Scenario, UnknownName};

const HIGHEST_RATE: u32 = 1_000_000;

#[derive(Args)]
pub struct Assets {
    /// Asset files, and folders to search for .ron files
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

impl Assets {
    pub fn load(&self) -> Result<Library, LoadError> {
        Library::load_all(&self.paths)
    }
}

#[derive(Args)]
pub struct Play {
    #[command(flatten)]
    pub assets: Assets,
    /// Play only the scenario with this name
    #[arg(long, value_name = "NAME")]
    pub scenario: Option<String>,
    /// Advance in this many steps a second; no result changes
    #[arg(long, value_name = "HZ", value_parser = parse_count::<HIGHEST_RATE>, allow_negative_numbers = true)]
    rate: Option<NonZeroU32>,
    /// Replace each scenario's seed
    #[arg(long, value_name = "N", value_parser = parse_seed, allow_negative_numbers = true)]
    seed: Option<u64>,
}

impl Play {
    pub fn options(&self) -> PlayOptions {
        let mut options = PlayOptions::default();
        (options.rate, options.seed) = (self.rate, self.seed);
        options
    }
}

/// The one that `--scenario` names, or else all.
pub fn chosen<'l>(library: &'l Library, name: Option<&str>) -> Result<Vec<Scenario<'l>>, UnknownName> {
    name.map_or_else(|| Ok(library.scenarios().collect()), |name| Ok(vec![library.scenario(name)?]))
}

/// All of them, if none is featured.
pub fn featured<'l>(scenarios: &[Scenario<'l>]) -> Vec<Scenario<'l>> {
    let has_featured = scenarios.iter().any(|scenario| scenario.is_featured());
    scenarios.iter().copied().filter(|scenario| scenario.is_featured() || !has_featured).collect()
}

pub fn parse_count<const MOST: u32>(text: &str) -> Result<NonZeroU32, String> {
    let count = text.parse::<NonZeroU32>().ok().filter(|count| count.get() <= MOST);
    count.ok_or(format!("give a whole number from 1 to {MOST}"))
}

pub fn parse_seed(text: &str) -> Result<u64, String> {
    text.parse().map_err(|_| format!("give a whole number from 0 to {}", u64::MAX))
}
