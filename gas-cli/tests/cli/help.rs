//! The commands and flags, pinned so that a change to them shows in a diff.

use crate::folder::Folder;

/// Each command with its help, after that of `gas` itself, whose name is empty.
pub fn helps() -> Vec<(String, String)> {
    let folder = Folder::empty();
    let help = |name: &str| (name.to_owned(), folder.line(&format!("{name} --help")).ok());
    let overview = help("").1;
    let listed =
        overview.lines().skip_while(|&line| line != "Commands:").skip(1).map_while(|it| it.split_whitespace().next());
    [""].into_iter().chain(listed.filter(|&name| name != "help")).map(help).collect()
}

#[test]
fn the_help_of_every_command_is_as_pinned() {
    let all = Vec::from_iter(helps().into_iter().map(|(_, help)| help)).join("\n");
    insta::assert_snapshot!(all.replace("gas.exe", "gas"));
}

#[test]
fn each_shell_gets_its_completions() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(Folder::empty().gas(&["completions", shell]).ok().contains("deny-warnings"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn completions_to_a_full_disk_are_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = Folder::empty().command(&["completions", "bash"]).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
}
