#!/usr/bin/env python3
"""Links firmware that must not panic or allocate, and runs it under QEMU."""

import argparse
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
RUNNER = [sys.executable, str(HERE.parents[1] / "examples/firmware/cortex_m.py")]
PROGRAMS = {
    "m0": ["acceptance"],
    "m3": ["acceptance"],
    "m4": ["acceptance", "interrupts"],
    "m7": ["acceptance", "interrupts"],
    "m55": ["acceptance", "interrupts", "helium"],
    "rv32": ["acceptance"],
    "a53": ["acceptance"],
}


def on(core: str, opt_level: str) -> list[str]:
    return [*RUNNER, f"--core={core}", f"--opt-level={opt_level}"]


def run(core: str, opt_level: str) -> None:
    # One build, so that the programs are compiled side by side.
    build = ["build", "--locked", "--quiet", *(f"--bin={name}" for name in PROGRAMS[core])]
    built = subprocess.run(on(core, opt_level) + build, cwd=HERE, stdout=subprocess.PIPE, text=True)
    if built.returncode:
        sys.exit(built.returncode)
    for program in map(Path, built.stdout.splitlines()):
        if subprocess.run([*on(core, opt_level), "emulate", str(program)]).returncode:
            sys.exit(f"error: {program.name} failed on {core}")
        print(f"{core}, opt-level {opt_level}: {program.name} links with no panic, and runs right")


def require_that_a_panic_fails_to_link(core: str, opt_level: str) -> None:
    command = [*on(core, opt_level), "build", "--bin=acceptance", "--features=can-panic"]
    cargo = subprocess.run(command, cwd=HERE, capture_output=True, text=True)
    if "undefined symbol: this_firmware_can_panic" not in cargo.stderr:
        sys.exit(f"{cargo.stderr}error: the link does not notice code that can panic")
    print("With one checked index added, the link fails.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--core", choices=PROGRAMS, nargs="+", default=["m0", "rv32", "a53", "m7", "m55"]
    )
    parser.add_argument("--opt-level", choices=["2", "3", "s", "z"], default="3")
    options = parser.parse_args()
    for core in options.core:
        run(core, options.opt_level)
    require_that_a_panic_fails_to_link(options.core[-1], options.opt_level)


if __name__ == "__main__":
    main()
