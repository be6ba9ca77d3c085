//! The commands and flags, pinned so that a change to them shows in a diff.

use crate::folder::Folder;

#[test]
fn the_help_of_every_command_is_as_pinned() {
    let folder = Folder::with("unread.txt", "");
    let overview = folder.gas(&["--help"]).ok();
    let listed =
        overview.lines().skip_while(|&line| line != "Commands:").skip(1).map_while(|it| it.split_whitespace().next());
    let pages = listed.filter(|&name| name != "help").map(|name| folder.gas(&[name, "--help"]).ok());
    let all = [overview.clone()].into_iter().chain(pages).collect::<Vec<_>>().join("\n");
    insta::assert_snapshot!(all.replace("gas.exe", "gas"));
}
