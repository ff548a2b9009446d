"""Names one git source. Nothing that passes here can be read by git as an option or as a helper program."""

import hashlib
import os
import re

from msgspec import Struct

from openskilld.base.errors import bad_request
from openskilld.base.text import without_credentials
from openskilld.settings.config import GitSource

_HOST = r"(?:\w[\w.-]*|\[[0-9a-fA-F:.]+\])"
_URL = re.compile(
    rf"""(?:https?|ssh|git)://
        (?![^/]*:[^/]*/.*@)  # what looks like a host and a path may be a password with a slash in it
        (?:(?!-|%2[dD])[^/?\#\s]+@)?{_HOST}(?::\d+)?/[^?\#]*
    |(?:\w[\w.+-]*@)?{_HOST}:(?![-:]|//)[^@]+
    |(?:file://)?/.*""",
    re.VERBOSE,
)
_ON_GITHUB = re.compile(r"[A-Za-z0-9][\w-]*/\w[\w.-]*", re.ASCII)
_REF = re.compile(r"(?![-+])(?!.*(?:\.\.|@\{))[^\s:*?^~\[\\]*")


class Source(Struct, frozen=True):
    url: str  # may hold a password; show `origin` instead
    ref: str
    path: str
    refresh: int = 0
    declared: bool = False  # by a config file, not by `add`

    def __repr__(self) -> str:
        return f"Source({self.origin!r})"

    @property
    def repository(self) -> str:
        """The same for each way to spell one address."""
        return without_credentials(self.url).rstrip("/").removesuffix(".git").rstrip("/")

    @property
    def origin(self) -> str:
        return without_credentials(self.url) + (f" ({self.path})" if self.path else "")

    @property
    def name(self) -> str:
        """Leaves out the ref and credentials, so skills keep their paths when either changes."""
        stem = re.sub(r"[^A-Za-z0-9]+", "-", re.split(r"[/:]", self.repository)[-1]).strip("-")[:40] or "git"
        digest = hashlib.sha256(f"{self.repository}\0{self.path}".encode()).hexdigest()
        return f"{stem}-{digest[:8]}"


def checked(given: GitSource, *, declared: bool = False) -> Source:
    url = expanded(given.url)
    # A malformed address is not repeated, because there is no telling which part of it is a password.
    if not (url.isprintable() and _URL.fullmatch(url)):
        raise bad_request(
            "That is not a git address. Give `owner/repo`, an https, ssh, git or file URL, `user@host:path` "
            "or a folder's full path, with special characters in a password percent-encoded."
        )
    if not (given.ref.isprintable() and _REF.fullmatch(given.ref)):
        raise bad_request(f"The ref {given.ref!r} is not a branch, tag or commit. Give one such as `main` or `v1.2`.")
    path = os.path.normpath(given.path)
    if not path.isprintable() or path.split("/")[0] in ("", ".."):
        raise bad_request(f"The path {given.path!r} is not inside the repository. Give one such as `skills`.")
    return Source(url, given.ref, "" if path == "." else path, given.refresh, declared)


def expanded(url: str) -> str:
    return f"https://github.com/{url}" if _ON_GITHUB.fullmatch(url) else os.path.expanduser(url)
