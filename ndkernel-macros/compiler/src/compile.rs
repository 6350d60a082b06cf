//! The pipeline: syntax, check, plan (which starts from the normal form), emit.

mod modules;

use crate::diagnostics::Diagnostics;
use crate::ir::Program;
use crate::syntax::{Linked, Outline};
use crate::target::{Backend, Target};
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
    let target = match syn::parse2(progress.build.stream()) {
        Ok(build) => Target::of(&build),
        Err(error) => return error.into_compile_error(),
    };
    let source = TokenStream::from_iter(tokens);
    let (outline, mut sink) = (Outline::of(source.clone()), Diagnostics::default());
    let mut output = progress.inner_modules(&outline, &root);
    output.extend(progress.next_request(&outline, &root, &source).unwrap_or_else(|| {
        let linked = syntax::link(&outline, progress.module.clone(), &progress.bundles, &mut sink);
        compile_linked(linked, &root, target, sink)
    }));
    output
}

/// A macro that is in no module and uses none.
#[cfg(test)]
pub fn compile(source: TokenStream, root: &TokenTree, target: Target) -> TokenStream {
    let mut sink = Diagnostics::default();
    let module = syntax::parse(source, &mut sink);
    compile_linked(Linked { module, export: None }, root, target, sink)
}

fn compile_linked(
    linked: Linked,
    root: &TokenTree,
    target: Target,
    mut sink: Diagnostics,
) -> TokenStream {
    let Linked { module, export } = linked;
    let mut output = TokenStream::new();
    for check::Kernel { interface, program } in check::check(&module, &mut sink) {
        let plan = planned(program, &interface, target, &mut sink);
        output.extend(emit::kernel(&interface, plan, root, target));
    }
    if let Some(export) = export {
        let (items, helpers) = check::exports(&module, &mut sink);
        output.extend(items.iter().map(|item| emit::exports::item(item, root)));
        // One call on scalars gains nothing from vector code.
        let mut target = target;
        target.backend = Backend::Portable;
        for check::Kernel { interface, program } in helpers {
            let plan = planned(program, &interface, target, &mut sink);
            output.extend(emit::exports::helper(&interface, plan, root, target));
        }
        output.extend(modules::source_macro(&export));
    }
    output.extend(sink.into_tokens());
    output
}

/// Gives `None` after an error, of the checker's or its own.
fn planned(
    program: Option<Program>,
    interface: &check::Interface,
    target: Target,
    sink: &mut Diagnostics,
) -> Option<plan::Plan> {
    let plan = plan::plan(program?, interface.options.ordered, target);
    plan.map_err(|refusal| sink.error(refusal.loc, &refusal.cause, &refusal.fix)).ok()
}

/// The plan of each kernel of `source` as text, or the errors. `build` is the fields of a `Build`.
pub fn plans(source: TokenStream, build: &str) -> Result<Vec<String>, String> {
    let target = Target::of(&syn::parse_str(build).map_err(|error| error.to_string())?);
    let mut sink = Diagnostics::default();
    let module = syntax::parse(source, &mut sink);
    let kernels = check::check(&module, &mut sink);
    let listing = |check::Kernel { interface, program }| {
        let mut plan = planned(program, &interface, target, &mut sink)?;
        Some(plan.listing() + &plan.vector_listing(target))
    };
    let listings = kernels.into_iter().filter_map(listing).collect();
    let errors = sink.into_tokens();
    if errors.is_empty() { Ok(listings) } else { Err(errors.to_string()) }
}

#[cfg(test)]
mod tests;
