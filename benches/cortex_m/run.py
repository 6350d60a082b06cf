#!/usr/bin/env python3
"""Counts the instructions that kernels execute under QEMU, and the flash that they take.

It prints instructions per unit of work and bytes for ndkernel, hand-written Rust and CMSIS-DSP,
side by side. These are not cycles. Needs qemu-system-arm and pyelftools.
"""

import argparse
import csv
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "examples/firmware"))

import cmsis_dsp  # noqa: E402
import cortex_m  # noqa: E402
from flash import ObjectFile  # noqa: E402

RECORD = HERE / "recorded.csv"
TOLERANCE = 1.03
INSTRUCTIONS_PER_TICK = {"m7": 40, "m55": 31.25}
OURS = ["ndkernel", "crop", "cousin"]
# The sections of each contender's function, given its mangled name.
SECTIONS = {
    "ndkernel": r"acceptance{mangled}\d+__ndkernel",
    "cousin": r"cousins{mangled}\d+__ndkernel",
    "crop": r"cropped{mangled}\d+__ndkernel",
    "plain": r"plain{mangled}17h",
    "cmsis": r"\.cmsis_{name}$",
}
# Its `exp` is not libm's, so the last bit can differ.
ROUNDED_DIFFERENTLY = {"softmax"}


@dataclass
class Measurement:
    instructions: float
    flash: int | None
    outcome: str


# By kernel, and then by contender.
Results = dict[str, dict[str, Measurement]]


def measure(core_name: str, opt_level: str, peers: list[str]) -> Results:
    core = cortex_m.CORES[core_name]
    code = cortex_m.TARGET_DIR / f"counts-{core.cpu}-{opt_level}-{'-'.join(peers)}.o"
    command = ["cargo", "rustc", "--quiet", "--release", "--locked", "--features", ",".join(peers)]
    command += ["--", f"--emit=obj={code}"]
    environment = cortex_m.environment(core, opt_level)
    if "cmsis" in peers:
        library = cmsis_dsp.build(core)
        command.append(f"-Clink-arg={library}")
    if subprocess.run(command, cwd=HERE, env=environment).returncode:
        sys.exit(f"error: the benchmark does not build for {core.cpu}")
    objects = {
        "rust": ObjectFile(code),
        **({"cmsis": ObjectFile(library)} if "cmsis" in peers else {}),
    }

    results: Results = {}
    binary = Path(environment["CARGO_TARGET_DIR"]) / core.target / "release/counts"
    for line in cortex_m.emulate(core, binary).splitlines():
        name, contender, ticks, work, outcome = line.split("\t")
        section = SECTIONS[contender].format(name=name, mangled=f"{len(name)}{name}")
        flash = objects.get(contender, objects["rust"]).bytes_of(section)
        instructions = int(ticks) * INSTRUCTIONS_PER_TICK[core_name] / int(work)
        results.setdefault(name, {})[contender] = Measurement(instructions, flash, outcome)
    return results


def faults(results: Results) -> list[str]:
    """The calls that were refused, and those whose operands end up unlike hand-written Rust's."""
    found = []
    for name, row in results.items():
        found += [f"{name}: {call.outcome}" for call in row.values() if "Err" in call.outcome]
        compared = "plain" in row and name not in ROUNDED_DIFFERENTLY
        if compared and row["plain"].outcome != row["ndkernel"].outcome:
            found.append(f"{name} does not agree with hand-written Rust")
    return found


def print_table(results: Results) -> None:
    print("| Kernel | ndkernel | on a crop | Rust | CMSIS-DSP | bytes | Rust | CMSIS-DSP |")
    print("|---|" + "--:|" * 7)
    for name, row in results.items():
        ours = row.get("cousin") or row["ndkernel"]
        peers = [row.get("plain"), row.get("cmsis")]
        cells = [
            f"{call.instructions:.3g}" if call else "" for call in [ours, row.get("crop"), *peers]
        ]
        cells += [str(call.flash or "") if call else "" for call in [ours, *peers]]
        print(f"| {name} | {' | '.join(cells)} |")
    print()
    for peer, title in [("plain", "hand-written Rust"), ("cmsis", "CMSIS-DSP"), ("crop", "a crop")]:
        rows = [row for row in results.values() if peer in row]
        if ratios := [row[peer].instructions / row["ndkernel"].instructions for row in rows]:
            mean, low, high = geometric_mean(ratios), min(ratios), max(ratios)
            print(f"{title}: {mean:.2f} times the instructions ({low:.2f} to {high:.2f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--core", nargs="+", choices=INSTRUCTIONS_PER_TICK, default=["m7", "m55"])
    parser.add_argument("--opt-level", choices=cortex_m.OPT_LEVELS, default="3")
    parser.add_argument(
        "--peers", nargs="*", choices=["plain", "cmsis"], default=["plain", "cmsis"]
    )
    record = parser.add_mutually_exclusive_group()
    record.add_argument("--check", action="store_true", help=f"fail 3%% above {RECORD.name}")
    record.add_argument("--record", action="store_true", help=f"update {RECORD.name}")
    options = parser.parse_args()
    cortex_m.require_qemu()

    with RECORD.open() as file:
        recorded = {tuple(row[:-1]): row[-1] for row in csv.reader(file)}
    problems = []
    for core in options.core:
        results = measure(core, options.opt_level, options.peers)
        print(
            f"\n{core}, opt-level {options.opt_level}: instructions per unit of work, and bytes\n"
        )
        print_table(results)
        problems += [f"{core}: {fault}" for fault in faults(results)]
        for name, row in results.items():
            for contender in sorted(row.keys() & OURS):
                key, count = (core, options.opt_level, name, contender), row[contender].instructions
                if options.check and count > float(recorded.get(key, 0)) * TOLERANCE:
                    was = recorded.get(key, "not recorded")
                    problems.append(
                        f"{core}: {name} ({contender}) takes {count:.4g}, and was {was}"
                    )
                recorded[key] = f"{count:.4g}"
    if problems:
        sys.exit("\n".join(f"error: {problem}" for problem in problems))
    if options.record:
        RECORD.write_text(
            "".join(",".join([*key, count]) + "\n" for key, count in recorded.items())
        )


if __name__ == "__main__":
    main()
