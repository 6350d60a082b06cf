//! Joins a macro's items to the modules that it uses.
//!
//! A procedural macro sees only its own tokens. So each `mod` defines a `macro_rules!` that hands
//! back its *bundle*: its own source, after that of every module beneath it, each just once.
//!
//! ```text
//! id1 [] { source }  id2 [alias id1] { source }
//! ```

use super::item::parse_items;
use super::*;
use crate::limits::MODULES;
use quote::quote;
use std::rc::Rc;

pub struct Linked {
    pub module: Module,
    /// For a `mod`.
    pub export: Option<Export>,
}

/// What a `mod` passes on to the macros that use it.
pub struct Export {
    pub id: Ident,
    pub bundle: TokenStream,
    /// The hidden items of the modules beneath it, which those macros may have no path to.
    pub hidden: Vec<TokenStream>,
}

/// `id` is that of the `mod` whose items these are. `bundles` has one for each use.
pub fn link(
    outline: &Outline,
    id: Option<Ident>,
    bundles: &[TokenStream],
    sink: &mut Diagnostics,
) -> Linked {
    outline.errors.iter().for_each(|error| sink.push(error.clone()));
    let (mut known, mut imports) = (Known::default(), Vec::<(Name, _)>::new());
    for (at, used) in outline.uses.iter().enumerate() {
        let Name { text, loc, .. } = &used.alias;
        match bundles.get(at).and_then(|bundle| known.take_in(bundle.clone(), &used.prefix)) {
            _ if imports.iter().any(|import| import.0.text == *text) => {
                let cause = format!("there is already a module named `{text}`");
                sink.error(*loc, &cause, "rename one of them with `as`");
            }
            Some(module) if known.modules.len() <= MODULES => {
                imports.push((used.alias.clone(), module))
            }
            Some(_) => {
                let cause =
                    format!("this brings in more than {MODULES} modules, with those that they use");
                sink.error(*loc, &cause, "merge some of them");
            }
            None => drop(sink.error(*loc, &format!("cannot find the module `{text}`"), "")),
        }
    }
    let export = id.clone().map(|id| {
        let aliases = imports.iter().map(|(alias, module)| {
            let (alias, id) = (&alias.ident, module.route.as_ref().map(|route| &route.id));
            quote!(#alias #id)
        });
        let (beneath, items) = (&known.bundle, &outline.items);
        let bundle = quote!(#beneath #id [#(#aliases)*] { #(#items)* });
        Export { id, bundle, hidden: known.hidden_items() }
    });
    let route = id.map(|id| Route { id, prefix: TokenStream::new() });
    let module = parse_items(outline, Module { imports, route, ..Module::default() }, sink);
    Linked { module, export }
}

/// The modules that have come in so far.
#[derive(Default)]
struct Known {
    modules: Vec<Rc<Module>>,
    bundle: TokenStream,
}

impl Known {
    fn find(&self, id: &Ident) -> Option<Rc<Module>> {
        let is_it =
            |module: &&Rc<Module>| module.route.as_ref().is_some_and(|route| route.id == *id);
        self.modules.iter().find(is_it).cloned()
    }

    /// Gives the last module of `bundle`, which Rust reaches by `prefix`.
    fn take_in(&mut self, bundle: TokenStream, prefix: &TokenStream) -> Option<Rc<Module>> {
        use TokenTree::{Group, Ident};
        let mut last = None;
        for entry in Vec::from_iter(bundle).chunks(3) {
            let [Ident(id), Group(aliases), Group(source)] = entry else { return None };
            last = self.find(id);
            if last.is_some() {
                continue;
            }
            let import = |pair: &[TokenTree]| {
                let [Ident(alias), Ident(id)] = pair else { return None };
                Some((Name::of(alias.clone()), self.find(id)?))
            };
            let imports =
                Vec::from_iter(aliases.stream()).chunks(2).map(import).collect::<Option<_>>()?;
            let route = Some(Route { id: id.clone(), prefix: prefix.clone() });
            // Its mistakes were reported where it is defined.
            let (empty, mut reported) =
                (Module { imports, route, ..Module::default() }, Diagnostics::default());
            self.modules.push(Rc::new(parse_items(
                &Outline::of(source.stream()),
                empty,
                &mut reported,
            )));
            self.bundle.extend(entry.iter().cloned());
            last = self.find(id);
        }
        last
    }

    fn hidden_items(&self) -> Vec<TokenStream> {
        let mut paths = Vec::new();
        for module in &self.modules {
            let functions = module.functions.iter().filter(|function| function.body.is_none());
            let names = functions
                .map(|function| &function.name)
                .chain(module.outside.iter().map(|outside| &outside.name));
            paths.extend(names.map(|name| module.path_of(&name.ident)));
        }
        paths
    }
}
