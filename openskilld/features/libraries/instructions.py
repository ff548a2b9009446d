"""What SKILL.md itself says of libraries: its install lines, and the imports in its code blocks."""

import re
from collections.abc import Iterator

from openskilld.features.libraries.imports import Import, python_imports
from openskilld.features.libraries.needs import Library
from openskilld.features.libraries.requirements import OTHER_INDEX, plain_requirement

_COMMAND = re.compile(r"(?:pip3? install|uv add) ((?:\\\n|[^\n`#|;&)])*)")
_WITH_A_VALUE = ("-r", "--requirement", "-c", "--constraint", "-e", "--editable", "-t", "--target", "-p", "--python")
_ALSO_WITH_A_VALUE = ("--prefix", "--group", "--optional", "--extra", "--script", "--only-binary", "--no-binary")
_FENCE = re.compile(r"[ \t>]*(`{3,}|~{3,})")
_PROSE = frozenset(("and", "or", "to", "if", "for", "then", "in", "on", "with", "first", "the", "is", "as", "from"))


def mentioned_packages(text: str, file: str) -> list[Library]:
    """The names on `pip install` and `uv add` lines, each in its shortest form: `x` before `x[all]`."""
    found: dict[str, Library] = {}
    line, counted = 1, 0
    for command in _COMMAND.finditer(text):
        line, counted = line + text.count("\n", counted, command.start()), command.start()
        # A name in another index may be a stranger's in ours.
        for word in () if OTHER_INDEX.search(command[1]) else _arguments(command[1]):
            if requirement := plain_requirement(word):
                earlier = found.get(requirement.name)
                if not earlier or ("[" in earlier.requirement and not requirement.extras):
                    found[requirement.name] = Library(requirement.name, str(requirement), file, line, declared=True)
    return list(found.values())


def _arguments(command: str) -> Iterator[str]:
    words = iter(command.replace("\\\n", " ").split()[:100])
    for word in words:
        if word in _WITH_A_VALUE or word in _ALSO_WITH_A_VALUE:
            next(words, "")
        elif word in _PROSE or word[0] in "(>—" or word == "-":
            return
        else:
            yield word.strip("\"',.")
            if word.endswith("."):
                return


def block_imports(text: str) -> Iterator[Import]:
    """Of every fenced block, since a shell block may hold Python too."""
    fence = ""
    lines: list[str] = []
    for line in [*text.split("\n"), "`" * 99, "~" * 99]:  # closes one that was left open
        mark = _FENCE.match(line)
        if not fence:
            fence = mark[1] if mark else ""
        elif mark and mark[1].startswith(fence):
            # The quotes of `python -c "..."` would hide the program.
            yield from python_imports(re.sub(r"""python3? -c ["']""", "\n", "\n".join(lines)))
            fence, lines = "", []
        else:
            lines.append(line)
