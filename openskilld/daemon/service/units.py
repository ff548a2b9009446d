"""Fills in the shipped units for one installation."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from openskilld.base.errors import OpenskilldError

_HEADER = "# Written by `openskilld service install`, which replaces it. Make changes with `systemctl edit`.\n"
_PACKAGED = Path(__file__).with_name("units")  # a wheel holds the project's `systemd` folder here
_SHIPPED = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[3] / "systemd"


def service_unit(template: str, command: Sequence[str], environment: Mapping[str, str]) -> str:
    lines = [exec_start(command), *(f"Environment={_word(f'{name}={value}')}" for name, value in environment.items())]
    return _with(f"{template}.service", "ExecStart", "\n".join(lines))


def socket_unit(template: str, path: str | None) -> str:
    if path is None:
        return _HEADER + _shipped(f"{template}.socket")
    # This setting takes neither quotes nor escapes.
    if not path.isprintable() or path.endswith((" ", "\\")) or len(os.fsencode(path)) > 107:
        message = f"systemd cannot listen on {path!r}. Set OPENSKILLD_SOCKET to a short, plain path, or unset it."
        raise OpenskilldError("bad_socket", message, 500)
    return _with(f"{template}.socket", "ListenStream", f"ListenStream={path.replace('%', '%%')}")


def exec_start(command: Sequence[str]) -> str:
    # systemd refuses these characters in a program's path, but takes them in an argument.
    launcher = ["/usr/bin/env"] if re.search(r"""[$"'\\\x00-\x1f\x7f]""", command[0]) else []
    return "ExecStart=" + " ".join(_word(word).replace("$", "$$") for word in (*launcher, *command, "serve"))


def _word(text: str) -> str:
    """`text` as one word of systemd.syntax(7), with no specifier in it."""
    if re.fullmatch(r"[\w/.:=+@-]+", text, re.ASCII):
        return text
    escaped = re.sub(
        r'["\\\x00-\x1f\x7f\udc80-\udcff]', lambda match: f"\\x{ord(match[0]) & 0xFF:02x}", text.replace("%", "%%")
    )
    return f'"{escaped}"'


def _shipped(name: str) -> str:
    return (_SHIPPED / name).read_text(encoding="utf-8")


def _with(name: str, key: str, lines: str) -> str:
    return _HEADER + re.sub(rf"(?m)^{key}=.*$", lambda _: lines, _shipped(name))
