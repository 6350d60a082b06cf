//! The pipeline: syntax, check, plan (which starts from the normal form), emit.

use crate::diagnostics::Diagnostics;
use crate::ir::Program;
use crate::target::Target;
use crate::{check, emit, plan, syntax};
use proc_macro2::{TokenStream, TokenTree};

/// `input` is the path of the `ndkernel` crate, the fields of a `Build` in braces, and the user's tokens.
pub fn expand(input: TokenStream) -> TokenStream {
    let mut tokens = input.into_iter();
    match (tokens.next(), tokens.next()) {
        (Some(root), Some(TokenTree::Group(build))) => match syn::parse2(build.stream()) {
            Ok(build) => compile(tokens.collect(), &root, Target::of(&build)),
            Err(error) => error.into_compile_error(),
        },
        _ => quote::quote!(::core::compile_error!("use this through `ndkernel::ndkernel!`");),
    }
}

pub fn compile(source: TokenStream, root: &TokenTree, target: Target) -> TokenStream {
    let mut sink = Diagnostics::default();
    let module = syntax::parse(source, &mut sink);
    let mut output = TokenStream::new();
    for check::Kernel { interface, program } in check::check(&module, &mut sink) {
        let plan = planned(program, &interface, target, &mut sink);
        output.extend(emit::kernel(&interface, plan, root, target));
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
        Some(planned(program, &interface, target, &mut sink)?.listing())
    };
    let listings = kernels.into_iter().filter_map(listing).collect();
    let errors = sink.into_tokens();
    if errors.is_empty() { Ok(listings) } else { Err(errors.to_string()) }
}

#[cfg(test)]
mod tests;
