//! What the public interface cannot reach.

use crate::world::Library;

#[test]
fn a_renamed_tag_is_followed_from_a_name_of_any_length() {
    let library = Library::from_sources([("test.ron", r#"(tags: ["New"], renames: (tags: {"Old": "New"}))"#)]).unwrap();
    let rest = ".a".repeat(2_000_000);
    let current = library.0.renames.current(crate::id::Kind::Tag, &format!("Old{rest}"));
    assert!(current.is_some_and(|name| name.strip_prefix("New") == Some(&*rest)));
}

#[test]
#[cfg(unix)]
fn a_device_is_no_spreadsheet() {
    assert!(super::files::read_sheet("/dev/null".as_ref()).is_err());
}
