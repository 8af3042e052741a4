# SPDX-License-Identifier: MIT
"""Prints docs/compatibility.md. Run it at the top of the tree, with the libraries' folder."""

import re
import subprocess
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path

# A call belongs to the first area that matches its name, taken without "cuda" or "cu".
AREAS = {
    "Graphics and external resources": "Graphics|External|^GL|EGL|VDPAU|NvSci|Luid",
    "Graphs and capture": "Graph|Captur|UserObject",
    "Arrays, textures and surfaces": "Array|Tex|Surf|ChannelDesc|^Memcpy(.toA|Ato)",
    "Copies and fills": "^Memcpy|^Memset",
    "Memory": "Mem(?!Config|Op|Per|ory$)|Malloc|Free|^Host|Pointer|Ipc|Multicast",
    "Modules and launches": "Module|Librar|Link|Kernel|Func|Launch|Occupancy|Param|Symbol",
    "Streams and events": "Stream|Event",
    "Devices, contexts and the rest": "",
}

# What the PTX of compute capability 9.0 and later has beyond the commonplace.
RARE_INSTRUCTIONS = """
    clusterlaunchcontrol cp.reduce.async.bulk istypep multimem st.bulk suld suq sured sust tcgen05
    tensormap tex tld4 txq wgmma
"""

HEAD = """\
# Compatibility

`make compatibility` writes this page from the built libraries and the compiler's tables.
[cuda.md](cuda.md) says how the calls behave. One that does not work fails with error 801, "not
supported", and names itself once on standard error. Older versions and per-thread forms of a call
work with it, except the driver API's first versions with 32-bit pointers.
"""


def output_of(*command: str, given: str = "") -> str:
    return subprocess.run(
        command, input=given, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def paragraph(title: str, words: Iterable[str]) -> str:
    text = f"{title} {', '.join(sorted(words))}"
    return textwrap.fill(text, 100, break_long_words=False, subsequent_indent="  ") + "\n"


def exports(library: Path) -> dict[str, str]:
    """Each function's name, and its kind as nm gives it."""
    listing = output_of("nm", "-D", "--defined-only", str(library))
    return {name: kind for kind, name in re.findall(r" ([TW]) (cu\w+)", listing)}


def api_section(title: str, prefix: str, works: dict[str, bool]) -> str:
    # Versions are in order, so the newest decides.
    calls = {
        re.sub(r"_v\d+$", "", name).removeprefix(prefix): works[name]
        for name in sorted(works)
        if not name.endswith(("_ptsz", "_ptds"))
    }
    text = f"\n## {title}\n\n{sum(calls.values())} of {len(calls)} calls work. "
    text += f"Names are given without `{prefix}`.\n"
    for area, pattern in AREAS.items():
        members = {name: calls.pop(name) for name in list(calls) if re.search(pattern, name)}
        text += f"\n**{area}**\n\n"
        for label, wanted in ("- Work:", True), ("- Do not:", False):
            if names := [name for name, does_work in members.items() if does_work == wanted]:
                text += paragraph(label, names)
    return text


def table(macro: str, column: str) -> set[str]:
    """The strings that a table of the compiler's gives, with X defined as the column."""
    source = f'#include "fw/ptx/ops.h"\n#define X{column}\n{macro}(X)\n'
    return set(re.findall(r'"(.*?)"', output_of("cc", "-E", "-P", "-I.", "-", given=source)))


def ptx_section() -> str:
    instructions = table("PTX_OPS", "(op, name, ...) name") - {""}
    families = instructions | {name.split(".")[0] for name in instructions}
    return (
        "\n## PTX\n\nA kernel that uses anything else fails with error 218, which names the line "
        "and the instruction.\n[engine.md](engine.md#limits) has the limits.\n\n"
        + paragraph("- Instructions that work:", instructions)
        + paragraph("- Do not:", set(RARE_INSTRUCTIONS.split()) - families)
        + paragraph("- Types:", table("PTX_TYPES", "(name, ...) #name"))
        + paragraph("- Special registers:", table("PTX_SPECIALS", "(name) #name"))
    )


def main(folder: Path) -> None:
    refused = set(re.findall(r"\((\w+)\)", Path("runtime/cudart/unsupported.def").read_text()))
    runtime = {name: name not in refused for name in exports(folder / "libcudart.so.13")}
    # The stand-ins that refuse are weak symbols.
    driver = {name: kind == "T" for name, kind in exports(folder / "libcuda.so.1").items()}
    driver["cuGetExportTable"] = False
    print(
        HEAD
        + api_section("Runtime API", "cuda", runtime)
        + api_section("Driver API", "cu", driver)
        + ptx_section(),
        end="",
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
