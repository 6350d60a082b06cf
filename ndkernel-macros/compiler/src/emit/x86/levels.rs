//! One copy of the loops for each x86-64 level, and the choice between them.

use crate::emit::private;
use proc_macro2::TokenStream;
use quote::quote;

/// What `Level::best` in the run-time library looks for.
const AVX2: &str = "avx2,fma,bmi1,bmi2";
const AVX512: &str = "avx2,fma,bmi1,bmi2,avx512f,avx512bw,avx512dq,avx512vl";

/// The constant that is true in the copies that may use AVX2.
pub(super) fn has_avx2() -> TokenStream {
    quote!(HAS_AVX2)
}

/// Defines the associated function `loops`, which runs `body` at the machine's level. Each copy of
/// `body` gets the attributes in `placement`.
pub fn at_each_level(
    rt: &TokenStream,
    (names, declared): (&[&TokenStream], &[&TokenStream]),
    result: &TokenStream,
    placement: &TokenStream,
    body: TokenStream,
) -> TokenStream {
    let (names, signature) = (quote!((#(#names),*)), quote!((#(#declared),*) -> #result));
    let levels = [("Baseline", None), ("Avx2", Some(AVX2)), ("Avx512", Some(AVX512))];
    let (mut copies, mut arms) = (TokenStream::new(), TokenStream::new());
    for (level, features) in levels {
        let function = private(&level.to_lowercase());
        let (level, has_avx2) = (private(level), features.is_some());
        let features = features.map(|features| quote!(#[target_feature(enable = #features)]));
        copies.extend(quote! {
            #[inline(never)] #features #placement
            unsafe fn #function #signature { unsafe { Self::body::<#has_avx2> #names } }
        });
        arms.extend(quote!(#rt::x86::Level::#level => Self::#function #names,));
    }
    let has_avx2 = has_avx2();
    // Each call is sound because `Level::chosen` gives only a level that the machine has.
    quote! {
        #[inline(always)]
        unsafe fn body<const #has_avx2: bool> #signature { #body }
        #copies
        #[inline(always)]
        unsafe fn loops #signature { unsafe { match #rt::x86::Level::chosen() { #arms } } }
    }
}
