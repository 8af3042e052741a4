# SPDX-License-Identifier: MIT
"""How the compiler's time and memory grow with a kernel's length and with a module's."""

import os
import random
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

HEADER = ".version 8.0\n.target sm_75\n.address_size 64\n"
NR_VALUES = 8
ARM_SIZE = 7

Body = Callable[[random.Random], Iterator[str]]


def straight(chance: random.Random) -> Iterator[str]:
    """Endless arithmetic, in which one instruction in twelve reaches memory."""
    while True:
        a, b, c = (f"%v{chance.randrange(NR_VALUES)}" for _ in range(3))
        yield from (
            f"fma.rn.f32 {a}, {b}, {c}, {a};",
            f"xor.b32 {b}, {b}, {chance.getrandbits(20)};",
            f"add.u32 {c}, {c}, {a};",
        )
        if chance.random() < 0.25:
            place = f"[%at+{1024 * chance.randrange(4096)}]"
            yield chance.choice([f"ld.global.b32 {a}, {place};", f"st.global.b32 {place}, {a};"])


def branchy(chance: random.Random) -> Iterator[str]:
    """The same, where some lanes skip each few instructions."""
    work = straight(chance)
    while True:
        label = f"L{chance.getrandbits(48)}"
        yield f"setp.lt.u32 %p, %v{chance.randrange(NR_VALUES)}, {chance.getrandbits(31)};"
        arm = " ".join(next(work) for _ in range(ARM_SIZE))
        yield f"@%p bra {label}; {arm} {label}:"


def kernel(name: str, body: Body, nr_instructions: int) -> str:
    lines = [
        f".visible .entry {name}(.param .u64 io) {{",
        f".reg .b32 %t, %v<{NR_VALUES}>; .reg .b64 %at; .reg .pred %p;",
        "ld.param.u64 %at, [io]; cvta.to.global.u64 %at, %at;",
        "mov.u32 %t, %tid.x; mad.wide.u32 %at, %t, 4, %at;",
        *(f"ld.global.b32 %v{i}, [%at+{1024 * i}];" for i in range(NR_VALUES)),
    ]
    for line in body(random.Random(name)):
        lines.append(line)
        nr_instructions -= line.count(";")
        if nr_instructions <= 0:
            break
    lines += (f"st.global.b32 [%at+{1024 * i}], %v{i};" for i in range(NR_VALUES))
    return "\n".join([*lines, "}\n"])


def first_launch(compiler: Path, ptx: str) -> tuple[float, float]:
    """Return the CPU seconds and peak MB of describing a module and compiling one kernel."""
    seconds = megabytes = 0.0
    with tempfile.TemporaryFile("w") as source:
        source.write(HEADER + ptx)
        source.flush()
        for request in ([], ["0", "256", "1", "1"]):
            command = [str(compiler), str(os.getpid()), *request]
            with subprocess.Popen(command, stdin=source, stdout=subprocess.DEVNULL) as process:
                _, status, usage = os.wait4(process.pid, 0)
            if status:
                raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
            seconds += usage.ru_utime + usage.ru_stime
            megabytes = max(megabytes, usage.ru_maxrss / 1024)
    return seconds, megabytes


def report(compiler: Path, rounds: int) -> None:
    cases = {"empty kernel": ".visible .entry k() { ret; }"}
    for body in (straight, branchy):
        for size in (1000, 10000):
            cases[f"{body.__name__}, {size} instructions"] = kernel("k", body, size)
    for count in (1, 50, 500):
        cases[f"one of {count} kernels of 200"] = "".join(
            kernel(f"k{i}", branchy, 200) for i in range(count)
        )
    print(f"\n{'Compiling, best':32}{'CPU s':>10}{'peak MB':>10}")
    for name, ptx in cases.items():
        seconds, megabytes = min(first_launch(compiler, ptx) for _ in range(rounds))
        print(f"{name:32}{seconds:10.2f}{megabytes:10.0f}", flush=True)
