//! Hands the kernel compiler what Cargo reports about the target. The compiler's `target` module
//! works out what that means.

use std::{env, fs, path::Path};

mod flags;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let cfg = |name: &str| env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    let has_feature = |name: &str| env::var_os(format!("CARGO_FEATURE_{name}")).is_some();
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS")?;
    let build = format!(
        "name: {:?}, arch: {:?}, abi: {:?}, features: {:?}, big_endian: {}, pointer_bits: {},
         cpu: {:?}, switches: {:?}, std: {}, portable: {}",
        env::var("TARGET")?,
        cfg("ARCH"),
        cfg("ABI"),
        cfg("FEATURE"),
        cfg("ENDIAN") == "big",
        cfg("POINTER_WIDTH"),
        flags::values(&flags, "target-cpu").pop().unwrap_or_default(),
        flags::values(&flags, "target-feature").join(","),
        has_feature("STD"),
        has_feature("PORTABLE"),
    );
    let front = format!(
        "#[doc(hidden)] #[macro_export] macro_rules! __for_this_target {{
            ($($source:tt)*) => {{ $crate::__kernels! {{ $crate {{ {build} }} $($source)* }} }};
        }}"
    );
    fs::write(Path::new(&env::var("OUT_DIR")?).join("target.rs"), front)?;
    println!("cargo::rerun-if-changed=build");
    Ok(())
}
