"""The code blocks of a SKILL.md."""

import re
from collections.abc import Iterator

_FENCE = re.compile(r"[ \t>]*(`{3,}|~{3,})")


def code_blocks(text: str) -> Iterator[str]:
    """Every fenced block, since a shell block may hold a program too."""
    fence = ""
    lines: list[str] = []
    for line in [*text.split("\n"), "`" * 99, "~" * 99]:  # closes one that was left open
        mark = _FENCE.match(line)
        if not fence:
            fence = mark[1] if mark else ""
        elif mark and mark[1].startswith(fence):
            # The quotes of `python -c "..."` would hide the program.
            yield re.sub(r"""(?:python3? -c|node -e) ["']""", "\n", "\n".join(lines))
            fence, lines = "", []
        else:
            lines.append(line)
