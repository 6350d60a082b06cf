//! Describes the target to the kernel compiler.
//!
//! Stable Rust sets no `cfg(target_feature)` on Cortex-M, so the description comes from the target's
//! name and from `target-cpu` and `target-feature` in the compiler's flags.

use std::{env, fs, path::Path};

mod target;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let has_feature = |name: &str| env::var_os(format!("CARGO_FEATURE_{name}")).is_some();
    let words = target::describe(&target::Build {
        triple: &env::var("TARGET")?,
        flags: &env::var("CARGO_ENCODED_RUSTFLAGS")?,
        pointer_bits: &env::var("CARGO_CFG_TARGET_POINTER_WIDTH")?,
        std: has_feature("STD"),
        portable: has_feature("PORTABLE"),
    });
    let front = format!(
        "#[doc(hidden)] #[macro_export] macro_rules! __for_this_target {{
            ($($source:tt)*) => {{ $crate::__kernels! {{ $crate {words:?} $($source)* }} }};
        }}"
    );
    fs::write(Path::new(&env::var("OUT_DIR")?).join("target.rs"), front)?;
    println!("cargo::rerun-if-changed=build");
    Ok(())
}
