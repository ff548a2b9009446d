"""Finds a script that is fetched from a public IP address and run."""

import ipaddress
import re
from collections.abc import Iterator

from openskilld.skill.lures.shell import Commands, folded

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


def matches(text: str) -> Iterator[tuple[int, str]]:
    if not any(_is_public(host[1]) for pattern in (_HOST, _BARE_HOST) for host in pattern.finditer(text)):
        return
    lower = folded(text)
    for start, end in Commands(lower).downloads():
        # Beside a URL, a bare address is some option's value, such as a name server.
        hosts = (_HOST if lower.find("://", start, end) >= 0 else _BARE_HOST).findall(lower, start, end)
        if any(map(_is_public, hosts)):
            start = runner.start() if (runner := _RUNNER.search(lower, start, end)) else start
            yield start, text[start:end]


def _is_public(host: str) -> bool:
    try:
        is_number = host.isdigit() or host.startswith("0x")
        address = ipaddress.ip_address(int(host, 0) if is_number else host.strip("[]"))
    except ValueError:
        return False
    return not any(address in network for network in _LOCAL)
