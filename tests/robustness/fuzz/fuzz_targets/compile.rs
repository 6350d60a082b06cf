//! Any text that is tokens gives errors or Rust.
#![no_main]

use ndkernel_robustness::{TARGETS, as_rustc_would, errors};

libfuzzer_sys::fuzz_target!(|text: &str| {
    as_rustc_would(|| {
        if let Ok(tokens) = text.parse() {
            errors(tokens, TARGETS[text.len() % TARGETS.len()]);
        }
    });
});
