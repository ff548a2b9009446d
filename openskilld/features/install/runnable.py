"""Tells from a file's first bytes whether this machine can run it. Nothing is run to find out."""

import os
import re
import struct
import sys
from collections.abc import Callable
from typing import BinaryIO

from openskilld.features.install.platforms import this_processor

_ELF_PROCESSORS = {
    3: "x86",
    8: "mips",
    21: "ppc64",
    22: "s390x",
    40: "arm",
    62: "x86_64",
    183: "aarch64",
    243: "riscv64",
    258: "loongarch64",
}
_ALSO_RUNS = {"x86_64": "x86", "aarch64": "arm"}
_ELF_SYSTEMS = {2: "NetBSD", 6: "Solaris", 9: "FreeBSD", 12: "OpenBSD"}
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_OTHER_FILES = {
    rb"\Z": "an empty file",
    rb"MZ": "a Windows program",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|head|\?xml|!--)": "a web page",
    rb"!<arch>|\xed\xab\xee\xdb|xar!|\xd0\xcf\x11\xe0": "a package for a system's own installer",
    rb"\x1f\x8b|BZh|\xfd7zXZ|\x28\xb5\x2f\xfd|PK\x03\x04|7z\xbc\xaf|Rar!": "an archive or a compressed file",
}
_PT_INTERP = 3


def defect_of(path: str, is_there: Callable[[str], bool]) -> str:
    """Why it cannot be run, or nothing. `is_there` says whether a program will be on its PATH."""
    with open(path, "rb") as file:
        head = file.read(512)
        if head.startswith(b"#!"):
            return _script_defect(os.fsdecode(head[2:].partition(b"\n")[0]), is_there)
        if head.startswith(b"\x7fELF"):
            try:
                return _elf_defect(file, head) if sys.platform != "darwin" else "it is a Linux program"
            except struct.error, OverflowError, OSError:
                return "it is a program that has been cut short"
        if head.startswith(_MACH_O):
            return "" if sys.platform == "darwin" else "it is a macOS program"
        file.seek(max(0, os.path.getsize(path) - 512))
        if file.read(4) == b"koly":
            return "it is a macOS disk image"
    kinds = (kind for start, kind in _OTHER_FILES.items() if re.match(start, head))
    return f"it is {next(kinds, 'neither a program nor a script with a #! line')}"


def _script_defect(line: str, is_there: Callable[[str], bool]) -> str:
    # Not `split`: to the kernel, the carriage return of a Windows line end is part of the name.
    interpreter, *arguments = re.findall(r"[^ \t]+", line) or [""]
    found = os.path.isabs(interpreter) and os.path.isfile(interpreter) and os.access(interpreter, os.X_OK)
    if found and os.path.basename(interpreter) == "env":
        interpreter = next((word for word in arguments if not word.startswith("-") and "=" not in word), "")
        found = is_there(interpreter)
    return "" if found else f"it is a script for {interpreter[:80]!r}, which this machine lacks"


def _elf_defect(file: BinaryIO, head: bytes) -> str:
    order, wide = "<" if head[5:6] == b"\x01" else ">", head[4:5] == b"\x02"
    kind, number, table, stride, count = struct.unpack_from(
        order + ("16xHH12xQ14xHH" if wide else "16xHH8xI10xHH"), head
    )
    ours, theirs = this_processor(), _ELF_PROCESSORS.get(number, "another processor")
    if ours in _ELF_PROCESSORS.values() and theirs not in (ours, _ALSO_RUNS.get(ours)):
        return f"it is built for {theirs}, and this machine is {ours}"
    if sys.platform == "linux" and head[7] in _ELF_SYSTEMS:
        return f"it is built for {_ELF_SYSTEMS[head[7]]}"
    if kind not in (2, 3):
        return "it is an object file, not a program"
    length = file.seek(0, os.SEEK_END)
    for index in range(min(count, 256)):
        file.seek(table + index * stride)
        segment, offset, size = struct.unpack_from(order + ("I4xQ16xQ" if wide else "II8xI"), file.read(64))
        if size and offset + size > length:
            return "it is a program that has been cut short"
        if segment == _PT_INTERP:
            file.seek(offset)
            if not os.path.exists(loader := os.fsdecode(file.read(min(size, 4096)).partition(b"\0")[0])):
                return f"it needs the loader {loader[:200]}, which this machine lacks"
    return ""
