"""What a format must provide. Fitting measures the text that it returns, so any format stays in budget."""

from collections.abc import Callable

from msgspec import Struct


class Format(Struct, frozen=True):
    """
    `entry(name, description, path)` writes one skill. The description is empty for a skill listed by name
    only, and the path is empty where its group gives it.

    `block(parts, notice)` writes the whole text from entries and groups. The notice says how many skills were
    left out, and is empty if none were.

    `group(pattern, entries)` gathers entries whose path is `pattern` with their name in place of `{name}`.
    A format without it is never grouped.
    """

    name: str
    entry: Callable[[str, str, str], str]
    block: Callable[[list[str], str], str]
    group: Callable[[str, list[str]], str] | None = None
    search_hint: str = 'run: openskilld search "WORDS"'  # how the model finds a skill that is left out


INSTRUCTIONS = (
    "## Skills\n"
    "Before you act, read the file of each skill below that clearly applies to a part of the task: several, one or"
    " none. Relative paths in a skill start at its folder.\n"
)
