//! The macros of one file, compiled without rustc, for the `ndkernel` program.
//!
//! rustc would fetch each module that a macro uses. Here they are found by their paths.

use super::*;
use crate::check::{Declared, ParamKind};
use crate::diagnostics::error;
use proc_macro2::{Delimiter, Group, Ident};
use quote::{format_ident, quote};
use std::collections::HashMap;

/// One call of `ndkernel!`.
pub struct Macro {
    /// The Rust modules that it stands in, outermost first.
    pub home: Vec<String>,
    pub source: TokenStream,
}

pub struct Settings<'a> {
    /// The fields that ndkernel's build script would pass on.
    pub build: &'a str,
    /// The macros that define ndkernel's own modules.
    pub library: &'a [TokenStream],
    /// Whether `cfg` keeps an item with these attributes.
    pub is_enabled: &'a dyn Fn(&[syn::Attribute]) -> bool,
    /// Asks for plans and estimates, at these values of sizes and parameters.
    pub explain: Option<&'a [(String, i128)]>,
}

#[derive(Default)]
pub struct Expansion {
    /// Rust that reaches the run-time library as `::ndkernel`.
    pub code: TokenStream,
    pub kernels: Vec<Kernel>,
    pub errors: Vec<syn::Error>,
    pub warnings: Vec<syn::Error>,
}

pub struct Kernel {
    pub name: Ident,
    pub is_public: bool,
    pub attributes: Vec<syn::Attribute>,
    /// As it was written.
    pub signature: String,
    pub parameters: Vec<Parameter>,
    pub returns: Returned,
    pub scratch_bytes: i128,
    pub plan: String,
    pub estimate: Option<emit::Estimate>,
}

pub struct Parameter {
    pub name: Ident,
    /// Rust's name for the type of a scalar, or of an array's elements.
    pub element: String,
    pub array: Option<Array>,
}

pub struct Array {
    pub rank: usize,
    pub layout: String,
    pub is_writable: bool,
}

pub enum Returned {
    Scalar(String),
    Tuple(Vec<Returned>),
}

/// An expansion for each of `macros`, or the mistake in `settings.build`.
pub fn expand_all(macros: &[Macro], settings: &Settings) -> syn::Result<Vec<Expansion>> {
    let mut file = File { units: Vec::new(), bundles: HashMap::new(), settings };
    for source in settings.library {
        file.add(vec![LIBRARY.into()], source.clone(), None);
    }
    let add = |own: &Macro| file.add(own.home.clone(), own.source.clone(), None);
    let (units, build) = (Vec::from_iter(macros.iter().map(add)), syn::parse_str(settings.build)?);
    Ok(units.into_iter().map(|unit| file.expand(unit, &build)).collect())
}

/// The home of ndkernel's own modules, which no module of the user's can be called.
const LIBRARY: &str = "::ndkernel";

/// The items of a macro, or of a `mod` in one.
struct Unit {
    path: Vec<String>,
    /// For a `mod`.
    id: Option<Ident>,
    outline: Outline,
    /// The position of the unit for each of `outline.modules`.
    inner: Vec<usize>,
}

struct File<'a> {
    units: Vec<Unit>,
    bundles: HashMap<usize, TokenStream>,
    settings: &'a Settings<'a>,
}

