//! What the checker proves, and what it makes. The wording of its refusals is in tests/ui/kernel/.

mod entry;
mod exact;
mod grammar;
mod interpret;
mod limits;
mod outline;
mod random;
mod ranges;
mod statements;

use super::*;
use proc_macro2::{TokenStream, TokenTree};

/// The programs of one macro's kernels, or else its errors.
fn compile(source: &str) -> Result<Vec<Kernel>, Vec<String>> {
    let tokens: TokenStream = source.parse().unwrap();

    let mut sink = Diagnostics::default();
    let kernels = check(&crate::syntax::parse(tokens, &mut sink), &mut sink);
    let message = |token| match token {
        TokenTree::Group(group) => {
            Some(syn::parse2::<syn::LitStr>(group.stream()).unwrap().value())
        }
        _ => None,
    };
    let errors: Vec<_> = sink.into_tokens().into_iter().filter_map(message).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    assert!(kernels.iter().all(|kernel| kernel.program.is_some()), "refused in silence: {source}");
    Ok(kernels)
}

#[track_caller]
fn accepted(source: &str) -> Program {
    match compile(source) {
        Ok(mut kernels) => kernels.pop().unwrap().program.unwrap(),
        Err(errors) => panic!("{source}\n{errors:#?}"),
    }
}

/// There must be one error, and no follow-on.
#[track_caller]
fn refused(source: &str, words: &str) {
    let errors = compile(source).err().unwrap_or_default();
    assert!(matches!(&errors[..], [only] if only.contains(words)), "{source:.300}\n{errors:#?}");
}

/// A kernel with `body`, over a parameter of each common kind.
fn kernel(body: &str) -> String {
    format!(
        "fn f(a: &[u8; N], b: &[u8; M], img: &[u8; H, W], p: u8, q: u8, s: i8, \
         out: &mut [u8; N], grid: &mut [u8; H, W]) {{ {body} }}"
    )
}

#[test]
fn the_acceptance_kernels_need_only_these_checks_beyond_their_signatures() {
    let file = std::fs::read_to_string("../../tests/kernels/acceptance.rs").unwrap();
    let (mut count, mut checked) = (0, Vec::new());
    for token in file.parse::<TokenStream>().unwrap() {
        let TokenTree::Group(group) = token else { continue };
        if group.delimiter() != proc_macro2::Delimiter::Brace {
            continue;
        }
        for Kernel { interface, program } in compile(&group.stream().to_string()).unwrap() {
            let program = program.unwrap();
            let checks = outline::checks(&program);
            checked.extend(checks.iter().map(|check| format!("{}: {check}", interface.name)));
            count += 1;
        }
    }
    assert_eq!(count, 43);
    let expected = [
        "extremes: shape[0] >= 1",
        "extremes: shape[1] >= 1",
        "best_class: C >= 1, if N - 1 >= 0",
        "thermal: H >= 1",
        "thermal: W >= 1",
        "resize: H >= 1, if OW - 1 >= 0 and OH - 1 >= 0",
        "resize: W >= 1, if OW - 1 >= 0 and OH - 1 >= 0",
        "softmax: C >= 1, if N - 1 >= 0",
    ];
    assert_eq!(checked, expected);
}
