//! `#[explain]` against the code beside it, for each kernel of tests/kernels/ on each back end.

use super::*;
use proc_macro2::{Delimiter, Ident, Span};

const HOST: &str = "pointer_bits: 64";
const SMALL_CORES: [&str; 3] = [
    r#"arch: "arm""#,
    r#"arch: "arm", abi: "eabihf", cpu: "cortex-m7""#,
    r#"arch: "arm", abi: "eabihf", cpu: "cortex-m55""#,
];

struct Compiled {
    name: String,
    code: TokenStream,
    plan: String,
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

fn braces(token: &TokenTree) -> Option<TokenStream> {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Some(group.stream()),
        _ => None,
    }
}

/// Each kernel of `source`, which must say `pub fn`, with `#[explain]` put on it.
fn explained(source: TokenStream, target: &str) -> Vec<Compiled> {
    let source = source.to_string().replace("pub fn", "#[explain] fn").parse().unwrap();
    let root = Ident::new("ndkernel", Span::call_site()).into();
    let tokens = Vec::from_iter(compile(source, &root, Target::built_with(target)));
    let kernel = |at: usize| {
        let text = tokens[at..]
            .iter()
            .find_map(|token| syn::parse2::<syn::LitStr>(token.clone().into()).ok());
        let code = tokens[at..].iter().find_map(braces).unwrap();
        Compiled {
            name: format!("{} on {target}", tokens[at + 1]),
            code,
            plan: text.unwrap().value(),
        }
    };
    // Each kernel comes after its signature for rustdoc.
    let functions = (0..tokens.len()).filter(|&at| is_word(&tokens[at], "fn"));
    functions.skip(1).step_by(2).map(kernel).collect()
}

fn all_kernels(target: &str) -> Vec<Compiled> {
    let read = |file| std::fs::read_to_string(format!("../../tests/kernels/{file}.rs")).unwrap();
    let tokens: TokenStream = ["acceptance", "jobs"].map(read).concat().parse().unwrap();
    let sources = tokens.into_iter().filter_map(|token| braces(&token));
    let kernels: Vec<_> = sources.flat_map(|source| explained(source, target)).collect();
    assert!(kernels.len() > 50);
    kernels
}

/// How many loops are round each loop of `code`, in order, and its body.
fn loops_in(code: TokenStream, depth: usize, found: &mut Vec<(usize, TokenStream)>) {
    let mut opened = false;
    for token in code {
        opened |= is_word(&token, "while");
        let body = braces(&token).filter(|_| std::mem::take(&mut opened));
        found.extend(body.clone().map(|body| (depth, body)));
        if let TokenTree::Group(group) = token {
            loops_in(group.stream(), depth + usize::from(body.is_some()), found);
        }
    }
}

impl Compiled {
    fn section(&self, heading: &str) -> Vec<&str> {
        let lines = self.plan.lines().skip_while(|line| *line != heading).skip(1);
        lines.take_while(|line| line.starts_with(' ')).collect()
    }

    fn field(&self, name: &str) -> &str {
        self.plan.lines().find_map(|line| line.strip_prefix(name)).unwrap()
    }

    /// How many loops are round each loop of the plan, and its line.
    fn loops(&self) -> Vec<(usize, &str)> {
        let (mut open, mut loops) = (Vec::new(), Vec::new());
        for line in self.section("loops:") {
            let indent = line.len() - line.trim_start().len();
            open.retain(|&outer| outer < indent);
            if line.trim_start().starts_with("for ") {
                loops.push((open.len(), line.trim_start()));
                open.push(indent);
            }
        }
        loops
    }

    /// What the plan says that the code does not bear out.
    fn untruths(&self) -> Vec<&'static str> {
        let code = self.code.to_string();
        let block = code.split("let mut scratch = core :: mem :: MaybeUninit :: < [u64 ; ").nth(1);
        let scratch =
            block.map_or(0, |rest| 8 * rest.split("usize").next().unwrap().parse::<u32>().unwrap());
        let stated = self.field("scratch: ").split(' ').next().unwrap().parse().unwrap_or(0);
        let checks = code.matches("break 'checks").count();
        let has_lanes = self
            .loops()
            .iter()
            .any(|line| line.1.contains(" lanes") && !line.1.contains(": scalar"));
        let has_assembly = code.contains("asm !");
        let claims = [
            ("the optimised loops", !self.plan.contains("not optimised")),
            ("entry checks", self.section("entry checks:").len() - 1 == checks),
            ("scratch", scratch == stated),
            (
                "lanes",
                match self.field("back end: ") {
                    "portable" => !has_lanes && !has_assembly,
                    "helium" => !has_lanes || has_assembly,
                    _ => true,
                },
            ),
        ];
        claims.into_iter().filter(|claim| !claim.1).map(|claim| claim.0).collect()
    }

    /// A type of more than 32 bits that the loops use and the plan does not own up to.
    fn hidden_width(&self) -> Option<&'static str> {
        let mut loops = Vec::new();
        loops_in(self.code.clone(), 0, &mut loops);
        let innermost = (0..loops.len())
            .filter(|&at| loops.get(at + 1).is_none_or(|next| next.0 <= loops[at].0));
        let code: String = innermost.map(|at| loops[at].1.to_string()).collect();
        let admitted = |ty: &str| {
            self.plan.contains(&format!("{} bits", &ty[1..])) || self.plan.contains("128 bits")
        };
        ["i128", "i64", "u64"]
            .into_iter()
            .find(|ty| code.contains(&format!(": {ty} =")) && !admitted(ty))
    }
}

