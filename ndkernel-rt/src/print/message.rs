//! One wording for both `core::fmt` and defmt.

/// Implements `Display`, and `defmt::Format` with that feature, from one body that writes with
/// `put!`. Its arguments must be positional, and its format strings ones that both accept.
macro_rules! message {
    ($(<$item:ident>)? for $ty:ty, |$this:ident, $f:ident| $body:block) => {
        impl$(<$item: core::fmt::Display>)? core::fmt::Display for $ty {
            fn fmt(&self, $f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                use $crate::print::message::write_or_return as put;
                let $this = self;
                $body
                Ok(())
            }
        }

        #[cfg(feature = "defmt")]
        impl$(<$item: defmt::Format>)? defmt::Format for $ty {
            fn format(&self, $f: defmt::Formatter<'_>) {
                use defmt::write as put;
                let $this = self;
                $body
            }
        }
    };
}

macro_rules! write_or_return {
    ($($arguments:tt)*) => { write!($($arguments)*)? };
}

pub(crate) use {message, write_or_return};
