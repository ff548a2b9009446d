"""The words that say what a repository is about: its languages, what its manifests depend on, and its README."""

import json
import os
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from openskilld.base.errors import Unreadable
from openskilld.base.lexicon import PLAIN_WORDS, STOP_WORDS
from openskilld.base.stamps import read_regular

# A file's name or ending, then what it shows.
_SIGNS = """
    pyproject.toml python, requirements.txt python, setup.py python, .py python, .ipynb jupyter python,
    package.json javascript nodejs, .js javascript, tsconfig.json typescript, .ts typescript, .tsx typescript react,
    .jsx javascript react, .vue vue, .svelte svelte, cargo.toml rust, .rs rust, go.mod golang go, .go golang go,
    gemfile ruby, .rb ruby, pom.xml java maven, build.gradle java gradle, build.gradle.kts kotlin gradle, .java java,
    .kt kotlin, .scala scala, composer.json php, .php php, .csproj csharp dotnet, .cs csharp dotnet, .swift swift,
    .xcodeproj ios swift, pubspec.yaml flutter dart, mix.exs elixir, .hs haskell, .jl julia, .lua lua, .zig zig,
    cmakelists.txt cmake cpp, .cpp cpp, .cc cpp, .cu cuda, .sol solidity, .tf terraform, .tex latex, .sql sql,
    .ps1 powershell, dockerfile docker, compose.yaml docker, docker-compose.yml docker, chart.yaml helm kubernetes,
    kustomization.yaml kubernetes, flake.nix nix, project.godot godot, dbt_project.yml dbt, next.config.js nextjs,
    next.config.mjs nextjs, next.config.ts nextjs
    """
_SHOWS = {sign: shown for sign, *shown in map(str.split, _SIGNS.split(","))}
_LISTS = {
    "requirements.txt": r"(?m)^[A-Za-z][\w.-]*",
    "gemfile": r"""(?m)^\s*gem\s+["']([\w-]+)""",
    "go.mod": r"(?m)/([\w.-]+)(?:/v\d+)? v[\w.+-]+$",
    "pom.xml": r"<artifactId>([\w.-]+)<",
}
_TABLES = {
    "package.json": json.loads,
    "composer.json": json.loads,
    "pyproject.toml": tomllib.loads,
    "cargo.toml": tomllib.loads,
}
_NOT_ITS_OWN = ("node_modules", "vendor", "skills", "target", "dist", "build", "venv")
# Every manifest and README has these, whatever the repository is about.
_ROUTINE = "api app cli client code com config core dev docs github http https install io lib license org plugin sdk"
_ROUTINE += " server skills src test tests tool tools types utils www"
_UNTELLING = STOP_WORDS.union(PLAIN_WORDS.split(), _ROUTINE.split()) - {"go"}
_WORD = re.compile(r"[^\W\d_][^\W_]+")
_MOST_FOLDERS, _MOST_NAMES, _MOST_MANIFESTS = 40, 200, 8
_README_OPENING = 3000  # characters
_DEPENDENCY_WEIGHT, _README_WEIGHT = 0.8, 0.2


def telling_words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower())) - _UNTELLING


def subjects(top: str) -> dict[str, float]:
    """Each word's weight, up to 1. It looks at a bounded number of names, near the top, and follows no link."""
    found: dict[str, float] = {}
    files = list(_files(top))
    readme = next((path for name, path in files if name.startswith("readme") and os.path.dirname(path) == top), "")
    prose = re.sub(r"https?://\S+|<[^<>]*>", " ", _text(readme)[:_README_OPENING].lower()) if readme else ""
    for word, count in Counter(_WORD.findall(prose)).items():
        if word not in _UNTELLING and word != "go":
            found[word] = _README_WEIGHT * min(count, 3)
    for name, path in [(name, path) for name, path in files if name in _LISTS or name in _TABLES][:_MOST_MANIFESTS]:
        found |= dict.fromkeys(telling_words(" ".join(_dependencies(name, _text(path)))), _DEPENDENCY_WEIGHT)
    signs = Counter(word for name, _ in files for word in _shown_by(name))
    return found | {word: max(found.get(word, 0), min(1, 0.6 + 0.1 * count)) for word, count in signs.items()}


def _shown_by(name: str) -> list[str]:
    return _SHOWS.get(name, _SHOWS.get(os.path.splitext(name)[1], []))


def _files(top: str) -> Iterator[tuple[str, str]]:
    """Names in lower case with their paths, the shallowest first."""
    folders = [top]
    for folder in islice(folders, _MOST_FOLDERS):
        try:
            with os.scandir(folder) as listing:
                entries = sorted(islice(listing, _MOST_NAMES), key=lambda entry: entry.name)
        except OSError:
            continue
        for entry in entries:
            if not entry.name.startswith(".") and entry.name not in _NOT_ITS_OWN:
                yield entry.name.lower(), entry.path
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)


def _text(path: str) -> str:
    try:
        return read_regular(path)[0].decode("utf-8-sig", errors="replace")
    except OSError, Unreadable:
        return ""


def _dependencies(name: str, text: str) -> list[str]:
    if name in _LISTS:
        return re.findall(_LISTS[name], text)
    try:
        return list(_declared(_TABLES[name](text)))
    except ValueError, RecursionError:
        return []


def _declared(table: object) -> Iterator[str]:
    for key, value in table.items() if isinstance(table, dict) else ():
        if key.lower() in ("dependencies", "devdependencies", "require") and isinstance(value, dict | list):
            yield from (re.split(r"[^\w@/.-]", each)[0] for each in value if isinstance(each, str))
        else:
            yield from _declared(value)
