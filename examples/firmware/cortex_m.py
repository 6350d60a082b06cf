#!/usr/bin/env python3
"""Runs a cargo command for an emulated Cortex-M core. `run` starts the firmware under QEMU.

Any cortex-m-rt package that exits through semihosting will do:

    cortex_m.py --core m55 --opt-level s run --manifest-path path/to/Cargo.toml --bin name
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from sysroot import sysroot_for

HERE = Path(__file__).resolve().parent
TARGET_DIR = HERE.parents[1] / "target/firmware"
OPT_LEVELS = ["0", "1", "2", "3", "s", "z"]
TIME_LIMIT_SECONDS = 300


@dataclass(frozen=True)
class Core:
    target: str
    cpu: str
    board: str

    @property
    def memory_map(self) -> Path:
        """The folder that holds the board's memory.x."""
        return HERE / "boards" / self.board.partition("-")[0]


CORES = {
    "m3": Core("thumbv7m-none-eabi", "cortex-m3", "mps2-an385"),
    "m4": Core("thumbv7em-none-eabihf", "cortex-m4", "mps2-an386"),
    "m7": Core("thumbv7em-none-eabihf", "cortex-m7", "mps2-an500"),
    "m55": Core("thumbv8m.main-none-eabihf", "cortex-m55", "mps3-an547"),
}


def environment(core: Core, opt_level: str) -> dict[str, str]:
    """Makes cargo's release profile build for `core`, and link for its board."""
    flags = [f"--sysroot={sysroot_for(core.target)}", f"-Ctarget-cpu={core.cpu}"]
    flags += [f"-L{core.memory_map}", "-Clink-arg=-Tlink.x"]
    return {
        "CARGO_TARGET_DIR": str(TARGET_DIR),
        **os.environ,
        "CARGO_BUILD_TARGET": core.target,
        "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags),
        "CARGO_PROFILE_RELEASE_OPT_LEVEL": opt_level,
    }


def build(core: Core, opt_level: str, cargo_arguments: list[str]) -> Path:
    """Builds the one binary or static library that `cargo_arguments` select."""
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics"]
    cargo = subprocess.run(
        command + cargo_arguments, env=environment(core, opt_level), stdout=subprocess.PIPE
    )
    if cargo.returncode:
        sys.exit(f"error: the firmware does not build for {core.cpu}")
    messages = map(json.loads, cargo.stdout.splitlines())
    binaries = [
        message["executable"] or message["filenames"][0]
        for message in messages
        if message["reason"] == "compiler-artifact"
        and (message["executable"] or "staticlib" in message["target"]["kind"])
    ]
    if len(binaries) != 1:
        sys.exit(f"error: cargo built {len(binaries)} binaries: choose one with --bin")
    return Path(binaries[0])


def require_qemu() -> None:
    if not shutil.which("qemu-system-arm"):
        sys.exit(
            "error: qemu-system-arm is not on PATH: "
            "run `apt-get install qemu-system-arm` or `brew install qemu`"
        )


def emulate_raw(core: Core, binary: Path) -> bytes:
    """Runs `binary` until it exits, and returns what it printed. A failure ends this program."""
    # With -icount the clock advances by instructions, so SysTick reads the same on every run.
    command = ["qemu-system-arm", "-machine", core.board, "-icount", "shift=0", "-semihosting"]
    command += ["-nographic", "-nic", "none", "-kernel", str(binary)]
    try:
        qemu = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIME_LIMIT_SECONDS
        )
    except subprocess.TimeoutExpired:
        sys.exit(f"error: the firmware did not exit on {core.board} in {TIME_LIMIT_SECONDS} s")
    if qemu.returncode:
        printed = (qemu.stdout + qemu.stderr).decode(errors="replace")
        sys.exit(f"{printed}error: the firmware failed on {core.board}")
    return qemu.stdout


def emulate(core: Core, binary: Path) -> str:
    """`emulate_raw`, for firmware that prints text."""
    return emulate_raw(core, binary).decode(errors="replace")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--core", choices=CORES, required=True)
    parser.add_argument("--opt-level", choices=OPT_LEVELS, default="3", help="default: 3")
    parser.add_argument("command", choices=["build", "check", "clippy", "run"])
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on to cargo")
    options = parser.parse_args()
    core = CORES[options.core]
    if options.command == "run":
        require_qemu()
        print(emulate(core, build(core, options.opt_level, options.arguments)), end="")
    else:
        command = ["cargo", options.command, "--release", *options.arguments]
        sys.exit(subprocess.run(command, env=environment(core, options.opt_level)).returncode)


if __name__ == "__main__":
    main()
