//! Has the README and every page under docs/ as its documentation, so their samples are doctests.

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
