//! The scenarios and mistakes that are written as RON, in `cases` and `rules`.

use std::path::Path;

use gas_core::{Library, LoadError, PlayOptions};
use gas_tests::{assert_passes_at_every_rate, files_in, in_repository};

fn with_base(file: &Path) -> Result<Library, LoadError> {
    Library::load_all([&in_repository("tests/cases/base.ron"), file])
}

fn assert_folder_passes(folder: &str) {
    for file in files_in(folder, "ron").iter().filter(|file| !file.ends_with("base.ron")) {
        assert_passes_at_every_rate(&with_base(file).unwrap());
    }
}

#[test]
fn acceptance_cases_pass() {
    assert_folder_passes("tests/cases");
}

#[test]
fn mechanics_of_shipped_games_pass() {
    assert_folder_passes("tests/cases/mechanics");
}

#[test]
fn every_rule_of_the_language_holds() {
    assert_folder_passes("tests/rules");
}

#[test]
fn a_host_is_told_what_no_formula_can_see() {
    let library = with_base(&in_repository("tests/rules/events.ron")).unwrap();
    insta::assert_snapshot!(Vec::from_iter(library.scenarios().map(|scenario| scenario.snapshot())).join("\n"));
}

#[test]
fn an_actor_holds_as_much_as_the_limits_say() {
    let library = with_base(&in_repository("tests/rules/large/limits.ron")).unwrap();
    let passed = library.scenarios().filter(|scenario| scenario.play(PlayOptions::default()).passed());
    assert_eq!(passed.count(), 2);
}

#[test]
fn each_mistake_is_one_error_at_its_line() {
    for file in [files_in("tests/cases/bad", "ron"), files_in("tests/rules/bad", "ron")].concat() {
        let text = std::fs::read_to_string(&file).unwrap();
        let marked =
            (1..).zip(text.lines()).find_map(|(number, line)| Some((number, line.split_once("// error: ")?.1)));
        let (line, word) = marked.unwrap();
        let error = with_base(&file).err().unwrap_or_else(|| panic!("{} loads", file.display()));
        let [only] = error.diagnostics() else { panic!("{error}") };
        let location = only.location().unwrap();
        assert_eq!((Path::new(location.file()), location.line()), (&*file, line), "{error}");
        assert!(only.message().contains(word.trim()), "no mention of {word}: {error}");
    }
}
