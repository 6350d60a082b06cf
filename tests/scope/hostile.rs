//! Items that take over every kind of name that generated code might use. A glob import brings them
//! into a scope, and `#[macro_use]` on the module brings the macros. Code that picks one up does
//! not compile. tests/strict and the differential test use this file too.
#![allow(dead_code, unused_macros, unreachable_pub, nonstandard_style)]
#![allow(clippy::all, clippy::pedantic, clippy::nursery)]

/// What each of these names gives in place of the real thing.
pub struct Impostor;

macro_rules! impostors {
    (methods: $($name:ident)*) => {
        /// A method that takes `self` by value is found before an inherent one that borrows it.
        pub trait Methods: Sized {
            const SHAPE: Impostor = Impostor;
            const AGREE: Impostor = Impostor;
            const OUTSIDE0: Impostor = Impostor;
            $(fn $name(self, _: Impostor) -> Impostor { Impostor })*
        }
        impl<T> Methods for T {}
    };
    (types: $($name:ident)*) => { $(pub type $name = Impostor;)* };
    (modules: $($name:ident)*) => { $(pub mod $name {})* };
    (units: $($name:ident)*) => { $(pub struct $name;)* };
    (constants: $($name:ident)*) => { $(pub const $name: Impostor = Impostor;)* };
    (statics: $($name:ident)*) => { $(pub static $name: Impostor = Impostor;)* };
    (macros: $($name:ident)*) => { $(macro_rules! $name { (impostor) => {} })* };
}

impostors! { methods:
    shape strides as_ptr as_mut_ptr as_operand as_operand_mut as_output assume_filled view view_mut
    inspect is_ok is_some map unwrap_or into clone cast cast_mut add sub offset byte_offset
    wrapping_byte_offset read write read_unaligned write_unaligned min max clamp abs abs_diff
    unsigned_abs wrapping_add wrapping_sub wrapping_mul wrapping_neg wrapping_shl wrapping_shr
    saturating_add saturating_sub checked_div checked_rem to_bits is_nan len fill iter round floor
    sqrt exp floor_quotient floor_remainder periodic reflect call checked loops extern0
}
impostors!(types: bool str u8 i8 u16 i16 u32 i32 u64 i64 u128 i128 usize isize f64 Result Option);
impostors!(modules: core std f32 __ndkernel);
impostors! { units:
    Ok Err Some None View ViewMut Error Output MaybeUninit Kernel Sizes Array0 Array1 Array2
    __NdkernelArray0 result
}
impostors! { constants:
    argument0 argument1 shape0 shape1 strides0 strides1 refusal TABLE HAS_AVX2 OUTSIDE0 x y at_1
    at_2 at_3 x_1 x_2 x_3
}
impostors!(statics: base0 base1 base2 base3 argument2 shape2 strides2);
impostors!(macros: assert asm panic unreachable matches concat compile_error);

/// With a second `impl` for a primitive, `value == other.into()` has no one meaning.
impl PartialEq<Impostor> for ::core::primitive::u32 {
    fn eq(&self, _: &Impostor) -> ::core::primitive::bool {
        false
    }
}
