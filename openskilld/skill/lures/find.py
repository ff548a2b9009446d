"""Finds the lures in a file. Every load does this, so one quick pass first picks the rules that could match."""

import hashlib
import re
import threading
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import hyperscan
from msgspec.structs import replace

from openskilld.base.text import one_line, with_lines, without_credentials
from openskilld.skill.lures.lure import Lure


class _Cue(NamedTuple):
    """Words, in any case, near which a rule is tried. `confirm` must match what follows."""

    rule: str
    words: tuple[str, ...]
    confirm: re.Pattern[bytes] | None = None


_TOOLS = ("base64 ", "base64\t", "base32 ", "basenc ", "openssl enc", "xxd ", "powershell ", "pwsh ", "shell.exe ")
_FUNCTIONS = ("b64decode(", "fromhex(", "atob(", "base64_decode(", "_base64(", "decode64(", "frombase64string(")
_FETCHERS = ("curl", "wget", "iwr ", "-webrequest", "-restmethod", "ncat ", *(f"{each}irm " for each in " \n`("))
_PASSWORDS = ("passw", "passphrase", "passcode", "pass:", "pass*", "with pass ", "using pass ", "the pass ", "pwd:")
_PASSWORDS_ABROAD = ("密码", "ароль", "contrase", "senha", "mot de passe")
_UNPACKERS = ("unzip ", "7z x", "7z e", "7za ", "7zz ", "unrar ")
_FILES = (".zip", ".rar", ".7z", ".iso", ".tgz", ".tar", ".exe", ".dmg", ".msi", ".pkg", ".apk", ".appimage")
_CUES = (
    _Cue("", ("download", *_FILES)),  # a password counts only near one of these
    _Cue("hidden-text", ("\udcf3\udca0\udc80", "\udcf3\udca0\udc81")),  # the first three bytes of a tag character
    _Cue("encoded-command", _TOOLS, confirm=re.compile(rb"[ \t]*+(?:[-/]|\\\n)")),
    _Cue("encoded-command", (*_FUNCTIONS, "base64')", 'base64")', "| rev |", "|rev|", "n-za-m")),
    _Cue("encoded-command", ("'\\x", '"\\x'), confirm=re.compile(rb"(?:\w\w\\x){3}")),
    _Cue(
        "bare-ip-script",
        tuple(f"://{first}" for first in "0123456789["),
        confirm=re.compile(rb"(?!(?<=1)(?:27|0|92\.168)\.|(?<=0)\.)"),
    ),
    _Cue("bare-ip-script", _FETCHERS, confirm=re.compile(rb"""[^\n]{0,200}(?<=[ "'@])\d+\.\d+\.\d+\.\d""")),
    _Cue("password-download", (*_PASSWORDS, "(pw:", " pw:", *_PASSWORDS_ABROAD, *_UNPACKERS)),
)
_REACH = 700  # bytes on each side of a cue that a rule sees, and then the rest of those lines
_LONGEST_EXCERPT = 200
_DESCRIPTION_KEY = re.compile(rb"(?im)^description")
_scanning = threading.Lock()  # the scanner has one scratch space


def find_lures(content: bytes, description: str = "") -> tuple[Lure, ...]:
    """`description` is as YAML reads it, which may join lines and undo escapes."""
    found = _in_text(content)
    if description and (spelt := description.encode(errors="replace")) not in content[: len(spelt) + 300]:
        key = _DESCRIPTION_KEY.search(content) if (in_description := _in_text(spelt)) else None
        line = content.count(b"\n", 0, key.start()) + 1 if key else 1
        found += [replace(lure, line=line) for lure in in_description]
    if not found:
        return ()
    once = {lure.mark: lure for lure in reversed(found)}
    return tuple(sorted(once.values(), key=lambda lure: (lure.line, lure.rule)))


def _in_text(content: bytes) -> list[Lure]:
    hits: list[tuple[int, int]] = []
    with _scanning:
        _scanner().scan(content, _keep_hit, 0, hits)
    if not hits:
        return []
    if b"\r" in content:
        return _in_text(content.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    return [lure for rule, spans in _stretches(content, hits).items() for lure in _apply(rule, content, spans)]


def _keep_hit(cue: int, start: int, end: int, flags: int, hits: Any) -> None:
    hits.append((cue, end))


@cache
def _scanner() -> hyperscan.Database:
    """Python's own patterns would take longer than the rest of a load. Plain words compile in a millisecond or two."""
    words = [(index, word.encode(errors="surrogateescape")) for index, cue in enumerate(_CUES) for word in cue.words]
    scanner, flags = hyperscan.Database(), [hyperscan.HS_FLAG_CASELESS] * len(words)
    scanner.compile([word for _, word in words], [index for index, _ in words], flags=flags, literal=True)
    return scanner


def _stretches(content: bytes, hits: list[tuple[int, int]]) -> dict[str, list[list[int]]]:
    """For each rule, the whole lines around its cues. They do not overlap."""
    stretches: dict[str, list[list[int]]] = {}
    files = [at for index, at in hits if index == 0]
    for index, at in hits if len(files) < len(hits) else ():
        rule, _, confirm = _CUES[index]
        if not rule or (confirm and not confirm.match(content, at)):
            continue
        start, end = (0, len(content)) if rule == "hidden-text" else (max(0, at - _REACH), at + _REACH)
        if rule == "password-download" and bisect_left(files, start) == bisect_left(files, end):
            continue
        spans = stretches.setdefault(rule, [])
        if not spans or start > spans[-1][1]:
            spans.append([content.rfind(b"\n", 0, start) + 1, 0])
        if end > spans[-1][1]:
            spans[-1][1] = content.find(b"\n", end) % (len(content) + 1)
    return stretches


def _apply(rule: str, content: bytes, spans: list[list[int]]) -> Iterator[Lure]:
    # Most libraries never need a rule's patterns compiled.
    matcher = import_module(f"openskilld.skill.lures.rules.{rule.replace('-', '_')}").matches
    line, counted = 1, 0
    for start, end in spans:
        text = content[start:end].decode(errors="replace")
        if matches := sorted(matcher(text)):
            line, counted = line + content.count(b"\n", counted, start), start
            for below, evidence in with_lines(text, matches):
                mark = hashlib.sha256(f"{rule} {one_line(evidence)}".encode()).hexdigest()[:24]
                yield Lure(rule, line + below - 1, excerpt(evidence), mark)


def excerpt(text: str) -> str:
    """Both ends of a long command, since they say what it takes and what it does with that."""
    text, half = without_credentials(one_line(text)), _LONGEST_EXCERPT // 2
    return text if len(text) <= _LONGEST_EXCERPT else f"{text[:half]} … {text[-half:]}"
