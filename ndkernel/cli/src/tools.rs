//! Runs other programs.

use crate::Result;
use std::io::ErrorKind;
use std::process::{Command, Stdio};

pub const GET_RUST: &str = "install Rust from https://rustup.rs";

/// Gives what `command` printed, or all that it said if it failed. `remedy` is for when the program
/// is missing.
pub fn run(command: &mut Command, remedy: &str) -> Result<String> {
    let program = command.get_program().display().to_string();
    let done = command.stdin(Stdio::null()).output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => format!("cannot find {program}: {remedy}"),
        _ => format!("cannot run {program}: {error}"),
    })?;
    let [printed, complaints] = [&done.stdout, &done.stderr].map(|it| String::from_utf8_lossy(it));
    if done.status.success() {
        return Ok(printed.trim_end().to_owned());
    }
    Err(format!("{program} failed:\n{}", (printed + complaints).trim_end()))
}

pub fn rustc(arguments: &[&str]) -> Result<String> {
    run(Command::new("rustc").args(arguments), GET_RUST)
}
