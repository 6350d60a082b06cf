//! Array views and run-time support for ndkernel. Depend on `ndkernel`, which re-exports what is
//! stable here.
#![no_std]
#![deny(missing_docs)]

#[cfg(feature = "std")]
extern crate std;

#[doc(hidden)]
pub mod kernel;

mod buffer;
#[doc(hidden)]
pub mod chain;
mod descriptor;
mod element;
mod error;
#[doc(hidden)]
#[allow(missing_docs, reason = "no user sees it")]
pub mod foreign;
mod interop;
mod layout;
mod operand;
mod print;
mod rank;
mod raw;
#[doc(hidden)]
pub mod scope;
mod slice;
mod source;
mod uninit;
mod view;

pub use buffer::Buffer;
pub use descriptor::Descriptor;
pub use element::{DType, Element, Number};
pub use error::{Error, Shape};
pub use kernel::entry::EntryError;
pub use layout::{Layout, Pitched, RowMajor, Strided};
pub use operand::{Operand, OperandMut, Output};
pub use print::NdInfo;
pub use rank::MAX_RANK;
pub use slice::{Integer, Slice};
pub use source::AsView;
pub use uninit::Uninit;
pub use view::{Iter, IterMut, View, ViewMut};
