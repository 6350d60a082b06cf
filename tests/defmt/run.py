#!/usr/bin/env python3
"""Logs views and errors through defmt under QEMU, and compares the decoded text with its copy."""

import difflib
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
RUNNER = [sys.executable, str(ROOT / "examples/firmware/cortex_m.py"), "--core=m7"]


def output(command: list[str], given: bytes = b"") -> bytes:
    done = subprocess.run(command, cwd=HERE / "firmware", input=given, stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout


def main() -> None:
    firmware = output([*RUNNER, "build", "--locked"]).decode().strip()
    decode = ["cargo", "run", "--quiet", "--locked", f"--target-dir={ROOT / 'target/defmt'}"]
    log = output([*RUNNER, "emulate", firmware])
    found = output([*decode, "--package=decode", firmware], log).decode()
    expected = (HERE / "expected.txt").read_text()
    if found != expected:
        sys.stderr.writelines(difflib.ndiff(expected.splitlines(True), found.splitlines(True)))
        sys.exit("error: the log differs from expected.txt")
    print("the decoded log equals expected.txt")


if __name__ == "__main__":
    main()
