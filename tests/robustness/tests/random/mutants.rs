//! Valid kernels with a few tokens changed.

use crate::{kernel, rustc, seeds};
use fastrand::Rng;
use ndkernel_differential::print::source;
use ndkernel_robustness::{TARGETS, as_rustc_would, errors};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::panic::catch_unwind;

const WORDS: &str = "fn pub let mut const extern for in if else where as _ None RowMajor Strided axis \
    sum prod min max mean count any argmax nanmin sat wrap edge reflect periodic pad inside abs clamp \
    round exp fma div_floor T transpose reshape u8 i8 u64 i64 f32 f64 bool usize true x y H W kernel r#fn \
    self crate 0 1 2 63 64 255 256 65536 2147483647 2147483648 18446744073709551616 0x_ff 1u8 1.5 1e99 \
    170141183460469231731687303715884105727 340282366920938463463374607431768211456 \"s\" 'c' \
    + - * / % & | ^ ! < > = , ; : . # ? == <= << >> && || .. ..= ... :: -> += <<= () [] {} [..] [::-1] [0]";

/// Makes one edit, at any depth.
fn mutate(rng: &mut Rng, tokens: TokenStream, donors: &[TokenTree]) -> TokenStream {
    let mut tokens = Vec::from_iter(tokens);
    let weight = |token: &TokenTree| match token {
        TokenTree::Group(group) => 1 + flattened(group.stream()).len(),
        _ => 1,
    };
    let places = tokens.iter().enumerate().flat_map(|(at, token)| vec![at; weight(token)]);
    let Some(at) = rng.choice(Vec::from_iter(places)) else {
        return donors[..1].iter().cloned().collect();
    };
    let word = rng
        .choice(Vec::from_iter(WORDS.split_whitespace()))
        .unwrap()
        .parse::<TokenStream>()
        .unwrap();
    let like =
        |donor: &&TokenTree| std::mem::discriminant(*donor) == std::mem::discriminant(&tokens[at]);
    let similar =
        rng.choice(Vec::from_iter(donors.iter().filter(like))).unwrap_or(&tokens[at]).clone();
    match (tokens[at].clone(), rng.u8(..12)) {
        (TokenTree::Group(group), _) if rng.usize(..weight(&tokens[at])) > 0 => {
            tokens[at] = Group::new(group.delimiter(), mutate(rng, group.stream(), donors)).into();
        }
        (TokenTree::Group(group), 0..=2) => {
            let delimiters = [Delimiter::Brace, Delimiter::Bracket, Delimiter::Parenthesis];
            tokens[at] = Group::new(delimiters[rng.usize(..3)], group.stream()).into();
        }
        (_, 0..=4) => tokens[at] = similar,
        (_, 5 | 6) => drop(tokens.splice(at..=at, word)),
        (_, 7) => drop(tokens.splice(at..at, word)),
        (_, 8) => drop(tokens.drain(at..tokens.len().min(at + rng.usize(1..=3)))),
        (_, 9) => tokens.truncate(at),
        (_, 10) => tokens.swap(at, at.saturating_sub(rng.usize(1..=2))),
        _ => drop(tokens.splice(at..at, tokens[at.saturating_sub(2)..at].to_vec())),
    }
    tokens.into_iter().collect()
}

fn flattened(tokens: TokenStream) -> Vec<TokenTree> {
    let with_contents = |token: TokenTree| match &token {
        TokenTree::Group(group) => [flattened(group.stream()), vec![token]].concat(),
        _ => vec![token],
    };
    tokens.into_iter().flat_map(with_contents).collect()
}

/// The bodies of the `ndkernel!` invocations in the hand-written tests.
fn written_kernels() -> Vec<String> {
    let files = [
        include_str!("../../../kernels/acceptance.rs"),
        include_str!("../../../kernels/forms.rs"),
        include_str!("../../../kernels/jobs.rs"),
    ];
    let blocks = files.into_iter().flat_map(|file| file.split("\nndkernel! {").skip(1));
    blocks.map(|block| block.split("\n}").next().unwrap().to_string()).collect()
}

#[test]
fn a_mutated_kernel_gives_spanned_errors_or_rust() {
    let written = written_kernels();
    let (mut accepted, mut failures) = (Vec::new(), Vec::new());
    for seed in seeds(120) {
        let mut rng = Rng::with_seed(seed);
        let original = if seed % 4 == 0 {
            rng.choice(&written).unwrap().clone()
        } else {
            source(&kernel(seed))
        };
        // A thread each, since spans are kept until their thread ends.
        as_rustc_would(|| {
            let mut tokens: TokenStream = original.parse().unwrap();
            let donors = flattened(tokens.clone());
            for _ in 0..[1, 1, 1, 2, 4][rng.usize(..5)] {
                tokens = mutate(&mut rng, tokens, &donors);
            }
            // Two marks may have joined into the start of a comment.
            let text = tokens.to_string().replace("/*", "/ *").replace("//", "/ /");
            let target = TARGETS[rng.usize(..TARGETS.len())];
            match catch_unwind(|| errors(text.parse().unwrap(), target)) {
                Ok(errors) => accepted.extend(errors.is_empty().then_some((seed, text))),
                Err(_) => failures.push(format!("seed {seed}, for {target}: {text}")),
            }
        });
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    let built: usize = accepted.chunks(200).map(rustc::count_valid).sum();
    let (all, accepted) = (seeds(120).count(), accepted.len());
    println!("of {all} mutants the macro accepts {accepted}, and rustc {built} of those");
    assert!(2 * built > accepted, "too few mutants were put to the test");
}

/// Every way to put `word` in the place of one token.
fn replacements(tokens: TokenStream, word: &TokenStream) -> Vec<TokenStream> {
    let tokens = Vec::from_iter(tokens);
    let mut all = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let mut middles = vec![word.clone()];
        if let TokenTree::Group(group) = token {
            let regrouped = |inside| TokenTree::from(Group::new(group.delimiter(), inside)).into();
            middles.extend(replacements(group.stream(), word).into_iter().map(regrouped));
        }
        let (before, after) = (tokens[..at].iter().cloned(), tokens[at + 1..].iter().cloned());
        let spliced = |middle| before.clone().chain(middle).chain(after.clone()).collect();
        all.extend(middles.into_iter().map(spliced));
    }
    all
}

/// Random edits seldom hit one given place with one given kind of token.
#[test]
fn any_kind_of_token_in_any_place_is_survived() {
    let source = "<1, Pitched> const K: [i8; 2] = [1, -1]; extern fn g(x: f32) -> f32;
        #[ordered] pub fn f(a: &[u8; N] as Strided, p: u8, out: &mut [u8; N + 1]) -> u8 where p < 9 {
            let mut n: u8 = 0;
            let s[x] = a[edge(x)];
            out[1::1] = a;
            for x in 0..N { if p > 1 { sat(n += sum(|i| K[i] * s[x + i])); } }
            wrap::<u8>(n as i16)
        }";
    assert_eq!(errors(source.parse().unwrap(), TARGETS[3]), [""; 0]);
    for word in ["", "7", "name", "_", "self", "r#fn", "-", "()"] {
        for mutant in replacements(source.parse().unwrap(), &word.parse().unwrap()) {
            let text = mutant.to_string();
            assert!(catch_unwind(|| errors(text.parse().unwrap(), TARGETS[3])).is_ok(), "{text}");
        }
    }
}
