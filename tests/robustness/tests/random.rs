//! Seeded property tests. `SEEDS=0..50000` chooses other seeds than the quick ones.

use fastrand::Rng;
use ndkernel_differential::generate::{self, Lean};
use ndkernel_differential::print::{PROBE_OFFSET, source};
use ndkernel_differential::tree::{Expr, Kernel, Kind, Op};
use ndkernel_differential::{cases::cases, interpret};
use ndkernel_robustness::{TARGETS, as_rustc_would, errors};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::panic::catch_unwind;

fn seeds(quick: u64) -> std::ops::Range<u64> {
    let Ok(given) = std::env::var("SEEDS") else { return 0..quick };
    let (start, end) = given.split_once("..").expect("SEEDS=start..end");
    start.parse().unwrap()..end.parse().unwrap()
}

fn kernel(seed: u64) -> Kernel {
    generate::kernel(seed, Lean { family: None, simd: 50 })
}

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
    for seed in seeds(200) {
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
    assert!(reached > seeds(200).count() as u64 / 2, "too few ranges were put to the test");
}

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
        include_str!("../../kernels/acceptance.rs"),
        include_str!("../../kernels/forms.rs"),
        include_str!("../../kernels/jobs.rs"),
    ];
    let blocks = files.into_iter().flat_map(|file| file.split("\nndkernel! {").skip(1));
    blocks.map(|block| block.split("\n}").next().unwrap().to_string()).collect()
}

#[test]
fn a_mutated_kernel_gives_spanned_errors_or_rust() {
    let written = written_kernels();
    let (mut accepted, mut failures) = (0, Vec::new());
    for seed in seeds(500) {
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
                Ok(errors) => accepted += u64::from(errors.is_empty()),
                Err(_) => failures.push(format!("seed {seed}, for {target}: {text}")),
            }
        });
    }
    println!("{accepted} of {} mutants compile", seeds(500).count());
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(accepted > 0, "no mutant reached the back ends");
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
    for word in ["", "7", "name", "-", "()"] {
        for mutant in replacements(source.parse().unwrap(), &word.parse().unwrap()) {
            let text = mutant.to_string();
            assert!(catch_unwind(|| errors(text.parse().unwrap(), TARGETS[3])).is_ok(), "{text}");
        }
    }
}
