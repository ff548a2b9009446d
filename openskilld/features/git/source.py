"""Names one git source. Nothing that passes here can be read by git as an option or as a helper program."""

import hashlib
import os
import re
from collections.abc import Sequence

from msgspec import Struct

from openskilld.base.errors import OpenskilldError, bad_request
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


class Pick(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Some skills that are wanted from a repository. With no field set, all of its real ones."""

    path: str = ""
    skill: str = ""  # a name or a glob
    inherited: bool = False  # nobody asked for it, but release 0.1.0 served it

    def __str__(self) -> str:
        return " in ".join(f"`{part}`" for part in (self.skill, self.path) if part)


class Source(Struct, frozen=True):
    url: str  # may hold a password; show `origin` instead
    ref: str = ""
    path: str = ""  # tells several sources from one repository apart; `picks` says what is taken
    picks: tuple[Pick, ...] = (Pick(),)
    without: tuple[str, ...] = ()  # names that were removed from what `picks` gives
    refresh: int = 0
    declared: bool = False  # by a config file, not by `add`
    project: str = ""  # the top folder of the repository whose lock names it

    def __repr__(self) -> str:
        return f"Source({self.origin!r})"

    @property
    def repository(self) -> str:
        """The same for each way to spell one address."""
        return without_credentials(self.url).rstrip("/").removesuffix(".git").rstrip("/")

    @property
    def title(self) -> str:
        """The last part of the address."""
        return re.split(r"[/:]", self.repository)[-1] or "git"

    @property
    def origin(self) -> str:
        return without_credentials(self.url) + (f" ({self.path})" if self.path else "")

    @property
    def name(self) -> str:
        """Leaves out the ref and credentials, so skills keep their paths when either changes."""
        stem = re.sub(r"[^A-Za-z0-9]+", "-", self.title).strip("-")[:40] or "git"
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
    path = checked_path(given.path)
    picks = tuple(checked_pick(path, skill) for skill in sorted(given.skills) or [""])
    return Source(url, given.ref, path, picks, refresh=given.refresh, declared=declared)


def checked_path(given: str) -> str:
    path = os.path.normpath(given)
    if not path.isprintable() or path.split("/")[0] in ("", ".."):
        raise bad_request(f"The path {given!r} is not inside the repository. Give one such as `skills`.")
    return "" if path == "." else path


def checked_pick(path: str, skill: str) -> Pick:
    return Pick(checked_path(path), "" if skill.strip() == "*" else skill.strip())


def is_name(word: str) -> bool:
    """As opposed to a glob, or to nothing."""
    return bool(word) and not any(mark in word for mark in "*?[")


def expanded(url: str) -> str:
    return f"https://github.com/{url}" if _ON_GITHUB.fullmatch(url) else os.path.expanduser(url)


def matching(word: str, sources: Sequence[Source]) -> list[Source]:
    """By name, by address, or by the end of an address such as `owner/repo` or `repo`."""
    address = Source(expanded(word)).repository
    found = [source for source in sources if word == source.name or address == source.repository]
    return found or [source for source in sources if source.repository.endswith((f"/{word}", f":{word}"))]


def only_one(sources: Sequence[Source]) -> Source:
    if len(sources) > 1:
        choices = ", ".join(f"{source.name} for {source.origin}" for source in sources)
        raise OpenskilldError("ambiguous", f"That means several sources. Give one name: {choices}.", 409)
    return sources[0]
