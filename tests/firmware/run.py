#!/usr/bin/env python3
"""Links firmware that must not panic or allocate, and runs it under QEMU."""

import argparse
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "examples/firmware"))

import cortex_m  # noqa: E402

MANIFEST = f"--manifest-path={HERE / 'Cargo.toml'}"


@dataclass(frozen=True)
class PortableCore(cortex_m.Core):
    """A core that has no back end of its own, and no misaligned loads."""

    folder: str

    @property
    def memory_map(self) -> Path:
        return HERE / "boards" / self.folder


CORES = cortex_m.CORES | {
    "m0": PortableCore("thumbv6m-none-eabi", "cortex-m0", "microbit", "microbit"),
    "rv32": PortableCore("riscv32imc-unknown-none-elf", "generic-rv32", "virt", "virt"),
    "a53": PortableCore("aarch64-unknown-none", "cortex-a53", "virt", "virt64"),
}
EMULATORS = {
    "m0": ["qemu-system-arm", "-global", "nrf51-soc.flash-size=0x100000"],
    "rv32": ["qemu-system-riscv32", "-bios", "none"],
    "a53": ["qemu-system-aarch64", "-cpu", "cortex-a53"],
}


def run(name: str, opt_level: str, program: str) -> None:
    core = CORES[name]
    emulator = EMULATORS.get(name, ["qemu-system-arm"])
    if not shutil.which(emulator[0]):
        sys.exit(
            f"error: {emulator[0]} is not on PATH: install qemu-system-arm and qemu-system-misc"
        )
    binary = cortex_m.build(core, opt_level, [MANIFEST, "--quiet", "--bin", program])
    command = [*emulator, "-machine", core.board, "-icount", "shift=0", "-semihosting"]
    command += ["-nographic", "-nic", "none", "-kernel", str(binary)]
    qemu = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=cortex_m.TIME_LIMIT_SECONDS,
    )
    if qemu.returncode:
        sys.exit(f"{qemu.stdout}{qemu.stderr}error: {program} failed on {core.cpu}")
    print(f"{core.cpu}, opt-level {opt_level}: {program} links with no panic, and runs right")


def require_that_a_panic_fails_to_link(name: str, opt_level: str) -> None:
    command = ["cargo", "build", "--release", MANIFEST, "--bin=acceptance", "--features=can-panic"]
    environment = cortex_m.environment(CORES[name], opt_level)
    cargo = subprocess.run(command, env=environment, capture_output=True, text=True)
    if "undefined symbol: this_firmware_can_panic" not in cargo.stderr:
        sys.exit(f"{cargo.stderr}error: the link does not notice code that can panic")
    print("With one checked index added, the link fails.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--core", choices=CORES, nargs="+", default=["m0", "rv32", "a53", "m7", "m55"]
    )
    parser.add_argument("--opt-level", choices=["2", "3", "s", "z"], default="3")
    options = parser.parse_args()
    for name in options.core:
        run(name, options.opt_level, "acceptance")
        if name in ("m4", "m7", "m55"):
            run(name, options.opt_level, "interrupts")
        if name == "m55":
            run(name, options.opt_level, "helium")
    require_that_a_panic_fails_to_link(options.core[-1], options.opt_level)


if __name__ == "__main__":
    main()
