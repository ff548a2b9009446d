"""The configuration: the user's `config.yaml` over a site-wide one. Workspaces have no say in it."""

import errno
import os
import re
from typing import Annotated, Any

import msgspec
from msgspec import Struct

from openskilld.base.errors import OpenskilldError, Unreadable, nearest
from openskilld.base.names import normal_name
from openskilld.base.places import Places
from openskilld.base.stamps import Disk
from openskilld.base.text import printable, without_credentials
from openskilld.base.validation import Invalid, shown_key, text, validated
from openskilld.settings.readers import (
    Flag,
    Line,
    Names,
    Text,
    Variables,
    allow_list,
    characters,
    folder,
    seconds,
    size,
    switch,
)
from openskilld.settings.saving import SaveGuard
from openskilld.skill.frontmatter import decode
from openskilld.skill.strict_yaml import Reader, compose, plain_spacing
from openskilld.skill.values import flag

VERSION = 1
_BLANK = ("", "null", "~")


def _version(value: object) -> int:
    if value != str(VERSION):
        raise ValueError(f"be {VERSION}; a higher one needs a later release of openskilld")
    return VERSION


class SkillConfig(Struct, frozen=True):
    enabled: Flag = True
    pin: Flag = False
    description: Line = ""
    env: Variables = {}
    api_key: Text = ""
    install: tuple[Any, ...] = ()  # recipes as written
    prefer: Text = ""  # the folder that wins this name

    def __repr__(self) -> str:
        return "SkillConfig(...)"  # it holds secrets


class ProjectSkill(Struct, frozen=True):
    """What is left out stays as under `skills`."""

    enabled: Annotated[bool | None, switch] = None
    pin: Annotated[bool | None, switch] = None
    prefer: Annotated[str | None, folder] = None


class ProjectConfig(Struct, frozen=True):
    profile: Text = ""  # used where a request names none
    skills: dict[str, ProjectSkill] = {}


class Profile(Struct, frozen=True):
    allow: Annotated[frozenset[str] | None, allow_list, "never blank"] = None
    deny: Names = frozenset()
    budget: Annotated[int | None, characters] = None
    format: Annotated[str | None, text] = None
    path_map: dict[str, Text] = {}


