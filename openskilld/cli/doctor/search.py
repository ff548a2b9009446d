"""Whether search goes by meaning, and why not."""

import contextlib
from collections.abc import Iterator, Mapping

from openskilld.base.errors import OpenskilldError
from openskilld.base.text import counted
from openskilld.cli.doctor.check import Check
from openskilld.client.session import Session


def check_search(keys: Mapping[str, object]) -> Iterator[Check]:
    with contextlib.suppress(OpenskilldError):  # the other checks report a broken config
        if not (status := Session().ask("/v1/status", keys).get("search")):  # a daemon of an earlier release
            return
        detail = status["reason"] or f"{counted(status['skills'], 'skill')} by words and meaning ({status['model']})"
        yield Check(
            "search", "warning" if status["state"] in ("absent", "failed") else "ok", detail, status["fix"] or ""
        )
