//! Loading and checking a large library, as `gas check` does.

use std::time::Instant;

use gas_core::tools::Survey;

fn main() {
    println!("| Definitions | Files | Text | Time | For each definition |\n|---|---|---|---|---|");
    for definitions in [5_000, 50_000] {
        let (files, folder) = (gas_tests::generated::library(definitions), tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        let mut times = [(); 5].map(|()| {
            let start = Instant::now();
            let survey = Survey::of_paths(&[folder.path().to_owned()]);
            let (warnings, time) = (survey.warnings(&[]), start.elapsed());
            assert!(warnings.is_empty() && survey.index.symbols.len() >= definitions, "{warnings:?}");
            assert!(survey.library.unwrap().scenario("hero 7 casts").unwrap().play(Default::default()).passed());
            time.as_secs_f64()
        });
        times.sort_by(f64::total_cmp);
        let (median, megabytes) = (times[2], files.iter().map(|file| file.1.len()).sum::<usize>() as f64 / 1e6);
        let each = median * 1e6 / definitions as f64;
        println!("| {definitions} | {} | {megabytes:.1} MB | {median:.2} s | {each:.0} µs |", files.len());
    }
}
