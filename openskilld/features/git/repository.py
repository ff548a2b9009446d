"""Runs the user's own git, with their settings and credentials, so that nothing from the repository runs."""

import os
import re
import selectors
import shlex
import shutil
import subprocess
import time
from collections.abc import Callable
from urllib.parse import unquote

from openskilld.base.errors import OpenskilldError
from openskilld.base.text import one_line, some_of, without_credentials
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
_FIRST_STEP = "Connecting... "  # git or ssh may ask for a login right after it
# Only git's own figures are passed on: the server writes here too.
_STEP = re.compile(r"(?:Counting|Compressing|Receiving|Resolving) (?:objects|deltas): +\d+%[\d ()/,.|KMGiBs]*")
_PROGRESS_LINE = re.compile(r"(?m)^(?:remote: )?(?:\w+ (?:objects|deltas): |Total \d).*$")
_LOGIN = re.compile(r"\w+://([^/]*)@")
_LOGIN_REFUSED = re.compile(r"Authentication failed|returned error: 40[13]")
_NO_TERMINAL = ": No such device or address"
_ADVICE = (
    (
        r"could not read (?:Username|Password)",
        "It needs a login, and nobody can be asked here: store one with a credential helper (`git help credentials`)",
    ),
    (_LOGIN_REFUSED, "Renew the password or token, in your credential helper or in the address"),
    (r"Host key verification failed", "Run `git ls-remote` on that address in a terminal, and check the host's key"),
    (r"Permission denied \(", "Give the server your SSH key; one with a passphrase needs `ssh-add`"),
)


class FetchFailed(OpenskilldError):
    def __init__(self, cause: str) -> None:
        super().__init__("fetch_failed", cause, 502)


class FetchRefused(FetchFailed):
    """The repository answered, but gave no commit. The message says what to do."""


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

    def create(self, *, sha256: bool = False) -> Repository:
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
            if "find remote ref" in error.message:
                raise FetchRefused(self._why_absent(ref)) from None
            if "support shallow" not in error.message:
                raise
            self.run(*fetch, "--", url, ref, progress=progress)
        return "FETCH_HEAD"

    def _why_absent(self, ref: str) -> str:
        refs = [name.split("/", 2)[-1] for name in self.offered("refs/heads/*", "refs/tags/*") if name[-3:] != "^{}"]
        if not refs:
            url = self._source.url
            if url.startswith(("/", "file://")) and os.path.isdir(f"{(folder := url.removeprefix('file://'))}/.git"):
                git = f"git -C {shlex.quote(folder)}"
                return f"it has no commits yet. Run `{git} add --all && {git} commit`, then try again"
            return "it has no commits yet. Commit its skills and `git push` them, then try again"
        lack = "its default branch has no commit" if ref == "HEAD" else f"it has no branch or tag {ref}"
        return f"{lack}. Give `--ref`, or `ref` in the config, one of: {one_line(some_of(refs, 5))[:300]}"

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
            raise self._failure(errors.decode(errors="replace"), git.returncode)
        return output.decode(errors="replace")

    def _failure(self, output: str, code: int) -> FetchFailed:
        """Git's own words up to its first fatal error. ssh or a server may repeat a password in them."""
        url = self._source.url
        text = without_credentials(_PROGRESS_LINE.sub("", output.replace("\r", "\n")))
        user, _, password = found[1].partition(":") if (found := _LOGIN.match(url)) else ("", "", "")
        if secret := password or (user if url.startswith("http") else ""):  # over http, a name alone may be a token
            for spelling in (secret, unquote(secret)):
                text = (
                    text.replace(spelling, "***")
                    if password
                    else re.sub(rf"(?<!\w){re.escape(spelling)}(?!\w)", "***", text)
                )
        if not password and _LOGIN_REFUSED.search(text):
            text = re.sub(r"(?m)^remote: .*", "", text)  # a credential helper's password is unknown to us
        before, _, after = text.partition("fatal: ")
        cause = one_line(before + after.partition("\n")[0])[-400:].rstrip(".")
        for sign, advice in _ADVICE:
            if re.search(sign, cause):
                return FetchRefused(f"{cause.removesuffix(_NO_TERMINAL)}. {advice}")
        return FetchFailed(cause or f"git ended with code {code}")
