"""Reads `install` entries, in every shape that authors write them."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from openskilld.base.text import without_credentials
from openskilld.skill.model import Value
from openskilld.skill.needs import normal_os
from openskilld.skill.values import flag, prose, words

MAX_RECIPES = 50  # a skill
MAX_NAMES = 50  # packages or binaries a recipe

_KINDS = {
    **dict.fromkeys(("node", "nodejs", "pnpm", "yarn", "bun"), "npm"),
    **dict.fromkeys(("pip", "pip3", "pipx", "uv", "pypi"), "python"),
    **dict.fromkeys(("script", "exec", "sh", "bash", "command", "run", "manual"), "shell"),
    "homebrew": "brew",
    "apt-get": "apt",
    "yum": "dnf",
    "golang": "go",
}
_KIND_KEYS = ("kind", "type", "method")
_PACKAGE_KEYS = ("formula", "cask", "module", "crate", "package", "packages", "pkg")
_TEXT_KEYS = ("command", "commands", "cmd", "run", "script", "instructions")
_REMARKS = ("id", "label", "name", "description", "note", "notes")
_READ_KEYS = frozenset((*_KIND_KEYS, *_PACKAGE_KEYS, *_REMARKS, "bins", "bin", "os"))
# In `{pip: x, from: y}` these belong to the recipe, where any other key is a second recipe.
_BESIDE_A_SHORT_FORM = words(
    """bins bin os arch version build sha256 extract tap channel channels global from git github source src repo
    repository registry index index_url index-url indexurl extra_index_url extra-index-url path branch tag rev ref
    commit features extras with args flags options env"""
)
# These change nothing about what is installed.
_IDLE_KEYS = frozenset(
    words(
        """arch build global targetdir stripcomponents archive homepage docs documentation license optional required
        recommended default priority comment title summary help hint size verify check test emoji dest filename chmod"""
    )
)
_BINARY = re.compile(r"\w[\w.+@-]{0,99}", re.ASCII)


class Recipe(Struct, frozen=True):
    kind: str
    packages: tuple[str, ...] = ()
    bins: tuple[str, ...] = ()  # empty when it does not say
    os: tuple[str, ...] = ()
    options: Mapping[str, str] = {}  # its other keys, in lower case
    problem: str = ""  # why it can run on no machine
    confined: bool = True  # false lifts the limits that would make it inert, so it needs approval
    from_config: bool = False
    key: str = ""  # a hash of all that decides what is installed; it names the private tool
    library: bool = False  # an environment for a skill's scripts, which need hold no binary
    approval: str | None = None  # what the user approves, if not `key`; empty for what comes from our own tables
    ask: str = ""  # why it waits for `install`, inert or not

    @property
    def from_table(self) -> bool:
        return self.approval == ""

    def __str__(self) -> str:
        what = self.packages or [self.options[key] for key in ("url", *_TEXT_KEYS) if key in self.options]
        return without_credentials(prose(" ".join((self.kind, *what))))[:300]

    def unhonoured(self, honoured: Iterable[str]) -> list[str]:
        """Its keys that could change what is meant, and are not among `honoured`."""
        return [
            key
            for key, value in self.options.items()
            if value and key not in honoured and key not in _IDLE_KEYS and not _says_no_more(key, value, self)
        ]

    def may_provide(self, binary: str) -> bool:
        return binary in self.bins if self.bins else bool(_BINARY.fullmatch(binary))


def read_recipes(values: Iterable[Value], *, from_config: bool = False) -> list[Recipe]:
    """Never raises: an entry that cannot be understood becomes a recipe with a `problem`."""
    recipes = [_recipe(fields, from_config) for value in values for fields in _long_forms(value)]
    if len(recipes) > MAX_RECIPES:
        return [Recipe("list", problem=f"a skill may have at most {MAX_RECIPES} recipes", from_config=from_config)]
    return recipes


def normal_kind(kind: str) -> str:
    return _KINDS.get(kind.lower(), kind.lower())


def _long_forms(value: Value) -> Iterator[dict[str, Value]]:
    if not isinstance(value, dict):
        yield {"kind": "shell", "command": value}
        return
    fields = {key.lower(): item for key, item in value.items()}
    shared = {key: fields[key] for key in _BESIDE_A_SHORT_FORM if key in fields}
    for runtime in fields.keys() & {"python", "node"}:
        if any(normal_kind(key) == normal_kind(runtime) for key in fields.keys() - {runtime}):
            shared[runtime] = fields[runtime]  # the version to run it on
    short = {kind: item for kind, item in fields.items() if kind not in _READ_KEYS and kind not in shared}
    if not short or not fields.keys().isdisjoint((*_KIND_KEYS, *_PACKAGE_KEYS)):
        yield fields
    elif "url" in fields:
        yield fields | {"kind": "download"}
    else:
        for kind, item in short.items():
            key = {"shell": "command", "download": "url"}.get(normal_kind(kind), "package")
            details = {name.lower(): each for name, each in item.items()} if isinstance(item, dict) else {key: item}
            yield shared | details | {"kind": kind}


def _recipe(fields: dict[str, Value], from_config: bool) -> Recipe:
    kind = normal_kind(prose(_first(fields, _KIND_KEYS)))
    listed = _first(fields, _PACKAGE_KEYS)
    # Not split at spaces: `pkg --flag` must be refused whole, and `pkg >= 2` is one requirement.
    packages = tuple(filter(None, map(prose, listed if isinstance(listed, list) else [listed])))
    bins = tuple(dict.fromkeys(words(prose(_first(fields, ("bins", "bin"))))))
    options = {key: prose(value) for key, value in sorted(fields.items()) if key not in _READ_KEYS}
    if flag(fields.get("cask")) or listed == fields.get("cask"):
        options["cask"] = "true"
    if options.get("version") and len(packages) == 1 and kind in ("npm", "python", "go", "cargo"):
        packages = (f"{packages[0]}@{options.pop('version')}",)
    problem = ""
    if kind == "shell" or (not packages and "url" not in options and not options.keys().isdisjoint(_TEXT_KEYS)):
        problem = "it is shell text or prose, which is never run"
    elif not kind:
        problem = "it has no `kind`"
    elif max(len(packages), len(bins)) > MAX_NAMES:
        problem = f"it names more than {MAX_NAMES} packages or binaries"
    elif not all(map(_BINARY.fullmatch, bins)):
        problem = "`bins` must hold plain file names"
    elif fields.get("bins") == []:
        problem = "it provides no binary, and libraries are not installed"
    key = hashlib.sha256(ascii((kind, packages, sorted(bins), options)).encode()).hexdigest()[:32]
    where = prose(_first(fields, ("os", "platforms", "platform")))
    systems = tuple(normal_os(name) for name in words(where) if name not in ("all", "any", "*"))
    return Recipe(kind, packages, bins, systems, options, problem, not flag(options.get("build")), from_config, key)


def _says_no_more(key: str, value: str, recipe: Recipe) -> bool:
    if key in _TEXT_KEYS:  # the same install, written out for people
        return not re.search(r"://|git\+|github:|\s--(from|git|registry|(extra-)?index)", value)
    return key in ("platform", "platforms") or (key, value) in (("version", "latest"), ("source", recipe.kind))


def _first(fields: Mapping[str, Value], keys: Iterable[str]) -> Value:
    # `cask: true` is a switch beside the name, not a name.
    return next((fields[key] for key in keys if fields.get(key) and fields[key] not in ("true", "false")), "")
