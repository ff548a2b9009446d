"""
Where there is no daemon, `exec` saves what it found out with the stamp of every path that this depended on.
While those hold, the next `exec` need not load the engine. A setup has the names of variables, and never a value.
"""

import contextlib
import json
import os
import sys
import time
import zlib

from openskilld import __version__
from openskilld.client.address import signpost

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from openskilld.api.routes.exec import ExecSetup

    class SavedSetup(TypedDict):
        question: str
        setup: ExecSetup
        paths: list[str]
        stamps: list[int]
        real_paths: dict[str, str]  # a folder above a root can be moved without changing any stamp
        usage_file: str
        repository: str  # that a use is counted for


PLACE_VARIABLES = ("XDG_", "OPENSKILLD_CONFIG")  # the engine reads these, besides what a request carries
_CHECK_SECONDS = 1  # then a folder may have stalled, which the engine can go round


def question_of(keys: dict[str, object]) -> str:
    """All that an answer depends on, apart from the disk."""
    places = {
        name: os.path.abspath(value) if name == "OPENSKILLD_CONFIG" else value
        for name, value in os.environ.items()
        if name.startswith(PLACE_VARIABLES) and name.endswith(("_HOME", "_DIRS", "_CONFIG"))
    }
    request = {key: sorted(value) if key == "env" and isinstance(value, list) else value for key, value in keys.items()}
    return json.dumps([request, places, __version__, sys.version, sys.path, os.geteuid()], sort_keys=True)


def setup_file(question: str) -> str:
    """Beside the signpost and not among the caches, which sandboxes often let their programs write."""
    return os.path.join(os.path.dirname(signpost()), "exec", f"{zlib.crc32(question.encode()):08x}.json")


def recall(question: str) -> ExecSetup | None:
    """The saved setup, if the engine would give the same now. It counts the use, as the engine would."""
    try:
        with open(setup_file(question), "rb") as file:
            if os.fstat(file.fileno()).st_uid != os.geteuid():
                return None
            saved: SavedSetup = json.load(file)
        from openskilld.base.tasks import Task

        if saved["question"] == question:
            check = Task(lambda: _still_holds(saved))
            if check.wait(_CHECK_SECONDS) and check.result():
                _count_use(saved)
                return saved["setup"]
    except OSError, ValueError, LookupError, TypeError:
        pass  # there is none, or it is damaged
    return None


def _still_holds(saved: SavedSetup) -> bool:
    from openskilld.base.stamps import current_stamps

    moved = any(os.path.realpath(path) != real for path, real in saved["real_paths"].items())
    return not moved and current_stamps(saved["paths"]) == saved["stamps"]


def _count_use(saved: SavedSetup) -> None:
    from openskilld.features.usage.log import append

    with contextlib.suppress(OSError, ValueError):  # as in a sandbox, where the engine could not count it either
        append(saved["usage_file"], saved["setup"]["name"], saved["repository"], int(time.time()))
