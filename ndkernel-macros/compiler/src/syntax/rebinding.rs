//! A function's bindings and uses, in a form that Rust's own tools can resolve.
//!
//! The checker matches names by their text, since stable Rust hides a token's hygiene from a
//! procedural macro. So the `let k` of a `macro_rules!` would capture the `k` that its caller passed
//! in. rustc does see hygiene: it is given the same bindings and uses, and must agree on each.

use super::names::{Kind, Step, Walk};
use super::*;
use crate::ir::Rebinding;

/// Those of `kernel` and of all that `module` inlines. It is empty if no use is in doubt.
pub fn rebindings(module: &Module, kernel: Option<&Function>) -> Vec<Rebinding> {
    let walk = Walk::of(module, module.callees().chain(kernel));
    let steps = kept(&walk, |step| !matches!(step, Step::Use(.., role) if !role.is_in_doubt));
    let is_use = |step: &Rebinding| matches!(step, Rebinding::Use(..));
    if steps.iter().any(is_use) { steps } else { Vec::new() }
}

/// Every binding and use of `function`'s own names, for an editor to follow.
pub fn mentions(module: &Module, function: &Function) -> Vec<Rebinding> {
    let walk = Walk::of(module, [function]);
    kept(&walk, |step| {
        let binding = if let Step::Use(_, at, _) = step { &walk.steps[*at] } else { step };
        !matches!(binding, Step::Bind(_, Kind::Item))
    })
}

fn kept(walk: &Walk, keeps: impl Fn(&Step) -> bool) -> Vec<Rebinding> {
    let (mut steps, mut new_positions) = (Vec::new(), Vec::new());
    for step in &walk.steps {
        new_positions.push(steps.len());
        steps.extend(keeps(step).then(|| match *step {
            Step::Open => Rebinding::Open,
            Step::Close => Rebinding::Close,
            Step::Bind(name, _) => Rebinding::Bind(name.ident.clone()),
            Step::Use(name, binding, _) => Rebinding::Use(name.clone(), new_positions[binding]),
        }));
    }
    steps
}

#[test]
fn an_editor_is_told_of_each_name_but_the_macro_s_constants() {
    let source =
        "const K: u8 = 1; fn f(a: &[u8; N], k: u8) -> u8 where k < 9 { let k = k + K; a[k] }";
    let module = parse(source.parse().unwrap(), &mut Diagnostics::default());
    let steps = mentions(&module, &module.functions[0]);
    let spelled = steps.iter().enumerate().filter_map(|(at, step)| match step {
        Rebinding::Bind(name) => Some(format!("{name}={at}")),
        Rebinding::Use(name, binding) => Some(format!("{name}:{binding}")),
        Rebinding::Open | Rebinding::Close => None,
    });
    assert_eq!(Vec::from_iter(spelled).join(" "), "a=1 N=2 k=3 N:2 k:3 k:3 k=8 k:8 a:1");
}
