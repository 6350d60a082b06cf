//! Has Cargo build expanded kernels as a static library.
//!
//! The package is kept in the user's cache folder, so that ndkernel-rt and libm are compiled once for
//! each target. All that depends on the core is decided when the kernels are linked with them.

use crate::machine::Machine;
use crate::tools::{self, GET_RUST, rustc};
use crate::{Result, bundled};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const MANIFEST: &str = r#"
workspace = {}
package = { name = "kernels", edition = "2024" }
lib = { path = "kernels.rs", crate-type = ["staticlib"] }
dependencies.ndkernel.path = "runtime"

[profile.kernels]
inherits = "release"
codegen-units = 1
debug = false
debug-assertions = false
lto = "fat"
opt-level = 3
overflow-checks = false
panic = "abort"
# The checks on descriptors, and the messages. What a kernel inlines takes the kernel's level.
package.ndkernel.opt-level = "s"
"#;

/// libm's default feature picks some functions at run time through data, which a `.mpy` cannot have.
const RUNTIME_MANIFEST: &str = concat!(
    r#"
dependencies.libm = { version = "0.2", default-features = false }
features.std = []
lints.rust.warnings = "allow"

[package]
name = "ndkernel"
edition = "2024"
rust-version = ""#,
    env!("CARGO_PKG_RUST_VERSION"),
    "\"\n"
);

/// No kernel panics, but an `extern fn` of the user's may.
const PANIC_HANDLER: &str = r#"
#[panic_handler]
fn __ndkernel_panic(_: &core::panic::PanicInfo) -> ! {
    // SAFETY: each instruction only traps.
    unsafe {
        #[cfg(target_arch = "arm")]
        core::arch::asm!("udf #0");
        #[cfg(target_arch = "x86_64")]
        core::arch::asm!("ud2");
    }
    loop {}
}
"#;

pub struct Job<'a> {
    /// The crate's root, whose lines are those of the user's file.
    pub code: String,
    pub user_file: &'a Path,
    pub machine: &'a Machine,
    pub opt_level: &'a str,
    pub is_position_independent: bool,
}

/// Fails in one line if Rust has no library for the target.
pub fn require_target(Machine { target, sysroot, .. }: &Machine) -> Result<()> {
    let root =
        sysroot.clone().map_or_else(|| rustc(&["--print=sysroot"]).map(PathBuf::from), Ok)?;
    match sysroot {
        _ if root.join("lib/rustlib").join(target).join("lib").is_dir() => Ok(()),
        Some(_) => Err(format!("the sysroot {} has no {target} target", root.display())),
        None => Err(format!("Rust has no {target} target: run `rustup target add {target}`")),
    }
}

/// Builds the library, and copies it to `destination`.
pub fn static_library(job: Job, destination: &Path) -> Result<()> {
    let Machine { cpu, target, features, sysroot, has_std, .. } = job.machine;
    let package = cache_folder()?;
    let failure = |error| format!("cannot build in {}: {error}", package.display());
    let root = match has_std {
        true => job.code,
        false => format!("#![no_std] {}\n{PANIC_HANDLER}", job.code),
    };
    // Another run waits here, since it would write its own kernels to the same file.
    let _lock = write_package(&package, &root).map_err(failure)?;

    let mut flags = std::ffi::OsString::new();
    if let Some(sysroot) = sysroot {
        flags.push("--sysroot=");
        flags.push(std::path::absolute(sysroot).map_err(failure)?);
    }
    let mut cargo = Command::new("cargo");
    // This overrides any `rustflags` of the user's, which are meant for their own program.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags);
    cargo.args(["rustc", "--quiet", "--profile=kernels", "--package=kernels", "--target", target]);
    // The long form would quote expanded code, which is not what the user wrote.
    cargo.arg("--message-format=short");
    cargo.arg("--manifest-path").arg(package.join("Cargo.toml"));
    cargo.arg("--target-dir").arg(package.join("target"));
    cargo.args(has_std.then_some("--features=ndkernel/std"));
    cargo.args(["--", "--cap-lints=allow", &format!("-Copt-level={}", job.opt_level)]);
    cargo.args(cpu.as_ref().map(|cpu| format!("-Ctarget-cpu={cpu}")));
    cargo.arg(format!("-Ctarget-feature={features}"));
    cargo.args(job.is_position_independent.then_some("-Crelocation-model=pic"));
    let own_name = format!("\n{}:", job.user_file.display());
    tools::run(&mut cargo, GET_RUST).map_err(|said| said.replace("\nkernels.rs:", &own_name))?;
    let built = package.join("target").join(target).join("kernels/libkernels.a");
    fs::copy(built, destination).map(drop).map_err(failure)
}

/// Each version of the run-time library has its own.
fn cache_folder() -> Result<PathBuf> {
    let chosen = env::var_os("XDG_CACHE_HOME").filter(|folder| !folder.is_empty());
    let cache = chosen.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    let cache = cache.ok_or("there is no home folder to build in: set XDG_CACHE_HOME")?;
    let mut hasher = DefaultHasher::new();
    (bundled::RUNTIME, MANIFEST, RUNTIME_MANIFEST).hash(&mut hasher);
    Ok(cache.join(format!("ndkernel/build-{:016x}", hasher.finish())))
}

/// Gives the lock on the folder.
fn write_package(package: &Path, root: &str) -> std::io::Result<fs::File> {
    fs::create_dir_all(package)?;
    let lock = fs::File::create(package.join("lock"))?;
    lock.lock()?;
    let own =
        [("Cargo.toml", MANIFEST), ("runtime/Cargo.toml", RUNTIME_MANIFEST), ("kernels.rs", root)];
    let own = own.map(|(name, text)| (package.join(name), text));
    let runtime = bundled::RUNTIME.iter();
    let runtime = runtime.map(|&(name, text)| (package.join("runtime/src").join(name), text));
    for (path, text) in own.into_iter().chain(runtime) {
        // Cargo builds again whatever has a new date.
        if !fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(path, text)?;
        }
    }
    Ok(lock)
}
