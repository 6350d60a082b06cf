//! Generated code means the same in any scope, and a kernel's attributes reach what they must.
#![deny(warnings)]

mod attributes;
mod names;
mod places;
