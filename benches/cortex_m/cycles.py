"""Models the cycles of each call that a firmware marks with `toggle_trace`.

QEMU records which instructions run, and llvm-mca takes samples of that trace through LLVM's model
of the core. Memory never waits in it. Three costs that it lacks are assumed for the M55: `le` is
free, any other taken branch takes 2 more cycles, and a gather or a scatter moves two elements a
cycle.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

PLUGIN = Path(__file__).resolve().parent / "trace.c"
TOOLS = {"cc": "gcc", "llvm-objdump-19": "llvm-19", "llvm-mca-19": "llvm-19"}
TRIPLES = {"cortex-m7": "thumbv7em-none-eabihf", "cortex-m55": "thumbv8.1m.main-none-eabihf"}
SAMPLES, SAMPLE_LENGTH = 48, 1000
GOLDEN_RATIO = (1 + 5**0.5) / 2
BRANCH = re.compile(r"bl?(eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le|)(?:\.w)? 0x")
GATHER = re.compile(r"v(?:ldr|str)\w+\.[suf]?(\d+) q\d, \[(?:\w+, )?q\d")

Integers = NDArray[np.int64]


@dataclass
class Cost:
    instructions: int
    cycles: float


def require_tools() -> None:
    if missing := sorted({package for tool, package in TOOLS.items() if not shutil.which(tool)}):
        sys.exit(f"error: the cycle model lacks a tool: run `apt-get install {' '.join(missing)}`")


def for_mca(text: str) -> str:
    """The instruction without its branch target, and without what the model does not know."""
    if branch := BRANCH.match(text):
        return f"b{branch[1]} here"
    if re.match(r"(le|letp|lctp)\b", text):
        return ""
    if loop := re.match(r"[dw]ls(?:tp\.\d+)? lr, (\w+)", text):
        return f"mov lr, {loop[1]}"
    return re.sub(r"^(cbn?z \w+), .*", r"\1, here", re.sub(r"^blx", "bx", text))


class Listing:
    """A firmware's instructions, in the order of their addresses."""

    def __init__(self, cpu: str, firmware: Path) -> None:
        command = ["llvm-objdump-19", "-d", f"--mcpu={cpu}", f"--triple={TRIPLES[cpu]}"]
        dump = subprocess.check_output([*command, firmware], text=True)
        (toggle,) = re.findall(r"^(\w+) <toggle_trace>:", dump, re.M)
        self.toggle = int(toggle, 16)
        lines = re.findall(r"^ *([0-9a-f]+): ([0-9a-f ]+)\t([^@<\n]*)", dump, re.M)
        self.starts = np.array([int(line[0], 16) for line in lines])
        self.ends = self.starts + [len(line[1].replace(" ", "")) // 2 for line in lines]
        texts = [" ".join(line[2].split()) for line in lines]
        self.sources = [for_mca(text) + "\n" for text in texts]

        assumed = cpu == "cortex-m55"
        self.branch_cost = assumed * np.array([2 * (not re.match("le(tp)? ", t)) for t in texts])
        lanes = np.array([128 // int(m[1]) if (m := GATHER.match(t)) else 0 for t in texts])
        # The model gives every vector load and store two cycles.
        gather_costs = assumed * np.maximum(lanes // 2 - 2, 0)
        self.gather_cost_before = np.cumsum(np.append(0, gather_costs))


class Call:
    """The blocks that one call ran, as ranges of the listing."""

    def __init__(self, listing: Listing, addresses: Integers, counts: Integers) -> None:
        first = np.searchsorted(listing.starts, addresses)
        end = first + counts
        taken = np.append(addresses[1:] != listing.ends[end[:-1] - 1], False)
        gathers = listing.gather_cost_before[end] - listing.gather_cost_before[first]
        self.instructions = int(counts.sum())
        self.assumed_cycles = int((listing.branch_cost[end - 1] * taken + gathers).sum())

        step = max(self.instructions // SAMPLES, SAMPLE_LENGTH)
        starts = np.arange(0, self.instructions, step)
        # Each lies elsewhere in its stretch, or all would meet a frame's rows at one phase.
        phases = np.arange(1, len(starts) + 1) * GOLDEN_RATIO % 1
        starts += (phases * (step - SAMPLE_LENGTH)).astype(int)
        # A sample starts and ends at a taken branch, so that it cuts no IT or VPT block.
        cuts = np.concatenate([[0], np.flatnonzero(taken) + 1, [len(counts)]])
        wanted = np.minimum([starts, starts + SAMPLE_LENGTH], self.instructions)
        bounds = cuts[np.searchsorted(np.cumsum(np.append(0, counts))[cuts], wanted)]
        self.samples = [
            "".join(
                "".join(listing.sources[low:high])
                for low, high in zip(first[a:b].tolist(), end[a:b].tolist(), strict=True)
            )
            for a, b in bounds.T
            if b > a
        ]

    def cost(self, cycles_of: dict[str, int]) -> Cost:
        cycles = sum(cycles_of[sample] for sample in self.samples)
        sampled = sum(sample.count("\n") for sample in self.samples)
        return Cost(self.instructions, self.instructions * cycles / sampled + self.assumed_cycles)


def modelled(cpu: str, samples: list[str]) -> dict[str, int]:
    """The cycles of each sample of assembly."""
    command = ["llvm-mca-19", f"-mtriple={TRIPLES[cpu]}", f"-mcpu={cpu}", "-iterations=1"]
    command += ["-all-views=false", "-summary-view", "-skip-unsupported-instructions=any"]
    source = "".join(f"@ LLVM-MCA-BEGIN\n{sample}@ LLVM-MCA-END\n" for sample in samples)
    report = subprocess.run(command, input=source, capture_output=True, text=True, check=True)
    if skipped := report.stderr.count("error:"):
        lines = source.count("\n")
        print(f"warning: llvm-mca left out {skipped} of {lines} instructions", file=sys.stderr)
    totals = map(int, re.findall(r"Total Cycles: +(\d+)", report.stdout))
    return dict(zip(samples, totals, strict=True))


def trace(cpu: str, firmware: Path, emulate: Callable[[str], str]) -> dict[str, Call]:
    """Each call, by the line that the firmware prints for it. `emulate` takes QEMU's plugin."""
    listing = Listing(cpu, firmware)
    with tempfile.TemporaryDirectory() as folder:
        plugin, file = Path(folder, "trace.so"), Path(folder, "trace")
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", PLUGIN, "-o", plugin], check=True)
        lines = emulate(f"{plugin},toggle={listing.toggle},trace={file}").splitlines()
        blocks = np.fromfile(file, np.uint32).reshape(-1, 2)
    traces = np.split(blocks, np.flatnonzero(blocks[:, 1] == 0) + 1)[:-1]
    calls = (Call(listing, *own[:-1].T.astype(np.int64)) for own in traces)
    return dict(zip(lines, calls, strict=True))


def costs(cpu: str, calls: list[Call]) -> list[Cost]:
    # Many samples of a loop are alike, and llvm-mca takes nearly all of the benchmark's time.
    cycles_of = modelled(cpu, list({sample: 0 for call in calls for sample in call.samples}))
    return [call.cost(cycles_of) for call in calls]
