//! Takes what the macro accepts through rustc, which alone can say that it is valid Rust.

use std::fs;
use std::path::Path;
use std::process::Command;

/// How many of `kernels`, each with its seed, rustc accepts for the host.
///
/// The others name something of the surrounding Rust that is not there, such as an attribute.
///
/// # Panics
///
/// If an error is at the macro call as a whole, and so about code that the user did not write.
pub fn count_valid(kernels: &[(u64, String)]) -> usize {
    let mut kernels = kernels.to_vec();
    // Some errors keep rustc from its later checks, so it goes on until none is left.
    while let Err(log) = check(&kernels) {
        let has_error = |seed: u64, line: &str| {
            let place = format!("src/m{seed}.rs:{line}");
            log.lines().any(|message| message.starts_with(&place) && message.contains(": error"))
        };
        for (seed, text) in &kernels {
            assert!(!has_error(*seed, "1:"), "seed {seed} is not valid Rust: {text}\n{log}");
        }
        let before = kernels.len();
        kernels.retain(|(seed, _)| !has_error(*seed, ""));
        assert!(kernels.len() < before, "this error has no place:\n{log}");
    }
    kernels.len()
}

/// Each kernel has a file of its own, whose first line is the macro call and nothing more.
fn check(kernels: &[(u64, String)]) -> Result<(), String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mutants");
    let write = |name: &str, text: &str| fs::write(folder.join(name), text).unwrap();
    fs::create_dir_all(folder.join("src")).unwrap();
    fs::copy(root.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let manifest = format!(
        "workspace = {{}}
package = {{ name = 'mutants', edition = '2024' }}
dependencies.ndkernel.path = {:?}",
        root.join("ndkernel")
    );
    write("Cargo.toml", &manifest);
    let mut modules = String::from("#![allow(warnings)]\n");
    for (seed, text) in kernels {
        write(&format!("src/m{seed}.rs"), &format!("ndkernel::ndkernel! {{\n{text}\n}}\n"));
        modules += &format!("mod m{seed};\n");
    }
    write("src/lib.rs", &modules);
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["check", "--quiet", "--offline", "--color=never", "--message-format=short"]);
    let output = cargo.arg("--target-dir=target").current_dir(&folder).output().unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr).unwrap()) }
}
