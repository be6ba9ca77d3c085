//! A real client, with the set-up that the manual gives.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

use super::{copy_sample, empty, repository};

#[test]
#[ignore = "needs Neovim 0.7 or later as `nvim` on the PATH"]
fn a_designers_session_in_neovim() {
    let folder = empty();
    copy_sample("starter", &folder, "");
    let (home, gas) = (folder.path(".home"), Path::new(env!("CARGO_BIN_EXE_gas")).parent().unwrap());
    let path = env::var_os("PATH").unwrap();
    let output = Command::new("nvim")
        .args(["--headless", "-n", "-i", "NONE", "-u"])
        .arg(repository().join("editors/neovim/gas.lua"))
        .arg("-S")
        .arg(repository().join("gas-cli/tests/cli/lsp/neovim.lua"))
        .current_dir(folder.0.path())
        .env("PATH", env::join_paths([gas.to_owned()].into_iter().chain(env::split_paths(&path))).unwrap())
        .envs(["CONFIG", "DATA", "STATE", "CACHE"].map(|kind| (format!("XDG_{kind}_HOME"), &home)))
        .stdin(Stdio::null())
        .output()
        .expect("`nvim` is not on the PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(folder.gas(&["test", "."]).code, 0);
    assert!(folder.gas(&["run", "."]).out.contains("Stärke"));
}
