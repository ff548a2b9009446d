"""Results go to stdout and notices to stderr. A terminal gets columns and colour; a pipe gets plain lines."""

import os
import re
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

BOLD, DIM, RED, GREEN, YELLOW, CYAN = "1", "2", "31", "32", "33", "36"
STYLES = {
    **dict.fromkeys(("ready", "ok"), GREEN),
    **dict.fromkeys(("blocked", "warning"), YELLOW),
    **dict.fromkeys(("invalid", "error", "failed"), RED),
    **dict.fromkeys(("disabled", "shadowed"), DIM),
}


def safe(text: str) -> str:
    """`text` with nothing in it that a terminal would act on."""
    if text.isprintable():
        return text
    from openskilld.base.text import printable

    return printable(text)


def notify(*notices: str) -> None:
    terminal = sys.stderr.fileno() if sys.stderr.isatty() else None
    for notice in map(safe, notices):
        print(
            *wrapped(f"openskilld: {short_paths(notice) if terminal else notice}", 2, terminal),
            sep="\n",
            file=sys.stderr,
        )


def say(*paragraphs: str, indent: int = 0) -> None:
    for paragraph in filter(None, paragraphs):
        print(*map(with_commands, wrapped(" " * indent + safe(paragraph), indent, _screen())), sep="\n")


def styled(text: str, style: str | None) -> str:
    coloured = style and sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{style}m{text}\x1b[0m" if coloured else text


def with_commands(text: str) -> str:
    """Makes the commands in `text` stand out."""
    return re.sub(r"(?<=`)openskilld [^`]*(?=`)", lambda command: styled(command[0], CYAN), text)


def short_paths(text: str) -> str:
    """In a terminal, `~` for the home folder. Quoted commands stay as they are, since a shell may not expand it."""
    home = os.path.expanduser("~")
    if not sys.stdout.isatty() or home not in text or home == "/":
        return text
    return re.sub(rf"(`[^`]*`)|(?<![^\s:(]){re.escape(home)}(?=/)", lambda found: found[1] or "~", text)


def columns(descriptor: int = 1) -> int:
    return os.get_terminal_size(descriptor).columns or 80


def _screen() -> int | None:
    return sys.stdout.fileno() if sys.stdout.isatty() else None


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def cell(text: str, width: int) -> str:
    """`text` padded or cut to `width`."""
    if (spare := width - width_of(text)) >= 0:
        return text + " " * spare
    if text.isascii():
        return f"{text[: max(0, width - 1)]}…"
    from rich.cells import set_cell_size

    return f"{set_cell_size(text, max(0, width - 1))}…"


def wrapped(text: str, hanging: int, terminal: int | None = 1) -> list[str]:
    """Lines that fit the terminal with that descriptor, if any. A quoted command stays whole, so it can be copied."""
    if terminal is None:
        return [text]
    lines, room = [""], columns(terminal)
    for word in re.findall(r" *(?:`[^`]*`|[^ ])+", text):
        if lines[-1][hanging:].strip() and width_of(lines[-1] + word) > room:
            lines.append(" " * hanging + word.lstrip())
        else:
            lines[-1] += word
    return lines


def print_fields(fields: Sequence[tuple[str, str | Sequence[str]]]) -> None:
    """Labelled values, one a line. Labels with no value are left out."""
    shown = [(label, list(filter(None, [value] if isinstance(value, str) else value))) for label, value in fields]
    width = max((len(label) for label, lines in shown if lines), default=0) + 2
    for label, lines in shown:
        for index, line in enumerate(lines):
            text = f"{'' if index else f'{label}:':<{width}}{short_paths(safe(line))}"
            print(*map(with_commands, wrapped(text, width, _screen())), sep="\n")


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """In a pipe, one tab-separated line a row and no headings."""
    if not sys.stdout.isatty():
        sys.stdout.write("".join(["\t".join(map(safe, row)) + "\n" for row in rows]))
    elif rows:
        print(*table_lines(headings, rows), sep="\n")


def table_lines(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """One line a row. rich.table would take seconds over a few thousand rows."""
    table = [[heading.upper() for heading in headings], *[[short_paths(safe(text)) for text in row] for row in rows]]
    widths = _fitted([sorted(map(width_of, column)) for column in zip(*table, strict=True)], columns())
    last, lines = max(widths), []
    for index, row in enumerate(table):
        cells = [(row[at], (cell if at == last else middle_cut)(row[at], width)) for at, width in widths.items()]
        padded = (
            styled(cut.rstrip(), STYLES.get(text) if index else BOLD) + cut[len(cut.rstrip()) :] for text, cut in cells
        )
        lines.append("  ".join(padded).rstrip())
    return lines


def _fitted(sizes: list[list[int]], room: int) -> dict[int, int]:
    """The width of each column that is shown. The widest give way, and a middle one that would be useless goes."""
    shown, last = list(range(len(sizes))), len(sizes) - 1
    while True:
        widths = {at: sizes[at][-1] for at in shown}
        widths[last] = min(widths[last], room // 4)
        if sum(widths.values()) + 2 * (len(widths) - 1) > room:  # a few long cells do not get to squeeze the rest
            widths |= {at: min(widths[at], max(12, sizes[at][len(sizes[at]) * 9 // 10])) for at in shown[1:-1]}
        for _ in range(sum(widths.values()) + 2 * (len(widths) - 1) - room):
            widths[max(widths, key=widths.__getitem__)] -= 1
        useless = [at for at in shown[1:-1] if sizes[at][len(sizes[at]) // 2] > widths[at] * 1.5]
        if not useless:
            return widths | {last: room - sum(widths[at] + 2 for at in shown[:-1])}
        shown.remove(useless[-1])


def middle_cut(text: str, width: int) -> str:
    """As `cell`, for names and paths, which tend to share their beginning."""
    tail = text[len(text) - width // 2 :] if text.isascii() and len(text) > width else ""
    return cell(text, width - len(tail)) + tail


def page(lines: Sequence[str], *, pager: bool = True) -> None:
    """Prints to the terminal, through $PAGER where the lines would not fit on it."""
    text = "".join(f"{line}\n" for line in lines)
    has_less = os.environ.get("TERM", "dumb") != "dumb" and any(
        os.path.exists(f"{at}/less") for at in os.get_exec_path()
    )
    command = os.environ.get("PAGER", "less" * has_less)
    if pager and command.strip() and len(lines) >= (os.get_terminal_size().lines or 24):
        import signal
        import subprocess

        sys.stdout.flush()
        # Ctrl-C is the pager's to handle: leaving before it would spoil the terminal.
        earlier = signal.signal(signal.SIGINT, lambda *_: None)
        environment = {"LESS": "FRX", "LESSCHARSET": "utf-8", **os.environ}
        environment["LESS"] += " -R"
        done = subprocess.run(command, shell=True, input=text.encode(errors="replace"), env=environment)
        signal.signal(signal.SIGINT, earlier)
        if done.returncode not in (126, 127):
            return
    sys.stdout.write(text)