class GitSource(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    url: Text
    ref: Text = ""
    path: Text = ""
    refresh: Annotated[int, seconds] = 0  # between fetches; 0 for never
    skills: Names = frozenset()  # names or globs; none for all

    def __repr__(self) -> str:
        return f"GitSource({without_credentials(self.url)!r})"


def _git_source(value: object) -> object:
    return validated(GitSource, {"url": value} if isinstance(value, str) else value, "sources.git", _BLANK)


class Sources(Struct, frozen=True):
    extra: tuple[Annotated[str, folder], ...] = ()
    bundled: Flag = True
    git: tuple[Annotated[GitSource, _git_source], ...] = ()


class InstallConfig(Struct, frozen=True):
    auto: Flag = True
    also: Names = frozenset()
    max_size: Annotated[int, size] = 2 * 2**30


def _model(value: object) -> str:
    name = text(value).strip()
    if flag(name) is False:
        return "none"
    if name.lower() in ("english", "multilingual", "none"):
        return name.lower()
    if "/" not in name or "\0" in name or "://" in name:
        raise ValueError(
            "be `english`, `multilingual`, `none`, a name such as OWNER/MODEL, or a folder such as ./model"
        )
    return name


class SearchConfig(Struct, frozen=True):
    model: Annotated[str, _model] = "english"


class DaemonConfig(Struct, frozen=True):
    on_demand: Flag = True


class Config(Struct, frozen=True):
    version: Annotated[int, _version] = VERSION
    budget: Annotated[int, characters] = 30_000
    format: Text = "xml"
    sources: Sources = Sources()
    skills: dict[str, SkillConfig] = {}
    settings: dict[str, Any] = {}
    profiles: dict[str, Profile] = {}
    projects: dict[str, ProjectConfig] = {}  # by the repository's top folder
    install: InstallConfig = InstallConfig()
    daemon: DaemonConfig = DaemonConfig()
    search: SearchConfig = SearchConfig()

    def profile(self, name: str | None) -> Profile:
        if name is None:
            return Profile()
        if name not in self.profiles:
            hint = nearest(name, self.profiles) or " Define it under `profiles` in the config."
            raise OpenskilldError("unknown_profile", f"There is no `profile` named {name!r}.{hint}")
        return self.profiles[name]


def load_config(places: Places, disk: Disk | None = None, guard: SaveGuard | None = None) -> Config:
    """Raises `OpenskilldError` with the file, the key and the cause."""
    paths = (places.site_config_file, places.config_file)
    site, user = (_read(path, places.home, disk or Disk(), guard or SaveGuard()) for path in paths)
    merged = _overlay(site, user)
    # A user's own sources add to the fleet's instead of replacing them.
    for key in ("extra", "git"):
        listed = [item for each in (site, user) for item in each.get("sources", {}).get(key, ())]
        merged.setdefault("sources", {})[key] = [item for at, item in enumerate(listed) if item not in listed[:at]]
    config = msgspec.convert(merged, Config)
    for top, project in config.projects.items():
        if project.profile and project.profile not in config.profiles:
            hint = nearest(project.profile, config.profiles) or " Define it under `profiles`."
            problem = f"{places.config_file}: `projects.{top}.profile` names no profile.{hint}"
            raise OpenskilldError("bad_config", printable(problem), 500)
    return config


def absolute_folder(folder: str, config_file: str, home: str) -> str:
    expanded = re.sub(r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)", lambda _: home, folder)
    return os.path.normpath(os.path.join(os.path.dirname(config_file), expanded))


def _overlay(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: _overlay(under.get(key), value) for key, value in over.items()}


def _content(path: str) -> bytes | None:
    try:
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
            return file.read()
    except FileNotFoundError, NotADirectoryError:
        if any(os.path.islink(each) and not os.path.exists(each) for each in (path, os.path.dirname(path))):
            raise OSError(errno.ENOENT, "it is reached through a link that leads nowhere") from None
        return None


def _read(path: str, home: str, disk: Disk, guard: SaveGuard) -> Any:
    def refuse_repeat(key: str, line: int) -> None:
        raise Unreadable(f"`{shown_key(key)}` is given twice", line)

    def absolute(folder: str) -> str:
        return absolute_folder(folder, path, home)

    disk.watch(path)
    try:
        guard.check(path, content := _content(path), disk)
        node = compose(plain_spacing(decode(content or b"")))
        typed = Reader(1, refuse_repeat).value(node) if node else ""
        guard.turn_off_blanks(path, typed)
        keys = validated(Config, typed, absent=_BLANK)
    except OSError as error:
        problem = f"{path}: {error.strerror}."
    except Unreadable as error:
        problem = f"{path}:{error.line}: {error.cause}."
    except Invalid as error:
        problem = f"{path}: {error}"
    else:
        model = keys.get("search", {}).get("model", "")
        if "/" in model and (
            not re.fullmatch(r"\w[\w.-]*/[\w.-]+(@[\w.-]+)?", model) or os.path.isdir(absolute(model))
        ):
            keys["search"]["model"] = absolute(model)
        if "extra" in keys.get("sources", ()):
            keys["sources"]["extra"] = list(map(absolute, keys["sources"]["extra"]))
        keys["projects"] = {absolute(top): project for top, project in keys.get("projects", {}).items()}
        for scope in (keys, *keys["projects"].values()):
            scope["skills"] = {normal_name(name): entry for name, entry in scope.get("skills", {}).items()}
            for entry in scope["skills"].values():
                entry |= {"prefer": absolute(entry["prefer"])} if "prefer" in entry else {}
        for profile in keys.get("profiles", {}).values():
            profile["path_map"] = {absolute(old): new.rstrip("/") for old, new in profile.get("path_map", {}).items()}
        return keys
    raise OpenskilldError("bad_config", printable(f"{problem} Correct it, then run `openskilld doctor`."), 500)
