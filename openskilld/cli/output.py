"""Results go to stdout and notices to stderr. A terminal gets columns and colour; a pipe gets plain lines."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_STYLES = {
    **dict.fromkeys(("ready", "ok"), "green"),
    **dict.fromkeys(("blocked", "warning"), "yellow"),
    **dict.fromkeys(("invalid", "error", "failed"), "red"),
    **dict.fromkeys(("disabled", "shadowed"), "dim"),
}


def safe(text: str) -> str:
    """`text` with nothing in it that a terminal would act on."""
    if text.isprintable():
        return text
    from openskilld.base.text import printable

    return printable(text)


def notify(*notices: str) -> None:
    for notice in notices:
        print(f"openskilld: {safe(notice)}", file=sys.stderr)


def print_fields(fields: Sequence[tuple[str, str | Sequence[str]]]) -> None:
    """Labelled values, one a line. Labels with no value are left out."""
    width = max(len(label) for label, _ in fields) + 2
    for label, value in fields:
        for index, line in enumerate(filter(None, [value] if isinstance(value, str) else value)):
            print(f"{'' if index else f'{label}:':<{width}}{safe(line)}")


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """In a pipe, one tab-separated line a row and no headings."""
    if not sys.stdout.isatty():
        sys.stdout.write("".join(["\t".join(map(safe, row)) + "\n" for row in rows]))
    elif rows:
        _print_columns([[heading.upper() for heading in headings], *[list(map(safe, row)) for row in rows]])


def _print_columns(rows: list[list[str]]) -> None:
    # rich.table takes seconds over a few thousand rows, so only its measuring and styles are used.
    from rich.cells import cell_len, set_cell_size
    from rich.style import Style

    widths = [min(40, max(cell_len(row[column]) for row in rows)) for column in range(len(rows[0]) - 1)]
    room = max(20, (os.get_terminal_size().columns or 80) - sum(widths) - 2 * len(widths))
    coloured = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    for index, (*cells, last) in enumerate(rows):
        line = ""
        for cell, width in zip(cells, widths, strict=True):
            style = (_STYLES.get(cell) if index else "bold") if coloured else None
            line += (Style.parse(style).render(cell) if style else cell) + " " * max(2, width + 2 - cell_len(cell))
        last = last if cell_len(last) <= room else f"{set_cell_size(last, room - 1).rstrip()}…"
        print(line + (Style.parse("bold").render(last) if coloured and not index else last))
