"""Cuts a message down to what is worth ranking by, at a cost that does not grow with its length."""

import re
import unicodedata

_LONGEST, _LONGEST_ASCII = 100_000, 2**20  # characters; other scripts cost far more to split into words
_LONGEST_RUN = 500  # without a space; normalising a run of accents takes time in the square of its length
_RUN = re.compile(rf"\S{{{_LONGEST_RUN}}}|(\S+)")
_FOLDERS = re.compile(r"""(?<![^\s`'"(=])(?:(?:~|\.\.?)?/(?:[\w.-]+/)+|[\w.-]+/(?![\w.-]))""")
_PLACE = re.compile(r"""(\b(?:in|into|inside|under|at|from|cd)\s+[`'"]?)/[\w.-]+(?![\w./-])""", re.IGNORECASE)


def bounded(text: str) -> str:
    """One character can stand for eighteen, so the text is cut again once it is normalised."""
    if text.isascii():
        return _ends(text, _LONGEST_ASCII)
    text = _ends(text)
    return _ends(unicodedata.normalize("NFKC", _RUN.sub(lambda run: run[1] or f"{run[0]} ", text)))


def without_folders(text: str) -> str:
    """Where a file lies says nothing of the job, and a path names no skill. The file's own name may tell."""
    return _FOLDERS.sub(" ", _PLACE.sub(r"\1", text)) if "/" in text else text


def _ends(text: str, most: int = _LONGEST) -> str:
    """A request stands before or after the text pasted with it, so the middle is what gives way."""
    return text if len(text) <= most else f"{text[: most // 2]}\n{text[-most // 2 :]}"
