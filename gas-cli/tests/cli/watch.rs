//! `--watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::folder::Folder;

struct Watcher(Child, Receiver<String>);

impl Watcher {
    fn new(folder: &Folder, line: &str) -> Self {
        let ((reader, writer), (sender, receiver)) = (std::io::pipe().unwrap(), channel());
        let mut command = folder.command(&Vec::from_iter(line.split(' ').chain(["--watch"])));
        let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        std::thread::spawn(move || BufReader::new(reader).lines().try_for_each(|line| sender.send(line.unwrap())));
        Self(child, receiver)
    }

    /// The timeout only ends a test that has failed.
    fn prints(&self, wanted: &str) {
        for part in [wanted, "Watching"] {
            while !self.1.recv_timeout(Duration::from_secs(60)).expect(part).contains(part) {}
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

fn game(expected: u32) -> String {
    format!(
        r#"(curves: {{"hp": (file: "../hp.csv")}}, scenarios: {{"s": (script: [Measure("m", "hp(1)"), Expect("hp(1) == {expected}")])}})"#
    )
}

#[test]
fn a_file_is_followed_through_renames_mistakes_and_its_spreadsheet() {
    let folder = Folder::with("game/a.ron", game(5));
    let rename = |from: &str, to: &str| fs::rename(folder.path(from), folder.path(to)).unwrap();
    let watcher = Watcher::new(&folder, "test game/a.ron");
    watcher.prints("`hp.csv` does not exist");
    folder.write("hp.csv", "Level,hp\n1,5\n");
    watcher.prints("1 passed");
    for (expected, verdict) in [(60, "1 failed"), (5, "1 passed")] {
        folder.write("game/draft", game(expected));
        rename("game/a.ron", "game/a.ron~");
        rename("game/draft", "game/a.ron");
        watcher.prints(verdict);
    }
    folder.write("hp.csv", "Level,hp\n1,77\n");
    watcher.prints("the left side is 77");
}

#[test]
fn a_folder_is_followed_as_files_come_and_go() {
    for (command, with_both) in [("check", "2 scenarios"), ("run", "second")] {
        let folder = Folder::with("game/a.ron", r#"(scenarios: {"first": ()})"#);
        let watcher = Watcher::new(&folder, &format!("{command} game"));
        watcher.prints("");
        folder.write("game/more/b.ron", r#"(scenarios: {"second": ()})"#);
        watcher.prints(with_both);
        fs::remove_dir_all(folder.path("game")).unwrap();
        watcher.prints("`game` does not exist");
    }
}

#[test]
fn a_report_is_written_again() {
    let folder = Folder::with("game/a.ron", r#"(tags: ["Before"])"#);
    let watcher = Watcher::new(&folder, "report game -o game/page.html");
    watcher.prints("page.html");
    folder.write("game/a.ron", r#"(tags: ["Afterwards"])"#);
    watcher.prints("page.html");
    assert!(folder.read("game/page.html").contains("Afterwards"));
}
