"""
The rules. Each gives an offset and its evidence: all that an approval covers, and as little else as possible.
They are narrow on purpose. A vendor's `curl | sh`, or a warning that names a bad command, must not hold a skill.
"""

import ipaddress
import re
from collections.abc import Callable, Iterator

from openskilld.skill.lures.password import password_downloads
from openskilld.skill.lures.shell import Commands, folded

Matches = Iterator[tuple[int, str]]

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

_DOTTED = r"\d{1,3}(?:\.\d{1,3}){3}"
_HOST = re.compile(
    rf"://(?:[^/\s@]{{1,100}}@)?({_DOTTED}|\d{{8,10}}|0x[0-9a-f]{{8}}|\[[0-9a-f:]{{2,39}}\])(?![\w-]|\.\w)"
)
_BARE_HOST = re.compile(rf"[ \"']({_DOTTED})(?![\w.-])")
_RUNNER = re.compile(
    r"\b(?:curl|wget|iwr|irm|iex|eval|source|exec|invoke-\w+|\w{0,5}sh|python\d?|download|fetch|run|execute)\b"
)
_LOCAL = [
    ipaddress.ip_network(each)
    for each in (
        *("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12"),
        *("192.168.0.0/16", "::/127", "fc00::/7", "fe80::/10"),
    )
]

_TAGS = re.compile("[\U000e0000-\U000e007f]+")
_REGION_FLAG = re.compile("\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e007a]{1,4}\U000e007f")
_MOST_FLAGS = 5  # more kinds than this could spell a message


def encoded_commands(text: str) -> Matches:
    lower = folded(text)
    for start, end in Commands(lower).running(_DECODER) if _DECODER.search(lower) else ():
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


def bare_ip_scripts(text: str) -> Matches:
    if not any(_is_public(host[1]) for pattern in (_HOST, _BARE_HOST) for host in pattern.finditer(text)):
        return
    lower = folded(text)
    for start, end in Commands(lower).downloads():
        # Beside a URL, a bare address is some option's value, such as a name server.
        hosts = (_HOST if lower.find("://", start, end) >= 0 else _BARE_HOST).findall(lower, start, end)
        if any(map(_is_public, hosts)):
            start = runner.start() if (runner := _RUNNER.search(lower, start, end)) else start
            yield start, text[start:end]


def hidden_text(text: str) -> Matches:
    if len(set(_REGION_FLAG.findall(text))) <= _MOST_FLAGS:
        text = _REGION_FLAG.sub(lambda flag: " " * len(flag[0]), text)
    runs = list(_TAGS.finditer(text))
    hidden = "".join(chr(ord(tag) - 0xE0000) for run in runs for tag in run[0])
    if len(spelt := "".join(filter(str.isprintable, hidden))) > 1:
        yield runs[0].start(), f"hidden: {spelt}"


def _is_public(host: str) -> bool:
    try:
        is_number = host.isdigit() or host.startswith("0x")
        address = ipaddress.ip_address(int(host, 0) if is_number else host.strip("[]"))
    except ValueError:
        return False
    return not any(address in network for network in _LOCAL)


MATCHERS: dict[str, Callable[[str], Matches]] = {
    "encoded-command": encoded_commands,
    "password-download": password_downloads,
    "bare-ip-script": bare_ip_scripts,
    "hidden-text": hidden_text,
}
