#!/usr/bin/env python3
"""Builds the firmware examples, and runs them under QEMU. Each checks its own results."""

import argparse
import functools
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import cortex_m
from cortex_m import CORES, HERE, OPT_LEVELS, TARGET_DIR, Core, build, require_qemu
from sysroot import sysroot_for

MANIFEST = f"--manifest-path={HERE / 'Cargo.toml'}"


def emulate(core: Core, binary: Path) -> str:
    return cortex_m.emulate(core, binary).decode(errors="replace")


def results(output: str) -> list[str]:
    """The lines that report on each frame."""
    return [line for line in output.splitlines() if line.startswith("frame ")]


@functools.cache
def results_on_host(name: str, draws: bool) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        command = ["cargo", "run", "--release", "--example", name]
        command += ["--", "--out", f"{scratch}/{name}.png"] * draws
        example = subprocess.run(command, cwd=HERE.parents[1], stdout=subprocess.PIPE, text=True)
    if example.returncode or not results(example.stdout):
        sys.exit("error: the host example failed")
    return results(example.stdout)


def as_on_host(name: str, core: Core, opt_level: str, draws: bool = True) -> str:
    output = emulate(core, build(core, opt_level, [MANIFEST, f"--bin={name}"]))
    if results(output) != results_on_host(name, draws):
        host = "\n".join(results_on_host(name, draws))
        sys.exit(f"{output}error: the results on {core.cpu} differ from the host's:\n{host}")
    return f"{output}the results equal the host's\n"


def streaming(core: Core, opt_level: str) -> str:
    return emulate(core, build(core, opt_level, [MANIFEST, "--bin=streaming"]))


def from_c(core: Core, opt_level: str) -> str:
    if not shutil.which("arm-none-eabi-gcc"):
        sys.exit(
            "error: arm-none-eabi-gcc is not on PATH: "
            "run `apt-get install gcc-arm-none-eabi` or `brew install arm-none-eabi-gcc`"
        )
    out = TARGET_DIR / "c" / core.cpu
    program = out / "from_c"
    # An installed program spares building it.
    ndkernel = os.environ.get("NDKERNEL_PROGRAM")
    command = [ndkernel] if ndkernel else ["cargo", "run", "--package=ndkernel-cli", "--"]
    command += ["build", str(HERE / "c/kernels.rs"), "--for=c", f"--cpu={core.cpu}", f"--out={out}"]
    command += [f"--opt-level={opt_level}", f"--sysroot={sysroot_for(core.target)}"]
    if subprocess.run(command, cwd=HERE.parents[1]).returncode:
        sys.exit(f"error: the kernels do not build for {core.cpu}")
    float_abi = "hard" if core.target.endswith("hf") else "soft"
    command = ["arm-none-eabi-gcc", f"-mcpu={core.cpu}", f"-mfloat-abi={float_abi}", "-O2"]
    command += ["-Wall", "-Wextra", "-Werror", "-ffreestanding", "-nostdlib"]
    command += [f"-L{core.memory_map}", "-Tlink.ld", "-Wl,--gc-sections"]
    command += [f"-I{out}", "main.c", "board.c", str(out / "libkernels.a"), "-o", str(program)]
    if subprocess.run(command, cwd=HERE / "c").returncode:
        sys.exit(f"error: the C firmware does not build for {core.cpu}")
    return emulate(core, program)


EXAMPLES: dict[str, Callable[[Core, str], str]] = {
    "motion": functools.partial(as_on_host, "motion"),
    "blobs": functools.partial(as_on_host, "blobs"),
    "network": functools.partial(as_on_host, "network", draws=False),
    "streaming": streaming,
    "c": from_c,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--example", choices=EXAMPLES, nargs="+", default=["motion"], help="default: motion"
    )
    parser.add_argument(
        "--core", choices=CORES, nargs="+", default=["m7", "m55"], help="default: m7 m55"
    )
    parser.add_argument("--opt-level", choices=OPT_LEVELS, default="3", help="default: 3")
    options = parser.parse_args()
    for core in (CORES[name] for name in options.core):
        require_qemu(core)
        for example in options.example:
            output = EXAMPLES[example](core, options.opt_level)
            print(f"== {example} on {core.cpu} ({core.board})\n{output}", end="", flush=True)


if __name__ == "__main__":
    main()
