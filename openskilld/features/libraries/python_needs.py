"""Sets what a skill's Python scripts import against what the skill declares."""

import os
import re
import sys
from collections.abc import Mapping, Sequence

from packaging.utils import canonicalize_name

from openskilld.features.libraries.blocks import code_blocks
from openskilld.features.libraries.folder import SkillFolder
from openskilld.features.libraries.imports import Import, python_imports
from openskilld.features.libraries.instructions import mentioned_packages
from openskilld.features.libraries.known import PYTHON_MODULES, known_module
from openskilld.features.libraries.needs import Library, LibraryNeeds
from openskilld.features.libraries.requirements import Manifests

# With what other releases of Python have, so that the answer does not depend on ours.
_STANDARD = sys.stdlib_module_names | frozenset(
    """__main__ aifc asynchat asyncore audioop binhex cgi cgitb chunk crypt distutils imghdr imp lib2to3 mailcap msilib
    nis nntplib ossaudiodev pipes profiling smtpd sndhdr spwd sunau telnetlib uu xdrlib""".split()  # noqa: SIM905
)
MAX_UNKNOWN = 50

_NAMESPACES = ("google", "azure")
_DECORATION = re.compile(r"^(?:python-|py-?)|(?:-python|-?py|-sdk|-client|-api|-binary)$")
_NOT_SCRIPTS = ("setup.py", "conftest.py", "noxfile.py")


def python_needs(
    folder: SkillFolder, scripts: Sequence[str], files: Sequence[str], instructions: str, named: Mapping[str, bool]
) -> LibraryNeeds:
    """`files` are its manifests. `named` are the libraries in recipes, each with whether the skill declares it."""
    manifests = Manifests(folder)
    for text, declared_by_skill in named.items():
        pinned = re.sub(r"@(?=\d)", "==", text.removesuffix("@latest"))  # as uv writes it
        manifests.add(pinned, folder.main_file, 1, declared=declared_by_skill)
    for file in files:
        (manifests.read_pyproject if file.endswith(".toml") else manifests.read_requirements)(file)
    scripts = [file for file in scripts if os.path.basename(file) not in _NOT_SCRIPTS]
    imports = _foreign_imports(folder, scripts, manifests)
    needs = LibraryNeeds("python", _example(scripts), version=",".join(sorted(manifests.versions)))
    needs.remarks = manifests.remarks
    own = _own_modules(folder)
    # Lists of requirements often name `asyncio` or `pathlib`, whose namesakes in the index are dead and do harm.
    declared = [each for each in manifests.declared if each.name not in _STANDARD]
    needs.required = list({each.requirement: each for each in declared}.values())
    taken = {each.name for each in (*declared, *manifests.doubtful)} | _STANDARD
    mentioned = [each for each in mentioned_packages(instructions, folder.main_file) if each.name not in taken]
    givers = _Givers([*needs.required, *manifests.doubtful, *mentioned])
    blocks = code_blocks(instructions) if (mentioned or scripts) and "import " in instructions else ()
    shown = {_module(each.name) for block in blocks for each in python_imports(block)} - own
    started_with = set()
    for module, (file, each) in imports.items():
        if giver := givers.of(module):
            started_with.update([] if each.optional else [giver.name])
            if giver in mentioned:
                mentioned.remove(giver)
                (needs.wanted if each.optional else needs.required).append(giver)
        elif packages := PYTHON_MODULES.get(module):
            library = Library(packages[0], packages[0], file, each.line, module)
            if library.name not in taken:
                taken.add(library.name)
                (needs.extra if each.optional else needs.required).append(library)
        elif not each.optional and len(needs.unknown) < MAX_UNKNOWN:
            needs.unknown.append(Library(module, _offer(module, folder, file), file, each.line, module))
    # Examples that import the skill's own name, where its scripts do not, mean those scripts or a package that was
    # made up. Whoever registers that name would be installed.
    itself = canonicalize_name(os.path.basename(folder.path)) if scripts else ""
    for module in sorted(shown):
        if (giver := givers.of(module)) in mentioned and canonicalize_name(module) != itself:
            mentioned.remove(giver)
            needs.wanted.append(giver)
        elif scripts and not giver and (packages := PYTHON_MODULES.get(module)) and packages[0] not in taken:
            taken.add(packages[0])
            needs.extra.append(Library(packages[0], packages[0], folder.main_file, 1, module))
    needs.spare_the_unused(started_with)
    needs.extra += manifests.doubtful + (mentioned if scripts or needs.needed else [])
    return needs


