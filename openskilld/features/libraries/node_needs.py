"""Sets what a skill's JavaScript imports against its package.json. Only registry names and versions ever pass."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from openskilld.base.text import one_line, without_credentials
from openskilld.features.libraries.blocks import code_blocks
from openskilld.features.libraries.folder import SkillFolder
from openskilld.features.libraries.imports import node_imports
from openskilld.features.libraries.known import FOR_REQUIRE, NODE_PACKAGES
from openskilld.features.libraries.needs import Library, LibraryNeeds, Remark, table_in

_NAME = r"(?:@[a-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*"
# npm takes a name or a version that ends like an archive, or a version that begins with a dot, for a file.
_REQUIREMENT = re.compile(rf"(?!.*\.(?i:tgz|tar|gz)$)({_NAME})(?:@([\w^~<>=*][\w.^~<>=*+| -]*))?", re.ASCII)
_PLACE = re.compile(rf"node_modules/{_NAME}(?:/node_modules/{_NAME})*", re.ASCII)
_VERSION = re.compile(r"\d+\.\d+\.\d+(?:[-+][\w.+-]*)?(?<!\.tgz)(?<!\.tar)(?<!\.gz)", re.ASCII)
_FROM_A_REGISTRY = re.compile(r"https?://\S+/-/\S+\.tgz")
_INSTALL_LINE = re.compile(r"npm install ([^\n`#|;&]*)")
_RUNNERS = ("tsx", "ts-node", "typescript")
_TEST = re.compile(r"\.(?:test|spec|config)\.\w+$")
MAX_LOCK_BYTES = 4 * 1024 * 1024


def split_requirement(text: str) -> tuple[str, str] | None:
    """The name and the range of versions. None for a URL, a path, a repository or an alias."""
    match = _REQUIREMENT.fullmatch(text) if len(text) <= 300 else None
    return (match[1], match[2] or "*") if match else None


def node_needs(
    folder: SkillFolder, scripts: Sequence[str], manifests: Sequence[str], instructions: str, named: Mapping[str, bool]
) -> LibraryNeeds:
    """`named` are the libraries in recipes, each with whether the skill declares it."""
    scripts = [file for file in scripts if not _TEST.search(file)]
    needs = LibraryNeeds("node", next((file for file in scripts if file.endswith("js")), ""))
    sources = {file: folder.text(file) for file in scripts}
    imports = [(file, each) for file, source in sources.items() for each in node_imports(source)]
    used = {each.name for _, each in imports} | set(_RUNNERS if any(f.endswith("ts") for f in scripts) else ())
    taken: set[str] = set()

    def declare(name: str, text: str, file: str, declared: bool = True) -> None:
        if name not in taken and split_requirement(text):
            needs.required.append(Library(name, text, file, 1, declared=declared, listed=True))
        elif name not in taken:
            shown = one_line(without_credentials(text))[:100]
            needs.remarks.append(Remark(file, 1, f"`{shown}` is left out: only names and versions are installed"))
        taken.add(name)

    for text, declared_by_skill in named.items():
        declare((split_requirement(text) or (text,))[0], text, folder.main_file, declared_by_skill)
    for file in manifests:
        manifest = _json(folder.text(file), file, needs)
        taken.add(str(manifest.get("name")))
        for key in ("dependencies", "optionalDependencies", "peerDependencies", "devDependencies"):
            for name, versions in table_in(manifest, key).items():
                if key == "dependencies" or name in used:
                    declare(name, f"{name}@{str(versions).strip() or '*'}", file)
        if least := re.match(r"\s*(?:>=?|\^|~)?\s*v?(\d{1,3})\b", str(table_in(manifest, "engines").get("node"))):
            needs.version = f">={max(int(least[1]), int(needs.version[2:] or 0))}"
    locks = [os.path.join(os.path.dirname(file), "package-lock.json") for file in manifests]
    if lock := next((file for file in locks if file in folder.files and needs.required), None):
        needs.lock = _without_addresses(_json(folder.text(lock, MAX_LOCK_BYTES), lock, needs), lock, needs)
    for file, each in sorted(imports, key=lambda pair: pair[1].optional):
        if each.name not in taken and each.name in NODE_PACKAGES:
            library = Library(each.name, _well_known(each.name, sources.values()), file, each.line, each.name)
            (needs.extra if each.optional else needs.required).append(library)
        elif each.name not in taken and not each.optional:
            offer = each.name if split_requirement(each.name) else ""
            needs.unknown.append(Library(each.name, offer, file, each.line, each.name))
        taken.add(each.name)
    told = {word for line in _INSTALL_LINE.findall(instructions) for word in line.split()} & NODE_PACKAGES - taken
    shown = {each.name for block in code_blocks(instructions) for each in node_imports(block)} if told else set()
    needs.wanted += [Library(name, name, folder.main_file, 1, name) for name in sorted(told & shown)]
    needs.spare_the_unused({each.name for _, each in imports if not each.optional})
    return needs


def _well_known(name: str, sources: Iterable[str]) -> str:
    """The requirement for a package of the table that nothing declares."""
    if name in FOR_REQUIRE and any(re.search(rf"""\brequire\s*\(\s*['"]{name}['"]""", each) for each in sources):
        return FOR_REQUIRE[name]
    return name


def _without_addresses(lock: dict[str, Any], file: str, needs: LibraryNeeds) -> str:
    """The versions and checksums stay. Without an address, npm asks the user's own registry for each."""
    packages = table_in(lock, "packages") or _flattened(table_in(lock, "dependencies"))
    kept = {}
    for place in filter(None, packages):
        entry = table_in(packages, place)
        address = entry.pop("resolved", None)
        is_plain = _PLACE.fullmatch(place) and _VERSION.fullmatch(str(entry.get("version"))) and "link" not in entry
        if not is_plain or (address and not _FROM_A_REGISTRY.fullmatch(str(address))):
            cause = f"it is not used, since {one_line(place)[:100]} comes from outside a registry"
            needs.remarks.append(Remark(file, 1, cause))
            return ""
        kept[place] = entry
    return json.dumps(kept, sort_keys=True) if kept else ""


def _flattened(dependencies: dict[str, Any], above: str = "") -> dict[str, Any]:
    """The first format of the lock, in the shape of the later ones."""
    packages: dict[str, Any] = {}
    for name in dependencies if len(above) < 2000 else ():
        entry, place = table_in(dependencies, name), f"{above}node_modules/{name}"
        packages |= _flattened(table_in(entry, "dependencies"), f"{place}/")
        packages[place] = {key: entry[key] for key in ("version", "resolved", "integrity") if key in entry}
        packages[place]["dependencies"] = table_in(entry, "requires")
    return packages


def _json(text: str, file: str, needs: LibraryNeeds) -> dict[str, Any]:
    try:
        return table_in({file: json.loads(text or "{}")}, file)
    except (ValueError, RecursionError) as error:
        needs.remarks.append(Remark(file, getattr(error, "lineno", 1), f"it is not JSON: {one_line(str(error))[:100]}"))
        return {}