/// `more` gives an untruth that only this target can show.
fn is_true_on(target: &str, more: fn(&Compiled) -> Option<&'static str>) {
    let report = |kernel: Compiled| {
        let untruths = Vec::from_iter(kernel.untruths().into_iter().chain(more(&kernel)));
        (!untruths.is_empty()).then(|| format!("{}: {untruths:?}\n{}", kernel.name, kernel.plan))
    };
    let reports: String = all_kernels(target).into_iter().filter_map(report).collect();
    assert!(reports.is_empty(), "{reports}");
}

/// There the macro unrolls nothing, so each loop of the plan is one `while`.
#[test]
fn the_plan_is_true_of_the_loops_on_a_host() {
    is_true_on(HOST, |kernel| {
        let mut emitted = Vec::new();
        loops_in(kernel.code.clone(), 0, &mut emitted);
        let same = kernel.loops().iter().map(|nest| nest.0).eq(emitted.iter().map(|nest| nest.0));
        (!same).then_some("the loop nest")
    });
}

#[test]
fn the_plan_is_true_of_the_widths_on_a_small_core() {
    is_true_on(SMALL_CORES[0], Compiled::hidden_width);
}

#[test]
fn the_plan_is_true_with_simd() {
    SMALL_CORES[1..].iter().for_each(|target| is_true_on(target, |_| None));
}

#[test]
fn neighbours_fuse_borders_split_off_and_the_last_axis_is_innermost() {
    let source = quote::quote! {
        pub fn fused(a: &[u8; H, W], out: &mut [u8; H, W]) -> (u32, u8) {
            out[..] = a / 2;
            (count(out > 9), max(a))
        }
        pub fn blur(a: &[u8; H, W], out: &mut [u8; H, W]) {
            out[y, x] = (a[edge(y - 1), reflect(x + 1)] + pad(a[y + 1, x - 2], 0) + a[y, periodic(x + 1)]) / 3;
        }
        pub fn columns(a: &[u8; H, W], out: &mut [u64; W]) {
            out[x] = sum(|y| a[y, x]);
        }
    };
    for target in [HOST, SMALL_CORES[0]] {
        let [fused, blur, columns] = &explained(source.clone(), target)[..] else { panic!() };
        assert_eq!(fused.field("passes: "), "1", "{}", fused.plan);

        let lines = blur.section("loops:");
        let interior = lines.iter().rposition(|line| line.contains("(interior)")).unwrap();
        let store = lines[interior..].iter().find(|line| line.contains("out[")).unwrap();
        let tests = ["if ", "edge(x", "reflect", "periodic"];
        assert!(!tests.iter().any(|test| store.contains(test)), "{}", blur.plan);

        let mut innermost = "";
        for line in columns.section("loops:") {
            innermost = line.trim_start().strip_prefix("for ").unwrap_or(innermost);
            assert!(!line.contains(" a[") || innermost.starts_with('x'), "{}", columns.plan);
        }
    }
}

#[test]
fn must_vectorize_names_the_operation_that_keeps_a_requantisation_scalar() {
    let errors = |scaled: &str, scratch: u32| {
        let layer = format!(
            "<RowMajor> #[must_vectorize] #[scratch({scratch})]
            fn layer(a: &[i8; H, W, C], zero: i8, w: &[i8; F, 3, 3, C], m: &[i32; F], n: &[u8; F], out: &mut [i8; H, W, F]) {{
                let total[y, x, f] = wrap::<i32>(sum(|i, j, c| (pad(a[y + i - 1, x + j - 1, c], zero) - zero) * w[f, i, j, c]));
                out[y, x, f] = clamp(sat::<i32>(({scaled} >> min(n[f], 31)) + zero), -100, 100);
            }}"
        );
        let root = Ident::new("ndkernel", Span::call_site()).into();
        let target = Target::built_with(SMALL_CORES[SMALL_CORES.len() - 1]);
        let output = compile(layer.parse().unwrap(), &root, target).to_string();
        Vec::from_iter(output.split("compile_error").skip(1).map(str::to_owned))
    };
    let narrow = "sat::<i32>((total[y, x, f] * m[f] + (1 << 30)) >> 31)";
    assert_eq!(errors(narrow, 2048), Vec::<String>::new());
    assert!(errors(narrow, 0).iter().any(|error| error.contains("more bytes of `#[scratch]`")));
    let wide = errors("(total[y, x, f] * m[f] + (1 << min(n[f], 31) >> 1))", 2048);
    assert!(wide[0].contains("needs lanes of more than 32 bits: it can be"), "{wide:?}");
}

#[test]
fn must_vectorize_refuses_with_the_plan_s_reason_and_only_where_there_are_lanes() {
    let scan = "fn scan(a: &mut [u8; N]) { for i in 1..N { wrap(a[i] += a[i - 1]); } }";
    let add = "fn add(a: &[u8; N], out: &mut [u8; N]) { sat(out[..] += a); }";
    let root = Ident::new("ndkernel", Span::call_site()).into();
    let output = |kernel: &str, target| {
        compile(
            format!("#[must_vectorize] {kernel}").parse().unwrap(),
            &root,
            Target::built_with(target),
        )
        .to_string()
    };
    for target in [HOST, SMALL_CORES[0]] {
        assert!(!output(scan, target).contains("compile_error"));
    }
    for target in &SMALL_CORES[1..] {
        assert!(!output(add, target).contains("compile_error"), "{target}");
        let plan = explained(format!("pub {scan}").parse().unwrap(), target).remove(0).plan;
        let reason = plan.lines().find_map(|line| line.split_once(", because ")).unwrap().1;
        assert!(
            output(scan, target).contains(&format!("not vectorised, because {reason}")),
            "{plan}"
        );
    }
}
