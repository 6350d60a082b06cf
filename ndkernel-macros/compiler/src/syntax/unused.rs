//! The names that a function never reads, and the `&mut` operands that it never stores to.
//!
//! Only the text counts, so a branch that a constant switches off draws no warning.

use super::names::{Kind, Step, Walk};
use super::*;
use crate::diagnostics::Warning;

/// As in Rust, a name that starts with an underscore has none.
pub fn warnings(module: &Module, function: &Function) -> Vec<Warning> {
    let steps = Walk::of(module, [function]).steps;
    let (mut is_read, mut is_stored_to) = (vec![false; steps.len()], vec![false; steps.len()]);
    // Backwards, so that a store through a view is known by the time that its `let` is reached.
    for (at, step) in steps.iter().enumerate().rev() {
        match step {
            Step::Use(_, binding, role) => {
                is_read[*binding] |= role.is_read;
                is_stored_to[*binding] |= role.is_stored_to;
            }
            Step::Bind(_, Kind::Let(viewed)) if is_stored_to[at] => {
                viewed.iter().for_each(|&array| is_stored_to[array] = true)
            }
            _ => {}
        }
    }
    let warning = |(at, step): (usize, &Step)| match step {
        Step::Bind(name, _) if name.text.starts_with('_') => None,
        Step::Bind(name, Kind::Parameter(_) | Kind::Let(_)) if !is_read[at] => {
            Some(Warning::Unused(name.ident.clone()))
        }
        Step::Bind(name, Kind::Parameter(Param { ty, .. })) if !is_stored_to[at] => {
            matches!(ty.kind, TypeKind::Array { borrow: Some(Borrow::Mutable), .. })
                .then(|| Warning::NeverWritten(name.ident.clone(), ty.loc))
        }
        _ => None,
    };
    steps.iter().enumerate().filter_map(warning).collect()
}

#[test]
fn only_what_the_text_neglects_is_warned_of() {
    let cases = [
        ("fn f(a: &[u8; N], zero: i8, _gain: u8) -> u8 where zero > 0 { max(a) }", "zero"),
        ("fn f(a: &[u8; N]) -> u8 { let v = 1; let v = 2; let (w, _x) = (v, v); max(a) }", "v w"),
        ("fn f(a: &[u8; N]) -> u8 { let mut n: u8 = 0; n += 1; let s[i] = a[i]; 0 }", "n s"),
        ("fn f(a: &mut [u8; N], b: &mut [u8; N], c: &mut [u8; N]) { b[..] = a; }", "&mut a c"),
        ("fn f(a: &mut [u8; N], at: &mut [u8; 1]) { let v = a[at[0]:]; v[..] = 0; }", "&mut at"),
        ("fn f(a: &mut [u8; N]) { let (v, w) = (a[:1], a[1:]); let u = v; u[..] = w[0]; }", ""),
        ("fn f(a: &mut [u8; N], k: u8) { for _i in 0..k { for j in 0..2 { a[a > 1] = 0; } } }", ""),
        ("fn f(a: &[_; N], n: u8) -> [_; n] { a }", ""),
    ];
    for (source, expected) in cases {
        let module = parse(source.parse().unwrap(), &mut Diagnostics::default());
        let found = warnings(&module, &module.functions[0]).into_iter().map(|found| match found {
            Warning::Unused(name) => name.to_string(),
            Warning::NeverWritten(name, _) => format!("&mut {name}"),
        });
        assert_eq!(Vec::from_iter(found).join(" "), expected, "{source}");
    }
}
