//! What Rust's tools are told of a function's text: rustdoc, rustc's lints, editors and debuggers.

use crate::diagnostics::{Loc, Warning};
use crate::ir::Rebinding;
use crate::syntax::{self, Function, Module};

pub struct Written {
    pub signature: String,
    pub attributes: Vec<syn::Attribute>,
    pub warnings: Vec<Warning>,
    pub mentions: Vec<Rebinding>,
    /// From its name to the end of its body.
    pub loc: Loc,
}

impl Written {
    pub fn of(module: &Module, function: &Function) -> Self {
        let body = function.body.iter().flatten().next();
        Self {
            signature: function.signature(),
            attributes: function.attributes.clone(),
            warnings: syntax::warnings(module, function),
            mentions: syntax::mentions(module, function),
            loc: function.name.loc.to(body.map_or(function.name.loc, |body| body.loc)),
        }
    }
}
