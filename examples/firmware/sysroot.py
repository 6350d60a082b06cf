"""Finds or makes a Rust sysroot that has `core` for a bare-metal target."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def rustc(*arguments: str) -> str:
    if not shutil.which("rustc"):
        sys.exit("error: rustc is not on PATH: install Rust 1.95 or later")
    return subprocess.check_output(["rustc", *arguments], text=True).strip()


def libraries(sysroot: Path, target: str) -> Path:
    return sysroot / "lib/rustlib" / target / "lib"


def succeeds(*command: str) -> bool:
    found = shutil.which(command[0]) is not None
    return found and subprocess.run(command, capture_output=True).returncode == 0


def sysroot_for(target: str) -> Path:
    """The toolchain's own sysroot if rustup can add `target` to it, and else one built here."""
    toolchain, version = Path(rustc("--print", "sysroot")), rustc("--version").split()[1]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    built = cache / "ndkernel" / f"sysroot-{version}"
    for sysroot in (toolchain, built):
        if libraries(sysroot, target).is_dir():
            return sysroot
    if succeeds("rustup", "target", "add", target) and libraries(toolchain, target).is_dir():
        return toolchain
    built.mkdir(parents=True, exist_ok=True)
    source = library_source(toolchain, built, version, target)
    print(f"rustup cannot add {target}, so building its `core` in {built}", file=sys.stderr)
    build_core(source, built, target)
    return built


def library_source(toolchain: Path, built: Path, version: str, target: str) -> Path:
    """The standard library's source: the toolchain's copy, or else conda-forge's."""
    inside, fetched = "lib/rustlib/src/rust/library", built / "rust-src"
    for prefix in (toolchain, fetched):
        if (prefix / inside).is_dir():
            return prefix / inside
    if not shutil.which("micromamba"):
        sys.exit(
            f"error: Rust has no {target} target: get `rustup target add {target}` to work, "
            "or install micromamba so that `core` can be built from conda-forge's rust-src"
        )
    create = ["micromamba", "create", "--yes", "--quiet", "--no-deps", "--channel", "conda-forge"]
    if subprocess.run([*create, "--prefix", fetched, f"rust-src={version}"], stdout=2).returncode:
        sys.exit(f"error: micromamba could not fetch rust-src {version} from conda-forge")
    return fetched / inside


def build_core(source: Path, sysroot: Path, target: str) -> None:
    """Only this build uses unstable options. What links against its result is plain stable Rust."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("CARGO_PROFILE_")}
    environment = inherited | {
        "RUSTC_BOOTSTRAP": "1",
        "__CARGO_TESTS_ONLY_SRC_ROOT": str(source),
        # Bitcode lets firmware use LTO; the other flag keeps the library's internals unstable.
        "CARGO_ENCODED_RUSTFLAGS": "-Cembed-bitcode=yes\x1f-Zforce-unstable-if-unmarked",
    }
    with tempfile.TemporaryDirectory(dir=sysroot) as name:
        scratch = Path(name)
        manifest = scratch / "Cargo.toml"
        manifest.write_text(
            'workspace = {}\npackage = { name = "bare", edition = "2024" }\nlib.path = "lib.rs"\n'
        )
        (scratch / "lib.rs").write_text("#![no_std]\n")
        command = ["cargo", "build", "--quiet", "--release", f"--target={target}"]
        command += [f"--manifest-path={manifest}", f"--target-dir={scratch}"]
        command += ["-Zbuild-std=core", "-Zbuild-std-features=compiler-builtins-mem"]
        if subprocess.run(command, env=environment).returncode:
            sys.exit(f"error: `core` did not build for {target}")
        products = scratch / target / "release/deps"
        for path in products.glob("*bare-*"):
            path.unlink()
        # One rename, so that an interrupted build is never taken for a finished one.
        destination = libraries(sysroot, target)
        destination.parent.mkdir(parents=True, exist_ok=True)
        products.rename(destination)
