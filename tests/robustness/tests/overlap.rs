//! In place, NumPy would copy first. A kernel keeps only a few rows, so it must refuse the rest.

use ndkernel_robustness::{TARGETS, errors};

#[test]
fn a_store_that_overlaps_what_it_reads_is_refused() {
    for body in ["a[..] += a.T;", "v[..] += v[::-1];", "a[..] -= a[0];"] {
        let source = format!("fn f(a: &mut [f32; N, N], v: &mut [f32; N]) {{ {body} }}");
        let errors = errors(source.parse().unwrap(), TARGETS[0]);
        assert!(
            matches!(&errors[..], [only] if only.contains("the element being written")),
            "{body} {errors:?}"
        );
    }
}
