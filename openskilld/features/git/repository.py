"""Runs the user's own git, with their settings and credentials, so that nothing from the repository runs."""

import os
import re
import selectors
import shutil
import subprocess
import time
from collections.abc import Callable
from urllib.parse import unquote, urlsplit

from openskilld.base.errors import OpenskilldError
from openskilld.base.text import one_line, without_credentials
from openskilld.features.git.source import Source

TIMEOUT_SECONDS = 600

Progress = Callable[[str], None]  # is given each new state of a fetch, and then ""

_SETTINGS = (
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.sharedRepository=false",  # it sets the setgid bit, which the systemd units forbid
    "fetch.unpackLimit=1",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
    "submodule.recurse=false",
)
# Between two folders, searching for deltas costs more than the bytes that it saves.
_LOCAL_UPLOAD = "--upload-pack=git -c pack.window=0 -c pack.compression=1 upload-pack"
# Set when we are run from a git hook, where they would point git at the user's own repository.
_OTHER_REPOSITORY = re.compile(
    r"GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|(?:ALTERNATE_)?OBJECT_\w+|(?:SHALLOW|GRAFT)_FILE|QUAR\w+)"
)
_COMMIT = re.compile(r"[0-9a-fA-F]{7,64}")
_FIRST_STEP = "Connecting"
# Only git's own figures are passed on: the server writes here too.
_STEP = re.compile(r"(?:Counting|Compressing|Receiving|Resolving) (?:objects|deltas): +\d+%[\d ()/,.|KMGiBs]*")
_PROGRESS_LINE = re.compile(r"(?m)^(?:remote: )?(?:\w+ (?:objects|deltas): |Total \d).*$")


class FetchFailed(OpenskilldError):
    def __init__(self, cause: str) -> None:
        super().__init__("fetch_failed", cause, 502)


def own_environment() -> dict[str, str]:
    kept = {name: text for name, text in os.environ.items() if not _OTHER_REPOSITORY.fullmatch(name)}
    return kept | {"LC_ALL": "C", "GIT_LITERAL_PATHSPECS": "1"}


