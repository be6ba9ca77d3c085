//! What only a run of cargo can show: errors, warnings, rebuilds and rustdoc.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");

/// All the games build there, so that gas-core is compiled for the macro only once.
fn shared_target() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("games")
}

/// A crate of its own that uses the macro.
struct Game(PathBuf);

impl Game {
    fn new(name: &str, code: &str) -> Self {
        let game = Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
        if game.0.exists() {
            fs::remove_dir_all(&game.0).unwrap();
        }
        let workspace = Path::new(PACKAGE).parent().unwrap();
        let manifest = format!(
            "package = {{ name = {name:?}, edition = '2021' }}\n\
             dependencies = {{ gas-core.path = {:?}, gas-macros.path = {PACKAGE:?} }}\n\
             profile.dev.debug = false\n\
             [workspace]",
            workspace.join("gas-core"),
        );
        game.write("Cargo.toml", &manifest);
        game.write("Cargo.lock", &fs::read_to_string(workspace.join("Cargo.lock")).unwrap());
        game.write("src/lib.rs", code);
        game
    }

    fn write(&self, file: &str, text: &str) {
        let path = self.0.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn remove(&self, file: &str) {
        fs::remove_file(self.0.join(file)).unwrap();
    }

    /// What cargo said, whether it passed or failed.
    fn cargo(&self, arguments: &[&str]) -> Result<String, String> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(&self.0).args(arguments).args(["--offline", "--color=never"]);
        cargo.env("CARGO_TARGET_DIR", shared_target()).env("CARGO_INCREMENTAL", "0");
        let output = cargo.env_remove("GAS_WATCHED").env_remove("RUSTFLAGS").output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        if output.status.success() { Ok(said) } else { Err(said) }
    }

    #[track_caller]
    fn passes(&self) -> String {
        self.cargo(&["check"]).unwrap_or_else(|said| panic!("{said}"))
    }

    #[track_caller]
    fn fails_with(&self, text: &str) {
        let said = self.cargo(&["check"]).unwrap_err();
        assert!(said.contains(text), "{said}");
    }
}

// Not by trybuild, which would compile gas-core twice more, with flags of its own.
#[test]
fn mistakes_are_compile_errors() {
    let read = |file: &str| fs::read_to_string(Path::new(PACKAGE).join("tests/ui").join(file)).unwrap();
    for case in ["assets", "constants", "derive"] {
        let game = Game::new(case, &read(&format!("{case}.rs")));
        for file in ["broken/effects.ron", "broken/more/abilities.ron", "sound/game.ron"] {
            game.write(file, &read(file));
        }
        let said = game.cargo(&["check", "--quiet"]).unwrap_err();
        insta::assert_snapshot!(case, said.replace(Path::new(PACKAGE).parent().unwrap().to_str().unwrap(), "gas"));
    }
}

// Cargo always retries a failed build, so each change that is to be noticed follows one that passed.
#[test]
fn editing_removing_or_adding_a_file_rebuilds() {
    let code = r#"gas_macros::assets!(mod game = "assets"); pub const ID: gas_core::TagId = game::tags::WET;"#;
    let (game, wet) = (Game::new("rebuilt", code), r#"(tags: ["Wet"])"#);
    game.write("assets/empty.ron", "()");
    game.write("assets/deep/tags.ron", wet);
    game.passes();

    game.write("assets/deep/tags.ron", r#"(tags: ["Damp"])"#);
    game.fails_with("`WET`");
    game.write("assets/deep/tags.ron", wet);
    game.passes();

    game.remove("assets/deep/tags.ron");
    game.fails_with("`WET`");
    game.write("assets/deep/tags.ron", wet);

    // A build script that watches something else is not enough.
    game.write("build.rs", r#"fn main() { println!("cargo::rerun-if-changed=build.rs"); }"#);
    let warning = game.passes();
    let advice = warning.lines().map(str::trim).find(|line| line.starts_with("println!")).expect(&warning);
    assert!(include_str!("../../../docs/typed-assets.md").contains(advice), "{advice}");
    game.write("build.rs", &format!("fn main() {{ {advice} }}"));
    let said = game.passes();
    assert!(!said.contains("warning"), "{said}");
    let said = game.passes();
    assert!(!said.contains("rebuilt"), "nothing changed, but: {said}");

    for file in ["assets/new.ron", "assets/deep/new.ron", "assets/deep/deeper/new.ron"] {
        game.write(file, "(tagz: [])");
        game.fails_with("new.ron:1:2");
        game.remove(file);
        game.passes();
    }
}

#[test]
fn a_description_stays_text_in_rustdoc() {
    let code = r#"//! A game.
        #![deny(warnings, missing_docs)]
        gas_macros::assets!(#[allow(deprecated)] pub mod game = "assets");"#;
    let lines = [
        "```",
        "panic!()",
        "```",
        "    indented();",
        "\ttabbed();",
        "# Heading",
        "<b>bold <script>",
        "[Missing] and [link](nowhere) and [^note]",
        "see https://example.com/page",
        "*/ `tick \\ &amp; \u{202e}",
    ];
    let game = Game::new("documented", code);
    game.write("assets/a.ron", &format!(r#"(abilities: {{"Odd_Name": (description: {:?})}})"#, lines.join("\n")));
    game.cargo(&["doc", "--no-deps"]).unwrap_or_else(|said| panic!("{said}"));

    let page = "doc/documented/game/abilities/constant.ODD_NAME.html";
    let page = fs::read_to_string(shared_target().join(page)).unwrap();
    assert!(page.contains("The ability <code>Odd_Name</code>."), "{page}");
    for line in lines {
        let escaped = line.trim().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        assert!(page.contains(&format!("<p>{escaped}</p>")), "{line} in {page}");
    }
}
