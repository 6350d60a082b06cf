//! Source locations and the one sink that collects every error.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};

/// A run of the user's tokens. Stable Rust cannot join or compare spans, so this keeps both ends
/// and a serial number.
#[derive(Clone, Copy, Debug)]
pub struct Loc {
    pub start: Span,
    pub end: Span,
    serial: u32,
}

impl Loc {
    pub fn new(start: Span, end: Span) -> Self {
        thread_local!(static NEXT: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
        Self { start, end, serial: NEXT.replace(NEXT.get().wrapping_add(1)) }
    }

    pub fn at(span: Span) -> Self {
        Self::new(span, span)
    }

    pub fn to(self, other: Self) -> Self {
        Self::new(self.start, other.end)
    }
}

/// Shows that an error is already in the sink, so that nothing need follow from it.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

pub type Checked<T> = Result<T, Reported>;

/// Something that compiles, and is probably a mistake.
#[derive(Clone)]
pub enum Warning {
    /// A parameter or a `let` that nothing reads.
    Unused(Ident),
    /// A `&mut` operand that nothing stores to, and where its type is.
    NeverWritten(Ident, Loc),
}

impl Warning {
    pub fn loc(&self) -> Loc {
        match self {
            Self::Unused(name) => Loc::at(name.span()),
            Self::NeverWritten(_, loc) => *loc,
        }
    }

    /// The cause and the fix.
    pub fn message(&self) -> (String, String) {
        match self {
            Self::Unused(name) => (
                format!("unused variable: `{name}`"),
                "if this is intentional, prefix it with an underscore".into(),
            ),
            Self::NeverWritten(name, _) => (
                format!("`{name}` is `&mut`, but the kernel never stores to it"),
                "remove `mut`, or prefix the name with an underscore".into(),
            ),
        }
    }

    /// The lint of rustc's that gives it, and the groups that have that lint.
    pub fn lints(&self) -> &'static [&'static str] {
        match self {
            Self::Unused(_) => &["unused_variables", "unused", "warnings"],
            Self::NeverWritten(..) => &["deprecated", "warnings"],
        }
    }
}

#[derive(Clone, Default)]
pub struct Diagnostics {
    errors: Vec<(Option<u32>, syn::Error)>,
}

impl Diagnostics {
    /// Keeps one error a location: a helper or a stage is analysed at each use.
    pub fn error(&mut self, loc: Loc, cause: &str, fix: &str) -> Reported {
        if self.errors.iter().all(|(serial, _)| *serial != Some(loc.serial)) {
            self.errors.push((Some(loc.serial), error(loc, cause, fix)));
        }
        Reported
    }

    pub fn push(&mut self, error: syn::Error) {
        self.errors.push((None, error));
    }

    pub fn is_empty(&self) -> bool {
        self.errors.is_empty()
    }

    pub fn into_errors(self) -> impl Iterator<Item = syn::Error> {
        self.errors.into_iter().map(|(_, error)| error)
    }

    pub fn into_tokens(self) -> TokenStream {
        self.into_errors().map(syn::Error::into_compile_error).collect()
    }
}

/// An error that underlines all of `loc`. Each line of `fix` is a `help:`, unless it is a `note:`.
pub fn error(loc: Loc, cause: &str, fix: &str) -> syn::Error {
    let ends = [loc.start, loc.end].map(|span| TokenTree::Ident(Ident::new("_", span)));
    let labelled =
        |line: &str| format!("\n{}{line}", if line.starts_with("note: ") { "" } else { "help: " });
    let help: String = fix.lines().filter(|line| !line.is_empty()).map(labelled).collect();
    syn::Error::new_spanned(TokenStream::from_iter(ends), format!("{cause}{help}"))
}

/// The word of the language that `name` is a slip for: in its case or underscores, by two letters
/// swapped, or by one doubled. A word that is merely near may mean something else, as `median` and
/// `mean` do.
pub fn mistyped<'a>(name: &str, words: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let letters = |word: &str| {
        let mut letters =
            Vec::from_iter(word.to_lowercase().replace('_', "").replace('z', "s").chars());
        letters.dedup();
        letters
    };
    let given = letters(name);
    let swapped = (1..given.len()).map(|at| {
        let mut swapped = given.clone();
        swapped.swap(at - 1, at);
        swapped
    });
    let mut slips = std::iter::once(given.clone()).chain(swapped);
    let words = Vec::from_iter(words);
    slips.find_map(|slip| words.iter().copied().find(|word| letters(word) == slip))
}

/// The name of the user's own that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let tolerance = (name.len() + 1) / 3;
    let distance = |other: &str| strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase());
    candidates.into_iter().filter(|other| distance(other) <= tolerance).min_by_key(|o| distance(o))
}

/// A number as a Rust programmer would write it: `16_843_009`.
pub fn grouped(value: i128) -> String {
    let digits = value.unsigned_abs().to_string();
    let mut text = String::from(if value < 0 { "-" } else { "" });
    for (i, digit) in digits.chars().enumerate() {
        if i > 0 && digits.len() > 4 && (digits.len() - i).is_multiple_of(3) {
            text.push('_');
        }
        text.push(digit);
    }
    text
}

/// "1 axis", "2 axes".
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
