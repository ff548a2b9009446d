"""The skills that the model may use, a page at a time, each with the digests of its files."""

import contextlib
import hashlib
from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter
from typing import Annotated, TypedDict

from openskilld.api.app import App
from openskilld.api.reply import Reply
from openskilld.api.request import Request
from openskilld.base.errors import OpenskilldError
from openskilld.base.validation import about, text
from openskilld.engine.catalog import Catalog
from openskilld.features.activation.access import model_skill
from openskilld.features.activation.activate import activate
from openskilld.features.activation.bundle import MAX_BYTES, Bundle
from openskilld.features.libraries.running import library_note
from openskilld.pipeline.verdict import Verdict

PAGE = 200


class ManifestRequest(Request, frozen=True, kw_only=True):
    name: Annotated[str, text, about("Only this skill")] = ""
    after: Annotated[str, text, about("The `next` of the page before")] = ""


class FileDigest(TypedDict):
    file: str
    size: int
    sha256: str


class Manifest(TypedDict):
    name: str
    description: str
    text: str
    original: str | None
    files: list[FileDigest]


class ManifestPage(TypedDict):
    skills: list[Manifest]
    next: str | None


def answer(app: App, catalog: Catalog, request: ManifestRequest) -> Reply[ManifestPage]:
    if request.name:
        return Reply({"skills": [_manifest(catalog, model_skill(catalog, request.name))], "next": None})
    by_name = sorted(catalog.ordered, key=attrgetter("name"))
    start = bisect_right(by_name, request.after, key=attrgetter("name"))
    rest = by_name[start : start + PAGE + 1]
    manifests = []
    for verdict in rest[:PAGE]:
        with contextlib.suppress(OpenskilldError):  # removed since the check
            manifests.append(_manifest(catalog, verdict))
    return Reply({"skills": manifests, "next": rest[PAGE - 1].name if len(rest) > PAGE else None})


def _manifest(catalog: Catalog, verdict: Verdict) -> Manifest:
    bundle, activation = Bundle(verdict), activate(catalog, verdict, "")
    # The file itself would hand a host what an untrusted workspace may not supply, or lack a note that it needs.
    as_it_is = verdict.root.trusted and not verdict.exec_note and not library_note(catalog, verdict)
    return {
        "name": verdict.name,
        "description": verdict.description,
        "text": activation["text"],
        "original": bundle.read(bundle.main_file).decode(errors="replace") if as_it_is else None,
        "files": list(_digests(bundle, activation["files"])),
    }


def _digests(bundle: Bundle, files: list[str]) -> Iterator[FileDigest]:
    room = MAX_BYTES
    for file in files:
        with contextlib.suppress(OpenskilldError):  # unreadable, or past the limit for one skill
            content = bundle.read(file, room)
            room -= len(content)
            yield {"file": file, "size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
