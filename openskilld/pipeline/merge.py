"""Chooses one file for each name. Gates come later, so a blocked winner never gives way in silence."""

from collections.abc import Sequence

from msgspec import Struct

from openskilld.base.names import name_key
from openskilld.discovery.file import SkillFile
from openskilld.discovery.root import USER_LEVEL, Root

Claim = tuple[SkillFile, Root]


class Merged(Struct):
    winners: dict[str, Claim] = {}
    shadowed: list[tuple[str, Claim]] = []
    invalid: list[Claim] = []
    displaced: dict[str, Claim] = {}  # trusted skills whose name an untrusted one has won


def merge(roots: Sequence[tuple[Root, Sequence[SkillFile]]]) -> Merged:
    """`roots` come lowest priority first. Any skill beats a command file of the same name."""
    merged = Merged()
    winners = merged.winners
    for root, files in sorted(roots, key=lambda pair: (bool(pair[0].prefix_on_clash), not pair[0].commands)):
        prefix = f"{root.prefix}:" if root.prefix else ""
        for file in files:
            if file.skill is None:
                merged.invalid.append((file, root))
                continue
            name = prefix + file.skill.name
            if name in winners:
                _contest(merged, name, (file, root))
            else:
                winners[name] = (file, root)
    if not all(root.trusted for root, _ in roots):
        _join_look_alikes(merged)
    return merged


def _join_look_alikes(merged: Merged) -> None:
    """An untrusted skill whose name only looks different from a trusted one's contests that name."""
    winners, renamed = merged.winners, {}
    if untrusted := [name for name, (_, root) in winners.items() if not (root.trusted or root.prefix_on_clash)]:
        trusted = {name_key(name): name for name, (_, root) in winners.items() if root.trusted}
        trusted |= {name_key(name): name for name in merged.displaced}
        for name in untrusted:
            if name not in merged.displaced and (real := trusted.get(name_key(name))):
                _contest(merged, real, winners.pop(name))
                renamed[name] = real
        merged.shadowed = [(renamed.get(name, name), claim) for name, claim in merged.shadowed]


def _contest(merged: Merged, name: str, claim: Claim) -> None:
    (file, root), (holder, holder_root) = claim, merged.winners[name]
    if file.real_path == holder.real_path:
        # One file reached twice is no conflict, and a link from a workspace does not raise its rank.
        if (root.source in USER_LEVEL) == (holder_root.source in USER_LEVEL) and not root.prefix_on_clash:
            merged.winners[name] = claim
    elif root.prefix_on_clash and (prefixed := f"{root.prefix_on_clash}:{name}") not in merged.winners:
        merged.winners[prefixed] = claim
    elif root.prefix_on_clash or (root is holder_root and holder.folder_name == name != file.folder_name):
        # Within one root, a copy such as `pdf-old/` does not displace `pdf/`.
        merged.shadowed.append((name, claim))
    else:
        if holder_root.trusted and not root.trusted:
            merged.displaced[name] = merged.winners[name]
        merged.shadowed.append((name, merged.winners[name]))
        merged.winners[name] = claim
