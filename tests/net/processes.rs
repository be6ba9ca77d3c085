//! The examples as separate processes, over loopback UDP. Each is this binary again, since `cargo test` does not always
//! build examples.

#![allow(clippy::duplicate_mod, reason = "each example names the files that they share")]

#[path = "../../gas-net/examples/bot.rs"]
#[allow(dead_code, unfulfilled_lint_expectations)]
mod bot;
#[path = "../../gas-net/examples/server.rs"]
#[allow(dead_code, unfulfilled_lint_expectations)]
mod server;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

/// Holds an example's name and arguments, in a process that is to be that example.
const EXAMPLE: &str = "GAS_TEST_EXAMPLE";
const TEST: &str = "processes::all_agree_at_the_end_though_a_client_is_killed_and_restarted";
/// Only a test that has hung waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

struct Process {
    child: Child,
    lines: Receiver<String>,
    said: Vec<String>,
}

impl Process {
    fn start(example: &str) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args([TEST, "--exact", "--nocapture", "--quiet"]).env(EXAMPLE, example);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, lines, said: Vec::new() }
    }

    /// The rest of the next line that begins so.
    fn wait_for(&mut self, start: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        while let Ok(line) = self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            self.said.push(line.clone());
            if let Some(rest) = line.strip_prefix(start) {
                return rest.to_owned();
            }
        }
        panic!("no {start:?} after:\n{}", self.said.join("\n"));
    }

    fn count(&self, part: &str) -> usize {
        self.said.iter().filter(|line| line.contains(part)).count()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn all_agree_at_the_end_though_a_client_is_killed_and_restarted() {
    if let Ok(example) = std::env::var(EXAMPLE) {
        let args = example.split(' ').skip(1).map(String::from);
        return if example.starts_with("server") { server::run(args) } else { bot::run(args) }.unwrap();
    }
    play_with_a_restart("server");
}

#[test]
fn all_agree_at_the_end_of_a_rollback_match() {
    play_with_a_restart("rollback");
}

fn play_with_a_restart(mode: &str) {
    let mut server = Process::start(&format!("server --mode {mode} --bind 127.0.0.1:0 --players 2 --seconds 300"));
    let address = server.wait_for("tokens at ");
    let bot = |player: u32| Process::start(&format!("bot --mode {mode} --server {address} --player {player}"));
    let (mut steady, mut victim) = (bot(1), bot(2));
    victim.wait_for("10 inputs confirmed");
    drop(victim);
    let mut restarted = bot(2);
    restarted.wait_for("10 inputs confirmed");
    steady.wait_for("20 inputs confirmed");
    writeln!(server.child.stdin.as_mut().unwrap()).unwrap();

    let digest = server.wait_for("digest ");
    for bot in [&mut steady, &mut restarted] {
        assert_eq!(bot.wait_for("digest "), digest, "{:#?} against {:#?}", bot.said, server.said);
    }
    assert_eq!([server.count("Joined"), server.count("Returned(PlayerId(2))").min(1)], [2, 1], "{:#?}", server.said);
    for mut process in [server, steady, restarted] {
        process.wait_for("test result: ok");
        assert_eq!(process.count("bad packet") + process.count("desync"), 0, "{:#?}", process.said);
    }
}
