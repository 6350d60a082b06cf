//! Puts the source of ndkernel-rt and of ndkernel's own modules into the program, so that it works
//! wherever it is installed.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn rust_files(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        match entry?.path() {
            path if path.is_dir() => files.extend(rust_files(&path)?),
            path => files.extend(path.extension().is_some_and(|end| end == "rs").then_some(path)),
        }
    }
    files.sort();
    Ok(files)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (home, mut code) = (PathBuf::from(env::var("CARGO_MANIFEST_DIR")?), String::new());
    for (name, in_checkout) in [("runtime", "../../ndkernel-rt/src"), ("library", "../src")] {
        // `cargo package` copies what the link leads to. Git on Windows may not have made the link.
        let link = home.join("bundled").join(name);
        let folder = if link.is_dir() { link } else { home.join(in_checkout) };
        println!("cargo::rerun-if-changed={}", folder.canonicalize()?.display());
        writeln!(code, "pub const {}: &[(&str, &str)] = &[", name.to_uppercase())?;
        for file in rust_files(&folder)? {
            writeln!(code, "({:?}, include_str!({file:?})),", file.strip_prefix(&folder)?)?;
        }
        writeln!(code, "];")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("bundled.rs"), code)?)
}
