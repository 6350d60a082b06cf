//! The `extern "C"` functions that check a C caller's arguments and run a kernel.

use super::Function;
use ndkernel_compiler::standalone::{Array, Parameter, Returned};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;

/// A module of its own, so that none of the user's names is in scope.
///
/// Its `unsafe` rests on what the header asks of the caller, and on the checks that come first.
pub fn module(function: &Function) -> TokenStream {
    let (kernel, symbol) = (&function.kernel.name, &function.symbol);
    let (mut names, mut types, mut checks) = (Vec::new(), Vec::new(), TokenStream::new());
    let (mut claims, mut arguments) = (Vec::new(), Vec::new());
    for (position, Parameter { name, element, array }) in
        function.kernel.parameters.iter().enumerate()
    {
        let (own, element) = (format_ident!("argument{position}"), format_ident!("{element}"));
        names.push(own.clone());
        let Some(Array { rank, layout, is_writable }) = array else {
            types.push(quote!(#element));
            arguments.push(quote!(#own));
            continue;
        };
        let (name, layout) = (name.unraw().to_string(), format_ident!("{layout}"));
        types.push(quote!(*const ndkernel::Descriptor));
        checks.extend(quote! {
            let #own = Checked::<#element, #rank, ndkernel::#layout>::new(#name, #own, #is_writable)?;
        });
        claims.push(quote!(#own.claim()));
        arguments.push(if *is_writable { quote!(#own.view_mut()) } else { quote!(#own.view()) });
    }
    let (mut values, mut stores) = (Vec::new(), TokenStream::new());
    for (position, element) in function.results.iter().enumerate() {
        let [own, value] = ["result", "value"].map(|part| format_ident!("{part}{position}"));
        let (name, element) = (function.result_name(position), format_ident!("{element}"));
        checks.extend(quote!(if #own.is_null() { return Err(Refusal::Null(#name)); }));
        stores.extend(quote!(#own.write(#value);));
        types.push(quote!(*mut #element));
        names.push(own);
        values.push(value);
    }
    let pattern = pattern(&function.kernel.returns, &mut values.into_iter());
    let (module, with_message) =
        (format_ident!("__ndkernel_{symbol}"), function.symbol_with_message());
    let kernel_name = kernel.unraw().to_string();
    quote! {
        mod #module {
            use core::ffi::{c_char, c_int};
            use ndkernel::foreign::*;

            #[inline(never)]
            unsafe fn call(#(#names: #types),*) -> Result<(), Refusal> {
                unsafe {
                    #checks
                    check_apart(&[#(#claims),*])?;
                    let #pattern = super::#kernel(#(#arguments),*).map_err(Refusal::Entry)?;
                    #stores
                }
                Ok(())
            }

            #[unsafe(export_name = #symbol)]
            unsafe extern "C" fn plain(#(#names: #types),*) -> c_int {
                code(&unsafe { call(#(#names),*) })
            }

            #[unsafe(export_name = #with_message)]
            unsafe extern "C" fn with_message(#(#names: #types,)* text: *mut c_char, size: usize) -> c_int {
                unsafe { code_and_message(#kernel_name, &call(#(#names),*), text, size) }
            }
        }
    }
}

fn pattern(returned: &Returned, values: &mut impl Iterator<Item = Ident>) -> TokenStream {
    match returned {
        Returned::Scalar(_) => {
            let value = values.next();
            quote!(#value)
        }
        Returned::Tuple(parts) => {
            let parts = parts.iter().map(|part| pattern(part, values));
            quote!((#(#parts,)*))
        }
    }
}
