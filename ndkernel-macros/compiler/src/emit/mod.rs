//! Loop plan to Rust: a safe wrapper, the entry checks, and the loops from one of the back ends.

mod breakpoints;
mod coder;
mod dsp;
mod entry;
mod estimate;
mod explain;
mod frame;
mod helium;
mod obstacles;
mod portable;
mod rebindings;
mod stated_sizes;
mod two_passes;
mod wrapper;
mod x86;

pub use coder::Coder;
pub use estimate::{Estimate, estimate};
pub use wrapper::{Report, exports, kernel, tooling};

use crate::ir::{Elem, Loop, NodeId};
use crate::target::Backend;
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;

/// Offers `nest` to the target's SIMD back end. `Ok` says how it was emitted, and `Err` why not.
fn offer(code: &mut Coder, nest: &Loop) -> Option<Result<String, String>> {
    match code.target.backend {
        Backend::Dsp => Some(dsp::take(code, nest)),
        Backend::Helium => Some(helium::take(code, nest)),
        Backend::X86 => Some(x86::take(code, nest)),
        Backend::Portable => None,
    }
}

/// `node` as a value of its own type, from one instruction that LLVM would not choose by itself.
fn scalar_instruction(code: &mut Coder, node: NodeId) -> Option<(TokenStream, Elem)> {
    dsp::scalar_instruction(code, node)
}

/// A name that the user's own variables cannot collide with.
fn private(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

impl ToTokens for Elem {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        private(&self.to_string()).to_tokens(tokens);
    }
}
