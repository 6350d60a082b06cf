//! Picks from a file its `ndkernel!` macros, and the Rust items that those name.
//!
//! The rest, such as a `main` that prints, may not build for firmware, and is left out. Items are
//! matched by name alone, so a namesake may be kept too.

use crate::machine::Machine;
use crate::source::Source;
use ndkernel_compiler::standalone::Macro;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::BTreeSet;
use std::ops::Range;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Attribute, Item, UseTree};

/// Some bytes of the file, and the one line of Rust that takes their place.
type Edit = (Range<usize>, String);

pub struct Items<'a> {
    source: &'a Source,
    pub macros: Vec<Macro>,
    /// Where each of `macros` is.
    places: Vec<Range<usize>>,
    /// Switched off by `cfg`.
    removed: Vec<Range<usize>>,
    others: Vec<&'a Item>,
}

impl<'a> Items<'a> {
    pub fn of(source: &'a Source, machine: &Machine) -> Self {
        let removed = source.tree.attrs.iter().map(|it| it.span().byte_range()).collect();
        let mut items = Self { source, macros: vec![], places: vec![], removed, others: vec![] };
        items.sort(&source.tree.items, &[], machine);
        items
    }

    fn sort(&mut self, items: &'a [Item], home: &[String], machine: &Machine) {
        for item in items {
            match item {
                _ if !machine.keeps(&attributes(item)) => {
                    self.removed.push(item.span().byte_range())
                }
                Item::Macro(call) if is_named(&call.mac, "ndkernel") => {
                    self.macros.push(Macro { home: home.into(), source: call.mac.tokens.clone() });
                    self.places.push(item.span().byte_range());
                }
                Item::Mod(syn::ItemMod { ident, content: Some((_, inner)), .. }) => {
                    self.sort(inner, &[home, &[ident.to_string()]].concat(), machine);
                }
                _ => self.others.push(item),
            }
        }
    }

    /// A warning for each item with an `ndkernel!` inside it, whose kernels cannot be reached.
    pub fn warnings(&self) -> Vec<syn::Error> {
        let inner_call = |item: &&Item| {
            sequences(item.to_token_stream()).iter().flat_map(|it| it.windows(2)).find_map(|pair| {
                let is_call = is_word(&pair[0], &["ndkernel"]) && pair[1].to_string() == "!";
                is_call.then(|| pair[0].span())
            })
        };
        let message = "this macro is left out, since it is inside another item\n\
                       help: move it to the top of the file, or of a `mod`";
        self.others.iter().filter_map(inner_call).map(|at| syn::Error::new(at, message)).collect()
    }

