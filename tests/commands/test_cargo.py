from tests.cases import split_files
from tests.commands.trial import gaps, needs, ran, selected

MARK = """
pub fn mark(name: &str) {
    use std::io::Write;
    let mut log = std::fs::OpenOptions::new().append(true).open(std::env::var("RAN").unwrap()).unwrap();
    log.write_all(format!("{name}\\n").as_bytes()).unwrap();
}
"""
WORKSPACE = split_files(
    """
--- Cargo.toml
[workspace]
members = ["my kit"]
resolver = "2"
--- my kit/Cargo.toml
[package]
name = "kit"
version = "0.1.0"
edition = "2021"
[features]
default = ["std"]
std = []
json = []
fast-math = []
full = ["json"]
[[test]]
name = "needy"
required-features = ["full"]
[[test]]
name = "own_main"
harness = false
--- my kit/src/lib.rs
pub mod marks;
pub fn sum() {}
#[cfg(feature = "json")]
mod codec;
#[cfg(test)]
mod tests {
    use crate::{marks::mark, sum};
    #[test] fn plain() { sum(); mark("plain") }
    #[test] fn plain_too() { mark("unrelated") }
    #[test] #[ignore = "slow"] fn slow() { sum(); mark("slow") }
    #[test] #[cfg(not(feature = "std"))] fn bare() { sum(); mark("bare") }
    #[test] #[cfg(any(windows, feature = "json"))] fn either() { sum(); mark("either") }
    #[cfg_attr(feature = "json", test)] fn sometimes() { sum(); mark("sometimes") }
    #[test] #[cfg(windows)] fn elsewhere() { sum() }
    #[test] #[cfg(all(feature = "full", not(feature = "json")))] fn never() { sum() }
}
--- my kit/src/codec.rs
#[cfg(all(test, unix, // a comment
          feature = "fast-math"))]
mod tests {
    #[test] fn deep() { crate::sum(); crate::marks::mark("deep") }
}
--- my kit/tests/needy.rs
#[test] fn required() { kit::sum(); kit::marks::mark("required") }
--- my kit/tests/gated.rs
#![cfg(feature = "json")]
#[test] fn inner() { kit::sum(); kit::marks::mark("inner") }
--- my kit/tests/own_main.rs
fn main() {}
#[test] fn unharnessed() { kit::sum() }
--- my kit/src/marks.rs
"""
    + MARK
)
SUM = "my kit/src/lib.rs::sum"


@needs("cargo")
def test_each_test_runs_once_under_the_features_that_it_needs(tmp_path):
    marks = ran(tmp_path, WORKSPACE, SUM, CARGO_NET_OFFLINE="true", CARGO_PROFILE_TEST_DEBUG="0")
    assert marks == ["bare", "deep", "either", "inner", "plain", "required", "slow", "sometimes"]


def test_a_test_that_cargo_would_not_run_has_no_command():
    found = gaps(WORKSPACE, SUM)
    assert {name.rpartition(".")[2] for name in found} == {"elsewhere", "never", "unharnessed"}
    assert "harness = false" in found["unharnessed"]
    assert any("cfg(windows)" in reason for reason in found.values())


def test_an_optional_dependency_is_a_feature_and_rstest_has_cases_only_if_it_lists_them():
    files = split_files("""
--- Cargo.toml
[package]
name = "kit"
[dependencies]
serde = { version = "1", optional = true }
--- src/lib.rs
pub fn sum() {}
#[cfg(feature = "serde")] #[rstest] fn with_fixture(one: u8) { sum() }
#[cfg(not(debug_assertions))] #[rstest] fn with_values(#[values(1, 2)] n: u8) { sum() }
""")
    assert set(selected(files, "src/lib.rs::sum")["commands"]) == {
        "cargo test --lib --features=serde -- --exact with_fixture",
        "cargo test --lib --release -- with_values::",
    }


def test_a_test_in_a_cfg_if_needs_its_branch():
    files = split_files("""
--- Cargo.toml
[package]
name = "kit"
[features]
default = ["a"]
a = []
b = []
--- src/lib.rs
pub fn sum() {}
cfg_if::cfg_if! {
    if #[cfg(feature = "a")] { #[test] fn first() { sum() } }
    else if #[cfg(feature = "b")] { mod second; }
    else { mod last { #[test] fn it() { crate::sum() } } }
}
--- src/second.rs
#[test] fn it() { crate::sum() }
""")
    assert set(selected(files, "src/lib.rs::sum")["commands"]) == {
        "cargo test --lib -- --exact first",
        "cargo test --lib --no-default-features --features=b -- --exact second::it",
        "cargo test --lib --no-default-features -- --exact last::it",
    }
