//! `ndkernel build --for c`: a static library and its header.

pub mod header;
mod shim;

use crate::kernels::Kernels;
use crate::link::{Workshop, archive};
use crate::machine::Machine;
use crate::output::File;
use crate::source::Source;
use crate::{Result, names, rust_build};
use ndkernel_compiler::standalone::{Kernel, Returned};
use syn::ext::IdentExt;

/// Rust's static library, in a `Workshop`.
pub const RUST_LIBRARY: &str = "rust.a";

/// A `pub` kernel, as C sees it.
pub struct Function<'a> {
    pub kernel: &'a Kernel,
    pub symbol: String,
    /// The type of each scalar that the kernel returns.
    pub results: Vec<&'a str>,
}

impl Function<'_> {
    pub fn symbol_with_message(&self) -> String {
        format!("{}_with_message", self.symbol)
    }

    pub fn result_name(&self, position: usize) -> String {
        if self.results.len() == 1 { "result".into() } else { format!("result{position}") }
    }
}

pub fn symbols(functions: &[Function]) -> Vec<String> {
    functions.iter().flat_map(|it| [it.symbol.clone(), it.symbol_with_message()]).collect()
}

fn scalars(returned: &Returned) -> Vec<&str> {
    match returned {
        Returned::Scalar(element) => vec![element],
        Returned::Tuple(parts) => parts.iter().flat_map(scalars).collect(),
    }
}

pub fn functions<'a>(kernels: &'a Kernels, library: &str) -> Result<Vec<Function<'a>>> {
    let (mut functions, mut taken) = (Vec::new(), std::collections::HashSet::new());
    for kernel in kernels.all().filter(|kernel| kernel.is_public) {
        let symbol = format!("{library}_{}", kernel.name.unraw());
        let function = Function { kernel, symbol, results: scalars(&kernel.returns) };
        for symbol in symbols(std::slice::from_ref(&function)) {
            let cause = match () {
                _ if !symbol.is_ascii() => "which is not ASCII",
                _ if names::is_taken_in_c(&symbol) => "which already has a meaning there",
                _ if !taken.insert(symbol.clone()) => "as is one for an earlier kernel",
                _ => continue,
            };
            let message =
                format!("in C this would be `{symbol}`, {cause}\nhelp: rename the kernel");
            return Err(kernels.failure(syn::Error::new(kernel.name.span(), message)));
        }
        functions.push(function);
    }
    if functions.is_empty() {
        return Err("no kernel is `pub`, so there is nothing to export: write `pub fn`".into());
    }
    Ok(functions)
}

/// The kernels as Rust, with the C functions beside them.
pub fn crate_root(kernels: &Kernels, functions: &[Function]) -> Result<String> {
    kernels.as_rust(|kernel| {
        let own = functions.iter().filter(|function| std::ptr::eq(function.kernel, kernel));
        own.map(shim::module).collect()
    })
}

pub fn build(source: &Source, name: &str, machine: &Machine, opt_level: &str) -> Result<Vec<File>> {
    let kernels = Kernels::compile(source, machine, None)?;
    let functions = functions(&kernels, name)?;
    if machine.value("target_vendor") == "apple" || machine.value("target_os") == "windows" {
        let fix = "name a core with `--cpu`";
        return Err(format!("a C library is for firmware or Linux, not {}: {fix}", machine.target));
    }
    rust_build::require_target(machine)?;
    let (workshop, code) = (Workshop::new(machine)?, crate_root(&kernels, &functions)?);
    let user_file = &source.path;
    let job =
        rust_build::Job { code, user_file, machine, opt_level, is_position_independent: false };
    rust_build::static_library(job, &workshop.path().join(RUST_LIBRARY))?;
    let symbols = symbols(&functions);
    let library = archive(&workshop.private_object(RUST_LIBRARY, &symbols)?, &symbols);
    let header = header::text(name, &source.path, machine, &functions);
    Ok(vec![File::new(format!("lib{name}.a"), library), File::new(format!("{name}.h"), header)])
}
