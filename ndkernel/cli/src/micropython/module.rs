//! The C source of the module: a Python function for each kernel, over the code in `support.h`.

use crate::c::{Function, header};
use crate::machine::Machine;
use crate::names;
use ndkernel_compiler::standalone::{Parameter, Returned};
use syn::ext::IdentExt;

const SUPPORT: &str = include_str!("support.h");
const NATIVE: &str = include_str!("native.h");

/// It builds both as a native module and as part of a firmware.
pub fn text(module: &str, machine: &Machine, functions: &[Function]) -> syn::Result<String> {
    let (mut definitions, mut stores, mut entries) = <(String, String, String)>::default();
    let mut taken = std::collections::HashSet::new();
    for (position, function) in functions.iter().enumerate() {
        let name = names::in_python(&function.kernel.name.unraw().to_string());
        if !taken.insert(name.clone()) {
            let message =
                format!("in Python this would be a second `{name}`\nhelp: rename the kernel");
            return Err(syn::Error::new(function.kernel.name.span(), message));
        }
        let object = format!("ndk_function{position}");
        definitions += &definition(function, &name, &object);
        stores += &format!("    mp_store_global(MP_QSTR_{name}, MP_OBJ_FROM_PTR(&{object}));\n");
        entries += &format!("    {{MP_ROM_QSTR(MP_QSTR_{name}), MP_ROM_PTR(&{object})}},\n");
    }
    let (common, needs) = (header::COMMON, extensions(machine));
    Ok(format!(
        r#"
{common}
#if MICROPY_ENABLE_DYNRUNTIME
{NATIVE}#else
#include "py/runtime.h"
#endif

{SUPPORT}
{definitions}#if MICROPY_ENABLE_DYNRUNTIME
mp_obj_t mpy_init(mp_obj_fun_bc_t *self, size_t n_args, size_t n_kw, mp_obj_t *args) {{
    ndk_require({needs});
    MP_DYNRUNTIME_INIT_ENTRY
{stores}    MP_DYNRUNTIME_INIT_EXIT
}}
#else
static const mp_rom_map_elem_t ndk_table[] = {{
    {{MP_ROM_QSTR(MP_QSTR___name__), MP_ROM_QSTR(MP_QSTR_{module})}},
{entries}}};
static MP_DEFINE_CONST_DICT(ndk_globals, ndk_table);
const mp_obj_module_t ndk_module_{module} = {{{{&mp_type_module}}, (mp_obj_dict_t *)&ndk_globals}};
MP_REGISTER_MODULE(MP_QSTR_{module}, ndk_module_{module});
#endif
"#
    ))
}

/// What the code uses beyond an M4's instructions, as the flags of `native.h`.
fn extensions(machine: &Machine) -> String {
    let cpu = machine.cpu.as_deref().unwrap_or_default();
    let last_word =
        |feature: &str| machine.features.rsplit(',').find(|it| it.get(1..) == Some(feature));
    let has = |feature, by_default| last_word(feature).map_or(by_default, |it| it.starts_with('+'));
    let is_v81 = ["cortex-m55", "cortex-m85"].contains(&cpu);
    let flags = [
        ("NDK_FPV5", !["", "cortex-m4"].contains(&cpu)),
        ("NDK_DOUBLE", has("fp64", is_v81)),
        ("NDK_HELIUM", has("mve", is_v81)),
        ("NDK_FLOAT_HELIUM", has("mve", is_v81) && has("mve.fp", is_v81)),
    ];
    let needed = Vec::from_iter(flags.iter().filter(|flag| flag.1).map(|flag| flag.0));
    if needed.is_empty() { "0".into() } else { needed.join(" | ") }
}

/// A name as a C string, whose bytes outside ASCII are in octal.
fn quoted(name: &str) -> String {
    let spell =
        |byte: u8| if byte.is_ascii() { char::from(byte).into() } else { format!("\\{byte:o}") };
    format!("\"{}\"", String::from_iter(name.bytes().map(spell)))
}

fn definition(function: &Function, name: &str, object: &str) -> String {
    let (mut table, mut arguments) = (String::new(), Vec::new());
    for (position, Parameter { name, element, array }) in
        function.kernel.parameters.iter().enumerate()
    {
        let given = format!("given[{position}].as");
        let (kind, argument) = match (array, element.as_str()) {
            (Some(array), _) if array.is_writable => ("NDK_OUTPUT", format!("&{given}.array")),
            (Some(_), _) => ("NDK_INPUT", format!("&{given}.array")),
            (None, "f32" | "f64") => ("NDK_SCALAR", format!("{given}.{element}")),
            (None, _) => ("NDK_SCALAR", format!("({}){given}.bits", header::c_type(element))),
        };
        let (name, dtype) =
            (quoted(&names::in_python(&name.unraw().to_string())), header::dtype(element));
        table += &format!("        {{{name}, {dtype}, {kind}}},\n");
        arguments.push(argument);
    }
    let mut results = String::new();
    for (position, element) in function.results.iter().enumerate() {
        results += &format!("    {} result{position};\n", header::c_type(element));
        arguments.push(format!("&result{position}"));
    }
    let (count, arguments) = (function.kernel.parameters.len(), arguments.join(", "));
    let (prototype, symbol) = (header::prototype(function, true), function.symbol_with_message());
    let returned = match &function.kernel.returns {
        Returned::Tuple(parts) if parts.is_empty() => "mp_const_none".into(),
        value => as_object(value, &mut (0..)),
    };
    format!(
        r#"{prototype}
static mp_obj_t {object}_call(size_t count, const mp_obj_t *objects, mp_map_t *keywords) {{
    static const ndk_parameter parameters[{count}] = {{
{table}    }};
    ndk_argument given[{count}];
    char message[NDK_MESSAGE_BYTES];
{results}    ndk_convert("{name}", {count}, parameters, given, count, objects, keywords);
    ndk_check({symbol}({arguments}, message, sizeof message), message);
    return {returned};
}}
static MP_DEFINE_CONST_FUN_OBJ_KW({object}, 0, {object}_call);

"#
    )
}

/// `positions` numbers the scalars, as the C function does.
fn as_object(returned: &Returned, positions: &mut std::ops::RangeFrom<usize>) -> String {
    match returned {
        Returned::Scalar(element) => {
            let maker = match element.split_at(1) {
                ("u", _) => "ndk_from_unsigned",
                ("i", _) => "ndk_from_signed",
                ("f", "32") => "mp_obj_new_float_from_f",
                ("f", _) => "mp_obj_new_float_from_d",
                _ => "mp_obj_new_bool",
            };
            format!("{maker}(result{})", positions.next().unwrap_or_default())
        }
        Returned::Tuple(parts) if parts.is_empty() => "mp_const_empty_tuple".into(),
        Returned::Tuple(parts) => {
            let parts = Vec::from_iter(parts.iter().map(|part| as_object(part, positions)));
            format!("mp_obj_new_tuple({}, ((mp_obj_t[]){{{}}}))", parts.len(), parts.join(", "))
        }
    }
}
