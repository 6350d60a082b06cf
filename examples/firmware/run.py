#!/usr/bin/env python3
"""Runs the motion example on the host and as firmware under QEMU, and compares their results."""

import argparse
import subprocess
import sys
import tempfile

from cortex_m import CORES, HERE, OPT_LEVELS, build, emulate, require_qemu


def results(output: str) -> list[str]:
    """The lines that count each frame's changed pixels and give the checksum of its planes."""
    return [line for line in output.splitlines() if line.startswith("frame ")]


def run_on_host() -> str:
    with tempfile.TemporaryDirectory() as scratch:
        command = ["cargo", "run", "--release", "--example", "motion"]
        command += ["--", "--out", f"{scratch}/motion.png"]
        example = subprocess.run(command, cwd=HERE.parents[1], stdout=subprocess.PIPE, text=True)
    if example.returncode or not results(example.stdout):
        sys.exit("error: the host example failed")
    return example.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--core", choices=CORES, nargs="+", default=["m7", "m55"], help="default: m7 m55"
    )
    parser.add_argument("--opt-level", choices=OPT_LEVELS, default="3", help="default: 3")
    options = parser.parse_args()
    require_qemu()

    expected = results(run_on_host())
    print("== host", *expected, sep="\n", flush=True)
    for core in (CORES[name] for name in options.core):
        binary = build(core, options.opt_level, [f"--manifest-path={HERE / 'Cargo.toml'}"])
        output = emulate(core, binary)
        print(f"== {core.cpu} on {core.board}\n{output}", end="", flush=True)
        if results(output) != expected:
            sys.exit(f"error: the results on {core.cpu} differ from the host's")
    print(f"The results on {', '.join(options.core)} equal the host's.")


if __name__ == "__main__":
    main()
