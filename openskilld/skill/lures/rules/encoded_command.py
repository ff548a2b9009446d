"""Finds encoded text that is run as a program."""

import re
from collections.abc import Iterator

from openskilld.skill.lures.shell import Commands, folded

_DECODER = re.compile(
    r"""base(?:64|32|nc)\ ++(?:-[\w-]{1,12}\ ++){0,3}?(?:-[a-z]?d[a-z]?|--d[a-z]*+)\b
    |openssl\ enc\b[^|\n]{0,80}?\ -d\b
    |rev(?<=[|\ ]rev)(?=\ *\|)|tr\ ++\S{1,20}\ ++["']?n-za-m
    |xxd\ ++(?:-\w{1,5}\ ++){0,2}?-p?r\w*+
    |\\x[0-9a-f]{2}(?:\\x[0-9a-f]{2}){3,}+
    |b64decode\(|fromhex\(|atob\(|base64_decode\(|decode_base64\(|decode64\(|frombase64string\(
    |buffer\.from\((?=[^()\n]{0,4000}+(?<=base64['"]))""",
    re.VERBOSE,
)
_FEEDS = re.compile(r"\b(?:echo|printf|cat|curl|wget|eval|exec|iex)\b")
_PLACEHOLDER = re.compile(r"""(?:echo|printf) +["']?(?:\.\.\.|…|<[\w -]+>|\[[\w -]+\])""")
_HAS_INPUT = re.compile(r"\S *\| *$")
_NAMES_INPUT = re.compile(r" *+[^\s|)]")
_LITERAL = re.compile(r"""["'][a-z0-9+/_-]{8,}+=*+["']""")
_BLOB = re.compile(r"[A-Za-z0-9+/]{24,}+=*+")
_POWERSHELL = re.compile(
    r"p(?:owershell|wsh)(?:\.exe)?(?: ++[\w/-]{1,20}){0,8}? ++[-/]e[a-z]{0,13} ++[\"']?[a-z0-9+/]{16,}+=*+"
)
_LOOK_BACK = 2000  # for encoded text that was put in a variable


def matches(text: str) -> Iterator[tuple[int, str]]:
    lower = folded(text)
    for start, end in Commands(lower).running(_DECODER):
        decoder = _DECODER.search(lower, start, end)
        if decoder is None or _PLACEHOLDER.search(lower, start, decoder.start()):
            continue
        if feeder := _FEEDS.search(lower, start, decoder.start()):
            start = feeder.start()
        # With no encoded text of its own, a command covers what a variable just above it may hold.
        literal = _BLOB.search(text, start, end) or _LITERAL.search(lower, start, end)
        is_indirect = decoder[0].endswith("(") or lower.find("$", start + 1, decoder.end() + 20) >= 0
        earlier = [] if literal or not is_indirect else _BLOB.findall(text, max(0, start - _LOOK_BACK), start)
        if decoder[0].endswith("("):
            is_fed = bool(literal or earlier)
        else:
            piped_in = _HAS_INPUT.search(lower[start : decoder.start()].removesuffix("openssl ")[-40:])
            is_fed = bool(feeder or piped_in or _NAMES_INPUT.match(lower, decoder.end(), end))
        if is_fed:
            yield start, " ".join([*earlier, text[start:end]])
    for command in _POWERSHELL.finditer(lower):
        yield command.start(), text[command.start() : command.end()]
