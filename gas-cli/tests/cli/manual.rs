//! Every `gas` command of the manual and of `--help`, typed in as a reader would.
//!
//! Each page is followed from top to bottom, in a folder of its own:
//!
//! | In a page | Is |
//! |---|---|
//! | A block fenced as `ron FILE` or `csv FILE`, or one whose first line is `// FILE.ron` | Saved |
//! | A block fenced as `diff FILE` | Made as an edit |
//! | In any other block, a line that starts with `gas ` | Run |
//! | The same after `$ `, with lines below it | Run. It must print just those lines, where `...` stands for any |
//! | `gas test fire.ron` in a sentence | Run |
//! | `gas test PATH --sync` or `gas test --sync` in a sentence | Looked up in `--help` |
//!
//! A command must succeed, unless a line that it is shown to print starts with `FAIL` or `error`.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::folder::{Folder, files_in, repository};
use crate::help::helps;

const TUTORIAL: &str = "docs/tutorial.md";

#[test]
fn every_command_of_the_manual_and_the_help_does_what_is_shown() {
    let (helps, tutorial) = (BTreeMap::from_iter(helps()), Folder::empty());
    let read = |page: &str| fs::read_to_string(repository().join(page)).unwrap().replace("\r\n", "\n");
    follow(&read(TUTORIAL), || &tutorial, &helps);
    assert!(tutorial.read("my-game/hero.ron").contains("spark_damage(level)"), "the tutorial was not followed");

    let balancing = read("docs/balancing.md");
    let (_, sweeps) = balancing.split_once("| `--sweep` | Varies |\n|---|---|\n").unwrap();
    tutorial.write("crit.ron", r#"(functions: {"crit_chance": (value: "10%")})"#);
    for sweep in sweeps.lines().map_while(|row| row.split('`').nth(1)) {
        type_in(&tutorial, &format!("sim my-game crit.ron --scenario duel --runs 2 --sweep {sweep}"), &[]);
    }

    let names =
        files_in(&repository().join("docs")).into_iter().map(|name| format!("docs/{name}")).chain(["README.md".into()]);
    let pages = names.filter(|name| name.ends_with(".md") && name != TUTORIAL).map(|name| (read(&name), name));
    let examples = helps.iter().filter(|(command, _)| !command.is_empty()).map(|(command, help)| {
        let (_, examples) = help.split_once("Examples:").unwrap_or_default();
        assert!(examples.contains(&format!("gas {command}")), "`gas {command} --help` has no example");
        (format!("```{examples}```"), format!("gas {command} --help"))
    });
    for (page, name) in pages.chain(examples) {
        println!("{name}");
        let folder = LazyCell::new(|| readers_folder(&page, &tutorial));
        follow(&page, || &*folder, &helps);
    }
}

/// The samples, a game's save and, unless the page starts a game itself, two versions of the tutorial's.
fn readers_folder(page: &str, tutorial: &Folder) -> Folder {
    let folder = Folder::empty();
    folder.copy(&repository().join("assets"), "assets/");
    folder.write("slot1.save", fs::read(repository().join("tests/fixtures/v1/world.save")).unwrap());
    if !page.contains("gas new my-game") {
        folder.copy(&tutorial.path("my-game"), "my-game/");
        folder.copy(&tutorial.path("my-game"), "last-week/");
    }
    folder
}

fn follow<'f>(page: &str, folder: impl Fn() -> &'f Folder, helps: &BTreeMap<String, String>) {
    for (nth, part) in page.split("```").enumerate() {
        if nth % 2 == 0 {
            for command in part.split('`').skip(1).step_by(2).filter_map(arguments_of) {
                if is_whole(command) { type_in(folder(), command, &[]) } else { look_up(command, helps) }
            }
            continue;
        }
        let (label, block) = part.split_once('\n').unwrap();
        let named = block.lines().next().and_then(|line| line.strip_prefix("// ")).filter(|it| it.ends_with(".ron"));
        match (label.split_once(' '), named) {
            (Some(("diff", file)), _) => edit(folder(), file, block),
            (Some((_, file)), _) | (None, Some(file)) => folder().write(file, block),
            (None, None) => {
                let lines = Vec::from_iter(block.lines());
                for (at, line) in lines.iter().enumerate() {
                    let typed = line.strip_prefix("$ ");
                    let shown = lines[at + 1..].iter().take_while(|next| typed.is_some() && !next.starts_with("$ "));
                    if let Some(command) = arguments_of(typed.unwrap_or(line)) {
                        type_in(folder(), command, &Vec::from_iter(shown.copied()));
                    }
                }
            }
        }
    }
}

