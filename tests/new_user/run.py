#!/usr/bin/env python3
"""Follows the README in empty projects outside the checkout, as a new user would.

ndkernel comes once from `cargo package`'s archives and once from a git URL. From each, the host
program also runs under a renamed dependency.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import snapshot
import tooling

ROOT = Path(__file__).resolve().parents[2]
RUNNER = [sys.executable, str(ROOT / "examples/firmware/cortex_m.py"), "--core=m7"]
TARGET = "thumbv7em-none-eabihf"
README = (ROOT / "README.md").read_text()
README_SOURCE = "--path ../ndkernel/ndkernel"
CRATES = ["ndkernel", "ndkernel-compiler", "ndkernel-macros", "ndkernel-rt"]


def shell(script: str, folder: Path) -> str:
    done = subprocess.run(["sh", "-ec", script], cwd=folder, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}error: this failed in {folder}:\n{script}")
    return done.stdout


def sample(containing: str) -> str:
    """The README's one code block that has this text."""
    blocks: list[str] = re.findall(r"^```\S+\n(.*?)^```", README, re.DOTALL | re.MULTILINE)
    (block,) = (block for block in blocks if containing in block)
    return block


def check_that_no_sample_is_left_out() -> None:
    """Doctests compile every Rust sample but the README's firmware, which is built here."""
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    ignored = [page.name for page in pages for _ in re.findall(r"```.*ignore", page.read_text())]
    if ignored != ["README.md"]:
        sys.exit(f"error: a sample is marked `ignore`, so no test compiles it: {ignored}")


def packaged(folder: Path) -> str:
    """Unpacks the archives, and has projects in `folder` take them for published crates."""
    # The projects build every archive, so cargo need not.
    packages = " ".join(f"-p {crate}" for crate in CRATES)
    shell(f"cargo package --locked --allow-dirty --no-verify {packages}", ROOT)
    for archive in Path(os.environ["CARGO_TARGET_DIR"]).glob("package/*.crate"):
        shutil.unpack_archive(archive, folder, "gztar")
    paths = {crate: next(folder.glob(f"{crate}-[0-9]*")) for crate in CRATES}
    for path in paths.values():
        for name in ("README.md", "LICENSE-MIT", "LICENSE-APACHE"):
            if (path / name).read_bytes() != (ROOT / name).read_bytes():
                sys.exit(f"error: {name} in {path.name} is not the repository's")
    (folder / ".cargo").mkdir()
    patches = [f"patch.crates-io.{crate}.path = '{paths[crate]}'\n" for crate in CRATES[1:]]
    (folder / ".cargo/config.toml").write_text("".join(patches))
    return f"--path '{paths['ndkernel']}'"


def committed(folder: Path) -> str:
    return f"--git {snapshot.commit(folder / 'repository')}"


def on_the_host(folder: Path, source: str, name: str) -> None:
    parent = folder / f"as-{name}"
    parent.mkdir()
    rename = "" if name == "ndkernel" else f" --rename {name}"
    shell(sample("cargo new demo").replace(README_SOURCE, source + rename), parent)
    program = sample("fn outline(").replace("ndkernel::", f"{name}::")
    (parent / "demo/src/main.rs").write_text(program)
    shell("cargo run", parent / "demo")


def under_qemu(folder: Path, source: str) -> None:
    # The runner stands in for rustup, which it calls where that can fetch a target.
    sysroot = subprocess.check_output([*RUNNER, "sysroot"], text=True).strip()
    flags = f"CARGO_TARGET_{TARGET.upper().replace('-', '_')}_RUSTFLAGS"
    os.environ[flags] = f"--sysroot={sysroot}"
    commands = sample("cargo new camera").removeprefix(f"rustup target add {TARGET}\n")
    shell(commands.replace(README_SOURCE, source), folder)
    for name in (".cargo/config.toml", "memory.x", "src/main.rs"):
        (folder / "camera" / name).write_text(sample(f" {name}"))
    printed = shell("timeout 600 cargo run --release < /dev/null", folder / "camera").strip()
    if f"It prints `{printed}`" not in README:
        sys.exit(f"error: the firmware printed {printed!r}, which the README does not say")


def main() -> None:
    if not shutil.which("qemu-system-arm"):
        sys.exit("error: qemu-system-arm is not on PATH: run `apt-get install qemu-system-arm`")
    check_that_no_sample_is_left_out()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"CARGO_TARGET_DIR": f"{scratch}/target", "CARGO_PROFILE_DEV_DEBUG": "false"}
        for prepare in (packaged, committed):
            folder = Path(scratch, prepare.__name__)
            folder.mkdir()
            source = prepare(folder)
            on_the_host(folder, source, "ndkernel")
            on_the_host(folder, source, "renamed")
        tooling.check(folder / "as-ndkernel/demo")
        under_qemu(folder, source)
    print("the README works from the packaged crates and from git")


if __name__ == "__main__":
    main()
