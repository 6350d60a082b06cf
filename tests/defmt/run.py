#!/usr/bin/env python3
"""Logs views and errors through defmt under QEMU, and compares the decoded text with its copy."""

import difflib
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.insert(0, str(ROOT / "examples/firmware"))

from cortex_m import CORES, build, emulate_raw, require_qemu  # noqa: E402


def main() -> None:
    require_qemu()
    workspace = ["--locked", f"--manifest-path={HERE / 'Cargo.toml'}"]
    firmware = build(CORES["m7"], "3", [*workspace, "--package=logging"])
    decode = ["cargo", "run", "--quiet", *workspace, f"--target-dir={ROOT / 'target/defmt'}"]
    decode += ["--package=decode", str(firmware)]
    found = subprocess.check_output(decode, input=emulate_raw(CORES["m7"], firmware)).decode()
    expected = (HERE / "expected.txt").read_text()
    if found != expected:
        sys.stderr.writelines(difflib.ndiff(expected.splitlines(True), found.splitlines(True)))
        sys.exit("error: the log differs from expected.txt")
    print("the decoded log equals expected.txt")


if __name__ == "__main__":
    main()
