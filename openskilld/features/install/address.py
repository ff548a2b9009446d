"""Tells public addresses from those of this machine, its network and its cloud provider."""

import ipaddress

_CARRY_IPV4 = tuple(map(ipaddress.IPv6Network, ("::ffff:0:0/96", "64:ff9b::/96")))
_GLOBAL_UNICAST = ipaddress.IPv6Network("2000::/3")
# Python calls these global, in some releases or in all: protocol assignments, and Azure's host endpoint.
_NOT_PUBLIC = tuple(map(ipaddress.IPv4Network, ("192.0.0.0/24", "168.63.129.16/32")))


def is_public(address: str) -> bool:
    """`address` is numeric."""
    parsed = _unwrapped(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        return parsed.is_global and parsed in _GLOBAL_UNICAST
    return parsed.is_global and not parsed.is_multicast and not any(parsed in each for each in _NOT_PUBLIC)


def is_link_local(address: str) -> bool:
    """Where cloud providers hand out credentials."""
    return _unwrapped(address).is_link_local


def may_be_public(host: str) -> bool:
    """What can be told from a URL alone. A name is judged again by what it resolves to."""
    try:
        return is_public(host)
    except ValueError:
        return "." in host.rstrip(".") and not host.rstrip(".").endswith((".localhost", ".local", ".internal"))


def _unwrapped(address: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    """An IPv6 address that carries an IPv4 one is judged by that."""
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv4Address):
        return parsed
    if any(parsed in network for network in _CARRY_IPV4):
        return ipaddress.IPv4Address(int(parsed) & 0xFFFF_FFFF)
    return parsed.sixtofour or parsed
