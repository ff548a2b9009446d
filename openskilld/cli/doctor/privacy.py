"""Checks that other users can neither read the secrets in the config nor change what it allows."""

import contextlib
import os
import re
import shlex
import stat
from collections.abc import Iterator

from openskilld.base.places import Places
from openskilld.base.text import without_credentials
from openskilld.cli.doctor.check import Check
from openskilld.settings.secrets import secrets_record

_COMMENT = re.compile(r"(?m)^[ \t]*#.*")
_SECRET = re.compile(r"\bapi_?[kK]ey[\"']?[ \t:=]+[\"']?[^\s\"'#,}]|\benv[\"']?:\s*+(?:#.*\s*)*[{\s\"']*[A-Za-z_]")


def check_privacy(places: Places, fix: bool = False) -> Iterator[Check]:
    for path in (places.config_file, secrets_record(places).path):
        try:
            mode = stat.S_IMODE(os.stat(path).st_mode)
            exposed = mode & 0o044 and (path != places.config_file or _holds_secret(path))
        except OSError:
            continue
        if not (exposed or mode & 0o002):
            continue
        if fix:
            with contextlib.suppress(OSError):
                os.chmod(path, mode & 0o700)
                yield Check("config", "ok", f"only you can now open {path}")
                continue
        harm = "holds a secret, and other users can read it" if exposed else "can be changed by other users"
        remedy = f"run `chmod 600 {shlex.quote(path)}` as its owner" if fix else "run `openskilld doctor --fix`"
        yield Check("config", "error", f"{path} (mode {mode:04o}) {harm}", remedy)


def _holds_secret(path: str) -> bool:
    """By its text, so that a broken file counts too."""
    with open(path, encoding="utf-8", errors="replace") as file:
        text = _COMMENT.sub("", file.read()).replace("://git@", "://")
    return bool(_SECRET.search(text)) or without_credentials(text) != text