class Repository:
    """A bare repository of our own, which holds one fetch."""

    def __init__(self, source: Source, folder: str) -> None:
        self.folder = folder
        self._source = source
        self._command = ["git", f"--git-dir={folder}", *(word for each in _SETTINGS for word in ("-c", each))]
        self._environment = own_environment()

    def create(self, *, sha256: bool = False) -> "Repository":
        """Not by `git init`, whose result depends on the user's defaults for hashes, refs and templates."""
        shutil.rmtree(self.folder, ignore_errors=True)
        for name in ("objects", "refs"):
            os.makedirs(os.path.join(self.folder, name))
        extensions = "[extensions]\nobjectFormat = sha256\n" if sha256 else ""
        config = f"[core]\nbare = true\nrepositoryFormatVersion = {int(sha256)}\n{extensions}"
        for name, text in (("HEAD", "ref: refs/heads/none\n"), ("config", config)):
            with open(os.path.join(self.folder, name), "w") as file:
                file.write(text)
        return self

    def offered(self, *patterns: str) -> dict[str, str]:
        """The object that each of the server's refs means. This downloads no files."""
        lines = self.run("ls-remote", "--", self._source.url, *patterns).splitlines()
        return {name: target for target, _, name in (line.partition("\t") for line in lines)}

    def meaning(self, ref: str, known: str) -> str:
        """The commit that `ref` means now, or nothing. For a ref that pins the `known` commit, nobody is asked."""
        if _COMMIT.fullmatch(ref) and known.startswith(ref.lower()):
            return known
        offered = self.offered(ref, f"{ref}^{{}}")
        names = (f"{under}{ref}{peel}" for under in ("", "refs/", "refs/tags/", "refs/heads/") for peel in ("^{}", ""))
        return next((offered[name] for name in names if name in offered), "")

    def fetch(self, ref: str, progress: Progress | None) -> str:
        """Downloads what `ref` means, and returns that commit."""
        if progress:
            progress(_FIRST_STEP)
        try:
            try:
                wanted = self._download(ref, progress)
            except FetchFailed as error:
                if not re.search("mismatched (?:algorithms|object format)", error.message):
                    raise
                wanted = self.create(sha256=True)._download(ref, progress)
        finally:
            if progress:
                progress("")
        try:
            return self.run("rev-parse", "--verify", f"{wanted}^{{commit}}").strip()
        except FetchFailed:
            raise FetchFailed(f"it has no commit {ref}") from None

    def _download(self, ref: str, progress: Progress | None) -> str:
        url = self._source.url
        fetch = ["fetch", "--progress" if progress else "--quiet", "--no-tags", "--no-recurse-submodules"]
        fetch += [_LOCAL_UPLOAD] if url.startswith(("/", "file://")) else []
        if len(ref) == 64 and _COMMIT.fullmatch(ref):
            self.create(sha256=True)
        try:
            self.run(*fetch, "--depth=1", "--", url, ref, progress=progress)
        except FetchFailed as error:
            if _COMMIT.fullmatch(ref) and re.search("remote ref|unadvertised|not our ref|shallow", error.message):
                # No server gives a commit by a short hash, and some not by a full one.
                everything = ("refs/heads/*:refs/all/heads/*", "refs/tags/*:refs/all/tags/*")
                self.run(*fetch, "--", url, *everything, progress=progress)
                return ref
            if "find remote ref HEAD" in error.message:
                raise FetchFailed("its default branch has no commit") from None
            if "support shallow" not in error.message:
                raise
            self.run(*fetch, "--", url, ref, progress=progress)
        return "FETCH_HEAD"

    def start(
        self, *arguments: str, stdin: int = subprocess.DEVNULL, stderr: int = subprocess.DEVNULL, also: str = ""
    ) -> subprocess.Popen[bytes]:
        """`also` is the folder of another repository, whose objects git may read too."""
        objects = '"{}/objects"'.format(re.sub(r'(["\\])', r"\\\1", also))
        environment = self._environment | ({"GIT_ALTERNATE_OBJECT_DIRECTORIES": objects} if also else {})
        command = [*self._command, *arguments]
        try:
            return subprocess.Popen(
                command, cwd=self.folder, env=environment, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr
            )
        except FileNotFoundError:
            raise FetchFailed("git is not on PATH; install it") from None

    def run(self, *arguments: str, progress: Progress | None = None, also: str = "") -> str:
        deadline, output, errors = time.monotonic() + TIMEOUT_SECONDS, bytearray(), bytearray()
        with self.start(*arguments, stderr=subprocess.PIPE, also=also) as git, selectors.PollSelector() as pipes:
            assert git.stdout and git.stderr
            pipes.register(git.stdout, selectors.EVENT_READ, output)
            pipes.register(git.stderr, selectors.EVENT_READ, errors)
            try:
                while pipes.get_map():
                    if time.monotonic() > deadline:
                        raise FetchFailed(f"git did not finish within {TIMEOUT_SECONDS} seconds")
                    ready = pipes.select(1)
                    if not ready and git.poll() is not None and not pipes.select(0):
                        break  # an ssh master or a credential cache lives on, and holds the pipe
                    for pipe, _ in ready:
                        if not (chunk := os.read(pipe.fd, 65_536)):
                            pipes.unregister(pipe.fd)
                        pipe.data.extend(chunk)
                    del errors[:-65_536]
                    if progress:
                        steps = _STEP.findall(errors[-300:].decode(errors="replace"))
                        progress(steps[-1].rstrip(" ,.") if steps else _FIRST_STEP)
            except BaseException:
                git.kill()
                raise
        if git.returncode:
            raise FetchFailed(self._cause(errors.decode(errors="replace")) or f"git ended with code {git.returncode}")
        return output.decode(errors="replace")

    def _cause(self, output: str) -> str:
        """Git's own words up to its first fatal error. A server may repeat a password in them."""
        text = without_credentials(_PROGRESS_LINE.sub("", output.replace("\r", "\n")))
        if self._source.url.startswith(("http://", "https://")):
            address = urlsplit(self._source.url)
            if secret := address.password or address.username:
                text = text.replace(secret, "***").replace(unquote(secret), "***")
        before, _, after = text.partition("fatal: ")
        return one_line(before + after.partition("\n")[0])[-400:].rstrip(".")
