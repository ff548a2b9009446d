"""The configuration: the user's `config.yaml` over a site-wide one. Workspaces have no say in it."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from openskilld.errors import OpenskilldError, nearest
from openskilld.settings.places import Places
from openskilld.skill.frontmatter import decode
from openskilld.skill.model import Unreadable, Value
from openskilld.skill.strict_yaml import Reader, compose, plain_spacing
from openskilld.skill.values import flag, is_nothing, words
from openskilld.text import one_line, printable

VERSION = 1
MAX_BUDGET = 100_000_000


@dataclass(frozen=True, slots=True)
class SkillConfig:
    enabled: bool = True
    pin: bool = False
    description: str = ""
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    api_key: str = field(default="", repr=False)
    install: tuple[Value, ...] = ()


@dataclass(frozen=True, slots=True)
class Profile:
    allow: frozenset[str] | None = None
    deny: frozenset[str] = frozenset()
    budget: int | None = None
    format: str | None = None
    path_map: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class GitSource:
    url: str
    ref: str = ""
    path: str = ""
    refresh: int = 0  # seconds between fetches; 0 for never


@dataclass(frozen=True, slots=True)
class Sources:
    extra: tuple[str, ...] = ()
    bundled: bool = True
    git: tuple[GitSource, ...] = ()


@dataclass(frozen=True, slots=True)
class InstallConfig:
    auto: bool = True
    also: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Config:
    version: int = VERSION
    budget: int = 30_000
    format: str = "xml"
    sources: Sources = Sources()
    skills: Mapping[str, SkillConfig] = field(default_factory=dict)
    settings: Mapping[str, Value] = field(default_factory=dict, repr=False)
    profiles: Mapping[str, Profile] = field(default_factory=dict)
    install: InstallConfig = InstallConfig()

    def profile(self, name: str | None) -> Profile:
        if name is None:
            return Profile()
        if name not in self.profiles:
            hint = nearest(name, self.profiles) or " Define it under `profiles` in the config."
            raise OpenskilldError("unknown_profile", f"There is no `profile` named {name!r}.{hint}")
        return self.profiles[name]


def load_config(places: Places) -> Config:
    """Raises `OpenskilldError` with the file, the key and the cause."""
    site, user = (_read(path, places.home) for path in (places.site_config_file, places.config_file))
    merged = _overlay(site, user)
    sources = merged.get("sources", {})
    # A user's own sources add to the fleet's instead of replacing them.
    for key in ("extra", "git"):
        sources[key] = tuple(dict.fromkeys(i for c in (site, user) for i in c.get("sources", {}).get(key, ())))
    merged["sources"] = Sources(**sources)
    merged["install"] = InstallConfig(**merged.get("install", {}))
    merged["skills"] = {name: SkillConfig(**keys) for name, keys in merged.get("skills", {}).items()}
    merged["profiles"] = {name: Profile(**keys) for name, keys in merged.get("profiles", {}).items()}
    return Config(**merged)


def _overlay(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    return under | {
        key: _overlay(under[key], value) if isinstance(value, dict) and isinstance(under.get(key), dict) else value
        for key, value in over.items()
    }


class _Invalid(Exception):
    """Names the key and what it should be, never its value, which may be a secret."""

    def __init__(self, key: str, should: str) -> None:
        super().__init__(f"`{key}` {should}" if key else f"the file {should}")


def _read(path: str, home: str) -> dict[str, Any]:
    def refuse_repeat(key: str, line: int) -> None:
        raise Unreadable(f"`{key}` is given twice", line)

    try:
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
            node = compose(plain_spacing(decode(file.read())))
        value = Reader(1, refuse_repeat).value(node) if node else ""
        checked: dict[str, Any] = _schema(os.path.dirname(path), home)("", value)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        problem = f"{path}: {error.strerror}."
    except Unreadable as error:
        problem = f"{path}:{error.line}: {error.cause}."
    except _Invalid as error:
        problem = f"{path}: {error}"
    else:
        return checked
    raise OpenskilldError("bad_config", printable(f"{problem} Correct it, then run `openskilld doctor`."), 500)


_Check = Callable[[str, Value], Any]


def _schema(folder: str, home: str) -> _Check:
    def path(key: str, value: Value) -> str:
        text = re.sub(r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)", lambda _: home, _text(key, value))
        if not text:
            raise _Invalid(key, "must name a folder.")
        return os.path.normpath(os.path.join(folder, text))

    def path_map(key: str, value: Value) -> dict[str, str]:
        return {path(key, old): new.rstrip("/") for old, new in _each(_text)(key, value).items()}

    skill = _keys(
        enabled=_flag,
        pin=_flag,
        description=lambda key, value: one_line(_text(key, value)),
        env=_variables,
        api_key=_text,
        install=_items(lambda key, value: value),
    )
    return _keys(
        version=_version,
        budget=_budget,
        format=_text,
        sources=_keys(extra=_items(path), bundled=_flag, git=_items(_git_source)),
        skills=_each(skill),
        settings=_mapping,
        profiles=_each(_keys(allow=_names, deny=_names, budget=_budget, format=_text, path_map=path_map)),
        install=_keys(auto=_flag, also=_names),
    )


def _mapping(key: str, value: Value) -> dict[str, Value]:
    if is_nothing(value):
        return {}
    if not isinstance(value, dict):
        raise _Invalid(key, "must be a mapping of `key: value` lines.")
    return value


def _keys(**checks: _Check) -> _Check:
    def check(key: str, value: Value) -> dict[str, Any]:
        checked = {}
        for name, item in _mapping(key, value).items():
            # With no space after its colon, a value becomes part of the key, and it may be a secret.
            shown = re.split("[:=]", name)[0]
            full = f"{key}.{shown}" if key else shown
            if name != shown:
                raise _Invalid(full, "needs a colon and a space before its value.")
            if name == "allow" and item == "":
                raise _Invalid(full, "is empty: write [] for no skills, or leave it out for all.")
            if name not in checks:
                known = f" Known keys: {', '.join(checks)}."
                raise _Invalid(full, f"is not a known key.{nearest(name, checks) or known}")
            if item not in ("", "null", "~"):
                checked[name] = checks[name](full, item)
        return checked

    return check


def _each(check: _Check) -> _Check:
    return lambda key, value: {name: check(f"{key}.{name}", item) for name, item in _mapping(key, value).items()}


def _items(check: _Check) -> _Check:
    return lambda key, value: tuple(check(key, item) for item in (value if isinstance(value, list) else [value]))


def _text(key: str, value: Value) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise _Invalid(key, "must be text.")
    return value


def _flag(key: str, value: Value) -> bool:
    if (result := flag(value)) is None:
        raise _Invalid(key, "must be true or false.")
    return result


def _names(key: str, value: Value) -> frozenset[str]:
    return frozenset(words(value) if isinstance(value, str) else _items(_text)(key, value))


def _variables(key: str, value: Value) -> dict[str, str]:
    variables: dict[str, str] = _each(_text)(key, value)
    if not all(re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) for name in variables):
        raise _Invalid(key, "must map variable names to values, as in `GH_HOST: example.com`.")
    return variables


def _budget(key: str, value: Value) -> int:
    if not isinstance(value, str) or not re.fullmatch(r"\d{1,9}|\d{1,3}(?:[,_]\d{3}){1,2}", value.strip()):
        raise _Invalid(key, "must be a whole number of characters, 0 or more.")
    return min(int(re.sub(r"\D", "", value)), MAX_BUDGET)


def _version(key: str, value: Value) -> int:
    if value != str(VERSION):
        raise _Invalid(key, f"must be {VERSION}; a higher one needs a later release of openskilld.")
    return VERSION


def _seconds(key: str, value: Value) -> int:
    units = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
    if not (match := re.fullmatch(r"(\d{1,6}) ?([smhd])", _text(key, value).strip())):
        raise _Invalid(key, "must be a time such as 30m, 6h or 1d.")
    return int(match[1]) * units[match[2]]


def _git_source(key: str, value: Value) -> GitSource:
    keys = _keys(url=_text, ref=_text, path=_text, refresh=_seconds)
    checked = keys(key, {"url": value} if isinstance(value, str) else value)
    if "url" not in checked:
        raise _Invalid(key, "needs a `url` in each entry.")
    return GitSource(**checked)
