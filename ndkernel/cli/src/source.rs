//! A Rust file, and messages that point into it.

use crate::Result;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use proc_macro2::{Span, TokenStream, TokenTree};
use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

const MOST_BYTES: u64 = 8 << 20;
/// Brackets within brackets. syn recurses over them, and a kernel's own limit is lower.
const DEEPEST: usize = 128;
const NOT_TOKENS: &str = "a bracket, quote or comment here has no partner, or this is a character that \
                          Rust does not allow, such as a carriage return with no line feed";

pub struct Source {
    pub path: PathBuf,
    /// As rustc sees it, with no byte order mark, shebang or carriage return before a line feed.
    pub text: String,
    pub tree: syn::File,
    /// Any span of this file's, by which to know the others.
    anchor: Option<Span>,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self> {
        let (mut bytes, name) = (Vec::new(), path.display());
        std::fs::File::open(path)
            .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| format!("cannot read {name}: {error}"))?;
        if bytes.len() as u64 > MOST_BYTES {
            return Err(format!("{name} is larger than the limit of {} MiB", MOST_BYTES >> 20));
        }
        let text = String::from_utf8(bytes)
            .map_err(|error| format!("{name} must be saved as UTF-8, as all Rust is: {error}"))?;
        Self::parse(path.into(), &text)
    }

    pub fn parse(path: PathBuf, text: &str) -> Result<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n");
        let checked = match text.parse() {
            Ok(tokens) => check_depth(tokens).and_then(|()| syn::parse_file(&text)),
            // Only a shebang makes this a file.
            Err(_) => {
                syn::parse_file(&text).map_err(|error| syn::Error::new(error.span(), NOT_TOKENS))
            }
        };
        match checked {
            Ok(tree) => {
                let text = text[tree.shebang.as_ref().map_or(0, String::len)..].to_owned();
                let anchor = tree.items.last().map(syn::spanned::Spanned::span);
                Ok(Self { path, text, tree, anchor })
            }
            Err(error) => {
                print(Level::ERROR, &error, Some((&path, &text)));
                Err(format!("{} is not valid Rust", path.display()))
            }
        }
    }

    /// Prints `message` beside the lines that it is about, which are in one of `files`.
    pub fn report(files: &[&Self], level: Level, message: &syn::Error) {
        let has_it = |file: &&&Self| file.anchor.and_then(|it| it.join(message.span())).is_some();
        print(level, message, files.iter().find(has_it).map(|file| (&*file.path, &*file.text)));
    }
}

fn check_depth(tokens: TokenStream) -> syn::Result<()> {
    let mut pending = vec![(tokens, 0)];
    while let Some((level, depth)) = pending.pop() {
        for token in level {
            let TokenTree::Group(group) = token else { continue };
            if depth == DEEPEST {
                let cause = format!("brackets are nested more than {DEEPEST} deep here");
                return Err(syn::Error::new(group.span_open(), cause));
            }
            pending.push((group.stream(), depth + 1));
        }
    }
    Ok(())
}

/// The compiler's messages have a line for the cause, and then a line for each `help:` or `note:`.
fn print(level: Level, message: &syn::Error, file: Option<(&Path, &str)>) {
    let (whole, bytes) = (message.to_string(), message.span().byte_range());
    let mut lines = whole.lines();
    let mut group = Group::with_title(level.primary_title(lines.next().unwrap_or_default()));
    if let Some((path, text)) = file.filter(|file| file.1.get(bytes.clone()).is_some()) {
        let snippet = Snippet::source(text).path(path.display().to_string());
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(bytes)));
    }
    let group = group.elements(lines.map(|line| match line.strip_prefix("note: ") {
        Some(note) => Level::NOTE.message(note),
        None => Level::HELP.message(line.strip_prefix("help: ").unwrap_or(line)),
    }));
    let has_colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let renderer = if has_colour { Renderer::styled() } else { Renderer::plain() };
    eprintln!("{}\n", renderer.render(&[group]));
}
