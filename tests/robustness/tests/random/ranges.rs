//! The ranges that the compiler computes, against the values that the interpreter meets.

use crate::{kernel, seeds};
use fastrand::Rng;
use ndkernel_differential::print::{PROBE_OFFSET, source};
use ndkernel_differential::tree::{Expr, Kind, Op};
use ndkernel_differential::{cases::cases, interpret};
use ndkernel_robustness::{TARGETS, errors};

/// The range in "`as` only widens: this value lies in A..=B, and", less the probe's offset.
fn stated_range(message: &str) -> Option<(i128, i128)> {
    let value = message.strip_prefix("`as` only widens: this value ")?.split(", ").next()?;
    let range = value.rsplit(' ').next()?.replace('_', "");
    let (least, most) = range.split_once("..=").unwrap_or((&range, &range));
    let end = |text: &str| text.parse::<i128>().ok()?.checked_sub(PROBE_OFFSET);
    Some((end(least)?, end(most)?))
}

#[test]
fn every_range_contains_every_value() {
    let (mut compared, mut reached) = (0, 0);
    for seed in seeds(100) {
        let (mut kernel, mut rng) = (kernel(seed), Rng::with_seed(seed));
        // A stage or a helper has a range at each use, and only the first is reported.
        let roots = kernel.roots_mut().len() - kernel.callees.len();
        let mut places = Vec::new();
        for (root, expr) in kernel.roots_mut().into_iter().take(roots).enumerate() {
            let computed = |node: &Expr| {
                let is_place =
                    matches!(node.op, Op::At | Op::Cut(_) | Op::Transpose(_) | Op::Border(_));
                node.kind == Kind::Int && !node.args.is_empty() && !is_place
            };
            let paths = expr.paths().into_iter().filter(|path| computed(expr.descend(path)));
            places.extend(paths.map(|path| (root, path)));
        }
        let cases = cases(&kernel, seed, 8);
        for (root, path) in rng.choose_multiple(places, 3) {
            let mut probed = kernel.clone();
            let node = probed.roots_mut().swap_remove(root).descend(&path);
            *node = node.clone().under(Op::Probe, Kind::Int);
            let text = source(&probed);
            let errors = errors(text.parse().unwrap(), TARGETS[0]);
            let Some((least, most)) = errors.first().and_then(|error| stated_range(error)) else {
                continue;
            };
            let outcomes =
                cases.iter().filter_map(|case| interpret::run(&probed, &case.arguments).ok());
            let seen = outcomes.filter_map(|outcome| outcome.probed);
            if let Some((low, high)) = seen.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) {
                assert!(
                    least <= low && high <= most,
                    "seed {seed}: the compiler says {least}..={most}, but {low} and {high} occur\n{text}"
                );
                compared += 1;
                reached += u64::from(low == least || high == most);
            }
        }
    }
    println!("{compared} ranges compared; values reached an end of {reached}");
    assert!(reached > seeds(100).count() as u64 / 2, "too few ranges were put to the test");
}
