"""Changes the user's config for a command: under a lock, checked before it is written, and in one step."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping

import yaml

from openskilld.base.errors import OpenskilldError, Unreadable, bad_request
from openskilld.base.files import locked, remove_drafts, rewrite
from openskilld.base.names import normal_name
from openskilld.base.places import Places, within
from openskilld.features.curate.yaml_edit import Patch, Unset, Without, as_block, patched
from openskilld.settings.config import VERSION, absolute_folder
from openskilld.skill.frontmatter import decode
from openskilld.skill.model import Value
from openskilld.skill.strict_yaml import Malformed, Reader, compose, plain_spacing

_BOM = b"\xef\xbb\xbf"
_TRIES = 5
_NO_VALUE = ("~", "null")  # to the config's reader, even in quotes


class CannotEdit(OpenskilldError):
    """`lines` are for the user to add by hand."""

    def __init__(self, path: str, cause: str, patch: Patch) -> None:
        message = f"Nothing was changed, because {path} {cause}. Merge the lines above into it, or into its source."
        super().__init__("cannot_edit", message, 409)
        self.cause = cause
        self.lines = as_block(patch, defaults=True)


def config_lock(places: Places) -> contextlib.AbstractContextManager[None]:
    """Hold it from reading to writing. It lies apart from the config, whose folder may be shared or read-only."""
    return locked(os.path.join(places.state, "config.lock"))


def portable(path: str, places: Places) -> str:
    """With `~`, so that the config suits the user's other machines too."""
    home = next((home for home in (places.home, os.path.realpath(places.home)) if within(path, home)), "/")
    return path if home == "/" else f"~{path[len(home) :]}"


def change_config(places: Places, patch: Patch) -> None:
    """Call it under `config_lock`. An editor takes no lock, so a save of its own means beginning again."""
    path = places.config_file
    _refuse_no_value(patch)
    for _ in range(_TRIES):
        before = config_content(path)
        after = _changed(before, patch, places)
        if config_content(path) == before:
            return _write(path, after, patch)
    raise CannotEdit(path, "is being rewritten by another program", patch)


def _refuse_no_value(patch: Patch) -> None:
    for key, change in patch.items():
        if isinstance(change, Mapping):
            _refuse_no_value(change)
        elif change in _NO_VALUE:
            hint = " To go back to the skill's own, use `--clear`." * (key == "description")
            raise bad_request(f"Nothing was changed, because the config reads `{change}` as no `{key}` at all.{hint}")


def written_config(places: Places) -> Value:
    """The user's own file with every scalar as text, and no path expanded. It must be one that loads."""
    return _load(plain_spacing(decode(config_content(places.config_file))))


def as_written(value: object) -> Value:
    """What `written_config` gives for a value that a patch has set."""
    if isinstance(value, list):
        return list(map(as_written, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def config_content(path: str) -> bytes:
    with contextlib.suppress(FileNotFoundError), open(path, "rb") as file:
        return file.read()
    return b""


def _changed(content: bytes, patch: Patch, places: Places) -> bytes:
    try:
        old = plain_spacing(decode(content)) or f"version: {VERSION}\n"
        patch = as_spelt(patch, before := _load(old), places)
        new = patched(old, patch)
        if compose(new) is None:  # a file with no keys looks like one that is half saved
            new += f"version: {VERSION}\n"
        faithful = _is_faithful(before, _load(new), patch)
    except Malformed, yaml.YAMLError:
        raise CannotEdit(places.config_file, "is laid out in a way that cannot be edited", patch) from None
    except Unreadable as error:
        message = f"Nothing was changed, because {places.config_file} would not load: {error.cause}."
        raise OpenskilldError("bad_config", f"{message} For so many skills, put a glob in a profile.", 409) from None
    if not faithful:
        raise CannotEdit(places.config_file, "shares these keys with others, which would change too", patch)
    new = new.replace("\n", "\r\n") if b"\r\n" in content else new
    return _BOM * content.startswith(_BOM) + new.encode()


def _write(path: str, content: bytes, patch: Patch) -> None:
    try:
        if os.path.exists(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
            raise CannotEdit(path, "is read-only", patch)
        remove_drafts(path)
        rewrite(path, content)
    except OSError as error:
        raise CannotEdit(path, f"cannot be written ({error.strerror})", patch) from None


def _load(text: str) -> Value:
    node = compose(text)
    return Reader(1, lambda key, line: None).value(node) if node else {}


def as_spelt(patch: Patch, present: Value, places: Places, same: Callable[[str], str] = normal_name) -> Patch:
    """`patch` with each name and each repository's folder written as the file already has it."""

    def real(folder: str) -> str:
        return os.path.realpath(absolute_folder(folder, places.config_file, places.home))

    present = present if isinstance(present, dict) else {}
    spelling = {same(key): key for key in present}
    keys = {key: spelling.get(same(key), key) for key in patch}
    return {
        keys[key]: as_spelt(change, present.get(keys[key], {}), places, real if key == "projects" else normal_name)
        if isinstance(change, Mapping)
        else change
        for key, change in patch.items()
    }


def _is_faithful(before: Value, after: Value, patch: Patch) -> bool:
    """Whether the patched keys, and no others, have changed, as the config's own reader sees it."""
    old, new = dict(_leaves(before)), dict(_leaves(after))
    for path, change in _leaves(patch):
        was, now = old.pop(path, None), new.pop(path, None)
        if isinstance(change, list):
            right = now == [*(was if isinstance(was, list) else [was] if was else []), *change]
        elif isinstance(change, Without):
            right = now == change.rest
        else:
            typed = as_written(change.default if isinstance(change, Unset) else change)
            right = now == (None if typed == "" else typed) or (now is None and isinstance(change, Unset))
        if not right:
            return False
    return {**old, ("version",): ""} == {**new, ("version",): ""}


def _leaves(value: object, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], object]]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _leaves(item, (*path, key))
    elif value not in ("", *_NO_VALUE):
        yield path, value
