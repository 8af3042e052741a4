# SPDX-License-Identifier: MIT
"""Checks that each part includes only what it may. Run it at the top of the tree.

An #include is judged by the file that it leads to, however it is spelled, and whatever #if is
around it.
"""

import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

PARTS = ("include", "runtime", "driver", "fw", "tools")
SYSTEM = "<system>"  # any header that is not in the tree

PUBLIC = f"{SYSTEM} include/mockgpu*.h include/cuda/* include/nvml/*"
SHARED = f"{SYSTEM} include/tables/* include/util/*"
DRIVER = "include/uapi/* include/hw/* driver/core/driver.h"
FORMATS = "include/uapi/{queue,module,scratch,texture,report,trace,profile,check}.h"
TOOLS = (
    "tools/{dcgmi/fields,drill/drill,drill/page,mockgpu/cli,profile/collect,vm/vm}.h "
    "tools/node/{protocol,services,settings}.h tools/sandbox/{sandbox,files,guest}.h"
)

# Files, what they may include from outside their own folder, and why. A file gets what any of
# its rows allows.
RULES = (
    ("include/{mockgpu*.h,cuda/*,nvml/*}", PUBLIC, "public headers are installed on their own"),
    ("include/{uapi,hw,tables,util}/*", f"{SYSTEM} include/*", "include/ depends on no part"),
    (
        "runtime/*",
        f"{PUBLIC} {SHARED} include/uapi/* runtime/transport/transport.h",
        "the runtime knows the node only by uapi/, through the transport",
    ),
    (
        "runtime/{cudart,libcuda,front}/*",
        "runtime/core/front.h runtime/front/*",
        "a front knows the core only by the native API and core/front.h",
    ),
    (
        "driver/core/*",
        f"{DRIVER} include/tables/models.h driver/*/mg_os.h",
        "the driver's core knows uapi/ and hw/, and its host only by mg_os.h",
    ),
    (
        "driver/{user,kernel}/*",
        f"{SHARED} {DRIVER}",
        "a host knows uapi/ and hw/, and the core only by driver.h",
    ),
    ("fw/*", f"{SHARED} include/hw/* {FORMATS} fw/*", "the device knows hw/ and the queue formats"),
    (
        "tools/*",
        f"{SYSTEM} include/* runtime/transport/transport.h runtime/nvml/extension.h {TOOLS}",
        "a tool knows each part only by its public header",
    ),
    (
        "tools/{node,vm}/*",
        "driver/{core/driver,user/host,kernel/control}.h fw/board/board.h",
        "only the daemon and its guest put driver and boards together, by their public headers",
    ),
)

# A file, the header that the rules would deny it, and why it has that all the same.
EXCEPTIONS = (
    ("fw/check/global.c", "include/uapi/ioctl.h", "it must know the unit in which the driver maps"),
)

# Each must be refused, or the check is blind.
BREACHES = (
    ("runtime/core/new.c", '"hw/regs.h"'),
    ("runtime/cudart/new.c", '"../core/runtime.h"'),
    ("driver/core/new.c", "<stdio.h>"),
    ("fw/board/new.c", "<driver/core/driver.h>"),
    ("fw/sm/new.c", "<cuda.h>"),
    ("tools/drill/new.c", '"internal.h"'),
    ("tools/cc/new.c", "COMPUTED"),
    ("include/new/new.h", "<stdio.h>"),
)


def matches(path: str, patterns: str) -> bool:
    """Patterns are the shell's, with one pair of braces at most, and a * that spans folders."""
    for pattern in patterns.split():
        start, choices, end = re.split("[{}]", pattern) if "{" in pattern else (pattern, "", "")
        if any(fnmatchcase(path, start + choice + end) for choice in choices.split(",")):
            return True
    return False


def search_path() -> list[Path]:
    """Every folder that the build gives to -I, since a header is read under its user's flags."""
    makefiles = [Path("Kbuild"), Path("scripts/build.mk"), *Path().glob("*/*/Kbuild")]
    text = "".join(makefile.read_text() for makefile in makefiles)
    return sorted({Path(name) for name in re.findall(r"\s-I(?:\$\(src\)/)?([\w./]+)", text)})


def resolve(file: Path, operand: str, folders: list[Path]) -> list[str]:
    name = operand[1:-1]
    beside = operand.startswith('"') and (file.parent / name).is_file()
    found = [folder / name for folder in ([file.parent] if beside else folders)]
    paths = [path.resolve() for path in found if path.is_file()]
    ours = [str(path.relative_to(Path.cwd())) for path in paths if path.is_relative_to(Path.cwd())]
    return ours or [SYSTEM]


def judge(file: Path, operand: str, folders: list[Path]) -> Iterator[str]:
    rows = [row for row in RULES if matches(str(file), row[0])]
    if not rows:
        yield "no rule covers this file"
        return
    if not re.fullmatch(r'".+"|<.+>', operand):
        yield f"{operand} is computed, and cannot be followed"
        return
    allowed = [row[1] for row in rows + [row for row in EXCEPTIONS if matches(str(file), row[0])]]
    why = "; ".join(row[2] for row in rows)
    for header in resolve(file, operand, folders):
        is_own = header != SYSTEM and Path(header).parent == file.parent
        if not is_own and not matches(header, " ".join(allowed)):
            yield f"may not include {operand if header == SYSTEM else header}: {why}"


def complaints() -> Iterator[str]:
    folders = search_path()
    for name, operand in BREACHES:
        if not any(judge(Path(name), operand, folders)):
            yield f"{sys.argv[0]}: {name} could include {operand} unnoticed"
    for file in sorted(file for part in PARTS for file in Path(part).rglob("*")):
        if file.suffix not in (".c", ".h", ".def", ".cu", ".cuh"):
            continue
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if directive := re.match(r"\s*#\s*include(?:_next)?\s*(\"[^\"]*\"|<.*?>|\S+)", line):
                for problem in judge(file, directive[1], folders):
                    yield f"{file}:{number}: {problem}"


if __name__ == "__main__":
    sys.exit("\n".join(complaints()) or 0)
