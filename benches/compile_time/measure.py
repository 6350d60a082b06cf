"""Times the macro crate's cold build, the expansion of kernels, and crates of few and of many.

Times are those of the processor, over all cores, so that a busy machine changes them little.
"""

import argparse
import os
import re
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCKS = re.findall(
    r"^ndkernel! \{.*?^\}", (ROOT / "tests/kernels/acceptance.rs").read_text(), re.M | re.S
)
PIPELINE = ("rgb565_to_gray", "motion", "gaussian3")


def kernels_in(source: str) -> list[str]:
    return re.findall(r"pub fn (\w+)", source)


def seconds(*command: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=ROOT, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compiled(target: Path, blocks: list[str], repeats: int, *flags: str) -> float:
    """The best time for a crate of `blocks`, with the macro built as Cargo builds it by default."""
    source, debug = target / "kernels.rs", target / "debug"
    modules = (
        f"pub mod m{at} {{ use ndkernel::ndkernel; {it} }}\n" for at, it in enumerate(blocks)
    )
    source.write_text("".join(modules))
    command = ["rustc", "--edition=2024", "--crate-type=lib", f"-Ldependency={debug / 'deps'}"]
    command += [f"--extern=ndkernel={debug / 'libndkernel.rlib'}", f"--out-dir={target}"]
    return min(seconds(*command, *flags, source) for _ in range(repeats))


def measure(target: Path, repeats: int) -> None:
    # Cargo builds a dependency from a registry without incremental state.
    os.environ["CARGO_INCREMENTAL"] = "0"
    build = ["cargo", "build", "--quiet", "--jobs=2", f"--target-dir={target}", "--package"]
    subprocess.run(["cargo", "fetch", "--quiet"], cwd=ROOT, check=True)
    start = time.perf_counter()
    cold = seconds(*build, "ndkernel-macros")
    elapsed = time.perf_counter() - start
    print(f"Macro crate and its dependencies, cold: {cold:.1f} s ({elapsed:.1f} s on the clock)")
    seconds(*build, "ndkernel")

    # Asked only for its dependencies, rustc stops once the macros are expanded.
    def expanded(blocks: list[str]) -> float:
        return compiled(target, blocks, repeats, "--emit=dep-info")

    each: list[tuple[float, str]] = []
    start_up = expanded(["ndkernel! {}"])
    for block in BLOCKS:
        names = kernels_in(block)
        milliseconds = 1000 * (expanded([block] * 3) - start_up) / (3 * len(names))
        each += [(milliseconds, " and ".join(names))] * len(names)
    median, (most, slowest) = statistics.median(cost for cost, _ in each), max(each)
    print(
        f"Expansion of {len(each)} kernels: median {median:.0f} ms, most {most:.0f} ms ({slowest})"
    )

    few = [block for block in BLOCKS if kernels_in(block)[0] in PIPELINE]
    count = len(kernels_in("".join(few)))
    profiles = {"check": "--emit=metadata", "debug": "-Cdebuginfo=2", "release": "-Copt-level=3"}
    for profile, flag in profiles.items():
        small, large = (compiled(target, few * copies, repeats, flag) for copies in (1, 10))
        print(
            f"{profile}: {count} kernels {small:.2f} s, {10 * count} kernels {large:.2f} s,",
            end=" ",
        )
        print(f"{large / small:.1f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, choices=range(1, 10))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as target:
        measure(Path(target), arguments.repeats)


if __name__ == "__main__":
    main()
