//! Turns the acceptance kernels' NumPy goldens into one checking function each.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

const KERNELS: &str = "../kernels/acceptance.rs";
const GOLDENS: &str = "../kernels/goldens/acceptance.txt";

/// The name of each parameter, and what follows its colon.
fn parameters<'a>(source: &'a str, kernel: &str) -> Option<Vec<(&'a str, &'a str)>> {
    let signature = source.split_once(&format!("pub fn {kernel}("))?.1.split_once('{')?.0;
    let pieces = Vec::from_iter(signature.split(": "));
    let name = |before: &'a str| before.rsplit(char::is_whitespace).next().unwrap_or(before);
    Some(pieces.windows(2).map(|pair| (name(pair[0]), pair[1])).collect())
}

fn literal(value: &str, float: bool) -> String {
    match value {
        "nan" => "f32::NAN".into(),
        "inf" => "f32::INFINITY".into(),
        "-inf" => "f32::NEG_INFINITY".into(),
        _ if float => format!("{value}f32"),
        _ => value.into(),
    }
}

/// `case` is a kernel's name, then lines of `name;shape;values`. Results' names start with `=`.
fn check(source: &str, case: &str) -> Option<String> {
    let (kernel, lines) = case.split_once('\n')?;
    let line =
        |name: &str| lines.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(';'));
    let (mut arrays, mut arguments, mut checks) = (String::new(), String::new(), String::new());
    let parameters = parameters(source, kernel)?;
    for &(name, ty) in &parameters {
        let float = ty.split([',', ';', ')']).next()?.ends_with("f32");
        let spell = |values: &str| {
            String::from_iter(values.split_whitespace().map(|v| literal(v, float) + ", "))
        };
        let (given, expected) = (line(name), line(&format!("={name}")));
        let (shape, values) = given.or(expected)?.split_once(';')?;
        if !ty.starts_with('&') {
            arguments += &format!("black_box({}), ", literal(values, float));
            continue;
        }
        let blank = || "Default::default(), ".repeat(values.split_whitespace().count());
        let start = if given.is_some() { spell(values) } else { blank() };
        let (view, borrow) = if expected.is_some() { ("ViewMut", "mut") } else { ("View", "") };
        let shape = shape.replace(' ', ", ");
        arrays += &format!("let {borrow} {name} = Skewed::new([{start}]);\n");
        arguments += &format!(
            "{view}::new(black_box(&{borrow} {name}.values[..]), black_box([{shape}]))?, "
        );
        if let Some(expected) = expected {
            checks +=
                &format!(" && same(&{name}.values, &[{}])", spell(expected.split_once(';')?.1));
        }
    }
    let results = lines.lines().filter_map(|line| line.strip_prefix('='));
    let results = results
        .filter(|line| !parameters.iter().any(|(name, _)| line.starts_with(&format!("{name};"))));
    let results =
        Vec::from_iter(results.flat_map(|line| line.rsplit(';').next().unwrap_or("").split(' ')));
    let float = source
        .split_once(&format!("pub fn {kernel}("))?
        .1
        .split_once('{')?
        .0
        .split_once("->")
        .is_some_and(|(_, ty)| ty.contains("f32"));
    for (place, value) in results.iter().enumerate() {
        let field = if results.len() > 1 { format!(".{place}") } else { String::new() };
        checks += &format!(" && same(&[_result{field}], &[{}])", literal(value, float));
    }
    let checks = checks.strip_prefix(" && ")?;
    Some(format!(
        "(c\"{kernel}\", || {{ {arrays} let _result = kernels::{kernel}({arguments})?; Ok({checks}) }}),\n"
    ))
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={KERNELS}\ncargo::rerun-if-changed={GOLDENS}");
    let (source, goldens) = (fs::read_to_string(KERNELS)?, fs::read_to_string(GOLDENS)?);
    let mut table = String::new();
    for case in goldens.split("fn ").skip(1) {
        table += &check(&source, case)
            .ok_or(format!("this golden does not fit its kernel: {case:.40}"))?;
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("checks.rs"), format!("&[{table}]"))?)
}
