"""Warns of instructions to run code straight from the network, or from an encoded string."""

import re
from collections.abc import Iterator

from openskilld.features.authoring.finding import Finding, warning, with_lines

_WORDS = ("curl", "wget", "iwr", "irm", "invoke-webrequest", "invoke-restmethod", "download", "base64")
_FETCH = r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod|downloadstring|base64\s+(?:-d|--decode))\b"
_SHELL = r"(?:(?:ba|z|da|k|fi)?sh|iex|invoke-expression|pwsh|powershell)\b"
_READS_A_PROGRAM = r"(?:python[\d.]*|node|perl|ruby|php)(?=\s+-(?!\S)|\s*(?:$|[`;&)]))"
_PREFIXES = r"(?:sudo\s+(?:-\S+\s+)*)?(?:env\s+)?(?:\w+=\S*\s+)*(?:/[\w/]*/)?"
_RUNS_IT = re.compile(
    rf"""{_FETCH}[^`]*?(?<!\|)\|\s*{_PREFIXES}(?:{_SHELL}|{_READS_A_PROGRAM})                # curl URL | sh
    |{_FETCH}[^`]*?(?:&&|;)\s*(?:sudo\s+)?(?:chmod\s+(?:[ua]?\+x|7\d\d)|(?:ba|z)?sh\s+\S|\./\w)  # curl -O URL && ./it
    |\b(?:{_SHELL}|eval|source|python3?)\s+(?:-\w+\s+)*["']?[$<]\(\s*{_FETCH}                # sh -c "$(curl URL)"
    |\b(?:iex|invoke-expression)[\s(]+(?:new-object[^)]*\)\.)?{_FETCH}
    |\bdownload\b.*?https?://[^\s)]+\.(?:zip|exe|dmg|pkg|msi|sh|ps1|bat|appimage)\b.*?\b(?:run|execute|launch)\b""",
    re.VERBOSE,
)
_REACH = 400
_LOOK_BACK = 60


def check_downloads(text: str) -> Iterator[Finding]:
    lowered = text.lower()
    joined = lowered.replace("\\\n", "  ")  # continued lines are one command; offsets stay as they were
    found = ((offset, None) for word in _WORDS for offset in _starts(word, joined) if _runs_it(joined, offset))
    for line in dict(with_lines(lowered, found)):
        yield warning(line, "download-and-run", "this runs code that nobody has reviewed; declare an `install` recipe")


def _starts(word: str, text: str) -> Iterator[int]:
    """Leaves out a repeat close behind on the same line, which is looked at with the first."""
    offset = -1
    while (offset := text.find(word, offset + 1)) >= 0:
        if not text[offset - 1 : offset].isalnum():
            yield offset
            offset += len(text[offset : offset + _REACH // 2].partition("\n")[0])


def _runs_it(text: str, offset: int) -> bool:
    before = text[max(0, offset - _LOOK_BACK) : offset].rpartition("\n")[2]
    return _RUNS_IT.search(before + text[offset : offset + _REACH].partition("\n")[0]) is not None
