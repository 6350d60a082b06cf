//! Lists the manual's pages for `lib.rs`, so that none can be forgotten.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Lets a sample use `?` with no `main`. Rustdoc wants a last line that names the error type, and
/// Markdown viewers would show it. It takes the place of the blank line after the sample, so that
/// a failure's line number is the page's.
fn with_results(page: &str) -> String {
    let mut parts = page.split("\n```rust");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (sample, rest) = part.split_once("\n```").unwrap_or((part, ""));
        text += "\n```rust";
        if sample.contains('?') && !sample.contains("fn main") && !sample.contains("# Ok") {
            let rest = rest.replacen("\n\n", "\n", 1);
            text += &format!("{sample}\nOk::<(), Box<dyn std::error::Error>>(())\n```{rest}");
        } else {
            text += part;
        }
    }
    text
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=README.md\ncargo::rerun-if-changed=docs");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut pages = vec![Path::new("README.md").to_owned()];
    for entry in fs::read_dir("docs")? {
        pages.push(entry?.path());
    }
    let mut modules = String::new();
    for page in pages.iter().filter(|page| page.extension().is_some_and(|end| end == "md")) {
        let name = page.file_stem().unwrap_or_default().to_string_lossy();
        fs::write(out.join(format!("{name}.md")), with_results(&fs::read_to_string(page)?))?;
        let module = name.to_lowercase().replace('-', "_");
        writeln!(modules, "#[doc = include_str!(\"{name}.md\")] mod {module} {{}}")?;
    }
    Ok(fs::write(out.join("pages.rs"), modules)?)
}
