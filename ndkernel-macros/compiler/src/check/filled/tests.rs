use crate::diagnostics::Diagnostics;
use crate::{check, syntax};

/// Whether the last parameter may be uninitialised.
fn is_filled(source: &str) -> bool {
    let mut sink = Diagnostics::default();
    let module = syntax::parse(source.parse().unwrap(), &mut sink);
    let kernel = check::check(&module, &mut sink).remove(0);
    assert!(kernel.program.is_some(), "{source}: {}", sink.into_tokens());
    kernel.interface.outputs.contains(&(kernel.interface.params.len() - 1))
}

#[test]
fn stores_to_every_element_fill_an_operand() {
    for source in [
        "fn whole(out: &mut [u8; H, W]) { out[..] = 0; }",
        "fn transposed(a: &[u8; H, W], out: &mut [u8; W, H]) { out.T[y, x] = a[y, x]; }",
        "fn shorter(a: &[u8; N], out: &mut [u8; N - 1]) { out[..] = a[1:]; }",
        "fn halved(a: &[u8; N], out: &mut [u8; (N + 1) / 2]) { out[..] = a[::2]; }",
        "fn by_rows(a: &[u8; H, W], out: &mut [u8; H, W]) { for y { out[y, x] = a[y, x]; } }",
        "fn by_channels(out: &mut [u8; N, 2]) { out[n, 1] = 0; out[n, 0] = 1; }",
        "fn one_element(out: &mut [u8; 1]) { out[..] = 0; }",
        "fn reads_afterwards(out: &mut [u8; N]) { out[..] = 0; wrap(out[..] += 1); }",
    ] {
        assert!(is_filled(source), "{source}");
    }
}

#[test]
fn an_earlier_read_or_a_possible_gap_does_not() {
    for source in [
        "fn updates(out: &mut [u8; H, W]) { wrap(out[..] += 1); }",
        "fn reads_first(out: &mut [u8; H, W]) { let most = max(out); out[..] = most; }",
        "fn reads_between(out: &mut [u8; H, 2]) { out[y, 0] = 1; out[y, 1] = out[y, 1]; }",
        "fn reads_ahead(out: &mut [u8; H, W]) { for y, x { out[y, x] = pad(out[y + 1, x], 0); } }",
        "fn reads_to_index(out: &mut [u8; H, W]) { out[0, edge(out[0, 0])] = 1; out[..] = 0; }",
        "fn reads_to_loop(out: &mut [u8; H, W]) { for i in 0..out[0, 0] { out[0, 0] = i; } out[..] = 0; }",
        "fn conditional(out: &mut [u8; H, W]) { if H > 1 { out[..] = 0; } }",
        "fn skips_the_first(out: &mut [u8; H, W]) { for y in 1..H { out[y, :] = 0; } }",
        "fn skips_the_last(out: &mut [u8; H, W]) { out[:, :-1] = 0; }",
        "fn steps(out: &mut [u8; H, W]) { out[::2, :] = 0; }",
        "fn diagonal(out: &mut [u8; N, N]) { out[n, n] = 0; }",
        "fn one_row(out: &mut [u8; H, W]) { out[0, :] = 0; }",
        "fn misses_a_channel(out: &mut [u8; H, 3]) { out[y, 0] = 0; out[y, 2] = 0; }",
        "fn misses_a_corner(out: &mut [u8; 2, 2]) { out[0, :] = 0; out[:, 0] = 0; }",
        "fn may_not_loop(out: &mut [u8; H, W]) { for i in 9..H { out[..] = wrap(i); } }",
        "fn never_stores(out: &mut [u8; H, W]) {}",
        "fn stores_under_if_first(out: &mut [u8; N]) { if N > 1 { out[0] = 1; } out[..] = 0; }",
        "fn stores_in_a_loop_first(a: &[u8; M], out: &mut [u8; 2]) { for i { out[0] = a[i]; } out[..] = 0; }",
        "fn another_length(a: &[u8; M], out: &mut [u8; N]) { for i in 0..M { out[i] = a[i]; } }",
        "fn scatters(a: &[u8; 256], out: &mut [u8; 256]) { for i in 0..256 { out[a[i]] = 0; } }",
    ] {
        assert!(!is_filled(source), "{source}");
    }
}