impl File<'_> {
    fn add(&mut self, path: Vec<String>, source: TokenStream, name: Option<&str>) -> usize {
        let (path, outline) =
            ([path, Vec::from_iter(name.map(Into::into))].concat(), Outline::of(source));
        let add = |module: &syntax::InnerModule| {
            self.add(path.clone(), module.source.clone(), Some(&module.name.text))
        };
        let inner = outline.modules.iter().map(add).collect();
        let id = name.map(|_| format_ident!("__ndkernel_module{}", self.units.len()));
        self.units.push(Unit { path, id, outline, inner });
        self.units.len() - 1
    }

    /// The module that `prefix` names from within `home`.
    fn find(&self, home: &[String], prefix: &TokenStream) -> Option<usize> {
        let words = prefix.clone().into_iter().filter(|token| matches!(token, TokenTree::Ident(_)));
        let (words, mut path) = (Vec::from_iter(words.map(|word| word.to_string())), home.to_vec());
        for (at, word) in words.iter().enumerate() {
            match word.as_str() {
                "ndkernel" if at == 0 => path = vec![LIBRARY.into()],
                "crate" => path.truncate(usize::from(home.first().is_some_and(|it| it == LIBRARY))),
                "self" => {}
                "super" => drop(path.pop()),
                _ => path.push(word.clone()),
            }
        }
        let modules = || (0..self.units.len()).filter(|&at| self.units[at].id.is_some());
        modules().find(|&at| self.units[at].path == path).or_else(|| {
            // A `use` of Rust's may have brought it into scope.
            let mut namesakes = modules().filter(|&at| self.units[at].path.ends_with(&words));
            namesakes.next().filter(|_| namesakes.next().is_none())
        })
    }

    fn link(&mut self, unit: usize, sink: &mut Diagnostics) -> Linked {
        let Unit { path, outline, .. } = &self.units[unit];
        let used = Vec::from_iter(outline.uses.iter().map(|used| self.find(path, &used.prefix)));
        let bundles = used.into_iter().map(|used| used.map(|used| self.bundle(used)));
        let bundles = Vec::from_iter(bundles.map(Option::unwrap_or_default));
        let Unit { id, outline, .. } = &self.units[unit];
        syntax::link(outline, id.clone(), &bundles, sink)
    }

    fn bundle(&mut self, unit: usize) -> TokenStream {
        if let Some(bundle) = self.bundles.get(&unit) {
            return bundle.clone();
        }
        // A module that comes round to using itself then finds nothing.
        self.bundles.insert(unit, TokenStream::new());
        let export = self.link(unit, &mut Diagnostics::default()).export;
        self.bundles.extend(export.map(|export| (unit, export.bundle)));
        self.bundles[&unit].clone()
    }

    fn expand(&mut self, unit: usize, build: &Build) -> Expansion {
        let (mut all, mut sink) = (Expansion::default(), Diagnostics::default());
        for (at, inner) in self.units[unit].inner.clone().into_iter().enumerate() {
            let Expansion { code, errors, warnings, .. } = self.expand(inner, build);
            let syntax::InnerModule { head, inner_attributes, .. } =
                &self.units[unit].outline.modules[at];
            all.code.extend(quote!(#head { #(#inner_attributes)* #code }));
            all.errors.extend(errors);
            all.warnings.extend(warnings);
        }
        let mut linked = self.link(unit, &mut sink);
        linked.module.functions.retain(|function| (self.settings.is_enabled)(&function.attributes));
        // The code is printed, and then these brackets leave no trace.
        let root = Group::new(Delimiter::None, quote!(::ndkernel)).into();
        let (target, explains) = (Target::of(build), self.settings.explain.is_some());
        let job = Job { root: &root, target, has_std: build.std, explains };
        let Output { code, kernels, written } = job.compile(linked, &mut sink);
        all.code.extend(code);
        if sink.is_empty() {
            all.warnings.extend(written.iter().flat_map(warnings));
        }
        all.errors.extend(sink.into_errors());
        for mut compiled in kernels {
            all.errors.append(&mut compiled.report.refusals);
            all.kernels.extend(described(compiled, self.settings.explain, target));
        }
        all
    }
}

/// Those that no `#[allow(..)]` on the function would keep rustc from giving.
fn warnings(written: &Written) -> impl Iterator<Item = syn::Error> {
    let lists = written.attributes.iter().filter_map(|it| it.meta.require_list().ok());
    let allowed = lists.filter(|list| list.path.is_ident("allow")).flat_map(|it| it.tokens.clone());
    let allowed = Vec::from_iter(allowed.map(|lint| lint.to_string()));
    let is_given = move |warning: &&crate::diagnostics::Warning| {
        !allowed.iter().any(|lint| warning.lints().contains(&lint.as_str()))
    };
    written.warnings.iter().filter(is_given).map(|warning| {
        let (cause, fix) = warning.message();
        error(warning.loc(), &cause, &fix)
    })
}

/// `None` for a kernel with an error.
fn described(
    Compiled { interface, signature, plan, report }: Compiled,
    explain: Option<&[(String, i128)]>,
    target: Target,
) -> Option<Kernel> {
    let parameter = |(name, kind): (Ident, ParamKind)| match kind {
        ParamKind::Scalar(elem) => Some(Parameter { name, element: elem.to_string(), array: None }),
        ParamKind::Array { elem, rank, layout, writable } => {
            let array = Array { rank, layout: format!("{layout:?}"), is_writable: writable };
            Some(Parameter { name, element: elem.to_string(), array: Some(array) })
        }
        ParamKind::Unknown => None,
    };
    let mut program = plan?.program;
    Some(Kernel {
        name: interface.name,
        is_public: !matches!(interface.visibility, syn::Visibility::Inherited),
        attributes: interface.attributes,
        signature,
        parameters: interface.params.into_iter().map(parameter).collect::<Option<_>>()?,
        returns: returned(&interface.result.ok()?),
        scratch_bytes: report.scratch_bytes,
        estimate: explain.and_then(|at| emit::estimate(&mut program, &report.paces, at, target)),
        plan: report.explanation,
    })
}

fn returned(declared: &Declared) -> Returned {
    match declared {
        Declared::Scalar(elem) => Returned::Scalar(elem.to_string()),
        Declared::Tuple(parts) => Returned::Tuple(parts.iter().map(returned).collect()),
    }
}
