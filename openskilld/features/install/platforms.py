"""Which processor and system a recipe's `arch`, or a file's name, is for."""

import os
import re
import sys
from collections.abc import Mapping

_PROCESSORS = {
    "x86_64": "x86[_-]64|amd64|x64",
    "aarch64": "aarch64|arm64",
    "arm": "armv[5-7](l|hf)?|arm(hf|el|32)?",
    "x86": "i?[36]86|ia32|x86(?![_-]64)",
    "ppc64": "(ppc|powerpc)(64)?(le|el)?",
    "s390x": "s390x?",
    "riscv64": "riscv(64)?(gc)?",
    "mips": "mips(64)?(le|el)?",
    "loongarch64": "loong(arch)?64",
}
_SYSTEMS = {
    "linux": "linux",
    "darwin": r"darwin|mac(os)?|osx|(?<=\.)(dmg|pkg)$",
    "win32": r"win(dows|32|64)?|(?<=\.)(exe|msi)$",
    **{name: name for name in ("freebsd", "netbsd", "openbsd", "solaris", "illumos", "android")},
}


def this_processor() -> str:
    machine = os.uname().machine
    return next(iter(_named(machine, _PROCESSORS)), machine)


def other_processor(text: str) -> str:
    """Why what `text` describes does not suit this machine, or nothing."""
    named = _named(text, _PROCESSORS) if text else []
    return f"it is built for {' or '.join(named)}" if named and this_processor() not in named else ""


def other_system(text: str) -> str:
    named = _named(text, _SYSTEMS)
    if "android" in named:  # as in aarch64-linux-android
        named = ["android"]
    return f"it is built for {' or '.join(named)}" if named and not sys.platform.startswith(tuple(named)) else ""


def _named(text: str, known: Mapping[str, str]) -> list[str]:
    return [name for name, words in known.items() if re.search(rf"(?i)(?<![a-z\d])({words})(?![a-z\d])", text)]
