"""Runs the user's own git, with their settings and credentials, so that nothing from the repository runs."""

import contextlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

from openskilld.base.errors import OpenskilldError
from openskilld.base.text import one_line, without_credentials
from openskilld.features.git.source import Source

TIMEOUT_SECONDS = 600
MAX_FILES = 200_000
MAX_BYTES = 2**30

_SETTINGS = (
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.sparseCheckout=false",
    "core.symlinks=true",
    "fetch.unpackLimit=1",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
    "submodule.recurse=false",
)
# These outrank the repository's own attributes, so files come out as committed and no filter is started.
_ATTRIBUTES = "* -filter -text -ident -working-tree-encoding\n"
# Set when we are run from a git hook, where they would point git at the user's own repository.
_OTHER_REPOSITORY = re.compile(
    r"GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|(?:ALTERNATE_)?OBJECT_\w+|(?:SHALLOW|GRAFT)_FILE|QUAR\w+)"
)
_COMMIT = re.compile(r"[0-9a-fA-F]{7,40}")


class FetchFailed(OpenskilldError):
    def __init__(self, cause: str) -> None:
        super().__init__("fetch_failed", cause, 502)


@contextlib.contextmanager
def scratch_repository(source: Source, folder: str) -> Iterator["Repository"]:
    """A new one for each fetch, so that one cut short leaves no lock or broken object for the next."""
    shutil.rmtree(folder, ignore_errors=True)
    os.makedirs(os.path.join(folder, "info"))
    try:
        yield Repository(source, folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


class Repository:
    def __init__(self, source: Source, folder: str) -> None:
        self._source = source
        self._ref = source.ref or "HEAD"
        self._folder = folder
        self._command = ["git", f"--git-dir={folder}", *(word for each in _SETTINGS for word in ("-c", each))]
        self._environment = {name: text for name, text in os.environ.items() if not _OTHER_REPOSITORY.fullmatch(name)}
        self._environment["LC_ALL"] = "C"
        self._run("init", "--bare", "--template=")
        with open(os.path.join(folder, "info/attributes"), "w") as file:
            file.write(_ATTRIBUTES)

    def is_at(self, commit: str) -> bool:
        """Whether the ref still means `commit`. This downloads no files, and for a pinned commit asks nobody."""
        ref = self._ref
        if _COMMIT.fullmatch(ref) and commit.startswith(ref.lower()):
            return True
        lines = self._run("ls-remote", "--", self._source.url, ref, f"{ref}^{{}}").splitlines()
        offered = {name: target for target, _, name in (line.partition("\t") for line in lines)}
        names = (f"{under}{ref}{peel}" for under in ("", "refs/", "refs/tags/", "refs/heads/") for peel in ("^{}", ""))
        return commit == next((offered[name] for name in names if name in offered), None)

    def fetch(self) -> str:
        """Downloads what the ref means, and returns that commit."""
        fetch, url, wanted = ("fetch", "--quiet", "--no-tags"), self._source.url, "FETCH_HEAD"
        try:
            self._run(*fetch, "--depth=1", "--", url, self._ref)
        except FetchFailed as error:
            if _COMMIT.fullmatch(self._ref) and re.search("remote ref|unadvertised|shallow", error.message):
                # No server gives a commit by a short hash, and some not by a full one.
                self._run(*fetch, "--", url, "refs/heads/*:refs/all/heads/*", "refs/tags/*:refs/all/tags/*")
                wanted = self._ref
            elif "support shallow" in error.message:
                self._run(*fetch, "--", url, self._ref)
            else:
                raise
        try:
            return self._run("rev-parse", "--verify", f"{wanted}^{{commit}}").strip()
        except FetchFailed:
            raise FetchFailed(f"it has no commit {self._ref}") from None

    def write_files(self, commit: str, folder: str) -> list[str]:
        """Returns the paths of submodules, which stay empty."""
        submodules, size = [], 0
        listing = [*self._command, "ls-tree", "-r", "-t", "--long", commit]
        # Read as it comes: a few kilobytes of nested trees can name billions of files.
        with subprocess.Popen(listing, env=self._environment, stdout=subprocess.PIPE, errors="replace") as git:
            for count, line in enumerate(git.stdout or (), 1):
                _, kind, _, length, path = line.split(maxsplit=4)
                size += int(length) if length.isdigit() else 0
                if count > MAX_FILES or size > MAX_BYTES:
                    git.kill()
                    raise FetchFailed(f"it is over the limit of {MAX_FILES:,} files or {MAX_BYTES // 2**20:,} MB")
                if kind == "commit":
                    submodules.append(path.rstrip("\n"))
        self._run(f"--work-tree={folder}", "read-tree", "--reset", "-u", commit)
        return submodules

    def _run(self, *arguments: str) -> str:
        try:
            result = subprocess.run(
                [*self._command, *arguments],
                cwd=self._folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=TIMEOUT_SECONDS,
            )
        except FileNotFoundError:
            raise FetchFailed("git is not on PATH; install it") from None
        except subprocess.TimeoutExpired:
            raise FetchFailed(f"git did not finish within {TIMEOUT_SECONDS} seconds") from None
        if result.returncode:
            raise FetchFailed(self._cause(result.stderr) or f"git ended with code {result.returncode}")
        return result.stdout

    def _cause(self, output: str) -> str:
        """Git's own words up to its first fatal error. A server may repeat a password in them."""
        text = without_credentials(output)
        if self._source.url.startswith(("http://", "https://")):
            address = urlsplit(self._source.url)
            if secret := address.password or address.username:
                text = text.replace(secret, "***").replace(unquote(secret), "***")
        before, _, after = text.partition("fatal: ")
        return one_line(before + after.partition("\n")[0])[-400:].rstrip(".")
