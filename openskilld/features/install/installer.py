"""What an installer plugin implements, and the job that it is given."""

from __future__ import annotations  # or `inspect.signature` would trip over what only the type checker imports

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from openskilld.features.install.platforms import other_processor
from openskilld.skill.recipe import Recipe

if TYPE_CHECKING:
    from openskilld.engine.catalog import Catalog
    from openskilld.pipeline.verdict import Verdict


_CAUSES = {
    r"(?i)no space left on device|ENOSPC|disk quota exceeded": "the disk is full",
    r"(?i)connection refused|ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|dns error|no such host|dial tcp"
    r"|network is unreachable|could not resolve host|failure resolving|error sending request": (
        "the package registry cannot be reached; check the network, and the proxy and certificate settings"
    ),
}


class InstallFailed(Exception):
    """`cause` is a clause. `output` is the end of what a failed command printed."""

    def __init__(self, cause: str, output: str = "") -> None:
        super().__init__(cause)
        self.output = output

    @property
    def known_cause(self) -> str:
        """A full disk or no network, which each package manager words in its own way; else nothing."""
        return next((cause for signs, cause in _CAUSES.items() if re.search(signs, self.output)), "")


class NotInert(InstallFailed):
    """The recipe turned out to need more than an inert install may do. `install` will offer it unconfined."""


class Broken(InstallFailed):
    """What arrived cannot run on this machine, so trying again would not help."""


class TooLarge(InstallFailed):
    """An unasked install would take about `size` bytes, which is more than it may. `install` has no such limit."""

    def __init__(self, cause: str, size: int) -> None:
        super().__init__(cause)
        self.size = size


class Runner(Protocol):
    """Runs an installer's work within its time limit, and keeps its log."""

    environment: Mapping[str, str]

    def run(self, command: Sequence[str]) -> None:
        """Logs the command and its output. Raises `InstallFailed` unless it exits 0."""

    def ask(self, command: Sequence[str]) -> str:
        """The output of a command that changes nothing; empty if it fails."""

    def log(self, line: str) -> None: ...

    def check(self) -> None:
        """Raises once time or room is up, or the install is cancelled. Long work in Python calls this often."""


class BuildRunner(Runner, Protocol):
    """What `Installer.install` is given."""

    def room(self) -> int:
        """The most bytes that this install may take."""

    def reserve(self, size: int) -> None:
        """Raises `TooLarge` unless there is room. Call it before fetching, where the size can be told."""

    def share(self, folders: Sequence[str]) -> None:
        """Says which cached folders it will link to. What other installs link to as well takes no more room."""

    def runtime(self, name: str, versions: str) -> str:
        """The prefix of a private `python`, `nodejs` or `go`, such as of `versions` ">=3.12". Fetches it if need be."""


class Job(Struct, frozen=True):
    recipe: Recipe
    wanted: tuple[str, ...]  # the missing binaries that it is run for
    program: str  # where the installer's `program` is
    prefix: str  # an empty folder to install into, which never moves
    scratch: str  # a folder for caches, deleted afterwards
    which: Callable[[str], str | None]  # looks on the login PATH
    cache: str = ""  # a folder that installs share files through, by hard links
    upgrade: bool = False  # look for the newest release, whatever is cached


class Installer:
    """A subclass sets `name` and `program`, and gives its `commands`. The rest has safe defaults."""

    name = ""  # the recipe `kind` that it serves, and its name under `install.also`
    aliases: tuple[str, ...] = ()  # further kinds
    program = ""  # must be on the login PATH
    fetches_program = False  # unless this says that a missing one is fetched
    package = r"[A-Za-z0-9][\w.+-]*"  # what a package may be called: never an option, a path or a URL
    keys: tuple[str, ...] | None = None  # the further keys that it honours; any other makes a recipe unusable
    private = True  # it installs into `job.prefix`, not onto the user's PATH
    bin_folder = "bin"  # within the prefix
    needs_root = False
    seconds = 600

    def needed_by(self, catalog: Catalog, verdict: Verdict, named: bool) -> list[Recipe]:
        """The libraries that a skill's scripts need. It may read files. `named`: the user asked for this skill."""
        return []

    def refusal(self, recipe: Recipe) -> str:
        """Why this recipe can be run on no machine, or nothing."""
        for name in recipe.packages:
            if len(name) > 214 or ".." in name or not re.fullmatch(self.package, name, re.ASCII):
                return f"{name[:80]!r} is not a package name; options, paths and URLs are refused"
        return "" if recipe.packages else "it names no `package`"

    def mismatch(self, recipe: Recipe) -> str:
        """Why a sound recipe does not suit this machine, or nothing."""
        return other_processor(recipe.options.get("arch", ""))

    def is_inert(self, recipe: Recipe) -> bool:
        """True promises that none of the package's code runs and that nothing outside the job's folders is written."""
        return False

    def risk(self, recipe: Recipe) -> str:
        """Why a recipe that is not inert waits for the user."""
        return f"{self.name} needs root" if self.needs_root else f"{self.name} may run the package's own code"

    def commands(self, job: Job) -> list[list[str]]:
        """Argument lists. The user is shown exactly these."""
        raise NotImplementedError

    def variables(self, job: Job) -> dict[str, str]:
        """Added to the minimal environment that the commands get, and shown with them."""
        return {}

    def install(self, job: Job, runner: BuildRunner) -> None:
        for command in self.commands(job):
            runner.run(command)

    def version(self, job: Job, runner: Runner) -> str:
        """What was installed, found without running it."""
        return ""

    def removal(self, packages: Sequence[str]) -> list[str]:
        """The command that undoes an install that is not private."""
        return []
