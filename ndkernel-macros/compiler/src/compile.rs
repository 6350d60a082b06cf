//! The pipeline: syntax, check, plan (which starts from the normal form), emit.

mod modules;
pub mod standalone;

use crate::check::{Interface, Written};
use crate::diagnostics::Diagnostics;
use crate::ir::Program;
use crate::syntax::{Linked, Outline};
use crate::target::{Backend, Build, Target};
use crate::{check, emit, plan, syntax};
use modules::Progress;
use proc_macro2::{TokenStream, TokenTree};

/// `input` is the path of the `ndkernel` crate, a `Progress`, and the user's tokens. At first that
/// is just the fields of a `Build` in braces.
pub fn expand(input: TokenStream) -> TokenStream {
    let mut tokens = input.into_iter();
    let (Some(root), Some(progress)) = (tokens.next(), tokens.next().and_then(Progress::parse))
    else {
        return quote::quote!(::core::compile_error!("use this through `ndkernel::ndkernel!`"););
    };
    let build: Build = match syn::parse2(progress.build.stream()) {
        Ok(build) => build,
        Err(error) => return error.into_compile_error(),
    };
    let source = TokenStream::from_iter(tokens);
    let (outline, mut sink) = (Outline::of(source.clone()), Diagnostics::default());
    let mut output = progress.inner_modules(&outline, &root);
    output.extend(progress.next_request(&outline, &root, &source).unwrap_or_else(|| {
        let linked = syntax::link(&outline, progress.module.clone(), &progress.bundles, &mut sink);
        let job =
            Job { root: &root, target: Target::of(&build), has_std: build.std, explains: false };
        job.expand(linked, sink)
    }));
    output
}

/// A macro that is in no module and uses none.
#[cfg(test)]
pub fn compile(source: TokenStream, root: &TokenTree, target: Target) -> TokenStream {
    let mut sink = Diagnostics::default();
    let module = syntax::parse(source, &mut sink);
    Job { root, target, has_std: true, explains: false }
        .expand(Linked { module, export: None }, sink)
}

/// What all the items of a macro are compiled for.
#[derive(Clone, Copy)]
struct Job<'a> {
    root: &'a TokenTree,
    target: Target,
    has_std: bool,
    /// Whether every kernel is taken to have `#[explain]`.
    explains: bool,
}

struct Output {
    code: TokenStream,
    kernels: Vec<Compiled>,
    /// Of the helpers too.
    written: Vec<Written>,
}

struct Compiled {
    interface: Interface,
    signature: String,
    plan: Option<plan::Plan>,
    report: emit::Report,
}

impl Job<'_> {
    fn expand(self, linked: Linked, mut sink: Diagnostics) -> TokenStream {
        let mut code = self.compile(linked, &mut sink).code;
        code.extend(sink.into_tokens());
        code
    }

    fn compile(self, Linked { module, export }: Linked, sink: &mut Diagnostics) -> Output {
        let written = Vec::from_iter(module.callees().map(|it| Written::of(&module, it)));
        let mut output = Output { code: TokenStream::new(), kernels: Vec::new(), written };
        let checked = check::with_text(&module, sink);
        // As in Rust, warnings wait until there is no error.
        let warns = sink.is_empty();
        for (function, check::Kernel { mut interface, program }) in checked {
            interface.options.explain |= self.explains;
            let (mut plan, own) =
                (self.plan(program, &interface, sink), Written::of(&module, function));
            // A macro in an `impl` can add no item of its own, so its first kernel speaks for its helpers.
            let helpers = output.written.iter().filter(|_| output.kernels.is_empty());
            let tooling = emit::tooling::item(helpers.chain([&own]), warns);
            let (code, report) =
                emit::kernel((&interface, &own), plan.as_mut(), tooling, self.root, self.target);
            output.code.extend(code);
            output.kernels.push(Compiled {
                interface,
                signature: own.signature.clone(),
                plan,
                report,
            });
            output.written.push(own);
        }
        if let Some(export) = export {
            output.code.extend(self.exports(&module, sink));
            output.code.extend(modules::source_macro(&export));
            output.code.extend(emit::tooling::item(&output.written, sink.is_empty()));
        }
        output
    }

    fn exports(mut self, module: &syntax::Module, sink: &mut Diagnostics) -> TokenStream {
        let (items, helpers) = check::exports(module, sink);
        let mut code =
            TokenStream::from_iter(items.iter().map(|it| emit::exports::item(it, self.root)));
        // One call on scalars gains nothing from vector code.
        self.target.backend = Backend::Portable;
        for check::Kernel { interface, program } in helpers {
            let plan = self.plan(program, &interface, sink);
            code.extend(emit::exports::helper(&interface, plan, self.root, self.target));
        }
        code
    }

    /// Gives `None` after an error, of the checker's or its own.
    fn plan(
        self,
        program: Option<Program>,
        interface: &Interface,
        sink: &mut Diagnostics,
    ) -> Option<plan::Plan> {
        let program = program?;
        let mut shown = program.graph.externs.iter().flat_map(|function| &function.shows);
        if let Some(shown) = shown.next().filter(|_| !self.has_std) {
            let fix = "run the kernel on the host, with ndkernel's `std` feature";
            sink.error(shown.loc, "`dbg!` needs `std`, which this build does not have", fix);
            return None;
        }
        let plan = plan::plan(program, interface.options.ordered, self.target);
        plan.map_err(|refusal| sink.error(refusal.loc, &refusal.cause, &refusal.fix)).ok()
    }
}

/// The plan of each kernel of `source` as text, or the errors. `build` is the fields of a `Build`.
pub fn plans(source: TokenStream, build: &str) -> Result<Vec<String>, String> {
    let target = Target::of(&syn::parse_str(build).map_err(|error| error.to_string())?);
    let mut sink = Diagnostics::default();
    let module = syntax::parse(source, &mut sink);
    let kernels = check::with_text(&module, &mut sink);
    let listing = |(_, check::Kernel { interface, program })| {
        let plan = plan::plan(program?, interface.options.ordered, target);
        let mut plan = plan.map_err(|it| sink.error(it.loc, &it.cause, &it.fix)).ok()?;
        Some(plan.listing() + &plan.vector_listing(target))
    };
    let listings = kernels.into_iter().filter_map(listing).collect();
    let errors = sink.into_tokens();
    if errors.is_empty() { Ok(listings) } else { Err(errors.to_string()) }
}

#[cfg(test)]
mod tests;
