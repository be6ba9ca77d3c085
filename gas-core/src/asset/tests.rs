//! Assets that are too large to keep in `tests/rules/bad`, or that depend on the platform.

use crate::world::Library;

fn errors(text: &str) -> Vec<String> {
    let error = Library::from_sources([("test.ron", text)]).unwrap_err();
    error.diagnostics().iter().map(|it| it.message().to_owned()).collect()
}

fn assert_passes_a_limit(text: &str) {
    let errors = errors(text);
    assert!(matches!(&errors[..], [only] if only.contains("limit")), "{errors:?}");
}

#[test]
fn a_loop_of_extends_is_refused_however_long() {
    let ring = String::from_iter((0..100).map(|nth| format!(r#""E{nth}": (extends: "E{}"),"#, (nth + 1) % 100)));
    assert_passes_a_limit(&format!("(effects: {{ {ring} }})"));
}

#[test]
fn lists_count_toward_a_formulas_size_and_depth() {
    let with = |functions: &str, chance: &str| {
        format!(r#"(functions: {{ {functions} }}, effects: {{"A": (chance: "{chance}")}})"#)
    };
    assert_passes_a_limit(&with(&format!(r#""f": (value: [{}])"#, "1,".repeat(1000)), &["f"; 30].join("+")));
    let (open, close) = ("[".repeat(40), "]".repeat(40));
    let nested = String::from_iter((0..8).map(|nth| format!(r#""f{nth}": (value: {open}"f{}"{close}),"#, nth + 1)));
    let errors = errors(&with(&format!(r#"{nested} "f8": (value: 1)"#), "f0"));
    assert!(errors.iter().all(|it| it.contains("limit")), "{errors:?}");
}

#[test]
fn a_name_past_the_limit_implies_no_tags() {
    assert_passes_a_limit(&format!(r#"(abilities: {{"{}a": (cooldown: 1)}})"#, "a.".repeat(500_000)));
}

#[test]
fn a_renamed_tag_is_followed_from_a_name_of_any_length() {
    let library = Library::from_sources([("test.ron", r#"(tags: ["New"], renames: (tags: {"Old": "New"}))"#)]).unwrap();
    let rest = ".a".repeat(2_000_000);
    let current = library.0.renames.current(crate::id::Kind::Tag, &format!("Old{rest}"));
    assert!(current.is_some_and(|name| name.strip_prefix("New") == Some(&*rest)));
}

#[test]
fn a_great_many_unknown_fields_are_reported_promptly() {
    assert_eq!(errors(&format!("({})", "z: 1,".repeat(50_000))).len(), crate::limits::REPORTED_ERRORS + 1);
}

#[test]
#[cfg(unix)]
fn a_device_is_no_spreadsheet() {
    assert!(super::files::read_sheet("/dev/null".as_ref()).is_err());
}
