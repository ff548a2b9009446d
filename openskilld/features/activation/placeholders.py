"""Fills a skill's placeholders by Claude Code's rules, in one pass, so that no value is expanded again."""

import re
from collections.abc import Mapping, Sequence

from openskilld.base.errors import OpenskilldError

MAX_FILLED = 8_000_000  # characters put in: a body can repeat a long argument many thousands of times
MAX_NAMES = 100

_QUOTED = r"""\\([\s'"])|'([^']*+)'|"((?>(?:[^"\\]|\\.)*))\""""
_QUOTING = re.compile(_QUOTED, re.S)
_WORD = re.compile(rf"(?>(?:{_QUOTED}|\S)+)", re.S)
_TAKES_ARGUMENTS = re.compile(r"\$(?<!\\\$)ARGUMENTS")
_CELL = re.compile(r"\$[A-Z]{1,3}$")  # as in `$C$2`
# `$1x`, `$01` and prices such as `$1.50` are not placeholders.
_NUMBERED = r"ARGUMENTS\[(?P<index>\d{1,9})\]|(?P<short>0|[1-9]\d{0,8})(?!\w|[.,]\d)"


def split_arguments(raw: str) -> list[str]:
    """As a shell would, but nothing expands, `C:\\dir` keeps its backslash and an unclosed quote is just text."""
    return [_QUOTING.sub(_unquoted, word[0]) for word in _WORD.finditer(raw)]


def join_arguments(words: Sequence[str]) -> str:
    """What a user would have typed. Unlike `shlex.join`, this leaves `#12` and `café` without quotes."""
    return " ".join(word if re.fullmatch(r"""[^\s'"]+(?<!\\)""", word) else _quoted(word) for word in words)


def fill(body: str, raw: str, names: Sequence[str], folders: Mapping[str, str], declared: bool = False) -> str:
    """
    `names` name the positions. `folders` maps whole placeholders, such as `{baseDir}`, to paths.
    `$1` is also a price, a cell and an awk field, so it is filled only in a skill that shows it takes arguments.
    """
    positions = {name: index for index, name in enumerate(names[:MAX_NAMES]) if name and not name.isdigit()}
    words, numbered = split_arguments(raw), declared or bool(names) or bool(_TAKES_ARGUMENTS.search(body))
    untaken, room = set(range(len(words))), MAX_FILLED

    def argument(match: re.Match[str]) -> str | None:
        if name := match["name"]:
            untaken.discard(positions[name])
            return words[positions[name]] if positions[name] < len(words) else ""
        if number := match["index"] or match["short"]:
            if (
                not numbered
                or int(number) >= len(words)
                or _CELL.search(body, max(0, match.start() - 4), match.start())
            ):
                return None
            untaken.discard(int(number))
            return words[int(number)]
        untaken.clear()
        return raw

    def replacement(match: re.Match[str]) -> str:
        nonlocal room
        if match[0] in folders:
            text = folders[match[0]]
        elif match[0] == "\\$":
            text = "$"
        elif (value := argument(match)) is not None:
            text = value
        else:
            text = match[0]
        if (room := room - len(text)) < 0:
            message = f"The arguments would add more than the limit of {MAX_FILLED:,} characters; give shorter ones."
            raise OpenskilldError("too_large", message, 413)
        return text

    filled = _placeholders([*positions], [*folders]).sub(replacement, body)
    return f"{filled}\n\nARGUMENTS: {raw}" if untaken else filled


def _placeholders(names: list[str], folders: list[str]) -> re.Pattern[str]:
    any_name = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    escaped = rf"\\(?<!\\\\)\$(?=\d|ARGUMENTS|(?:{any_name})(?!\w))"
    argument = rf"\$(?:(?P<name>{any_name})(?![\w\[])|{_NUMBERED}|ARGUMENTS)"
    # Every branch opens with a plain character, which lets the engine skip quickly over the text between.
    return re.compile("|".join([*map(re.escape, folders), escaped, argument]), re.ASCII)


def _unquoted(match: re.Match[str]) -> str:
    return match[1] or match[2] or re.sub(r'\\(["\\])', r"\1", match[3] or "")


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'
