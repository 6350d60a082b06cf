#!/usr/bin/env python3
"""Builds one firmware for unusual targets and with unusual flags, and runs each under QEMU."""

import argparse
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
RUNNER = [sys.executable, str(HERE.parents[1] / "examples/firmware/cortex_m.py")]
V7, V8 = "thumbv7em-none-eabihf", "thumbv8m.main-none-eabihf"
# Each set of flags compiles libm again, and no check calls it. Link-time optimisation would hide
# the code that a flag breaks but no check reaches.
PROFILE = [
    "--config=profile.release.lto=false",
    "--config=profile.release.panic='abort'",
    "--config=profile.release.package.libm.opt-level=0",
]


@dataclass(frozen=True)
class Build:
    target: str
    # The `target-cpu` in `rustflags`, if any. A late one counts only where they have none.
    cpu: str
    # The core that runs it.
    core: str
    # How the line of the back end in `#[explain]` starts.
    back_end: str
    # More `rustflags`, and more arguments of `cargo rustc`.
    flags: str = ""
    arguments: str = ""


BUILDS = {
    "rtos": Build("thumbv7em-nuttx-eabihf", "cortex-m7", "m7", "dsp\n"),
    "unseen-core": Build(V7, "", "m7", "dsp; the core", arguments="-- -Ctarget-cpu=cortex-m7"),
    "portable": Build(V7, "cortex-m7", "m7", "portable\n", arguments="--features=portable"),
    "newer-core": Build(V7, "cortex-m55", "m55", "helium\n"),
    "no-dsp": Build(V8, "cortex-m55", "m55", "portable\n", "-C target-feature=-dsp"),
    # Here LLVM crashes on any `f32 as i32`, so the link must leave out those of libm.
    "no-fpu": Build(
        V8,
        "cortex-m55",
        "m55",
        "helium\n",
        "-Ctarget-feature=-vfp2sp,-fp64",
        "--config=profile.release.lto=true",
    ),
    "no-core": Build(V8, "", "m55", "helium\n", "-Ctarget-feature=+mve.fp"),
    # With this model, rustc refuses an `asm!` that names r9.
    "reserved-r9": Build(
        V8, "cortex-m55", "m55", "helium\n", arguments="-- -Crelocation-model=rwpi"
    ),
}


def run(name: str) -> None:
    build = BUILDS[name]
    runner = [*RUNNER, f"--core={build.core}", f"--target={build.target}", f"--cpu={build.cpu}"]
    runner += [f"--scripts={HERE}", f"--rustflags={build.flags}"]
    command = [*runner, "rustc", "--locked", *PROFILE, *build.arguments.split()]
    environment = os.environ | {"BACK_END": build.back_end}
    cargo = subprocess.run(command, cwd=HERE, env=environment, capture_output=True, text=True)
    if cargo.returncode:
        sys.exit(f"{cargo.stderr}error: {name} does not build")
    print(f"{name}: ", end="", flush=True)
    if subprocess.run([*runner, "emulate", cargo.stdout.strip()]).returncode:
        sys.exit(f"error: {name} is wrong")
    print("right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", choices=BUILDS, nargs="+", default=list(BUILDS))
    options = parser.parse_args()
    for name in options.build:
        run(name)


if __name__ == "__main__":
    main()
