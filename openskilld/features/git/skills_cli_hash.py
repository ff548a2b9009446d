"""A skill's `computedHash`, as each version of `skills-lock.json` has it."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from openskilld.features.git.checkout import Checkout
from openskilld.features.git.paths import FileTree, is_inside, joined, relative
from openskilld.features.git.revision import MAX_BYTES, MAX_FILES

_PUNCTUATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"  # in the order of Unicode's collation, all before the digits
_UNHASHED = re.compile(r"(?:^|/)(?:metadata\.json(?:/|\Z)|__pycache__/|__pypackages__/)")


def has_hash(checkout: Checkout, folder: str, computed_hash: str) -> bool:
    def read(files: Mapping[str, str]) -> dict[str, bytes]:
        places = {name: Path(checkout.folder, path) for name, path in files.items()}
        places = {name: place for name, place in places.items() if place.is_file() and not place.is_symlink()}
        is_over = sum(map(os.path.getsize, places.values())) > MAX_BYTES
        return {} if is_over else {name: place.read_bytes() for name, place in places.items()}

    if hash_v2(read(_through_links(checkout.tree, folder))) == computed_hash:
        return True
    return hash_v1(read({relative(path, folder): path for path in checkout.tree.below(folder)})) == computed_hash


def _through_links(tree: FileTree, folder: str) -> dict[str, str]:
    """Each file by the path that it has in `folder`. A few links can show billions: past the limit, none count."""
    found: dict[str, str] = {}
    pending: list[tuple[str, str, tuple[str, ...]]] = [("", folder, ())]
    passed = 0
    for seen_as, place, links in pending:
        if (passed := passed + len(paths := tree.at(place))) > MAX_FILES:
            return {}
        for path in paths:
            name = joined(seen_as, relative(path, place))
            if (target := tree.links.get(path)) is None:
                found[name] = path
            elif not any(is_inside(link, target) for link in (*links, path)):
                pending.append((name, target, (*links, path)))
    return found


def hash_v2(contents: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for path in sorted(contents, key=os.fsencode):
        if not _UNHASHED.search(path):
            content = contents[path] if b"\0" in contents[path] else contents[path].replace(b"\r\n", b"\n")
            digest.update(b"%s\0%d\0%s" % (os.fsencode(path), len(content), content))
    return digest.hexdigest()


def hash_v1(contents: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for path in sorted(contents, key=_collation):
        if "/node_modules/" not in f"/{path}":
            digest.update(path.encode(errors="replace") + contents[path])
    return digest.hexdigest()


def _collation(path: str) -> tuple[list[int], str, str]:
    """JavaScript's `localeCompare`: by letters, then by accents, then lower case first."""
    decomposed = unicodedata.normalize("NFD", path)
    letters = (each for each in decomposed.casefold() if not unicodedata.combining(each))
    ranks = [_PUNCTUATION.find(each) if each in _PUNCTUATION else ord(each) for each in letters]
    return ranks, decomposed.casefold(), decomposed.swapcase()