def _foreign_imports(
    folder: SkillFolder, scripts: Sequence[str], manifests: Manifests
) -> dict[str, tuple[str, Import]]:
    """Where each module is first met, the required ones first."""
    own, found = _own_modules(folder) | _STANDARD, []
    for file in scripts:
        manifests.read_inline(file, source := folder.text(file))
        imports = python_imports(source)
        if any(each.lazy for each in imports):
            manifests.versions.add(">=3.15")  # to an older Python, such as ours, that is a syntax error
        if not any(each.name.partition(".")[0] == "pytest" for each in imports):
            found += [(file, each) for each in imports if not _is_own(each.name, file, own, folder)]
    first: dict[str, tuple[str, Import]] = {}
    for file, each in sorted(found, key=lambda pair: pair[1].optional):
        first.setdefault(_module(each.name), (file, each))
    return first


def _is_own(dotted: str, file: str, own: frozenset[str], folder: SkillFolder) -> bool:
    top = dotted.partition(".")[0]
    if top in _STANDARD or top not in own or not known_module(dotted):
        return top in own
    # A folder `markdown/` somewhere in the skill does not hide the library; only what lies beside the script does.
    beside = os.path.join(os.path.dirname(file), top)
    return f"{beside}.py" in folder.files or f"{beside}/__init__.py" in folder.files


def _own_modules(folder: SkillFolder) -> frozenset[str]:
    """Scripts extend `sys.path` in every way, so any module or folder of modules in the skill may be meant."""
    modules = [file for file in folder.files if file.endswith(".py")]
    return frozenset(part for file in modules for part in file.removesuffix(".py").split("/"))


def _module(dotted: str) -> str:
    """The part of an imported name that tells its package."""
    parts = dotted.split(".")
    depth = 3 if parts[:2] == ["google", "cloud"] else 2 if parts[0] in _NAMESPACES else 1
    return known_module(dotted) or ".".join(parts[:depth])


def _offer(module: str, folder: SkillFolder, script: str) -> str:
    """What `install` may propose for an unknown import: what the script or a README says, else the same name."""
    texts = [folder.text(file) for file in (script, "README.md") if file in folder.files]
    if giver := _Givers(mentioned_packages("\n".join(texts), script)).of(module):
        return giver.name
    return canonicalize_name(module) if re.fullmatch(r"[A-Za-z]\w*[A-Za-z0-9]", module, re.ASCII) else ""


class _Givers:
    """Tells which of the packages that a skill names gives a module."""

    def __init__(self, libraries: Sequence[Library]) -> None:
        self._exact = {each.name: each for each in reversed(libraries)}
        self._alike = {_DECORATION.sub("", each.name).replace("-", ""): each for each in reversed(libraries)}

    def of(self, module: str) -> Library | None:
        # The table knows better than a likeness: `pip install docx` is a common slip for python-docx.
        if packages := PYTHON_MODULES.get(module):
            return next(filter(None, map(self._exact.get, packages)), None)
        name = canonicalize_name(module)
        return self._exact.get(name) or self._alike.get(name.replace("-", ""))


def _example(scripts: Sequence[str]) -> str:
    runnable = [file for file in scripts if not os.path.basename(file).startswith("_")]
    return min(runnable, key=lambda file: not file.startswith("scripts/"), default="")
