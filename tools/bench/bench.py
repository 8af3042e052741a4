#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Compare mockgpu with PoCL's CPU device, taking turns. A ratio above 1 means mockgpu is faster.

OCL_ICD_VENDORS chooses among installed PoCLs. "make bench" builds what this needs.
"""

import argparse
import math
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import growth

HERE = Path(__file__).resolve().parent
CHECKSUM_TOLERANCE = 2e-4
COPY_BYTES = 64 << 20
KERNEL_SETS = {"kernels": "Kernels", "shapes": "Other shapes"}
COMPUTE_BOUND = ["matmul_tiled", "mandelbrot", "collatz", "series", "options"]

Command = Sequence[str | Path]


@dataclass
class Side:
    """The measuring program for one device, and each way of running it."""

    program: Command
    variants: Sequence[Command]

    def command(self, kind: str, variant: int = 0) -> Command:
        return [*self.program, kind, *self.variants[variant]]


@dataclass
class Samples:
    seconds: list[float] = field(default_factory=list)
    checksums: list[float] = field(default_factory=list)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)


Results = dict[str, Samples]


def build_cuda(tree: Path, compiler: str) -> Path:
    program = tree / "bench/cuda"
    flags = ["-O2", "-arch=compute_75", "-cudart", "shared"]
    sources = [HERE / "cuda.cu", tree / "obj/tools/bench/measure.o"]
    path = tree / "bin" / compiler if compiler == "mockgpu-cc" else compiler
    subprocess.run([path, *flags, *sources, "-o", program], check=True)
    return program


def measure(side: Side, kind: str, results: Results) -> None:
    for variant in range(len(side.variants) if kind in KERNEL_SETS else 1):
        output = subprocess.check_output(side.command(kind, variant), text=True)
        for line in output.splitlines():
            name, seconds, checksum = line.split("\t")
            results[name].seconds.append(float(seconds))
            results[name].checksums.append(float(checksum))


def first_result(side: Side) -> tuple[str, float]:
    """Return the device's name, and the time from spawning to the end of a first kernel."""
    start = time.perf_counter()
    with subprocess.Popen(side.command("start"), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        name = process.stdout.readline().strip()
        seconds = time.perf_counter() - start
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return name, seconds


def measure_start(side: Side, _kind: str, results: Results) -> None:
    results["warm start"].seconds.append(first_result(side)[1])


def sustain(side: Side, kernel: str, cpu_sets: Sequence[Sequence[int]]) -> float:
    """Return the launches per second of one process on each set of CPUs, all at once."""
    with ExitStack() as stack:
        pipes = []
        for cpus in cpu_sets:
            process = subprocess.Popen(
                ["taskset", "-c", ",".join(map(str, cpus)), *side.command("sustained")],
                env={**os.environ, "BENCH_KERNELS": kernel},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            stack.enter_context(process)
            assert process.stdin and process.stdout
            if not process.stdout.readline():
                raise subprocess.CalledProcessError(process.wait(), process.args)
            pipes.append((process.stdin, process.stdout))
        for go, _ in pipes:
            go.close()
        return sum(1 / float(output.readline().split("\t")[1]) for _, output in pipes)


def heading(title: str, last: str = "") -> None:
    print(f"\n{title:28}{'PoCL':>10}{'mockgpu':>10}{'ratio':>9}{last}", flush=True)


def row(name: str, peer: float, ours: float, ratio: float, last: str = "") -> None:
    print(f"{name:28}{peer:10.2f}{ours:10.2f}{ratio:8.2f}x{last}", flush=True)


@dataclass
class Comparison:
    peer: Side
    ours: Side
    rounds: int

    def take_turns(
        self, kind: str, how: Callable[[Side, str, Results], None] = measure
    ) -> tuple[Results, Results]:
        peer: Results = defaultdict(Samples)
        ours: Results = defaultdict(Samples)
        for _ in range(self.rounds):
            how(self.peer, kind, peer)
            how(self.ours, kind, ours)
        return peer, ours

    def kernels(self, kind: str) -> bool:
        """Return whether every result was right."""
        heading(f"{KERNEL_SETS[kind]}, best ms")
        peer, ours = self.take_turns(kind)
        ratios = []
        all_right = True
        for name, samples in peer.items():
            right = all(
                math.isclose(checksum, samples.checksums[0], rel_tol=CHECKSUM_TOLERANCE)
                for checksum in ours[name].checksums
            )
            all_right &= right
            theirs, mine = min(samples.seconds), min(ours[name].seconds)
            ratios.append(theirs / mine)
            row(name, theirs * 1e3, mine * 1e3, ratios[-1], "" if right else "  WRONG RESULT")
        if ratios:
            print(f"{'geometric mean':48}{statistics.geometric_mean(ratios):8.2f}x")
        return all_right

    def scaling(self) -> None:
        """Compare one node on two CPUs with two nodes on one CPU each."""
        cpus = sorted(os.sched_getaffinity(0))[:2]
        if len(cpus) < 2:
            print("\nScaling needs two CPUs")
            return
        print(f"\n{'Scaling, best launches/s':28}{'2 nodes':>10}{'1 node':>10}{'ratio':>9}")
        for kernel in COMPUTE_BOUND:
            apart = together = 0.0
            for _ in range(self.rounds):
                apart = max(apart, sustain(self.ours, kernel, [cpus[:1], cpus[1:]]))
                together = max(together, sustain(self.ours, kernel, [cpus]))
            row(kernel, apart, together, together / apart)

    def times(self, results: tuple[Results, Results], scale: float, suffix: str) -> None:
        peer, ours = results
        for name in peer:
            theirs, mine = peer[name].median, ours[name].median
            row(name + suffix, theirs * scale, mine * scale, theirs / mine)

    def latency(self) -> None:
        heading("Latency, median")
        self.times(self.take_turns("launch"), 1e6, ", us")
        cpus = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {min(cpus)})
        self.times(self.take_turns("launch"), 1e6, ", 1 CPU, us")
        os.sched_setaffinity(0, cpus)
        self.times(self.take_turns("start", measure_start), 1e3, ", ms")

    def copies(self) -> None:
        heading("Copies, median GB/s", "  of memcpy")
        peer, ours = self.take_turns("copies")
        memcpy = ours.pop("memcpy").median
        gigabytes = COPY_BYTES / 1e9
        for name in ours:
            theirs, mine = peer[name].median, ours[name].median
            row(
                name, gigabytes / theirs, gigabytes / mine, theirs / mine, f"{memcpy / mine:10.2f}x"
            )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="the built tree")
    parser.add_argument("--rounds", type=int, default=5, help="runs of each side (default: 5)")
    parser.add_argument(
        "--compiler",
        choices=["nvcc", "mockgpu-cc"],
        default="nvcc" if shutil.which("nvcc") else "mockgpu-cc",
        help="for the CUDA side (default: nvcc if it is installed)",
    )
    parser.add_argument(
        "--only", choices=[*KERNEL_SETS, "scaling", "compiling", "latency", "copies"]
    )
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    tree = arguments.tree.resolve()
    # A node that is already up would spare mockgpu its start.
    os.environ.pop("MOCKGPU_NODE", None)
    ours = Side([tree / "bin/mockgpu", "run", "--", build_cuda(tree, arguments.compiler)], [[]])
    indexings = [[str(HERE / "suite.h"), f"-DIX={index} -I{HERE}"] for index in ("int", "size_t")]
    peer = Side([tree / "bench/opencl"], indexings)
    comparison = Comparison(peer, ours, arguments.rounds)

    # These runs also warm both caches.
    print(
        f"mockgpu ({first_result(ours)[0]}, kernels by {arguments.compiler}) against "
        f"{first_result(peer)[0]}, on {len(os.sched_getaffinity(0))} CPUs"
    )
    right = True
    for kind in KERNEL_SETS:
        if arguments.only in (None, kind):
            right &= comparison.kernels(kind)
    if arguments.only in (None, "scaling"):
        comparison.scaling()
    if arguments.only in (None, "compiling"):
        growth.report(tree / "lib/mockgpu/mockgpu-ptxc", arguments.rounds)
    if arguments.only in (None, "latency"):
        comparison.latency()
    if arguments.only in (None, "copies"):
        comparison.copies()
    return 0 if right else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
