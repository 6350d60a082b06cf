//! The direction of imports between the compiler's modules.

use proc_macro2::{TokenStream, TokenTree};
use std::fs;
use std::path::{Path, PathBuf};

/// Each module with those that it may import, besides `diagnostics` and `limits`.
const LAYERS: [(&str, &[&str]); 15] = [
    ("diagnostics", &[]),
    ("limits", &[]),
    ("view", &["syntax"]),
    ("ir", &[]),
    ("target", &["ir"]),
    ("syntax", &["ir"]),
    ("check", &["ir", "syntax"]),
    ("normalize", &["ir"]),
    ("analysis", &["ir"]),
    ("vector", &["ir", "analysis", "normalize", "target"]),
    ("schedule", &["ir", "analysis", "normalize", "target"]),
    ("plan", &["ir", "analysis", "normalize", "schedule", "target", "vector"]),
    ("emit", &["ir", "analysis", "normalize", "target", "vector", "plan", "check"]),
    ("compile", &["ir", "syntax", "check", "plan", "emit", "target"]),
    ("lib", &[]),
];
const BACK_ENDS: [&str; 3] = ["dsp", "helium", "x86"];

/// The source files under `path`, without the tests, which may import anything.
fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        _ if path.file_stem().is_some_and(|stem| stem == "tests") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.into()],
    }
}

/// The names that follow `parent::` in `tokens`, alone or as the heads of a list in braces.
fn names_under(parent: &str, tokens: TokenStream) -> Vec<String> {
    let (tokens, mut names) = (Vec::from_iter(tokens), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        match (token, tokens.get(at + 1..at + 4)) {
            (TokenTree::Group(group), _) => names.extend(names_under(parent, group.stream())),
            (TokenTree::Ident(name), Some([TokenTree::Punct(colon), _, next]))
                if name == parent && colon.as_char() == ':' =>
            {
                let TokenTree::Group(list) = next else {
                    names.push(next.to_string());
                    continue;
                };
                let list = Vec::from_iter(list.stream().into_iter().map(|item| item.to_string()));
                names.extend(
                    list.split(|item| item == ",").filter_map(|item| item.first().cloned()),
                );
            }
            _ => {}
        }
    }
    names
}

fn tokens(file: &Path) -> TokenStream {
    fs::read_to_string(file).unwrap().parse().unwrap()
}

#[test]
fn imports_are_found_in_each_spelling() {
    let source = "use crate::{a, b::{c, d}}; fn f() { crate::e::g(); } pub(crate) fn h() {}";
    assert_eq!(names_under("crate", source.parse().unwrap()), ["a", "b", "e"]);
}

#[test]
fn no_module_imports_a_later_one() {
    for file in sources(Path::new("src")) {
        let module = Path::new(file.iter().nth(1).unwrap()).file_stem().unwrap();
        let layer = LAYERS.iter().find(|layer| module == layer.0);
        let (own, allowed) = layer.unwrap_or_else(|| panic!("{module:?} has no place in LAYERS"));
        for name in names_under("crate", tokens(&file)) {
            let is_allowed =
                [*own, "diagnostics", "limits"].iter().chain(*allowed).any(|known| name == *known);
            assert!(is_allowed, "{} imports `{name}`", file.display());
        }
    }
}

#[test]
fn no_back_end_imports_another() {
    for own in BACK_ENDS {
        for file in sources(&Path::new("src/emit").join(own)) {
            for name in
                ["emit", "super"].into_iter().flat_map(|parent| names_under(parent, tokens(&file)))
            {
                assert!(
                    name == own || !BACK_ENDS.contains(&&*name),
                    "{} imports `{name}`",
                    file.display()
                );
            }
        }
    }
}
