//! Calls that do nothing, and give the lines of a kernel's text an address in a debug build.
//!
//! rustc files a macro's own tokens under the line of the whole macro call. These have the user's
//! spans, so a debugger finds them.

extern crate proc_macro;

use crate::ir::*;
use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use std::collections::BTreeMap;

/// For the lines whose work `stmt` does itself, and not in a statement inside it.
pub fn of_statement(graph: &Graph, stmt: &Stmt) -> TokenStream {
    match stmt {
        Stmt::For(nest) => at_starts([nest.loc.start]),
        _ => of_nodes(graph, graph.reachable(stmt.nodes())),
    }
}

pub fn of_body(graph: &Graph, body: &[Stmt]) -> TokenStream {
    of_nodes(graph, graph.nodes_in(body))
}

/// A node that reads no data is shared with other lines, and a leaf has the line that declared it.
fn of_nodes(graph: &Graph, nodes: impl IntoIterator<Item = NodeId>) -> TokenStream {
    let nodes = nodes.into_iter().map(|node| &graph[node]);
    let working = nodes.filter(|node| node.traits.data && !node.args.is_empty());
    at_starts(working.map(|node| node.loc.start))
}

pub fn at_starts(spans: impl IntoIterator<Item = Span>) -> TokenStream {
    calls(spans, proc_macro::Span::start)
}

pub fn at_end(span: Span) -> TokenStream {
    calls([span], proc_macro::Span::end)
}

/// Each call has an empty span, so that an editor takes none of the user's names for it.
fn calls(
    spans: impl IntoIterator<Item = Span>,
    point: fn(&proc_macro::Span) -> proc_macro::Span,
) -> TokenStream {
    if !proc_macro::is_available() {
        return TokenStream::new();
    }
    let by_line = spans.into_iter().map(Span::unwrap).map(|span| (span.line(), span));
    let call = |span| quote_spanned!(Span::from(point(&span))=> #[cfg(debug_assertions)] __ndkernel_line(););
    BTreeMap::from_iter(by_line).into_values().map(call).collect()
}
