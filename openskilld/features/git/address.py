"""Turns what a user gives `add` into a source, the address of a folder's web page included."""

import re
import tempfile
from collections.abc import Sequence
from urllib.parse import unquote

from msgspec.structs import replace

from openskilld.base.errors import bad_request
from openskilld.features.git.commits import Commits
from openskilld.features.git.paths import is_inside, is_skill_file, parent, relative
from openskilld.features.git.source import Source, checked, checked_pick
from openskilld.settings.config import GitSource

_PAGE = re.compile(
    r"(https://(?:[^/@]*@)?github\.com/[^/]+/[^/]+|https?://[^?#]+?(?=/-/))(?:/-)?/(?:tree|blob)/([^?#]+).*"
)
_COMMA = re.compile(r",(?![^\[]*\])")  # but not one in a glob's brackets


def asked_for(url: str, ref: str, paths: Sequence[str], skills: Sequence[str]) -> Source:
    """For a page, this asks the server where the ref ends and the folder begins."""
    listed = [[word for word in _COMMA.split(each) if word.strip()] for each in skills]
    if not all(listed):
        raise bad_request("`--skill` is empty. Give a name or a glob.")
    skills = [word for words in listed for word in words]
    folder = ""
    if page := _PAGE.fullmatch(url):
        url, rest = page[1], unquote(page[2]).strip("/")
        page_ref = rest.partition("/")[0]
        if page_ref != rest and not re.fullmatch(r"[0-9a-f]{40}", page_ref):
            with tempfile.TemporaryDirectory() as scratch:
                refs = Commits(checked(GitSource(url)), scratch).refs()
            page_ref = max((each for each in refs if is_inside(rest, each)), key=len, default=page_ref)
        ref, folder = ref or page_ref, relative(rest, page_ref)
    folders = [parent(path) if is_skill_file(path) else path for path in paths or [folder]]
    picks = dict.fromkeys(checked_pick(path, skill) for path in folders for skill in skills or [""])
    return replace(checked(GitSource(url, ref)), picks=tuple(picks))