fn arguments_of(line: &str) -> Option<&str> {
    ["gas ", "gas\n", "cargo run --release -- "].iter().find_map(|start| line.trim_start().strip_prefix(start))
}

/// Not just a command's name, with or without options, and with no placeholder such as `PATH`.
fn is_whole(command: &str) -> bool {
    let words = Vec::from_iter(command.split_whitespace());
    let is_placeholder = |word: &&str| word.starts_with(char::is_uppercase) && !word.contains(char::is_lowercase);
    words[0].starts_with('-')
        || (words.get(1).is_some_and(|it| !it.starts_with('-')) && !words.iter().any(is_placeholder))
}

fn look_up(command: &str, helps: &BTreeMap<String, String>) {
    let mut words = command.split_whitespace();
    let help = helps.get(words.next().unwrap()).unwrap_or_else(|| panic!("there is no `gas {command}`"));
    for option in words.filter(|word| word.starts_with('-')) {
        assert!(help.split([' ', ',', '\n']).any(|word| word == option), "`gas {command}` has no {option}");
    }
}

fn edit(folder: &Folder, file: &str, diff: &str) {
    let side =
        |other| String::from_iter(diff.lines().filter(|it| !it.starts_with(other)).map(|it| format!("{}\n", &it[1..])));
    let (text, old) = (folder.read(file), side('+'));
    assert_eq!(text.matches(&old).count(), 1, "{old}");
    folder.write(file, text.replace(&old, &side('-')));
}

fn type_in(folder: &Folder, command: &str, shown: &[&str]) {
    let words = shlex::split(command).unwrap();
    let words = Vec::from_iter(words.iter().map(String::as_str).take_while(|&word| word != ">"));
    let (succeeded, printed) = as_in_a_terminal(folder, &words);
    let is_shown_to_fail = shown.iter().any(|line| line.starts_with("FAIL") || line.starts_with("error"));
    let is_as_shown = shown.is_empty() || fits(shown, &Vec::from_iter(printed.iter().map(String::as_str)));
    assert!(succeeded != is_shown_to_fail && is_as_shown, "`gas {command}` printed:\n{}", printed.join("\n"));
}

/// Whether it succeeded, and both of its outputs together. `--watch` is stopped after one round.
fn as_in_a_terminal(folder: &Folder, words: &[&str]) -> (bool, Vec<String>) {
    let (output, writer) = std::io::pipe().unwrap();
    let mut child =
        folder.command(words).stdin(Stdio::piped()).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    if words[0] == "lsp" {
        come_and_go(&mut input);
    }
    drop(input);
    let lines = BufReader::new(output).lines().map(Result::unwrap);
    let printed = Vec::from_iter(lines.take_while(|line| !line.starts_with("Watching for changes")));
    if words.contains(&"--watch") {
        child.kill().unwrap();
        child.wait().unwrap();
        return (!printed.iter().any(|line| line.starts_with("error")), printed);
    }
    (child.wait().unwrap().success(), printed)
}

/// As an editor.
fn come_and_go(input: &mut impl Write) {
    let messages: [Message; 3] = [
        Request::new(1.into(), "initialize".into(), json!({"capabilities": {}})).into(),
        Request::new(2.into(), "shutdown".into(), Value::Null).into(),
        Notification::new("exit".into(), Value::Null).into(),
    ];
    messages.into_iter().for_each(|message| message.write(input).unwrap());
}

fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}
