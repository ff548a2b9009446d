"""The skills that the model may use, a page at a time, each with the digests of its files."""

import contextlib
import hashlib
from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from openskilld.activation.access import model_skill
from openskilld.activation.activate import activate
from openskilld.activation.bundle import MAX_BYTES, Bundle
from openskilld.api.reply import Reply
from openskilld.api.request import Key, Request, text
from openskilld.engine.catalog import Catalog
from openskilld.engine.engine import Engine
from openskilld.errors import OpenskilldError
from openskilld.pipeline.verdict import Verdict

PAGE = 200

KEYS = {
    "name": Key("Only this skill", "string", text),
    "after": Key("The `next` of the page before", "string", text),
}


def answer(engine: Engine, catalog: Catalog, request: Request) -> Reply:
    if name := request.get("name"):
        return Reply({"skills": [_manifest(catalog, model_skill(catalog, name))], "next": None})
    by_name = catalog.remember("by name", lambda: sorted(catalog.ordered, key=attrgetter("name")))
    start = bisect_right(by_name, request.get("after", ""), key=attrgetter("name"))
    rest = by_name[start : start + PAGE + 1]
    manifests = []
    for verdict in rest[:PAGE]:
        with contextlib.suppress(OpenskilldError):  # removed since the check
            manifests.append(_manifest(catalog, verdict))
    return Reply({"skills": manifests, "next": rest[PAGE - 1].name if len(rest) > PAGE else None})


def _manifest(catalog: Catalog, verdict: Verdict) -> dict[str, Any]:
    bundle, activation = Bundle(verdict), activate(catalog, verdict, "")
    # The file itself would hand a host what an untrusted workspace may not supply, or lack a note that it needs.
    as_it_is = verdict.root.trusted and not verdict.exec_note
    return {
        **{key: activation[key] for key in ("name", "description", "text")},
        "original": bundle.read(bundle.main_file).decode(errors="replace") if as_it_is else None,
        "files": list(_digests(bundle, activation["files"])),
    }


def _digests(bundle: Bundle, files: list[str]) -> Iterator[dict[str, Any]]:
    room = MAX_BYTES
    for file in files:
        with contextlib.suppress(OpenskilldError):  # unreadable, or past the limit for one skill
            content = bundle.read(file, room)
            room -= len(content)
            yield {"file": file, "size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
