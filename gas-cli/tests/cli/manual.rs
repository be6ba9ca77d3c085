//! The tutorial, followed to the letter.

use crate::folder::Folder;

fn edit(folder: &Folder, file: &str, diff: &str) {
    let side =
        |other| String::from_iter(diff.lines().filter(|it| !it.starts_with(other)).map(|it| format!("{}\n", &it[1..])));
    let (text, old) = (folder.read(file), side('+'));
    assert_eq!(text.matches(&old).count(), 1, "{old}");
    folder.write(file, text.replace(&old, &side('-')));
}

/// Each line that is shown must be printed, in that order.
fn type_in(folder: &Folder, session: &str) {
    for (command, shown) in session.split("$ gas ").skip(1).map(|part| part.split_once('\n').unwrap()) {
        let ran = folder.line(command);
        let printed = ran.err + &ran.out;
        assert_eq!(ran.code, i32::from(shown.contains("FAIL")), "{command}\n{printed}");
        let mut lines = printed.lines();
        for line in shown.lines().filter(|&line| line != "...") {
            assert!(lines.any(|it| it == line), "{command} does not print {line:?} in\n{printed}");
        }
    }
}

#[test]
fn every_step_does_what_it_says() {
    let (folder, page) = (Folder::with("empty", ""), include_str!("../../../docs/tutorial.md"));
    for (label, block) in page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        match label.split_once(' ') {
            Some(("diff", file)) => edit(&folder, file, block),
            Some((_, file)) => folder.write(file, block),
            None => type_in(&folder, block),
        }
    }
    assert!(folder.read("my-game/hero.ron").contains("spark_damage(level)"));
}
