"""Fills a skill's placeholders by Claude Code's rules, in one pass, so that no value is expanded again."""

import re
from collections.abc import Mapping, Sequence

from openskilld.errors import OpenskilldError

MAX_FILLED = 8_000_000  # characters put in: a body can repeat a long argument many thousands of times

_QUOTED = r"""\\(.)|'([^']*+)'|"((?:[^"\\]|\\.)*+)\""""
_WORD = re.compile(rf"(?:{_QUOTED}|\S)++", re.S)
_QUOTING = re.compile(_QUOTED, re.S)


def split_arguments(raw: str) -> list[str]:
    """As a shell would, but nothing expands and a quote that is never closed is an ordinary character."""
    return [_QUOTING.sub(_unquoted, word[0]) for word in _WORD.finditer(raw)]


def join_arguments(words: Sequence[str]) -> str:
    """What a user would have typed. Unlike `shlex.join`, this leaves `#12` and `café` without quotes."""
    return " ".join(word if re.fullmatch(r"""[^\s'"\\]+""", word) else _quoted(word) for word in words)


def fill(body: str, raw: str, names: Sequence[str], folders: Mapping[str, str]) -> str:
    """`names` name the positions. `folders` maps whole placeholders, such as `{baseDir}`, to paths."""
    positions = {name: index for index, name in enumerate(names) if not name.isdigit()}
    named = "|".join(map(re.escape, sorted(positions, key=len, reverse=True))) or "(?!)"
    placeholder = re.compile(
        rf"(?P<folder>{'|'.join(map(re.escape, folders)) or '(?!)'})|(?P<escape>(?<!\\)\\)?\$"
        rf"(?:(?P<name>{named})(?![\w\[])|ARGUMENTS\[(?P<index>\d{{1,9}})\]|ARGUMENTS|(?P<short>\d{{1,9}})(?!\w))",
        re.ASCII,
    )
    words = split_arguments(raw)
    taken, room = False, MAX_FILLED

    def value(match: re.Match[str]) -> str:
        nonlocal taken
        if match["folder"]:
            return folders[match[0]]
        if match["escape"]:
            return match[0][1:]
        if number := match["index"] or match["short"]:
            if int(number) >= len(words):
                return match[0]
            taken = True
            return words[int(number)]
        taken = True
        if match["name"]:
            return words[positions[match["name"]]] if positions[match["name"]] < len(words) else ""
        return raw

    def bounded(match: re.Match[str]) -> str:
        nonlocal room
        room -= len(text := value(match))
        if room < 0:
            message = f"The arguments would add more than the limit of {MAX_FILLED:,} characters; give shorter ones."
            raise OpenskilldError("too_large", message, 413)
        return text

    filled = placeholder.sub(bounded, body)
    return f"{filled}\n\nARGUMENTS: {raw}" if raw and not taken else filled


def _unquoted(match: re.Match[str]) -> str:
    return match[1] or match[2] or re.sub(r'\\(["\\$`])', r"\1", match[3] or "")


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'
