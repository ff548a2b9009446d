"""The Python packages that a text tells its reader to install."""

import re
from collections.abc import Iterator

from openskilld.features.libraries.needs import Library
from openskilld.features.libraries.requirements import OTHER_INDEX, plain_requirement

_COMMAND = re.compile(r"(?:pip3? install|uv add) ((?:\\\n|[^\n`#|;&)])*)")
_WITH_A_VALUE = ("-r", "--requirement", "-c", "--constraint", "-e", "--editable", "-t", "--target", "-p", "--python")
_ALSO_WITH_A_VALUE = ("--prefix", "--group", "--optional", "--extra", "--script", "--only-binary", "--no-binary")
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
