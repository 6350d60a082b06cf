//! Turns the user's names into ones that C and Python accept.

use crate::Result;
use std::path::Path;

/// The keywords of C and C++, the lower-case macros of their compilers and common headers, and what
/// the generated header itself declares.
const TAKEN_IN_C: &str = "alignas alignof and and_eq asm assert auto bitand bitor bool break case \
    catch char class co_await co_return co_yield compl complex concept const const_cast consteval \
    constexpr constinit continue decltype default delete do double dynamic_cast else enum errno \
    explicit export extern false float for friend goto i386 if imaginary inline int linux long \
    math_errhandling mutable namespace ndkernel_descriptor ndkernel_itemsize ndkernel_matrix ndkernel_packed \
    ndkernel_vector new noexcept noreturn not not_eq nullptr offsetof operator or or_eq private \
    protected public register reinterpret_cast requires restrict return short signed sizeof static \
    static_assert static_cast stderr stdin stdout struct switch template this thread_local throw \
    true try typedef typeid typename typeof typeof_unqual union unix unsigned using virtual void \
    volatile while xor xor_eq";

const PYTHON_KEYWORDS: &str = "False None True and as assert async await break class continue def \
    del elif else except finally for from global if import in is lambda nonlocal not or pass raise \
    return try while with yield";

/// The name that the output files have, and that each C function starts with.
pub fn of_library(chosen: Option<&str>, file: &Path) -> Result<String> {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let given = chosen.unwrap_or(&stem);
    if !given.contains(|letter: char| letter.is_ascii_alphanumeric()) {
        return Err(format!("`{given}` has no ASCII letter or digit: choose a name with `--name`"));
    }
    let name = given.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    Ok(if name.starts_with(|first: char| first.is_ascii_digit()) {
        format!("_{name}")
    } else {
        name
    })
}

pub fn is_taken_in_c(name: &str) -> bool {
    let sized_type = |start| name.strip_prefix(start).is_some_and(|rest| rest.ends_with("_t"));
    TAKEN_IN_C.split_whitespace().any(|word| word == name)
        || ["int", "uint", "size", "ptrdiff", "wchar", "char"].into_iter().any(sized_type)
}

/// Names for the parameters of one C prototype, as near to `wanted` as is safe, and all different.
pub fn of_c_parameters(wanted: impl Iterator<Item = String>) -> Vec<String> {
    let mut names = Vec::new();
    for (position, name) in wanted.enumerate() {
        // Any macro may have a name with a capital, and the compiler's own start with two underscores.
        let mut name = match name.as_str() {
            _ if !name.is_ascii() || name.starts_with("__") || name == "_" => {
                format!("argument{position}")
            }
            _ => name.to_ascii_lowercase(),
        };
        while is_taken_in_c(&name) || names.contains(&name) {
            name.push('_');
        }
        names.push(name);
    }
    names
}

/// A keyword gets an underscore after it, as is Python's custom.
pub fn in_python(name: &str) -> String {
    let is_keyword = PYTHON_KEYWORDS.split_whitespace().any(|word| word == name);
    format!("{name}{}", if is_keyword { "_" } else { "" })
}

#[test]
fn any_file_name_with_a_letter_gives_an_identifier() {
    let name = |file| of_library(None, Path::new(file));
    assert_eq!(name("a/my kernels-v2.1.rs").unwrap(), "my_kernels_v2_1");
    assert_eq!(name("3x3 é.rs").unwrap(), "_3x3__");
    assert!(name("滤波.rs").unwrap_err().contains("--name"));
}

#[test]
fn parameters_avoid_keywords_macros_and_each_other() {
    let wanted = ["int", "int_", "NULL", "size_t", "é", "_", "result", "result"].map(String::from);
    let expected = "int_ int__ null size_t_ argument4 argument5 result result_";
    assert_eq!(of_c_parameters(wanted.into_iter()).join(" "), expected);
}
