#!/usr/bin/env python3
"""Builds one firmware for unusual targets and with unusual flags, and runs each under QEMU."""

import argparse
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "examples/firmware"))

import cortex_m  # noqa: E402

V7, V8 = "thumbv7em-none-eabihf", "thumbv8m.main-none-eabihf"
M7, M55 = "mps2-an500", "mps3-an547"


@dataclass(frozen=True)
class Build(cortex_m.Core):
    # How the line of the back end in `#[explain]` starts.
    back_end: str
    # More `rustflags`, and more arguments of `cargo rustc`.
    flags: str = ""
    arguments: str = ""

    @property
    def memory_map(self) -> Path:
        return HERE


BUILDS = {
    "rtos": Build("thumbv7em-nuttx-eabihf", "cortex-m7", M7, "dsp\n"),
    "unseen-core": Build(V7, "generic", M7, "dsp; the core", arguments="-- -Ctarget-cpu=cortex-m7"),
    "portable": Build(V7, "cortex-m7", M7, "portable\n", arguments="--features=portable"),
    "newer-core": Build(V7, "cortex-m55", M55, "helium\n"),
    "no-dsp": Build(V8, "cortex-m55", M55, "portable\n", "-C target-feature=-dsp"),
    "no-fpu": Build(V8, "cortex-m55", M55, "helium\n", "-Ctarget-feature=-vfp2sp,-fp64"),
    "no-core": Build(V8, "generic", M55, "helium\n", "-Ctarget-feature=+mve.fp"),
    # With this model, rustc refuses an `asm!` that names r9.
    "reserved-r9": Build(V8, "cortex-m55", M55, "helium\n", arguments="-- -Crelocation-model=rwpi"),
}


def run(name: str) -> None:
    build = BUILDS[name]
    environment = cortex_m.environment(build, "3") | {"BACK_END": build.back_end}
    # A late `target-cpu` counts only where `rustflags` has none.
    flags = environment["CARGO_ENCODED_RUSTFLAGS"].split("\x1f") + build.flags.split()
    flags = [flag for flag in flags if flag != "-Ctarget-cpu=generic"]
    environment["CARGO_ENCODED_RUSTFLAGS"] = "\x1f".join(flags)
    command = ["cargo", "rustc", "--release", "--locked", *build.arguments.split()]
    cargo = subprocess.run(command, cwd=HERE, env=environment, capture_output=True, text=True)
    if cargo.returncode:
        sys.exit(f"{cargo.stderr}error: {name} does not build")
    print(f"{name}: ", end="", flush=True)
    folder = HERE / environment["CARGO_TARGET_DIR"] / build.target / "release"
    cortex_m.emulate(build, folder / "target-tests")
    print("right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", choices=BUILDS, nargs="+", default=list(BUILDS))
    options = parser.parse_args()
    cortex_m.require_qemu()
    for name in options.build:
        run(name)


if __name__ == "__main__":
    main()
