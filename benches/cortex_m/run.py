#!/usr/bin/env python3
"""Measures kernels under QEMU: modelled cycles, instructions, flash and stack.

It prints them for ndkernel, plain Rust and CMSIS-DSP, side by side. The cycles come from LLVM's
model of each core, not from silicon. Needs qemu-system-arm 7.2, llvm-19, numpy and pyelftools.
"""

import argparse
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import cmsis_dsp
import cycles
import figures
import tables
from figures import RECORD, Case, Figure, Figures
from flash import ObjectFile

HERE = Path(__file__).resolve().parent
RUNNER = [sys.executable, str(HERE.parents[1] / "examples/firmware/cortex_m.py")]
SCRATCH = HERE.parents[1] / "target/firmware"
CORES = ["m7", "m55"]
PEERS = ["plain", "cmsis"]
TOLERANCE = 1.03
# The sections of each contender's function. A mangled name has its length before it.
SECTIONS = {
    "ndkernel": r"counts\d+{suite}\d+{function}\d+__ndkernel",
    "crop": r"cropped\d+{function}\d+__ndkernel",
    "plain": r"plain\d+{suite}\d+{function}17h",
    "cmsis": r"\.cmsis_{function}$",
}
# Their float functions are not libm's, so the last bits can differ.
ROUNDED_DIFFERENTLY = {"softmax", "decibels"}


def runner(core: str, *arguments: str) -> str:
    command = [*RUNNER, f"--core={core}", *arguments]
    done = subprocess.run(command, cwd=HERE, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout


def build(core: str, opt_level: str, features: list[str]) -> tuple[Path, dict[str, ObjectFile]]:
    """The firmware, and the object file that has each contender's code."""
    code = SCRATCH / f"counts-{core}-{opt_level}-{'-'.join(features)}.o"
    command = [f"--opt-level={opt_level}", "rustc", "--quiet", "--locked"]
    command += [f"--features={','.join(features)}", "--", f"--emit=obj={code}"]
    objects = {}
    if "cmsis" in features:
        library = cmsis_dsp.build(f"cortex-{core}", SCRATCH)
        command.append(f"-Clink-arg={library}")
        objects["cmsis"] = ObjectFile(library)
    # The next build for this core would replace it while it is traced.
    firmware = Path(shutil.copy(runner(core, *command).strip(), code.with_suffix(".elf")))
    return firmware, dict.fromkeys(SECTIONS, ObjectFile(code)) | objects


def measure(core: str, firmware: Path, objects: dict[str, ObjectFile], only_ours: bool) -> Figures:
    """With `only_ours`, the peers are run only to compare results with."""

    def emulate(plugin: str) -> str:
        return runner(core, "emulate", str(firmware), "-plugin", plugin)

    calls, functions, units, stacks, outcomes = {}, {}, {}, {}, {}
    for line, call in cycles.trace(f"cortex-{core}", firmware, emulate).items():
        suite, function, kernel, contender, work, stack, outcome = line.split("\t")
        case = Case(core, suite, kernel, contender)
        functions[case], outcomes[case] = function, outcome
        units[case], stacks[case] = int(work), int(stack)
        if not (only_ours and contender in PEERS):
            calls[case] = call
    fail_if_any(wrong_results(outcomes))

    def figure(case: Case, cost: cycles.Cost) -> Figure:
        sections = SECTIONS[case.contender].format(suite=case.suite, function=functions[case])
        size = objects[case.contender].bytes_of(sections)
        return figures.rounded(
            cost.cycles / units[case], cost.instructions / units[case], size or 0, stacks[case]
        )

    costs = cycles.costs(f"cortex-{core}", list(calls.values()))
    return {case: figure(case, cost) for case, cost in zip(calls, costs, strict=True)}


def wrong_results(outcomes: dict[Case, str]) -> list[str]:
    """The calls that were refused, and those whose operands end up unlike plain Rust's."""
    found = [f"{' '.join(case)}: {text}" for case, text in outcomes.items() if "Err" in text]
    for case, outcome in outcomes.items():
        compared = case.contender == "plain" and case.kernel not in ROUNDED_DIFFERENTLY
        if compared and outcome != outcomes[case._replace(contender="ndkernel")]:
            found.append(f"{case.kernel} on the {case.core} does not agree with plain Rust")
    return found


def regressions(measured: Figures) -> list[str]:
    recorded, found = figures.read(), []
    for case, figure in measured.items():
        if case not in recorded:
            found.append(f"{' '.join(case)} is not in {RECORD.name}")
        elif figure.cycles > recorded[case].cycles * TOLERANCE:
            was = recorded[case].cycles
            found.append(f"{' '.join(case)} takes {figure.cycles} cycles, and took {was}")
    if tables.page(recorded) != tables.PAGE.read_text():
        found.append(f"the tables of {tables.PAGE.name} are not those of {RECORD.name}")
    return found


def record(measured: Figures) -> None:
    """The figures of the cores and peers that were left out stay as they were."""
    renewed = {(case.core, case.contender) for case in measured}
    kept = {
        case: figure
        for case, figure in figures.read().items()
        if case in measured or (case.core, case.contender) not in renewed
    }
    page = tables.page(kept | measured)
    figures.write(kept | measured)
    tables.PAGE.write_text(page)


def fail_if_any(problems: list[str]) -> None:
    if problems:
        sys.exit("\n".join(f"error: {problem}" for problem in problems))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--core", nargs="+", choices=CORES, default=CORES)
    parser.add_argument("--opt-level", choices=list("0123sz"), default="3")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--check", action="store_true", help=f"fail 3%% above {RECORD.name}")
    action.add_argument(
        "--record", action="store_true", help=f"update {RECORD.name} and {tables.PAGE.name}"
    )
    options = parser.parse_args()
    if (options.check or options.record) and options.opt_level != "3":
        parser.error(f"{RECORD.name} is of opt-level 3")
    cycles.require_tools()
    SCRATCH.mkdir(parents=True, exist_ok=True)

    # One firmware is traced while the next is built.
    with ThreadPoolExecutor() as pool:
        images = product(options.core, [options.peers, ["larger"]])
        built = ((core, *build(core, options.opt_level, features)) for core, features in images)
        parts = [pool.submit(measure, *each, options.check) for each in built]
    measured = {case: figure for part in parts for case, figure in part.result().items()}
    print("Cycles and instructions are for each unit of work. Means are the peer's over ours.")
    for name, table in tables.by_name(measured).items():
        print(f"\n{name}\n\n{table}", end="")
    if options.check:
        fail_if_any(regressions(measured))
    if options.record:
        record(measured)


if __name__ == "__main__":
    main()
