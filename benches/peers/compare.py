"""Times ndkernel beside Halide, OpenCV, NumPy, ndarray and plain Rust, and checks that they agree.

Needs `cc` and the packages in requirements.txt beside this file.
"""

import os

# Before NumPy loads its BLAS.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import ctypes
import functools
import json
import math
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

import chart
import with_halide
import with_numpy
import with_opencv
from frames import Frames, Job

ROOT = Path(__file__).resolve().parents[2]
RUST = {"ndkernel": "ndkernel", "ndarray": "ndarray", "plain Rust": "plain"}
PEERS = ["Halide", "OpenCV", "NumPy", "ndarray", "plain Rust"]
SHAPE, TENFOLD = (480, 640), (1600, 1920)
# Short enough that most batches are not interrupted.
BATCH_SECONDS = 0.0004

# By kernel and by contender.
Jobs = dict[str, dict[str, list[Job]]]
Times = dict[str, dict[str, float]]


def rust_library() -> Path:
    command = [
        "cargo",
        "build",
        "--release",
        "--package=ndkernel-peers",
        "--message-format=json-render-diagnostics",
    ]
    built = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True)
    messages = [json.loads(line) for line in built.stdout.splitlines()]
    return Path([message for message in messages if "filenames" in message][-1]["filenames"][0])


def all_jobs(frames: Frames, rust: ctypes.CDLL, build: Path) -> Jobs:
    addresses = [array.ctypes.data for array in frames.inputs() + frames.results()]
    pointers = (ctypes.c_size_t * 11)(frames.height, frames.width, *addresses)
    python = {"OpenCV": with_opencv.jobs(frames), "NumPy": with_numpy.jobs(frames)}
    jobs: Jobs = {}
    for name, schedules in with_halide.jobs(with_halide.definitions(frames), build).items():
        jobs[name] = {"Halide": schedules}
        jobs[name] |= {peer: [own[name]] for peer, own in python.items() if name in own}
        for peer, module in RUST.items():
            number = rust.find(name.encode(), module.encode())
            jobs[name][peer] = [functools.partial(rust.run, number, pointers)]
        expected = frames.outcome(jobs[name]["NumPy"][0])
        for peer, variants in jobs[name].items():
            if any(frames.outcome(job) != expected for job in variants):
                sys.exit(f"{name}: {peer} does not agree with NumPy")
    return jobs


def seconds(job: Job, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        job()
    return (time.perf_counter() - start) / calls


def measure(jobs: Jobs, rounds: int) -> Times:
    """The best batch of each. Every round goes through all of them, so noise falls on all alike."""
    times: Times = {name: dict.fromkeys(row, math.inf) for name, row in jobs.items()}
    order = random.Random(1)
    for _ in range(rounds):
        for name, row in jobs.items():
            # Whoever goes first finds the last level of cache cold.
            turns = [(peer, job) for peer, variants in row.items() for job in variants]
            for peer, job in order.sample(turns, len(turns)):
                # The first call also warms the cache.
                calls = math.ceil(BATCH_SECONDS / seconds(job, 1))
                times[name][peer] = min(times[name][peer], seconds(job, calls))
    return times


def report(times: Times, tenfold: Times) -> None:
    def line(*cells: str) -> None:
        print("|", " | ".join(cells), "|")

    line("Kernel", "ndkernel, µs", *PEERS, "Fastest peer", "Tenfold: ndkernel", "Tenfold: Halide")
    line("---", *["--:"] * (len(PEERS) + 4))
    columns: list[list[float]] = [[] for _ in range(len(PEERS) + 3)]
    for name, row in times.items():
        ratios = [row[peer] / row["ndkernel"] if peer in row else None for peer in PEERS]
        ratios.append(min(ratio for ratio in ratios if ratio))
        ratios += [tenfold[name][peer] / row[peer] for peer in ("ndkernel", "Halide")]
        line(name, f"{row['ndkernel'] * 1e6:.1f}", *(f"{r:.2f}" if r else "" for r in ratios))
        for column, ratio in zip(columns, ratios, strict=True):
            column.extend([ratio] if ratio else [])
    line("Geometric mean", "", *(f"{statistics.geometric_mean(column):.2f}" for column in columns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--baseline", action="store_true", help="keep ndkernel to SSE2")
    parser.add_argument("--chart", type=Path, default=ROOT / "target" / "host.svg")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    library = rust_library()
    rust, build = ctypes.CDLL(str(library)), library.parent / "halide"
    build.mkdir(exist_ok=True)
    if arguments.baseline:
        rust.force_baseline()

    frames, large = Frames(*SHAPE), Frames(*TENFOLD)
    times = measure(all_jobs(frames, rust, build), arguments.rounds)
    two = {
        name: {peer: row[peer] for peer in ("ndkernel", "Halide")}
        for name, row in all_jobs(large, rust, build).items()
    }
    report(times, measure(two, math.ceil(arguments.rounds / 4)))
    arguments.chart.parent.mkdir(parents=True, exist_ok=True)
    chart.draw(times, PEERS, arguments.chart)
    print(f"\nThe chart is {arguments.chart}")


if __name__ == "__main__":
    main()
