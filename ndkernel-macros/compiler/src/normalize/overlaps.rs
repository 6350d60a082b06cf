//! Chains of `min` or `max` that have most of their terms in common compute those parts once.
//!
//! ```text
//! min(a, b, c, d)      min(b, c, d, e)      min(c, d, e, f)
//!     min(a, q)            min(q, e)            min(p, e, f)        p = min(c, d),  q = min(b, p)
//! ```

use super::order::order;
use super::parts::operands;
use crate::ir::*;
use std::collections::{BTreeMap, BTreeSet};

/// How many chains a term must be in, on average. Windows that merely slide overlap less, and the
/// back ends do better with those by sharing their columns.
const LEAST_OVERLAP: usize = 4;
/// The search takes time that grows with the cube of this.
const MOST_TERMS: usize = 1024;

pub(super) fn with_shared_parts(graph: &mut Graph, root: NodeId) -> NodeId {
    [Op::Min, Op::Max].into_iter().fold(root, |root, op| sharing(graph, root, op).unwrap_or(root))
}

fn sharing(graph: &mut Graph, root: NodeId, op: Op) -> Option<NodeId> {
    let nodes = graph.reachable([root]);
    let is_link = |node: &NodeId| {
        let Node { op: own, ty, traits, .. } = graph[*node];
        (own, ty) == (op, Ty::Int) && traits.data && !traits.pinned && !traits.assumed
    };
    let others = nodes.iter().filter(|node| !is_link(node));
    let ends = others.flat_map(|&node| graph[node].args.iter().copied()).chain([root]);
    let ends = BTreeSet::from_iter(ends.filter(is_link));
    let mut chains = Vec::from_iter(
        ends.iter().map(|&end| BTreeSet::from_iter(operands(graph, end, &|_| false))),
    );
    let uses: usize = chains.iter().map(BTreeSet::len).sum();
    let terms = BTreeSet::from_iter(chains.iter().flatten().copied());
    let links = nodes.iter().filter(|node| is_link(node)).count();
    // With few links for so many uses, they share their parts already.
    (uses >= LEAST_OVERLAP * terms.len().max(1) && uses <= MOST_TERMS && 3 * links > 2 * uses)
        .then_some(())?;

    while let Some(pair) = commonest_pair(graph, &chains) {
        let both = graph.binary(op, pair[0], pair[1]);
        for chain in chains.iter_mut().filter(|chain| pair.iter().all(|it| chain.contains(it))) {
            chain.retain(|term| !pair.contains(term));
            chain.insert(both);
        }
    }
    let mut shared = Substitution::default();
    for (end, chain) in ends.into_iter().zip(chains) {
        let terms = Vec::from_iter(chain.into_iter().map(|term| shared.node(graph, term)));
        let chain = terms.into_iter().reduce(|a, b| graph.binary(op, a, b))?;
        shared.insert(graph, end, chain);
    }
    Some(shared.node(graph, root))
}

/// Two terms that are together in several chains, and in no fewer than any other two.
fn commonest_pair(graph: &Graph, chains: &[BTreeSet<NodeId>]) -> Option<[NodeId; 2]> {
    let mut counts: BTreeMap<[NodeId; 2], usize> = BTreeMap::new();
    for chain in chains {
        for &a in chain {
            chain.range(..a).for_each(|&b| *counts.entry([b, a]).or_default() += 1);
        }
    }
    let most = counts.values().copied().max().filter(|&most| most > 1)?;
    let pairs = counts.into_iter().filter(|pair| pair.1 == most).map(|pair| pair.0);
    // Taking the earliest terms first lays the pairs side by side, and leaves no term between them.
    let mut pair = pairs.min_by_key(|pair| (graph[pair[1]].depth, *pair))?;
    pair.sort_by(|&a, &b| order(graph, a, b));
    Some(pair)
}
