//! The text of the C header.

use super::Function;
use crate::machine::Machine;
use crate::names;
use crate::output::MARK;
use ndkernel_compiler::standalone::{Array, Parameter};
use std::path::Path;
use syn::ext::IdentExt;

/// What every header has, under a guard of its own.
pub const COMMON: &str = include_str!("common.h");

const WIDTH: usize = 100;

pub fn c_type(element: &str) -> String {
    match element.split_at(1) {
        ("u", bits) => format!("uint{bits}_t"),
        ("i", bits) => format!("int{bits}_t"),
        ("f", "32") => "float".into(),
        ("f", _) => "double".into(),
        _ => "bool".into(),
    }
}

pub fn dtype(element: &str) -> String {
    format!("NDKERNEL_{}", element.to_uppercase())
}

/// The comment that a generated C file starts with.
pub fn banner(file: &Path, machine: &Machine) -> String {
    let file = file.file_name().unwrap_or_default().to_string_lossy();
    comment("/*", &format!("{MARK} from {file}, for {}. Do not edit it.", machine.name()))
}

pub fn text(library: &str, file: &Path, machine: &Machine, functions: &[Function]) -> String {
    let declare = |function: &Function| {
        let (docs, plain) = (comment("/**", &documentation(function)), prototype(function, false));
        format!("{docs}{plain}{}\n", prototype(function, true))
    };
    let (banner, guard) = (banner(file, machine), format!("NDKERNEL_LIBRARY_{library}_H"));
    let declarations = String::from_iter(functions.iter().map(declare));
    format!(
        "{banner}#ifndef {guard}\n#define {guard}\n\n{COMMON}\n\
         #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n\
         {declarations}\
         #ifdef __cplusplus\n}}\n#endif\n\n#endif\n"
    )
}

fn parameter_names(function: &Function) -> Vec<String> {
    let own = function.kernel.parameters.iter().map(|parameter| parameter.name.unraw().to_string());
    let results = (0..function.results.len()).map(|position| function.result_name(position));
    names::of_c_parameters(own.chain(results).chain(["message", "size"].map(String::from)))
}

pub fn prototype(function: &Function, has_message: bool) -> String {
    let own = function.kernel.parameters.iter().map(|parameter| match parameter.array {
        Some(_) => "const ndkernel_descriptor *".into(),
        None => c_type(&parameter.element) + " ",
    });
    let results = function.results.iter().map(|element| c_type(element) + " *");
    let message = ["char *", "size_t "].map(String::from).into_iter().filter(|_| has_message);
    let types = own.chain(results).chain(message);
    let list = Vec::from_iter(types.zip(parameter_names(function)).map(|(ty, name)| ty + &name));
    let symbol = if has_message { function.symbol_with_message() } else { function.symbol.clone() };
    let line = format!("int {symbol}({});\n", list.join(", "));
    if line.len() <= WIDTH {
        line
    } else {
        format!("int {symbol}(\n    {});\n", list.join(",\n    "))
    }
}

/// The kernel's own docs and signature, and what each descriptor must be.
fn documentation(function: &Function) -> String {
    let kernel = function.kernel;
    let doc = |attribute: &syn::Attribute| {
        let doc = attribute.meta.require_name_value().ok().filter(|it| it.path.is_ident("doc"))?;
        let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) = &doc.value else {
            return None;
        };
        Some(text.value())
    };
    let docs = Vec::from_iter(kernel.attributes.iter().filter_map(doc)).join("\n");
    let docs = docs.lines().map(|line| line.strip_prefix(' ').unwrap_or(line).to_owned() + "\n");
    let signature = kernel.signature.lines().map(|line| format!("    {line}\n"));
    let operand = |(Parameter { element, array, .. }, name): (&Parameter, String)| {
        let Array { rank, layout, is_writable } = array.as_ref()?;
        let strides = match layout.as_str() {
            "RowMajor" => "packed",
            "Pitched" => "last axis contiguous",
            _ => "any strides",
        };
        let (dtype, access) = (dtype(element), if *is_writable { "written" } else { "read" });
        Some(format!("{name}: {dtype}, rank {rank}, {strides}, {access}\n"))
    };
    let operands = kernel.parameters.iter().zip(parameter_names(function)).filter_map(operand);
    let bytes = kernel.scratch_bytes;
    let scratch = (bytes > 0).then(|| format!("Its scratch takes {bytes} bytes of stack.\n"));
    let parts: [String; 4] =
        [docs.collect(), signature.collect(), operands.collect(), scratch.unwrap_or_default()];
    Vec::from_iter(parts.into_iter().filter(|part| !part.trim().is_empty())).join("\n")
}

/// `text` in a comment that nothing in it can end.
///
/// A backslash at the end of a line only joins it to the ` *` that starts the next.
fn comment(opening: &str, text: &str) -> String {
    let mut safe = String::new();
    for letter in text.chars() {
        let is_trigraph = safe.ends_with("??") && "=/'()!<>-".contains(letter);
        if is_trigraph
            || matches!((safe.chars().next_back(), letter), (Some('*'), '/') | (Some('/'), '*'))
        {
            safe.push(' ');
        }
        // C compilers take a lone carriage return for the end of a line.
        safe.push(if letter.is_control() && letter != '\n' { ' ' } else { letter });
    }
    let lines = safe.lines().map(|line| format!(" * {line}").trim_end().to_owned() + "\n");
    format!("{opening}\n{} */\n", String::from_iter(lines))
}

#[test]
fn text_cannot_leave_a_comment() {
    let expected = "/*\n * a * / b / * / c???\n * ?? / *\\ / d \\\n */\n";
    assert_eq!(comment("/*", "a */ b /*/ c???\n??/ *\\\r/ d \\  "), expected);
}
