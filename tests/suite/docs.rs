//! The manual's examples load and pass, and its links lead somewhere.

use std::path::PathBuf;

use gas_core::{Library, PlayOptions};
use gas_tests::{files_in, in_repository};

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let paths = [vec![in_repository("README.md")], files_in("docs", "md"), files_in("docs/language", "md")].concat();
    paths.into_iter().map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
}

#[test]
fn every_ron_example_is_a_library_that_passes() {
    let mut examples = 0;
    for (path, page) in pages() {
        for example in page.split("```ron\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            let library = Library::from_sources([(path.display().to_string(), example)]).unwrap();
            if let Some(failure) =
                library.scenarios().flat_map(|scenario| scenario.play(PlayOptions::default()).failures).next()
            {
                panic!("{failure}");
            }
            examples += 1;
        }
    }
    assert!(examples > 10);
}

#[test]
fn every_link_leads_to_a_file() {
    for (path, page) in pages() {
        let prose: String = page.split('`').step_by(2).collect();
        let targets = prose.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap());
        for target in targets.filter(|target| !target.starts_with("https:")) {
            assert!(path.parent().unwrap().join(target).exists(), "{} links to {target}", path.display());
        }
    }
}

#[test]
fn the_cookbook_lists_every_recipe() {
    let index = std::fs::read_to_string(in_repository("docs/cookbook.md")).unwrap();
    for recipe in files_in("assets/cookbook", "ron") {
        let name = recipe.file_name().unwrap().to_str().unwrap();
        assert!(index.contains(&format!("/{name})")), "{name} is not listed");
    }
}
