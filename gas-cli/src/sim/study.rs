//! The figures of every run, by seed: playing them, saving them and merging them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use gas_core::tools::{Index, Kind};
use gas_core::{Library, Num, PlayOptions, Scenario};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::text::one_line;

/// Of the file that `--save` writes.
const FORMAT: u32 = 1;
/// Runs whose figures wait to be filed, which bounds the memory that their names take.
const BATCH: u64 = 1 << 14;

#[derive(Serialize, Deserialize)]
pub struct Study {
    gas_sim: u32,
    pub scenario: String,
    /// In order, and none touches the next.
    pub seeds: Vec<Range<u64>>,
    pub versions: Vec<Version>,
}

#[derive(Serialize, Deserialize)]
pub struct Version {
    pub label: String,
    /// Of the simulation, the rules and the scenario.
    digest: String,
    /// Each run's seed and last figure, in order of seed.
    pub measures: BTreeMap<String, Vec<(u64, Num)>>,
    pub failed: u64,
    pub first_failure: Option<(u64, String)>,
}

impl Version {
    fn new(label: &str, library: &Library, scenario: &str) -> Self {
        let index = Index::of(library);
        let body = index.find(Kind::Scenario, scenario).and_then(|at| index.symbols[at].body);
        let script: String = body.map_or("", |body| index.text(body)).split_whitespace().collect();
        let script = xxhash_rust::xxh32::xxh32(script.as_bytes(), 0);
        let digest = format!("{}-{:016x}-{script:08x}", gas_core::net::RULES_VERSION, library.fingerprint());
        Self { label: label.into(), digest, measures: BTreeMap::new(), failed: 0, first_failure: None }
    }

    fn play(&mut self, scenario: Scenario<'_>, seeds: Range<u64>, progress: &ProgressBar) {
        let play = |seed| {
            let mut options = PlayOptions::default();
            (options.seed, options.verdict_only) = (Some(seed), true);
            let outcome = scenario.play(options);
            if seed % 16 == 0 {
                progress.inc(16);
            }
            (seed, outcome.measures, outcome.failures.first().map(|failure| one_line(failure.message())))
        };
        for (seed, measures, failure) in seeds.into_par_iter().map(play).collect::<Vec<_>>() {
            for (name, value) in measures {
                let figures = self.measures.entry(name).or_default();
                figures.pop_if(|earlier| earlier.0 == seed);
                figures.push((seed, value));
            }
            if let Some(why) = failure {
                self.failed += 1;
                self.first_failure.get_or_insert((seed, why));
            }
        }
    }

    fn absorb(&mut self, other: Self) {
        for (name, figures) in other.measures {
            let own = self.measures.entry(name).or_default();
            own.extend(figures);
            own.sort();
        }
        self.failed = self.failed.saturating_add(other.failed);
        self.first_failure = self.first_failure.take().into_iter().chain(other.first_failure).min();
    }
}

impl Study {
    pub fn runs(&self) -> u64 {
        self.seeds.iter().map(|seeds| seeds.end - seeds.start).sum()
    }

    pub fn play(name: &str, libraries: &[(String, Library)], seeds: Range<u64>) -> Result<Self, Error> {
        let scenarios = libraries.iter().map(|(_, library)| library.scenario(name)).collect::<Result<Vec<_>, _>>()?;
        let mut versions = Vec::from_iter(libraries.iter().map(|(label, library)| Version::new(label, library, name)));
        let style =
            ProgressStyle::with_template("{wide_bar} {pos}/{len} runs, {eta} left").expect("it is a sound template");
        let progress = ProgressBar::new((seeds.end - seeds.start) * versions.len() as u64).with_style(style);
        for (version, scenario) in versions.iter_mut().zip(scenarios) {
            for first in seeds.clone().step_by(BATCH as usize) {
                version.play(scenario, first..seeds.end.min(first.saturating_add(BATCH)), &progress);
            }
        }
        progress.finish_and_clear();
        if versions.iter().all(|version| version.measures.is_empty()) {
            let failure =
                versions[0].first_failure.as_ref().map_or(String::new(), |(_, why)| format!(", and fails: {why}"));
            let example = "add a step such as Measure(\"health\", \"bo.Health\") to its script";
            return Err(Error::Usage(format!("`{}` measures nothing{failure}; {example}", one_line(name))));
        }
        Ok(Self { gas_sim: FORMAT, scenario: name.into(), seeds: vec![seeds], versions })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("names and numbers can be written")
    }

    fn read(file: &Path) -> Result<Self, Error> {
        let bytes = std::fs::read(file).map_err(|error| Error::file("read", file, error))?;
        let study = serde_json::from_slice::<Self>(&bytes).ok().filter(Self::is_sound);
        study.ok_or_else(|| {
            Error::Usage(format!("`{}` is not a whole file from this gas's `sim --save`", file.display()))
        })
    }

    fn is_sound(&self) -> bool {
        let mut figures = self.versions.iter().flat_map(|version| version.measures.values());
        self.gas_sim == FORMAT
            && !self.seeds.is_empty()
            && self.seeds.iter().all(|seeds| !seeds.is_empty())
            && self.seeds.is_sorted_by(|one, next| one.end < next.start)
            && figures.all(|figures| !figures.is_empty() && figures.is_sorted_by(|one, next| one.0 < next.0))
    }

    /// Their order changes nothing. Labels are those of the file with the first seed.
    pub fn merge(files: &[PathBuf]) -> Result<Self, Error> {
        let mut parts =
            files.iter().map(|file| Ok((Self::read(file)?, file.display()))).collect::<Result<Vec<_>, Error>>()?;
        parts.sort_by_key(|part| part.0.seeds[0].start);
        let (mut whole, first) = parts.remove(0);
        for (part, file) in parts {
            let digests = |study: &Self| Vec::from_iter(study.versions.iter().map(|version| version.digest.clone()));
            if part.scenario != whole.scenario || digests(&part) != digests(&whole) {
                return Err(Error::Usage(format!(
                    "`{file}` is of other assets, another scenario or another sweep than `{first}`"
                )));
            }
            whole.seeds.extend(part.seeds);
            whole.seeds.sort_by_key(|seeds| seeds.start);
            if let Some(pair) = whole.seeds.windows(2).find(|pair| pair[0].end > pair[1].start) {
                return Err(Error::Usage(format!(
                    "`{file}` repeats seed {}; give each part its own --seed",
                    pair[1].start
                )));
            }
            whole.versions.iter_mut().zip(part.versions).for_each(|(own, other)| own.absorb(other));
        }
        whole.seeds.dedup_by(|next, one| {
            let touches = one.end == next.start;
            one.end = if touches { next.end } else { one.end };
            touches
        });
        Ok(whole)
    }
}