    /// The file with `expansions` in place of its macros. Each line keeps its number, so that rustc's
    /// messages fit the user's own file.
    pub fn assemble(&self, expansions: Vec<String>) -> syn::Result<String> {
        let mut edits = Vec::from_iter(self.places.iter().cloned().zip(expansions));
        edits.extend(self.removed.iter().map(|bytes| (bytes.clone(), String::new())));
        let wanted = self.wanted();
        for item in &self.others {
            let bytes = item.span().byte_range();
            match item {
                Item::Use(syn::ItemUse { vis, leading_colon, tree, .. }) => {
                    let kept = imports(tree).into_iter().filter(|import| import.is_kept(&wanted));
                    let paths = kept.map(|import| import.path);
                    edits.push((bytes, quote!(#(#vis use #leading_colon #paths;)*).to_string()));
                }
                _ if defined_by(item).is_disjoint(&wanted) => edits.push((bytes, String::new())),
                Item::Mod(module) => {
                    let message = "the kernels need this module, which is in another file\n\
                                   help: move what they name into this file, or `include!` it";
                    return Err(syn::Error::new_spanned(module, message));
                }
                _ => edits.extend(self.absolute_includes(item)),
            }
        }
        edits.sort_by_key(|edit| edit.0.start);
        let (mut result, mut done, text) = (String::new(), 0, &self.source.text);
        for (bytes, line) in edits {
            result.extend([&text[done..bytes.start], &line]);
            result.extend(text[bytes.clone()].matches('\n'));
            done = bytes.end;
        }
        Ok(result + &text[done..])
    }

    /// The names that the macros take from Rust, and those that their items use in turn.
    fn wanted(&self) -> BTreeSet<String> {
        let mut wanted = BTreeSet::new();
        let mut pending = Vec::new();
        for item in &self.others {
            match item {
                Item::Use(item) => pending.extend(
                    imports(&item.tree)
                        .into_iter()
                        .map(|import| (BTreeSet::from([import.name]), words(import.path))),
                ),
                _ => pending.push((defined_by(item), words(item.to_token_stream()))),
            }
        }
        for (name, is_certain) in self.macros.iter().flat_map(|it| outside_names(it.source.clone()))
        {
            if is_certain && !pending.iter().any(|item| item.0.contains(&name)) {
                wanted.insert(ANY.to_owned());
            }
            wanted.insert(name);
        }
        while let Some(at) = pending.iter().position(|item| !item.0.is_disjoint(&wanted)) {
            wanted.extend(pending.swap_remove(at).1);
        }
        wanted
    }

    /// The build happens in another folder than the user's.
    fn absolute_includes(&self, item: &Item) -> Vec<Edit> {
        let absolute = |tokens: &[TokenTree]| {
            let [name, _, TokenTree::Group(argument)] = tokens else { return None };
            is_word(name, &["include", "include_bytes", "include_str"]).then_some(())?;
            let file: syn::LitStr = syn::parse2(argument.stream()).ok()?;
            let path = std::path::absolute(self.source.path.parent()?.join(file.value())).ok()?;
            Some((file.span().byte_range(), format!("{:?}", path.to_str()?)))
        };
        let sequences = sequences(item.to_token_stream());
        sequences.iter().flat_map(|tokens| tokens.windows(3)).filter_map(absolute).collect()
    }
}

pub fn is_named(call: &syn::Macro, name: &str) -> bool {
    call.path.segments.last().is_some_and(|last| last.ident == name)
}

fn attributes(item: &Item) -> Vec<Attribute> {
    let leading = |input: ParseStream| {
        input.call(Attribute::parse_outer).inspect(|_| drop(input.parse::<TokenStream>()))
    };
    leading.parse2(item.to_token_stream()).unwrap_or_default()
}

/// What a glob import or an `include!` defines. It is wanted if a name has no other source.
const ANY: &str = "*";

fn defined_by(item: &Item) -> BTreeSet<String> {
    match item {
        Item::Const(syn::ItemConst { ident, .. })
        | Item::Enum(syn::ItemEnum { ident, .. })
        | Item::Fn(syn::ItemFn { sig: syn::Signature { ident, .. }, .. })
        | Item::Macro(syn::ItemMacro { ident: Some(ident), .. })
        | Item::Mod(syn::ItemMod { ident, .. })
        | Item::Static(syn::ItemStatic { ident, .. })
        | Item::Struct(syn::ItemStruct { ident, .. })
        | Item::Trait(syn::ItemTrait { ident, .. })
        | Item::Type(syn::ItemType { ident, .. })
        | Item::Union(syn::ItemUnion { ident, .. }) => [ident.to_string()].into(),
        Item::Macro(call) if is_named(&call.mac, "include") => [ANY.into()].into(),
        Item::Macro(call) => declared_or_capitalised(call.mac.tokens.clone()),
        Item::ForeignMod(block) => declared_or_capitalised(block.to_token_stream()),
        Item::Impl(block) => {
            let (ty, implemented) = (&block.self_ty, block.trait_.as_ref().map(|it| &it.0));
            declared_or_capitalised(quote!(#ty #implemented))
        }
        _ => BTreeSet::new(),
    }
}

/// One leaf of a `use`.
struct Import {
    name: String,
    path: TokenStream,
}

impl Import {
    fn is_kept(&self, wanted: &BTreeSet<String>) -> bool {
        let root = self.path.clone().into_iter().next().map(|root| root.to_string());
        match (root.unwrap_or_default().as_str(), self.name.as_str()) {
            ("ndkernel", "ndkernel" | "view") => false,
            // A trait's methods are used without its name, and these build anywhere.
            ("core", _) | ("super", ANY) => true,
            _ => wanted.contains(&self.name),
        }
    }
}

fn imports(tree: &UseTree) -> Vec<Import> {
    let leaf = |name: String| vec![Import { name, path: tree.to_token_stream() }];
    match tree {
        UseTree::Name(name) => leaf(name.ident.to_string()),
        UseTree::Rename(renamed) => leaf(renamed.rename.to_string()),
        UseTree::Glob(_) => leaf(ANY.into()),
        UseTree::Group(group) => group.items.iter().flat_map(imports).collect(),
        UseTree::Path(syn::UsePath { ident, tree, .. }) => {
            let within = |Import { name, path }| {
                let name = if name == "self" { ident.to_string() } else { name };
                Import { name, path: quote!(#ident::{#path}) }
            };
            imports(tree).into_iter().map(within).collect()
        }
    }
}

fn is_word(token: &TokenTree, choices: &[&str]) -> bool {
    matches!(token, TokenTree::Ident(word) if choices.iter().any(|choice| word == choice))
}

/// `tokens`, and the contents of each pair of brackets in them.
fn sequences(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let own = Vec::from_iter(tokens);
    let inner = |token: &TokenTree| match token {
        TokenTree::Group(group) => sequences(group.stream()),
        _ => Vec::new(),
    };
    own.iter().flat_map(inner).chain([own.clone()]).collect()
}

fn words(tokens: TokenStream) -> BTreeSet<String> {
    let all = sequences(tokens).into_iter().flatten();
    all.filter(|token| matches!(token, TokenTree::Ident(_))).map(|word| word.to_string()).collect()
}

fn declared_or_capitalised(tokens: TokenStream) -> BTreeSet<String> {
    let mut names = words(tokens.clone());
    names.retain(|name| name.starts_with(char::is_uppercase));
    for pair in sequences(tokens).iter().flat_map(|tokens| tokens.windows(2)) {
        names.extend(is_word(&pair[0], &["fn", "static"]).then(|| pair[1].to_string()));
    }
    names
}

/// What a macro names with `extern`, or as a constant in braces such as `{sensor::WIDTH}`. With each
/// is whether it must be Rust's, since `{ x }` may be a block.
fn outside_names(source: TokenStream) -> Vec<(String, bool)> {
    let mut names = Vec::new();
    for tokens in sequences(source) {
        let declared = tokens.windows(3).filter(|three| is_word(&three[0], &["extern"]));
        names.extend(declared.map(|three| (three[2].to_string(), true)));
        for token in tokens {
            if let TokenTree::Group(group) = token
                && group.delimiter() == Delimiter::Brace
                && syn::Path::parse_mod_style.parse2(group.stream()).is_ok()
            {
                let is_constant = |name: &str| name.len() > 2 && name == name.to_uppercase();
                names.extend(words(group.stream()).iter().map(|it| (it.clone(), is_constant(it))));
            }
        }
    }
    names
}
