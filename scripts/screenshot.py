"""Draws commands as an 80-column terminal shows them: python scripts/screenshot.py OUT.svg COMMAND..."""

import contextlib
import fcntl
import io
import os
import pty
import re
import struct
import subprocess
import sys
import termios

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

COLUMNS = 80


def on_screen(command: str) -> str:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 100, COLUMNS, 0, 0))
    output = b""
    with subprocess.Popen(command, shell=True, stdout=theirs, stderr=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError):  # the end of a terminal's output is an error
            while chunk := os.read(ours, 65536):
                output += chunk
    os.close(ours)
    return output.decode().replace("\r\n", "\n")


def main(target: str, *commands: str) -> None:
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    screens = [f"\x1b[1m$ {command}\x1b[0m\n{on_screen(command)}" for command in commands]
    console.print(Text.from_ansi("\n".join(screens).rstrip()))
    picture = console.export_svg(title="openskilld", theme=MONOKAI)
    with open(target, "w") as file:
        # A reader's own monospace font will do, and nothing is fetched.
        file.write(re.sub(r"(?s)@font-face \{.*?\}|<!--.*?-->", "", picture))


if __name__ == "__main__":
    main(*sys.argv[1:])
