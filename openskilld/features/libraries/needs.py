"""What one skill's scripts need of one language."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct

Language = Literal["python", "node"]


class Library(Struct, frozen=True):
    name: str  # the package's, or for an import that we cannot place the module's
    requirement: str  # as the package manager takes it; for such an import, what may be offered, if anything
    file: str  # where it was met
    line: int
    module: str = ""  # for one that only an import names: whichever package gives this module will do
    declared: bool = False  # on the skill's word, not our table's or the user's
    listed: bool = False  # in a manifest or a recipe


class Remark(Struct, frozen=True):
    """Something in a skill's files that is not acted on."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}: {self.message}"


class LibraryNeeds(Struct):
    language: Language
    example: str = ""  # a script, to show how one is run
    required: list[Library] = []
    wanted: list[Library] = []  # no script fails to start without them, so they are left out if they cannot be had
    extra: list[Library] = []  # optional imports, and names that SKILL.md only mentions; `install NAME` adds them
    unknown: list[Library] = []  # imports that nothing accounts for; `install NAME` offers the package of that name
    version: str = ""  # of the language, such as `>=3.12`
    lock: str = ""  # a package-lock.json with no address in it
    remarks: list[Remark] = []

    def spare_the_unused(self, imported: set[str]) -> None:
        """Manifests also list linters and leftovers, and one of those that cannot be had should cost nothing."""
        if not self.unknown:  # or any of them might be what gives that module
            self.wanted[:0] = [each for each in self.required if each.listed and each.name not in imported]
            self.required = [each for each in self.required if not each.listed or each.name in imported]

    @property
    def installer(self) -> str:
        return f"{self.language}-libraries"

    @property
    def needed(self) -> list[Library]:
        return self.required + self.wanted


def table_in(manifest: Mapping[str, object], key: str) -> dict[str, Any]:
    """A manifest is someone else's file, so a value of another type counts as an empty table."""
    return value if isinstance(value := manifest.get(key), dict) else {}
