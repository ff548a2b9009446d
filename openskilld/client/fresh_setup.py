"""Has the engine in this process find out what `exec` needs, and saves that for the next `exec`."""

import contextlib
import json
import os
import sys

from openskilld.api.app import App
from openskilld.api.router import answer
from openskilld.api.routes.exec import ExecReply, ExecSetup
from openskilld.base.files import write_atomically
from openskilld.base.stamps import UNSETTLED, Disk
from openskilld.base.text import printable
from openskilld.client import saved_setup
from openskilld.engine.engine import Engine
from openskilld.engine.view import View
from openskilld.features.usage.counts import repository_of
from openskilld.features.usage.record import usage_file

MOST_SAVED = 32


def find_out(keys: dict[str, object], question: str) -> ExecSetup:
    reply = answer(app := App(), "/v1/exec", keys)
    assert isinstance(reply, ExecReply)
    if not (reply.data["pending"] or reply.data["notices"]):
        with contextlib.suppress(OSError, ValueError):  # the next `exec` is only slower
            _save(question, reply, app.engine)
    return reply.data


def _save(question: str, reply: ExecReply, engine: Engine) -> None:
    [view] = engine.views()
    catalog = reply.catalog
    # A plugin may look at anything, and a warning may be of a folder that has stalled.
    if catalog.settings.plugins.foreign or catalog.settings.problems or catalog.warnings:
        return
    stamps = _stamps(engine, view, reply)
    if UNSETTLED in stamps.values():
        return
    saved: saved_setup.SavedSetup = {
        "question": question,
        "setup": reply.data,
        "paths": list(stamps),
        "stamps": list(stamps.values()),
        "real_paths": {tree.root.path: tree.real_path for tree in view.trees if not tree.root.read_from},
        "usage_file": usage_file(engine.places),
        "repository": printable(repository_of(catalog)),
    }
    write_atomically(file := saved_setup.setup_file(question), json.dumps(saved).encode(), durable=False)
    with os.scandir(os.path.dirname(file)) as entries:
        for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime)[:-MOST_SAVED]:
            os.unlink(entry)


def _stamps(engine: Engine, view: View, reply: ExecReply) -> dict[str, int]:
    """All that the daemon would check before it gave the same answer again, and our own code."""
    code = Disk()
    for name, module in list(sys.modules.items()):
        if name.startswith("openskilld") and module.__file__:
            code.watch(module.__file__)
    for folder in sys.path:  # a plugin may arrive there
        code.watch(folder)
    stamps: dict[str, int] = {}
    for taken in (engine.settings.stamps, *view.stamps(), reply.disk.stamps, code.stamps):
        changed_meanwhile = [path for path in stamps.keys() & taken.keys() if stamps[path] != taken[path]]
        stamps |= taken | dict.fromkeys(changed_meanwhile, UNSETTLED)
    return stamps
