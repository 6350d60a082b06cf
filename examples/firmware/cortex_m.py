#!/usr/bin/env python3
"""Builds firmware for an emulated core, and runs it under QEMU.

Any cortex-m-rt package that exits through semihosting will do:

    cortex_m.py --core m55 --opt-level s run --manifest-path path/to/Cargo.toml --bin name

commands:
  run ARGUMENTS..            builds the binary that cargo's arguments select, and runs it
  build, rustc ARGUMENTS..   cargo's commands; they print the path of each program that they make
  check, clippy ARGUMENTS..  cargo's commands
  emulate FILE OPTIONS..     runs a program, with any more options for QEMU
  sysroot                    prints the sysroot that has `core` for the target
"""

import argparse
import dataclasses
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from sysroot import sysroot_for

HERE = Path(__file__).resolve().parent
TARGET_DIR = HERE.parents[1] / "target/firmware"
OPT_LEVELS = ["0", "1", "2", "3", "s", "z"]
TIME_LIMIT_SECONDS = 300


@dataclasses.dataclass(frozen=True)
class Core:
    target: str
    # Empty to set no `target-cpu`.
    cpu: str
    board: str
    # The folder of the board's memory.x or link.x, within boards/ unless the path is absolute.
    scripts: str
    emulator: str = "qemu-system-arm"
    more_flags: str = ""

    @property
    def memory_map(self) -> Path:
        return HERE / "boards" / self.scripts


CORES = {
    "m3": Core("thumbv7m-none-eabi", "cortex-m3", "mps2-an385", "mps2"),
    "m4": Core("thumbv7em-none-eabihf", "cortex-m4", "mps2-an386", "mps2"),
    "m7": Core("thumbv7em-none-eabihf", "cortex-m7", "mps2-an500", "mps2"),
    "m55": Core("thumbv8m.main-none-eabihf", "cortex-m55", "mps3-an547", "mps3"),
}
# These have no back end of their own, and too little memory or no run time for the examples.
OTHER_CORES = {
    "m0": Core(
        "thumbv6m-none-eabi",
        "cortex-m0",
        "microbit",
        "microbit",
        "qemu-system-arm -global nrf51-soc.flash-size=0x100000",
    ),
    "rv32": Core(
        "riscv32imc-unknown-none-elf",
        "generic-rv32",
        "virt",
        "virt",
        "qemu-system-riscv32 -bios none",
    ),
    "a53": Core(
        "aarch64-unknown-none",
        "cortex-a53",
        "virt",
        "virt64",
        "qemu-system-aarch64 -cpu cortex-a53",
    ),
}


def environment(core: Core, opt_level: str) -> dict[str, str]:
    """Makes cargo's release profile build for `core`, and link for its board."""
    flags = [f"--sysroot={sysroot_for(core.target)}"]
    flags += [f"-Ctarget-cpu={core.cpu}"] if core.cpu else []
    flags += [f"-L{core.memory_map}", "-Clink-arg=-Tlink.x", *shlex.split(core.more_flags)]
    return {
        "CARGO_TARGET_DIR": str(TARGET_DIR),
        **os.environ,
        "CARGO_BUILD_TARGET": core.target,
        "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags),
        "CARGO_PROFILE_RELEASE_OPT_LEVEL": opt_level,
    }


def products(core: Core, opt_level: str, command: str, arguments: list[str]) -> list[Path]:
    """Runs cargo's `build` or `rustc`, and gives the binaries and static libraries that it made."""
    cargo = subprocess.run(
        ["cargo", command, "--release", "--message-format=json-render-diagnostics", *arguments],
        env=environment(core, opt_level),
        stdout=subprocess.PIPE,
    )
    if cargo.returncode:
        sys.exit(f"error: the firmware does not build for {core.cpu or core.target}")
    return [
        Path(message["executable"] or message["filenames"][0])
        for message in map(json.loads, cargo.stdout.splitlines())
        if message["reason"] == "compiler-artifact"
        and (message["executable"] or "staticlib" in message["target"]["kind"])
    ]


def build(core: Core, opt_level: str, arguments: list[str]) -> Path:
    """Builds the one binary or static library that cargo's `arguments` select."""
    binaries = products(core, opt_level, "build", arguments)
    if len(binaries) != 1:
        sys.exit(f"error: cargo built {len(binaries)} binaries: choose one with --bin")
    return binaries[0]


def require_qemu(core: Core) -> None:
    if not shutil.which(program := core.emulator.split()[0]):
        sys.exit(
            f"error: {program} is not on PATH: "
            "run `apt-get install qemu-system-arm qemu-system-misc` or `brew install qemu`"
        )


def emulate(core: Core, binary: Path, *options: str) -> bytes:
    """Runs `binary` until it exits, and returns what it printed. A failure ends this program."""
    require_qemu(core)
    # With -icount the clock advances by instructions, so interrupts come alike on every run.
    command = [*core.emulator.split(), "-machine", core.board, "-icount", "shift=0"]
    command += ["-semihosting", "-nographic", "-nic", "none", "-kernel", str(binary), *options]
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


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    cores = CORES | OTHER_CORES
    parser.add_argument("--core", choices=cores, required=True)
    parser.add_argument("--opt-level", choices=OPT_LEVELS, default="3", help="default: 3")
    parser.add_argument("--target", help="in place of the core's usual one")
    parser.add_argument("--cpu", help="in place of the core's `target-cpu`; empty for none")
    parser.add_argument("--scripts", type=os.path.abspath, help="a folder with another link.x")
    parser.add_argument("--rustflags", dest="more_flags", help="more of them, after a `=`")
    commands = ["run", "build", "rustc", "check", "clippy", "emulate", "sysroot"]
    parser.add_argument("command", choices=commands)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on")
    options = parser.parse_args()
    given = {name: getattr(options, name) for name in ("target", "cpu", "scripts", "more_flags")}
    changes = {name: value for name, value in given.items() if value is not None}
    core = dataclasses.replace(cores[options.core], **changes)
    match options.command, options.arguments:
        case "run", arguments:
            require_qemu(core)
            sys.stdout.buffer.write(emulate(core, build(core, options.opt_level, arguments)))
        case "build" | "rustc" as command, arguments:
            for product in products(core, options.opt_level, command, arguments):
                print(product)
        case "emulate", [binary, *more] if Path(binary).is_file():
            sys.stdout.buffer.write(emulate(core, Path(binary), *more))
        case "emulate", _:
            parser.error("`emulate` needs the file of a program")
        case "sysroot", _:
            print(sysroot_for(core.target))
        case command, arguments:
            cargo = ["cargo", command, "--release", *arguments]
            sys.exit(subprocess.run(cargo, env=environment(core, options.opt_level)).returncode)


if __name__ == "__main__":
    main()
