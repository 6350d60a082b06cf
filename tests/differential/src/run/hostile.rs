//! A scope whose traits, aliases, macros and items have the names that generated code might use.

use std::collections::BTreeSet;

/// The text of the batch's module `hostile`.
pub const ITEMS: &str = include_str!("../../../scope/hostile.rs");

/// Holds for a third of the kernels. It depends on their text alone, so that a kernel gets the same
/// scope when its seed is run again.
pub fn is_chosen(source: &str) -> bool {
    let fnv = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(16_777_619);
    source.bytes().fold(2_166_136_261, fnv) % 3 == 0
}

/// `definition` in a module that has `ITEMS`, and a static named like each of its parameters.
pub fn enclosed(definition: &str) -> String {
    let statics = String::from_iter(
        parameters(definition).iter().map(|name| format!("static r#{name}: () = ();\n")),
    );
    format!(
        "pub use crowded::*;
#[allow(dead_code, non_upper_case_globals, unused_imports)]
mod crowded {{
use super::*;
use crate::hostile::*;
{statics}{definition}
}}"
    )
}

fn parameters(definition: &str) -> BTreeSet<&str> {
    let (_, signature) = definition.split_once("fn kernel(").expect("each kernel has this name");
    let (signature, _) = signature.split_once('\n').unwrap_or((signature, ""));
    let before_types = signature.rsplit(": ").skip(1);
    before_types.filter_map(|text| text.rsplit([' ', '(']).next()).collect()
}

#[test]
fn each_parameter_gets_a_namesake() {
    let definition = "fn kernel(a: &[u8; N, (M + 1)], mut gain: u8) {\n let x: u8 = 0; }";
    assert_eq!(Vec::from_iter(parameters(definition)), ["a", "gain"]);
}
